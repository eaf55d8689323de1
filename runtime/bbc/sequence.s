; Tunes with instruments. Each channel has a track of notes, and each note runs through rows of
; levels and rows of pitches. src/targets/bbc/sequence_pack.c writes the bytes.
;
; A tune's addresses count from its own start, so it can lie anywhere. It opens with those of its
; phrases. The first four are the channels' tracks, or 0 for a channel that it leaves alone.

; A byte of a track is one of these. A note and a hold are each followed by a wait of `length`.
OP_RETURN       = 0
OP_CALL         = 1             ; and an address
OP_JUMP         = 2             ; the same
OP_HOLD         = 3             ; the note goes on
OP_END          = 4
OP_SET          = 5             ; plus a row of setting_starts, and then the bytes for it
OP_VOLUME       = $10           ; plus steps of 2 dB below full
OP_NOTE         = $20           ; plus a key, to which the rows' pitches are added
OP_PHRASE       = $80           ; plus the number of a phrase to call

; A row's first byte is a level, or a fraction of a semitone, above the ticks that it lasts. A row
; of pitch then has its semitones. In place of a row, 0 and an address is a jump.
ROW_TICKS       = $0F
PITCH_ROWS      = CHANNELS      ; where the row_ variables' second halves begin
ALL_FALLEN      = $FF
FIRST_FRACTION  = $81           ; just over half a tick, so that times round to the nearest

channel         = who           ; free while a track is read
place           = scratch
stop_at         = flags

setting_starts: .byte length-settings, length_fraction-settings, gate-settings
                .byte first_level_row-settings, first_pitch_row-settings, settings_end-settings

; Starts music X, takes its channels from lesser sounds, and ends the entry point.
start_sequence:
        .if MASKS_CALLS
        stx starting
        .endif
        sty start_delay
        page_in MUSIC_SCRIPT
        lda sound_rank,x
        sta wanted
        ldx #LAST_CHANNEL
@channel:
        lda #FIRST_FRACTION
        sta track_fraction,x
        sta next_op,x           ; so that a channel with no track is never read
        txa
        sta track_depth,x
        jsr enter_phrase
        ora track_low,x
        beq @next
        lda #1
        sta track_wait,x
        lsr
        sta track_fraction+CHANNELS,x
        sta next_op,x
        lda wanted
        sta idle_rank,x
        cmp rank,x
        bcc @next
        sta rank,x
        lda owner,x
        beq @next
        jsr stop_channel
@next:  dex
        bpl @channel
        page_out
        close_port

; A track's first note is slow to find, so interrupts are let in before each. The counter holds the
; tune back from any tick among them.
        stx keyon_music_counter
        ldx #LAST_CHANNEL
@track: plp
        php
        .if MASKS_CALLS
        sei
        lda music
        cmp starting
        bne @replaced           ; by a call from an interrupt
        .endif
        lda next_op,x
        bne @read
        page_in MUSIC_SCRIPT
        jsr read_track
        page_out
@read:  dex
        bpl @track
        lda start_delay
        sta keyon_music_counter
@replaced:
        plp
        clc
        rts

; Makes place X the start of phrase A, whose high byte it gives.
enter_phrase:
        asl
        tay
        lda script_low+MUSIC_SCRIPT
        sta pointer
        lda script_high+MUSIC_SCRIPT
        sta pointer+1
; The same for the address at `pointer` + Y.
enter_address:
        lda (pointer),y
        sta track_low,x
        iny
        lda (pointer),y
        sta track_high,x
        rts

; Makes `pointer` + Y place X. A place is a track's at some depth of calls, or a channel's next row.
        .macro read_place low, high
        lda low,x
        clc
        adc script_low+MUSIC_SCRIPT
        sta pointer
        lda high,x
        adc script_high+MUSIC_SCRIPT
        sta pointer+1
        ldy #0
        .endmacro

; Moves place X on by Y, which it keeps.
        .macro advance_track
        tya
        clc
        adc track_low,x
        sta track_low,x
        bcc @advanced
        inc track_high,x
@advanced:
        .endmacro

; The same, and then makes X the place one call deeper.
descend:
        advance_track
        txa
        clc
        adc #CHANNELS
        tax
        rts

track_call:
        iny
        iny
        jsr descend
        dey
        dey
track_jump:
        jsr enter_address
        jmp read_track_place

track_return:
        txa
        sec
        sbc #CHANNELS
        tax
        bpl read_track_place    ; always

track_phrase:
        pha
        jsr descend
        pla
        jsr enter_phrase
        jmp read_track_place

