// The assembler, against dasm and ca65 where they can judge.
#include "support/unit.h"

#include <glib/gstdio.h>
#include <string.h>

#include "asm6502/asm6502.h"
#include "chips/m6502_opcodes.h"

enum { ORIGIN = 0x1000 };

static asm6502 *assemble(const char *text)
{
    asm6502 *assembler = asm6502_new();
    asm6502_define(assembler, "RAM", 0x80);
    asm6502_define(assembler, "FEATURE", 1);
    asm6502_add_file(assembler, "main.s", text);
    asm6502_add_file(assembler, "other.s", "included: .byte 7");
    asm6502_assemble(assembler, "main.s", ORIGIN);
    return assembler;
}

static void assert_peer_agrees(const asm6502 *assembler, asm6502_dialect dialect)
{
    bool dasm = dialect == ASM6502_DASM;
    g_autofree char *folder = g_dir_make_tmp("asm6502-XXXXXX", NULL);
    g_autofree char *source = asm6502_source(assembler, dialect, NULL);
    g_autofree char *program =
        g_strconcat(dasm ? " processor 6502\n org $1000\n" : " .org $1000\n", source, NULL);
    g_autofree char *input = g_build_filename(folder, "in.s", NULL);
    g_autofree char *output = g_build_filename(folder, "out.bin", NULL);
    assert_true(g_file_set_contents(input, program, -1, NULL));
    char *command[] = {"sh", "-c",
                       dasm ? "dasm in.s -f3 -oout.bin"
                            : "ca65 in.s && ld65 -t none in.o -o out.bin && rm in.o",
                       NULL};
    int status;
    assert_true(g_spawn_sync(folder, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL,
                             &status, NULL));
    assert_int_equal(status, 0);

    g_autofree char *bytes = NULL;
    gsize size;
    assert_true(g_file_get_contents(output, &bytes, &size, NULL));
    assert_int_equal(size, asm6502_bytes(assembler)->len);
    assert_memory_equal(bytes, asm6502_bytes(assembler)->data, size);
    assert_int_equal(g_remove(input) | g_remove(output) | g_rmdir(folder), 0);
}

static void assert_peers_agree(const asm6502 *assembler)
{
    assert_string_equal(asm6502_errors(assembler), "");
    assert_peer_agrees(assembler, ASM6502_DASM);
    assert_peer_agrees(assembler, ASM6502_CA65);
}

TEST(every_opcode_matches_the_peers)
{
    static const char *const operands[] = {"",      "#1",      "*+5",     "$12",
                                           "$12,x", "$12,y",   "($12,x)", "($12),y",
                                           "$1234", "$1234,x", "$1234,y", "($1234)"};
    g_autoptr(GString) text = g_string_new(NULL);
    int count = 0;
    for (int code = 0; code < M6502_OPCODE_COUNT; code++) {
        m6502_opcode opcode = m6502_opcodes[code];
        if (opcode.operation == M6502_UNDOCUMENTED)
            continue;
        g_string_append_printf(text, " %s %s\n", m6502_mnemonic(opcode.operation),
                               operands[opcode.mode]);
        count++;
    }
    assert_int_equal(count, 151);
    g_autoptr(asm6502) assembler = assemble(text->str);
    assert_peers_agree(assembler);
}

