;; Makes the calls that a game would. The preview and the sound test both go through here.
;; TEST_RAM is 41 bytes that the driver leaves free. The other constants are in preview/vcs_machine.h.
call_where = TEST_RAM                   ; a track, or one of the CALL_ values
call_first = TEST_RAM+1                 ; IDs
call_second = TEST_RAM+2
call_slot = TEST_RAM+3
track_slots = TEST_RAM+4                ; the slot of what each track last started
test_state = TEST_RAM+7                 ; four bytes
STACK_TOP = TEST_RAM+40

.if GAME_ROUTINE
keyon_routine:                          ; stands in for the game's
        rts
.endif

; Returns with the carry clear if the driver refused a sound.
perform:
        ldx call_where
        cpx #CALL_STOP
        bcs stop
        lda call_first
        cpx #CALL_PLAY
        bne @store
.if PLAY
        jsr keyon_play
        bcs @remember
        rts
.else
        ldx #0
        ldy keyon_sound
        beq @store
        inx
.endif
@store: sta keyon_sound,x
        lda call_second
        beq @remember
        sta keyon_sound+1
@remember:
        ldx #KEYON_TRACKS-1
@track: lda keyon_sound,x
        beq @next
        cmp call_first
        beq @started
        cmp call_second
        bne @next
@started:
        lda call_slot
        sta track_slots,x
@next:  dex
        bpl @track
        sec
        rts

stop:   ldx #KEYON_TRACKS-1
@track: lda keyon_sound,x
        beq @next
        lda call_slot
        beq @stop
        cmp track_slots,x
        bne @next
@stop:  lda #KEYON_STOP
        sta keyon_sound,x
@next:  dex
        bpl @track
        sec
        rts
