; Starting the driver, and giving the machine back.

        .if USE_EVENT
; Sets Z if EVNTV points at us. Keeps X and C.
is_first_handler:
        lda EVNTV
        eor #<on_event
        bne @done
        lda EVNTV+1
        eor #>on_event
@done:  rts

; Enables the event, and joins its handlers unless we are among them. Interrupts must be off.
        .macro hook_event
        lda #OSBYTE_ENABLE_EVENT
        ldx #EVENT
        jsr OSBYTE
        lsr is_hooked
        inc is_hooked
        jsr is_first_handler    ; as it is if the file has been loaded again while hooked
        beq @hooked
        bcc @unhooked
        lda keyon_clock         ; we did hook it, but BREAK or a later handler may have cut us out,
        ldy #EVENT              ; so raise the event and see whether it arrives
        jsr OSEVEN
        cmp keyon_clock
        bne @hooked
@unhooked:
        stx event_was_enabled
        ldx #1
@hook:  lda EVNTV,x
        sta old_vector,x
        lda our_vector,x
        sta EVNTV,x
        dex
        bpl @hook
@hooked:
        .endmacro
        .endif

        .macro fill_timer
        ldx #4
@byte:  sta INTERVAL_TIMER,x
        dex
        bpl @byte
        .endmacro

        .if IS_SOLO && UPDATE == UPDATE_TIMER
; The next centisecond raises the event.
wind_timer:
        lda #$FF
        fill_timer
        rts
        .endif

; Assumes nothing of the flags, the driver's memory, the chip or the bus that leads to it.
install:
        cld
        php
        sei
        .if USE_EVENT
        hook_event
        .endif
        lda #0
        .if !IS_SOLO
        ldx #variables_end-variables
@clear: sta variables-1,x
        dex
        bne @clear
        .endif
        ldx #ZERO_PAGE_BYTES-1
@clear_zero_page:
        sta ZERO_PAGE,x
        dex
        bpl @clear_zero_page
        .if UPDATE == UPDATE_TIMER
        .if IS_SOLO
        jsr wind_timer
        .else
        txa
        fill_timer
        .endif
        .elseif UPDATE == UPDATE_POLLED
        lda CENTISECONDS
        sta ticked_until
        .endif
        lda #FULL_VOLUME
        sta keyon_volume

        .if USE_OSWORD
        lda #KEYBOARD_OFF       ; the operating system's own writes count on it
        sta VIA_LATCH
        .else
        .if UPDATE == UPDATE_MANUAL
        lda VIA_LATCH_DIRECTION ; there may be no operating system to have done this
        ora #LATCH_PINS
        sta VIA_LATCH_DIRECTION
        .endif
        ldx #FIRST_SOUND_BUFFER+LAST_CHANNEL
@channel:
        txa                     ; the bus has as many devices as there are channels
        eor #FIRST_SOUND_BUFFER|DEVICE_OFF
        sta VIA_LATCH
        .if !IS_SOLO
        reset_channel -FIRST_SOUND_BUFFER
        .endif
        .if UPDATE != UPDATE_MANUAL
        lda #OSBYTE_FLUSH_BUFFER        ; the start-up beep may still be sounding
        jsr OSBYTE              ; which keeps X
        .endif
        dex
        cpx #FIRST_SOUND_BUFFER
        bcs @channel
        .endif
        plp
        jmp stop_all

; A handler that was hooked later still calls ours, which then has to stay. It stays paused.
uninstall:
        jsr stop_all
        .if !USE_EVENT
        jmp pause               ; clears carry
        .else
        jsr pause               ; clears carry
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
        rts
        .endif
