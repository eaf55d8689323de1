// The stretch of a sample that a voice plays, and the filter on it.
#include "music/soundfont_record.h"

#include <math.h>

enum { MODE_LOOPS = 1, MODE_LOOPS_UNTIL_RELEASE = 3, MODE_MASK = 3, SHORTEST = 2 };

// Frames from `start` to `end`, and then from `loop_start` to `end` for ever.
typedef struct stretch {
    uint32_t sample, start, loop_start, end;
} stretch;

static instrument_sample *add_stretch(voice_maker *maker, const soundfont_audio *audio,
                                      const char *name, stretch part)
{
    g_autoptr(GBytes) key = g_bytes_new(&part, sizeof part);
    instrument_sample *known = g_hash_table_lookup(maker->samples, key);
    if (known)
        return known;
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(int16_t));
    g_array_append_vals(frames, audio->frames + part.start, part.end - part.start);
    if (part.start > part.loop_start) // it starts within its loop, which then wraps round
        g_array_append_vals(frames, audio->frames + part.loop_start, part.start - part.loop_start);
    sample_frames source = {
        .name = name,
        .frames = &g_array_index(frames, int16_t, 0),
        .length = frames->len,
        .loop_start = part.loop_start - MIN(part.start, part.loop_start),
        .rate = audio->rate,
    };
    known = sample_pool_add(maker->pool, &source);
    g_hash_table_insert(maker->samples, g_steal_pointer(&key), known);
    return known;
}

// Each different address costs a copy of the sample, so modulators move one only by powers of two.
static uint32_t address(score *song, const soundfont_voice *voice, const soundfont_audio *audio,
                        uint32_t base, unsigned fine, unsigned coarse)
{
    enum { COARSE_FRAMES = 32768, LEAST_MOVE = 32 };
    const int *own = voice->region->generators;
    const double *of = voice->record->first.of;
    double offset = own[fine] + (double)own[coarse] * COARSE_FRAMES;
    double wanted = trunc(of[fine]) + trunc(of[coarse]) * COARSE_FRAMES - offset;
    double moved =
        fabs(wanted) < LEAST_MOVE ? 0 : copysign(exp2(round(log2(fabs(wanted)))), wanted);
    if (fabs(moved - wanted) >= LEAST_MOVE)
        score_ignore(song, "the finer steps of modulated sample offsets");
    return (uint32_t)CLAMP(base + offset + moved, 0, audio->length);
}

instrument_sample *voice_find_sample(voice_maker *maker, const soundfont_voice *voice)
{
    const soundfont_sample *sample = &voice->region->sample;
    const soundfont_audio *audio =
        maker->has_failed ? NULL : soundfont_read_audio(maker->font, sample, maker->diag);
    maker->has_failed = !audio;
    if (!audio)
        return NULL;
    score *song = maker->song;
    uint32_t first = address(song, voice, audio, 0, GEN_START, GEN_START_COARSE);
    uint32_t last = address(song, voice, audio, audio->length, GEN_END, GEN_END_COARSE);
    uint32_t from =
        address(song, voice, audio, audio->loop_start, GEN_LOOP_START, GEN_LOOP_START_COARSE);
    uint32_t to = address(song, voice, audio, audio->loop_end, GEN_LOOP_END, GEN_LOOP_END_COARSE);
    uint32_t start = MIN(first, last), end = MAX(first, last);
    stretch part = {sample->index, start, MIN(from, to), MAX(from, to)};
    int mode = voice->region->generators[GEN_SAMPLE_MODE] & MODE_MASK;
    if (end < start + SHORTEST) {
        score_ignore(song, "the empty sample '%s'", sample->name);
        return NULL;
    }
    if (!(mode & MODE_LOOPS) || part.end < part.loop_start + SHORTEST)
        return add_stretch(maker, audio, sample->name, (stretch){sample->index, start, end, end});
    if (audio->had_stray_loop)
        score_ignore(song, "loop points outside the sample '%s'", sample->name);
    if (part.start >= part.end)
        part.start = part.loop_start;
    voice->record->leaves_loop = mode == MODE_LOOPS_UNTIL_RELEASE;
    if (voice->record->leaves_loop && end >= part.end + SHORTEST)
        voice->record->tail =
            add_stretch(maker, audio, sample->name, (stretch){sample->index, part.end, end, end});
    return add_stretch(maker, audio, sample->name, part);
}

// Until it has fallen by 20 dB.
static double loud_seconds(const score *song, const score_note *note, double held)
{
    static const double FALLEN = 0.1;
    return fmin(envelope_time_to_fall(&note->instrument.shape, FALLEN, held),
                score_seconds(song, note->end) - score_seconds(song, note->start));
}

// Nobody hears less, and notes that differ by less then make the same filter.
static double round_cutoff(double cents)
{
    static const double STEP = 25;
    return round(CLAMP(cents, -FILTER_OPEN_CENTS, 2 * FILTER_OPEN_CENTS) / STEP) * STEP + 0.0;
}

