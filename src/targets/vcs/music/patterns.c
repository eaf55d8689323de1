// Stores each run of notes the first time that it comes, and then divides the lines into runs of
// what is stored. That is done several times over, each favouring the patterns that the last
// shared.
#include "targets/vcs/music/patterns.h"

#include <math.h>
#include <string.h>

enum { MOST_STORED = 2 * VCS_ROM_SIZE, CHAINS = 1021, PASSES = 4, NONE = -1 };
static const double PATTERN_BYTES = 2.5;

// A stretch of a line within which patterns may start and end freely.
typedef struct section {
    const vcs_stored_note *notes;
    unsigned length, line, first_note;
    vcs_pattern *longest; // for each note, the longest run of stored notes that plays on from it
    GArray *calls;        // unsigned, indexes of `candidates`
} section;

typedef struct candidate {
    vcs_pattern pattern;
    const vcs_stored_note *notes; // as they are played
    unsigned uses, last_uses;
    int next; // in its chain
} candidate;

typedef struct finder {
    unsigned first_drum;
    GArray *sections, *candidates, *stored;
    int latest_stored[CHAINS], earlier_stored[MOST_STORED]; // chains of pairs of notes
    int latest_candidate[CHAINS];
} finder;

static section *section_at(const finder *find, unsigned index)
{
    return &g_array_index(find->sections, section, index);
}

static candidate *candidate_at(const finder *find, unsigned index)
{
    return &g_array_index(find->candidates, candidate, index);
}

static unsigned chain_of(vcs_stored_note note)
{
    return (note.shape * VCS_TABLE_SIZE + note.pitch) % CHAINS;
}

// Pairs of notes that one transposition makes equal are in one chain.
static unsigned pair_chain_of(const finder *find, const vcs_stored_note *pair)
{
    bool first_moves = pair[0].pitch < find->first_drum;
    vcs_stored_note first = {pair[0].shape, first_moves ? 0 : pair[0].pitch}, second = pair[1];
    if (second.pitch < find->first_drum)
        second.pitch = first_moves ? (uint8_t)(second.pitch - pair[0].pitch) : 0;
    return (chain_of(first) * VCS_TABLE_SIZE + chain_of(second)) % CHAINS;
}

static void clear_section(void *data)
{
    section *part = data;
    g_free(part->longest);
    g_array_unref(part->calls);
}

void vcs_patterns_free(vcs_patterns *patterns)
{
    g_array_unref(patterns->stored);
    g_array_unref(patterns->patterns);
    g_array_unref(patterns->orders);
    g_byte_array_unref(patterns->leaps);
    g_array_unref(patterns->first_orders);
    g_free(patterns);
}

static void add_sections(finder *find, const vcs_line *line, const GArray *stored, unsigned index)
{
    for (unsigned start = 0, end; start < stored->len; start = end) {
        for (end = start + 1; end < stored->len && !vcs_note_at(line, end)->starts_section;)
            end++;
        section part = {&g_array_index(stored, vcs_stored_note, start),
                        end - start,
                        index,
                        start,
                        g_new(vcs_pattern, end - start),
                        g_array_new(false, false, sizeof(unsigned))};
        g_array_append_val(find->sections, part);
    }
}

static vcs_pattern match_from(const finder *find, unsigned start, const vcs_stored_note *notes,
                              unsigned most)
{
    const vcs_stored_note *stored = &g_array_index(find->stored, vcs_stored_note, start);
    vcs_pattern match = {.start = start};
    bool has_pitch = false;
    for (most = MIN(most, find->stored->len - start); match.length < most; match.length++) {
        vcs_stored_note have = stored[match.length], want = notes[match.length];
        bool moves = have.pitch < find->first_drum;
        uint8_t interval = (uint8_t)(want.pitch - have.pitch);
        if (have.shape != want.shape ||
            (moves ? has_pitch && interval != match.transposition : interval))
            break;
        match.transposition = moves ? interval : match.transposition;
        has_pitch |= moves;
    }
    return match;
}

