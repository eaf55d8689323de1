// The self-check's own ARM program; see probe.h.
#include "soundtest/check/dreamcast/probe.h"

        .syntax unified

// Offsets from 0x00802800, and their values; see dreamcast/registers.h.
#define COMMON_REGISTERS 0x00802800
#define MONITOR_CHANNEL 0x0D
#define MONITOR_POSITION 0x14
#define INTERRUPT_CLEAR 0xA4
#define FIQ_LEVEL 0x500
#define FIQ_RELEASE 0x504
#define TIMER_A_BIT 0x40
#define KEY_ON 0x4000
#define SUPERVISOR_MODE_WITH_FIQ 0x93

// Puts r1 cycles between the access before it and the one after it, by jumping into a run of
// instructions that take one each. `aim` must come first.
        .macro  aim label
        ldr     r3, =\label + 4 * PROBE_LEAST_WAIT
        sub     r3, r3, r1, lsl #2
        .endm
        .macro  wait label
        mov     pc, r3
        .rept   PROBE_LONGEST_WAIT - PROBE_LEAST_WAIT
        mov     r0, r0
        .endr
\label:
        .endm

// r0 is zero and r7 is COMMON_REGISTERS throughout, in both modes.
        .globl  _start
_start: b       reset
        .rept   6
        b       .
        .endr
        b       on_interrupt
        .word   PROBE_STARTING, 0, 0, 0, 0, 0

on_interrupt:
        ldr     r8, [r0, #PROBE_NEGLECTS]
        subs    r8, r8, #1
        strpl   r8, [r0, #PROBE_NEGLECTS]
        ldrmi   r8, [r7, #FIQ_LEVEL]
        mov     r8, #TIMER_A_BIT
        str     r8, [r7, #INTERRUPT_CLEAR]
        mov     r8, #1
        str     r8, [r7, #FIQ_RELEASE]
        ldr     r8, [r0, #PROBE_ENTRIES]
        add     r8, r8, #1
        str     r8, [r0, #PROBE_ENTRIES]
        subs    pc, lr, #4

reset:  mov     r0, #0
        ldr     r7, =COMMON_REGISTERS
        ldr     r1, [r7, #FIQ_LEVEL]    // the last program may have been stopped in an interrupt
        mov     r1, #1
        str     r1, [r7, #FIQ_RELEASE]
        mov     r1, #SUPERVISOR_MODE_WITH_FIQ
        msr     cpsr_fc, r1
finish: str     r0, [r0, #PROBE_JOB]
idle:   ldr     r3, [r0, #PROBE_JOB]
        cmp     r3, #0
        beq     idle
        ldr     r1, [r0, #PROBE_WAIT]
        ldr     r2, [r0, #PROBE_VALUE]
        cmp     r3, #PROBE_MONITOR
        beq     monitor
        cmp     r3, #PROBE_REKEY
        beq     rekey
        str     r0, [r0, #PROBE_JOB]
count:  add     r2, r2, #1
        str     r2, [r0, #PROBE_RESULT]
        b       count

monitor:
        aim     selected
        strb    r2, [r7, #MONITOR_CHANNEL] // as the driver does; the other byte is the MIDI output
        wait    selected
        ldr     r2, [r7, #MONITOR_POSITION]
        str     r2, [r0, #PROBE_RESULT]
        b       finish

rekey:  aim     keyed_off
        ldr     r4, =0x00800000 + 0x80 * PROBE_CHANNEL
        orr     r5, r2, #KEY_ON
        str     r2, [r4]
        wait    keyed_off
        str     r5, [r4]
        b       finish
