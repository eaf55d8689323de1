// The types of single values: how each is read, and what the manual calls it.
#include "project/key_reader.h"

#include "yaml/quantity.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#define READER(name)                                                                               \
    static bool name(key_reader *in, const key_row *row G_GNUC_UNUSED, const node *value, void *out)

// The types that are one call of a reader in quantity.h.
#define QUANTITY(type, storage, reader, noun, unit)                                                \
    READER(read_##type)                                                                            \
    {                                                                                              \
        return reader(value, row->least, row->most, &((type *)out)->value, in->diag);              \
    }                                                                                              \
    const key_type type##_TYPE = {#type, storage, sizeof(type), noun, unit, read_##type, NULL}

QUANTITY(whole_key, AS_WHOLE, read_integer, "a whole number", "");
QUANTITY(bytes_key, AS_WHOLE, read_bytes, "a size", " bytes");
QUANTITY(seconds_key, AS_NUMBER, read_seconds, "a time", "s");
QUANTITY(hertz_key, AS_NUMBER, read_hertz, "a frequency", "Hz");
QUANTITY(pitch_key, AS_NUMBER, read_pitch, "a frequency or a note", "Hz");
QUANTITY(level_key, AS_NUMBER, read_decibels, "a level", "dB");
QUANTITY(ratio_key, AS_NUMBER, read_ratio, "a ratio", "");
QUANTITY(interval_key, AS_NUMBER, read_cents, "an interval", "ct");

READER(read_flag)
{
    return read_bool(value, &((flag_key *)out)->value, in->diag);
}

// The words themselves have been tried already.
READER(read_other_word)
{
    (void)out;
    return node_report_unknown(value, value->name, row->words, in->diag);
}

READER(read_pan_key)
{
    return read_pan(value, &((pan_key *)out)->value, in->diag);
}

READER(read_range_key)
{
    range_key *range = out;
    return read_range(value, (int)row->least, (int)row->most, &range->first, &range->last,
                      in->diag);
}

READER(read_time)
{
    return read_video_duration(value, &((time_key *)out)->value, in->diag);
}

READER(read_frames)
{
    // Every unit of time has one of these letters, and no hexadecimal number does.
    if (strpbrk(value->text, "msMS"))
        return read_time(in, row, value, out);
    int count = 0;
    bool ok = read_integer(value, 0, G_MAXINT, &count, in->diag);
    ((time_key *)out)->value = (duration){count, true};
    return ok;
}

READER(read_loop_point)
{
    time_key *point = out;
    bool counts_frames = in->machines & ON_TONAL && !in->serves_recording;
    // The times of another machine's recording mean nothing on a chip, but frames always do.
    if (counts_frames && in->serves_other_source && !strstr(value->text, "frame"))
        return false;
    if (counts_frames && strstr(value->text, "sample")) {
        report_no_effect(in->diag, false, node_span(value), "a chip that plays no samples",
                         "give it as a time");
        return false;
    }
    if (counts_frames)
        return read_frames(in, row, value, out);
    if (!read_audio_duration(value, &point->value, in->diag))
        return false;
    return !point->value.is_counted || point->value.amount == floor(point->value.amount) ||
           report_error(in->diag, value->at, "'%s' takes a whole number of samples, not '%.60s'",
                        value->name, value->text);
}

// The BBC Micro's SOUND counts quarters of a semitone from B2.
READER(read_sound_pitch)
{
    enum { LOWEST_NOTE = 47, PER_SEMITONE = 4 };
    int note, *pitch = &((whole_key *)out)->value;
    const char *end = parse_note_name(value->text, &note);
    if (!end || *end)
        return read_integer(value, 0, UINT8_MAX, pitch, in->diag);
    *pitch = (note - LOWEST_NOTE) * PER_SEMITONE;
    return (*pitch >= 0 && *pitch <= UINT8_MAX) ||
           report_error(in->diag, value->at, "the BBC Micro cannot play %s; use B2 to D8",
                        value->text);
}

// Only what dasm and ca65 read alike, and nothing that could end a line of their source.
READER(read_address)
{
    static const char SUM[] =
        "^[A-Za-z_]\\w*( *[-+] *([A-Za-z_]\\w*|0|[1-9][0-9]*|\\$[0-9A-Fa-f]+))*\\z";
    address_key *address = out;
    if (g_ascii_isdigit(*value->text) || strchr("$&%+-", *value->text))
        return read_integer(value, row->least, row->most, &address->value, in->diag);
    if (!g_regex_match_simple(SUM, value->text, G_REGEX_RAW, 0))
        return report_error(in->diag, value->at,
                            "'%s' takes an address, or a symbol with any others or numbers added "
                            "or subtracted, such as sound_ram+2; not '%.60s'",
                            value->name, value->text);
    address->value = (int)row->preset;
    address->symbol = document_keep_text(in->doc, value->text);
    return true;
}

READER(read_loudness)
{
    loudness_key *level = out;
    g_autofree char *lower = g_strstrip(g_ascii_strdown(value->text, -1));
    level->is_peak = g_str_has_suffix(lower, "db") || g_str_has_suffix(lower, "dbfs");
    if (level->is_peak)
        return read_decibels(value, row->least, row->most, &level->value, in->diag);
    if (!g_str_has_suffix(lower, "lufs"))
        return report_error(in->diag, value->at, "'%s' takes true or %s, not '%.60s'", value->name,
                            row->type->noun, value->text);
    node number = *value;
    lower[strlen(lower) - strlen("lufs")] = '\0';
    number.text = lower;
    return read_number(&number, row->least, row->most, &level->value, in->diag);
}

READER(read_any_text)
{
    return read_text(value, &((text_key *)out)->from.text, in->diag);
}

READER(read_listing)
{
    g_autofree char *text = listing_read(value, in->diag);
    ((listing_key *)out)->from.text = document_keep_text(in->doc, text);
    return true;
}

#define TYPE(type, storage, reader, noun, unit)                                                    \
    const key_type type##_TYPE = {#type, storage, sizeof(type), noun, unit, reader, NULL}

TYPE(flag_key, AS_FLAG, read_flag, "`true` or `false`", "");
TYPE(choice_key, AS_WHOLE, read_other_word, NULL, "");
TYPE(pan_key, AS_NUMBER, read_pan_key, "a pan", "");
TYPE(range_key, AS_RANGE, read_range_key, "a number or a range", "");
TYPE(time_key, AS_TIME, read_time, "a time, which may be in frames", "s");
TYPE(frames_key, AS_TIME, read_frames, "a count of frames, or a time", "s");
TYPE(loop_point_key, AS_TIME, read_loop_point, "a time, which may be in samples or frames", "s");
TYPE(sound_pitch_key, AS_WHOLE, read_sound_pitch, "a note, or SOUND's 0 to 255", "");
TYPE(address_key, AS_WHOLE, read_address, "a symbol or an address", "");
TYPE(loudness_key, AS_LOUDNESS, read_loudness, "a loudness such as -18LUFS or a peak such as -1dB",
     "");
TYPE(text_key, AS_TEXT, read_any_text, "text", "");
TYPE(path_key, AS_TEXT, read_any_text, "a path", "");
TYPE(listing_key, AS_TEXT, read_listing, "lines of text", "");
