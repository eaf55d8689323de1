/* The bank, built into the program. A larger game would read it from disc. */
    .section .rodata
    .globl bank, bank_end
    .balign 4
bank:
    .incbin "CASTAWAY.KYB"
bank_end:
    .section .note.GNU-stack, "", %progbits
