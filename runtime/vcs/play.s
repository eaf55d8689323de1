;; Priorities and the choice of a channel. An entry of keyon_ranks is a rank times four, plus 0 for
;; a sound that takes either channel, or its track plus 1. FIXED says that some sound has a track,
;; and PAIRS counts the sounds that start a second ID. With SOLOS_END_DUETS that can be KEYON_STOP.
.macro rank_index
.if SHARED_NUMBERS
        and #$1F
.else
        ora #KEYON_PLAYING
.endif
.endmacro

; Starts the sound whose ID is in A, unless one of a higher priority is in its way.
; Returns with the carry set if it started, and its track in X. Clobbers A and Y.
keyon_play:
        pha
        lda keyon_sound
        rank_index
        tax
        lda keyon_sound+1
        rank_index
        tay
        lda keyon_ranks,x
        cmp keyon_ranks,y
        lda #0
        rol
        tax                             ; the track with the lower rank, or 1 if they are equal
        pla
        pha
        rank_index
        tay
.if FIXED
        lda keyon_ranks,y
        and #3
        beq @chosen
        tax
        dex
@chosen:
.endif
        lda keyon_ranks,y
.if FIXED
        ora #3
.endif
        pha
        lda keyon_sound,x
        rank_index
        tay
        pla
        cmp keyon_ranks,y
        pla
        bcc @done
        sta keyon_sound,x
.if PAIRS
        ldy #keyon_seconds-keyon_firsts
@find:  cmp keyon_firsts-1,y
        beq @paired
        dey
        bne @find
        sec
.endif
@done:  rts
.if PAIRS
@paired:
        lda keyon_seconds-1,y
.if SOLOS_END_DUETS
        cmp #KEYON_STOP                 ; a tune of one voice ends the second voice of the last
        bne keyon_play
        sta keyon_sound+KEYON_TRACKS-1
        rts
.else
        jmp keyon_play
.endif
.endif
