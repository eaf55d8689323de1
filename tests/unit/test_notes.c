#include "support/unit.h"

#include "music/built_in.h"
#include "targets/tonal/tune.h"

// Reads `text` as a block of YAML, whose first character is at line 2, column 3.
static tonal_tune *read_tune(const char *text, diagnostics *diag)
{
    g_autoptr(GString) yaml = g_string_new(text);
    g_string_replace(yaml, "\n", "\n  ", 0);
    g_string_prepend(yaml, "notes: |\n  ");
    g_autoptr(document) doc = parse_yaml(yaml->str, diag);
    machine_sound sound = {.source = FROM_NOTES, .format = importer_for_key("notes")};
    sound.keys.notes.from = node_span(node_get(document_root(doc), "notes"));
    return tonal_tune_read(&(project){0}, &sound, 3, diag);
}

// `expected` lists each note as pitch@start-end/part, in milliseconds, with any arpeggio's steps.
static void assert_plays(const char *text, const char *expected)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    g_autoptr(tonal_tune) music = read_tune(text, diag);
    assert_nothing_reported(diag);
    g_autoptr(GString) played = g_string_new("");
    for (unsigned i = 0; i < music->notes->len; i++) {
        const tonal_note *note = tonal_note_at(music, i);
        g_string_append_printf(played, "%s%d@%.0f-%.0f/%u", i ? " " : "", note->key,
                               note->start * 1000, note->end * 1000, note->part);
        for (unsigned k = 1; k < note->chord_size; k++)
            g_string_append_printf(played, "+%d", note->chord[k]);
    }
    assert_string_equal(played->str, expected);
}

static void assert_refused(const char *text, const char *message)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    assert_null(read_tune(text, diag));
    assert_reported(diag, message);
}

TEST(lengths_carry_over_and_rests_leave_gaps)
{
    assert_plays("C4 c#4/8 | r Bb3/4. A4/12",
                 "60@0-500/0 61@500-750/0 58@1000-1750/0 69@1750-1917/0");
}

TEST(a_tie_holds_the_whole_chord)
{
    assert_plays("C4+E4/2 ~/8 G4", "60@0-1250/0 64@0-1250/1 67@1250-1500/0");
}

TEST(a_chord_beyond_the_channels_becomes_an_arpeggio)
{
    assert_plays("C4+E4+G4+C5 D4", "60@0-500/0 64@0-500/1 67@0-500/2+5 62@500-1000/0");
    assert_plays("voice=1 C6 voice=2 C4+E4+G4 voice=3 C3", "84@0-500/0 60@0-500/1+4+7 48@0-500/2");
}

TEST(an_instrument_is_chosen_by_voice_or_by_note)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    g_autoptr(tonal_tune) music =
        read_tune("instrument=Lead C4 D4@bell/8 E4/4@harp F4 voice=2 r/1 G4", diag);
    static const char *const NAMES[] = {"lead", "bell", "harp", "lead", "lead"};
    for (unsigned i = 0; i < G_N_ELEMENTS(NAMES); i++)
        assert_string_equal(tonal_note_at(music, i)->table->name, NAMES[i]);
    assert_float_equal(tonal_note_at(music, 2)->start, 0.75, 1e-6);
}

TEST(drums_take_no_part_and_the_most_important_is_heard)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    g_autoptr(tonal_tune) music = read_tune("C4+rim/8 r RIDE+kick+hat crash hat", diag);
    assert_int_equal(music->part_count, 1);
    assert_int_equal(music->drums->len, 4);
    assert_string_equal(tonal_drum_at(music, 1)->table->name, "kick");
    assert_float_equal(tonal_drum_at(music, 2)->until, 1, 1e-6);
}

TEST(a_slide_starts_from_the_note_before_unless_there_was_a_rest)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    g_autoptr(tonal_tune) music = read_tune("instrument=glide C4 G4 r C5", diag);
    assert_float_equal(tonal_state_at(music, tonal_note_at(music, 1), 0, 50).cents, 6000, 1e-6);
    assert_float_equal(tonal_state_at(music, tonal_note_at(music, 1), 3, 50).cents, 6700, 1e-6);
    assert_float_equal(tonal_state_at(music, tonal_note_at(music, 2), 0, 50).cents, 7200, 1e-6);
}

TEST(skipped_notes_keep_their_time)
{
    assert_plays("skip=vcs C4 skip=bbc+ps1 D4 skip=none E4", "60@0-500/0 64@1000-1500/0");
}

