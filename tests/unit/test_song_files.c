// The readers, on the example's files cut short and with bytes changed.
#include "support/unit.h"

#include "base/files.h"
#include "music/importers.h"
#include "music/soundfont.h"
#include "targets/sampled/song/slots.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#define TUNE KEYON_SOURCE_DIR "/examples/shanty/becalmed.mid"
#define FONT KEYON_SOURCE_DIR "/examples/shanty/band.sf2"

enum { FONT_TABLE_BYTES = 1100 }; // at the file's end

// Returns the messages. There is a song unless one of them is an error.
static char *read_song(const char *tune, const char *font_path)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    g_autoptr(sample_pool) pool = sample_pool_new();
    g_autoptr(soundfont) font = soundfont_load(font_path, diag);
    import_request request = {tune, .plays_samples = true, .font = font, .pool = pool,
                              .diag = diag};
    g_autoptr(score) song = score_import(importer_for_path(TUNE), &request);
    assert_int_equal(song == NULL, diagnostics_error_count(diag) > 0);
    if (song) {
        slot_plan plan = slot_plan_make(song, 2);
        assert_in_range(plan.slot_count, 0, 2);
        g_array_unref(plan.notes);
    }
    return diagnostics_text(diag, false);
}

static char *read_altered(const char *original, const char *bytes, size_t size)
{
    g_autofree char *path = NULL;
    int file = g_file_open_tmp(NULL, &path, NULL);
    assert_int_equal(write(file, bytes, size), size);
    close(file);
    char *messages = g_str_equal(original, TUNE) ? read_song(path, FONT) : read_song(TUNE, path);
    g_unlink(path);
    return messages;
}

static void check_truncations(const char *original, size_t first, size_t step)
{
    g_autofree char *bytes = NULL;
    size_t size;
    assert_true(g_file_get_contents(original, &bytes, &size, NULL));
    for (size_t kept = first; kept < size; kept += step) {
        g_autofree char *messages = read_altered(original, bytes, kept);
        if (!strstr(messages, "truncated"))
            fail_msg("with %zu bytes: '%s'", kept, messages);
    }
}

// Returns how many of the changes were refused.
static unsigned change_last_bytes(const char *original, size_t count)
{
    g_autofree char *bytes = NULL;
    size_t size;
    assert_true(g_file_get_contents(original, &bytes, &size, NULL));
    unsigned refused = 0;
    for (size_t at = size - MIN(count, size); at < size; at++) {
        bytes[at] = (char)~bytes[at];
        g_autofree char *messages = read_altered(original, bytes, size);
        refused += strstr(messages, "error") != NULL;
        bytes[at] = (char)~bytes[at];
    }
    return refused;
}

TEST(whole_files_are_read_without_comment)
{
    g_autofree char *messages = read_song(TUNE, FONT);
    assert_string_equal(messages, "");
}

TEST(a_file_cut_anywhere_is_called_truncated)
{
    check_truncations(TUNE, 1, 1);
    check_truncations(FONT, 12, 97);
}

TEST(a_changed_byte_gives_a_song_or_an_error)
{
    assert_true(change_last_bytes(TUNE, SIZE_MAX) > 100);
    assert_true(change_last_bytes(FONT, FONT_TABLE_BYTES) > 100);
}

TEST(a_name_chooses_the_importer)
{
    assert_ptr_equal(importer_for_path("music/Title.MID")->read, score_from_midi);
    assert_ptr_equal(importer_for_path("mod.mid")->read, score_from_midi);
    assert_ptr_equal(importer_for_path("music/mod.title")->read, score_from_module);
    assert_null(importer_for_path("mod.wav"));
    assert_null(importer_for_path("mod.music/title"));
    assert_null(importer_for_path("title.mid.flac"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_files_are_read_without_comment),
        cmocka_unit_test(a_file_cut_anywhere_is_called_truncated),
        cmocka_unit_test(a_changed_byte_gives_a_song_or_an_error),
        cmocka_unit_test(a_name_chooses_the_importer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
