; Stopping, pausing and volume.

PAUSED          = $0F           ; as damping, it silences everything

; Opens an entry point that writes to the chip, and which must end at `leave`. Leaves its A in X.
        .macro enter_with_port
        enter
        jsr take_port
        .endmacro

take_port:
        .if UPDATE == UPDATE_POLLED && !USE_OSWORD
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
        jsr stop_channels
        jmp leave

stop_channels:
        ldx #LAST_CHANNEL
@channel:
        jsr stop_channel
        dex
        bpl @channel
        rts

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

pause:  lda #PAUSED
        bne set_paused          ; always
resume: lda #0
set_paused:
        enter_with_port
        stx paused
update_volume:
        jsr apply_volume
        jmp leave

set_volume:
        cmp #FULL_VOLUME
        bcc @in_range
        lda #FULL_VOLUME
@in_range:
        enter_with_port
        stx keyon_volume
        jmp update_volume

; For as long as a key is held: each step waits until the last one's ping has had its time.
volume_up:
        lda #1
        bne step_volume         ; always
volume_down:
        lda #<-1
step_volume:
        .if UPDATE == UPDATE_POLLED
        jsr catch_up
        .endif
        ldx ping_counter
        beq @step
        sec
        rts
@step:  ldx #PING_COUNTS
        stx ping_counter
        clc
        adc keyon_volume
        bmi @ping
        jsr set_volume
@ping:  lda #PING_SOUND
        jmp play
