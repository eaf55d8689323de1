; The sound test's menu, in MODE 7. "names.s" holds 32 bytes of text for each sound, in order.

ROWS            = 16
FIRST_ROW       = 4
VOLUME_ROW      = 21

KEY_RETURN      = 13
KEY_ESCAPE      = 27
KEY_DOWN        = 138
KEY_UP          = 139
HELD_LEFT       = <-26
HELD_RIGHT      = <-122

text            = ZERO_PAGE + 16
chosen          = ZERO_PAGE + 18
row_sound       = ZERO_PAGE + 19
shown_volume    = ZERO_PAGE + 20
ticked          = ZERO_PAGE + 21

        .include "driver.s"
        .include "screen.s"

start:  cld
        cli
        lda #OSBYTE_CURSOR_KEYS         ; both give characters
        jsr switch_on
        lda #OSBYTE_ESCAPE_KEY
        jsr switch_on
        ldx #0
        stx chosen
        stx shown_volume
@frame: lda frame,x
        jsr OSASCI
        inx
        cpx #frame_end-frame
        bne @frame
        lda #OSBYTE_FLUSH_ALL   ; the start-up beep, which a manual driver leaves alone
        ldx #0
        jsr OSBYTE
        lda CENTISECONDS
        sta ticked
        jsr keyon_install
        jsr draw_page

main:   jsr keep_time
        jsr read_volume_keys
        ldx #0
        ldy #0
        lda #OSBYTE_READ_KEY
        jsr OSBYTE
        bcs main
        jsr obey_key
        jmp main

switch_on:
        ldx #1
        ldy #0
        jmp OSBYTE

keep_time:
        .if UPDATE == UPDATE_MANUAL
        lda ticked
        cmp CENTISECONDS
        beq @done
        inc ticked
        jsr keyon_update
        jmp keep_time
@done:  rts
        .else
        jmp keyon_update
        .endif

read_volume_keys:
        ldx #HELD_LEFT
        jsr is_held
        beq @right
        jsr keyon_volume_down
@right: ldx #HELD_RIGHT
        jsr is_held
        beq @show
        jsr keyon_volume_up
@show:  lda keyon_volume
        cmp shown_volume
        bne draw_volume
        rts

; Clears Z if key X is down.
is_held:
        lda #OSBYTE_READ_KEY
        ldy #$FF
        jsr OSBYTE
        txa
        rts

draw_volume:
        sta shown_volume
        ldx #9
        lda #VOLUME_ROW
        jsr move_to
        ldx #0
@step:  lda #BLOCK
        cpx shown_volume
        bcc @draw
        lda #'.'
@draw:  jsr OSASCI
        inx
        cpx #FULL_VOLUME
        bne @step
        rts

obey_key:
        ldy chosen
        tya
        clc
        adc #1
        cpx #KEY_RETURN
        bne @not_play
        .if USE_BANKS
        pha
        tax
        lda sound_overlay,x
        bpl @loaded
        lda first_bank,x
        jsr fetch_bank
        lda CENTISECONDS
        sta ticked
@loaded:
        pla
        .endif
        jmp keyon_play
@not_play:
        cpx #' '
        bne @not_stop
        jmp keyon_stop
@not_stop:
        cpx #KEY_ESCAPE
        bne @not_stop_all
        jmp keyon_stop_all
@not_stop_all:
        dey
        cpx #KEY_UP
        beq choose
        iny
        iny
        cpx #KEY_DOWN
        beq choose
        txa
        ora #'a'-'A'
        cmp #'p'
        bne ignore
        lda paused
        bne @resume
        jmp keyon_pause
@resume:
        jmp keyon_resume

choose: cpy #NAME_COUNT
        bcs ignore
        lda chosen
        sty chosen
        sta row_sound
        eor chosen
        cmp #ROWS
        bcs draw_page
        jsr draw_row
        lda chosen
        sta row_sound
        jmp draw_row
ignore: rts

draw_page:
        lda chosen
        and #<-ROWS
        sta row_sound
@row:   jsr draw_row
        jsr keep_time
        inc row_sound
        lda row_sound
        and #ROWS-1
        bne @row
        rts

draw_row:
        lda row_sound
        and #ROWS-1
        clc
        adc #FIRST_ROW
        ldx #0
        jsr move_to
        lda #WHITE
        ldy #' '
        ldx row_sound
        cpx chosen
        bne @marked
        lda #GREEN
        ldy #']'                        ; an arrow in MODE 7
@marked:
        jsr OSWRCH
        tya
        jsr OSWRCH
        cpx #NAME_COUNT
        bcc @named
        ldx #NAME_COUNT                 ; a blank line follows the names
@named: txa
        asl
        asl
        asl
        asl
        asl
        clc
        adc #<names
        sta text
        php
        txa
        lsr
        lsr
        lsr
        plp
        adc #>names
        sta text+1
        ldy #0
@letter:
        lda (text),y
        jsr OSWRCH
        iny
        cpy #NAME_BYTES
        bne @letter
        rts

frame:  .byte VDU_MODE, 7, VDU_PROGRAM, 1, 0, 0, 0, 0, 0, 0, 0, 0
        .repeat 2
        .byte VDU_NEWLINE, DOUBLE_HEIGHT, YELLOW, "Keyon sound test"
        .endrepeat
        .byte VDU_MOVE, 0, VOLUME_ROW, CYAN, "Volume", GREEN, VDU_NEWLINE
        .byte CYAN, "UP/DOWN choose  RETURN play  SPACE stop", CYAN
        .byte "LEFT/RIGHT volume  P pause  ESC silence"
frame_end:

names:
        .include "names.s"
        .if USE_BANKS
        .include "fetch.s"
        .endif
