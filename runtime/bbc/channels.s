; The four channels, each with a queue of notes and an envelope. They follow MOS 1.20 tick for tick,
; oddities included, so that a sound worked out in BASIC is the same here.
;
; An envelope is four rows of the envelope_ tables, one for each phase of its level. The first
; three are also the sections of its pitch, and the fourth holds its period and whether it repeats.

QUEUE_END       = 5 * CHANNELS  ; a channel's entries are CHANNELS apart
LAST_ROW        = 3
QUIETEST_LEVEL  = 8             ; and the size of one of the chip's steps
NO_CHORD        = $FF

; `period` is one of these, or the ticks between an envelope's steps, with 0 for 1.
PERIOD_STEADY   = $80
PERIOD_FRAMES   = $C0

; Stores note Y in the queue at `offset` + X.
        .macro store_note offset
        tya
        sta queue_note+offset,x
        lda note_pitch,y
        bit flags
        bvs @fixed
        clc
        adc shift
@fixed: sta queue_pitch+offset,x
        .if USE_MIX
        lda mix
        sta queue_mix+offset,x
        .endif
        .endmacro

; For play.s: note Y replaces all that channel X has.
        .macro replace_notes
        lda #0
        sta left,x
        .if USE_QUEUES
        sta blocked_note,x
        .endif
        .if USE_SYNC
        sta unflushed,x
        .endif
        lda #CHANNELS
        sta queued,x
        store_note 0
        .endmacro

; For play.s: note Y joins channel X's queue, if there is room.
        .macro append_note when_full
        lda queued,x
        cmp #QUEUE_END
        bcs when_full
        adc #CHANNELS
        sta queued,x
        stx scratch
        ora scratch
        tax
        store_note -CHANNELS
        ldx scratch
        .endmacro

; Out of line, but within reach of the loop's branches.
run_note_over:
        lda owner,x
        .if USE_ENVELOPES
        ora lingers,x
        .endif
        bne run_release
run_skip:
        dex
        bpl run_channel
        rts

run_release:
        jsr end_note
        lda left,x
        bne run_duration
run_last_tick:
        jsr end_note
        jmp run_envelope

run_beat:
        lda #TICKS_PER_BEAT
        sta beat,x
        dec left,x
        bne run_envelope
        beq run_last_tick

        .if USE_ENVELOPES
run_slowly:
        bmi @no_envelope
        dec wait,x
        bne run_skip
        sta wait,x
        beq run_level           ; always
@no_envelope:
        .if USE_FRAMES
        asl
        bpl run_skip
        jsr run_frames
        .endif
        jmp run_skip

        .if !USE_HIGH_LEVELS
run_out_of_range:
        lda envelope_rate,y
        asl
        lda #0
        bcs run_clamped
        lda #127
        bne run_clamped         ; always
        .endif
        .endif

run_channels:
        .if USE_SYNC
        lda awaited
        sta chord_pending
        bne @counted
        dec awaited
@counted:
        .endif
        ldx #LAST_CHANNEL
run_channel:
        lda left,x
        beq run_note_over
run_duration:
        cmp #FOREVER
        beq run_envelope
        dec beat,x
        beq run_beat
run_envelope:
        .if USE_ENVELOPES
        lda period,x
        bne run_slowly
run_level:
        ldy phase,x
        beq run_pitch
        .if USE_HIGH_LEVELS
        jsr add_rate
        .else
        lda level,x
        clc
        adc envelope_rate,y
        bmi run_out_of_range
        .endif
run_clamped:
        cmp envelope_limit,y    ; the target, with bit 7 flipped if the level is falling
        bpl run_phase_over
run_new_level:
        tay
        eor level,x
        cmp #QUIETEST_LEVEL
        tya
        sta level,x
        bcs run_level_heard
run_pitch:
        .if USE_SLIDES
        dec steps,x
        beq run_section
run_slide:
        lda bent,x
        clc
        adc slide,x
        sta bent,x
        cmp pitch,x
        beq run_next
        sta pitch,x             ; set_pitch, with its own work in place of write_chip's wait
        tay
        txa
        beq run_noise
        low_bits_of_pitch
        .if ALLOW_INTERRUPTS
        jsr write_chip
        lda divider_high,y
        adc #0
        .else
        sta VIA_BUS
        lda #SOUND_WRITE_ON
        sta VIA_LATCH
        lda divider_high,y
        adc #0
        ldy #SOUND_WRITE_OFF
        cmp high_bits,x
        sty VIA_LATCH
        beq run_next
        .endif
        jsr write_high_bits
        .endif
        .elseif USE_FRAMES
        lda period,x
        asl
        bpl run_next
        jsr run_frames
        .endif
