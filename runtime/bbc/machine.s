; The machine and its operating system. The Model B and the Master agree on all of these.

OSEVEN          = $FFBF
OSWRCH          = $FFEE
OSASCI          = $FFE3
OSWORD          = $FFF1
OSBYTE          = $FFF4

OSWORD_SOUND    = 7
OSWORD_ENVELOPE = 8
OSBYTE_CURSOR_KEYS   = 4
OSBYTE_DISABLE_EVENT = 13
OSBYTE_ENABLE_EVENT  = 14
OSBYTE_FLUSH_ALL     = 15
OSBYTE_FLUSH_BUFFER  = 21
OSBYTE_BUFFER_SPACE  = 128
OSBYTE_READ_KEY      = 129
OSBYTE_ESCAPE_KEY    = 229
FIRST_SOUND_BUFFER   = 4

EVNTV           = $0220
EVENT_VSYNC     = 4
EVENT_TIMER     = 5             ; the interval timer has reached zero

INTERVAL_TIMER  = $029C         ; five bytes, the lowest last, which count up at 100 Hz
CENTISECONDS    = INTERVAL_TIMER + 4
ROM_SELECT      = $FE30         ; which sideways ROM or RAM is at SIDEWAYS; it cannot be read,
ROM_SELECT_COPY = $F4           ; so whoever sets it sets this first
SIDEWAYS        = $8000
OS_CHANNEL_BUSY = $0804         ; a byte for each channel; zero once its sound has died away

; The System VIA. Port A is a bus, and port B sets a latch that lets devices on to it: 0 is the
; sound chip, 1 and 2 are the speech chip or the Master's clock, and 3 is the keyboard.
VIA_LATCH       = $FE40
VIA_LATCH_DIRECTION = $FE42
VIA_DIRECTION   = $FE43
VIA_BUS         = $FE4F
LATCH_PINS      = $0F
DEVICE_OFF      = 8             ; plus the device
KEYBOARD_OFF    = DEVICE_OFF + 3
SOUND_WRITE_ON  = 0
SOUND_WRITE_OFF = DEVICE_OFF

; What comes between the two stores to the latch.
        .macro hold_write_line
        .repeat 5
        nop
        .endrepeat
        lda #SOUND_WRITE_OFF
        .endmacro
