;; With controls, the driver writes to copies of the registers that they affect: those for which
;; COPIES_AUDC, COPIES_AUDF or COPIES_AUDV is set. So a control also acts during a sustain.
; Passes each busy track's registers to the TIA, as the game's controls have them.
keyon_output:
        ldx #1
@track:
.if CONTROL_MUTE
        bit keyon_flags
.if PLAYER
        bvc @unmuted
        lda keyon_music                 ; a tune keeps its channels from muted effects
        bpl @silence
.if VOICES > 1
        bmi @next
.else
        txa
        beq @next
        bne @silence
.endif
@unmuted:
.else
        bvs @silence
.endif
.endif
        lda keyon_sound,x
        beq @next
.if CONTROL_PAUSE
        lda keyon_flags
        and #KEYON_PAUSE_SFX
        bne @silence
.endif
.if GAME_ROUTINE
        lda keyon_sound,x
        cmp #ROUTINE_ID                 ; which writes to the TIA itself
        beq @next
.endif
.if COPIES_AUDC
        lda keyon_audc,x
        sta KEYON_AUDC,x
.endif
.if COPIES_AUDF
        lda keyon_audf,x
.if CONTROL_PITCH
        raise_pitch 0
.endif
        sta KEYON_AUDF,x
.endif
.if COPIES_AUDV
        lda keyon_audv,x
.if CONTROL_VOLUME
        attenuate 0
.endif
.if CONTROL_MUTE || CONTROL_PAUSE
        jmp @volume
@silence:
        lda #0
@volume:
.endif
        sta KEYON_AUDV,x
.endif
@next:  dex
        bpl @track
        end_effects
