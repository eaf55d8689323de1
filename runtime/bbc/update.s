; The ways in which the 100 Hz tick arrives.

keyon_update:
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
        .if MASKS_TICKS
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
        .if IS_SOLO
        txa
        pha
        tya
        pha
        .else
        stx saved_x
        sty saved_y
        .endif
        .if UPDATE == UPDATE_TIMER
        .if IS_SOLO
        jsr wind_timer
        .else
        lda #$FF                ; wind_timer, but quicker
        .repeat 5, place
        sta INTERVAL_TIMER+place
        .endrepeat
        .endif
        .else
        jsr tick
        .endif
        jsr tick
        .if IS_SOLO
        pla
        tay
        pla
        tax
        .else
        ldx saved_x
        ldy saved_y
        .endif
        lda #EVENT
        .if UPDATE == UPDATE_TIMER
        rts                     ; the timer is ours alone, and the old vector may be a dead program's
        .endif
next_handler:
        jmp (old_vector)
        .endif
