; Pausing, and the volume of everything.

pause:  lda #PAUSED
        bne set_paused          ; always
resume: lda #0
set_paused:
        enter_with_port
        stx paused
update_volume:
        jsr apply_volume
        jmp leave

set_volume:
        cmp #FULL_VOLUME
        bcc @in_range
        lda #FULL_VOLUME
@in_range:
        enter_with_port
        stx keyon_volume
        jmp update_volume

; For as long as a key is held: each step waits until the last one's ping has had its time.
volume_up:
        lda #1
        bne step_volume         ; always
volume_down:
        lda #<-1
step_volume:
        .if UPDATE == UPDATE_POLLED
        jsr catch_up
        .endif
        ldx ping_counter
        beq @step
        sec
        rts
@step:  ldx #PING_COUNTS
        stx ping_counter
        clc
        adc keyon_volume
        bmi @ping
        jsr set_volume
@ping:  lda #PING_SOUND
        jmp play
