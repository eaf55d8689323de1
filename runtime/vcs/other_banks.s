;; A bank that lacks the effects driver or the music player still obeys KEYON_STOP on their tracks,
;; so that a game can stop a sound as it leaves that sound's bank.
.if EFFECTS && !DRIVER
; Call once a frame, with decimal mode off. Clobbers A, X, Y and the flags.
keyon_tick:
        ldx #1
@track: lda keyon_sound,x
        eor #KEYON_STOP
        bne @next
        sta keyon_sound,x
        sta KEYON_AUDV,x
@next:  dex
        bpl @track
        jmp keyon_music_tick
.endif

.if PLAYER && !SONGS
        music_entry
        lda keyon_music
        eor #KEYON_STOP
        bne keyon_music_done
        sta keyon_music
        silence_tune
keyon_music_done:
        rts
.endif