; Reads channel X's track as far as its next note, hold or end, which it leaves in next_op. Keeps X.
read_track:
        stx channel
        lda track_depth,x
        tax
read_track_place:
        stx place
        read_place track_low, track_high
        dey
@op:    ldx place
        iny
        lda (pointer),y
        bmi @phrase
        beq track_return
        cmp #OP_NOTE
        bcs @event
        cmp #OP_SET
        bcs @setting
        iny
        cmp #OP_JUMP
        bcc track_call
        beq track_jump
        dey
@event: ldx channel
        sta next_op,x
        lda place
        sta track_depth,x
        tax
        iny
        advance_track
        ldx channel
        rts
@phrase:
        iny
        bne track_phrase        ; always
@setting:
        ldx channel
        cmp #OP_VOLUME
        bcc @bytes
        sta volume,x
        bcs @op                 ; always
@bytes: tax
        lda setting_starts-OP_SET+1,x
        sta stop_at
        lda setting_starts-OP_SET,x
        ora channel
@byte:  tax
        iny
        lda (pointer),y
        sta settings,x
        txa
        adc #CHANNELS           ; carry is clear
        cmp stop_at
        bcc @byte
        bcs @op                 ; always

end_sequence:
        pla                     ; leaves tick_sequence too
        pla
        lda music
        jmp stop_sound

; Channel X's wait is over.
play_event:
        lda next_op,x
        bne @known
        jsr read_track
        lda next_op,x
@known: cmp #OP_END
        beq end_sequence
        bcc @wait
        sbc #OP_NOTE
        sta key,x
        lda volume,x
        asl
        asl
        asl
        asl
        sta fallen,x
        lda next_release,x
        sta release,x
        lda first_level_row,x
        sta row_low,x
        lda first_level_row+CHANNELS,x
        sta row_high,x
        lda first_pitch_row,x
        sta row_low+PITCH_ROWS,x
        lda first_pitch_row+CHANNELS,x
        sta row_high+PITCH_ROWS,x
        lda #1
        sta row_wait,x
        sta row_wait+PITCH_ROWS,x
        lsr
        sta falling,x
@wait:  lda gate,x
        sta gate_left,x
        clc
        lda track_fraction+CHANNELS,x
        adc length_fraction+CHANNELS,x
        sta track_fraction+CHANNELS,x
        lda track_fraction,x
        adc length_fraction,x
        sta track_fraction,x
        lda #0
        sta next_op,x
        sta may_read_ahead
        adc length,x
        sta track_wait,x
        rts

row_jump:
        iny
        lda (pointer),y
        sta row_low,x
        iny
        lda (pointer),y
        sta row_high,x
; Reads the next row for X, which is a channel, or that plus PITCH_ROWS.
read_row:
        read_place row_low, row_high
        lda (pointer),y
        beq row_jump
        sta row_value,x
        and #ROW_TICKS
        sta row_wait,x
        cpx #PITCH_ROWS
        bcc @advance
        iny
        lda (pointer),y
        adc key-PITCH_ROWS,x    ; and the carry, for which the compiler allows
        sta semitone-PITCH_ROWS,x
        sec
@advance:
        lda row_low,x
        adc #1
        sta row_low,x
        bcc @done
        inc row_high,x
@done:  rts

; The tune stands still until its counter has run out.
tick_sequence:
        lda keyon_music_counter
        beq @begun
        jmp count_music
@begun: ldx #LAST_CHANNEL
        stx may_read_ahead
@channel:
        lda idle_rank,x
        beq @next
        lda gate_left,x
        beq @gated
        dec gate_left,x
        bne @gated
        lda release,x
        sta falling,x
@gated: dec track_wait,x
        bne @played
        jsr play_event
@played:
        lda falling,x
        bne @fall
        dec row_wait,x
        bne @pitch
        jsr read_row
        lda #1
@stale: sta is_stale,x
@pitch: dec row_wait+PITCH_ROWS,x
        bne @next
        txa
        ora #PITCH_ROWS
        sta is_stale,x
        tax
        jsr read_row
        txa
        and #LAST_CHANNEL
        tax
@next:  dex
        bpl @channel

; Notes tend to start together, so the tracks are read ahead, one in each tick that starts none.
        ldx may_read_ahead
        beq sound_tracks
@track: lda next_op,x
        bne @read
        jsr read_track
        jmp sound_tracks
@read:  dex
        bpl @track
        bmi sound_tracks        ; always

; A release stops the rows of levels, and falls from there.
@fall:  clc
        adc fallen,x
        bcc @fallen
        lda #ALL_FALLEN
        cmp fallen,x
        beq @next
@fallen:
        sta fallen,x
        jmp @stale
