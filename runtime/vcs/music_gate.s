;; What comes before the music player, for pauses and fades, and with SHARES_MUSIC, where other
;; banks have songs too.
        music_entry
.if SHARES_MUSIC
        lda keyon_music
        and #$1F
        cmp #KEYON_STOP+1
        bcc keyon_gate_open             ; it is idle or stopping
        sbc #FIRST_SONG&$1F
        cmp #SONGS
        bcc keyon_gate_open
        rts                             ; the tune is another bank's
keyon_gate_open:
.endif
.if CONTROL_PAUSE
        lda keyon_flags
        and #KEYON_PAUSE_MUSIC
        beq keyon_unpaused
        lda keyon_music
        cmp #KEYON_STOP+1
        bcc keyon_unpaused
        lda #0
        silence_tune
        rts
keyon_unpaused:
.endif
.if CONTROL_FADE
        lda keyon_fade
        beq keyon_gate_end
        ldy keyon_fade_to
        bit keyon_music
        bmi keyon_fading
        cpy #KEYON_FADE_OUT             ; a fade-out ends with its tune
        beq keyon_faded_out
keyon_fading:
        inc keyon_fade_wait
        lda keyon_fade_wait
        cmp keyon_fade
        bcc keyon_gate_end
        lda #0
        sta keyon_fade_wait
        cpy keyon_music_attenuation
        beq @stepped
        bcc @louder
        inc keyon_music_attenuation
        bcs @stepped
@louder:
        dec keyon_music_attenuation
@stepped:
        cpy keyon_music_attenuation
        bne keyon_gate_end
        cpy #KEYON_FADE_OUT
        bne keyon_faded
        lda #KEYON_STOP
        sta keyon_music
keyon_faded_out:
        lda #0
        sta keyon_music_attenuation
        sta keyon_fade_to
        sta keyon_fade_wait
keyon_faded:
        sta keyon_fade
keyon_gate_end:
.endif
        jmp keyon_music_run
