; Fades. Each bus has one, apart from its volume, so that fading leaves the player's setting alone.

FADED_OUT       = FULL_VOLUME + 1       ; a step beyond silence, at which the bus's sounds stop

keyon_fade:                     ; A = bus, X = 0 to 15, Y = fiftieths of a second
        enter_with_volume
        and #BUSES-1
        jsr take_port
        jsr given_damping
        jmp begin_fade

keyon_fade_out:                 ; A = bus, Y = fiftieths of a second
        enter
        and #BUSES-1
        jsr take_port
        lda #FADED_OUT

begin_fade:
        sta fade_goal,x
        sec
        sbc fade_damping,x
        bcs @counted
        eor #$FF
        adc #1
@counted:
        sta fade_steps,x
        tya
        beq @at_once
        sta fade_counts,x
        dey
        tya
        sta fade_credit,x
        jmp leave
@at_once:
        jsr end_fade
        jmp leave

; Fifty times a second.
run_fades:
        ldx #BUS_MUSIC
        jsr run_fade
        ldx #BUS_SFX
run_fade:
        lda fade_damping,x
        cmp fade_goal,x
        beq @done
        lda fade_credit,x
        sec
        sbc fade_steps,x
        sta fade_credit,x
        bcs @done
@step:  lda fade_damping,x
        cmp fade_goal,x
        inc fade_damping,x
        bcc @stepped
        dec fade_damping,x
        dec fade_damping,x
@stepped:
        lda fade_damping,x
        cmp fade_goal,x
        beq end_fade
        lda fade_credit,x
        clc
        adc fade_counts,x
        sta fade_credit,x
        bcc @step
        jmp apply_volume
@done:  rts

; Takes bus X to its goal.
end_fade:
        lda fade_goal,x
        sta fade_damping,x
        cmp #FADED_OUT
        bne @apply
        lda #0
        sta fade_goal,x
        sta fade_damping,x
        stx wanted
        ldx #PLAYERS-1
@player:
        ldy owner,x             ; `effect` and `music` follow it
        jsr stop_if_on_bus
        dex
        bpl @player
        .if USE_LISTINGS
        ldx #LAST_SLOT
@slot:  ldy listing,x
        jsr stop_if_on_bus
        dex
        cpx #FIRST_SLOT
        bcs @slot
        .endif
@apply: jmp apply_volume

; Stops sound Y if it is on the bus `wanted`. Keeps X.
stop_if_on_bus:
        lda sound_bus,y
        cmp wanted
        bne @done
        txa
        pha
        tya
        jsr stop_sound
        pla
        tax
@done:  rts

; New music is heard in full, and is not stopped by the last one's fade out. Keeps X and Y.
cut_music_fade_short:
        lda fade_goal+BUS_MUSIC
        cmp #FADED_OUT
        bne @done
        txa
        pha
        tya
        pha
        php
        lda #BUS_MUSIC
        jsr take_port
        jsr end_fade
        close_port
        plp
        pla
        tay
        pla
        tax
@done:  rts
