; Puts a sequence's notes on the chip's channels, wherever no other sound has them.
;
; A channel's `semitone` counts from B2. On channel 0 it is the noise register, and on channel 1 it
; may have these bits. That tone then only clocks the noise, which is heard in its place.
CLOCKS_NOISE    = $80
CLOCKS_WHITE    = $40
SEMITONE_BITS   = $3F

PERIODIC_BY_TONE = 3
WHITE_BY_TONE   = 7
DRUM_KEEPS_NOISE = $90          ; until its rows have fallen by 12 dB
ONLY_A_CLOCK    = 1             ; a level too low to hear

loudness        = flags         ; free while a channel is sounded
fraction        = shift

sound_tracks:
        .if USE_CLOCKED_NOISE
        lda music_holds         ; whatever happens to channel 0 or 1 can change the other
        and music_holds+1
        eor #1
        ora owner
        ora owner+1
        ora is_stale
        ora is_stale+1
        sta is_stale
        sta is_stale+1
        .endif
        ldx #LAST_CHANNEL
@channel:
        lda is_stale,x
        bne @stale
        lda music_holds,x
        bne @next
@stale: lda idle_rank,x
        beq @next
        lda #0
        sta is_stale,x
        jsr sound_track
@next:  dex
        bpl @channel
        rts

; For channel X, which it keeps. Channel 1 must come before channel 0.
sound_track:
        .if USE_CLOCKED_NOISE
        txa
        bne @own_level
        lda clocked_level
        beq @own_level
        stx clocked_level
        sta loudness
        stx fraction
        lda clocked_noise
        bne set_track_channel       ; always
@own_level:
        .endif
        lda owner,x
        bne track_sounded
        lda row_value,x
        and #$F0
        ora #$08                ; rounds to the nearest step
        sec
        sbc fallen,x
        bcs @audible
        lda #0
@audible:
        and #$F0
        lsr
        sta loudness
        lda row_value+PITCH_ROWS,x
        and #$F0
        sta fraction
        lda semitone,x
        .if USE_CLOCKED_NOISE
        bpl set_track_channel
        jsr clock_noise
        .endif

; Gives channel X semitone A, `fraction` and `loudness`.
set_track_channel:
        ldy music_holds,x
        beq take_channel
        ldy loudness
        beq set_track_level
        cmp written_semitone,x
        bne write_track_pitch
        tay
        lda fraction
        cmp written_fraction,x
        bne write_track_fraction
set_track_level:
        lda loudness
        cmp level,x
        beq track_sounded
        jmp set_level
track_sounded:
        rts

take_channel:
        inc music_holds,x
        pha
        tya
        sta lingers,x
        .if USE_MIX
        lda music_mix
        jsr set_mix
        .endif
        pla
write_track_pitch:
        sta written_semitone,x
        tay
        lda fraction
write_track_fraction:
        sta written_fraction,x
        cpx #0
        bne @tone
        tya
        jsr retune
        jmp set_track_level

; The table has 64 times each divider. Every sixteenth of `fraction` takes off a 256th, or 7 cents.
@tone:  lsr
        lsr
        lsr
        lsr
        sta scratch
        lda semitone_high,y
        sta pointer
        sta pointer+1
        lda semitone_low,y
        ldy scratch
        beq @bent
@bend:  sec
        sbc pointer
        bcs @borrowed
        dec pointer+1
@borrowed:
        dey
        bne @bend
@bent:  ldy pointer+1
        asl
        rol pointer+1
        asl
        lda pointer+1
        rol
        and #$0F
        ora pitch_register,x
        jsr write_chip
        tya
        lsr
        lsr
        jsr write_high_bits
        jmp set_track_level

        .if USE_CLOCKED_NOISE
; Periodic noise is 46.9 semitones below the tone that clocks it.
OCTAVE_ABOVE_NOISE = 35
OCTAVE          = 12
SQUARE_IS_LOUDER = 2 * QUIETEST_LEVEL

; Channel 1's semitone A wants the noise. Gives the semitone for channel 1 itself.
clock_noise:
        sta scratch
        ldy loudness
        beq @as_clock
        lda owner
        bne @as_tone
        lda row_value
        cmp #DRUM_KEEPS_NOISE
        bcs @as_tone
        sty clocked_level
        lda #ONLY_A_CLOCK
        sta loudness
        lda #PERIODIC_BY_TONE
        bit scratch
        bvc @chosen
        lda #WHITE_BY_TONE
@chosen:
        sta clocked_noise
@as_clock:
        lda scratch
        and #SEMITONE_BITS
        rts

; While a drum or another sound has the noise, a bass goes on as a tone, an octave or two higher.
@as_tone:
        tya
        sec
        sbc #SQUARE_IS_LOUDER
        bcc @unheard
        bit scratch
        bvc @heard
@unheard:
        lda #0
@heard: sta loudness
        lda fraction
        cmp #$E0
        bcs @in_tune
        adc #$20
        sta fraction
@in_tune:
        jsr @as_clock
        sec
        sbc #OCTAVE_ABOVE_NOISE
        bcs @in_range
@raise: adc #OCTAVE
        bcc @raise
@in_range:
        rts
        .endif
