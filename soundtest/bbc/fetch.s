; Loads banks from the disc. This comes last, because "places.s" ends with the areas that they load at.

OSCLI           = $FFF7

; Loads bank A in place of any that has its overlay.
fetch_bank:
        cmp #BANK_COUNT
        bcs @done
        tax
        ldy bank_overlay,x
        beq @done
        pha
        lsr
        lsr
        lsr
        lsr
        jsr letter_for
        sta bank_letters
        txa
        jsr letter_for
        sta bank_letters+1
        tya
        jsr empty_overlay
        ldx #<load_command
        ldy #>load_command
        jsr OSCLI
        pla
        tay
        ldx area_low,y
        lda area_high,y
        tay
        jmp keyon_load_bank
@done:  rts

letter_for:
        and #$0F
        clc
        adc #'A'
        rts

load_command:
        .byte "LOAD B"
bank_letters:
        .byte "AA", 13

        .include "places.s"