// Of equals, the earliest, so that later copies may fall out of use.
static vcs_pattern longest_match(const finder *find, const section *part, unsigned at)
{
    unsigned most = MIN(part->length - at, VCS_LONGEST_PATTERN);
    vcs_pattern best = {0};
    for (int i = most > 1 ? find->latest_stored[pair_chain_of(find, part->notes + at)] : NONE;
         i != NONE; i = find->earlier_stored[i]) {
        vcs_pattern match = match_from(find, (unsigned)i, part->notes + at, most);
        if (match.length >= best.length)
            best = match;
    }
    for (unsigned i = 0; best.length == 0 && i < find->stored->len; i++)
        best = match_from(find, i, part->notes + at, 1);
    return best;
}

static void store(finder *find, vcs_stored_note note)
{
    if (g_array_append_val(find->stored, note)->len == 1)
        return;
    unsigned pair = find->stored->len - 2;
    int *latest = &find->latest_stored[pair_chain_of(
        find, &g_array_index(find->stored, vcs_stored_note, pair))];
    find->earlier_stored[pair] = *latest;
    *latest = (int)pair;
}

static bool store_new_notes(finder *find, const section *part, unsigned shortest_repeat)
{
    for (unsigned at = 0; at < part->length;) {
        unsigned length = longest_match(find, part, at).length;
        if (length >= shortest_repeat || at + length == part->length) {
            at += length;
            continue;
        }
        if (find->stored->len == MOST_STORED)
            return false;
        store(find, part->notes[at++]);
    }
    return true;
}

static bool plays(const candidate *known, const vcs_stored_note *notes, unsigned most)
{
    return known->pattern.length <= most && known->notes->pitch == notes->pitch &&
           memcmp(known->notes, notes, known->pattern.length * sizeof *notes) == 0;
}

static unsigned candidate_for(finder *find, const vcs_stored_note *notes, vcs_pattern pattern)
{
    int *latest = &find->latest_candidate[chain_of(*notes)];
    for (int i = *latest; i != NONE; i = candidate_at(find, (unsigned)i)->next) {
        const candidate *known = candidate_at(find, (unsigned)i);
        if (known->pattern.length == pattern.length && plays(known, notes, pattern.length))
            return (unsigned)i;
    }
    g_array_append_vals(find->candidates, &(candidate){pattern, notes, .next = *latest}, 1);
    return (unsigned)(*latest = (int)find->candidates->len - 1);
}

// The length of the best pattern to start at a note, given the price of the rest from each later
// one.
static unsigned choose_length(const finder *find, const section *part, unsigned at, double *prices)
{
    unsigned best = 0;
    prices[at] = INFINITY;
    for (unsigned length = part->longest[at].length; length > 0; length--) {
        if (1 + PATTERN_BYTES + prices[at + length] < prices[at]) {
            prices[at] = 1 + PATTERN_BYTES + prices[at + length];
            best = length;
        }
    }
    for (int i = find->latest_candidate[chain_of(part->notes[at])]; i != NONE;) {
        const candidate *known = candidate_at(find, (unsigned)i);
        i = known->next;
        unsigned sharers = MAX(known->last_uses, known->uses + 1);
        if (!plays(known, part->notes + at, part->length - at))
            continue;
        double price = 1 + PATTERN_BYTES / sharers + prices[at + known->pattern.length];
        if (price < prices[at]) {
            prices[at] = price;
            best = known->pattern.length;
        }
    }
    return best;
}

static void divide(finder *find, section *part)
{
    g_autofree double *prices = g_new0(double, part->length + 1);
    g_autofree unsigned *lengths = g_new0(unsigned, part->length);
    for (unsigned at = part->length; at-- > 0;)
        lengths[at] = choose_length(find, part, at, prices);
    g_array_set_size(part->calls, 0);
    for (unsigned at = 0; at < part->length; at += lengths[at]) {
        vcs_pattern pattern = part->longest[at];
        pattern.length = lengths[at];
        unsigned index = candidate_for(find, part->notes + at, pattern);
        candidate_at(find, index)->uses++;
        g_array_append_val(part->calls, index);
    }
}

static void divide_all(finder *find)
{
    for (unsigned i = 0; i < find->sections->len; i++) {
        section *part = section_at(find, i);
        for (unsigned at = 0; at < part->length; at++)
            part->longest[at] = longest_match(find, part, at);
    }
    for (int pass = 0; pass < PASSES; pass++) {
        for (unsigned i = 0; i < find->candidates->len; i++) {
            candidate *known = candidate_at(find, i);
            known->last_uses = known->uses;
            known->uses = 0;
        }
        for (unsigned i = 0; i < find->sections->len; i++)
            divide(find, section_at(find, i));
    }
}

