;; The 2600's sound test: a list of sounds worked by the joystick, or a scene that plays from boot.
;;   IN_VSYNC             whether the driver fits in VSYNC
;;   SCENE, SOUND_COUNT   which of the two this is
;;   COLUMNS              0 for a blank screen, where the sounds leave no room for text
;; list.s supplies `names`, and either `events` or the three `sound_` tables.
PICTURE_LINES = 192
FIRST_CELL = 0
.include "picture.s"

PLAIN_COLOUR = $06
CHOSEN_COLOUR = $2E

selection = test_state+1                ; in a list
held = test_state+2
event = test_state+1                    ; in a scene: a pointer
frames_waited = test_state+3

reset:  power_on STACK_TOP
.if SCENE
        lda #<events
        sta event
        lda #>events
        sta event+1
        jsr play_events
.endif

frame:  vertical_sync SIGNAL_ON, IN_VSYNC
        start_lines VBLANK_LINES
.if !IN_VSYNC
        jsr keyon_tick
.endif
        finish_lines
        sta VBLANK
        start_lines PICTURE_LINES
.if COLUMNS
.if SCENE
        ldx #0
.else
        lda selection
        lsr
        lsr
        lsr
        tax
.endif
        lda screens_low,x
        sta text_pointer
        lda screens_high,x
        sta text_pointer+1
        lda #0
        sta text_offset

row:    ldy #CHOSEN_COLOUR
.if !SCENE
        lda selection
        and #ROWS-1
        tax
        lda row_starts,x
        cmp text_offset
        beq @colour
        ldy #PLAIN_COLOUR
@colour:
.endif
        draw_row
.endif
.if SCENE
        jsr play_events
.elseif COLUMNS
        lda text_offset
        cmp #ROWS*2*COLUMNS
        beq @drawn
        jmp row
@drawn:
.endif
        finish_lines
        lda #SIGNAL_ON
        sta VBLANK
        start_lines OVERSCAN_LINES-1
.if !SCENE
        jsr read_joystick
.endif
        finish_lines
        jmp frame

.if SCENE
;; An event is the frames since the one before, then a call. CALL_WAIT does nothing.
play_events:
        ldy #0
        lda (event),y
        cmp frames_waited
        bne @later
        sty frames_waited
        ldy #4
@copy:  lda (event),y
        sta call_where-1,y
        dey
        bne @copy
        cmp #CALL_END
        beq @later
        clc
        lda event
        adc #5
        sta event
        bcc @perform
        inc event+1
@perform:
        lda call_where
        cmp #CALL_WAIT
        beq play_events
        jsr perform
        jmp play_events
@later: inc frames_waited
        rts
.else
;; Up and down move by one and right by a screen; fire plays; left stops everything.
read_joystick:
        read_presses held
        ldx #0
        stx call_slot
        ldx selection
        asl
        bcs @fire
        asl
        bcs @right
        asl
        bcs @left
        asl
        bcs @down
        bpl @done
        dex
        bpl @select
        ldx #SOUND_COUNT-1
        bpl @select
@right: txa
        ora #ROWS-1
        tax
@down:  inx
        cpx #SOUND_COUNT
        bcc @select
        ldx #0
@select:
        stx selection
@done:  rts
@left:  jmp stop
@fire:  lda sound_wheres,x
        sta call_where
        lda sound_firsts,x
        sta call_first
        lda sound_seconds,x
        sta call_second
        jmp perform

.if COLUMNS
row_starts:
.repeat ROWS, r
        .byte r*2*COLUMNS
.endrepeat
.endif
.endif

.if COLUMNS
SCREENS = (SOUND_COUNT+ROWS-1)/ROWS
screens_low:
.repeat SCREENS, s
        .byte <(names+s*ROWS*2*COLUMNS)
.endrepeat
screens_high:
.repeat SCREENS, s
        .byte >(names+s*ROWS*2*COLUMNS)
.endrepeat

.include "font.s"
.endif
.include "list.s"
