#include "yaml/quantity.h"

#include <math.h>
#include <string.h>

typedef struct unit {
    const char *spellings; // between bars; "||" is a bare number
    double scale;
    bool is_counted;
} unit;

typedef struct quantity {
    const char *example, *base_unit;
    bool allows_bare_zero;
    unit units[5];
} quantity;

#define TIME_UNITS                                                                                 \
    {"|s|sec|secs|second|seconds|", 1, false}, {"|ms|msec|", 0.001, false},                        \
    {                                                                                              \
        "|min|minute|minutes|", 60, false                                                          \
    }

static const quantity PLAIN = {"a number", "", true, {{"||", 1, false}}};
static const quantity SECONDS = {"a time such as 2s or 250ms", "s", true, {TIME_UNITS}};
static const quantity AUDIO_TIME = {"a time such as 2s, 250ms or 4410 samples",
                                    "s",
                                    true,
                                    {TIME_UNITS, {"|sample|samples|", 1, true}}};
static const quantity VIDEO_TIME = {
    "a time such as 2s, 250ms or 6 frames", "s", true, {TIME_UNITS, {"|frame|frames|", 1, true}}};
static const quantity HERTZ = {"a frequency such as 22050 or 44.1kHz",
                               "Hz",
                               true,
                               {{"||hz|", 1, false}, {"|khz|k|", 1000, false}}};
static const quantity PITCH = {
    "a pitch such as 440Hz or A4", "Hz", true, {{"||hz|", 1, false}, {"|khz|k|", 1000, false}}};
// A bare 0 could mean 0 dB or silence.
static const quantity DECIBELS = {"a level such as -6dB", "dB", false, {{"|db|dbfs|", 1, false}}};
static const quantity CENTS = {
    "an interval such as 50ct or -2st",
    "ct",
    true,
    {{"|ct|cent|cents|", 1, false}, {"|st|semitone|semitones|", 100, false}}};
static const quantity RATIO = {
    "a ratio such as 1.5 or 150%", "", true, {{"||x|", 1, false}, {"|%|", 0.01, false}}};
static const quantity PAN = {
    "left, centre, right or a share such as -50%", "%", true, {{"|%|", 1, false}}};
static const quantity BYTES = {
    "a size such as 32KiB",
    " bytes",
    true,
    {{"||b|byte|bytes|", 1, false}, {"|kib|kb|k|", 1 << 10, false}, {"|mib|mb|", 1 << 20, false}}};

// Lower case with plain spaces and hyphens: word processors supply the other kinds.
static char *plain_form(const char *text)
{
    g_autofree char *ascii = g_str_to_ascii(text, "C");
    return g_strstrip(g_ascii_strdown(ascii, -1));
}

// Returns the end of the number, or NULL if `text` does not start with one.
static const char *parse_number(const char *text, double *number)
{
    char *end;
    if ((*text == '$' || *text == '&') && g_ascii_isxdigit(text[1]))
        *number = (double)g_ascii_strtoull(text + 1, &end, 16);
    else
        *number = g_ascii_strtod(text, &end);
    return end > text && isfinite(*number) ? end + strspn(end, " \t") : NULL;
}

static const unit *find_unit(const quantity *kind, const char *spelling, double number)
{
    if (number == 0 && !*spelling && kind->allows_bare_zero)
        return kind->units;
    g_autofree char *between_bars = g_strconcat("|", spelling, "|", NULL);
    for (const unit *each = kind->units; each->spellings; each++) {
        if (strstr(each->spellings, between_bars))
            return each;
    }
    return NULL;
}

static bool parse_quantity(const node *value, const quantity *kind, duration *result,
                           diagnostics *diag)
{
    const char *text = "";
    if (!read_text(value, &text, diag))
        return false;
    g_autofree char *plain = plain_form(text);
    double number;
    const char *spelling = parse_number(plain, &number);
    const unit *found = spelling ? find_unit(kind, spelling, number) : NULL;
    if (found) {
        *result = (duration){number * found->scale, found->is_counted};
        return true;
    }
    const char *advice = "";
    if (spelling && *spelling == ',')
        advice = "; write numbers without commas, and decimals with a point";
    else if (spelling && !*spelling)
        advice = "; add the unit";
    return report_error(diag, value->at, "'%s' takes %s, not '%.60s'%s", value->name, kind->example,
                        text, advice);
}

static bool check_bounds(const node *value, const quantity *kind, double least, double most,
                         double number, diagnostics *diag)
{
    if (number >= least && number <= most)
        return true;
    return report_error(diag, value->at, "'%s' is %.60s, but must be from %.10g%s to %.10g%s",
                        value->name, value->text, least, kind->base_unit, most, kind->base_unit);
}

