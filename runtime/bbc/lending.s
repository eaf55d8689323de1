; What VGM music and sequences share. They write to the chip for themselves, on those of their
; channels that no other sound owns.

stop_lending:
        ldx #LAST_CHANNEL
@channel:
        jsr take_from_music
        dex
        bpl @channel
        lda #0

; A channel that no sound owns has the music's rank, so that lesser sounds leave it alone.
set_idle_rank:
        ldx #LAST_CHANNEL
        tay
@channel:
        tya
        sta idle_rank,x
        lda owner,x
        bne @next
        jsr free_channel
@next:  dex
        bpl @channel
        rts

; If the music has channel X, silences it and restores the pitch that channels.s believes it has.
; Keeps X and Y.
take_from_music:
        lda music_holds,x
        beq @done
        dec music_holds,x
        tya
        pha
        jsr silence
        lda pitch,x
        jsr set_pitch
        pla
        tay
@done:  rts
