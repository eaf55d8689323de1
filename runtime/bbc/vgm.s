; VGM music, packed as a stream for each register. src/targets/bbc/vgm_pack.c describes the format.
; Streams 0-3 are the channels' pitches and 4-7 their levels. Each keeps its last 256 bytes.

STREAMS         = 8
LEVEL_STREAM    = 4
HEADER_RATE     = 2 * STREAMS   ; after the streams' addresses, and before the number of frames
TICKS_PER_SECOND = 100
NOISE_UNCHANGED = 8
NOISE_FOLLOWS_TONE = 3

        .macro vgm_variables
vgm_rate:       .res 1          ; frames a second
vgm_due:        .res 1
vgm_left:       .res 2
stream_low:     .res STREAMS
stream_high:    .res STREAMS
stream_run:     .res STREAMS    ; further frames before the next value
stream_count:   .res STREAMS    ; bytes left in the present piece
stream_distance: .res STREAMS   ; how far back it copies from, or 0
stream_head:    .res STREAMS
        .endmacro

; Starts the music whose header is at A (low) and Y. With banks, the streams' addresses count from
; there, and that of a jump from its own last byte.
start_vgm:
        sta pointer
        sty pointer+1
        ldy #HEADER_RATE+2
        lda (pointer),y
        sta vgm_left+1
        dey
        lda (pointer),y
        sta vgm_left
        dey
        lda (pointer),y
        sta vgm_rate
        lda #0
        sta vgm_due
        ldx #STREAMS-1
@stream:
        dey
        lda (pointer),y
        sta stream_high,x
        dey
        lda (pointer),y
        .if USE_BANKS
        jsr add_pointer
        .else
        sta stream_low,x
        .endif
        lda #0
        sta stream_count,x
        sta stream_run,x
        dex
        bpl @stream
        rts

; Gives the low four bits of stream X's next byte. The rest say how many more frames it lasts.
read_run:
        jsr unpack_byte
        tay
        lsr
        lsr
        lsr
        lsr
        sta stream_run,x
        tya
        and #$0F
        rts

unpack_byte:
        lda #<VGM_BUFFER
        sta ring
        txa
        clc
        adc #>VGM_BUFFER
        sta ring+1
        lda stream_count,x
        bne @continue
@piece: jsr read_packed
        beq @jump
        bpl @literal
        and #$7F
        sta stream_count,x
        jsr read_packed
        bne @begin              ; always
@jump:  jsr read_packed
        pha
        jsr read_packed
        sta stream_high,x
        pla
        .if USE_BANKS
        jsr add_pointer
        .else
        sta stream_low,x
        .endif
        jmp @piece
@literal:
        sta stream_count,x
        lda #0
@begin: sta stream_distance,x
@continue:
        dec stream_count,x
        lda stream_distance,x
        bne @copy
        jsr read_packed
        jmp @keep
@copy:  lda stream_head,x
        sec
        sbc stream_distance,x
        tay
        lda (ring),y
@keep:  ldy stream_head,x
        sta (ring),y
        inc stream_head,x
        rts

; Sets the flags by the byte.
read_packed:
        lda stream_low,x
        sta pointer
        lda stream_high,x
        sta pointer+1
        inc stream_low,x
        bne @read
        inc stream_high,x
@read:  ldy #0
        lda (pointer),y
        rts

        .if USE_BANKS
; Makes stream X's place A (low) and its own high byte, plus `pointer`.
add_pointer:
        clc
        adc pointer
        sta stream_low,x
        lda stream_high,x
        adc pointer+1
        sta stream_high,x
        rts
        .endif

; Music keeps its own rate, so 60 Hz loses no frames and keeps its tempo. play_vgm_frame follows.
tick_vgm:
        lda keyon_music_counter
        beq @begun
        jmp count_music
@begun: lda vgm_due
        sec
        sbc vgm_rate
        bcc @frame
        sta vgm_due
        rts
@frame: adc #TICKS_PER_SECOND
        sta vgm_due
        lda vgm_left            ; the frames to come, plus one; 0 for music that loops
        bne @count
        ldx vgm_left+1
        beq play_vgm_frame
        dec vgm_left+1
@count: dec vgm_left
        bne play_vgm_frame
        lda vgm_left+1
        bne play_vgm_frame
        lda music
        jmp stop_sound
