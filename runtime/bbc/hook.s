; The 100 Hz tick, and the ways in which it arrives.

; Interrupts must be off.
tick:   inc keyon_clock
        lda paused
        bne @done
        open_port
        .if USE_TUNES
        dec tune_beat
        bne @rejoined
        jsr rejoin_tune
@rejoined:
        .endif
        lda keyon_clock
        lsr
        bcs @counted
        jsr count
@counted:
        .if USE_VGM
        lda vgm_rate
        beq @no_vgm
        jsr tick_vgm
@no_vgm:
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

; One more centisecond takes it to zero, and the operating system raises the event just before it
; steps its own sound.
        .macro wind_timer
        lda #$FF
        .repeat 5, place
        sta INTERVAL_TIMER+place
        .endrepeat
        .endmacro
        .else
EVENT = EVENT_VSYNC
        .endif

on_event:
        php
        cmp #EVENT
        bne on_other_event
        txa
        pha
        tya
        pha
        .if UPDATE == UPDATE_TIMER
        wind_timer
        .else
        jsr tick
        .endif
        jsr tick
        pla
        tay
        pla
        tax
        lda #EVENT
on_other_event:
        plp
next_handler:
        jmp 0                   ; the old vector; its high byte is 0 while we are not hooked
event_was_enabled:
        .byte 0
        .endif

install:
        php
        sei
        lda #0
        ldx #variables_end-variables
@clear: sta variables-1,x
        dex
        bne @clear
        sta keyon_counter
        sta keyon_music_counter
        sta keyon_clock
        lda #FULL_VOLUME
        sta keyon_volume
        .if USE_TUNES
        inc tune_beat
        .endif
        .if UPDATE == UPDATE_POLLED
        lda CENTISECONDS
        sta ticked_until
        .endif

        .if UPDATE != UPDATE_MANUAL && !USE_OSWORD
        ldx #LAST_CHANNEL       ; the start-up beep may still be sounding
@flush: jsr flush_os_channel
        dex
        bpl @flush
        .endif

        .if USE_EVENT
        .if UPDATE == UPDATE_TIMER
        wind_timer
        .endif
        lda next_handler+2
        bne @hooked
        lda #OSBYTE_ENABLE_EVENT
        ldx #EVENT
        jsr OSBYTE
        stx event_was_enabled
        lda EVNTV
        sta next_handler+1
        lda EVNTV+1
        sta next_handler+2
        lda #<on_event
        sta EVNTV
        lda #>on_event
        sta EVNTV+1
@hooked:
        .endif
        jsr reset_channels
        jsr take_port
        jsr stop_channels
        jmp leave

; A handler that was hooked later still calls ours, which then has to stay. It stays paused.
uninstall:
        jsr stop_all
        lda #PAUSED
        sta paused
        .if USE_EVENT
        php
        sei
        lda next_handler+2
        beq @unhooked
        lda EVNTV
        cmp #<on_event
        bne @covered
        lda EVNTV+1
        cmp #>on_event
        bne @covered
        lda next_handler+1
        sta EVNTV
        lda next_handler+2
        sta EVNTV+1
        lda #0
        sta next_handler+2
        lda event_was_enabled
        bne @unhooked
        lda #OSBYTE_DISABLE_EVENT
        ldx #EVENT
        jsr OSBYTE
@unhooked:
        plp
        clc
        rts
@covered:
        jmp refuse
        .else
        rts
        .endif

        .if UPDATE != UPDATE_MANUAL
; Keeps X.
flush_os_channel:
        txa
        pha
        ora #FIRST_SOUND_BUFFER
        tax
        lda #OSBYTE_FLUSH_BUFFER
        jsr OSBYTE
        pla
        tax
        rts
        .endif
