// Reads a `.ttt` file, which is JSON. It accepts what TIATracker does, and clamps what that clamps.
#include "targets/vcs/tiatracker.h"

#include "base/files.h"

#include <jansson.h>
#include <math.h>

enum { MOST_FILE_BYTES = 16 << 20, MOST_PATTERNS = 1024, MOST_ROWS = 256, MOST_ENTRIES = 1024 };
enum { NEWEST_VERSION = 1, MOST_SPEED = 255, USUAL_SPEED = 3, WIDEST_SLIDE = 7, MOST_VALUE = 255 };
enum { LOWEST_OFFSET = -8, HIGHEST_OFFSET = 7 };

typedef struct reader {
    const char *path;
    diagnostics *diag;
    bool has_failed; // only the first fault is reported
} reader;

// A value, and the way to it from the top of the file.
typedef struct place {
    const json_t *value; // NULL if it is missing
    const struct place *parent;
    const char *key; // NULL for an item of a list
    size_t index;
} place;

static place member(const place *parent, const char *key)
{
    return (place){json_object_get(parent->value, key), parent, key, 0};
}

static place item(const place *parent, size_t index)
{
    return (place){json_array_get(parent->value, index), parent, NULL, index};
}

static void put_place(GString *text, const place *at)
{
    if (!at->parent)
        return;
    put_place(text, at->parent);
    if (at->key)
        g_string_append_printf(text, "%s%s", text->len ? "." : "", at->key);
    else
        g_string_append_printf(text, "[%zu]", at->index);
}

static char *describe(const json_t *value)
{
    if (json_is_array(value))
        return g_strdup_printf("a list of %zu", json_array_size(value));
    if (json_is_number(value))
        return g_strdup_printf("%g", json_number_value(value));
    return g_strdup(!value                  ? "missing"
                    : json_is_object(value) ? "an object"
                    : json_is_string(value) ? "other text"
                    : json_is_null(value)   ? "null"
                                            : "true or false");
}

static G_GNUC_PRINTF(3, 4) void expected(reader *in, const place *at, const char *format, ...)
{
    if (in->has_failed)
        return;
    in->has_failed = true;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *wanted = g_strdup_vprintf(format, arguments), *found = describe(at->value);
    va_end(arguments);
    g_autoptr(GString) where = g_string_new("");
    put_place(where, at);
    report_error(in->diag, WHOLE_FILE(in->path),
                 "%s is %s, and should be %s; correct it, or save the song again from TIATracker",
                 where->str, found, wanted);
}

// After a fault these give a value that is in range, so that reading can go on.
static int read_number(reader *in, place at, int least, int most)
{
    double value = json_number_value(at.value);
    if (json_is_number(at.value) && value == floor(value) && value >= least && value <= most)
        return (int)value;
    if (least == G_MININT)
        expected(in, &at, "a whole number");
    else
        expected(in, &at, "a whole number from %d to %d", least, most);
    return least;
}

static int read_optional(reader *in, place at, int least, int most, int usual)
{
    return at.value ? read_number(in, at, least, most) : usual;
}

static bool read_flag(reader *in, place at, bool usual)
{
    if (at.value && !json_is_boolean(at.value))
        expected(in, &at, "true or false");
    return at.value ? json_is_true(at.value) : usual;
}

static size_t read_count(reader *in, const place *at, size_t least, size_t most)
{
    size_t count = json_array_size(at->value);
    if (json_is_array(at->value) && count >= least && count <= most)
        return count;
    if (least == most)
        expected(in, at, "a list of %zu", least);
    else
        expected(in, at, "a list of %zu to %zu", least, most);
    return 0;
}

static void read_column(reader *in, place at, int length, int least, int most, int *values)
{
    size_t count = read_count(in, &at, (size_t)length, (size_t)length);
    for (size_t i = 0; i < count; i++) {
        int value = read_number(in, item(&at, i), G_MININT, G_MAXINT);
        values[i] = CLAMP(value, least, most);
    }
}

