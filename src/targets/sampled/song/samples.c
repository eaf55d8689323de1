// Hands the songs' instrument samples to the encoder, and turns each score into a sequence.
#include "base/bytes.h"
#include "engine/song_format.h"
#include "targets/sampled/song/kind.h"

#include <math.h>

// The same for all songs, which keeps their balance. A loud one then peaks as a recording would.
static const double NOTE_GAIN = 0.6;

static const double LOOP_FITTING_MARGIN = 0.95;

// An instrument sample as a clip. All the songs that play it share it.
typedef struct prepared_sample {
    const clip *audio;
    double cents; // how far the clip's rate is above the sample's own
    double gain, most_rate, weight;
} prepared_sample;

typedef struct song_compiler {
    sampled_build *build;
    GHashTable *prepared; // from instrument_sample to prepared_sample
    GHashTable *envelopes;
} song_compiler;

// The highest rate at which the chip can play the sample's highest note in this song.
static double playable_rate(const compiled_song *song, const instrument_sample *played,
                            const prepared_sample *made)
{
    static const double FASTEST_HERTZ = 176000;
    double fastest = song->recipe.rate_limit;
    if (!fastest)
        fastest = FASTEST_HERTZ / exp2(sampled_highest_cents(song->sound) / 1200);
    return fastest * LOOP_FITTING_MARGIN / exp2((played->highest_cents - made->cents) / 1200);
}

static double countable_rate(const song_compiler *compiler, const prepared_sample *made)
{
    uint32_t most_frames = compiler->build->machine->songs->most_frames;
    return most_frames ? most_frames * LOOP_FITTING_MARGIN * made->audio->rate / made->audio->frames
                       : INFINITY;
}

// The highest rate that adds any treble, and at which the sample is not too long for the chip.
static double most_rate_of(const song_compiler *compiler, const compiled_song *song,
                           const instrument_sample *played, const prepared_sample *made)
{
    double rate = fmin(SAMPLE_OUTPUT_RATE, made->audio->rate);
    double seconds = made->audio->frames / made->audio->rate;
    double countable = countable_rate(compiler, made);
    if (countable >= rate)
        return rate;
    static const double UNHEARD_SHARE = 0.8;
    double needed = fmin(fmin(rate, playable_rate(song, played, made)), SAMPLE_OUTPUT_RATE / 2.0);
    if (countable < needed * UNHEARD_SHARE)
        report_warning(compiler->build->diag, song->at,
                       "the instrument sample '%s' lasts %.1f s, so the %s can hold it only "
                       "at %.0f Hz; shorten or loop it to keep its treble",
                       played->name, seconds, MACHINE_TITLES[compiler->build->out->target->id],
                       countable);
    return countable;
}

// The clip's rate is that of its typical note, so that `fit: auto` judges it as it will be heard.
static const prepared_sample *prepare(song_compiler *compiler, const compiled_song *song,
                                      const instrument_sample *played)
{
    static const double LOWEST_HERTZ = 4000, LEAST_WEIGHT = 0.1, MOST_WEIGHT = 4;
    prepared_sample *made = g_hash_table_lookup(compiler->prepared, played);
    if (made)
        return made;
    double gain;
    clip *audio = instrument_sample_render(played, &gain);
    // Blocks that are kept cannot be brought down to a rate that a bank can hold.
    audio->rate =
        CLAMP(audio->rate, LOWEST_HERTZ, played->spu_blocks ? played->rate : CLIP_MOST_RATE);
    made = g_new(prepared_sample, 1);
    *made = (prepared_sample){
        .audio = sampled_keep_clip(compiler->build, audio),
        .cents = 1200 * log2(audio->rate / played->rate),
        .gain = gain,
        .weight = CLAMP(sqrt(played->energy / song->mean_energy), LEAST_WEIGHT, MOST_WEIGHT),
    };
    made->most_rate = most_rate_of(compiler, song, played, made);
    g_hash_table_insert(compiler->prepared, (void *)played, made);
    return made;
}

