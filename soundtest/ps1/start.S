// Program entry, the two BIOS calls, and the exception entry.
// The assembler fills load and branch delay slots, except under noreorder.
        .text
        .globl  _start, bios_put_char, bios_flush_cache, exception_jump

_start: mtc0    $zero, $12              // interrupts off until system_start()
        la      $sp, stack_top
        la      $t0, bss_start
        la      $t1, bss_end
1:      sw      $zero, 0($t0)
        addiu   $t0, 4
        bne     $t0, $t1, 1b
        j       main

bios_put_char:                          // B(3Dh)
        li      $t1, 0x3D
        li      $t0, 0xB0
        jr      $t0

bios_flush_cache:                       // A(44h)
        li      $t1, 0x44
        li      $t0, 0xA0
        jr      $t0

        .set    noreorder
        .set    noat
exception_jump:                         // four words, copied to the vector
        la      $k0, exception
        jr      $k0
        nop

// The registers that a C function may change, and the stack pointer.
#define EACH_SAVED .irp r, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,24,25,29,31
#define SAVED_HI 16 * 4
#define SAVED_LO 17 * 4

exception:
        la      $k0, saved
        EACH_SAVED
        sw      $\r, \r * 4($k0)
        .endr
        mfhi    $t0
        mflo    $t1
        sw      $t0, SAVED_HI($k0)
        sw      $t1, SAVED_LO($k0)
        mfc0    $a0, $13                // cause
        mfc0    $a1, $14                // return address
        jal     system_on_exception
        addiu   $sp, $k0, -16
        la      $k0, saved
        lw      $t0, SAVED_HI($k0)
        lw      $t1, SAVED_LO($k0)
        mthi    $t0
        mtlo    $t1
        EACH_SAVED
        lw      $\r, \r * 4($k0)
        .endr
        mfc0    $k0, $14
        nop
        jr      $k0
        rfe

        .bss
        .balign 8
        .space  4096                    // the handlers' stack
saved:  .space  32 * 4
