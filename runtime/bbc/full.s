; The driver for sounds that can overlap: its zero page and its parts.

; What is playing, or 0.
owner         = ZERO_PAGE + 3           ; on each channel
effect        = ZERO_PAGE + 7
music         = ZERO_PAGE + 8
PLAYERS       = CHANNELS + 2

; Shared by all routines, which is why they run with interrupts off if one may call them.
who           = ZERO_PAGE + 9           ; the sound being started or stopped
wanted        = ZERO_PAGE + 10          ; its rank
shift         = ZERO_PAGE + 11          ; what it adds to its pitches
flags         = ZERO_PAGE + 12          ; of the note in hand
scratch       = ZERO_PAGE + 13
pointer       = ZERO_PAGE + 14
ring          = shift                   ; and `flags`; both are free while vgm.s reads a frame

; A script in sideways RAM is read between these, which keep X and Y.
        .macro page_in script
        .if USE_PAGING
        lda script_rom+script
        jsr select_script_rom
        .endif
        .endmacro

        .macro page_out
        .if USE_PAGING
        jsr select_games_rom
        .endif
        .endmacro

        .if USE_OSWORD
        .include "osword.s"
        .else
        .include "chip.s"
        .include "channels.s"
        .endif
        .include "play.s"
        .include "control.s"
        .include "volume.s"
        .if USE_MIX
        .include "mix.s"
        .endif
        .if USE_FADES
        .include "fade.s"
        .endif
        .if USE_BANKS
        .include "banks.s"
        .endif
        .include "processor.s"
        .if USE_TUNES
        .include "tune.s"
        .endif
        .if USE_LISTINGS
        .include "listing.s"
        .endif
        .if USE_VARIANTS
        .include "variants.s"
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
        .include "vgm_chip.s"
        .endif