// A VAB's blocks go to the SPU as they are, unless a note would be too high for it or the song asks
// for a lower rate.
static bool keep_blocks(const compiled_song *song, const instrument_sample *played,
                        const prepared_sample *made, sample_recipe *recipe)
{
    static const double HIGHEST_CENTS = 2400.5;
    if (!played->spu_blocks || recipe->codec != SAMPLE_SPU ||
        (song->recipe.rate && song->recipe.rate < made->audio->rate))
        return false;
    if (played->highest_cents + sampled_highest_cents(song->sound) > HIGHEST_CENTS) {
        score_ignore(song->music, "the ADPCM of %s, encoded again to reach its highest note",
                     played->name);
        return false;
    }
    recipe->spu_blocks = played->spu_blocks;
    recipe->rate = recipe->most_rate = 0;
    return true;
}

// Adds a use of each sample that the song plays, and returns their stored_samples.
static GHashTable *add_instruments(song_compiler *compiler, const compiled_song *song)
{
    GHashTable *stored = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (unsigned i = 0; i < song->plan.notes->len; i++) {
        instrument_sample *played = slot_plan_note(&song->plan, i)->note->instrument.sample;
        if (g_hash_table_contains(stored, played))
            continue;
        const prepared_sample *made = prepare(compiler, song, played);
        sample_recipe recipe = song->recipe;
        recipe.clip = made->audio;
        recipe.most_rate = fmin(made->most_rate, playable_rate(song, played, made));
        recipe.rate =
            recipe.rate ? fmax(fmin(recipe.rate, recipe.most_rate), SAMPLE_LEAST_RATE) : 0;
        recipe.rate_limit = 0; // `most_rate` already allows for it
        recipe.least_rate = compiler->build->machine->songs->slowest_hertz *
                            exp2((made->cents - played->lowest_cents) / 1200);
        recipe.fit_weight = made->weight;
        double gain = keep_blocks(song, played, made, &recipe) ? 1 : made->gain;
        sampled_use use = {
            .encoding = sampled_add_encoding(compiler->build, &recipe, song->at, played->name),
            .is_resident = true,
        };
        if (!recipe.rate && !recipe.spu_blocks)
            g_array_index(compiler->build->encodings, sampled_encoding, use.encoding).spare_rate =
                fmin(countable_rate(compiler, made), playable_rate(song, played, made));
        memcpy(use.chip, song->chip, sizeof use.chip);
        stored_sample entry = {song->sound->uses->len, made->cents, gain};
        g_hash_table_insert(stored, played, g_memdup2(&entry, sizeof entry));
        g_array_append_val(song->sound->uses, use);
    }
    return stored;
}

// No voice can play above full scale, and all of them together should not.
static double level_to_fit(const sampled_build *build, const compiled_song *song)
{
    static const double PEAK_OVER_RMS = 2.8;
    double output = NOTE_GAIN * song->sound->gain * pow(10, -build->headroom_db / 20);
    return fmin(1, fmin(1 / (NOTE_GAIN * song->loudest),
                        1 / (song->plan.peak_level * PEAK_OVER_RMS * output)));
}

static void compile_song(song_compiler *compiler, compiled_song *song)
{
    sampled_build *build = compiler->build;
    sampled_sound *sound = song->sound;
    int voices = (int)build->project.pools[KEYON_POOL_SONGS].count;
    if (!voices) {
        report_error(build->diag, song->at, "'%s' is a song, and songs are given no voices",
                     sound->declared->name);
        return;
    }
    voices = key_within(&sound->keys->voices, 1, voices, voices, build->diag);
    song->plan = slot_plan_make(song->music, (unsigned)voices);

    g_autoptr(GHashTable) stored = add_instruments(compiler, song);
    if (!sequence_write(song, build->machine->songs, stored, compiler->envelopes)) {
        report_error(build->diag, song->at,
                     "'%s' has over %d combinations of sample and envelope; split it up",
                     sound->declared->name, SONG_MOST_PATCHES);
        return;
    }
    double level = level_to_fit(build, song);
    song->lowered_db = -20 * log10(level);
    for (unsigned i = 0; i < sound->uses->len; i++)
        g_array_index(sound->uses, sampled_use, i).gain =
            NOTE_GAIN * sound->gain * song->loudest * level;
}

void songs_compile(sampled_build *build)
{
    const song_collection *all = songs_of(build);
    if (!all)
        return;
    g_autoptr(GHashTable) prepared = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) envelopes = bytes_table_new();
    song_compiler compiler = {build, prepared, envelopes};
    songs_settle_filters(build);
    songs_share_samples(build);
    for (unsigned i = 0; i < all->songs->len; i++)
        compile_song(&compiler, all->songs->pdata[i]);
}
