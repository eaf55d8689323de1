; Starting the driver, and giving the machine back.

        .if USE_EVENT
; Sets Z if EVNTV points at us.
is_first_handler:
        ldx #0

; Sets Z if EVNTV equals the word X bytes after our_vector.
compare_vector:
        lda EVNTV
        cmp our_vector,x
        bne @done
        lda EVNTV+1
        cmp our_vector+1,x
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
        ldx #old_vector-our_vector
        jsr compare_vector
        beq @unhooked           ; whatever is_hooked says, for BREAK puts the vector back
        lda is_hooked
        bne @hooked
@unhooked:
        lda #1
        sta is_hooked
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
