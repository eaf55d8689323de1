; Starting sounds: choosing a channel, weighing priorities and handing over the notes.

play_pitch:
        tax
        tya
        sec
        sbc sound_pitch,x
        tay
        txa
        jmp play_shifted

play_in_background:
        cmp #SOUND_END
        bcs refuse
        tax
        ldy sound_delay-FIRST_EFFECT,x
        jmp start_in_background

        .if USE_SEVERAL_CHANNELS
choose_channels:
        .if USE_ANY_CHANNEL
        asl
        beq choose_any_channel
        lsr
        .else
        and #<~CHANNEL_ANY
        .endif
        sta scratch
        ldx #LAST_CHANNEL
        lda wanted
@claim: lsr scratch
        bcc @next
        cmp rank,x
        bcc refuse              ; half of a two-part sound would be the wrong sound
@next:  dex
        bpl @claim
        ldx scratch
        bpl feed                ; always
        .endif

refuse: plp
        sec
        rts

        .if USE_ANY_CHANNEL
; The tone channel of lowest rank, and the highest-numbered of equals.
choose_any_channel:
        ldx #3
        lda rank+2
        cmp rank+3
        bcc @second
        lda rank+1
        cmp rank+3
        bcs claim_channel
        ldx #1
        bne claim_channel       ; always
@second:
        dex
        lda rank+1
        cmp rank+2
        bcs claim_channel
        dex
        bne claim_channel       ; always
        .endif

        .if UPDATE == UPDATE_POLLED
play_late:
        jsr catch_up
        jmp play_shifted
        .endif

play:   ldy #0
play_shifted:
        .if UPDATE == UPDATE_POLLED
        ldx CENTISECONDS        ; `enter`, but quicker when no tick is due
        cpx ticked_until
        bne play_late
        php
        .else
        enter
        .endif
        .if USE_MIX || USE_BANKS
        jsr admit
        .endif
        sty shift
        cmp #FIRST_EFFECT
        bcs play_in_background
start_notes:
        sta who
        tax
        beq refuse
        .if USE_LISTINGS
        ldy listing_slot-1,x
        beq @at_once
        jmp start_listing
@at_once:
        .endif
        ldy sound_note,x
        lda sound_rank,x
        sta wanted
        .if USE_VARIANTS
        jsr take_variant
        .else
        lda sound_channel,x
        .endif
        .if USE_SEVERAL_CHANNELS
        bmi choose_channels
        .elseif USE_ANY_CHANNEL
        bmi choose_any_channel
        .endif
        tax
claim_channel:
        lda wanted
        cmp rank,x
        bcc refuse

; Hands over notes from Y on, as BASIC would run their SOUND statements. The first is for channel X.
feed:   lda note_flags,y
        sta flags
        .if USE_QUEUES
        bpl feed_queue
        .endif
feed_flush:
        replace_notes
        .if USE_BANKS
        lda #0
        sta channel_overlays,x
        .endif
feed_owned:
        .if USE_BANKS
        jsr note_overlay
        .endif
        lda who
        sta owner,x
        lda wanted
        sta rank,x
feed_next:
        .if USE_SEVERAL_NOTES
        lda flags
        lsr
        bcc feed_another
        .endif
        plp
        clc
        rts

        .if USE_SEVERAL_NOTES
feed_another:
        and #NOTE_HOP>>1
        stx scratch
        eor scratch
        tax
        iny
        lda wanted
        cmp rank,x
        bcs feed
        lda note_flags,y        ; taken from us while we waited for room in another queue
        sta flags
        bcc feed_next           ; always
        .endif

        .if USE_QUEUES
feed_queue:
        lda owner,x
        beq @append
        lda rank,x
        cmp wanted
        bne feed_flush          ; nothing waits behind a lesser sound
@append:
        append_note @full
        jmp feed_owned

; BASIC would stop here until there was room. The rest of the sound waits, and the game goes on.
@full:  lda blocked_note,x
        bne @refuse
        tya
        sta blocked_note,x
        sta any_blocked
        lda shift
        sta blocked_shift,x
        .if USE_MIX
        lda mix
        sta blocked_mix,x
        .endif
        lda who
        sta owner,x
        plp
        clc
        rts
@refuse:
        jmp refuse

feed_blocked:
        lda #0
        sta any_blocked
        ldx #LAST_CHANNEL
@channel:
        ldy blocked_note,x
        beq @next
        lda #0
        sta blocked_note,x
        lda blocked_shift,x
        sta shift
        .if USE_MIX
        lda blocked_mix,x
        sta mix
        .endif
        lda owner,x
        jsr feed_for
@next:  dex
        bpl @channel
        rts
        .endif

        .if USE_QUEUES || USE_TUNES || USE_LISTINGS
; Feeds sound A's notes from Y on, starting on channel X unless it is outranked there. Keeps X.
feed_for:
        sta who
        txa
        pha
        ldx who
        lda sound_rank,x
        sta wanted
        pla
        pha
        tax
        jsr @claim
        pla
        tax
        rts
@claim: php
        jmp claim_channel
        .endif

; The duration of sound A's note Y on channel X. A tune's note may be coming back part-way through.
duration_of_note:
        .if USE_TUNES
        cmp music
        bne @whole
        lda tune_left,x
        rts
@whole:
        .endif
        lda note_duration,y
        rts

free_channel:
        lda #0
        sta owner,x
        .if USE_BANKS
        sta channel_overlays,x
        .endif
        .if USE_LENDING
        lda idle_rank,x
        .endif
        sta rank,x
        rts

        .if USE_MIX || USE_BANKS
; Refuses sound A, from the caller, unless it is in memory; and sets `mix` for it. Keeps A and Y.
admit:  tax
        beq @refuse
        cmp #SOUND_END
        bcs @refuse
        .if USE_BANKS
        lda sound_overlay,x
        bmi @refuse
        .endif
        .if USE_MIX
        jsr choose_mix
        .endif
        txa
        rts
@refuse:
        pla
        pla
        jmp refuse
        .endif
