// ProTracker modules. libxmp plays one through, quirks and all, and the score records what each
// channel did on each tick.
#include "base/endian.h"
#include "base/files.h"
#include "music/importers.h"

#include <math.h>
#include <string.h>
#include <xmp.h>

enum {
    MOST_BYTES = 16 << 20,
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
static bool check_kind(const uint8_t *bytes, size_t size, position source, diagnostics *diag)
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
        size_t length = strlen(OTHERS[i].signature);
        if (size >= OTHERS[i].offset + length &&
            memcmp(bytes + OTHERS[i].offset, OTHERS[i].signature, length) == 0)
            return report_error(diag, source,
                                "this is %s, and Keyon plays only plain ProTracker modules; "
                                "save it as a MOD, or render it to a WAV and stream that",
                                OTHERS[i].kind);
    }
    return size < 4 || memcmp(bytes, "MThd", 4) != 0 ||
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

typedef struct recording {
    const struct xmp_module *module;
    score *song;
    GArray *channels; // xmp_channel_info, for each channel of each tick
    GArray *mixed;    // how many seconds libxmp mixed for each tick, which it rounds
    double rate;
} recording;

static const struct xmp_channel_info *channel_at(const recording *take, uint32_t tick, int channel)
{
    return &g_array_index(take->channels, struct xmp_channel_info,
                          tick * (unsigned)take->module->chn + (unsigned)channel);
}

static bool note_effects(const recording *take, const struct xmp_frame_info *frame)
{
    bool jumps = false;
    for (int i = 0; i < take->module->chn; i++) {
        const struct xmp_event *cell = &frame->channel_info[i].event;
        jumps |= cell->fxt == EFFECT_JUMP;
        if (cell->fxt == EFFECT_EXTENDED && cell->fxp >> 4 == EXTENDED_FILTER)
            score_ignore(take->song, "effect E0x (the Amiga's filter)");
        if (cell->fxt == EFFECT_EXTENDED && cell->fxp >> 4 == EXTENDED_INVERT)
            score_ignore(take->song, "effect EFx (invert loop)");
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
static bool record(recording *take, xmp_context player)
{
    static const double TICK_BEATS = 2.5;
    score *song = take->song;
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
            song->has_loop = note_effects(take, &frame);
            order = frame.pos;
        }
        double mixed = frame.buffer_size / (2.0 * sizeof(int16_t) * MIX_RATE);
        g_array_append_val(take->mixed, mixed);
        g_array_append_vals(take->channels, frame.channel_info, (guint)take->module->chn);
    }
    song->loop_end = song->length;
    return true;
}

// How far a channel should move through its sample in a tick, at a rate of one.
static double travel(const recording *take, uint32_t tick, int channel)
{
    unsigned period = channel_at(take, tick, channel)->period;
    return period ? g_array_index(take->mixed, double, tick) * MIDDLE_PERIOD / period : 0;
}

// libxmp picks the clock by guessing the tracker, and shows its choice only in how samples move.
static double measure_rate(const recording *take)
{
    static const double PLAUSIBLE = 0.03;
    double moved = 0, expected = 0;
    for (uint32_t tick = 1; tick < take->song->length; tick++) {
        for (int i = 0; i < take->module->chn; i++) {
            double frames = (double)channel_at(take, tick, i)->position -
                            channel_at(take, tick - 1, i)->position;
            double at_pal = travel(take, tick - 1, i) * PAL_RATE;
            if (fabs(frames - at_pal) < at_pal * PLAUSIBLE) {
                moved += frames;
                expected += at_pal;
            }
        }
    }
    return moved * 2 * PAL_RATE > expected * (PAL_RATE + NTSC_RATE) ? NTSC_RATE : PAL_RATE;
}

static const struct xmp_sample *sample_of(const recording *take, const struct xmp_channel_info *now)
{
    if (now->sample >= take->module->smp || !now->period)
        return NULL;
    const struct xmp_sample *sample = &take->module->xxs[now->sample];
    return sample->data && sample->len > 2 ? sample : NULL;
}

static bool sample_loops(const struct xmp_sample *sample)
{
    return sample->flg & XMP_SAMPLE_LOOP && sample->lps < sample->lpe;
}

// Whether the channel has jumped to a place where a note can start.
static bool restarts(const recording *take, uint32_t tick, int channel)
{
    static const double TOLERANCE = 2.5;
    const struct xmp_channel_info *now = channel_at(take, tick, channel);
    if (tick == 0)
        return true;
    const struct xmp_channel_info *before = channel_at(take, tick - 1, channel);
    const struct xmp_sample *sample = sample_of(take, now);
    if (!sample || sample != sample_of(take, before))
        return true;
    double error = before->position + travel(take, tick - 1, channel) * take->rate - now->position;
    if (sample_loops(sample) && (int)now->position >= sample->lps)
        error = remainder(error, sample->lpe - sample->lps);
    return now->position % OFFSET_STEP == 0 && fabs(error) > TOLERANCE;
}

