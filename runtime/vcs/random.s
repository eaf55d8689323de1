; Endless random music: a plucked note from a pentatonic scale every 16 frames. A routine is called
; once a frame with its track in X, which it must keep. keyon_position,x and keyon_wait,x are its own.
keyon_routine:
        dec keyon_wait,x
        lda keyon_wait,x
        and #$0F
        sta KEYON_AUDV,x
        beq @choose
        lda keyon_position,x
        and #7
        tay
        lda @scale,y
        sta KEYON_AUDF,x
        lda #12
        sta KEYON_AUDC,x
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
