; Stopping.

; Opens an entry point that writes to the chip, and which must end at `leave`. Leaves its A in X.
        .macro enter_with_port
        enter
        jsr take_port
        .endmacro

take_port:
        .if MASKS_TICKS && !MASKS_CALLS
        sei
        .endif
        tax
        open_port
        rts

stop:   enter_with_port
        txa
        jsr stop_sound
leave:  close_port
        plp
        clc
        rts

stop_all:
        enter_with_port
        .if USE_MUSIC
        lda music
        jsr stop_sound
        .endif
        lda #0
        sta effect
        .if USE_LISTINGS
        jsr stop_listings
        .endif
        ldx #LAST_CHANNEL
@channel:
        jsr stop_channel
        dex
        bpl @channel
        bmi leave               ; always

; Stops sound A, which may be 0 for none.
stop_sound:
        sta who
        tax
        beq @done
        lda #0
        cpx effect
        bne @not_effect
        sta effect
@not_effect:
        .if USE_MUSIC
        cpx music
        bne @not_music
        sta music
        .if USE_LENDING
        jsr stop_lending
        .endif
@not_music:
        .endif
        .if USE_LISTINGS
        lda who
        jsr find_listing
        bne @not_listing
        lda #0
        sta listing,x
@not_listing:
        .endif
        ldx #LAST_CHANNEL
@channel:
        lda owner,x
        cmp who
        bne @next
        jsr stop_channel
@next:  dex
        bpl @channel
@done:  rts

stop_channel:
        .if USE_QUEUES
        lda #0
        sta blocked_note,x
        .endif
        jsr free_channel
        jmp flush_channel

playing:
        enter
        ldx #PLAYERS-1
@player:
        cmp owner,x             ; `effect` and `music` follow it
        beq @found
        dex
        bpl @player
        .if USE_LISTINGS
        jsr find_listing
        beq @found
        .endif
        lda #0
@found: plp
        tax
        rts
