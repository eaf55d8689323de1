; Working memory. It follows the file, and keyon_install clears it.

variables:
rank:           .res CHANNELS   ; of each channel's owner
keyon_volume:   .res 1          ; the game's to read
paused:         .res 1
damping:        .res 1          ; taken from every level, in steps of 2 dB
ping_counter:   .res 1          ; until the volume may take another step
        .if USE_EFFECTS
effect_shift:   .res 1          ; `shift` for the effect's next step
effect_left:    .res 1          ; steps, or 0 until it is stopped
seed:           .res 2
        .endif
        .if USE_LOOPED_SWEEPS
passes_left:    .res 1          ; of the effect's steps, or 0 until it is stopped
        .endif
        .if UPDATE == UPDATE_POLLED
ticked_until:   .res 1          ; CENTISECONDS at the last polled tick
        .endif
saved_x:        .res 1
saved_y:        .res 1

        .if USE_QUEUES
blocked_note:   .res CHANNELS   ; where a sound goes on from once the queue has room, or 0
any_blocked:    .res 1
        .endif

        .if USE_MUSIC || USE_FRAMES || USE_LISTINGS
script_low:     .res LAST_SLOT + 1      ; the address of each one's next byte
script_high:    .res LAST_SLOT + 1
        .endif

        .if USE_LISTINGS
listing         = * - FIRST_SLOT        ; the sound in each slot, or 0
                .res LISTING_SLOTS
listing_wait    = * - FIRST_SLOT
                .res LISTING_SLOTS
listing_shift   = * - FIRST_SLOT
                .res LISTING_SLOTS
        .if USE_MIX
listing_mix     = * - FIRST_SLOT
                .res LISTING_SLOTS
        .endif
        .endif
        .if USE_ODD_STEPS
count_parity:   .res 1          ; of the ticks on which keyon_counter counts
        .endif

        .if USE_TUNES
tune_note:      .res CHANNELS   ; what the tune has on each channel, whether or not it is heard
tune_pitch:     .res CHANNELS
tune_left:      .res CHANNELS
tune_beat:      .res 1
tune_parity     = tune_note     ; of the ticks on which its counter counts; it has no channel 0
        .if USE_TUNE_CALLS
tune_depth      = tune_left     ; of calls
tune_call_low:  .res CALL_DEPTH ; the address of each
tune_call_high: .res CALL_DEPTH
        .endif
        .endif

        .if USE_OSWORD
sound_block:    .res 8
envelope_block: .res ENVELOPE_BYTES
loaded:         .res ENVELOPE_SLOTS     ; the project's envelope in each of the system's, or 0
        .else
queued:         .res CHANNELS   ; the notes waiting, times CHANNELS
left:           .res CHANNELS   ; of the note's duration
lingers:        .res CHANNELS   ; not 0 while a release goes on
beat:           .res CHANNELS   ; ticks until that next goes down
period:         .res CHANNELS
wait:           .res CHANNELS   ; ticks until the next step or frame
phase:          .res CHANNELS   ; a row, or 0 once the release is over
level:          .res CHANNELS   ; 0 to 127
        .if USE_SLIDES
envelope:       .res CHANNELS   ; its first row
section:        .res CHANNELS   ; a row, or 0 once the pitch has stopped moving
steps:          .res CHANNELS   ; left in the section, plus one
slide:          .res CHANNELS
bent:           .res CHANNELS   ; where the envelope has taken the pitch
        .endif
        .if USE_PITCH_TABLE
base:           .res CHANNELS   ; the note's own pitch
fine:           .res CHANNELS   ; added to the divider
        .else
divider:        .res 1
        .endif
pitch:          .res CHANNELS   ; as last written
high_bits:      .res CHANNELS   ; of the divider, as last written
saved_direction: .res 1

        .if USE_SYNC
awaited:        .res 1          ; the channels that a chord still needs, or NO_CHORD
chord_pending:  .res 1          ; 0 in the tick in which the chord begins
in_chord:       .res CHANNELS
unflushed:      .res CHANNELS   ; 0 from a flush until the tick sees it
        .endif
        .endif

        .if USE_LENDING
idle_rank:      .res CHANNELS   ; the music's, or 0 on a channel that it does not use
music_holds:    .res CHANNELS   ; 1 while the chip has the music's registers
        .endif
        .if USE_CLOCKED_NOISE
