; Writing to the SN76489. X is a channel as SOUND numbers them, and is kept.

; Takes port A from the keyboard, and gives it back just as it was. Both keep X and Y.
        .macro open_port
        lda VIA_DIRECTION
        sta saved_direction
        lda VIA_BUS
        sta saved_bus
        lda #$FF
        sta VIA_DIRECTION
        .endmacro

        .macro close_port
        lda saved_direction
        sta VIA_DIRECTION
        lda saved_bus
        sta VIA_BUS
        .endmacro

; Sets pitch A, even if it is the present one. Writing the noise register would restart the noise.
retune: cpx #0
        bne set_pitch
        cmp pitch
        bne set_pitch
        rts

set_pitch:
        sta pitch,x
        cpx #0
        beq write_noise
        tay
        lda divider_low,y       ; its top four bits are set, to carry into divider_high
        clc
        adc fine,x
        and #$0F
        ora pitch_register,x
        sta VIA_BUS
        lda #SOUND_WRITE_ON
        sta VIA_LATCH
        lda divider_high,y      ; these five stand in for the wait in write_chip
        adc #0
        nop
        nop
        ldy #SOUND_WRITE_OFF
        sty VIA_LATCH
write_high_bits:
        cmp high_bits,x
        bne @changed
        rts
@changed:
        sta high_bits,x
        bne write_chip          ; always

write_noise:
        and #$0F
        ora pitch_register,x
        bne write_chip          ; always

silence:
        lda #0
        sta phase,x
set_level:
        sta level,x
write_level:
        lsr
        lsr
        lsr
        and #$0F                ; the operating system lets a level of 128 wrap to silence
        sec
        sbc damping
        bcs @audible
        lda #0
@audible:
        eor level_register,x

; Sends A, holding the write line for 9 microseconds as the operating system does. Keeps Y.
write_chip:
        sta VIA_BUS
        lda #SOUND_WRITE_ON
        sta VIA_LATCH
        .repeat 5
        nop
        .endrepeat
        lda #SOUND_WRITE_OFF
        sta VIA_LATCH
        rts

; Brings the chip into line with keyon_volume and `paused`.
apply_volume:
        lda keyon_volume
        eor #FULL_VOLUME
        ora paused
        sta damping
        ldx #LAST_CHANNEL
@channel:
        lda level,x
        jsr write_level
        dex
        bpl @channel
        rts

pitch_register: .byte $E0, $C0, $A0, $80
level_register: .byte $FF, $DF, $BF, $9F    ; at their quietest
