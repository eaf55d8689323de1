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
        lsr
        bcs @counted
        count
@counted:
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
next_handler:
        jmp on_event            ; exchanged with EVNTV while we are hooked

is_hooked:
        .byte 0
event_was_enabled:
        .byte 0

exchange_vector:
        ldx #1
@byte:  lda EVNTV,x
        ldy next_handler+1,x
        sta next_handler+1,x
        tya
        sta EVNTV,x
        dex
        bpl @byte
        rts
        .endif

install:
        php
        sei
        lda #0
        ldx #variables_end-variables
@clear: sta variables-1,x
        dex
        bne @clear
        ldx #ZERO_PAGE_BYTES-1
@clear_zero_page:
        sta ZERO_PAGE,x
        dex
        bpl @clear_zero_page
        .if UPDATE == UPDATE_TIMER
        txa
        ldx #4
@wind:  sta INTERVAL_TIMER,x
        dex
        bpl @wind
        .elseif UPDATE == UPDATE_POLLED
        lda CENTISECONDS
        sta ticked_until
        .endif
        lda #FULL_VOLUME
        sta keyon_volume

        .if !USE_OSWORD
        ldx #LAST_CHANNEL
@channel:
        reset_channel
        .if UPDATE != UPDATE_MANUAL
        flush_os_channel        ; the start-up beep may still be sounding
        .endif
        dex
        bpl @channel
        .endif

        .if USE_EVENT
        lda is_hooked
        bne @hooked
        inc is_hooked
        lda #OSBYTE_ENABLE_EVENT
        ldx #EVENT
        jsr OSBYTE
        stx event_was_enabled
        jsr exchange_vector
@hooked:
        .endif
        jsr take_port
        jmp stop_and_leave

; A handler that was hooked later still calls ours, which then has to stay. It stays paused.
uninstall:
        jsr stop_all
        jsr pause
        .if USE_EVENT
        php
        sei
        lda is_hooked
        beq @unhooked
        lda EVNTV
        cmp #<on_event
        bne @covered
        lda EVNTV+1
        cmp #>on_event
        beq @unhook
@covered:
        jmp refuse
@unhook:
        dec is_hooked
        jsr exchange_vector
        lda event_was_enabled
        bne @unhooked
        lda #OSBYTE_DISABLE_EVENT
        ldx #EVENT
        jsr OSBYTE
@unhooked:
        plp
        clc
        .endif
        rts
