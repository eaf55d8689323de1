; Tunes of plain notes, each a SOUND statement. src/targets/bbc/tune_script.c writes them.
;
; A byte of the script is a channel in bits 6-7 and a semitone, one of these, or a wait in counts.
TUNE_RETURN     = $3A
TUNE_CALL       = $3B           ; and the distance to a phrase
TUNE_USE_NOTE   = $3C           ; plus a channel, which then plays the note that follows;
TUNE_FIRST_PITCH = $40          ; or alone, to take a tick off the next wait
TUNE_CALL_BYTES = 3

step_tune:
        ldx #MUSIC_SCRIPT
        jsr read_script
        bne @byte
        sta music
        rts
@byte:  cmp #TUNE_FIRST_PITCH
        bcs @pitch
        cmp #TUNE_USE_NOTE
        bcs @use_note
        .if USE_TUNE_CALLS
        cmp #TUNE_RETURN
        beq @return
        bcs @call
        .endif
        sta keyon_music_counter
        jmp advance_script
        .if USE_TUNE_CALLS
@call:  ldx tune_depth
        inc tune_depth
        lda pointer
        sta tune_call_low,x
        clc
        adc (pointer),y
        sta script_low+MUSIC_SCRIPT
        iny
        lda pointer+1
        sta tune_call_high,x
        adc (pointer),y
        sta script_high+MUSIC_SCRIPT
        jmp step_tune
@return:
        dec tune_depth
        ldx tune_depth
        lda tune_call_low,x
        sta pointer
        lda tune_call_high,x
        sta pointer+1
        ldy #TUNE_CALL_BYTES
        bne @advance            ; always
        .endif
@use_note:
        .if USE_ODD_WAITS
        bne @channel
        inc tune_parity
        bcs @advance            ; always
@channel:
        .endif
        tax
        lda (pointer),y
        sta tune_note-TUNE_USE_NOTE,x
        iny
@advance:
        ldx #MUSIC_SCRIPT
        jsr advance_script
        jmp step_tune
@pitch: pha
        jsr advance_script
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
        .if USE_LONG_NOTES
        cmp #FOREVER
        beq @sounding
        .endif
        dec tune_left,x
        beq @next
@sounding:
        lda owner,x
        bne @next
        jsr sound_tune_note
@next:  dex
        bne @channel
        rts

sound_tune_note:
        .if USE_MIX
        lda music_mix
        sta mix
        .endif
        lda tune_pitch,x
        sta shift
        ldy tune_note,x
        lda music
        jmp feed_for
