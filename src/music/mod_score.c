// ProTracker modules. libxmp plays one through, quirks and all, and the score records what each
// channel did on each tick.
#include "audio/chunks.h"
#include "base/endian.h"
#include "base/note_names.h"
#include "music/importers.h"
#include "music/score.h"

#include <math.h>
#include <xmp.h>

enum {
    SAMPLE_COUNT = 31,
    SAMPLE_HEADERS = 20,
    SAMPLE_HEADER_SIZE = 30,
    SAMPLE_LENGTH = 22,
    ORDER_COUNT = 950,
    ORDERS = 952,
    MOST_ORDERS = 128,
    SIGNATURE = 1080,
    HEADER_SIZE = 1084,
    ROWS = 64,
    CELL_SIZE = 4,
};
enum { EFFECT_JUMP = 0xB, EFFECT_EXTENDED = 0xE, EXTENDED_FILTER = 0x0, EXTENDED_INVERT = 0xF };
enum { ROWS_A_BEAT = 4, ROWS_A_BAR = 16, OFFSET_STEP = 256, FULL_VOLUME = 64, MIX_RATE = 8000 };

// libxmp counts periods in 1/4096, and at period 428 plays samples at one of these rates.
static const double MIDDLE_PERIOD = 428.0 * 4096, PAL_RATE = 8287, NTSC_RATE = 8363;

static unsigned channels_of(const char *signature)
{
    static const char *const FOUR[] = {"M.K.", "M!K!", "M&K!", "N.T.", "FLT4", NULL};
    g_autofree char *text = g_strndup(signature, 4);
    char *rest;
    unsigned count = (unsigned)g_ascii_strtoull(text, &rest, 10);
    if (g_strv_contains(FOUR, text))
        return 4;
    return g_str_has_prefix(rest, "CH") && count <= SCORE_MOST_TRACKS ? count : 0;
}

