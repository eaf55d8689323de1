// TIATracker's songs. Few mutations leave JSON whole, so an input that does not start with a brace
// gives the numbers of a song instead.
#include "builds.h"

enum { INSTRUMENTS = 7, DRUMS = 15, PATTERNS = 4, ENTRIES = 3, STEPS = 4 };

typedef struct song_writer {
    GString *text;
    const uint8_t *data;
    size_t size, next;
} song_writer;

static int next_number(song_writer *out, int least, int most)
{
    return least + out->data[out->next++ % out->size] % (most - least + 1);
}

static void put_number(song_writer *out, const char *key, int least, int most)
{
    g_string_append_printf(out->text, "\"%s\":%d,", key, next_number(out, least, most));
}

// Replaces the comma after the last member.
static void end_with(song_writer *out, const char *text)
{
    g_string_append(g_string_truncate(out->text, out->text->len - 1), text);
}

static void put_column(song_writer *out, const char *key, int least, int most)
{
    g_string_append_printf(out->text, "\"%s\":[", key);
    for (int i = 0; i < STEPS; i++)
        g_string_append_printf(out->text, "%d,", next_number(out, least, most));
    end_with(out, "],");
}

static void put_list(song_writer *out, const char *key, int count, void (*put)(song_writer *))
{
    g_string_append_printf(out->text, "\"%s\":[", key);
    for (int i = 0; i < count; i++) {
        g_string_append_c(out->text, '{');
        put(out);
        end_with(out, "},");
    }
    end_with(out, "],");
}

// It serves as an instrument and as a drum.
static void put_envelope(song_writer *out)
{
    g_string_append_printf(out->text, "\"envelopeLength\":%d,\"overlay\":%s,", STEPS,
                           next_number(out, 0, 1) ? "true" : "false");
    put_number(out, "waveform", 0, 16);
    put_number(out, "sustainStart", 0, 1);
    put_number(out, "releaseStart", 2, STEPS - 1);
    put_column(out, "volumes", 0, 16);
    put_column(out, "frequencies", -9, 32);
    put_column(out, "waveforms", 0, 16);
}

static void put_row(song_writer *out)
{
    int type = next_number(out, 0, 4);
    g_string_append_printf(out->text, "\"type\":%d,", type);
    put_number(out, "number", 0, type == 1 ? INSTRUMENTS - 1 : DRUMS - 1);
    put_number(out, "value", type == 1 ? 0 : -7, type == 1 ? 63 : 7);
}

static void put_pattern(song_writer *out)
{
    put_number(out, "evenspeed", 1, 6);
    put_number(out, "oddspeed", 1, 6);
    put_list(out, "notes", next_number(out, 1, 12), put_row);
}

static void put_entry(song_writer *out)
{
    put_number(out, "patternindex", 0, PATTERNS - 1);
    put_number(out, "gototarget", -1, ENTRIES - 1);
}

static void put_channel(song_writer *out)
{
    put_list(out, "sequence", ENTRIES, put_entry);
}

void run_ttt(const uint8_t *data, size_t size)
{
    g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
    song_writer out = {text, data, size, 0};
    if (size && data[0] != '{') {
        g_string_printf(text, "{\"tvmode\":\"ntsc\",\"globalspeed\":%s,",
                        next_number(&out, 0, 1) ? "true" : "false");
        put_pattern(&out); // for its speeds
        put_list(&out, "instruments", INSTRUMENTS, put_envelope);
        put_list(&out, "percussion", DRUMS, put_envelope);
        put_list(&out, "patterns", PATTERNS, put_pattern);
        put_list(&out, "channels", 2, put_channel);
        end_with(&out, "}");
    }
    build_with_file("input.ttt", "vcs", "file: input.ttt", (const uint8_t *)text->str, text->len);
}
