#include "base/bytes.h"
#include "targets/sampled/song/changes.h"
#include "targets/sampled/song/kind.h"

#include <math.h>

// Numbers each different patch or tone, in order of arrival.
typedef struct record_table {
    GHashTable *numbers;
    GByteArray *bytes;
} record_table;

typedef struct writer {
    const score *song;
    const slot_plan *plan;
    double cents; // by which to transpose it
    const sampled_song_chip *chip;
    GHashTable *stored, *envelopes; // see sequence_write()
    timeline *events;
    change_writer *changes;
    slot_state *at_loop_end; // of each note in the plan
    GHashTable *spans;       // from an envelope to the highest span_class() of its notes
    record_table patches, tones;
    double loudest; // the highest gain of any note
} writer;

static uint32_t record_number(record_table *table, const void *record, size_t size)
{
    g_autoptr(GBytes) key = g_bytes_new(record, size);
    void *known;
    if (g_hash_table_lookup_extended(table->numbers, key, NULL, &known))
        return GPOINTER_TO_UINT(known);
    uint32_t number = g_hash_table_size(table->numbers);
    g_hash_table_insert(table->numbers, g_steal_pointer(&key), GUINT_TO_POINTER(number));
    append_data(table->bytes, record, size);
    return number;
}

static const stored_sample *stored_of(const writer *out, const score_note *note)
{
    return g_hash_table_lookup(out->stored, note->instrument.sample);
}

static double gain_of(const writer *out, const score_note *note, const note_state *state)
{
    return fmax(state->left, state->right) * stored_of(out, note)->gain;
}

static note_scale scale_of(const writer *out, const score_note *note)
{
    const stored_sample *stored = stored_of(out, note);
    return (note_scale){stored->gain / out->loudest, out->cents - stored->cents};
}

// How long a note is held: class N is up to 2^N quarters of a second. The classes are coarse so
// that songs can share their fitted envelopes.
static unsigned span_class(const score *song, const score_note *note)
{
    enum { LONGEST = 5 };
    double held =
        score_seconds(song, MIN(note->release, note->end)) - score_seconds(song, note->start);
    return (unsigned)CLAMP(ceil(log2(held * 4)), 0, LONGEST);
}

static void survey_notes(writer *out)
{
    for (unsigned i = 0; i < out->plan->notes->len; i++) {
        const score_note *note = slot_plan_note(out->plan, i)->note;
        for (unsigned k = 0; k < note->states->len; k++)
            out->loudest = fmax(out->loudest, gain_of(out, note, note_state_at(note, k)));
        GBytes *key = g_bytes_new_static(&note->instrument.shape, sizeof note->instrument.shape);
        unsigned longest = GPOINTER_TO_UINT(g_hash_table_lookup(out->spans, key));
        longest = MAX(longest, span_class(out->song, note));
        g_hash_table_insert(out->spans, key, GUINT_TO_POINTER(longest));
    }
}

static uint32_t envelope_word(const writer *out, const envelope *shape)
{
    g_autoptr(GBytes) shape_key = g_bytes_new_static(shape, sizeof *shape);
    struct {
        envelope shape;
        double span;
    } wanted = {*shape, ldexp(0.25, GPOINTER_TO_INT(g_hash_table_lookup(out->spans, shape_key)))};
    g_autoptr(GBytes) key = g_bytes_new(&wanted, sizeof wanted);
    void *word;
    if (!g_hash_table_lookup_extended(out->envelopes, key, NULL, &word)) {
        word = GUINT_TO_POINTER(out->chip->fit_envelope(shape, wanted.span));
        g_hash_table_insert(out->envelopes, g_steal_pointer(&key), word);
    }
    return GPOINTER_TO_UINT(word);
}

static uint32_t tone_number(writer *out, const score_note *note, const slot_state *first)
{
    static const double LATER = 2, STILL_THERE = 0.25;
    const instrument *played = &note->instrument;
    double later = envelope_amplitude(&played->shape, played->shape.attack + LATER, INFINITY);
    song_patch patch = {
        .sample = stored_of(out, note)->sample,
        .envelope = envelope_word(out, &played->shape),
        .vibrato_step = (uint32_t)lround(
            ldexp(played->vibrato_hertz * SONG_TIME_UNIT, SONG_VIBRATO_PHASE_BITS)),
        .vibrato_delay = (uint32_t)lround(played->vibrato_delay / SONG_TIME_UNIT),
        .sustains = instrument_sample_loops(played->sample) && later > STILL_THERE,
    };
    uint32_t patch_number = record_number(&out->patches, &patch, sizeof patch);
    song_tone tone = {
        .pitch_and_patch =
            (int32_t)((uint32_t)first->lanes[LANE_PITCH] << SONG_PATCH_BITS | patch_number),
        .pan = first->lanes[LANE_PAN],
        .track = note->track,
        .reverb = lround(note->reverb * UINT8_MAX),
        .vibrato = first->vibrato,
    };
    return record_number(&out->tones, &tone, sizeof tone);
}

