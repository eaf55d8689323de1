; Puts VGM music on the chip's channels, wherever no other sound has them.

play_vgm_frame:
        ldx #LAST_CHANNEL
@channel:
        dec stream_run,x
        bpl @pitch_read
        jsr read_vgm_pitch
@pitch_read:
        dec stream_run+LEVEL_STREAM,x
        bpl @level_read
        jsr read_vgm_level
@level_read:
        lda owner,x
        bne @next
        txa
        bne @ours
        lda vgm_pitch           ; noise that channel 1 clocks is wrong while an effect has that
        and #NOISE_FOLLOWS_TONE
        cmp #NOISE_FOLLOWS_TONE
        bne @ours
        lda owner+1
        beq @ours
        jmp take_from_music
@ours:  lda music_holds,x
        and vgm_written,x
        bne @level
        lda #0
        sta lingers,x
        .if USE_MIX
        lda music_mix
        jsr set_mix
        .endif
        lda #1
        sta music_holds,x
        sta vgm_written,x
        lda vgm_pitch,x
        ora pitch_register,x
        jsr write_chip
        txa
        beq @level
        lda vgm_high_bits,x
        jsr write_high_bits
@level: lda vgm_level,x
        cmp level,x
        beq @next
        jsr set_level
@next:  dex
        bpl @channel
        rts

read_vgm_pitch:
        jsr read_run
        cpx #0
        bne @tone
        cmp #NOISE_UNCHANGED
        bcc @changed
        rts
@tone:  pha
        jsr unpack_byte
        pha
        and #$3F
        sta vgm_high_bits,x
        pla
        and #$C0
        lsr
        lsr
        ora stream_run,x
        sta stream_run,x
        pla
@changed:
        sta vgm_pitch,x
        lda #0
        sta vgm_written,x
        rts

read_vgm_level:
        txa
        pha
        ora #LEVEL_STREAM
        tax
        jsr read_run
        asl
        asl
        asl
        sta vgm_level-LEVEL_STREAM,x
        pla
        tax
        rts
