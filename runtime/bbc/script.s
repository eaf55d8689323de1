; Scripts are bytes that are read in order: each channel's frames, and the tune. A zero ends one,
; before an address to go on from or 0. A bank can lie anywhere, so with banks that address counts
; from the zero. X is a channel or MUSIC_SCRIPT, and is kept.

; Gives the next byte, and leaves `pointer` + Y after it. At the end it gives 0, and sets Z.
read_script:
        lda script_low,x
        ldy script_high,x
@read:  sta pointer
        sty pointer+1
        ldy #0
        lda (pointer),y
        beq @jump
        iny
        rts
@jump:  iny
        lda (pointer),y
        .if USE_BANKS
        clc
        adc pointer
        pha
        iny
        lda (pointer),y
        beq @end
        adc pointer+1
        tay
        pla
        jmp @read
@end:   pla
        lda #0
        .else
        pha
        iny
        lda (pointer),y
        tay
        pla
        cpy #0
        bne @read
        .endif
        rts

; Makes `pointer` + Y the next byte. Keeps Y.
advance_script:
        tya
        clc
        adc pointer
        sta script_low,x
        lda pointer+1
        adc #0
        sta script_high,x
        rts
