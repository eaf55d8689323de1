; What the compiler's tables hold. src/targets/bbc/tables.c and cells.c write them.

; note_flags
NOTE_FLUSH      = $80
NOTE_FIXED      = $40           ; its pitch ignores `shift`
NOTE_HOLD       = $20
NOTE_SYNC       = $18           ; the number of other channels to wait for
NOTE_HOP        = $06           ; this note's channel, exclusive-or the next one's
NOTE_LAST       = $01

; note_voice, for our own channels: an odd number is a steady level; otherwise four times the
; number of an envelope, or of a list of frames if VOICE_FRAMES is set.
VOICE_FRAMES    = $02

TICKS_PER_BEAT  = 5             ; the unit of durations
FOREVER         = 255           ; a duration

; sound_channel is the one channel that a sound uses, or CHANNEL_ANY, or CHANNEL_ANY with the first
; note's channel in bits 4-5 and a bit for each channel in use, channel 3 lowest.
CHANNEL_ANY     = $80

; sound_rank puts the priorities in order from 1, with music just below effects of equal priority.
