// Stands in for the console's ROM in MAME: copies program.bin to main RAM and enters it.
        .globl  _start
_start: mova    program, r0
        mov.l   .Lentry, r1
        mov.l   .Lwords, r2
1:      mov.l   @r0+, r3
        dt      r2
        mov.l   r3, @r1
        bf/s    1b
        add     #4, r1
        mov.l   .Lentry, r1
        jmp     @r1
        nop
        .balign 4
.Lentry: .long  0x8C010000
.Lwords: .long  (program_end - program) / 4
program: .incbin "program.bin"
        .balign 4
program_end:
