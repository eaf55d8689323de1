.macro routine_put register, is_copied, copy
.if is_copied
        sta copy,x
.else
        sta register,x
.endif
.endmacro

; Endless random music: a plucked note from a pentatonic scale every 16 frames. A routine is called
; once a frame with its track in X, which it must keep. keyon_position,x and keyon_wait,x are its own.
keyon_routine:
        dec keyon_wait,x
        lda keyon_wait,x
        and #$0F
        routine_put KEYON_AUDV, COPIES_AUDV, keyon_audv
        beq @choose
        lda keyon_position,x
        and #7
        tay
        lda @scale,y
        routine_put KEYON_AUDF, COPIES_AUDF, keyon_audf
        lda #12
        routine_put KEYON_AUDC, COPIES_AUDC, keyon_audc
        rts
@choose:                                ; steps a shift register through all 256 values
        lda keyon_position,x
        beq @flip
        asl
        beq @keep
        bcc @keep
@flip:  eor #$1D
@keep:  sta keyon_position,x
        rts
@scale: .byte 29, 17, 23, 14, 26, 19, 11, 17
