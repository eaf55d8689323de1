;; What the effects driver and the music player share. CONTROL_VOLUME, CONTROL_PITCH, CONTROL_PAUSE,
;; CONTROL_MUTE and CONTROL_FADE say which `controls` the project has.
KEYON_AUDC = $15
KEYON_AUDF = $17
KEYON_AUDV = $19
KEYON_PLAYING = $20                     ; set in keyon_sound once an effect has started

.macro music_entry
.if EFFECTS
keyon_music_tick:
.else
; Call once a frame, with decimal mode off. Clobbers A, X, Y and the flags.
keyon_tick:
.endif
.endmacro

.macro silence_unless_lent channel
.if EFFECTS && CONTROL_MUTE
        bit keyon_flags
        bvs @kept
        ldy keyon_sound+channel
        bne @lent
@kept:
.elseif EFFECTS
        ldy keyon_sound+channel
        bne @lent
.endif
        sta KEYON_AUDV+channel
.if EFFECTS
@lent:
.endif
.endmacro

;; A is zero.
.macro silence_tune
        silence_unless_lent 0
.if VOICES > 1
        silence_unless_lent 1
.endif
.endmacro

;; Makes AUDV of the low bits of A, for the tune or else for track X.
.macro attenuate is_tune
        and #$0F
        sec
.if is_tune
        sbc keyon_music_attenuation
.else
        sbc keyon_attenuation,x
.endif
        bcs @audible
        lda #0
@audible:
.endmacro

;; Likewise AUDF.
.macro raise_pitch is_tune
        and #$1F
        sec
.if is_tune
        sbc keyon_music_pitch
.else
        sbc keyon_pitch,x
.endif
        bpl @not_too_high
        lda #0
@not_too_high:
        cmp #32
        bcc @in_range
        lda #31
@in_range:
.endmacro

;; For a sound that starts on track X. Both keep A and the carry.
.macro reset_track_controls
.if CONTROL_PITCH || CONTROL_VOLUME
        ldy #0
.endif
.if CONTROL_PITCH
        sty keyon_pitch,x
.endif
.if CONTROL_VOLUME
        sty keyon_attenuation,x
.endif
.endmacro

.macro reset_music_controls
.if CONTROL_PITCH || CONTROL_VOLUME || CONTROL_FADE
        ldy #0
.endif
.if CONTROL_PITCH
        sty keyon_music_pitch
.endif
.if CONTROL_VOLUME || CONTROL_FADE
        sty keyon_music_attenuation
.endif
.if CONTROL_FADE
        sty keyon_fade
        sty keyon_fade_to
.endif
.endmacro
