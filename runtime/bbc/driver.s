; Keyon's BBC Micro driver. Keyon assembles it for each project, with only the parts in use.
;
; Sounds are lists of SOUND statements, here called notes. play.s hands them to the channels, which
; are either our own (channels.s) or the operating system's (osword.s). processor.s, tune.s,
; sequence.s and vgm.s make sounds in the background, and tick.s brings the 100 Hz tick that drives
; them all.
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

CHANNELS      = 4
LAST_CHANNEL  = 3
FULL_VOLUME   = 15
MUSIC_SCRIPT  = CHANNELS
FIRST_SLOT    = MUSIC_SCRIPT + 1        ; listings' scripts
LAST_SLOT     = MUSIC_SCRIPT + LISTING_SLOTS

; The game's to read, and the first two to set.
keyon_counter       = ZERO_PAGE + 0     ; counts down to 0 at 50 Hz; effects wait for it
keyon_music_counter = ZERO_PAGE + 1     ; the same for music
keyon_clock         = ZERO_PAGE + 2     ; counts up at 100 Hz

; What is playing, or 0.
owner         = ZERO_PAGE + 3           ; on each channel
effect        = ZERO_PAGE + 7
music         = ZERO_PAGE + 8
PLAYERS       = CHANNELS + 2

; Shared by all routines, which is why they run with interrupts off unless polled.
who           = ZERO_PAGE + 9           ; the sound being started or stopped
wanted        = ZERO_PAGE + 10          ; its rank
shift         = ZERO_PAGE + 11          ; what it adds to its pitches
flags         = ZERO_PAGE + 12          ; of the note in hand
scratch       = ZERO_PAGE + 13
pointer       = ZERO_PAGE + 14
ZERO_PAGE_BYTES = 16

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
keyon_update:       jmp update

; Opens an entry point, which must end by pulling the flags. Keeps A and Y.
        .macro enter
        .if UPDATE == UPDATE_POLLED
        jsr catch_up            ; or the time that has passed would be taken from the new sound
        .endif
        php
        .if UPDATE != UPDATE_POLLED && !USE_OSWORD
        sei
        .endif
        .endmacro

; OSBYTE 21 for channel X, which it keeps.
        .macro flush_os_channel
        txa
        pha
        ora #FIRST_SOUND_BUFFER
        tax
        lda #OSBYTE_FLUSH_BUFFER
        jsr OSBYTE
        pla
        tax
        .endmacro

        .include "notes.s"
        .if USE_OSWORD
        .include "osword.s"
        .else
        .include "chip.s"
        .include "channels.s"
        .endif
        .include "play.s"
        .include "control.s"
        .include "processor.s"
        .if USE_TUNES
        .include "tune.s"
        .endif
        .if USE_LISTINGS
        .include "listing.s"
        .endif
        .if USE_TUNES || USE_FRAMES || USE_LISTINGS
        .include "script.s"
        .endif
        .include "tick.s"
        .include "install.s"
        .if USE_SEQUENCES
        .include "sequence.s"
        .include "sequence_chip.s"
        .endif
        .if USE_SEQUENCES && !USE_VGM
        .include "lending.s"
        .endif
vgm_code:
        .if USE_VGM
        .include "lending.s"
        .include "vgm.s"
        .endif
code_end:

        .if !USE_OSWORD
pitch_register: .byte $E0, $C0, $A0, $80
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

        .include "variables.s"
keyon_end:
