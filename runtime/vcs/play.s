;; Priorities and the choice of a channel. An entry of keyon_ranks is a rank times four, plus 0 for
;; a sound that takes either channel, or its track plus 1. FIXED says that some sound has a track,
;; and PAIRS counts the sounds that start a second ID. With SOLOS_END_DUETS that can be KEYON_STOP.
;; With GUARDS some song outranks another sound. An entry of keyon_song_ranks is a rank times four,
;; plus 1 if the song uses channel 0 and 2 if it uses channel 1.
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
.if PLAYER
.if EFFECTS
        tax
        and #KEYON_PLAYING              ; of all IDs, only those of songs have this bit
        beq @effect
        txa
.endif
.if GUARDS
        tax
        lda keyon_music
        and #$1F
        tay
        lda keyon_song_ranks-$20,x
        ora #3
        cmp keyon_song_ranks,y
        bcc @outranked
        stx keyon_music
.else
        sta keyon_music
        sec
.endif
        reset_music_controls
        ldx #KEYON_TRACKS-1
@outranked:
        rts
.if EFFECTS
@effect:
        txa
.endif
.endif
.if EFFECTS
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
.if GUARDS
        txa
        pha
        lda keyon_music
        and #$1F
        tax
        lda keyon_ranks,y
        ora #3
        cmp keyon_song_ranks,x
        pla
        bcs @allowed
        lda keyon_song_ranks,x          ; the song keeps its channels, but may leave one free
        and #3
        cmp #3
        beq @refuse
        and keyon_ranks,y
        beq @free
@refuse:
        pla
        clc
        rts
@free:  lda keyon_song_ranks,x
        and #1
@allowed:
        tax
.endif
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
        reset_track_controls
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
.endif
