; Tunes, as `notes` are compiled by src/targets/bbc/tune.c.
;
; A byte of the script is a channel in bits 6-7 and a semitone, or else TUNE_USE_NOTE, or else a
; wait in counts.
TUNE_USE_NOTE   = $3C           ; plus a channel, which then plays the note that follows
TUNE_FIRST_PITCH = $40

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
        sta keyon_music_counter
        jmp advance_script
@use_note:
        tax
        lda (pointer),y
        sta tune_note-TUNE_USE_NOTE,x
        iny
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