TEST(the_whole_language_matches_the_peers)
{
    g_autoptr(asm6502) assembler =
        assemble("count = RAM+2 ; kept\n"
                 ";; dropped\n"
                 ".macro wait n, out\n ldx #n\n@spin: dex\n bne @spin\n beq out\n.endmacro\n"
                 "start: wait 3, @done\n wait 4, @done\n"
                 ".if !FEATURE\n .if 1\n brk\n .else\n brk\n .endif\n"
                 ".elseif FEATURE == 1 && RAM >= $80\n lsr a\n.else\n brk\n.endif\n"
                 "@done: lda (count+1)*1,x\n lda count\n sta count,x\n lda count,y\n ldx count,y\n"
                 " lda #<table+1\n lda #>(table+256)\n lda table-1,y\n and #<~%11\n"
                 "table: .byte 1+2*3, 1|2<<2, 7%4, <-4, 'A', \"a;b\", 010, 3 != 4, 9-3-2\n"
                 ".repeat 3, i\n .byte i*2\n.endrepeat\n"
                 " .word *, table\n .res 2\n .include \"other.s\"\n"
                 " .assert >table == >start, \"one page\"\n rts\n");
    assert_string_equal(asm6502_errors(assembler), "");
    static const uint8_t table[] = {7, 9, 3, 0xFC, 'A', 'a', ';', 'b', 10, 1, 4, 0, 2, 4};
    assert_memory_equal(asm6502_bytes(assembler)->data + asm6502_value(assembler, "table") - ORIGIN,
                        table, sizeof table);
    assert_int_equal(asm6502_value(assembler, "start_done"), ORIGIN + 15);
    assert_peers_agree(assembler);

    g_autofree char *source = asm6502_source(assembler, ASM6502_DASM, NULL);
    assert_non_null(strstr(source, "; kept"));
    assert_null(strstr(source, "dropped"));
    assert_null(strstr(source, "FEATURE"));
}

TEST(errors_name_their_place)
{
    static const char *const cases[][2] = {
        {"\n lda nowhere", "2:6: error: 'nowhere' is not defined"},
        {" lda #256", "1:7: error: 256 is outside 0 to 255"},
        {"x1: stx $1234,x", "1:5: error: STX has no such addressing mode"},
        {" bne *+200", "1:7: error: a branch cannot reach 198 bytes"},
        {" lda late\nlate = 3", "1:6: error: define this zero-page address before its use"},
        {"RAM: rts", "1:1: error: 'RAM' is already defined"},
        {" lad #1", "1:2: error: 'lad' is not an instruction, a directive or a macro"},
        {".if 1\n rts", "1:1: error: .if has no .endif"},
        {" .byte 1 2", "1:10: error: expected the end of the line"},
        {" .byte 1/0", "1:9: error: division by zero"},
        {" .res -5", "1:7: error: cannot reserve -5 bytes"},
        {" .assert 1", "1:11: error: expected ',' and a message in quotes"},
        {" .assert RAM < 5, \"too high\"", "1:2: error: too high"},
        {".include \"main.s\"", "1:1: error: more than 32 levels of nesting"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(asm6502) assembler = assemble(cases[i][0]);
        g_autofree char *expected = g_strdup_printf("main.s:%s\n", cases[i][1]);
        assert_string_equal(asm6502_errors(assembler), expected);
    }
}

TEST(the_cycle_bound_covers_every_path_and_placement)
{
    static const struct {
        const char *text;
        int cycles;
    } cases[] = {
        {" rts", 12},
        {" lda $2000,y\n sta $2000,y\n rts", 12 + 5 + 5},
        {" ldx #2\nagain: dex\n bpl again\n rts", 12 + 2 + 3 * 2 + 2 * 4 + 2},
        {" bcc quick\n inc $80\nquick: rts", 12 + 2 + 5},
        {" bcs set\n bcc done\n inc $2000\n inc $2000\nset: nop\ndone: rts", 12 + 4 + 2},
        {" jsr inner\n jsr $2000\ninner: nop\n rts", 12 + 14 + 12 + 2},
        {"again: dey\n bne again\n rts", -1},
        {" jmp ($2000)", -1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(asm6502) assembler = assemble(cases[i].text);
        assert_int_equal(asm6502_cycle_bound(asm6502_bytes(assembler), ORIGIN, ORIGIN),
                         cases[i].cycles);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_opcode_matches_the_peers),
        cmocka_unit_test(the_whole_language_matches_the_peers),
        cmocka_unit_test(errors_name_their_place),
        cmocka_unit_test(the_cycle_bound_covers_every_path_and_placement),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