// Neither chip can start in the middle of ADPCM, so each offset makes a waveform of its own.
static waveform *waveform_from(const recording *take, const struct xmp_channel_info *now,
                               waveform_pool *pool)
{
    const struct xmp_sample *sample = sample_of(take, now);
    bool loops = sample_loops(sample);
    uint32_t end = (uint32_t)(loops ? sample->lpe : sample->len);
    uint32_t loop_start = loops ? (uint32_t)sample->lps : end;
    uint32_t start = now->position % OFFSET_STEP ? loop_start : now->position;
    if (start >= end)
        return NULL;
    uint32_t lead_in = (start > loop_start ? end : loop_start) - start;
    uint32_t length = lead_in + end - loop_start;
    g_autofree int16_t *frames = g_new(int16_t, length);
    for (uint32_t i = 0; i < length; i++) {
        unsigned char byte = sample->data[i < lead_in ? start + i : loop_start + i - lead_in];
        frames[i] = (int16_t)(byte << 8);
    }
    g_autofree char *name = g_strdup_printf("module sample %u", now->sample + 1U);
    waveform_source source = {name, frames, length, lead_in, take->rate, NULL};
    return waveform_pool_add(pool, &source);
}

static note_state state_of(const struct xmp_channel_info *now, uint32_t tick)
{
    double gain = (double)now->volume / FULL_VOLUME, right = now->pan / 256.0;
    return (note_state){
        .tick = tick,
        .left = gain * (1 - right),
        .right = gain * right,
        .cents = 1200 * log2(MIDDLE_PERIOD / now->period),
    };
}

// A note that sounds across the jump back lasts until its channel next starts one.
static uint32_t ticks_carried(const recording *take, int channel)
{
    const score *song = take->song;
    uint32_t tick = song->loop_start;
    while (song->has_loop && tick < song->length && !restarts(take, tick, channel))
        tick++;
    return tick - song->loop_start;
}

static void transcribe(const recording *take, int channel, waveform_pool *pool)
{
    score *song = take->song;
    score_note *note = NULL;
    for (uint32_t tick = 0; tick < song->length; tick++) {
        const struct xmp_channel_info *now = channel_at(take, tick, channel);
        if (restarts(take, tick, channel)) {
            if (note)
                note_cut(note, tick);
            note = NULL;
            waveform *wave = sample_of(take, now) ? waveform_from(take, now, pool) : NULL;
            if (!wave)
                continue;
            note_state first = state_of(now, tick);
            note = score_add_note(song, wave, &first);
            note->track = (unsigned)channel;
        } else if (note) {
            note_state state = state_of(now, tick);
            note_set_state(note, &state);
        }
    }
    if (note)
        note_cut(note, song->length + ticks_carried(take, channel));
    g_ptr_array_add(song->track_names, g_strdup_printf("channel %d", channel + 1));
}

static score *play_module(xmp_context player, waveform_pool *pool, position source,
                          diagnostics *diag)
{
    struct xmp_module_info info;
    xmp_get_module_info(player, &info);
    g_autoptr(score) song = score_new();
    g_autoptr(GArray) channels = g_array_new(false, false, sizeof(struct xmp_channel_info));
    g_autoptr(GArray) mixed = g_array_new(false, false, sizeof(double));
    recording take = {.module = info.mod, .song = song, .channels = channels, .mixed = mixed};
    if (!record(&take, player) || !song->length) {
        report_error(diag, source, "the module plays %s; check its position jumps and loops",
                     song->length ? "for over 2 hours" : "nothing");
        return NULL;
    }
    take.rate = measure_rate(&take);
    for (int channel = 0; channel < info.mod->chn; channel++)
        transcribe(&take, channel, pool);
    score_finish(song);
    return g_steal_pointer(&song);
}

score *score_from_mod(const import_request *request)
{
    const char *path = request->path;
    diagnostics *diag = request->diag;
    g_autoptr(GBytes) file = read_input(path, MOST_BYTES, WHOLE_FILE(path), diag);
    size_t size = 0;
    const uint8_t *bytes = file ? g_bytes_get_data(file, &size) : NULL;
    if (!file || !check_kind(bytes, size, WHOLE_FILE(path), diag) ||
        !check_file(bytes, size, WHOLE_FILE(path), diag))
        return NULL;
    score *song = NULL;
    xmp_context player = xmp_create_context();
    if (xmp_load_module_from_memory(player, bytes, (long)size) == 0 &&
        xmp_start_player(player, MIX_RATE, 0) == 0)
        song = play_module(player, request->pool, WHOLE_FILE(path), diag);
    else
        report_error(diag, WHOLE_FILE(path),
                     "the module is damaged: its sample headers or patterns make no sense; "
                     "save it again from a tracker");
    xmp_free_context(player);
    return song;
}
