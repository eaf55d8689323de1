; Notes that wait for one another, by SOUND's sync digit.

; Sets Z if channel X's next note may begin. A note that waits for others first counts itself.
may_begin:
        lda in_chord,x
        beq @arriving
        lda chord_pending
        bne @done
        sta in_chord,x
        rts
@arriving:
        ldy queue_note,x
        lda note_flags,y
        and #NOTE_SYNC
        beq @done
        ldy awaited
        beq @wait               ; the chord is complete without it
        inc in_chord,x
        dec awaited
        iny
        bne @wait
        lsr                     ; it is the first, and says how many more there are
        lsr
        lsr
        sta awaited
@wait:  lda #1
@done:  rts

cancel_chord:
        lda #NO_CHORD
        sta awaited
        lda #0
        ldy #LAST_CHANNEL
@channel:
        sta in_chord,y
        dey
        bpl @channel
        rts
