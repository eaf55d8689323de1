; Notes that are scripts of frames, as `synth` recipes are compiled.
;
; A frame is a byte of level (bits 4-7) and ticks (bits 0-2), then a pitch and what to add to its
; divider if FRAME_HAS_PITCH is set. Above the highest pitch those two are the divider's low and
; high bits, marked by bit 7 of the second.
FRAME_HAS_PITCH = $08
FRAME_TICKS     = $07

begin_frames:
        tay
        lda #PERIOD_FRAMES
        sta period,x
        lda frames_low,y
        sta script_low,x
        lda frames_high,y
        sta script_high,x
        .if USE_PAGING
        lda frames_rom,y
        sta script_rom,x
        .endif
frames_wait:
        rts

run_frames:
        dec wait,x
        bne frames_wait
        .if USE_PAGING
        lda script_rom,x
        jsr select_script_rom
        jsr @read
        jmp select_games_rom
@read:
        .endif
        jsr read_script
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
        jsr advance_script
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