static bool read_quantity(const node *value, const quantity *kind, double least, double most,
                          double *number, diagnostics *diag)
{
    duration parsed = {0};
    if (!value)
        return true;
    if (!parse_quantity(value, kind, &parsed, diag) ||
        !check_bounds(value, kind, least, most, parsed.amount, diag))
        return false;
    *number = parsed.amount;
    return true;
}

static bool read_whole(const node *value, const quantity *kind, int least, int most, int *whole,
                       diagnostics *diag)
{
    double number = 0;
    if (!value || !read_quantity(value, kind, least, most, &number, diag))
        return !value;
    if (number != floor(number))
        return report_error(diag, value->at, "'%s' takes a whole number%s%s, not '%.60s'",
                            value->name, *kind->base_unit ? " of" : "", kind->base_unit,
                            value->text);
    *whole = (int)number;
    return true;
}

bool read_integer(const node *value, int least, int most, int *number, diagnostics *diag)
{
    return read_whole(value, &PLAIN, least, most, number, diag);
}

bool read_bytes(const node *value, int least, int most, int *bytes, diagnostics *diag)
{
    return read_whole(value, &BYTES, least, most, bytes, diag);
}

bool read_range(const node *value, int least, int most, int *first, int *last, diagnostics *diag)
{
    const char *text = "";
    if (!value || !read_text(value, &text, diag))
        return !value;
    g_autofree char *plain = plain_form(text);
    double from, to;
    const char *rest = parse_number(plain, &from);
    to = from;
    if (rest && *rest == '-')
        rest = parse_number(rest + 1, &to);
    if (!rest || *rest || from != floor(from) || to != floor(to) || from < least || from > to ||
        to > most)
        return report_error(diag, value->at, "'%s' takes a range within %d-%d, not '%.60s'",
                            value->name, least, most, text);
    *first = (int)from;
    *last = (int)to;
    return true;
}

bool read_number(const node *value, double least, double most, double *number, diagnostics *diag)
{
    return read_quantity(value, &PLAIN, least, most, number, diag);
}

bool read_seconds(const node *value, double least, double most, double *seconds, diagnostics *diag)
{
    return read_quantity(value, &SECONDS, least, most, seconds, diag);
}

bool read_hertz(const node *value, double least, double most, double *hertz, diagnostics *diag)
{
    return read_quantity(value, &HERTZ, least, most, hertz, diag);
}

bool read_cents(const node *value, double least, double most, double *cents, diagnostics *diag)
{
    return read_quantity(value, &CENTS, least, most, cents, diag);
}

bool read_ratio(const node *value, double least, double most, double *ratio, diagnostics *diag)
{
    return read_quantity(value, &RATIO, least, most, ratio, diag);
}

bool read_decibels(const node *value, double least, double most, double *db, diagnostics *diag)
{
    if (!node_is_text(value, "silent") && !node_is_text(value, "off"))
        return read_quantity(value, &DECIBELS, least, most, db, diag);
    *db = least;
    return true;
}

bool read_pan(const node *value, double *pan, diagnostics *diag)
{
    double percent = 0;
    if (node_is_text(value, "left"))
        percent = -100;
    else if (node_is_text(value, "right"))
        percent = 100;
    else if (!node_is_text(value, "centre") && !node_is_text(value, "center") &&
             (!value || !read_quantity(value, &PAN, -100, 100, &percent, diag)))
        return !value;
    *pan = percent / 100;
    return true;
}

bool read_pitch(const node *value, double least, double most, double *hertz, diagnostics *diag)
{
    int note;
    const char *end = value ? parse_note_name(value->text, &note) : NULL;
    if (!end || *end)
        return read_quantity(value, &PITCH, least, most, hertz, diag);
    if (!check_bounds(value, &PITCH, least, most, note_to_hertz(note), diag))
        return false;
    *hertz = note_to_hertz(note);
    return true;
}

static bool read_duration(const node *value, const quantity *kind, duration *time,
                          diagnostics *diag)
{
    enum { MOST_SECONDS = 2 * 60 * 60, MOST_COUNTS = 2000000000 };
    duration parsed = {0};
    if (!value || !parse_quantity(value, kind, &parsed, diag))
        return !value;
    if (!check_bounds(value, parsed.is_counted ? &PLAIN : kind, 0,
                      parsed.is_counted ? MOST_COUNTS : MOST_SECONDS, parsed.amount, diag))
        return false;
    *time = parsed;
    return true;
}

bool read_audio_duration(const node *value, duration *time, diagnostics *diag)
{
    return read_duration(value, &AUDIO_TIME, time, diag);
}

bool read_video_duration(const node *value, duration *time, diagnostics *diag)
{
    return read_duration(value, &VIDEO_TIME, time, diag);
}