// Other trackers' files are often named .mod too.
static bool check_kind(byte_span file, position source, diagnostics *diag)
{
    static const struct {
        size_t offset;
        const char *signature, *kind;
    } OTHERS[] = {
        {0, "Extended Module:", "a FastTracker 2 module (XM)"},
        {0, "IMPM", "an Impulse Tracker module (IT)"},
        {44, "SCRM", "a Scream Tracker 3 module (S3M)"},
        {0, "PP20", "packed with PowerPacker"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(OTHERS); i++) {
        if (span_has_text(file, OTHERS[i].offset, OTHERS[i].signature))
            return report_error(diag, source,
                                "this is %s, and Keyon plays only plain ProTracker modules; "
                                "save it as a MOD, or render it to a WAV and stream that",
                                OTHERS[i].kind);
    }
    return !span_has_text(file, 0, "MThd") ||
           report_error(diag, source, "this is a MIDI file; end its name in .mid");
}

// libxmp plays a truncated module with its last samples missing, and says nothing.
static bool check_file(const uint8_t *bytes, size_t size, position source, diagnostics *diag)
{
    if (size < HEADER_SIZE)
        return report_error(diag, source,
                            "the module is truncated: it has %zu bytes, and the header alone "
                            "takes %d; copy it again",
                            size, HEADER_SIZE);
    unsigned channels = channels_of((const char *)bytes + SIGNATURE), patterns = 0;
    if (!channels)
        return report_error(diag, source,
                            "this is not a ProTracker module: it has no signature such as 'M.K.' "
                            "at byte %d; save it as a 31-sample MOD",
                            SIGNATURE);
    if (bytes[ORDER_COUNT] == 0 || bytes[ORDER_COUNT] > MOST_ORDERS)
        return report_error(diag, source,
                            "the module is damaged: its song has %u positions, not 1 to %d; "
                            "save it again",
                            bytes[ORDER_COUNT], MOST_ORDERS);
    for (unsigned i = 0; i < MOST_ORDERS && bytes[ORDERS + i] < MOST_ORDERS; i++)
        patterns = MAX(patterns, bytes[ORDERS + i] + 1U);
    size_t patterns_end = HEADER_SIZE + patterns * ROWS * channels * CELL_SIZE, end = patterns_end;
    for (unsigned i = 0; i < SAMPLE_COUNT; i++) {
        size_t words = read_be16(bytes + SAMPLE_HEADERS + i * SAMPLE_HEADER_SIZE + SAMPLE_LENGTH);
        end += words > 1 ? 2 * words : 0; // trackers give an empty sample one word, or none
    }
    return size >= end ||
           report_error(diag, source,
                        "the module is truncated in its %s: it has %zu of its %zu bytes; "
                        "copy it again",
                        size < patterns_end ? "patterns" : "samples", size, end);
}

typedef struct module_trace {
    const struct xmp_module *module;
    score *song;
    sample_pool *pool;
    GArray *channels;    // xmp_channel_info, for each channel of each tick
    GArray *mixed;       // how many seconds libxmp mixed for each tick, which it rounds
    GHashTable *samples; // instrument_sample, by the module's sample and the offset into it
    double rate;
} module_trace;

static const struct xmp_channel_info *channel_at(const module_trace *trace, uint32_t tick,
                                                 int channel)
{
    return &g_array_index(trace->channels, struct xmp_channel_info,
                          tick * (unsigned)trace->module->chn + (unsigned)channel);
}

// Lists the effects in a row that the score cannot hold, and returns whether the row has a jump.
static bool scan_effects(const module_trace *trace, const struct xmp_frame_info *frame)
{
    bool jumps = false;
    for (int i = 0; i < trace->module->chn; i++) {
        const struct xmp_event *cell = &frame->channel_info[i].event;
        jumps |= cell->fxt == EFFECT_JUMP;
        if (cell->fxt == EFFECT_EXTENDED && cell->fxp >> 4 == EXTENDED_FILTER)
            score_ignore(trace->song, "effect E0x (the Amiga's filter)");
        if (cell->fxt == EFFECT_EXTENDED && cell->fxp >> 4 == EXTENDED_INVERT)
            score_ignore(trace->song, "effect EFx (invert loop)");
    }
    return jumps;
}

static void add_cues(score *song, const struct xmp_frame_info *frame, bool is_new_position)
{
    if (is_new_position) {
        g_autofree char *name = g_strdup_printf("position %d", frame->pos);
        score_add_marker(song, song->length, name);
    }
    if (frame->row % ROWS_A_BEAT == 0)
        score_add_cue(song, song->length, frame->row % ROWS_A_BAR ? CUE_BEAT : CUE_BAR);
}

// Plays until the module comes round again. It has a loop of its own if it asks to go back.
static bool record_ticks(module_trace *trace, xmp_context player)
{
    static const double TICK_BEATS = 2.5;
    score *song = trace->song;
    g_autoptr(GHashTable) row_ticks = g_hash_table_new(NULL, NULL);
    int order = -1;
    for (; xmp_play_frame(player) == 0; song->length++) {
        struct xmp_frame_info frame;
        xmp_get_frame_info(player, &frame);
        void *row = GINT_TO_POINTER(frame.pos << 8 | frame.row);
        if (frame.loop_count) {
            song->loop_start = GPOINTER_TO_UINT(g_hash_table_lookup(row_ticks, row));
            song->has_loop |= song->loop_start > 0;
            break;
        }
        score_set_tempo(song, song->length, TICK_BEATS / frame.bpm);
        if (score_seconds(song, song->length) > SCORE_MOST_SECONDS)
            return false;
        if (frame.frame == 0) {
            if (!g_hash_table_contains(row_ticks, row))
                g_hash_table_insert(row_ticks, row, GUINT_TO_POINTER(song->length));
            add_cues(song, &frame, frame.pos != order);
            song->has_loop = scan_effects(trace, &frame);
            order = frame.pos;
        }
        double mixed = frame.buffer_size / (2.0 * sizeof(int16_t) * MIX_RATE);
        g_array_append_val(trace->mixed, mixed);
        g_array_append_vals(trace->channels, frame.channel_info, (guint)trace->module->chn);
    }
    song->loop_end = song->length;
    return true;
}

// How far a channel should move through its sample in a tick, if the sample's rate were 1 Hz.
static double travel(const module_trace *trace, uint32_t tick, int channel)
{
    unsigned period = channel_at(trace, tick, channel)->period;
    return period ? g_array_index(trace->mixed, double, tick) * MIDDLE_PERIOD / period : 0;
}

// libxmp guesses whether the module is for a PAL or an NTSC clock, and does not say which. The
// speed at which it moves through the samples shows it.
static double measure_rate(const module_trace *trace)
{
    static const double PLAUSIBLE = 0.03;
    double moved = 0, expected = 0;
    for (uint32_t tick = 1; tick < trace->song->length; tick++) {
        for (int i = 0; i < trace->module->chn; i++) {
            double frames = (double)channel_at(trace, tick, i)->position -
                            channel_at(trace, tick - 1, i)->position;
            double at_pal = travel(trace, tick - 1, i) * PAL_RATE;
            if (fabs(frames - at_pal) < at_pal * PLAUSIBLE) {
                moved += frames;
                expected += at_pal;
            }
        }
    }
    return moved * 2 * PAL_RATE > expected * (PAL_RATE + NTSC_RATE) ? NTSC_RATE : PAL_RATE;
}

static const struct xmp_sample *sample_of(const module_trace *trace,
                                          const struct xmp_channel_info *now)
{
    if (now->sample >= trace->module->smp || !now->period)
        return NULL;
    const struct xmp_sample *sample = &trace->module->xxs[now->sample];
    return sample->data && sample->len > 2 ? sample : NULL;
}

static bool sample_loops(const struct xmp_sample *sample)
{
    return sample->flg & XMP_SAMPLE_LOOP && sample->lps < sample->lpe;
}

// Whether the channel has jumped to a place where a note can start.
static bool restarts(const module_trace *trace, uint32_t tick, int channel)
{
    static const double TOLERANCE = 2.5;
    const struct xmp_channel_info *now = channel_at(trace, tick, channel);
    if (tick == 0)
        return true;
    const struct xmp_channel_info *before = channel_at(trace, tick - 1, channel);
    const struct xmp_sample *sample = sample_of(trace, now);
    if (!sample || sample != sample_of(trace, before))
        return true;
    double error =
        before->position + travel(trace, tick - 1, channel) * trace->rate - now->position;
    if (sample_loops(sample) && (int)now->position >= sample->lps)
        error = remainder(error, sample->lpe - sample->lps);
    return now->position % OFFSET_STEP == 0 && fabs(error) > TOLERANCE;
}

// ADPCM cannot be started in the middle, so each offset makes a sample of its own.
static instrument_sample *sample_from(const module_trace *trace, const struct xmp_channel_info *now)
{
    const struct xmp_sample *sample = sample_of(trace, now);
    bool loops = sample_loops(sample);
    uint32_t end = (uint32_t)(loops ? sample->lpe : sample->len);
    uint32_t loop_start = loops ? (uint32_t)sample->lps : end;
    uint32_t start = now->position % OFFSET_STEP ? loop_start : now->position;
    if (start >= end)
        return NULL;
    void *key = GUINT_TO_POINTER(start << 8 | now->sample);
    if (g_hash_table_contains(trace->samples, key))
        return g_hash_table_lookup(trace->samples, key);
    uint32_t lead_in = (start > loop_start ? end : loop_start) - start;
    uint32_t length = lead_in + end - loop_start;
    g_autofree int16_t *frames = g_new(int16_t, length);
    for (uint32_t i = 0; i < length; i++) {
        unsigned char byte = sample->data[i < lead_in ? start + i : loop_start + i - lead_in];
        frames[i] = (int16_t)(byte << 8);
    }
    g_autofree char *name = g_strdup_printf("module sample %u", now->sample + 1U);
    sample_frames source = {name, frames, length, lead_in, trace->rate};
    g_hash_table_insert(trace->samples, key, sample_pool_add(trace->pool, &source));
    return g_hash_table_lookup(trace->samples, key);
}

// A module does not say what pitch a sample has, so it is measured. One that has none is a drum.
static instrument instrument_of(instrument_sample *played)
{
    double hertz = instrument_sample_hertz(played);
    return (instrument){
        .sample = played,
        .root =
            hertz ? round(MIDDLE_C_CENTS + 1200 * log2(hertz / note_to_hertz(60))) : MIDDLE_C_CENTS,
        .is_drum = !hertz,
        .shape = {.sustain = 1},
    };
}

static note_state state_of(const struct xmp_channel_info *now, double root, uint32_t tick)
{
    double gain = (double)now->volume / FULL_VOLUME, right = now->pan / 256.0;
    return (note_state){
        .tick = tick,
        .left = gain * (1 - right),
        .right = gain * right,
        .pitch = root + 1200 * log2(MIDDLE_PERIOD / now->period),
    };
}

// A note that sounds across the jump back lasts until its channel next starts one.
static uint32_t ticks_carried(const module_trace *trace, int channel)
{
    const score *song = trace->song;
    uint32_t tick = song->loop_start;
    while (song->has_loop && tick < song->length && !restarts(trace, tick, channel))
        tick++;
    return tick - song->loop_start;
}

static void transcribe(const module_trace *trace, int channel)
{
    score *song = trace->song;
    score_note *note = NULL;
    for (uint32_t tick = 0; tick < song->length; tick++) {
        const struct xmp_channel_info *now = channel_at(trace, tick, channel);
        if (restarts(trace, tick, channel)) {
            if (note)
                note_cut(note, tick);
            note = NULL;
            instrument_sample *played = sample_of(trace, now) ? sample_from(trace, now) : NULL;
            if (!played)
                continue;
            instrument measured = instrument_of(played);
            note_state first = state_of(now, measured.root, tick);
            note = score_add_note(song, measured, &first);
            note->track = (unsigned)channel;
            note->program = now->instrument;
        } else if (note) {
            note_state state = state_of(now, note->instrument.root, tick);
            note_set_state(note, &state);
        }
    }
    if (note)
        note_cut(note, song->length + ticks_carried(trace, channel));
    g_ptr_array_add(song->track_names, g_strdup_printf("channel %d", channel + 1));
}

static bool play_module(xmp_context player, const import_request *request, score *song)
{
    struct xmp_module_info info;
    xmp_get_module_info(player, &info);
    g_autoptr(GArray) channels = g_array_new(false, false, sizeof(struct xmp_channel_info));
    g_autoptr(GArray) mixed = g_array_new(false, false, sizeof(double));
    g_autoptr(GHashTable) samples = g_hash_table_new(NULL, NULL);
    module_trace trace = {info.mod, song, request->pool, channels, mixed, .samples = samples};
    if (!record_ticks(&trace, player) || !song->length)
        return report_error(request->diag, song->text.at,
                            "the module plays %s; check its position jumps and loops",
                            song->length ? "for over 2 hours" : "nothing");
    trace.rate = measure_rate(&trace);
    for (int i = 0; i < info.mod->ins; i++)
        g_ptr_array_add(song->program_names, g_utf8_make_valid(info.mod->xxi[i].name, -1));
    for (int channel = 0; channel < info.mod->chn; channel++)
        transcribe(&trace, channel);
    return true;
}

bool score_from_mod(const import_request *request, score *song)
{
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(song->file, &size);
    if (!check_kind((byte_span){bytes, size}, song->text.at, request->diag) ||
        !check_file(bytes, size, song->text.at, request->diag))
        return false;
    xmp_context player = xmp_create_context();
    bool is_loaded = xmp_load_module_from_memory(player, bytes, (long)size) == 0 &&
                     xmp_start_player(player, MIX_RATE, 0) == 0;
    bool is_played = is_loaded && play_module(player, request, song);
    xmp_free_context(player);
    if (!is_loaded)
        report_error(request->diag, song->text.at,
                     "the module is damaged: its sample headers or patterns make no sense; "
                     "save it again from a tracker");
    return is_played;
}
