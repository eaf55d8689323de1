;; At one address in every bank of a cartridge that has several. Bank 0 has the sound test, and
;; reading HOTSPOT+n selects bank n. ENTRY is bank 0's, and TICK is this bank's keyon_tick.
tick_bank:                              ; the one in X
        cmp HOTSPOT,x
        jsr TICK
        bit HOTSPOT
        rts
reset:  bit HOTSPOT
        jmp ENTRY
