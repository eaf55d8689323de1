; The messages of a sound. Each takes one frame.
        MAC KEYON_UPDATE
        .byte {1}, {2}, {3}
        ENDM
; Changes nothing in its own frame, nor in this many more.
        MAC KEYON_SUSTAIN
        IF [{1}] > 126
        ECHO "a sustain is 0 to 126 frames"
        ERR
        ENDIF
        .byte $80+[{1}]
        ENDM
        MAC KEYON_END
        .byte $FF
        ENDM
; Only where the build has short messages: a new volume; a new AUDF with a fall in volume of 0 to 2.
        MAC KEYON_VOLUME
        .byte $10+[{1}]
        ENDM
        MAC KEYON_STEP
        .byte [[$406020 >> [8*[{2}]]] & $FF]+[{1}] ; $20, $60 or $40
        ENDM
; Only where the build has loops or long sounds: an update, after which another ID starts.
        MAC KEYON_UPDATE_THEN
        .byte {1}, {2}, $80+[{3}], {4}
        ENDM
