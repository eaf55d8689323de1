; The sound processor: one effect and one piece of music, each stepped when its counter runs out.

play_after:
        enter
        ldx #0
        stx shift
        cmp #SOUND_END
        bcs refuse_in_background
        tax
        beq refuse_in_background

; Starts sound X in Y counts, in place of the present effect or music unless that outranks it.
start_in_background:
        sty flags
        stx wanted
        ldy effect
        .if USE_MUSIC
        cpx #FIRST_TUNE
        bcc @weigh
        ldy music
@weigh:
        .endif
        lda sound_rank,x
        cmp sound_rank,y
        bcc refuse_in_background
        jsr take_port
        tya
        jsr stop_sound
        ldx wanted
        ldy flags
        .if USE_MUSIC
        cpx #FIRST_TUNE
        bcs start_music
        .endif
        stx effect
        sty keyon_counter
        lda shift
        sta effect_shift
        lda #1                  ; a simple sound, put off
        .if USE_EFFECTS
        cpx #FIRST_EFFECT
        bcc @counted
        lda effect_count-FIRST_EFFECT,x
@counted:
        .endif
        sta effect_left
        jmp leave

refuse_in_background:
        jmp refuse

        .if USE_MUSIC
start_music:
        stx music
        sty keyon_music_counter
        lda music_low-FIRST_TUNE,x
        sta tune_low
        lda music_high-FIRST_TUNE,x
        sta tune_high
        .if USE_TUNES
        lda #0
        sta tune_left+1
        sta tune_left+2
        sta tune_left+3
        .endif
        .if USE_VGM
        cpx #FIRST_VGM
        bcc @started
        jsr start_vgm
@started:
        .endif
        jmp leave
        .endif

; Fifty times a second.
        .macro count
        lda ping_counter
        beq @pinged
        dec ping_counter
@pinged:
        lda keyon_counter
        beq @due
        dec keyon_counter
        bne @done
@due:   ldx effect
        beq @done
        jsr step_effect
@done:
        .endmacro

; Plays effect X once more. An effect_left of 0 goes on until it is stopped.
step_effect:
        lda effect_shift
        sta shift
        .if USE_EFFECTS
        ldy effect_left
        beq @again
        dec effect_left
        beq @last
@again: clc
        adc effect_step-FIRST_EFFECT,x
        sta effect_shift
        jsr random
        and effect_mask-FIRST_EFFECT,x
        cmp effect_choices-FIRST_EFFECT,x
        bcc @chosen
        sbc effect_choices-FIRST_EFFECT,x
@chosen:
        clc
        adc effect_wait-FIRST_EFFECT,x
        sta keyon_counter
        bne @sound              ; always
        .endif
@last:  lda #0
        sta effect
@sound: txa
        php
        jmp start_notes

        .if USE_EFFECTS
; Eight steps of a 16-bit shift register, whose feedback is inverted so that it can start at zero.
random: ldy #8
        lda seed
@step:  asl
        rol seed+1
        bcs @fed
        eor #$39
@fed:   dey
        bne @step
        sta seed
        rts
        .endif

        .if USE_MUSIC
; Every tick while music A plays.
tick_music:
        .if USE_VGM
        cmp #FIRST_VGM
        bcc @tune
        jmp tick_vgm
@tune:
        .endif
        .if USE_TUNES
        dec tune_beat
        bpl @rejoined
        jsr rejoin_tune
@rejoined:
        jsr count_music
        beq step_tune
        rts
        .endif

; Sets Z if the music's counter has run out.
count_music:
        lda keyon_clock
        and #1
        bne @done
        lda keyon_music_counter
        beq @done
        dec keyon_music_counter
@done:  rts
        .endif

        .if USE_TUNES
; A byte of a tune is a channel in bits 6-7 and a semitone, or else one of these, or else a wait in
; counts. A zero ends it, before an address to go on from or 0.
TUNE_USE_NOTE   = $3C           ; plus a channel, which then plays the note that follows
TUNE_FIRST_PITCH = $40

step_tune:
        lda tune_low
        ldy tune_high
        jsr read_following_jump
        bne @byte
        sta music
        rts
@byte:  cmp #TUNE_FIRST_PITCH
        bcs @pitch
        cmp #TUNE_USE_NOTE
        bcs @use_note
        sta keyon_music_counter
@advance:
        ldx #0
        store_pointer tune_low, tune_high, x
        rts
@use_note:
        tax
        lda (pointer),y
        sta tune_note-TUNE_USE_NOTE,x
        iny
        jsr @advance
        jmp step_tune
@pitch: pha
        jsr @advance
        pla
        asl
        rol
        rol
        pha
        and #LAST_CHANNEL
        tax
        pla
        ror
        and #$FC                ; four steps of pitch to a semitone
        sta tune_pitch,x
        ldy tune_note,x
        lda note_duration,y
        sta tune_left,x
        jsr sound_tune_note
        jmp step_tune

; Twenty times a second: a channel that an effect has finished with goes back to the tune's note.
rejoin_tune:
        lda #TICKS_PER_BEAT-1
        sta tune_beat
        ldx #LAST_CHANNEL
@channel:
        lda tune_left,x
        beq @next
        dec tune_left,x
        beq @next
        lda owner,x
        bne @next
        jsr sound_tune_note
@next:  dex
        bne @channel
        rts

sound_tune_note:
        lda tune_pitch,x
        sta shift
        ldy tune_note,x
        lda music
        jmp feed_for
        .endif

        .if USE_TUNES || USE_FRAMES
; Reads the byte at address A + 256 Y, and leaves `pointer` + Y at the next. A zero is followed by
; an address to go on from; if that is 0 too, so is the result, and Z is set.
read_following_jump:
        sta pointer
        sty pointer+1
        ldy #0
        lda (pointer),y
        beq @jump
        iny
        rts
@jump:  iny
        lda (pointer),y
        pha
        iny
        lda (pointer),y
        tay
        pla
        cpy #0
        bne read_following_jump
        rts
        .endif