static void add_ending(const writer *out, const note_route *to, uint32_t tick, unsigned op)
{
    if (tick < to->from || tick > to->until)
        return;
    GByteArray *bytes = timeline_add(out->events, tick - to->moved_back, RANK_ENDING);
    if (op == SONG_DAMP)
        append_u8(bytes, op);
    append_u8(bytes, op == SONG_DAMP ? to->slot : op + to->slot);
}

static void add_release(const writer *out, const score_note *note, const note_route *to)
{
    if (note->release < to->until)
        add_ending(out, to, note->release, SONG_RELEASE);
}

// A slot keeps its voice if its next note comes soon.
static void end_note(const writer *out, const placed_note *placed, const note_route *to)
{
    static const double SOON_SECONDS = 1;
    const score *song = out->song;
    double idle = score_seconds(song, placed->slot_reused) - score_seconds(song, placed->end);
    bool is_last_of_pass = placed->end < song->loop_end && placed->slot_reused >= song->loop_end;
    if (idle > SOON_SECONDS || is_last_of_pass)
        add_ending(out, to, placed->end, SONG_FREE);
    else if (idle > 0 && placed->is_cut)
        add_ending(out, to, placed->end, SONG_DAMP);
}

static uint32_t end_in_last_pass(const score *song, const placed_note *placed)
{
    return song->is_cut_at_end ? MIN(placed->end, song->length) : placed->end;
}

static void add_note(writer *out, const placed_note *placed)
{
    const score_note *note = placed->note;
    slot_state first = slot_state_of(note, note_state_at(note, 0), scale_of(out, note));
    uint32_t tone = tone_number(out, note, &first);
    GByteArray *bytes = timeline_add(out->events, note->start, RANK_NOTE);
    append_u8(bytes, SONG_NOTE + placed->slot);
    append_number(bytes, tone);
    append_u8(bytes, (uint32_t)first.lanes[LANE_LEVEL]);
    placed_note last_pass = *placed;
    last_pass.end = end_in_last_pass(out->song, placed);
    note_route own = {.slot = placed->slot, .from = note->start, .until = last_pass.end};
    add_release(out, note, &own);
    end_note(out, &last_pass, &own);
}

// No curve runs across the loop's end, where its note may move to another slot.
static void add_changes(writer *out, const placed_note *placed)
{
    const score_note *note = placed->note;
    note_scale scale = scale_of(out, note);
    uint32_t end = end_in_last_pass(out->song, placed);
    uint32_t middle = CLAMP(out->song->loop_end, note->start, end);
    slot_state *held = &out->at_loop_end[placed - slot_plan_note(out->plan, 0)];
    *held =
        changes_add(out->changes, note, scale, (note_route){placed->slot, note->start, middle, 0},
                    slot_state_of(note, note_state_at(note, 0), scale));
    if (middle < end)
        changes_add(out->changes, note, scale, (note_route){placed->slot, middle, end, 0}, *held);
}

static int busiest_first(const void *a, const void *b)
{
    const placed_note *first = *(const placed_note *const *)a;
    const placed_note *second = *(const placed_note *const *)b;
    return (int)second->note->states->len - (int)first->note->states->len;
}

static void add_all_changes(writer *out)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new();
    for (unsigned i = 0; i < out->plan->notes->len; i++)
        g_ptr_array_add(notes, slot_plan_note(out->plan, i));
    g_ptr_array_sort(notes, busiest_first);
    for (unsigned i = 0; i < notes->len; i++)
        add_changes(out, notes->pdata[i]);
}

// A note that still sounds at the loop's end moves to a spare slot, out of the next pass's way. Its
// remaining events go at the loop's start; on the first pass that slot is empty, so they do
// nothing.
static void add_loop(const writer *out, song_header *header)
{
    const score *song = out->song;
    uint32_t length = song->loop_end - song->loop_start;
    g_autoptr(GByteArray) jump = g_byte_array_new();
    for (unsigned i = 0; i < out->plan->notes->len; i++) {
        const placed_note *placed = slot_plan_note(out->plan, i);
        if (placed->note->start >= song->loop_end || placed->end < song->loop_end)
            continue;
        if (placed->end == song->loop_end || header->slot_count == SONG_MOST_SLOTS) {
            append_u8(jump, SONG_FREE + placed->slot);
            continue;
        }
        note_route spare = {header->slot_count++, song->loop_end,
                            MIN(placed->end, song->loop_end + length - 1), length};
        append_u8(jump, SONG_MOVE);
        append_u8(jump, placed->slot);
        append_u8(jump, spare.slot);
        changes_add(out->changes, placed->note, scale_of(out, placed->note), spare,
                    out->at_loop_end[i]);
        add_release(out, placed->note, &spare);
        add_ending(out, &spare, spare.until, SONG_FREE);
    }
    append_u8(jump, SONG_JUMP);
    header->loop_time = (uint32_t)lround(score_seconds(song, song->loop_start) / SONG_TIME_UNIT);
    timeline_add(out->events, song->loop_start, RANK_LOOP_START);
    GByteArray *bytes = timeline_add(out->events, song->loop_end, RANK_LOOP_END);
    append_u8(bytes, SONG_LOOP);
    append_number(bytes, jump->len);
    append_data(bytes, jump->data, jump->len);
}