// TIATracker gives waveforms that sound alike one number.
static int usual_waveform(int waveform)
{
    static const int USUAL[] = {0, 1, 2, 3, 4, 4, 6, 7, 8, 7, 6, 0, 12, 12, 14, 15, 16};
    return USUAL[waveform];
}

static void read_instrument(reader *in, place at, ttt_envelope *out)
{
    out->length = read_number(in, member(&at, "envelopeLength"), 2, TTT_LONGEST_ENVELOPE);
    out->waveform =
        usual_waveform(read_number(in, member(&at, "waveform"), 0, TTT_BOTH_PURE_TONES));
    out->sustain_start = read_number(in, member(&at, "sustainStart"), 0, out->length - 2);
    out->release_start =
        read_number(in, member(&at, "releaseStart"), out->sustain_start + 1, out->length - 1);
    read_column(in, member(&at, "volumes"), out->length, 0, TIA_MOST_AUDV, out->volumes);
    read_column(in, member(&at, "frequencies"), out->length, LOWEST_OFFSET, HIGHEST_OFFSET,
                out->frequencies);
}

static void read_drum(reader *in, place at, ttt_envelope *out)
{
    out->length = read_number(in, member(&at, "envelopeLength"), 1, TTT_LONGEST_ENVELOPE);
    out->is_overlay = read_flag(in, member(&at, "overlay"), false);
    read_column(in, member(&at, "volumes"), out->length, 0, TIA_MOST_AUDV, out->volumes);
    read_column(in, member(&at, "frequencies"), out->length, 0, TIA_MOST_AUDF, out->frequencies);
    read_column(in, member(&at, "waveforms"), out->length, 0, TIA_MOST_AUDC + 1, out->waveforms);
    for (int i = 0; i < out->length; i++)
        out->waveforms[i] = usual_waveform(out->waveforms[i] % (TIA_MOST_AUDC + 1));
}

// A row keeps numbers from what was typed there before, so only those that count are read.
static ttt_row read_row(reader *in, place at)
{
    ttt_row row = {.type = (ttt_row_type)read_number(in, member(&at, "type"), 0, TTT_SLIDE)};
    if (row.type == TTT_NOTE || row.type == TTT_DRUM)
        row.number = read_number(in, member(&at, "number"), 0,
                                 (row.type == TTT_NOTE ? TTT_INSTRUMENTS : TTT_DRUMS) - 1);
    if (row.type == TTT_NOTE)
        row.value = read_number(in, member(&at, "value"), 0, MOST_VALUE);
    if (row.type == TTT_SLIDE)
        row.value = read_number(in, member(&at, "value"), -WIDEST_SLIDE, WIDEST_SLIDE);
    return row;
}

static ttt_speed read_speed(reader *in, const place *at)
{
    int even = read_number(in, member(at, "evenspeed"), 1, MOST_SPEED);
    return (ttt_speed){even, read_number(in, member(at, "oddspeed"), 1, MOST_SPEED)};
}

static void read_pattern(reader *in, place at, ttt_song *song)
{
    ttt_pattern pattern = {g_array_new(false, false, sizeof(ttt_row)), {USUAL_SPEED, USUAL_SPEED}};
    if (!song->has_global_speed && member(&at, "evenspeed").value)
        pattern.speed = read_speed(in, &at);
    place rows = member(&at, "notes");
    for (size_t i = 0, count = read_count(in, &rows, 1, MOST_ROWS); i < count; i++) {
        ttt_row row = read_row(in, item(&rows, i));
        g_array_append_val(pattern.rows, row);
    }
    g_array_append_val(song->patterns, pattern);
}

static void read_sequence(reader *in, const place *top, place channel, ttt_song *song)
{
    place entries = member(&channel, "sequence");
    int count = (int)read_count(in, &entries, 1, MOST_ENTRIES);
    for (int i = 0; i < count; i++) {
        place at = item(&entries, (size_t)i);
        ttt_entry entry;
        entry.pattern =
            read_number(in, member(&at, "patternindex"), 0, (int)song->patterns->len - 1);
        entry.goto_target = read_number(in, member(&at, "gototarget"), TTT_NO_GOTO, count - 1);
        g_array_append_val(song->sequences[channel.index], entry);
    }
    song->first_entries[channel.index] = read_optional(
        in, member(top, channel.index ? "startpattern1" : "startpattern0"), 0, count - 1, 0);
}

