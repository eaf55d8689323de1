// Which songs share an instrument sample. A shared one must suit all their notes and all their
// banks' budgets, so songs that are never loaded together each keep their own.
#include "targets/sampled/song/kind.h"

// A sample, and the songs that play that copy of it.
typedef struct shared_sample {
    instrument_sample *kept;
    bank_set banks;
    struct shared_sample *joined_to; // NULL unless another has taken its place
    struct shared_sample *previous;  // of the same content
} shared_sample;

typedef struct sharing {
    bank_set partners[PROJECT_MOST_BANKS];
    GHashTable *by_sample;  // owns the shared_samples
    GHashTable *by_content; // the last of each
    GPtrArray *in_order;
} sharing;

static bank_set partners_of(const sharing *state, const bank_set *banks)
{
    bank_set partners = {0};
    EACH_BANK (bank, banks)
        bank_set_add_all(&partners, &state->partners[bank]);
    return partners;
}

// The earlier of the two is kept, and with it the first song's name for the sample.
static void join(shared_sample *earlier, shared_sample *later)
{
    instrument_sample_absorb(earlier->kept, later->kept);
    bank_set_add_all(&earlier->banks, &later->banks);
    later->joined_to = earlier;
}

static void add_sample(sharing *state, instrument_sample *played, const bank_set *banks)
{
    shared_sample *added = g_new(shared_sample, 1);
    *added = (shared_sample){played, *banks,
                             .previous = g_hash_table_lookup(state->by_content, played->content)};
    g_hash_table_insert(state->by_sample, played, added);
    g_hash_table_insert(state->by_content, (void *)played->content, added);
    g_ptr_array_add(state->in_order, added);
    bank_set partners = partners_of(state, banks);
    for (shared_sample *other = added->previous; other; other = other->previous) {
        if (!other->joined_to && bank_set_meets(&other->banks, &partners)) {
            join(other, added);
            added = other;
        }
    }
}

static void add_song(sharing *state, const compiled_song *song)
{
    for (unsigned i = 0; i < song->music->notes->len; i++) {
        instrument_sample *played = score_note_at(song->music, i)->instrument.sample;
        if (!g_hash_table_contains(state->by_sample, played))
            add_sample(state, played, &song->sound->banks);
    }
}

static void give_shared_samples(const sharing *state, const compiled_song *song)
{
    for (unsigned i = 0; i < song->music->notes->len; i++) {
        instrument *played = &score_note_at(song->music, i)->instrument;
        const shared_sample *shared = g_hash_table_lookup(state->by_sample, played->sample);
        while (shared->joined_to)
            shared = shared->joined_to;
        played->sample = shared->kept;
    }
}

static double mean_energy_beside(const sharing *state, const compiled_song *song)
{
    bank_set partners = partners_of(state, &song->sound->banks);
    double sum = 0;
    unsigned count = 0;
    for (unsigned i = 0; i < state->in_order->len; i++) {
        const shared_sample *each = state->in_order->pdata[i];
        if (!each->joined_to && bank_set_meets(&each->banks, &partners)) {
            sum += each->kept->energy;
            count++;
        }
    }
    return sum / MAX(count, 1);
}

void songs_share_samples(const sampled_build *build)
{
    const GPtrArray *songs = songs_of(build)->songs;
    g_autoptr(GHashTable) by_sample = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) by_content = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) in_order = g_ptr_array_new();
    sharing state = {.by_sample = by_sample, .by_content = by_content, .in_order = in_order};
    add_partners(build->sets, state.partners);
    for (unsigned i = 0; i < songs->len; i++)
        add_song(&state, songs->pdata[i]);
    for (unsigned i = 0; i < songs->len; i++) {
        compiled_song *song = songs->pdata[i];
        give_shared_samples(&state, song);
        song->mean_energy = mean_energy_beside(&state, song);
    }
}
