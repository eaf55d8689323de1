; Sounds with several recordings, which are played in turn.
;
; sound_variant is the row of the variant that a sound plays next, or 0. A row has the distance of
; the variant's notes from the sound's first, its sound_channel, and the row that follows it.

; For sound X, whose first note is Y. Gives the variant's in Y, and its channel in A and the flags.
take_variant:
        lda sound_variant,x
        bne @several
        lda sound_channel,x
        rts
@several:
        tay
        lda variant_next,y
        sta sound_variant,x
        lda variant_channel,y
        pha
        lda sound_note,x
        clc
        adc variant_note,y
        tay
        pla
        rts
