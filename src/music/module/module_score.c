// MOD, S3M, XM and IT modules as scores. Each is played through, and what every voice did in
// every tick becomes its notes' states.
#include "music/module/performance.h"

#include <math.h>

// A tracker's note runs on at no volume until its channel has another. Returns how many of its
// outputs come before that.
static unsigned audible_outputs(const sample_play *play)
{
    unsigned count = play->outputs->len;
    while (count && (!is_audible(&play_output(play, count - 1)->heard) ||
                     play_output(play, count - 1)->tick >= play->end))
        count--;
    return count;
}

static void add_note(score *song, const sample_play *play, instrument played, unsigned side)
{
    unsigned count = audible_outputs(play);
    double fastest = play_fastest_hertz(play);
    score_note *note = NULL;
    for (unsigned i = 0; i < count; i++) {
        const timed_output *output = play_output(play, i);
        if (output->heard.hertz > fastest && is_audible(&output->heard))
            score_ignore(song, "the tops of slides that go beyond the chip's highest pitch");
        note_state state = {
            .tick = output->tick,
            .left = play->sample->is_stereo && side == 1 ? 0 : output->heard.left,
            .right = play->sample->is_stereo && side == 0 ? 0 : output->heard.right,
            .pitch = played.root + play_cents(play, output->heard.hertz),
        };
        if (note)
            note_set_state(note, &state);
        else
            note = score_add_note(song, played, &state);
    }
    if (!note)
        return;
    note->track = MIN(play->channel, SCORE_MOST_TRACKS - 1);
    note->program = MIN(play->number, song->program_names->len) - 1;
    note_cut(note, count < play->outputs->len ? MIN(play_output(play, count)->tick, play->end)
                                              : play->end);
}

// Returns whether the sample can be played at all.
static bool check_sample(const module *tune, const import_request *request,
                         const module_sample *sample)
{
    position at = WHOLE_FILE(request->path);
    guint index = 0;
    g_ptr_array_find(tune->samples, sample, &index);
    if (sample->is_fm)
        return report_error(request->diag, at,
                            "instrument %u is for an AdLib card's FM chip; render the module to a "
                            "WAV, as with 'openmpt123 --render', and stream that",
                            index + 1);
    // Amiga players never minded a short file, so many MODs were passed on that way.
    if (!sample->length && tune->format != FORMAT_MOD)
        return report_error(request->diag, at,
                            "the module is truncated in its samples: it plays sample %u, which is "
                            "missing; copy it again",
                            index + 1);
    if (sample->missing)
        report_warning(request->diag, at,
                       "the module is truncated in its samples: sample %u lacks its last %u frames "
                       "of %u; copy it again if you have it whole",
                       index + 1, sample->missing, sample->missing + sample->length);
    return sample->length;
}

static bool add_notes(const module *tune, const import_request *request, const GPtrArray *plays,
                      score *song)
{
    unsigned errors = diagnostics_error_count(request->diag);
    g_autoptr(play_samples) samples = play_samples_new(tune, request);
    g_autoptr(GHashTable) checked = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < plays->len && diagnostics_error_count(request->diag) == errors; i++) {
        sample_play *play = plays->pdata[i];
        play->octaves = play_octaves_too_high(play);
        if (!audible_outputs(play) ||
            (g_hash_table_add(checked, (void *)play->sample) &&
             !check_sample(tune, request, play->sample)) ||
            !play->sample->length)
            continue;
        instrument played;
        for (unsigned side = 0; side <= play->sample->is_stereo; side++)
            if (play_instrument(samples, song, play, side, &played))
                add_note(song, play, played, side);
    }
    if (song->notes->len > SCORE_MOST_NOTES)
        report_error(request->diag, song->text.at,
                     "the module plays over %d notes; check its position jumps and loops",
                     SCORE_MOST_NOTES);
    return diagnostics_error_count(request->diag) == errors;
}

static void add_names(const module *tune, score *song)
{
    for (unsigned i = 1; i <= MIN(tune->channel_count, SCORE_MOST_TRACKS); i++) {
        bool holds_the_rest = i == SCORE_MOST_TRACKS && tune->channel_count > i;
        g_ptr_array_add(song->track_names,
                        g_strdup_printf("channel %u%s", i, holds_the_rest ? " and above" : ""));
    }
    for (unsigned i = 1; i <= tune->instruments->len; i++)
        g_ptr_array_add(song->program_names, g_strdup(module_instrument_at(tune, i)->name));
    for (unsigned i = 1; !tune->instruments->len && i <= tune->samples->len; i++)
        g_ptr_array_add(song->program_names, g_strdup(module_sample_at(tune, i)->name));
}

bool score_from_module(const import_request *request, score *song)
{
    g_autoptr(module) tune = module_load(song->file, request);
    g_autoptr(GPtrArray) plays = tune ? module_perform(tune, request, song) : NULL;
    if (!plays)
        return false;
    if (request->most_frames)
        plays_split_long(tune, song, plays, request->most_frames);
    song->is_cut_at_end = true;
    add_names(tune, song);
    return add_notes(tune, request, plays, song);
}
