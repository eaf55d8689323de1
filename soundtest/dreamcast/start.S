// Program entry, and the functions that the compiler may call.
        .section .start, "ax"
        .globl  _start
_start: mov.l   .Lprivileged_and_masked, r0
        ldc     r0, sr
        mov.l   .Lstack_top, r15
        mov.l   .Lbss_start, r1
        mov.l   .Lbss_end, r2
        mov     #0, r0
1:      mov.l   r0, @-r2
        cmp/hi  r1, r2
        bt      1b
        mov.l   .Lmain, r0
        jmp     @r0
        nop
        .balign 4
.Lprivileged_and_masked: .long 0x400000F0
.Lstack_top:    .long stack_top
.Lbss_start:    .long bss_start
.Lbss_end:      .long bss_end
.Lmain:         .long main

        .text
        .globl  memcpy, memset
memcpy: tst     r6, r6
        bt/s    2f
        mov     r4, r0
1:      mov.b   @r5+, r1
        dt      r6
        mov.b   r1, @r4
        bf/s    1b
        add     #1, r4
2:      rts
        nop

memset: tst     r6, r6
        bt/s    2f
        mov     r4, r0
        add     r6, r4
1:      dt      r6
        bf/s    1b
        mov.b   r5, @-r4
2:      rts
        nop
