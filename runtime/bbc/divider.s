; Works out a pitch's divider as the operating system does, by halving one from the lowest octave.
; This stands in for a table of them all wherever pitches change only between notes.

PITCHES_PER_OCTAVE = 48
FIRST_OVER_2FF  = 29            ; in lowest_octave, whose dividers run from $201 to $3F0

; For pitch A, gives the divider's high six bits in A and its low eight in Y. Changes X.
        .macro find_divider
        ldx #<-1
        sec
@octave:
        inx
        sbc #PITCHES_PER_OCTAVE
        bcs @octave
        eor #$FF
        tay
        lda lowest_octave,y     ; low bytes, from its highest pitch down
        sta divider
        cpy #FIRST_OVER_2FF
        lda #1
        rol
@halve: dex
        bmi @halved
        lsr
        ror divider
        jmp @halve
@halved:
        ldy divider
        ldx #4
@split: asl divider
        rol
        dex
        bne @split
        .endmacro
