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
        jmp old_handler

; Sets Z if EVNTV points at us.
is_first_handler:
        lda EVNTV
        cmp #<on_event
        bne @done
        lda EVNTV+1
        cmp #>on_event
@done:  rts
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
        jsr is_first_handler    ; as it is if the file has been loaded again while hooked
        beq @hooked
        lda #OSBYTE_ENABLE_EVENT
        ldx #EVENT
        jsr OSBYTE
        stx event_was_enabled
        ldx #1
@hook:  lda EVNTV,x
        sta old_vector,x
        lda our_vector,x
        sta EVNTV,x
        dex
        bpl @hook
@hooked:
        .endif
        plp
        jmp stop_all

; A handler that was hooked later still calls ours, which then has to stay. It stays paused.
uninstall:
        jsr stop_all
        jsr pause               ; clears carry
        .if USE_EVENT
        php
        sei
        jsr is_first_handler
        beq @unhook
        plp
        lda is_hooked
        lsr
        rts
@unhook:
        lsr is_hooked
        ldx #1
@byte:  lda old_vector,x
        sta EVNTV,x
        dex
        bpl @byte
        lda event_was_enabled
        bne @unhooked
        lda #OSBYTE_DISABLE_EVENT
        ldx #EVENT
        jsr OSBYTE
@unhooked:
        plp
        .endif
        rts
