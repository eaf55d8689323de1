// Gives each set of banks' instruments as many different filters as it has room for.
#include "music/filter_sharing.h"
#include "targets/sampled/song/kind.h"

#include <math.h>

static void add_samples(GPtrArray *samples, const score *music)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < music->notes->len; i++)
        if (g_hash_table_add(seen, score_note_at(music, i)->instrument.sample))
            g_ptr_array_add(samples, score_note_at(music, i)->instrument.sample);
}

static void list_error(score *music)
{
    static const double UNHEARD_DB = 1;
    double worst = 0;
    for (unsigned i = 0; i < music->notes->len; i++)
        worst = fmax(worst, score_note_at(music, i)->instrument.sample->filter_error_db);
    if (worst > UNHEARD_DB)
        score_ignore(music, "up to %.0f dB of its filters' detail", ceil(worst));
}

void songs_settle_filters(const sampled_build *build)
{
    static const double RAM_SHARE = 0.6, FRAMES_A_BYTE = 1.75; // in the SPU's ADPCM
    filter_budget budget = {build->machine->ram_bytes * RAM_SHARE * FRAMES_A_BYTE,
                            build->machine->songs->most_frames};
    const GPtrArray *songs = songs_of(build)->songs;
    for (unsigned set = 0; set < build->sets->len; set++) {
        g_autoptr(GPtrArray) samples = g_ptr_array_new();
        for (unsigned i = 0; i < songs->len; i++) {
            const compiled_song *song = songs->pdata[i];
            if (bank_set_meets(&song->sound->banks, &g_array_index(build->sets, bank_set, set)))
                add_samples(samples, song->music);
        }
        share_filters(samples, budget);
    }
    for (unsigned i = 0; i < songs->len; i++)
        list_error(((compiled_song *)songs->pdata[i])->music);
}
