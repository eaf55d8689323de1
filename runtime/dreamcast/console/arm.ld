/* The ARM's part of sound RAM. */
ENTRY(_start)
SECTIONS {
  .text 0 : { KEEP(*(.vectors)) *(.text*) *(.rodata*) *(.data*) . = ALIGN(4); KEEP(*(.stamp)) }
  .bss (NOLOAD) : { bss_start = .; *(.bss*) *(COMMON) . = ALIGN(16); bss_end = .; }
  stack_top = 0x16000; /* KEYON_AICA_TABLES */
  /* By -fcallgraph-info=su, no chain of calls takes more than this. */
  ASSERT(bss_end + 0x500 <= stack_top, "the ARM program leaves its stack less than 1,280 bytes")
  /DISCARD/ : { *(.ARM.exidx*) *(.comment) }
}
