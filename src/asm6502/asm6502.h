// A two-pass 6502 assembler for Keyon's own drivers. It also writes what it assembled as plain dasm
// or ca65 source, with conditions resolved, macros expanded and comments kept.
//
// The language is close to ca65's:
//
//   name:  lda table,y     ; a comment; one that starts with ;; is left out of written source
//   @loop: lsr             ; @names belong to the last plain label, or to one use of a macro
//   NAME = expression      ; of what is defined above it
//   .byte 1, "text"   .word a, b   .res count
//   .if e   .elseif e   .else   .endif        .include "file"
//   .macro name first, second   .endmacro     .repeat count[, counter]   .endrepeat
//   .assert e, "message"                      (written out too, so it guards the user's build)
//
// Expressions have C's operators and precedence, $hex, %binary, 'c', * for the current address,
// and unary < and > for the low and high byte. A byte is 0 to 255, so minus four is <-4.
// A zero-page address must be defined before it is used, as ca65 needs.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct asm6502 asm6502;

typedef enum asm6502_dialect { ASM6502_DASM, ASM6502_CA65 } asm6502_dialect;

typedef struct asm6502_symbol {
    const char *name; // @loop under `tick` is tick_loop
    int32_t value;
} asm6502_symbol;

asm6502 *asm6502_new(void);
void asm6502_free(asm6502 *assembler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(asm6502, asm6502_free)

// Before assembling. Names and text are copied; `length` is -1 for terminated text.
void asm6502_define(asm6502 *assembler, const char *name, int32_t value);
void asm6502_add_file(asm6502 *assembler, const char *name, const char *text, gssize length);

// Assembles one of the added files to run at `origin`. Once for each assembler.
bool asm6502_assemble(asm6502 *assembler, const char *file, uint16_t origin);

// Lines of the form "file:line:column: error: ...".
const char *asm6502_errors(const asm6502 *assembler);

// The program from its origin on.
const GByteArray *asm6502_bytes(const asm6502 *assembler);

// NULL where there is no such symbol.
const asm6502_symbol *asm6502_find(const asm6502 *assembler, const char *name);

// The value of a symbol that must exist.
int32_t asm6502_value(const asm6502 *assembler, const char *name);

// Every asm6502_symbol, in order of definition.
const GPtrArray *asm6502_symbols(const asm6502 *assembler);

// Source that gives the same bytes at the same origin, to be included in a user's program: it names
// no processor, segment or origin. It opens with the predefined symbols that it uses. g_free it.
char *asm6502_source(const asm6502 *assembler, asm6502_dialect dialect);

// The same for the lines of one file alone, with no predefined symbols.
char *asm6502_file_source(const asm6502 *assembler, asm6502_dialect dialect, const char *file);
