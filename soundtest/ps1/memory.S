// The functions that the compiler may call. Debian's libgcc and libc are built for later CPUs.
        .text
        .globl  memcpy, memset

memcpy: move    $v0, $a0
        addu    $t1, $a0, $a2
        or      $t0, $a0, $a1
        or      $t0, $a2
        andi    $t0, 3
        beqz    $a2, 3f
        bnez    $t0, 2f
1:      lw      $t0, 0($a1)
        addiu   $a0, 4
        addiu   $a1, 4
        sw      $t0, -4($a0)
        bne     $a0, $t1, 1b
        jr      $ra
2:      lbu     $t0, 0($a1)
        addiu   $a0, 1
        addiu   $a1, 1
        sb      $t0, -1($a0)
        bne     $a0, $t1, 2b
3:      jr      $ra

memset: move    $v0, $a0
        addu    $t1, $a0, $a2
        beqz    $a2, 2f
1:      addiu   $a0, 1
        sb      $a1, -1($a0)
        bne     $a0, $t1, 1b
2:      jr      $ra
