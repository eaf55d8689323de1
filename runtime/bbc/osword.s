; The operating system's channels, driven through OSWORD 7 and 8, in place of our own.
; Here note_voice is SOUND's amplitude, or the number of one of the project's envelopes.

ENVELOPE_BYTES  = 14
FIRST_LEVEL     = 12            ; an envelope ends in its two target levels
SOUND_FLUSH     = $10
NOTE_BYTES      = 3             ; in the operating system's queue

; The operating system looks after the port.
        .macro open_port
        .endmacro
        .macro close_port
        .endmacro

        .macro replace_notes
        .if USE_QUEUES
        lda #0
        sta blocked_note,x
        .endif
        lda #SOUND_FLUSH
        jsr send_note
        .endmacro

; OSWORD 7 would hold up the game until the queue had room.
        .macro append_note when_full
        jsr has_room
        bcc when_full
        lda #0
        jsr send_note
        .endmacro

; Sets carry if channel X can take another note. Keeps X and Y.
has_room:
        stx saved_x
        sty saved_y
        txa
        eor #255-FIRST_SOUND_BUFFER
        tax
        lda #OSBYTE_BUFFER_SPACE
        ldy #$FF
        jsr OSBYTE
        cpx #NOTE_BYTES
restore_indexes:
        ldx saved_x
        ldy saved_y
        rts

; Sends note Y to channel X, with A as its flush digit. Keeps X and Y.
send_note:
        stx saved_x
        sty saved_y
        ora saved_x
        sta sound_block
        lda flags
        and #NOTE_SYNC
        lsr
        lsr
        lsr
        sta scratch
        lda flags
        and #NOTE_HOLD
        lsr
        ora scratch
        sta sound_block+1
        lda note_pitch,y
        bit flags
        bvs @fixed
        clc
        adc shift
@fixed: sta sound_block+4
        lda who
        jsr duration_of_note
        sta sound_block+6
        .if USE_MIX
        lda mix
        jsr damping_of_mix
        jsr limit_volume
        cmp note_damping
        beq @damped
        sta note_damping
        jsr forget_envelopes
@damped:
        .endif

        ldx note_voice,y
        dex
        bpl @envelope
        txa
        sec
        adc note_damping
        ldx #$FF
        bcc @amplitude
        lda #0                  ; turned down to nothing
        beq @positive
@envelope:
        jsr define_envelope
@positive:
        ldx #0
@amplitude:
        sta sound_block+2
        stx sound_block+3
        lda #OSWORD_SOUND
        ldx #<sound_block
        ldy #>sound_block
        jsr OSWORD
        jmp restore_indexes

; Loads the project's envelope X + 1 at the present volume, unless it is still there, and gives
; the number that the operating system knows it by.
define_envelope:
        lda envelopes_low,x
        sta pointer
        lda envelopes_high,x
        sta pointer+1
        ldy #0
        lda (pointer),y
        pha
        tay
        inx
        txa
        cmp loaded-1,y
        beq @loaded
        sta loaded-1,y
        ldy #ENVELOPE_BYTES-1
        lda note_damping
        asl
        asl
        asl
        sta scratch
@copy:  lda (pointer),y
        cpy #FIRST_LEVEL
        bcc @store
        sbc scratch
        bcs @store
        lda #0
@store: sta envelope_block,y
        dey
        bpl @copy
        lda #OSWORD_ENVELOPE
        ldx #<envelope_block
        ldy #>envelope_block
        jsr OSWORD
@loaded:
        pla
        rts

; Notes that have been sent keep their volume, and cannot be paused, so a pause flushes them.
apply_volume:
        lda keyon_volume
        eor #FULL_VOLUME
        sta damping
        lda paused
        beq forget_envelopes
        ldx #LAST_CHANNEL
@channel:
        jsr stop_channel
        dex
        bpl @channel
forget_envelopes:
        lda #0
        ldx #ENVELOPE_SLOTS-1
@forget:
        sta loaded,x
        dex
        bpl @forget
        rts

run_channels:
        ldx #LAST_CHANNEL
@channel:
        lda OS_CHANNEL_BUSY,x
        bne @next
        jsr free_channel
@next:  dex
        bpl @channel
        rts

flush_channel:
        txa
        pha
        ora #FIRST_SOUND_BUFFER
        tax
        lda #OSBYTE_FLUSH_BUFFER
        jsr OSBYTE
        pla
        tax
        rts
