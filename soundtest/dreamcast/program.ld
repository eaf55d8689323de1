/* `objcopy -O binary` of this link is loaded and entered at 0x8C010000. The tool appends a payload. */
ENTRY(_start)
SECTIONS {
  .text 0x8C010000 : { KEEP(*(.start)) *(.text*) *(.rodata*) *(.data*) *(.got*) . = ALIGN(64); }
  payload_start = .;

  /* The payload and the tables end here at the latest; see PROGRAM_ROOM in the tool. */
  .bss 0x8CE00000 (NOLOAD) : { bss_start = .; *(.bss*) *(COMMON) . = ALIGN(4); bss_end = .; }
  stack_top = 0x8CFFF000;
  maple_memory = 0xACFFF000; /* uncached, and never touched through the cache */
  ASSERT(bss_end + 0x10000 <= stack_top, "the variables leave the stack less than 64 KiB")

  /DISCARD/ : { *(.note*) *(.eh_frame*) *(.comment) }
}
