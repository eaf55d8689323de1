
#include "audio/loop_marks.h"

#include "audio/demuxer.h"
#include "base/endian.h"

#include <math.h>

enum {
    CUE_BYTES = 24,
    CUE_ORDER_AT = 4,
    CUE_FRAME_AT = 20,
    INST_SUSTAIN_AT = 8,
    INST_LOOP_BYTES = 6,
    INST_BYTES = 20,
    TO_AND_FRO_IN_WAV = 1,
    BACKWARDS_IN_WAV = 2,
    TO_AND_FRO_IN_AIFF = 2,
};

typedef struct marker {
    uint32_t id;
    size_t frame;
    size_t length; // of a region
    bool has_name, names_loop, names_end;
} marker;

file_tags file_tags_new(void)
{
    return (file_tags){.texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
}

void file_tags_clear(file_tags *self)
{
    g_hash_table_unref(self->texts);
}

static bool set_loop(clip *audio, size_t start, size_t end)
{
    if (start >= MIN(end, audio->frames)) {
        clip_warn(audio,
                  "its loop, from %zu to %zu in %zu samples, is empty and was ignored; set it "
                  "again in an editor",
                  start, end, audio->frames);
        return true;
    }
    if (!clip_nearly_reaches(audio, end))
        clip_warn(audio, "its loop ends at %zu, after its %zu samples, so it loops at its end", end,
                  audio->frames);
    audio->loop_start = start;
    audio->loop_end = MIN(end, audio->frames);
    return true;
}

void clip_warn_if_loop_turns(clip *audio)
{
    if (audio->loop_end && audio->direction != LOOP_FORWARDS)
        clip_warn(audio, "its loop runs backwards or to and fro, but will play forwards; to keep "
                         "the effect, encode the original recording");
}

static bool read_sampler_chunk(byte_span file, clip *audio)
{
    byte_span body = chunk_find(file, "smpl").body;
    if (body.size < SMPL_BYTES || !read_le32(body.data + SMPL_LOOP_COUNT_AT))
        return false;
    size_t last = read_le32(body.data + SMPL_LOOP_LAST_AT);
    if (!last)
        return false;
    uint32_t kind = read_le32(body.data + SMPL_LOOP_KIND_AT);
    audio->direction = kind == TO_AND_FRO_IN_WAV  ? LOOP_TO_AND_FRO
                       : kind == BACKWARDS_IN_WAV ? LOOP_BACKWARDS
                                                  : LOOP_FORWARDS;
    return set_loop(audio, read_le32(body.data + SMPL_LOOP_FIRST_AT), last + 1);
}

// FFmpeg decodes CRI's ADX, but does not tell its loop.
static bool read_adx_header(byte_span file, clip *audio)
{
    enum { CHANNELS_AT = 7, VERSION_AT = 18, LOOP_AT = 20, LOOP_BYTES = 24 };
    enum { IS_LOOPED_AT = 4, START_AT = 8, END_AT = 16 };
    if (file.size < LOOP_AT || read_be16(file.data) != 0x8000)
        return false;
    size_t signature_at = read_be16(file.data + 2) - 2U, at = LOOP_AT;
    if (file.data[VERSION_AT] == 4) // the decoder's starting state comes first
        at += 4 + 4 * (size_t)MAX(file.data[CHANNELS_AT], 2);
    if (file.data[VERSION_AT] > 4 || at + LOOP_BYTES > signature_at || signature_at > file.size ||
        !span_has_text(file, signature_at, "(c)CRI") ||
        read_be32(file.data + at + IS_LOOPED_AT) != 1)
        return false;
    return set_loop(audio, read_be32(file.data + at + START_AT),
                    read_be32(file.data + at + END_AT));
}

static marker *find_marker(GArray *markers, uint32_t id)
{
    for (unsigned i = 0; i < markers->len; i++) {
        if (g_array_index(markers, marker, i).id == id)
            return &g_array_index(markers, marker, i);
    }
    return NULL;
}

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static void name_marker(marker *mark, const uint8_t *name, size_t length)
{
    g_autofree char *text = g_strndup((const char *)name, length);
    mark->has_name = *text;
    // As in "Loop start", "beg_loop" and "SustainLoop", but not "Bloop" or "no loop".
    mark->names_loop =
        matches("(?<![A-Za-z])(?i:loop)|Loop|(?i:(start|begin|beg|end|sustain)loop)", text) &&
        !matches("(?i)(?<![a-z])no[nt]?.?loop", text);
    mark->names_end = matches("(?i)end|stop|out", text);
}

static void read_cue_notes(byte_span list, GArray *markers)
{
    chunk_reader notes = {.rest = span_after(list, 4)};
    for (chunk note; (note = chunk_next(&notes)).id;) {
        marker *mark = note.body.size > 4 ? find_marker(markers, read_le32(note.body.data)) : NULL;
        if (mark && chunk_is(note, "labl"))
            name_marker(mark, note.body.data + 4, note.body.size - 4);
        if (mark && chunk_is(note, "ltxt") && note.body.size >= 8)
            mark->length = read_le32(note.body.data + 4);
    }
}

static void read_wav_markers(byte_span file, GArray *markers)
{
    byte_span cues = span_after(chunk_find(file, "cue ").body, 4);
    for (; cues.size >= CUE_BYTES; cues = span_after(cues, CUE_BYTES)) {
        uint32_t frame = read_le32(cues.data + CUE_FRAME_AT);
        marker mark = {.id = read_le32(cues.data),
                       .frame = frame ? frame : read_le32(cues.data + CUE_ORDER_AT)};
        g_array_append_val(markers, mark);
    }
    chunk_reader reader = chunks_of(file);
    for (chunk list; (list = chunk_next(&reader)).id;) {
        if (chunk_is(list, "LIST") && span_has_text(list.body, 0, "adtl"))
            read_cue_notes(list.body, markers);
    }
}

static void read_aiff_markers(byte_span file, GArray *markers)
{
    enum { NAME_LENGTH_AT = 6, NAME_AT = 7 };
    byte_span rest = span_after(chunk_find(file, "MARK").body, 2);
    while (rest.size >= NAME_AT) {
        size_t length = MIN(rest.data[NAME_LENGTH_AT], rest.size - NAME_AT);
        marker mark = {.id = read_be16(rest.data), .frame = read_be32(rest.data + 2)};
        name_marker(&mark, rest.data + NAME_AT, length);
        g_array_append_val(markers, mark);
        rest = span_after(rest, (NAME_AT + length + 1) / 2 * 2);
    }
}

// The sustain loop, or else the release loop.
static bool read_aiff_instrument(byte_span file, GArray *markers, clip *audio)
{
    byte_span body = is_aiff(file) ? chunk_find(file, "INST").body : (byte_span){file.data, 0};
    for (size_t at = INST_SUSTAIN_AT; body.size >= INST_BYTES && at < INST_BYTES;
         at += INST_LOOP_BYTES) {
        uint32_t mode = read_be16(body.data + at);
        const marker *start = find_marker(markers, read_be16(body.data + at + 2));
        const marker *end = find_marker(markers, read_be16(body.data + at + 4));
        if (!mode || !start || !end)
            continue;
        audio->direction = mode == TO_AND_FRO_IN_AIFF ? LOOP_TO_AND_FRO : LOOP_FORWARDS;
        return set_loop(audio, start->frame, end->frame);
    }
    // An instrument that says it does not loop outranks its markers.
    return body.size >= INST_BYTES;
}

typedef struct loop_tags {
    GHashTable *texts;
    double rate; // at which they count samples
    bool counts_samples;
} loop_tags;

// A whole number counts samples. With a point or colons it is a time, as in "1:02.5".
static bool read_tag(loop_tags *tags, const char *name, clip *audio, size_t *frame)
{
    const char *text = g_hash_table_lookup(tags->texts, name);
    if (!text)
        return false;
    double value = 0;
    char *end = (char *)text;
    do
        value = value * 60 + g_ascii_strtod(end + (*end == ':'), &end);
    while (*end == ':' && g_ascii_isdigit(end[1]));
    bool is_time = strpbrk(text, ".:");
    value *= is_time ? audio->rate : audio->rate / tags->rate;
    if (end == text || *end || !(value >= 0 && value <= UINT32_MAX)) {
        g_autofree char *shown = g_strescape(text, NULL);
        clip_warn(audio, "its %s tag, '%.40s', was ignored; write it as a number of samples", name,
                  shown);
        return false;
    }
    *frame = (size_t)llround(value);
    tags->counts_samples |= !is_time && value > 0;
    return true;
}

static bool read_tags(byte_span file, file_tags *known, clip *audio)
{
    g_autoptr(GError) error = NULL;
    if (!id3_read_tags(file, known->texts, &error) ||
        !id3_read_tags(chunk_find(file, "id3 ").body, known->texts, &error))
        clip_warn(audio, "any loop in its ID3 tag was ignored: %s", error->message);
    uint32_t before_opus = known->opus_input_rate;
    loop_tags tags = {.texts = known->texts, .rate = before_opus ? OPUS_RATE : audio->rate};
    size_t start = 0, length = 0, end = 0;
    bool found = read_tag(&tags, "LOOPSTART", audio, &start);
    found |= read_tag(&tags, "LOOPLENGTH", audio, &length);
    found |= read_tag(&tags, "LOOPEND", audio, &end);
    if (before_opus && before_opus != OPUS_RATE && tags.counts_samples)
        clip_warn(audio,
                  "its loop tags were read at Opus's 48,000 Hz, but may count the %u Hz that it "
                  "was made from; write them as times, such as 12.5",
                  before_opus);
    return found && set_loop(audio, start, length ? start + length : end ? end : audio->frames);
}

// One marker starts or ends a loop, and a region or two markers bound one.
static void read_markers(GArray *markers, bool wants_loop, clip *audio)
{
    bool any_names_loop = false;
    for (unsigned i = 0; i < markers->len; i++)
        any_names_loop |= g_array_index(markers, marker, i).names_loop;
    if (!any_names_loop && !wants_loop)
        return;
    for (unsigned i = markers->len; any_names_loop && i--;) {
        if (!g_array_index(markers, marker, i).names_loop)
            g_array_remove_index(markers, i);
    }
    const marker *marks = (const marker *)markers->data;
    if (markers->len == 1 && marks[0].length) {
        set_loop(audio, marks[0].frame, marks[0].frame + marks[0].length);
    } else if (markers->len == 1 && marks[0].names_loop && marks[0].names_end) {
        set_loop(audio, 0, marks[0].frame);
    } else if (markers->len == 1) {
        // A named marker at the very start is an editor's note, such as a tempo, and no loop.
        if (marks[0].frame || !marks[0].has_name || any_names_loop)
            set_loop(audio, marks[0].frame, audio->frames);
    } else if (markers->len == 2) {
        set_loop(audio, MIN(marks[0].frame, marks[1].frame), MAX(marks[0].frame, marks[1].frame));
    }
}

void loop_marks_read(byte_span file, file_tags *tags, bool wants_loop, clip *audio)
{
    g_autoptr(GArray) markers = g_array_new(false, false, sizeof(marker));
    read_wav_markers(file, markers);
    read_aiff_markers(file, markers);
    if (!read_sampler_chunk(file, audio) && !read_aiff_instrument(file, markers, audio) &&
        !read_adx_header(file, audio) && !read_tags(file, tags, audio))
        read_markers(markers, wants_loop, audio);
}