static void read_song(reader *in, const place *top, ttt_song *song)
{
    place version = member(top, "version"), mode = member(top, "tvmode");
    if (json_number_value(version.value) > NEWEST_VERSION)
        expected(in, &version, "%d, the newest that Keyon knows", NEWEST_VERSION);
    song->is_pal = g_strcmp0(json_string_value(mode.value), "pal") == 0;
    if (!song->is_pal && g_strcmp0(json_string_value(mode.value), "ntsc") != 0)
        expected(in, &mode, "\"pal\" or \"ntsc\"");
    song->has_global_speed = read_flag(in, member(top, "globalspeed"), true);
    if (song->has_global_speed)
        song->speed = read_speed(in, top);

    place list = member(top, "instruments");
    for (size_t count = read_count(in, &list, TTT_INSTRUMENTS, TTT_INSTRUMENTS), i = 0; i < count;
         i++)
        read_instrument(in, item(&list, i), &song->instruments[i]);
    list = member(top, "percussion");
    for (size_t count = read_count(in, &list, TTT_DRUMS, TTT_DRUMS), i = 0; i < count; i++)
        read_drum(in, item(&list, i), &song->drums[i]);
    list = member(top, "patterns");
    for (size_t count = read_count(in, &list, 1, MOST_PATTERNS), i = 0; i < count; i++)
        read_pattern(in, item(&list, i), song);
    list = member(top, "channels");
    for (size_t count = read_count(in, &list, TIA_CHANNELS, TIA_CHANNELS), i = 0; i < count; i++)
        read_sequence(in, top, item(&list, i), song);
}

static json_t *parse(GBytes *file, const char *path, diagnostics *diag)
{
    static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
    size_t size;
    const char *text = g_bytes_get_data(file, &size);
    size_t skipped = g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    json_error_t error;
    json_t *top = json_loadb(text + skipped, size - skipped, JSON_ALLOW_NUL, &error);
    if (!top) {
        g_autofree char *cause = g_strescape(error.text, "\"\\");
        report_error(diag, (position){path, MAX(error.line, 1), MAX(error.column, 1)},
                     "a TIATracker song is JSON in UTF-8, and this is damaged or something else "
                     "(%s); save the song again from TIATracker",
                     cause);
    }
    return top;
}

static bool check_is_song(const json_t *top, const char *path, diagnostics *diag)
{
    if (json_object_get(top, "patterns") || json_object_get(top, "tvmode"))
        return true;
    return report_error(
        diag, (position){path, 1, 1},
        "this is %s, with no 'tvmode' or 'patterns'; name a song that TIATracker saved",
        json_object_get(top, "envelopeLength") ? "one of TIATracker's instruments"
                                               : "JSON of another kind");
}

static void clear_pattern(void *pattern)
{
    g_array_unref(((ttt_pattern *)pattern)->rows);
}

void ttt_free(ttt_song *song)
{
    g_array_unref(song->patterns);
    for (unsigned channel = 0; channel < TIA_CHANNELS; channel++)
        g_array_unref(song->sequences[channel]);
    g_free(song);
}

ttt_song *ttt_read(const char *path, diagnostics *diag)
{
    g_autoptr(GBytes) file = read_input(path, MOST_FILE_BYTES, WHOLE_FILE(path), diag);
    json_auto_t *top = file ? parse(file, path, diag) : NULL;
    if (!top || !check_is_song(top, path, diag))
        return NULL;
    g_autoptr(ttt_song) song = g_new0(ttt_song, 1);
    song->patterns = g_array_new(false, false, sizeof(ttt_pattern));
    g_array_set_clear_func(song->patterns, clear_pattern);
    for (unsigned channel = 0; channel < TIA_CHANNELS; channel++)
        song->sequences[channel] = g_array_new(false, false, sizeof(ttt_entry));
    reader in = {path, diag, false};
    read_song(&in, &(place){.value = top}, song);
    return in.has_failed ? NULL : g_steal_pointer(&song);
}
