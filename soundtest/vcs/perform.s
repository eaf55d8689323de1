;; Makes the calls that a game would. The preview and the sound test both go through here.
;; TEST_RAM is 41 bytes that the driver leaves free. The other constants are in preview/vcs_machine.h.
call_where = TEST_RAM                   ; a track, or one of the CALL_ values
call_first = TEST_RAM+1                 ; IDs
call_second = TEST_RAM+2
call_slot = TEST_RAM+3
track_slots = TEST_RAM+4                ; the slot of what each track last started
test_state = TEST_RAM+7                 ; four bytes
STACK_TOP = TEST_RAM+40

call_value = call_first                 ; in the calls that set a control
call_address = call_second

; Returns with the carry clear if the driver refused a sound.
perform:
        ldx call_where
.if BANKS
        cpx #CALL_STOP_IDS
        bne @not_ids
        jmp stop_ids
@not_ids:
.endif
.if CONTROLS
        cpx #CALL_STOP+1
        bcc @no_control
        jmp control
@no_control:
.endif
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
        reset_track_controls
.if PLAYER && CONTROL_FADE
        cpx #KEYON_TRACKS-1
        bne @effect
        reset_music_controls
@effect:
.endif
        lda call_second
        beq @remember
        sta keyon_sound+1
.if CONTROLS
        ldx #1
        reset_track_controls
.endif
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

.if CONTROLS
control:
        cpx #CALL_STORE
        bne @of_tracks
        ldx call_address
        lda 0,x
        and call_slot
        ora call_value
        sta 0,x
        sec
        rts
@of_tracks:
        ldx #KEYON_TRACKS-1
@track: lda keyon_sound,x
        ldy call_where
        cpy #CALL_SET_NEW
        beq @compare
        lda track_slots,x
@compare:
        cmp call_slot
        bne @next
        txa
        clc
        adc call_address
        tay
        lda call_value
        sta 0,y
@next:  dex
        bpl @track
        sec
        rts
.endif

.if BANKS
stop_ids:
        ldx #KEYON_TRACKS-1
@track: lda keyon_sound,x
.if PLAYER
        cpx #KEYON_TRACKS-1
        bne @effect
        and #$7F
        bpl @compare
@effect:
.endif
        and #$FF-KEYON_PLAYING
@compare:
        cmp call_first
        bcc @next
        cmp call_second
        beq @stop
        bcs @next
@stop:  lda #KEYON_STOP
        sta keyon_sound,x
@next:  dex
        bpl @track
        sec
        rts

;; The project's banks follow this one in the cartridge; see switch.s.
keyon_tick:
.include "tick_banks.s"
        rts
.endif
