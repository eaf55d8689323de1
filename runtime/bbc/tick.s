; The 100 Hz tick, and the ways in which it arrives.

; Interrupts must be off.
tick:   inc keyon_clock
        lda paused
        bne @done
        open_port
        .if USE_MUSIC
        lda music
        beq @no_music
        jsr tick_music
@no_music:
        .endif
        lda keyon_clock
        .if USE_ODD_STEPS
        eor count_parity
        .endif
        lsr
        bcs @counted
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

update:
        .if UPDATE == UPDATE_MANUAL
        enter
        jsr tick
        plp
        rts
        .elseif UPDATE == UPDATE_POLLED
; Runs every tick that is due, letting interrupts in between them. Keeps A and Y.
catch_up:
        ldx CENTISECONDS
        cpx ticked_until
        bne @behind
        rts
@behind:
        pha
        tya
        pha
        php
        .if !USE_OSWORD
        sei
        .endif
        inc ticked_until
        jsr tick
        plp
        pla
        tay
        pla
        jmp catch_up
        .else
        rts

        .if UPDATE == UPDATE_TIMER
EVENT = EVENT_TIMER
        .else
EVENT = EVENT_VSYNC
        .endif

; The operating system keeps the flags.
on_event:
        cmp #EVENT
        bne next_handler
        stx saved_x
        sty saved_y
        .if UPDATE == UPDATE_TIMER
        lda #$FF                ; the next centisecond raises the event again
        .repeat 5, place
        sta INTERVAL_TIMER+place
        .endrepeat
        .else
        jsr tick
        .endif
        jsr tick
        ldx saved_x
        ldy saved_y
        lda #EVENT
        .if UPDATE == UPDATE_TIMER
        rts                     ; the timer is ours alone, and the old vector may be a dead program's
        .endif
next_handler:
        jmp (old_vector)
        .endif
