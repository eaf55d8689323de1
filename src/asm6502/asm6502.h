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

// Before assembling. Names and text are copied.
void asm6502_define(asm6502 *assembler, const char *name, int32_t value);
void asm6502_add_file(asm6502 *assembler, const char *name, const char *text);
// Adds each file of a list that keyon_embed_named() has built into the tool.
void asm6502_add_files(asm6502 *assembler, const char *embedded);

// Assembles one of the added files to run at `origin`. Once for each assembler.
bool asm6502_assemble(asm6502 *assembler, const char *file, uint16_t origin);
// The same for source that no project can get wrong, so that an error is a bug and aborts.
void asm6502_must_assemble(asm6502 *assembler, const char *file, uint16_t origin);

// Lines of the form "file:line:column: error: ...".
const char *asm6502_errors(const asm6502 *assembler);

// The program from its origin on.
const GByteArray *asm6502_bytes(const asm6502 *assembler);

// The value of a symbol that must exist.
int32_t asm6502_value(const asm6502 *assembler, const char *name);

// Every asm6502_symbol, in order of definition.
const GPtrArray *asm6502_symbols(const asm6502 *assembler);

// Source that gives the same bytes at the same origin, to be included in a user's program: it names
// no processor, segment or origin. It is that of one `file`, with predefined symbols as their
// values; or with NULL the whole program, after the predefined symbols that it uses. g_free it.
char *asm6502_source(const asm6502 *assembler, asm6502_dialect dialect, const char *file);

// For making source. Appends lines of `directive` and decimal bytes.
void asm6502_append_bytes(GString *text, const char *directive, const uint8_t *bytes, size_t count);
// Appends the tables NAME_low and NAME_high, of the addresses NAME_0, NAME_1 and so on.
void asm6502_append_addresses(GString *text, const char *name, unsigned count);

// The most cycles that the routine at `entry` can take, over every path through its code.
// `code` runs at `origin`. The count includes the JSR to `entry`, and holds wherever the code and
// its data are placed: every indexed read crosses a page, and the worst of the 256 alignments
// decides which branches do. Both ways of a branch count unless constants loaded into X, or an
// earlier branch on the same flag, rule one out. A JSR out of `code` counts as a JSR and an RTS
// that keep X. Returns -1 for a loop that a constant in X does not end, or a jump it cannot follow.
int asm6502_cycle_bound(const GByteArray *code, uint16_t origin, uint16_t entry);
