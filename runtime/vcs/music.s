;; The Atari 2600 music player. Keyon assembles it for each project, with these set to what it uses:
;;   SONGS       how many there are. With one, FIRST_ORDER0 and FIRST_ORDER1 are where it starts.
;;   VOICES      1 if no song uses channel 1, or else 2
;;   EFFECTS     the project has effects, which keep each channel whose track is not idle
;;   GATE        music_gate.s decides whether the player runs
;;   ENDS, LOOPS some song ends; some song loops
;;   LEAP        the 256ths of frames in which the music waits, or -1 for a table of them
;;   POINTER     the notes take more than a page
;;   DICTIONARY  a note is one byte, which indexes a table of shapes and one of tones
;;   ESCAPES     the dictionary is full, so a zero stands before a note of two bytes
;;   PACKED      a note is one byte: SHAPE_MASK picks its shape, and above SHAPE_BITS is its tone.
;;               With neither, a note is two bytes.
;;   TRANSPOSES  patterns have a transposition, and notes a place in a scale instead of a tone.
;;               Places from FIRST_DRUM on are not transposed.
;;   JUMPS       some envelope repeats steps
;;   BENDS       some envelope changes the tone
;;   WIDE_STEPS  each step has its own byte for that change, instead of four bits that select one
;;   WAVEFORMS   a table turns a tone's top bits into AUDC
;; Each channel has an order list of patterns. A pattern is any run of the notes, which are stored
;; backwards. A note is a tone and a shape, and a shape is a length in frames and an envelope's first
;; step. A tone is AUDF, with the waveform in its top three bits.
KEYON_JUMP = $F0                        ; from here up, a step is a distance back

keyon_phase = keyon_music+1             ; of the leap frames
keyon_order = keyon_music_state         ; for each channel: its place in the order list,
keyon_notes_left = keyon_order+VOICES   ; in its pattern,
keyon_frames_left = keyon_notes_left+VOICES ; in its note,
keyon_step = keyon_frames_left+VOICES   ; and in its envelope
keyon_tone = keyon_step+VOICES
.if POINTER
keyon_pointer = keyon_music             ; while that and the next byte are on the stack
.endif

;; Goes to `lent` if an effect has channel X. Either clobbers one register.
.macro if_lent lent, in_y
.if CONTROL_MUTE
        bit keyon_flags
        bvs @kept
.endif
.if in_y
        ldy keyon_sound,x
.else
        lda keyon_sound,x
.endif
        bne lent
.if CONTROL_MUTE
@kept:
.endif
.endmacro

;; Both keep A and Y.
.macro put_tune_audv
.if CONTROL_VOLUME || CONTROL_FADE || CONTROL_MUTE
        pha
.if CONTROL_VOLUME || CONTROL_FADE
        attenuate 1
.endif
.if CONTROL_MUTE
        bit keyon_flags
        bpl @unmuted
        lda #0
@unmuted:
.endif
        sta KEYON_AUDV,x
        pla
.else
        sta KEYON_AUDV,x
.endif
.endmacro

.macro put_tune_audf
.if CONTROL_PITCH
        pha
        raise_pitch 1
        sta KEYON_AUDF,x
        pla
.else
        sta KEYON_AUDF,x
.endif
.endmacro

;; The tone, or with TRANSPOSES the place in the scale, is in A.
.macro set_tone
.if TRANSPOSES
        cmp #FIRST_DRUM
        bcs @placed
        adc keyon_tone,x
@placed:
        tay
        lda keyon_scale,y
.endif
        sta keyon_tone,x
.endmacro

;; Of a note of two bytes, whose shape is in A.
.macro read_tone
        sta keyon_step,x                ; the shape, for a moment
        dey
        sty keyon_notes_left,x
        lda (keyon_pointer),y
.endmacro

.if ENDS && POINTER
keyon_music_ends:
        pla
.if LEAP
        pla
.endif
.elseif ENDS
keyon_music_ends:
.endif
keyon_music_stop:
        lda #0
        sta keyon_music
        silence_tune
keyon_music_done:
        rts

.if GATE
keyon_music_run:
.else
        music_entry
.endif
        lda keyon_music
        bmi @playing
.if SONGS > 1
        beq keyon_music_done
        cmp #KEYON_STOP
        beq keyon_music_stop
        tay
        ora #$80
        sta keyon_music
        lda keyon_first_orders0-FIRST_SONG,y
        sta keyon_order
.if VOICES > 1
        lda keyon_first_orders1-FIRST_SONG,y
        sta keyon_order+1
.endif
.else
        beq keyon_music_done
        lsr
        beq keyon_music_stop            ; it was KEYON_STOP
        lda #$80|FIRST_SONG
        sta keyon_music
        lda #FIRST_ORDER0
        sta keyon_order
.if VOICES > 1
        lda #FIRST_ORDER1
        sta keyon_order+1
.endif
.endif
.if LEAP && SONGS > 1
        clc
.endif
        lda #1                          ; as if the pattern before were about to end
        sta keyon_notes_left
        sta keyon_frames_left
.if VOICES > 1
        sta keyon_notes_left+1
        sta keyon_frames_left+1
