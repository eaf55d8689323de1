; Volumes besides keyon_volume: that of one play, and those of the two buses.
;
; A play's mix is twice the steps of 2 dB by which its call turned it down, plus its bus. The mix
; goes wherever its notes go, and meets the buses' volumes only on the way to the chip.

BUS_SFX         = 0
BUS_MUSIC       = 1
BUSES           = 2

limit_volume:
        cmp #FULL_VOLUME
        bcc @in_range
        lda #FULL_VOLUME
@in_range:
        rts

; Opens an entry point whose X is a volume, which it leaves in given_volume. Keeps A and Y.
        .macro enter_with_volume
        .if UPDATE == UPDATE_POLLED
        stx given_volume
        enter
        .else
        enter
        stx given_volume
        .endif
        .endmacro

; Gives the steps by which given_volume is below full.
given_damping:
        lda given_volume
        jsr limit_volume
        eor #FULL_VOLUME
        rts

; Sets `mix` for a new play of sound X. Keeps X and Y.
choose_mix:
        .if USE_FADES
        lda sound_bus,x
        beq @chosen
        jsr cut_music_fade_short
@chosen:
        .endif
        lda given_mix
        .if USE_BUSES
        ora sound_bus,x
        .endif
        sta mix
        rts

        .macro add_damping bus
        .if USE_BUS_VOLUME
        adc bus_damping+bus
        .endif
        .if USE_FADES
        adc fade_damping+bus
        .endif
        adc damping
        rts
        .endmacro

; Gives all the steps that mix A is to be turned down by. Keeps X and Y.
damping_of_mix:
        lsr
        .if USE_BUSES
        bcc @sfx
        clc
        add_damping BUS_MUSIC
@sfx:   add_damping BUS_SFX
        .else
        adc damping
        rts
        .endif

        .if USE_PLAY_VOLUME
        .macro play_with_volume entry
        enter_with_volume
        jsr give_mix
        jsr entry
        jmp forget_mix
        .endmacro

keyon_play_volume:              ; A = sound, X = 0 to 15; carry set if refused
        play_with_volume play
keyon_play_pitch_volume:        ; and Y = pitch
        play_with_volume play_pitch
keyon_play_after_volume:        ; and Y = fiftieths of a second
        play_with_volume play_after

give_mix:
        pha
        jsr given_damping
        asl
        sta given_mix
        pla
        rts

forget_mix:
        lda #0
        sta given_mix
        rol
        plp
        lsr                     ; the carry that the play gave
        rts
        .endif

        .if USE_BUS_VOLUME
keyon_set_bus_volume:           ; A = bus, X = 0 to 15
        enter_with_volume
        and #BUSES-1
        jsr take_port
        jsr given_damping
        sta bus_damping,x
        jmp update_volume
        .endif
