; The sound test that plays a scene from boot. "events.s" holds its events, each a tick (16 bits),
; an entry point's number, A, X and Y. The last is at tick $FFFF, which never comes.

EVENT_BYTES     = 6
event           = ZERO_PAGE + 16
now             = ZERO_PAGE + 18        ; ticks since installing
busy            = ZERO_PAGE + 20        ; ticks for which the game still does nothing
seen            = ZERO_PAGE + 21

        .include "driver.s"

        .if USE_EVENT
CLOCK = keyon_clock
        .else
CLOCK = CENTISECONDS
        .endif

start:  cld
        ldx #0
@title: lda title,x
        jsr OSASCI
        inx
        cpx #title_end-title
        bne @title
        lda #OSBYTE_FLUSH_ALL   ; the start-up beep, which a manual driver leaves alone
        ldx #0
        jsr OSBYTE
        lda #<events
        sta event
        lda #>events
        sta event+1
        lda #0
        sta now
        sta now+1
        sta busy
        sei
        jsr keyon_install
        lda CLOCK
        sta seen
        cli

next_tick:
        lda CLOCK
        cmp seen
        beq next_tick
        inc seen
        .if UPDATE == UPDATE_MANUAL
        jsr keyon_update
        .endif
        lda busy
        beq @free
        dec busy
@free:  jsr run_events
        inc now
        bne next_tick
        ldx now+1
        inx
        cpx #$FF
        beq next_tick
        stx now+1
        bne next_tick           ; always

run_events:
        lda busy
        bne @done
        .if UPDATE == UPDATE_POLLED
        jsr keyon_update
        .endif
        ldy #0
        lda now
        cmp (event),y
        iny
        lda now+1
        sbc (event),y
        bcc @done
        jsr perform
        lda event
        clc
        adc #EVENT_BYTES
        sta event
        bcc run_events
        inc event+1
        bcs run_events          ; always
@done:  rts

perform:
        ldy #2
        lda (event),y
        asl
        tax
        lda routines+1,x
        pha
        lda routines,x
        pha
        iny
        lda (event),y
        pha
        iny
        lda (event),y
        tax
        iny
        lda (event),y
        tay
        pla
        rts

set_counter:
        sta keyon_counter
        rts

keep_busy:
        sta busy
        rts

; The scene's time stands still while the disc is read.
load_bank:
        .if USE_BANKS
        jsr fetch_bank
        lda CLOCK
        sta seen
        .endif
nothing:
        rts

        .macro routine_if is_used, address
        .if is_used
        .word address-1
        .else
        .word nothing-1
        .endif
        .endmacro

; Less one, for RTS.
routines:
        .repeat JUMP_TABLE_ENTRIES, entry
        .word keyon_install + 3 * entry - 1
        .endrepeat
        routine_if USE_PLAY_VOLUME, keyon_play_volume
        routine_if USE_PLAY_VOLUME, keyon_play_pitch_volume
        routine_if USE_PLAY_VOLUME, keyon_play_after_volume
        routine_if USE_BUS_VOLUME, keyon_set_bus_volume
        routine_if USE_FADES, keyon_fade
        routine_if USE_FADES, keyon_fade_out
        routine_if USE_BANKS, load_bank
        routine_if USE_BANKS, keyon_unload_bank
        .word set_counter-1, keep_busy-1

title:  .byte 22, 7, 13, 131, "Keyon is playing a scene.", 13
title_end:

events:
        .include "events.s"
        .word $FFFF
        .if USE_BANKS
        .include "fetch.s"
        .endif
