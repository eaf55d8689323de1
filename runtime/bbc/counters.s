; The counters that run at 50 Hz.

        .macro run_counters
        lda ping_counter
        beq @pinged
        dec ping_counter
@pinged:
        lda keyon_counter
        beq @due
        dec keyon_counter
        .if !(IS_SOLO && USE_VGM)
        bne @done
@due:   ldx effect
        beq @done
        jsr step_effect
        .else
@due:
        .endif
@done:
        .endmacro

; Sets Z if the music's counter has run out.
        .macro count_down_music
        lda keyon_clock
        .if USE_ODD_WAITS
        eor tune_parity
        .endif
        and #1
        bne @done
        lda keyon_music_counter
        beq @done
        dec keyon_music_counter
@done:
        .endmacro
