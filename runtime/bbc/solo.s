; The driver for a project whose sounds can never overlap, so that nothing need share the chip:
; plain SOUND statements on one channel (solo_notes.s), or VGM music alone (solo_vgm.s). It sounds
; the same as the full one, and is written for size.

keyon_volume  = ZERO_PAGE + 3           ; the game's to read
paused        = ZERO_PAGE + 4
ping_counter  = ZERO_PAGE + 5           ; until the volume may take another step
level         = ZERO_PAGE + 6           ; of each channel, 0 to 15
owner         = ZERO_PAGE + 10          ; the sound that is playing, or 0
SOLO_ZERO_PAGE = ZERO_PAGE + 11

; Opens an entry point, which must end at `leave`. Leaves its A in X.
        .macro enter_with_port
        enter
        tax
        .endmacro

; Follows `play`, which runs on into `leave`.
        .macro exits_and_stop
leave:  plp
        clc
        rts

refuse: plp
        sec
        rts

stop:   enter
        jsr stop_sound
        jmp leave
        .endmacro

; Brings the chip into line with keyon_volume and `paused`.
apply_volume:
        ldx #LAST_CHANNEL
@channel:
        jsr write_level
        dex
        bpl @channel
        rts

; For channel X.
set_level:
        sta level,x
write_level:
        lda paused
        eor #PAUSED
        and keyon_volume
        ora #$F0                ; one less than minus the steps to take off
        sec
        adc level,x
        bcs @audible
        lda #0
@audible:
        eor level_register,x

; Sends A. The keyboard scan may count on port A's direction, so that is put back. Keeps X and C.
write_chip:
        sta VIA_BUS
        ldy VIA_DIRECTION
        lda #$FF
        sta VIA_DIRECTION
        lda #SOUND_WRITE_ON
        sta VIA_LATCH
        hold_write_line
        sta VIA_LATCH
        sty VIA_DIRECTION
        rts

        .include "volume.s"
        .include "install.s"
        .if USE_VGM
        .include "solo_vgm.s"
        .else
        .include "solo_notes.s"
vgm_code:
        .endif

        .macro solo_variables
        .if UPDATE == UPDATE_POLLED
ticked_until:   .res 1          ; CENTISECONDS at the last polled tick
        .endif
        player_variables
        .endmacro