TEST(every_general_midi_drum_has_a_built_in_one)
{
    for (int key = 0; key < 128; key++) {
        const chip_table *drum = built_in_drum_for_key(key);
        assert_int_equal(drum && drum->is_drum, key >= 27 && key <= 87);
    }
    assert_string_equal(built_in_drum_for_key(36)->name, "kick");
    assert_string_equal(built_in_drum_for_key(46)->name, "open-hat");
    assert_string_equal(built_in_drum_for_key(56)->name, "cowbell");
}

TEST(voices_resume_and_share_the_tempo)
{
    assert_plays("voice=1 C5 tempo=60 D5\nvoice=2 C3/2\nvoice=1 E5",
                 "72@0-500/0 48@0-1500/1 74@500-1500/0 76@1500-2500/0");
}

TEST(only_settings_at_the_head_reach_other_voices)
{
    assert_plays("gate=50% voice=1 transpose=12 C4 voice=2 C4", "72@0-250/0 60@0-250/1");
}

TEST(each_pass_of_a_repeat_is_the_same)
{
    assert_plays("(C4 (D4/8)x1)", "60@0-500/0 62@500-750/0 60@750-1250/0 62@1250-1500/0");
}

TEST(comments_and_pasted_spaces_are_skipped)
{
    assert_plays("C4,\u00a0D4 # the rise (twice)\n\tE4", "60@0-500/0 62@500-1000/0 64@1000-1500/0");
}

TEST(a_mark_sets_the_loop)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    g_autoptr(tonal_tune) music = read_tune("C4 loop volume=-6dB D4 r", diag);
    assert_int_equal(tonal_tune_loop(music, 50).start, 25);
    assert_float_equal(music->seconds, 1.5, 1e-6);
    assert_float_equal(tonal_note_at(music, 1)->decibels, -6, 1e-6);
}

TEST(errors_point_at_the_word)
{
    assert_refused("C4\nD4 H4", "test.yaml:3:6: error: 'H4' is not a note");
    assert_refused("C #4", "2:5: error: '#4' is not a note");
    assert_refused("C4/11", "'C4/11' has no such length");
    assert_refused("C4:8", "write a length as in C4/8");
    assert_refused("tmpo=90 C4", "did you mean 'tempo'?");
    assert_refused("tempo: 90 C4", "needs '='");
    assert_refused("C4 tempo=0", "2:6: error");
    assert_refused("C4 (D4", "2:6: error: '(' is never closed");
    assert_refused("C4)", "closes no repeat");
    assert_refused("(C4)x0", "is not a count");
    assert_refused("~ C4", "has no note to hold");
    assert_refused("instrument=led C4", "did you mean 'lead'?");
    assert_refused("instrument=kick C4", "names a drum");
    assert_refused("C4 snar/8",
                   "2:6: error: 'snar/8' is not a note or a drum; did you mean 'snare'?");
    assert_refused("piano C4", "choose it with instrument=piano");
    assert_refused("C4@pad+E4", "has an instrument inside a chord");
    assert_refused("skip=beeb C4", "2:3: error");
    assert_refused("skip=ps1 C4", "skips every note on ps1");
    assert_refused("r", "has no notes");
    assert_refused("C4 loop", "nothing after it");
    assert_refused("(((C4)x999)x999)x999", "200,000th");
    assert_refused("((C4/1)x999)x51", "50,000th");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lengths_carry_over_and_rests_leave_gaps),
        cmocka_unit_test(a_tie_holds_the_whole_chord),
        cmocka_unit_test(a_chord_beyond_the_channels_becomes_an_arpeggio),
        cmocka_unit_test(an_instrument_is_chosen_by_voice_or_by_note),
        cmocka_unit_test(drums_take_no_part_and_the_most_important_is_heard),
        cmocka_unit_test(a_slide_starts_from_the_note_before_unless_there_was_a_rest),
        cmocka_unit_test(skipped_notes_keep_their_time),
        cmocka_unit_test(every_general_midi_drum_has_a_built_in_one),
        cmocka_unit_test(voices_resume_and_share_the_tempo),
        cmocka_unit_test(only_settings_at_the_head_reach_other_voices),
        cmocka_unit_test(each_pass_of_a_repeat_is_the_same),
        cmocka_unit_test(comments_and_pasted_spaces_are_skipped),
        cmocka_unit_test(a_mark_sets_the_loop),
        cmocka_unit_test(errors_point_at_the_word),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
