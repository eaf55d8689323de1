;; The Atari 2600 driver. Keyon assembles it for each project, with these set to what it uses:
;;   PAGES           1 to 4 pages of sound data. A page is up to 255 bytes, at any address.
;;   SHARED_NUMBERS  no two pages use the same number, so the tables are indexed by it alone
;;   SHORT           one-byte messages
;;   CHAIN           updates that go on to another ID, which is how sounds loop and span pages
;;   ROUTINE         the ID that calls keyon_routine
;;   BORROW          a third track, which has channel 1 whenever track 1 is idle
;;   PLAYER          the project has the music player, on track 2
;;   SHARES_TRACKS   other banks have effects too, whose IDs have no start in this one
;;   OUTPUT          output.s follows
;; Pointers would be smaller than a fetch for each page, but too slow for VSYNC.

; For each track, keyon_position is where the next message is in its page, from 1.
; keyon_wait is $80 + the frames left of a sustain, or else the volume.
.if BORROW
keyon_tune_audc = keyon_wait+KEYON_TRACKS ; what track 2 would have written
keyon_tune_audf = keyon_tune_audc+1
keyon_tune_audv = keyon_tune_audc+2
.endif

.macro put register, routine
.if BORROW
        jsr routine
.else
        sta register,x
.endif
.endmacro

.macro put_audc
.if COPIES_AUDC
        sta keyon_audc,x
.else
        put KEYON_AUDC, keyon_put_audc
.endif
.endmacro

.macro put_audf
.if COPIES_AUDF
        sta keyon_audf,x
.else
        put KEYON_AUDF, keyon_put_audf
.endif
.endmacro

.macro put_audv
.if COPIES_AUDV
        sta keyon_audv,x
.else
        put KEYON_AUDV, keyon_put_audv
.endif
.endmacro

.macro end_effects
.if PLAYER
        jmp keyon_music_tick
.else
        rts
.endif
.endmacro

.macro finish
.if OUTPUT
        jmp keyon_output
.else
        end_effects
.endif
.endmacro

.macro put_routine register, copy
        cpx #2
        bcs @tune
        sta register,x
        rts
@tune:  sta copy
        rts
.endmacro

;; `carry` is the carry on entry, which spares a byte on the jump at the end.
.macro fetch page, carry, is_last
        lda page-1,y
.if SHORT
        cmp #$10
        bcs keyon_other_message
.else
        bmi keyon_other_message
.endif
        put_audc
        lda page,y
        put_audf
        lda page+1,y
.if CHAIN && is_last
        bmi keyon_last_page_goes_on
.elseif CHAIN
        bpl keyon_end_update
        put_audv
        lda page+2,y
        jmp keyon_go_on
.elseif is_last
.elseif BORROW
        jmp keyon_end_update
.elseif carry && !SHORT
        bcs keyon_end_update
.else
        bcc keyon_end_update
.endif
.endmacro

.if ROUTINE
keyon_no_data:
.if SHARES_TRACKS
        lda keyon_sound,x
        cmp #ROUTINE_ID
        bne keyon_next_track
.else
        tya
        beq keyon_next_track
.endif
        jsr keyon_routine
        jmp keyon_next_track
.endif

keyon_count_down:
        dec keyon_wait,x
keyon_next_track:
        dex
        bpl keyon_track
.if BORROW
        lda keyon_sound+1
        bne @lent
        lda keyon_tune_audc
        sta KEYON_AUDC+1
        lda keyon_tune_audf
        sta KEYON_AUDF+1
        lda keyon_tune_audv
        sta KEYON_AUDV+1
@lent:
.endif
        finish

keyon_continue:
        ldy keyon_wait,x
        bmi keyon_count_down
        ldy keyon_position,x
.if PAGES > 1
        lda keyon_sound,x
.endif
        jmp keyon_fetch

; Call once a frame, with decimal mode off. Clobbers A, X, Y and the flags.
keyon_tick:
.if CONTROL_PAUSE
        lda keyon_flags
        and #KEYON_PAUSE_SFX
        beq @running
        jmp keyon_output