.endif
.if LEAP
        bne @keep_phase
@playing:
        lda keyon_phase
        clc
.if LEAP < 0
        ldy keyon_order
        adc keyon_leaps-1,y
.else
        adc #LEAP
.endif
@keep_phase:
        sta keyon_phase
        bcs keyon_music_done
.else
@playing:
.endif
.if POINTER
        lda keyon_music
        pha
.if LEAP
        lda keyon_phase
        pha
.endif
.endif
        ldx #VOICES-1

keyon_channel:
        dec keyon_frames_left,x
        bne @held
        ldy keyon_order,x
        dec keyon_notes_left,x
        bne @in_pattern
        iny
        lda keyon_orders-1,y
.if LOOPS
        bne @pattern
        lda keyon_orders,y              ; after a zero, where the list goes on
.if ENDS
        beq keyon_music_ends
.endif
        tay
        lda keyon_orders-1,y
@pattern:
.else
        beq keyon_music_ends
.endif
        sty keyon_order,x
        tay
        lda keyon_pattern_lengths-1,y
        sta keyon_notes_left,x
        bne @note
@in_pattern:
        lda keyon_orders-1,y
        tay
@note:
.if TRANSPOSES
        lda keyon_transpositions-1,y
        sta keyon_tone,x
.endif
.if POINTER
        lda keyon_patterns_low-1,y
        sta keyon_pointer
        lda keyon_patterns_high-1,y
        sta keyon_pointer+1
        ldy keyon_notes_left,x
        lda (keyon_pointer),y
.else
        lda keyon_patterns-1,y
        clc
        adc keyon_notes_left,x
        tay
.if DICTIONARY || PACKED
        lda keyon_notes-1,y
.endif
.endif
.if PACKED
        sta keyon_step,x                ; for a moment
.repeat SHAPE_BITS
        lsr
.endrepeat
        tay
        lda keyon_tones,y
        set_tone
        lda keyon_step,x
        and #SHAPE_MASK
        tay
.elseif POINTER && !DICTIONARY
        read_tone
        set_tone
        ldy keyon_step,x
.elseif ESCAPES
        bne @listed
        dey
        lda (keyon_pointer),y
        read_tone
        jmp @tone
@listed:
        tay
        lda keyon_shapes-1,y
        sta keyon_step,x
        lda keyon_tones-1,y
@tone:  set_tone
        ldy keyon_step,x
.else
.if DICTIONARY
        tay
.endif
.if TRANSPOSES
        lda keyon_shapes-1,y
        sta keyon_step,x                ; the shape, for a moment
        lda keyon_tones-1,y
        set_tone
        ldy keyon_step,x
.else
        lda keyon_tones-1,y
        set_tone
        lda keyon_shapes-1,y
        tay
.endif
.endif
        lda keyon_shape_lengths,y
        sta keyon_frames_left,x
.if JUMPS
        lda keyon_shape_steps,y
        jmp @enter
@held:  ldy keyon_step,x
        lda keyon_steps,y
        cmp #KEYON_JUMP
        bcc @play
        adc keyon_step,x
@enter: tay
.else
        lda keyon_shape_steps,y
        sta keyon_step,x
@held:  ldy keyon_step,x
.endif
        lda keyon_steps,y
@play:  iny
        sty keyon_step,x

;; The TIA ignores the bits above each register's own.
.if WIDE_STEPS
.if EFFECTS
        if_lent keyon_channel_lent, 0
        lda keyon_steps-1,y
.endif
        put_tune_audv
        eor keyon_tone,x                ; AUDC is the tone's top bits, and then bit 4 of the step
        and #$1F
        eor keyon_tone,x
        lsr
        lsr
        lsr
        lsr
        sta KEYON_AUDC,x
.if EFFECTS
        lda keyon_tone,x
        put_tune_audf
@lent:  lda keyon_tone,x
.else
        lda keyon_tone,x
        put_tune_audf
.endif
.if BENDS
        clc
        adc keyon_bends-1,y
        sta keyon_tone,x
.endif
.else
.if EFFECTS
        if_lent keyon_channel_unheard, 1
.endif
        put_tune_audv
.if EFFECTS
@unheard:
.endif
.if BENDS
        lsr
        lsr
        lsr
        lsr
        tay
        lda keyon_bends,y
        ldy keyon_tone,x
        clc
        adc keyon_tone,x
        sta keyon_tone,x
.endif
.if EFFECTS
        if_lent keyon_channel_lent, 0
.endif
.if BENDS
        tya
.else
        lda keyon_tone,x
.endif
        put_tune_audf
        lsr
        lsr
        lsr
        lsr
.if WAVEFORMS
        lsr
        tay
        lda keyon_waveforms,y
.else
        and #$0E
.endif
        sta KEYON_AUDC,x
.if EFFECTS
@lent:
.endif
.endif

.if VOICES > 1
        dex
.if * - keyon_channel > 125
        bmi @done
        jmp keyon_channel
@done:
.else
        bpl keyon_channel
.endif
.endif
.if POINTER
.if LEAP
        pla
        sta keyon_phase
.endif
        pla
        sta keyon_music
.endif
        rts
