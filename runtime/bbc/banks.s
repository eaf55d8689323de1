; Banks: files that the game loads wherever it likes. src/targets/bbc/bank_file.c describes them.
;
; A bank's scripts are played where they lie. Its rows are copied into its overlay, which is room in
; the tables that it shares with the banks that are never loaded beside it. An overlay is one bit.
; Loading leaves interrupts on, so it keeps its addresses in its own code and not in the zero page.

NOT_LOADED      = $80           ; in sound_overlay, which is 0 for a sound that is in the binary
IS_LOADED       = $80           ; added to a bank_overlay
NOT_SIDEWAYS    = $FF
STAMP_BYTES     = 4
MOST_BANK_PAGES = $40
UNSET           = $FFFF         ; an address that the code fills in

keyon_load_bank:                ; X (low) and Y = its address, A = its sideways RAM; carry if refused
        stx bank_start
        sty bank_start+1
        .if USE_PAGING
        cpy #>SIDEWAYS
        bcc in_main_ram
        and #$0F
        sta bank_rom
        lda ROM_SELECT_COPY
        pha
        lda bank_rom
        jsr select_rom
        jsr take_bank
        pla
        jmp select_rom
in_main_ram:
        lda #NOT_SIDEWAYS
        sta bank_rom
        .endif

take_bank:
        stx read_bank+1
        sty read_bank+2
        jsr check_bank
        bcs bank_taken
        ldx bank_number
        lda bank_overlay,x
        jsr empty_overlay
        ldx bank_number
        lda bank_overlay,x
        ora #IS_LOADED
        sta bank_overlay,x
@record:
        jsr read_bank
        clc
        tax
        beq bank_taken
        jsr read_bank
        tay
        jsr read_bank
        cpx #address_columns-bank_columns
        bcs @address
        sta bank_count
@cell:  jsr read_bank
        jsr store_cell
        iny
        dec bank_count
        bne @cell
        beq @record             ; always
@address:
        clc
        adc bank_start
        jsr store_cell
        jsr read_bank
        adc bank_start+1
        jsr store_next_cell
        .if USE_PAGING
        lda bank_rom
        jsr store_next_cell
        .endif
        jmp @record

; Stores A in row Y of column X. Keeps C.
store_next_cell:
        inx
        inx
store_cell:
        pha
        lda bank_columns,x
        sta @store+1
        lda bank_columns+1,x
        sta @store+2
        pla
@store: sta UNSET,y
bank_taken:
        rts

; Keeps X, Y and C.
read_bank:
        lda UNSET
        inc read_bank+1
        bne @done
        inc read_bank+2
@done:  rts

; Reads the header. Clears carry if the file is from this build, and is whole.
check_bank:
        ldx #0
@stamp: jsr read_bank
        cmp bank_stamp,x
        bne @refuse
        inx
        cpx #STAMP_BYTES
        bne @stamp
        jsr read_bank
        sta bank_count          ; of pages to add up,
        cmp #MOST_BANK_PAGES+1
        bcs @refuse
        jsr read_bank
        tay                     ; from this far into the first
        eor #$FF
        sec
        adc read_bank+1
        sta @add+1
        lda read_bank+2
        sbc #0
        sta @add+2
        lda #0
        sta bank_sum
        clc
@add:   adc UNSET,y
        tax
        adc bank_sum
        sta bank_sum
        txa
        iny
        bne @add
        inc @add+2
        dec bank_count
        bne @add
        tay
        jsr read_bank
        sta bank_number
        cmp #BANK_COUNT
        bcs @refuse
        tax
        tya
        eor bank_sum_low,x
        bne @refuse
        lda bank_sum
        eor bank_sum_high,x
        bne @refuse
        clc
        rts
@refuse:
        sec
        rts

keyon_unload_bank:              ; A = bank
        cmp #BANK_COUNT
        bcs overlay_is_empty
        tax
        lda bank_overlay,x
        bpl overlay_is_empty

; Stops the sounds of whichever bank has overlay A, and forgets them.
empty_overlay:
        and #<~IS_LOADED
        sta leaving_overlay
        ldx #BANK_COUNT
@bank:  lda bank_overlay-1,x
        and leaving_overlay
        beq @next_bank
        sta bank_overlay-1,x
@next_bank:
        dex
        bne @bank
        ldx #SOUND_END-1
        beq @forgotten
@sound: lda sound_overlay,x
        and leaving_overlay
        beq @next_sound
        lda #NOT_LOADED
        sta sound_overlay,x
        txa
        pha
        jsr stop
        pla
        tax
@next_sound:
        dex
        bne @sound
@forgotten:
        enter_with_port
        ldx #LAST_CHANNEL
@channel:
        lda channel_overlays,x  ; its notes may be in a queue that another sound has joined,
        and leaving_overlay
        beq @unqueued
        jsr stop_channel
@unqueued:
        .if USE_ENVELOPES && !USE_OSWORD
        lda owner,x             ; and its envelopes in a release too quiet to hear
        bne @next_channel
        sta lingers,x
        sta phase,x
@next_channel:
        .endif
        dex
        bpl @channel
        jmp leave
overlay_is_empty:
        clc
        rts

; Channel X has been given a note of `who`. Keeps X and Y.
note_overlay:
        stx scratch
        ldx who
        lda sound_overlay,x
        ldx scratch
        ora channel_overlays,x
        sta channel_overlays,x
        rts

        .if USE_PAGING
; Pages in ROM A, unless it is NOT_SIDEWAYS. The flags must be those of A.
select_script_rom:
        sta games_rom
        bmi rom_selected
        pha
        lda ROM_SELECT_COPY
        sta games_rom
        pla
        jmp select_rom

select_games_rom:
        lda games_rom
        cmp #NOT_SIDEWAYS
        beq rom_selected
select_rom:
        sta ROM_SELECT_COPY
        sta ROM_SELECT
rom_selected:
        rts
        .endif

; What a bank's records can fill, in the order of bbc_column.
bank_columns = * - 2
        .word sound_overlay, sound_note, note_flags, note_voice, note_pitch, note_duration
        .if MANY_FRAMES
        .word note_frames
        .else
        .word 0
        .endif
        .if USE_OSWORD
        .word 0, 0, 0, 0
        .else
        .word envelope_rate, envelope_limit, envelope_slide, envelope_steps
        .endif
address_columns:
        .word music_low, music_high, music_rom
        .word frames_low, frames_high, frames_rom
        .if USE_LISTINGS
        .word listing_low, listing_high, listing_rom
        .endif
