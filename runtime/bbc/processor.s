; The sound processor: one effect and one piece of music, each stepped when its counter runs out.

play_after:
        enter
        ldx #0
        stx shift
        cmp #SOUND_END
        bcs refuse_in_background
        tax
        beq refuse_in_background

; Starts sound X in Y counts, in place of the present effect or music unless that outranks it.
start_in_background:
        sty flags
        stx wanted
        ldy effect
        .if USE_MUSIC
        cpx #FIRST_TUNE
        bcc @weigh
        ldy music
@weigh:
        .endif
        lda sound_rank,x
        cmp sound_rank,y
        bcc refuse_in_background
        jsr take_port
        tya
        jsr stop_sound
        ldx wanted
        ldy flags
        .if USE_MUSIC
        cpx #FIRST_TUNE
        bcs start_music
        .endif
        stx effect
        sty keyon_counter
        lda shift
        sta effect_shift
        lda #1                  ; a simple sound, put off
        .if USE_EFFECTS
        cpx #FIRST_EFFECT
        bcc @counted
        lda effect_count-FIRST_EFFECT,x
@counted:
        .endif
        sta effect_left
        jmp leave

refuse_in_background:
        jmp refuse

        .if USE_MUSIC
start_music:
        stx music
        sty keyon_music_counter
        lda music_low-FIRST_TUNE,x
        sta script_low+MUSIC_SCRIPT
        lda music_high-FIRST_TUNE,x
        sta script_high+MUSIC_SCRIPT
        .if USE_TUNES
        lda #0
        .if USE_TUNE_CALLS
        sta tune_depth
        .endif
        sta tune_left+1
        sta tune_left+2
        sta tune_left+3
        .endif
        .if USE_SEQUENCES
        cpx #FIRST_SEQUENCE
        bcc @started
        .if USE_VGM
        cpx #FIRST_VGM
        bcs @vgm
        .endif
        jsr start_sequence
        .if USE_VGM
        jmp leave
        .endif
        .endif
        .if USE_VGM
        cpx #FIRST_VGM
        bcc @started
@vgm:   jsr start_vgm
        .endif
@started:
        jmp leave
        .endif

; Fifty times a second.
        .macro run_counters
        lda ping_counter
        beq @pinged
        dec ping_counter
@pinged:
        lda keyon_counter
        beq @due
        dec keyon_counter
        bne @done
@due:   ldx effect
        beq @done
        jsr step_effect
@done:
        .endmacro

; Eight steps of a 16-bit shift register, whose feedback is inverted so that it can start at zero.
        .macro random_byte
        ldy #8
        lda seed
@step:  asl
        rol seed+1
        bcs @fed
        eor #$39
@fed:   dey
        bne @step
        sta seed
        .endmacro

; Plays effect X once more.
step_effect:
        lda effect_shift
        sta shift
        .if USE_EFFECTS
        ldy effect_left
        beq @again
        dec effect_left
        beq @last
@again: clc
        adc effect_step-FIRST_EFFECT,x
        sta effect_shift
        .if USE_ODD_STEPS
        lda effect_is_odd-FIRST_EFFECT,x
        eor count_parity        ; changing it brings the next count a tick sooner
        sta count_parity
        .endif
        random_byte
        and effect_mask-FIRST_EFFECT,x
        cmp effect_choices-FIRST_EFFECT,x
        bcc @chosen
        sbc effect_choices-FIRST_EFFECT,x
@chosen:
        clc
        adc effect_wait-FIRST_EFFECT,x
        sta keyon_counter
        bne @sound              ; always
        .endif
@last:  lda #0
        sta effect
@sound: txa
        php
        jmp start_notes

        .if USE_MUSIC
; Every tick while music A plays.
tick_music:
        .if USE_VGM
        cmp #FIRST_VGM
        bcc @tune
        jmp tick_vgm
@tune:
        .endif
        .if USE_SEQUENCES
        cmp #FIRST_SEQUENCE
        bcc @statements
        jmp tick_sequence
@statements:
        .endif
        .if USE_TUNES
        dec tune_beat
        bpl @rejoined
        jsr rejoin_tune
@rejoined:
        jsr count_music
        beq step_tune
        rts
        .endif

; Sets Z if the music's counter has run out.
count_music:
        lda keyon_clock
        .if USE_ODD_WAITS
        eor tune_parity
        .endif
        and #1
        bne @done
        lda keyon_music_counter
        beq @done
        dec keyon_music_counter
@done:  rts
        .endif
