; VGM music, packed as a stream for each register. src/targets/bbc/vgm_pack.c describes the format.
; Streams 0-3 are the channels' pitches and 4-7 their levels. Each keeps its last 256 bytes.

STREAMS         = 8
LEVEL_STREAM    = 4
HEADER_RATE     = 2 * STREAMS   ; after the streams' addresses, and before the number of frames
TICKS_PER_SECOND = 100
NOISE_UNCHANGED = 8
NOISE_FOLLOWS_TONE = 3

ring            = shift         ; and `flags`; both are free while a frame is read

; Starts music X, whose script is its header.
start_vgm:
        lda sound_rank,x
        jsr set_idle_rank
        lda script_low+MUSIC_SCRIPT
        sta pointer
        lda script_high+MUSIC_SCRIPT
        sta pointer+1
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
        sta stream_low,x
        lda #0
        sta stream_count,x
        sta stream_run,x
        dex
        bpl @stream
        rts

; Music keeps its own rate, so 60 Hz loses no frames and keeps its tempo.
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

play_vgm_frame:
        ldx #LAST_CHANNEL
@channel:
        dec stream_run,x
        bpl @pitch_read
        jsr read_vgm_pitch
@pitch_read:
        dec stream_run+LEVEL_STREAM,x
        bpl @level_read
        jsr read_vgm_level
@level_read:
        lda owner,x
        bne @next
        txa
        bne @ours
        lda vgm_pitch           ; noise that channel 1 clocks is wrong while an effect has that
        and #NOISE_FOLLOWS_TONE
        cmp #NOISE_FOLLOWS_TONE
        bne @ours
        lda owner+1
        beq @ours
        jmp take_from_music
@ours:  lda music_holds,x
        and vgm_written,x
        bne @level
        lda #0
        sta lingers,x
        lda #1
        sta music_holds,x
        sta vgm_written,x
        lda vgm_pitch,x
        ora pitch_register,x
        jsr write_chip
        txa
        beq @level
        lda vgm_high_bits,x
        jsr write_high_bits
@level: lda vgm_level,x
        cmp level,x
        beq @next
        jsr set_level
@next:  dex
        bpl @channel
        rts

read_vgm_pitch:
        jsr read_run
        cpx #0
        bne @tone
        cmp #NOISE_UNCHANGED
        bcc @changed
        rts
@tone:  pha
        jsr unpack_byte
        pha
        and #$3F
        sta vgm_high_bits,x
        pla
        and #$C0
        lsr
        lsr
        ora stream_run,x
        sta stream_run,x
        pla
@changed:
        sta vgm_pitch,x
        lda #0
        sta vgm_written,x
        rts

read_vgm_level:
        txa
        pha
        ora #LEVEL_STREAM
        tax
        jsr read_run
        asl
        asl
        asl
        sta vgm_level-LEVEL_STREAM,x
        pla
        tax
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
        sta stream_low,x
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
