; BASIC listings that take time. The build has run each, and src/targets/bbc/listing.c has written
; down its notes, so that each is handed over just before it begins.
;
; An entry of the script is the ticks to wait after it, plus one; a pitch; and a note, or 0. Here a
; note's NOTE_HOP is its channel. X is a slot, which is also the number of its script.

; Starts sound X in slot Y, in place of whatever was there. Pulls the flags.
start_listing:
        txa
        sta listing,y
        lda listing_low-1,x
        sta script_low,y
        lda listing_high-1,x
        sta script_high,y
        .if USE_PAGING
        lda listing_rom-1,x
        sta script_rom,y
        .endif
        .if USE_MIX
        lda mix
        sta listing_mix,y
        .endif
        lda shift
        sta listing_shift,y
        lda #1
        sta listing_wait,y
        plp
        clc
        rts

tick_listings:
        ldx #LAST_SLOT
@slot:  lda listing,x
        beq @next
@count: dec listing_wait,x
        bne @next
        .if USE_PAGING
        lda script_rom,x
        jsr select_script_rom
        .endif
        jsr read_script
        bne @entry
        sta listing,x
        page_out
@next:  dex
        cpx #FIRST_SLOT
        bcs @slot
        rts
@entry: sta listing_wait,x
        lda (pointer),y
        clc
        adc listing_shift,x
        sta shift
        iny
        lda (pointer),y
        pha
        iny
        jsr advance_script
        page_out
        .if USE_MIX
        lda listing_mix,x
        sta mix
        .endif
        pla
        beq @count
        tay
        txa
        pha
        lda listing,x
        pha
        lda note_flags,y
        and #NOTE_HOP
        lsr
        tax
        pla
        jsr feed_for
        pla
        tax
        bne @count              ; always

; Gives the slot of sound A in X and sets Z, if it is in one. Keeps A.
find_listing:
        ldx #LAST_SLOT
@slot:  cmp listing,x
        beq @done
        dex
        cpx #FIRST_SLOT
        bcs @slot
@done:  rts

stop_listings:
        ldx #LAST_SLOT
        lda #0
@slot:  sta listing,x
        dex
        cpx #FIRST_SLOT
        bcs @slot
        rts
