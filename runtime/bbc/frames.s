; Notes that are lists of frames, as `synth` recipes are compiled.
;
; A frame is a byte of level (bits 4-7) and ticks (bits 0-2), then a pitch and what to add to its
; divider if FRAME_HAS_PITCH is set. Above the highest pitch those two are the divider's low and
; high bits, marked by bit 7 of the second. A zero ends the list, before an address to go on from
; or 0.
FRAME_HAS_PITCH = $08
FRAME_TICKS     = $07

begin_frames:
        tay
        lda #PERIOD_FRAMES
        sta period,x
        lda frames_low,y
        sta frame_low,x
        lda frames_high,y
        sta frame_high,x
frames_wait:
        rts

run_frames:
        dec wait,x
        bne frames_wait
        lda frame_low,x
        ldy frame_high,x
        jsr read_following_jump
        bne @frame
        sta left,x
        jmp fall_silent
@frame: sta flags
        and #FRAME_TICKS
        sta wait,x
        lda flags
        and #FRAME_HAS_PITCH
        beq @advance
        lda (pointer),y
        pha
        iny
        lda (pointer),y
        sta fine,x
        iny
@advance:
        store_pointer frame_low, frame_high, x
        dey
        beq @level
        pla
        ldy fine,x
        bpl @by_pitch
        ora pitch_register,x
        jsr write_chip
        tya
        and #$3F
        jsr write_high_bits
        jmp @level
@by_pitch:
        clc
        adc base,x
        jsr retune
@level: lda flags
        lsr
        jmp set_level