@running:
.endif
.if PLAYER
        ldx #1
.else
        ldx #KEYON_TRACKS-1
.endif
keyon_track:
.if SHARES_TRACKS
        lda keyon_sound,x
.if SHARED_NUMBERS
        and #$1F
.else
        and #$FF-KEYON_PLAYING
.endif
        tay
        lda keyon_starts,y
.if ROUTINE
        beq keyon_no_data
.else
        beq keyon_next_track
.endif
.endif
.if SHARED_NUMBERS && PAGES > 1
        lda keyon_sound,x
        and #KEYON_PLAYING|$1F
        tay
        cpy #KEYON_PLAYING
        bcs keyon_continue
.else
        lda keyon_sound,x
        tay
        and #KEYON_PLAYING
        bne keyon_continue
.endif
        lda keyon_starts,y
.if SHARES_TRACKS
.elseif ROUTINE
        beq keyon_no_data
.else
        beq keyon_next_track
.endif
        tay
        lda keyon_sound,x
        ora #KEYON_PLAYING
        sta keyon_sound,x

keyon_fetch:                            ; the message at Y, in the page of the ID in A
.if PAGES == 2
        cmp #$40
        bcs @page1
.elseif PAGES > 2
        asl
        bcs @page2
        bmi @page1
.endif
        fetch keyon_page0, 0, PAGES == 1
.if PAGES > 1
@page1: fetch keyon_page1, PAGES == 2, PAGES == 2
.endif
.if PAGES > 2
@page2:
.if PAGES > 3
        bmi @page3
.endif
        fetch keyon_page2, 1, PAGES == 3
.endif
.if PAGES > 3
@page3: fetch keyon_page3, 1, 1
.endif

keyon_end_update:
        put_audv
        sta keyon_wait,x
.if SHORT && !BORROW
        tya
        adc #3                          ; the carry is clear
        sta keyon_position,x
.else
        iny
        iny
        iny
        sty keyon_position,x
.endif
keyon_track_done:
.if BORROW
        jmp keyon_next_track
.elseif * - keyon_track > 125
        dex
        bmi @done
        jmp keyon_track
@done:  finish
.else
        dex
        bpl keyon_track
        finish
.endif

keyon_other_message:
.if SHORT
        cmp #$80
        bcs @sustain_or_end
        iny
        sty keyon_position,x
        cmp #$40
        bcc @no_fall                    ; the TIA ignores the bits above each register's own
        put_audf
        cmp #$60
        lda keyon_wait,x
        sbc #1                          ; down 1 from $60 on, and down 2 below that
@volume:
        sta keyon_wait,x
        put_audv
        jmp keyon_track_done
@no_fall:
        cmp #$20
        bcc @volume
        put_audf
        jmp keyon_track_done
@sustain_or_end:
.endif
        cmp #$FF
        bne @sustain
        lda #0
        put_audv
        put_audf
        put_audc
.if CONTROL_MUTE
        bit keyon_flags                 ; a tune may have the channel
        bvs @muted
        sta KEYON_AUDV,x
@muted: lda #0
.elseif COPIES_AUDV
        sta KEYON_AUDV,x
.endif
        sta keyon_sound,x
.if BORROW
        jmp keyon_next_track
.else
        beq keyon_track_done
.endif
@sustain:
        sta keyon_wait,x
        iny
        sty keyon_position,x
        jmp keyon_count_down

.if CHAIN
keyon_last_page_goes_on:
        put_audv
.if PAGES == 1
        lda keyon_page0+2,y
.elseif PAGES == 2
        lda keyon_page1+2,y
.elseif PAGES == 3
        lda keyon_page2+2,y
.else
        lda keyon_page3+2,y
.endif
keyon_go_on:                            ; to the ID in A, which starts in the next frame
        sta keyon_sound,x
        jmp keyon_next_track
.endif

.if BORROW
keyon_put_audc:
        put_routine KEYON_AUDC, keyon_tune_audc
keyon_put_audf:
        put_routine KEYON_AUDF, keyon_tune_audf
keyon_put_audv:
        put_routine KEYON_AUDV, keyon_tune_audv
.endif
