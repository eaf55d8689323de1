; Working memory. It follows the file, and keyon_install clears it.

variables:
rank:           .res CHANNELS   ; of each channel's owner
keyon_volume:   .res 1          ; the game's to read
paused:         .res 1
damping:        .res 1          ; taken from every level, in steps of 2 dB
ping_counter:   .res 1          ; until the volume may take another step
effect_shift:   .res 1          ; `shift` for the effect's next step
effect_left:    .res 1          ; steps, or 0 until it is stopped
seed:           .res 2
ticked_until:   .res 1          ; CENTISECONDS at the last polled tick
saved_x:        .res 1
saved_y:        .res 1

        .if USE_QUEUES
blocked_note:   .res CHANNELS   ; where a sound goes on from once the queue has room, or 0
blocked_shift:  .res CHANNELS
any_blocked:    .res 1
        .endif

        .if USE_MUSIC || USE_FRAMES
script_low:     .res MUSIC_SCRIPT + 1   ; the address of each one's next byte
script_high:    .res MUSIC_SCRIPT + 1
        .endif

        .if USE_TUNES
tune_note:      .res CHANNELS   ; what the tune has on each channel, whether or not it is heard
tune_pitch:     .res CHANNELS
tune_left:      .res CHANNELS
tune_beat:      .res 1
        .endif

        .if USE_OSWORD
sound_block:    .res 8
envelope_block: .res ENVELOPE_BYTES
loaded:         .res ENVELOPE_SLOTS     ; the project's envelope in each of the system's, or 0
        .else
queued:         .res CHANNELS   ; the notes waiting, times CHANNELS
queue_note:     .res CHANNELS + (QUEUE_END - CHANNELS) * USE_QUEUES
queue_pitch:    .res CHANNELS + (QUEUE_END - CHANNELS) * USE_QUEUES
left:           .res CHANNELS   ; of the note's duration
lingers:        .res CHANNELS   ; not 0 while a release goes on
beat:           .res CHANNELS   ; ticks until that next goes down
period:         .res CHANNELS
wait:           .res CHANNELS   ; ticks until the next step or frame
envelope:       .res CHANNELS   ; its first row
phase:          .res CHANNELS   ; a row, or 0 once the release is over
level:          .res CHANNELS   ; 0 to 127
section:        .res CHANNELS   ; a row, or 0 once the pitch has stopped moving
steps:          .res CHANNELS   ; left in the section, plus one
slide:          .res CHANNELS
base:           .res CHANNELS   ; the note's own pitch
bent:           .res CHANNELS   ; and where the envelope has taken it
pitch:          .res CHANNELS   ; as last written
fine:           .res CHANNELS   ; added to the divider
high_bits:      .res CHANNELS   ; of the divider, as last written
saved_direction: .res 1

        .if USE_SYNC
awaited:        .res 1          ; the channels that a chord still needs, or NO_CHORD
chord_pending:  .res 1          ; 0 in the tick in which the chord begins
in_chord:       .res CHANNELS
unflushed:      .res CHANNELS   ; 0 from a flush until the tick sees it
        .endif
        .endif

        .if USE_VGM
idle_rank:      .res 1
vgm_rate:       .res 1          ; frames a second
vgm_due:        .res 1
vgm_left:       .res 2
vgm_holds:      .res CHANNELS   ; 1 while the chip has the music's registers
vgm_written:    .res CHANNELS   ; 0 while a new pitch waits to be written
vgm_pitch:      .res CHANNELS
vgm_high_bits:  .res CHANNELS
vgm_level:      .res CHANNELS
stream_low:     .res STREAMS
stream_high:    .res STREAMS
stream_run:     .res STREAMS    ; further frames before the next value
stream_count:   .res STREAMS    ; bytes left in the present piece
stream_distance: .res STREAMS   ; how far back it copies from, or 0
stream_head:    .res STREAMS
        .endif
variables_end:
        .assert variables_end - variables < 256, "keyon_install clears at most 255 bytes"

        .if USE_VGM && BUFFER_ADDRESS
VGM_BUFFER = BUFFER_ADDRESS
        .elseif USE_VGM
VGM_BUFFER:     .res 256 * STREAMS
        .endif
