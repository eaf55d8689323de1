; Sounds that are each one SOUND statement with no envelope, all on SOLO_CHANNEL.

effect        = SOLO_ZERO_PAGE + 0      ; the sound that waits for keyon_counter, or 0
queued        = SOLO_ZERO_PAGE + 1
left          = SOLO_ZERO_PAGE + 2      ; of the note's duration
beat          = SOLO_ZERO_PAGE + 3      ; ticks until that next goes down
divider       = SOLO_ZERO_PAGE + 4
noise         = divider                 ; as last written

; The operating system's five, and the one at which BASIC would be waiting for room.
QUEUE_LENGTH  = 1 + 5 * USE_QUEUES
PITCH_REGISTER = $E0 - $20 * SOLO_CHANNEL

        .macro player_variables
queue_sound:    .res QUEUE_LENGTH
queue_pitch:    .res QUEUE_LENGTH
        .endmacro

        .include "divider.s"

; Opens an entry point whose A is a sound, which it also leaves in X.
        .macro enter_with_sound
        enter_with_port
        beq refuse
        cpx #SOUND_END
        bcs refuse
        .endmacro

play_after:
        enter_with_sound
        sty keyon_counter
        pha
        lda effect
        jsr stop_sound
        pla
        sta effect
        bne leave               ; always

; Plays sound X, whose time has come.
step_effect:
        txa
        ldx #0
        stx effect
        .if UPDATE == UPDATE_POLLED
        tax                     ; this is a tick, and must not run others
        ldy sound_pitch,x
        php
        jmp start_note
        .endif

play:   tax
        ldy sound_pitch,x
play_pitch:
        enter_with_sound
start_note:
        .if USE_QUEUES && USE_FLUSHES
        lda sound_flushes,x
        beq @queue
        .endif
        .if USE_FLUSHES
        lda #0
        sta left
        sta queued
@queue: txa
        .endif
        ldx queued
        .if USE_QUEUES
        cpx #QUEUE_LENGTH
        bcs refuse
        .endif
        inc queued
        sta owner
        sta queue_sound,x
        tya
        sta queue_pitch,x
        exits_and_stop

stop_all:
        enter
        lda #0
        sta effect
        jsr stop_channel
        jmp update_volume

playing:
        .if UPDATE == UPDATE_POLLED
        jsr catch_up
        .endif
        cmp effect              ; first, as a tick may move it from here to `owner`
        beq @found
        cmp owner
        beq @found
        lda #0
@found: tax
done:   rts

; Stops sound A, which may be 0 for none.
stop_sound:
        tax
        beq done
        cmp effect
        bne @not_effect
        ldx #0
        stx effect
@not_effect:
        cmp owner
        bne done
stop_channel:
        .if SOLO_CHANNEL == 0
        lda #0
        jsr write_noise
        .endif
fall_silent:
        lda #0
        sta owner
        sta queued
        sta left
set_solo_level:
        ldx #SOLO_CHANNEL
        jmp set_level

; Interrupts must be off.
tick:   inc keyon_clock
        lda paused
        bne done
        lda keyon_clock
        lsr
        bcs @counted
        run_counters
@counted:
        lda #TICKS_PER_BEAT-1   ; a note that did not wait for another is a tick short
        ldx left
        beq @next_note
        inx                     ; FOREVER
        beq done
        dec beat
        bne done
        lda #TICKS_PER_BEAT
        sta beat
        dec left
        bne done
@next_note:
        sta beat
        lda owner
        beq done
        dec queued
        bmi fall_silent
        ldx queue_sound
        lda sound_duration,x
        sta left
        lda sound_level,x
        jsr set_solo_level
        lda queue_pitch
        .if USE_QUEUES
        pha
        ldx #<(1-2*QUEUE_LENGTH)
@shuffle:
        lda queue_sound+2*QUEUE_LENGTH-256,x
        sta queue_sound+2*QUEUE_LENGTH-257,x
        inx
        bne @shuffle
        pla
        .endif

        .if SOLO_CHANNEL == 0
        cmp noise               ; writing it would restart the noise
        bne write_noise
        rts
write_noise:
        sta noise
        and #$0F
        ora #PITCH_REGISTER
        .else
DETUNE = SOLO_CHANNEL - 1
        find_divider
        pha
        tya
        .if DETUNE
        ora #$F0
        clc
        adc #DETUNE
        .endif
        and #$0F
        ora #PITCH_REGISTER
        jsr write_chip
        pla
        .if DETUNE
        adc #0
        .endif
        .endif
        jmp write_chip
