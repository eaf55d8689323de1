; Writing to the SN76489. X is a channel as SOUND numbers them, and is kept.

; The keyboard scan leaves one pin of port A an input, and may count on its staying so.
        .macro take_direction
        lda VIA_DIRECTION
        sta saved_direction
        lda #$FF
        sta VIA_DIRECTION
        .endmacro

        .macro restore_direction
        lda saved_direction
        sta VIA_DIRECTION
        .endmacro

; With interrupts allowed, one may scan the keyboard at any time, so each write takes the port anew.
        .macro open_port
        .if !ALLOW_INTERRUPTS
        take_direction
        .endif
        .endmacro

        .macro close_port
        .if !ALLOW_INTERRUPTS
        restore_direction
        .endif
        .endmacro

        .if USE_PITCH_TABLE
; Gives the byte for the low bits of pitch Y's divider, and a carry for its high bits.
        .macro low_bits_of_pitch
        lda divider_low,y       ; its top four bits are set
        clc
        adc fine,x
        and #$0F
        ora pitch_register,x
        .endmacro
        .else
        .include "divider.s"

; Sends the low bits of pitch Y's divider, and gives its high bits and a carry for them.
write_low_bits:
        txa
        pha
        tya
        find_divider
        sta divider
        pla
        tax
        tya
        ora #$F0
        clc
        adc detune,x
        and #$0F
        ora pitch_register,x
        jsr write_chip
        lda divider
        rts
        .endif

; Sets pitch A, even if it is the present one. Writing the noise register would restart the noise.
retune: cpx #0
        bne set_pitch
        cmp pitch
        beq chip_is_set

set_pitch:
        sta pitch,x
        tay
        txa
        beq write_noise
        .if USE_PITCH_TABLE
        low_bits_of_pitch
        jsr write_chip
        lda divider_high,y
        .else
        jsr write_low_bits
        .endif
        adc #0
write_high_bits:
        cmp high_bits,x
        beq chip_is_set
        sta high_bits,x
        bne write_chip          ; always

write_noise:
        tya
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
        .if USE_MIX
        sbc channel_damping,x
        .else
        sbc damping
        .endif
        bcs @audible
        lda #0
@audible:
        eor level_register,x

; Sends A, holding the write line for 9 microseconds as the operating system does. Keeps Y and C.
write_chip:
        .if ALLOW_INTERRUPTS
        php
        sei
        .endif
        sta VIA_BUS
        .if ALLOW_INTERRUPTS
        take_direction
        .endif
        lda #SOUND_WRITE_ON
        sta VIA_LATCH
        hold_write_line
        sta VIA_LATCH
        .if ALLOW_INTERRUPTS
        restore_direction
        plp
        .endif
chip_is_set:
        rts

; Brings the chip into line with keyon_volume and `paused`.
apply_volume:
        lda keyon_volume
        eor #FULL_VOLUME
        ora paused
        sta damping
        ldx #LAST_CHANNEL
@channel:
        .if USE_MIX
        lda channel_mix,x
        jsr apply_mix
        .else
        lda level,x
        jsr write_level
        .endif
        dex
        bpl @channel
        rts

        .if USE_MIX
; Gives channel X mix A. Keeps Y.
set_mix:
        cmp channel_mix,x
        bne apply_mix
        rts
apply_mix:
        sta channel_mix,x
        jsr damping_of_mix
        sta channel_damping,x
        lda level,x
        jmp write_level
        .endif