static void add_moves(tone_filter *filter, const score *song, const voice_record *record,
                      double seconds)
{
    double start = score_seconds(song, moment_at(record, 0)->state.tick), last = 0;
    for (unsigned i = 1; i < record->moments->len; i++) {
        const voice_moment *moment = moment_at(record, i);
        double time = score_seconds(song, moment->state.tick) - start;
        if (time < seconds && round_cutoff(moment->cutoff) != round_cutoff(moment[-1].cutoff))
            last = time;
    }
    if (!last)
        return;
    filter->move_seconds = last / (FILTER_MOVES - 2);
    for (unsigned i = 0, at = 0; i < FILTER_MOVES; i++) {
        while (at + 1 < record->moments->len &&
               score_seconds(song, moment_at(record, at + 1)->state.tick) - start <=
                   i * filter->move_seconds)
            at++;
        double moved = round_cutoff(moment_at(record, at)->cutoff - filter->cutoff);
        filter->moves[i] = (int16_t)moved;
    }
}

// A filter is the same for every length of note, so it cannot know when the key comes up.
static void list_unreleased(score *song, const instrument_sample *played, double held, double loud)
{
    static const double LEAST_SECONDS = 0.05, UNHEARD_DB = 2;
    const tone_filter *filter = &played->filter;
    if (!filter->sweep_cents || loud < held + LEAST_SECONDS)
        return;
    double time = (held + loud) / 2;
    tone_filter kept = tone_filter_at(filter, time), released = kept;
    released.cutoff += filter->sweep_cents * (envelope_modulation(&filter->sweep, time, held) -
                                              envelope_modulation(&filter->sweep, time, INFINITY));
    filtered_timbre wanted;
    timbre_filter(played->timbre, &released, 0, &wanted);
    if (timbre_distance(&wanted, &kept) > UNHEARD_DB)
        score_ignore(song, "the release of filter envelopes");
}

static tone_filter filter_of(const score *song, const soundfont_voice *voice,
                             const score_note *note)
{
    static const double PITCH_STEP = 10;
    const voice_record *record = voice->record;
    int own_cutoff = voice->region->generators[GEN_CUTOFF];
    const double *of = record->first.of;
    double cents = note_sample_cents(note, &moment_at(record, 0)->state);
    tone_filter filter = {
        .pitch = round(cents / PITCH_STEP) * PITCH_STEP + 0.0,
        .cutoff = own_cutoff + round_cutoff(moment_at(record, 0)->cutoff - own_cutoff),
        .resonance_db = round(voice_resonance_db(&record->first) * 2) / 2,
        .sweep_cents = round_cutoff(of[GEN_MOD_ENVELOPE_TO_CUTOFF]),
        .lfo_cents = round_cutoff(of[GEN_MOD_LFO_TO_CUTOFF]),
    };
    if (filter.sweep_cents)
        filter.sweep = record->sweep;
    if (filter.lfo_cents)
        filter.wobble = record->lfos[MOD_LFO];
    add_moves(&filter, song, record, loud_seconds(song, note, record->held));
    return filter;
}

void voice_apply_filter(voice_maker *maker, const soundfont_voice *voice)
{
    voice_record *record = voice->record;
    score_note *note = score_note_at(maker->song, voice->note);
    tone_filter filter = filter_of(maker->song, voice, note);
    instrument_sample *played = note->instrument.sample;
    double rate = played->rate * exp2(filter.pitch / 1200);
    double loud = loud_seconds(maker->song, note, record->held);
    if (!instrument_sample_loops(played))
        loud = fmin(loud, played->length / rate);
    if (!tone_filter_is_open(&filter)) {
        note->instrument.sample = played = sample_pool_filter(maker->pool, played, &filter);
        list_unreleased(maker->song, played, record->held, loud);
        tone_filter last = tone_filter_at(&filter, record->held);
        last.cutoff = round_cutoff(last.cutoff);
        if (record->tail)
            record->tail = sample_pool_filter(maker->pool, record->tail, &last);
    }
    played->loud_frames = fmax(played->loud_frames, loud * rate);
}

// When the note first reaches its loop's end with the key up.
static double seconds_to_leave(const score_note *note, const voice_record *record)
{
    const instrument_sample *played = note->instrument.sample;
    double rate = played->rate * exp2(note_sample_cents(note, &moment_at(record, 0)->state) / 1200);
    double loop = played->length - played->loop_start;
    return (played->length + ceil(fmax(0, record->held * rate - played->length) / loop) * loop) /
           rate;
}

void voice_leave_loop(voice_maker *maker, const soundfont_voice *voice, const envelope *shape)
{
    static const double FAINTEST = 0.01, SHORTEST_TAIL_SECONDS = 0.01;
    score *song = maker->song;
    const voice_record *record = voice->record;
    score_note *note = score_note_at(song, voice->note);
    double seconds = seconds_to_leave(note, record);
    double level = envelope_amplitude(shape, seconds, record->held);
    uint32_t tick = score_tick_at(song, score_seconds(song, note->start) + seconds);
    if (level < FAINTEST || tick >= note->end)
        return;
    score_note head = *note;
    note_cut(note, tick);
    if (!record->tail || record->tail->length / record->tail->rate < SHORTEST_TAIL_SECONDS)
        return;
    unsigned at = record->moments->len - 1;
    while (at && moment_at(record, at)->state.tick > tick)
        at--;
    note_state first = moment_at(record, at)->state;
    first = (note_state){tick, first.left * level, first.right * level, .pitch = first.pitch};
    head.instrument.sample = record->tail;
    head.instrument.shape = (envelope){.decay = shape->release, .release = shape->release};
    score_note *tail = score_add_note(song, head.instrument, &first);
    head.states = tail->states;
    head.start = tick;
    head.release = SCORE_NEVER;
    *tail = head;
}
