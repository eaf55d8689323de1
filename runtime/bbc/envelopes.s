; The rarer steps of an envelope, which lie within reach of the branches in channels.s's loop.

        .if USE_SLIDES
run_noise:
        jmp write_noise         ; the last channel
        .endif

        .if USE_ENVELOPES
run_level_heard:
        jsr write_level
        jmp run_pitch

run_phase_over:
        iny
        tya
        and #LAST_ROW
        beq @store              ; the release is over
        tya
@store: sta phase,x
        lda envelope_rate-1,y
        sec
        sbc #1
        and #$80
        eor envelope_limit-1,y
        jmp run_new_level
        .endif

        .if USE_SLIDES
run_section:
        ldy section,x
        beq @rest
        iny
        tya
        and #LAST_ROW
        cmp #LAST_ROW
        bne @load
        lda envelope_steps,y
        beq @finish
        lda base,x
        sta bent,x
        ldy envelope,x
@load:  tya
        sta section,x
        lda envelope_slide,y
        sta slide,x
        lda envelope_steps,y
        sta steps,x
        beq @rest               ; an empty section still takes a step
        jmp run_slide
@finish:
        sta section,x
@rest:  inc steps,x
        jmp run_next
        .endif

        .if USE_HIGH_LEVELS
; A target above 127 leaves the level out of range for a step. The MOS then takes it as -64 to 191.
add_rate:
        lda level,x
        eor #$80
        clc
        adc #64                 ; the MOS's own form, which is 64 less and signed
        clc
        adc envelope_rate,y
        bvs @overflowed
        clc
        adc #64
        bpl @done
        cmp #192
        bcc @highest
@lowest:
        lda #0
@done:  rts
@overflowed:
        bpl @lowest
@highest:
        lda #127
        rts
        .endif
