; The 100 Hz tick.

; Nothing else may call the driver meanwhile.
tick:   inc keyon_clock
        lda paused
        bne @done
        open_port
        .if USE_MUSIC
        lda music
        beq @no_music
        .if USE_PAGING
        page_in MUSIC_SCRIPT
        lda music
        .endif
        jsr tick_music
        page_out
@no_music:
        .endif
        lda keyon_clock
        .if USE_ODD_STEPS
        eor count_parity
        .endif
        lsr
        bcs @counted
        .if USE_FADES
        jsr run_fades
        .endif
        run_counters
@counted:
        .if USE_LISTINGS
        jsr tick_listings
        .endif
        jsr run_channels
        .if USE_QUEUES
        lda any_blocked
        beq @fed
        jsr feed_blocked
@fed:
        .endif
        close_port
@done:  rts
