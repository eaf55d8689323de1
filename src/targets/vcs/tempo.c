#include "targets/vcs/tempo.h"

#include "targets/vcs/song.h"

#include <math.h>

enum { FEWEST_STEADY_BEATS = 8, MOST_LEAP = 32 };
// What leaps are reckoned to cost, in bytes. More of them also make envelopes less even.
enum { LEAP_CODE_BYTES = 12, BYTES_PER_KIND_OF_NOTE = 2 };
static const double SAME_SECONDS = 1e-5;

// Beats of one length.
typedef struct stretch {
    double start, beat;
    unsigned beat_count;
} stretch;

static int frame_in(const vcs_tempo *tempo, double seconds)
{
    static const double TIE_BREAK = 1e-4; // a time halfway between frames must always go one way
    return tempo->frame + (int)lround((seconds - tempo->seconds) * tempo->rate + TIE_BREAK);
}

const vcs_tempo *vcs_tempo_at(const GArray *tempos, double seconds)
{
    unsigned low = 0, high = tempos->len;
    while (high - low > 1) {
        unsigned middle = (low + high) / 2;
        bool has_begun = g_array_index(tempos, vcs_tempo, middle).seconds <= seconds + SAME_SECONDS;
        *(has_begun ? &low : &high) = middle;
    }
    return &g_array_index(tempos, vcs_tempo, low);
}

int vcs_frame_of_time(const GArray *tempos, double seconds)
{
    return frame_in(vcs_tempo_at(tempos, seconds), seconds);
}

GArray *vcs_tempos_of_video(double video_rate)
{
    GArray *tempos = g_array_new(false, false, sizeof(vcs_tempo));
    return g_array_append_vals(tempos, &(vcs_tempo){.rate = video_rate}, 1);
}

static GArray *find_stretches(const tonal_tune *tune)
{
    GArray *stretches = g_array_new(false, false, sizeof(stretch));
    const GArray *cues = tune->song->cues;
    double last = NAN;
    for (unsigned i = 0; i < cues->len; i++) {
        const score_cue *cue = &g_array_index(cues, score_cue, i);
        double now = score_seconds(tune->song, cue->tick);
        if (cue->kind == CUE_MARKER || now == last)
            continue;
        stretch *open =
            stretches->len ? &g_array_index(stretches, stretch, stretches->len - 1) : NULL;
        if (open && fabs(now - last - open->beat) < SAME_SECONDS)
            open->beat_count++;
        else if (!isnan(last))
            g_array_append_vals(stretches, &(stretch){last, now - last, 1}, 1);
        last = now;
    }
    return stretches;
}

// Notes of one key and length are stored once, so even lengths are cheaper.
static unsigned count_kinds_of_note(const tonal_tune *tune, const stretch *beats,
                                    const vcs_tempo *tempo)
{
    g_autoptr(GHashTable) kinds = g_hash_table_new(NULL, NULL);
    const tonal_note *before[TIA_CHANNELS] = {0};
    for (unsigned i = 0; i < tune->notes->len; i++) {
        const tonal_note *note = tonal_note_at(tune, i), *last = before[note->part];
        if (note->start < beats->start ||
            note->start > beats->start + beats->beat_count * beats->beat)
            continue;
        if (last) {
            int length = frame_in(tempo, note->start) - frame_in(tempo, last->start);
            g_hash_table_add(kinds, GINT_TO_POINTER(length * UINT8_MAX + last->key));
        }
        before[note->part] = note;
    }
    return g_hash_table_size(kinds);
}

// Leaves the tempo as it is if no whole number of frames comes near enough.
static void fit_beat(const tonal_tune *tune, const stretch *beats, double video_rate,
                     vcs_tempo *best)
{
    double exact = beats->beat * video_rate;
    unsigned least = UINT_MAX;
    for (int frames = (int)ceil(exact); frames > 0; frames--) {
        long leap = lround(VCS_LEAP_UNIT * (1 - frames / exact));
        if (leap > MOST_LEAP)
            break;
        if (leap < 0)
            continue;
        vcs_tempo tempo = {best->seconds, frames / beats->beat, best->frame, (uint8_t)leap};
        unsigned price = BYTES_PER_KIND_OF_NOTE * count_kinds_of_note(tune, beats, &tempo) +
                         (leap ? LEAP_CODE_BYTES + tempo.leap : 0);
        if (price < least) {
            least = price;
            *best = tempo;
        }
    }
}

static void add_tempo(GArray *tempos, vcs_tempo tempo)
{
    if (tempo.frame == g_array_index(tempos, vcs_tempo, tempos->len - 1).frame)
        g_array_set_size(tempos, tempos->len - 1);
    g_array_append_val(tempos, tempo);
}

// Between steady stretches, the last one's leaps go on and times are only rounded.
GArray *vcs_tempos_on_beats(const tonal_tune *tune, double video_rate)
{
    GArray *tempos = vcs_tempos_of_video(video_rate);
    g_autoptr(GArray) stretches = find_stretches(tune);
    for (unsigned i = 0; i < stretches->len; i++) {
        const stretch *beats = &g_array_index(stretches, stretch, i);
        if (beats->beat_count < FEWEST_STEADY_BEATS && stretches->len > 1)
            continue;
        vcs_tempo tempo = {beats->start, video_rate, vcs_frame_of_time(tempos, beats->start), 0};
        fit_beat(tune, beats, video_rate, &tempo);
        add_tempo(tempos, tempo);
        double end = beats->start + beats->beat_count * beats->beat;
        if (i + 1 < stretches->len)
            add_tempo(tempos,
                      (vcs_tempo){end, video_rate * (VCS_LEAP_UNIT - tempo.leap) / VCS_LEAP_UNIT,
                                  frame_in(&tempo, end), tempo.leap});
    }
    return tempos;
}
