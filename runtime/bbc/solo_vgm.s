; VGM music that has the chip to itself.

music         = owner
pointer       = SOLO_ZERO_PAGE + 0
ring          = SOLO_ZERO_PAGE + 2
scratch       = SOLO_ZERO_PAGE + 4

        .macro player_variables
high_bits:      .res CHANNELS   ; of the divider, as last written
        vgm_variables
        .endmacro

play:
play_pitch:
        tax
        ldy sound_delay-1,x
play_after:
        enter_with_port
        beq refuse
        cpx #SOUND_END
        bcs refuse
        sty scratch
        ldy music
        lda sound_rank,x
        cmp sound_rank,y
        bcc refuse
        lda scratch
        sta keyon_music_counter
        txa
        pha
        tya
        jsr stop_sound
        pla
        sta music
        tax
        lda music_low-1,x
        ldy music_high-1,x
        jsr start_vgm
        txa                     ; no divider has these, so each is first written whole
        ldx #LAST_CHANNEL
@channel:
        sta high_bits,x
        dex
        bpl @channel
        exits_and_stop

stop_all:
        enter
        jsr stop_music
        jmp leave

playing:
        .if UPDATE == UPDATE_POLLED
        jsr catch_up
        .endif
        cmp music
        beq @found
        lda #0
@found: tax
done:   rts

; Stops sound A, which may be 0 for none.
stop_sound:
        tax
        beq done
        cmp music
        bne done
stop_music:
        ldx #LAST_CHANNEL
@channel:
        lda #0
        sta music
        jsr set_level
        dex
        bpl @channel
        rts

count_music:
        count_down_music
        rts

; Interrupts must be off.
tick:   inc keyon_clock
        lda paused
        bne done
        lda keyon_clock
        lsr
        bcs @counted
        run_counters
@counted:
        lda music
        beq done
        jmp tick_vgm

vgm_code:
        .include "vgm.s"

play_vgm_frame:
        ldx #LAST_CHANNEL
@channel:
        dec stream_run,x
        bpl @pitch_read
        jsr play_vgm_pitch
@pitch_read:
        dec stream_run+LEVEL_STREAM,x
        bpl @next
        txa
        pha
        ora #LEVEL_STREAM
        tax
        jsr read_run
        tay
        pla
        tax
        tya
        cmp level,x
        beq @next
        jsr set_level
@next:  dex
        bpl @channel
        rts

play_vgm_pitch:
        jsr read_run
        cpx #0
        bne @tone
        cmp #NOISE_UNCHANGED
        bcs @done
        ora pitch_register
        jmp write_chip
@tone:  sta scratch
        jsr unpack_byte
        pha
        and #$C0
        lsr
        lsr
        ora stream_run,x
        sta stream_run,x
        lda scratch
        ora pitch_register,x
        jsr write_chip
        pla
        and #$3F
        cmp high_bits,x
        beq @done
        sta high_bits,x
        jmp write_chip
@done:  rts