clocked_level:  .res 1          ; what channel 1 has for the noise in this tick, or 0
        .endif

        .if USE_VGM
vgm_written:    .res CHANNELS   ; 0 while a new pitch waits to be written
vgm_pitch:      .res CHANNELS
vgm_high_bits:  .res CHANNELS
vgm_level:      .res CHANNELS
        .endif

        .if USE_MIX
mix:            .res 1          ; of the sound being started; see mix.s
effect_mix:     .res 1
music_mix:      .res 1
given_mix:      .res 1          ; 0 except in a call that has a volume
given_volume:   .res 1
        .if USE_QUEUES
blocked_mix:    .res CHANNELS
        .endif
        .if USE_OSWORD
note_damping:   .res 1          ; with which the envelopes were loaded
        .else
channel_mix:    .res CHANNELS
channel_damping: .res CHANNELS
        .endif
        .elseif USE_OSWORD
note_damping    = damping
        .endif
        .if USE_BUS_VOLUME
bus_damping:    .res BUSES
        .endif
        .if USE_FADES
fade_damping:   .res BUSES
fade_goal:      .res BUSES
fade_steps:     .res BUSES      ; in the whole fade,
fade_counts:    .res BUSES      ; which takes this long
fade_credit:    .res BUSES      ; a step is due when this runs out
        .endif
        .if USE_BANKS
channel_overlays: .res CHANNELS ; those of the notes that it has
        .endif
variables_end:
        .assert variables_end - variables < 256, "keyon_install clears at most 255 bytes"

; These are set before they are read.
        .if USE_VGM
        vgm_variables
        .endif
        .if USE_QUEUES
blocked_shift:  .res CHANNELS
        .endif
        .if !USE_OSWORD
QUEUE_BYTES = CHANNELS + (QUEUE_END - CHANNELS) * USE_QUEUES
queue_note:     .res QUEUE_BYTES
queue_pitch:    .res QUEUE_BYTES
        .if USE_MIX
queue_mix:      .res QUEUE_BYTES
        .endif
        .endif
        .if USE_PAGING
script_rom:     .res LAST_SLOT + 1      ; or NOT_SIDEWAYS
games_rom:      .res 1          ; to be put back, or NOT_SIDEWAYS
        .endif
        .if USE_BANKS
bank_start:     .res 2          ; these are for the bank that is being loaded
bank_rom:       .res 1
bank_number:    .res 1
bank_count:     .res 1
bank_sum:       .res 1
leaving_overlay: .res 1
        .endif

; A sequence sets these before it reads them. Where one has two halves, they are CHANNELS apart.
        .if USE_SEQUENCES
settings:
length:         .res CHANNELS   ; ticks from a note or a hold to the next
length_fraction: .res 2 * CHANNELS      ; high, then low
gate:           .res CHANNELS   ; ticks from a note or a hold to the release, or 0
first_level_row: .res 2 * CHANNELS
next_release:   .res CHANNELS   ; sixteenths of a step in each tick
first_pitch_row: .res 2 * CHANNELS
settings_end:
volume:         .res CHANNELS
track_low:      .res CHANNELS * (CALL_DEPTH + 1)
track_high:     .res CHANNELS * (CALL_DEPTH + 1)
track_depth:    .res CHANNELS   ; which of those it has got to
next_op:        .res CHANNELS   ; 0 until the track has been read that far
may_read_ahead: .res 1
track_wait:     .res CHANNELS
track_fraction: .res 2 * CHANNELS
gate_left:      .res CHANNELS
key:            .res CHANNELS
semitone:       .res CHANNELS
fallen:         .res CHANNELS   ; sixteenths of a step below the row's level
release:        .res CHANNELS
is_stale:       .res CHANNELS   ; not 0 if the chip may need a change
falling:        .res CHANNELS   ; 0 until the release
row_low:        .res 2 * CHANNELS
row_high:       .res 2 * CHANNELS
row_wait:       .res 2 * CHANNELS
row_value:      .res 2 * CHANNELS
written_semitone: .res CHANNELS
written_fraction: .res CHANNELS
clocked_noise:  .res 1
starting:       .res 1          ; the sequence whose tracks are being read up to their first notes
start_delay:    .res 1
        .endif
