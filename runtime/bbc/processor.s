; The sound processor: one effect and one piece of music, each stepped when its counter runs out.

play_after:
        enter
        .if USE_EFFECTS
        ldx #0
        stx shift
        .endif
        .if USE_MIX || USE_BANKS
        jsr admit
        .else
        cmp #SOUND_END
        bcs refuse_in_background
        tax
        beq refuse_in_background
        .endif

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
        .if USE_MIX
        lda mix
        sta effect_mix
        .endif
        .if USE_EFFECTS
        lda shift
        sta effect_shift
        lda #1                  ; a simple sound, put off
        .if USE_LOOPED_SWEEPS
        sta passes_left
        .endif
        cpx #FIRST_EFFECT
        bcc @counted
        .if USE_LOOPED_SWEEPS
        lda effect_passes-FIRST_EFFECT,x
        sta passes_left
        .endif
        lda effect_count-FIRST_EFFECT,x
@counted:
        sta effect_left
        .endif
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
        .if USE_PAGING
        lda music_rom-FIRST_TUNE,x
        sta script_rom+MUSIC_SCRIPT
        .endif
        .if USE_MIX
        lda mix
        sta music_mix
        .endif
        .if USE_TUNES
        lda #0
        .if USE_TUNE_CALLS
        sta tune_depth
        .endif
        sta tune_left+1
        sta tune_left+2
        sta tune_left+3
        .endif
        .if USE_VGM
        cpx #FIRST_VGM
        bcc @not_vgm
        lda sound_rank,x
        jsr set_idle_rank
        page_in MUSIC_SCRIPT
        lda script_low+MUSIC_SCRIPT
        ldy script_high+MUSIC_SCRIPT
        jsr start_vgm
        page_out
        .if USE_SEQUENCES
        jmp leave
        .endif
@not_vgm:
        .endif
        .if USE_SEQUENCES
        .if USE_TUNES
        cpx #FIRST_SEQUENCE
        bcs @sequence
        jmp leave
@sequence:
        .endif
        jmp start_sequence
        .else
        jmp leave
        .endif
        .endif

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
        .if USE_MIX
        lda effect_mix
        sta mix
        .endif
        .if USE_EFFECTS
        lda effect_shift
        sta shift
        ldy effect_left
        beq @again
        dec effect_left
        .if USE_LOOPED_SWEEPS
        bne @again
        ldy passes_left
        beq @rewind
        dec passes_left
        beq @last
@rewind:
        ldy effect_count-FIRST_EFFECT,x
        sty effect_left
        clc
        adc effect_rewind-FIRST_EFFECT,x
        .else
        beq @last
        .endif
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
        .if !USE_EFFECTS
        sta shift
        .endif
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
        .if USE_TUNES
        cmp #FIRST_SEQUENCE
        bcc @statements
        .endif
        jmp tick_sequence
@statements:
        .endif
        .if USE_TUNES
        dec tune_beat
        bpl @rejoined
        jsr rejoin_tune
@rejoined:
        .if USE_LENDING
        jsr count_music
        .else
        count_down_music
        .endif
        beq step_tune
        rts
        .endif

        .if USE_LENDING
count_music:
        count_down_music
        rts
        .endif
        .endif