// Keeps the patterns that are called and the notes that they play. `numbers` is by candidate.
static void keep_used(const finder *find, vcs_patterns *result, unsigned *numbers)
{
    g_autofree unsigned *places = g_new0(unsigned, find->stored->len);
    for (unsigned i = 0; i < find->candidates->len; i++) {
        const candidate *known = candidate_at(find, i);
        for (unsigned k = 0; known->uses && k < known->pattern.length; k++)
            places[known->pattern.start + k] = true;
    }
    for (unsigned i = 0; i < find->stored->len; i++) {
        if (places[i]) {
            places[i] = result->stored->len;
            g_array_append_val(result->stored, g_array_index(find->stored, vcs_stored_note, i));
        }
    }
    for (unsigned i = 0; i < find->candidates->len; i++) {
        vcs_pattern pattern = candidate_at(find, i)->pattern;
        pattern.start = places[pattern.start];
        if (candidate_at(find, i)->uses)
            numbers[i] = g_array_append_val(result->patterns, pattern)->len;
    }
}

static void add_order_list(const finder *find, const vcs_line *line, unsigned index,
                           const unsigned *numbers, vcs_patterns *result)
{
    GArray *orders = result->orders;
    unsigned ending[2] = {0};
    g_array_index(result->first_orders, unsigned, index) = orders->len + 1;
    for (unsigned i = 0; i < find->sections->len; i++) {
        const section *part = section_at(find, i);
        if (part->line == index && (int)part->first_note == line->loop_note)
            ending[1] = orders->len + 1;
        for (unsigned k = 0; part->line == index && k < part->calls->len; k++) {
            g_array_append_val(orders, numbers[g_array_index(part->calls, unsigned, k)]);
            while (line->channel == 0 && result->leaps->len < orders->len)
                g_byte_array_append(result->leaps, &vcs_note_at(line, part->first_note)->leap, 1);
        }
    }
    g_array_append_vals(orders, ending, G_N_ELEMENTS(ending));
}

static vcs_patterns *gather(const finder *find, const vcs_notes *notes)
{
    vcs_patterns *result = g_new(vcs_patterns, 1);
    *result = (vcs_patterns){
        .stored = g_array_new(false, false, sizeof(vcs_stored_note)),
        .patterns = g_array_new(false, false, sizeof(vcs_pattern)),
        .orders = g_array_new(false, false, sizeof(unsigned)),
        .leaps = g_byte_array_new(),
        .first_orders = g_array_new(false, false, sizeof(unsigned)),
    };
    g_array_set_size(result->first_orders, notes->lines->len);
    g_autofree unsigned *numbers = g_new0(unsigned, find->candidates->len);
    keep_used(find, result, numbers);
    // Channel 0's lists come first, since only they need leaps.
    for (unsigned channel = 0; channel < TIA_CHANNELS; channel++) {
        for (unsigned i = 0; i < notes->lines->len; i++) {
            if (vcs_line_at(notes, i)->channel == channel)
                add_order_list(find, vcs_line_at(notes, i), i, numbers, result);
        }
    }
    return result;
}

vcs_patterns *vcs_patterns_new(const vcs_notes *notes, const vcs_scale *scale,
                               unsigned shortest_repeat)
{
    g_autoptr(GArray) sections = g_array_new(false, false, sizeof(section));
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(candidate));
    g_autoptr(GArray) stored = g_array_new(false, false, sizeof(vcs_stored_note));
    g_array_set_clear_func(sections, clear_section);
    g_autofree finder *find = g_new(finder, 1);
    *find = (finder){scale->first_drum, sections, candidates, .stored = stored};
    for (unsigned chain = 0; chain < CHAINS; chain++)
        find->latest_stored[chain] = find->latest_candidate[chain] = NONE;
    for (unsigned i = 0; i < notes->lines->len; i++)
        add_sections(find, vcs_line_at(notes, i), scale->lines->pdata[i], i);
    for (unsigned i = 0; i < sections->len; i++) {
        if (!store_new_notes(find, section_at(find, i), shortest_repeat))
            return NULL;
    }
    divide_all(find);
    return gather(find, notes);
}