static void add_tempo(const writer *out, uint32_t tick, double tick_seconds)
{
    uint64_t scaled = (uint64_t)llround(ldexp(tick_seconds * 1e6, SONG_TICK_FRACTION_BITS));
    GByteArray *bytes = timeline_add(out->events, tick, RANK_TIME);
    append_u8(bytes, SONG_TEMPO);
    append_number(bytes, (uint32_t)(scaled >> SONG_TICK_FRACTION_BITS));
    append_number(bytes, (uint32_t)scaled & ((1U << SONG_TICK_FRACTION_BITS) - 1));
}

static void add_tempos(const writer *out)
{
    const score *song = out->song;
    for (unsigned i = 0; i < song->tempos->len; i++) {
        const score_tempo *tempo = &g_array_index(song->tempos, score_tempo, i);
        add_tempo(out, tempo->tick, tempo->tick_seconds);
        if (tempo->tick < song->loop_start && i + 1 < song->tempos->len &&
            tempo[1].tick > song->loop_start)
            add_tempo(out, song->loop_start, tempo->tick_seconds);
    }
}

static void add_cues(const writer *out, song_header *header)
{
    static const uint8_t OPS[] = {
        [CUE_BAR] = SONG_BAR, [CUE_BEAT] = SONG_BEAT, [CUE_MARKER] = SONG_MARKER};
    for (unsigned i = 0; i < out->song->cues->len; i++) {
        const score_cue *cue = &g_array_index(out->song->cues, score_cue, i);
        GByteArray *bytes = timeline_add(out->events, cue->tick, RANK_TIME);
        append_u8(bytes, OPS[cue->kind]);
        if (cue->kind == CUE_MARKER)
            append_number(bytes, cue->marker);
        else if (cue->tick < out->song->loop_start)
            header->loop_place =
                cue->kind == CUE_BAR ? song_next_bar(header->loop_place) : header->loop_place + 1;
    }
}

// Returns the tick at which the song ends.
static uint32_t add_events(writer *out, song_header *header)
{
    uint32_t end = out->song->length;
    add_tempos(out);
    add_cues(out, header);
    for (unsigned i = 0; i < out->plan->notes->len; i++) {
        add_note(out, slot_plan_note(out->plan, i));
        end = MAX(end, end_in_last_pass(out->song, slot_plan_note(out->plan, i)));
    }
    add_all_changes(out);
    if (out->song->loop_start < out->song->loop_end)
        add_loop(out, header);
    changes_finish(out->changes);
    append_u8(timeline_add(out->events, out->song->length, RANK_TIME), SONG_CLOSE);
    append_u8(timeline_add(out->events, end, RANK_END), SONG_END);
    return end;
}

// Whether its notes change more often than the driver can pass that on to the chip.
static bool is_crowded(const compiled_song *song, const sampled_song_chip *chip)
{
    double changes = 0;
    for (unsigned i = 0; i < song->plan.notes->len; i++) {
        const placed_note *placed = slot_plan_note(&song->plan, i);
        for (unsigned k = 1; k < placed->note->states->len; k++)
            changes += note_state_at(placed->note, k)->tick < placed->end;
    }
    return chip->changes_a_second &&
           changes > chip->changes_a_second * score_seconds(song->music, song->music->length);
}

bool sequence_write(compiled_song *song, const sampled_song_chip *chip, GHashTable *stored,
                    GHashTable *envelopes)
{
    g_autoptr(timeline) events = timeline_new(song->music, chip->note_start_seconds);
    g_autoptr(change_writer) changes =
        change_writer_new(song->music, events, is_crowded(song, chip));
    g_autofree slot_state *at_loop_end = g_new0(slot_state, song->plan.notes->len);
    g_autoptr(GHashTable) spans = bytes_table_new();
    g_autoptr(GHashTable) patch_numbers = bytes_table_new();
    g_autoptr(GHashTable) tone_numbers = bytes_table_new();
    g_autoptr(GByteArray) patches = g_byte_array_new();
    g_autoptr(GByteArray) tones = g_byte_array_new();
    writer out = {song->music,
                  &song->plan,
                  song->sound->cents,
                  chip,
                  stored,
                  envelopes,
                  events,
                  changes,
                  at_loop_end,
                  spans,
                  .patches = {patch_numbers, patches},
                  .tones = {tone_numbers, tones}};
    survey_notes(&out);
    song->loudest = out.loudest;
    song_header header = {.slot_count = song->plan.slot_count};
    song->end = add_events(&out, &header);
    g_autoptr(GByteArray) event_bytes = timeline_write(events, &header);
    header.patch_count = g_hash_table_size(patch_numbers);
    header.tone_count = g_hash_table_size(tone_numbers);

    GByteArray *data = song->sound->data;
    append_data(data, &header, sizeof header);
    append_data(data, patches->data, patches->len);
    append_data(data, tones->data, tones->len);
    append_data(data, event_bytes->data, event_bytes->len);
    append_padding(data, sizeof(uint32_t));
    append_le32(data, 0);
    return header.patch_count <= SONG_MOST_PATCHES;
}
