; The results of a self-check on a 6502, and their code as code.h lays it out.
;
; The program supplies these bytes of RAM: `check`, the one in hand; `outcomes`, OUTCOME_BYTES of
; them; and `code`, CODE_BYTES. For each check it has a routine, check_NAME. One that reads a result
; back returns with the carry clear for a pass, and any value in A, in its steps above LEAST_NAME.
; A listening check just plays its sound to the end.
; src/targets/self_check_6502.c supplies the rest.

; Ends a check, which passes if A is from `low` to `high`.
        .macro pass_between low, high
        tax
        sec
        sbc #low
        cmp #(high)-(low)+1
        txa
        rts
        .endmacro

; Ends a check, which passes if A is 0.
        .macro pass_if_none
        cmp #1
        rts
        .endmacro

clear_results:
        lda #OUTCOME_NOT_RUN
        ldx #OUTCOME_BYTES-1
@outcome:
        sta outcomes,x
        dex
        bpl @outcome
        lda #NO_VALUE
        ldx #CODE_BYTES-1
@value: sta code,x
        dex
        bne @value
        lda #CODE_HEAD
        sta code
        stx check
        beq seal_code           ; always

call_check:
        lda check
        asl
        tax
        lda check_routines+1,x
        pha
        lda check_routines,x
        pha
        rts

; Runs a check that reads its result back.
measure:
        jsr call_check
        php
        ldy check
        ldx value_places,y
        beq @judge
        cmp #OR_MORE
        bcc @store
        lda #OR_MORE
@store: sta code,x
@judge: plp
        lda #OUTCOME_PASS
        bcc record
        lda #OUTCOME_FAIL

; The check in hand has outcome A.
record: ldx check
        sta outcomes,x

seal_code:
        ldx #1
        ldy #0
@outcome:
        lda code,x              ; four of these push out all that the byte held
        asl
        asl
        ora outcomes,y
        sta code,x
        iny
        tya
        and #3
        bne @outcome
        inx
        cpx #FIRST_VALUE
        bne @outcome

        lda #CRC_START
        ldx #0
@byte:  eor code,x
        ldy #8
@bit:   asl
        bcc @next
        eor #CRC_POLYNOMIAL
@next:  dey
        bne @bit
        inx
        cpx #CODE_BYTES-1
        bne @byte
        sta code,x
        rts

