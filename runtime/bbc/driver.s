; Keyon's BBC Micro driver. Keyon assembles it for each project, with only the parts in use.
;
; Sounds are lists of SOUND statements, here called notes. play.s hands them to the channels, which
; are either our own (channels.s) or the operating system's (osword.s). processor.s, tune.s,
; sequence.s and vgm.s make sounds in the background, and update.s brings the 100 Hz tick that drives
; them all. A project whose sounds can never overlap has solo.s in place of most of this.
;
; The compiler supplies "tables.s", ZERO_PAGE, UPDATE, the USE_ switches and the FIRST_ numbers.
; Sounds are numbered from 1 in this order: simple ones, effects, tunes, sequences, VGM music.

        .include "machine.s"

UPDATE_TIMER  = 0
UPDATE_VSYNC  = 1
UPDATE_POLLED = 2
UPDATE_MANUAL = 3
USE_EVENT     = UPDATE == UPDATE_TIMER || UPDATE == UPDATE_VSYNC
USE_LENDING   = USE_SEQUENCES || USE_VGM
USE_MUSIC     = USE_TUNES || USE_LENDING
USE_LISTINGS  = LISTING_SLOTS > 0
MASKS_TICKS   = !USE_OSWORD && !ALLOW_INTERRUPTS        ; and whatever else writes to the chip
MASKS_CALLS   = IS_SOLO || MASKS_TICKS && UPDATE != UPDATE_POLLED
USE_BUSES     = USE_BUS_VOLUME || USE_FADES
USE_MIX       = USE_BUSES || USE_PLAY_VOLUME

CHANNELS      = 4
LAST_CHANNEL  = 3
FULL_VOLUME   = 15
PAUSED        = $0F                     ; as damping, it silences everything
MUSIC_SCRIPT  = CHANNELS
FIRST_SLOT    = MUSIC_SCRIPT + 1        ; listings' scripts
LAST_SLOT     = MUSIC_SCRIPT + LISTING_SLOTS

; The game's to read, and the first two to set.
keyon_counter       = ZERO_PAGE + 0     ; counts down to 0 at 50 Hz; effects wait for it
keyon_music_counter = ZERO_PAGE + 1     ; the same for music
keyon_clock         = ZERO_PAGE + 2     ; counts up at 100 Hz
ZERO_PAGE_BYTES = 16

; Opens an entry point, which must end by pulling the flags. Keeps A and Y.
        .macro enter
        .if UPDATE == UPDATE_POLLED
        jsr catch_up            ; or the time that has passed would be taken from the new sound
        .endif
        php
        .if MASKS_CALLS
        sei
        .endif
        .endmacro

; Every entry point may change A, X, Y and the flags, apart from I. keyon_install turns decimal mode
; off, and the others need it off.
keyon_install:      jmp install
keyon_uninstall:    jmp uninstall       ; carry set if it could not unhook
keyon_play:         jmp play            ; A = sound; carry set if refused
keyon_play_pitch:   jmp play_pitch      ; and Y = pitch
keyon_play_after:   jmp play_after      ; and Y = fiftieths of a second
keyon_stop:         jmp stop            ; A = sound
keyon_stop_all:     jmp stop_all
keyon_playing:      jmp playing         ; A = sound; gives A = 0 and sets Z if it is not
keyon_pause:        jmp pause
keyon_resume:       jmp resume
keyon_set_volume:   jmp set_volume      ; A = 0 to 15
keyon_volume_up:    jmp volume_up
keyon_volume_down:  jmp volume_down
        .include "update.s"             ; keyon_update

        .include "notes.s"
        .include "counters.s"
        .if IS_SOLO
        .include "solo.s"
        .else
        .include "full.s"
        .endif
code_end:

        .if !USE_OSWORD
        .if USE_VGM || !IS_SOLO
pitch_register: .byte $E0, $C0, $A0, $80
        .endif
level_register: .byte $FF, $DF, $BF, $9F    ; at their quietest
        .endif
        .include "tables.s"

        .if USE_EVENT
is_hooked:      .byte 0
our_vector:     .word on_event
        .endif
file_end:

; These lie beyond the file, so that a game which is run again, and loads the file over a driver that
; is still hooked, does not lose them. keyon_install does not clear them.
        .if USE_EVENT
        .if (* & $FF) == $FF
        .res 1                  ; a 6502 cannot jump through a word that spans two pages
        .endif
old_vector:     .res 2
event_was_enabled: .res 1
        .endif

        .if IS_SOLO
        solo_variables
        .else
        .include "variables.s"
        .endif
uncleared_end:

        .if USE_VGM && BUFFER_ADDRESS
VGM_BUFFER = BUFFER_ADDRESS
        .elseif USE_VGM
VGM_BUFFER:     .res 256 * STREAMS
        .endif
keyon_end:
