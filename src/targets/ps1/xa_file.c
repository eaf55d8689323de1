#include "targets/ps1/xa_file.h"

#include "base/bytes.h"
#include "base/text.h"
#include "codecs/xa_adpcm.h"
#include "disc/sector.h"

enum {
    SUBMODE_XA = SUBMODE_AUDIO | SUBMODE_FORM_2 | SUBMODE_REAL_TIME,
    SHORTEST_STRIDE = 8, // at double speed, for 37,800 Hz stereo
    // Unused sectors are silent audio in a file that no track has. The drive's filter then drops
    // them, where it would interrupt the CPU for each empty data sector.
    PADDING_FILE = 0,
    MOST_FILES = 255,
};

typedef struct run {
    disc_track *owners[KEYON_XA_ROUND]; // by slot
    const disc_track *first, *data_owner;
} run;

static void measure_track(disc_track *track)
{
    const sample *audio = track->audio;
    uint8_t coding = track->coding = xa_adpcm_coding((int)audio->rate, audio->channels);
    track->placed.sectors = audio->bytes / XA_ADPCM_BYTES;
    track->placed.sector_frames = xa_adpcm_frames(coding);
    track->placed.stride = SHORTEST_STRIDE << !(coding & XA_CODING_STEREO)
                                           << !!(coding & XA_CODING_HALF_RATE);
}

static uint32_t span_of(const disc_track *track)
{
    return track->placed.sectors * track->placed.stride;
}

// A track's channel is the first of its slots.
static bool take_slots(run *into, disc_track *track)
{
    uint32_t stride = track->placed.stride;
    for (uint32_t first = 0; first < stride; first++) {
        uint32_t slot = first;
        while (slot < KEYON_XA_ROUND && !into->owners[slot])
            slot += stride;
        if (slot < KEYON_XA_ROUND)
            continue;
        for (slot = first; slot < KEYON_XA_ROUND; slot += stride)
            into->owners[slot] = track;
        track->placed.xa_channel = first;
        return true;
    }
    return false;
}

// Within a group the widest tracks go first, so that narrow ones cannot scatter the free slots. The
// rest go by length, so that little of a run is padding.
static gint placing_order(gconstpointer a, gconstpointer b)
{
    const disc_track *first = *(disc_track *const *)a, *second = *(disc_track *const *)b;
    if (!first->group != !second->group)
        return first->group ? -1 : 1;
    if (first->group)
        return (gint)first->placed.stride - (gint)second->placed.stride;
    return (gint)span_of(second) - (gint)span_of(first);
}

// A group has one run, and so has a track with data and no group.
static run *choose_run(GPtrArray *runs, disc_track *track, diagnostics *diag)
{
    for (guint i = 0; i < runs->len && (track->group || !track->data); i++) {
        run *each = runs->pdata[i];
        if (g_strcmp0(each->first->group, track->group) != 0 || (!track->group && each->data_owner))
            continue;
        if (take_slots(each, track))
            return each;
        if (track->group) {
            report_error(
                diag, track->group_at,
                "the interleave '%s' is full; it holds 8 tracks of 37800Hz stereo, and twice "
                "as many for each of 'channels: 1' and 'rate: 18900'",
                track->group);
            return NULL;
        }
    }
    run *made = g_new0(run, 1);
    made->first = track;
    g_ptr_array_add(runs, made);
    take_slots(made, track);
    return made;
}

// Gives the run's tracks their places, and returns its length with a spare round at the end.
static uint32_t place_run(const run *each, uint32_t start, uint32_t file, diagnostics *diag)
{
    uint32_t longest = 0, free_slots = 0, free_count = 0;
    for (uint32_t slot = 0; slot < KEYON_XA_ROUND; slot++) {
        if (each->owners[slot]) {
            longest = MAX(longest, span_of(each->owners[slot]));
        } else {
            free_slots |= 1u << slot;
            free_count++;
        }
    }
    uint32_t rounds = round_up(longest, KEYON_XA_ROUND) / KEYON_XA_ROUND;
    // Only whole rounds are sure to be read before the longest track ends.
    size_t bytes = each->data_owner ? g_bytes_get_size(each->data_owner->data) : 0;
    size_t room = (size_t)(rounds - 1) * free_count * SECTOR_DATA_BYTES;
    if (bytes > room) {
        g_autofree char *wanted = text_with_thousands(bytes);
        g_autofree char *held = text_with_thousands(room);
        report_error(diag, each->data_owner->data_at,
                     "the data has %s bytes, but only %s fit between these tracks; lengthen the "
                     "longest or interleave fewer",
                     wanted, held);
    }
    for (uint32_t slot = 0; slot < KEYON_XA_ROUND; slot++) {
        if (!each->owners[slot])
            continue;
        keyon_disc_track *placed = &each->owners[slot]->placed;
        placed->run_start = start;
        placed->xa_file = file;
        placed->data_slots = bytes ? free_slots : 0;
        placed->data_sectors = round_up(bytes, SECTOR_DATA_BYTES) / SECTOR_DATA_BYTES;
    }
    return (rounds + 1) * KEYON_XA_ROUND;
}

static void write_run(GByteArray *out, const run *each, uint32_t length, uint8_t file)
{
    gsize data_left = 0;
    const uint8_t *data =
        each->data_owner ? g_bytes_get_data(each->data_owner->data, &data_left) : NULL;
    for (uint32_t sector = 0; sector < length; sector++) {
        uint8_t *body = append_zeros(out, SECTOR_BODY_BYTES);
        const disc_track *track = each->owners[sector % KEYON_XA_ROUND];
        const disc_track *like = track ? track : each->first;
        uint8_t channel = sector % like->placed.stride;
        uint32_t index = sector / like->placed.stride;
        if (track && index < track->placed.sectors) {
            uint8_t end = index + 1 == track->placed.sectors ? SUBMODE_END_OF_FILE : 0;
            sector_make_body(
                body, (sector_subheader){file, channel, SUBMODE_XA | end, track->coding},
                track->audio->data[0] + (size_t)index * XA_ADPCM_BYTES, XA_ADPCM_BYTES);
        } else if (!track && data_left) {
            uint32_t size = MIN(data_left, SECTOR_DATA_BYTES);
            sector_make_body(body,
                             (sector_subheader){file, channel, SUBMODE_DATA | SUBMODE_REAL_TIME, 0},
                             data, size);
            data += size;
            data_left -= size;
        } else {
            sector_make_body(
                body, (sector_subheader){PADDING_FILE, channel, SUBMODE_XA, like->coding}, NULL, 0);
        }
    }
}

GBytes *xa_file_make(GPtrArray *tracks, diagnostics *diag)
{
    unsigned errors = diagnostics_error_count(diag);
    for (guint i = 0; i < tracks->len; i++)
        measure_track(tracks->pdata[i]);
    g_ptr_array_sort(tracks, placing_order);

    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < tracks->len; i++) {
        disc_track *track = tracks->pdata[i];
        run *into = choose_run(runs, track, diag);
        if (into && track->data && into->data_owner)
            report_error(diag, track->data_at,
                         "the interleave '%s' already has data; join the two files into one",
                         track->group);
        else if (into && track->data)
            into->data_owner = track;
    }

    g_autoptr(GByteArray) out = g_byte_array_new();
    for (guint i = 0; i < runs->len; i++) {
        // Neighbours differ in file number, so a drive that runs on plays nothing.
        uint8_t file = (uint8_t)(1 + i % MOST_FILES);
        const run *each = runs->pdata[i];
        write_run(out, each, place_run(each, out->len / SECTOR_BODY_BYTES, file, diag), file);
    }
    return diagnostics_error_count(diag) == errors
               ? g_byte_array_free_to_bytes(g_steal_pointer(&out))
               : NULL;
}
