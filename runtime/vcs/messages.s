; The messages of a sound. Each takes one frame.
.macro KEYON_UPDATE audc, audf, audv
        .byte audc, audf, audv
.endmacro
; Changes nothing in its own frame, nor in this many more.
.macro KEYON_SUSTAIN frames
        .assert frames <= 126, error, "a sustain is 0 to 126 frames"
        .byte $80+(frames)
.endmacro
.macro KEYON_END
        .byte $FF
.endmacro
; Only where the build has short messages: a new volume; a new AUDF with a fall in volume of 0 to 2.
.macro KEYON_VOLUME audv
        .byte $10+(audv)
.endmacro
.macro KEYON_STEP audf, fall
        .byte (($406020 >> (8*(fall))) & $FF)+(audf) ; $20, $60 or $40
.endmacro
; Only where the build has loops or long sounds: an update, after which another ID starts.
.macro KEYON_UPDATE_THEN audc, audf, audv, id
        .byte audc, audf, $80+(audv), id
.endmacro
