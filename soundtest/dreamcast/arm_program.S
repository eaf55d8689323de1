// What a game gets from keyon_arm.c.
        .section .rodata
        .globl  keyon_arm_program, keyon_arm_program_words
        .balign 4
keyon_arm_program:
        .incbin "arm.bin"
keyon_arm_program_words:
        .long   (keyon_arm_program_words - keyon_arm_program) / 4