run_next:
        dex
        bpl run_channel
        rts

        .include "envelopes.s"

; Starts channel X's release, and its next note if that may begin.
end_note:
        .if USE_ENVELOPES
        lda phase,x
        beq @released
        ora #LAST_ROW
        sta phase,x
@released:
        .endif
        .if USE_SYNC
        lda unflushed,x
        bne @settled
        inc unflushed,x
        jsr cancel_chord
@settled:
        .endif
        lda queued,x
        .if USE_SYNC
        beq @empty
        jsr may_begin
        beq begin_note
        bne fall_silent
        .else
        bne begin_note
        .endif
@empty:
        .if USE_ENVELOPES
        lda phase,x             ; an inaudible release may never end, so it goes on unowned
        sta lingers,x
        beq @free
        lda level,x
        cmp #QUIETEST_LEVEL
        bcs fall_silent
        .endif
@free:  jsr free_channel

; Only an envelope sounds between notes.
fall_silent:
        .if USE_ENVELOPES
        lda period,x
        bmi @steady
        rts
@steady:
        .endif
        lda #PERIOD_STEADY
        sta period,x
        jmp silence

begin_note:
        ldy queue_note,x
        lda queue_pitch,x
        sta scratch
        .if USE_MIX
        lda queue_mix,x
        sta mix
        .endif
        lda queued,x
        sec
        sbc #CHANNELS
        sta queued,x
        .if USE_QUEUES
        beq @shuffled
        txa
@shuffle:
        tax
        lda queue_note+CHANNELS,x
        sta queue_note,x
        lda queue_pitch+CHANNELS,x
        sta queue_pitch,x
        .if USE_MIX
        lda queue_mix+CHANNELS,x
        sta queue_mix,x
        .endif
        txa
        clc
        adc #CHANNELS
        cmp #QUEUE_END-CHANNELS
        bcc @shuffle
        and #LAST_CHANNEL
        tax
@shuffled:
        .endif
        .if USE_LENDING
        jsr take_from_music
        .endif
        lda owner,x
        jsr duration_of_note
        sta left,x
        .if USE_HOLDS
        lda note_flags,y
        and #NOTE_HOLD
        bne fall_silent
        .endif
        .if USE_MIX
        lda mix
        jsr set_mix
        .endif

        lda #TICKS_PER_BEAT
        sta beat,x
        lda #1
        sta wait,x
        .if USE_SLIDES
        sta steps,x
        .endif
        lsr
        sta phase,x
        ror high_bits,x         ; sets bit 7, to write them all: a bell may have changed the chip's
        .if USE_PITCH_TABLE
        lda scratch
        sta base,x
        .if USE_SLIDES
        sta bent,x
        .endif
        lda detune,x
        sta fine,x
        .endif
        lda note_voice,y
        .if MANY_FRAMES         ; too many scripts for a voice to hold the number
        cmp #VOICE_FRAMES
        bne @not_frames
        lda note_frames,y
        jmp begin_frames
@not_frames:
        .endif
        .if USE_ENVELOPES || USE_FRAMES
        tay
        lsr
        bcs @steady
        .if USE_FRAMES
        lsr
        bcs begin_frames
        .endif
        .if USE_ENVELOPES
        tya
        sta phase,x
        .if USE_SLIDES
        sta envelope,x
        sta section,x
        dec section,x
        .endif
        lda envelope_slide+LAST_ROW,y
        bpl @tune               ; always
        .endif
@steady:
        tya
        .endif
        jsr set_level
        lda #PERIOD_STEADY
@tune:  sta period,x
        lda scratch
        jmp retune

        .if USE_FRAMES
        .include "frames.s"
        .endif

        .if USE_SYNC
        .include "chords.s"
        .endif

; What OSBYTE 21 does. Keeps X.
flush_channel:
        lda #0
        sta queued,x
        sta left,x
        sta lingers,x
        .if USE_LENDING
        sta music_holds,x
        .endif
        .if USE_SYNC
        sta unflushed,x
        jsr cancel_chord
        .endif
        jsr silence
        lda #0
        jmp set_pitch

; For channel X + `offset`.
        .macro reset_channel offset
        lda #PERIOD_STEADY
        sta period+offset,x
        sta high_bits+offset,x  ; no divider has these, so the first is written whole
        lda #TICKS_PER_BEAT
        sta beat+offset,x
        .if USE_PITCH_TABLE
        lda detune+offset,x
        sta fine+offset,x
        .endif
        .endmacro
