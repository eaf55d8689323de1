// Streams: their rings, their tracks, and how long each outlasts a busy drive.

#include "base/bytes.h"
#include "common/stream_format.h"
#include "player/manifest.h"
#include "targets/sampled/steps.h"
#include "targets/sampled/stream_file.h"
#include "targets/sampled/stream_margin.h"

#include <math.h>

_Static_assert(sizeof(keyon_loop_exit) == 2 * sizeof((sample *)0)->exits[0], "exits are copied");

enum { MAIN_RAM_STEP = 8 * 1024, RING_STEP = 16 * 1024, CROSSFADE = 2 };

// A load of two seconds, and the seek back from it.
static const double DEFAULT_SURVIVAL_SECONDS = 2 + KEYON_DEFAULT_SEEK_MS / 1000.0;

typedef struct stream_settings {
    keyon_stream_rings rings;
    uint32_t main_ram; // for each
    bool is_buffer_given, is_main_ram_given;
} stream_settings;

static const stream_settings *settings_of(const sampled_build *build)
{
    return build->kind_state[KEYON_KIND_STREAM];
}

uint32_t sampled_stream_words(const sampled_build *build)
{
    const stream_settings *settings = settings_of(build);
    return settings ? KEYON_STREAM_WORDS(settings->rings.count, settings->main_ram) : 0;
}

static void read_sound(sampled_build *build, sampled_sound *sound)
{
    uint32_t chip[SAMPLED_MOST_CHIP_WORDS] = {0};
    sample_recipe recipe = sampled_read_recipe(
        build, sound, (sample_recipe){.codec = build->machine->codec, .stream = true}, chip);
    bool stores_state =
        recipe.codec == build->machine->codec && build->machine->streams.needs_decoder_state;
    if (stores_state)
        recipe.restart_frames =
            keyon_stream_frames(stream_file_format(recipe.codec), KEYON_CHUNK_BYTES);
    sampled_add_recordings(build, sound, recipe, chip, false);
    // Until they are known, this keeps room for its words from `fit: auto`.
    size_t exit_bytes = stores_state ? sizeof(keyon_loop_exit) : 0;
    append_zeros(sound->data, sound->uses->len * (sizeof(keyon_track) + exit_bytes));
}

static unsigned count_streamed(const sampled_build *build)
{
    unsigned count = 0;
    for (unsigned i = 0; i < build->sounds->len; i++)
        count += ((const sampled_sound *)build->sounds->pdata[i])->kind == &SAMPLED_STREAM;
    return count;
}

// A project with streamed sounds and no `streams:` gets enough to crossfade between them.
static void reserve_rings(sampled_build *build)
{
    const stream_keys *keys = &build->out->model->settings.streams;
    unsigned streamed = count_streamed(build);
    if (!GIVEN(*keys) && !streamed)
        return;
    const sampled_stream_limits *limits = &build->machine->streams;
    int count = GIVEN(keys->count) ? keys->count.value : CLAMP((int)streamed, 1, CROSSFADE);
    int buffer = key_within(&keys->buffer, limits->least_buffer, (int)build->machine->ram_bytes,
                            limits->buffer, build->diag);
    int main_ram = GIVEN(keys->main_ram) ? keys->main_ram.value : limits->main_ram;

    stream_settings *settings = g_new(stream_settings, 1);
    build->kind_state[KEYON_KIND_STREAM] = settings;
    uint32_t bytes = buffer / KEYON_BANK_UNIT * KEYON_BANK_UNIT;
    uint32_t address =
        sampled_reserve(build, "stream", "stream rings", count * bytes, keys->from.at);
    *settings = (stream_settings){{count, address, bytes},
                                  main_ram / KEYON_SECTOR_BYTES * KEYON_SECTOR_BYTES,
                                  GIVEN(keys->buffer),
                                  GIVEN(keys->main_ram)};
    append_data(build->player_words[KEYON_KIND_STREAM], &settings->rings, sizeof settings->rings);
}

// ---- Files ----

// `files` holds the name of each encoding's file, once it has one.
static keyon_track make_track(sampled_build *build, sampled_sound *sound, const sampled_use *use,
                              const char **files)
{
    const sample *encoded = sampled_result(build, use->encoding);
    keyon_sample record = sampled_sample_record(build, sound, use);
    keyon_track track = stream_file_track(encoded, &record, settings_of(build)->rings.bytes,
                                          build->machine->streams.has_costly_uploads);
    if (!files[use->encoding]) {
        files[use->encoding] = sampled_file_name(build, sound->declared->name, "KST");
        GBytes *file = stream_file_bytes(encoded, &track);
        sound->outside_bytes += g_bytes_get_size(file);
        output_list_add(build->out->files, files[use->encoding], file);
        output_list_add(build->extra_preview_files, files[use->encoding], g_bytes_ref(file));
    }
    g_strlcpy((char *)track.name, files[use->encoding], sizeof track.name);
    return track;
}

static void finish_sound(sampled_build *build, sampled_sound *sound, const char **files)
{
    sampled_describe_recordings(build, sound);
    g_byte_array_set_size(sound->data, 0);
    bool needs_exits = false;
    for (unsigned i = 0; i < sound->uses->len; i++) {
        keyon_track track = make_track(build, sound, ELEMENT(sound->uses, sampled_use, i), files);
        append_data(sound->data, &track, sizeof track);
        needs_exits |= keyon_track_needs_exit(&track);
    }
    for (unsigned i = 0; needs_exits && i < sound->uses->len; i++) {
        const sample *encoded =
            sampled_result(build, ELEMENT(sound->uses, sampled_use, i)->encoding);
        append_data(sound->data, encoded->exits, sizeof(keyon_loop_exit));
    }
}

// ---- The budget ----

static const keyon_track *track_of(const sampled_sound *sound, unsigned variant)
{
    return (const keyon_track *)sound->data->data + variant;
}

// The least main RAM with which any `count` of the streams play at once, or 0 if none is enough.
static uint32_t main_ram_for(const sampled_build *build, uint32_t count)
{
    const stream_settings *settings = settings_of(build);
    stream_buffers buffers = {settings->rings.bytes, KEYON_LEAST_STREAM_MAIN_RAM};
    for (unsigned i = 0; i < build->sounds->len; i++) {
        const sampled_sound *sound = build->sounds->pdata[i];
        for (unsigned j = 0; sound->kind == &SAMPLED_STREAM && j < sound->uses->len; j++) {
            while (!stream_can_play_at_once(buffers, track_of(sound, j), count,
                                            build->machine->streams.sectors_per_second)) {
                buffers.main_bytes += MAIN_RAM_STEP;
                if (buffers.main_bytes > PREVIEW_MOST_STREAM_MAIN_RAM)
                    return 0;
            }
        }
    }
    return buffers.main_bytes;
}

static double survival_of(const sampled_sound *sound, stream_buffers buffers)
{
    double seconds = INFINITY;
    for (unsigned i = 0; i < sound->uses->len; i++)
        seconds = MIN(seconds, stream_survival_seconds(buffers, track_of(sound, i)));
    return seconds;
}

static void describe_sound(const stream_settings *settings, sampled_sound *sound)
{
    stream_buffers buffers = {settings->rings.bytes, settings->main_ram};
    double survival = floor(10 * survival_of(sound, buffers)) / 10;
    json_t *names = json_array();
    for (unsigned i = 0; i < sound->uses->len; i++)
        json_array_append_new(names, json_string((const char *)track_of(sound, i)->name));
    g_string_append_printf(sound->summary, "  %s, survives a drive busy for %.1f s",
                           (const char *)track_of(sound, 0)->name, survival);
    json_object_set_new(sound->details, "stream",
                        json_pack("{sosisf}", "files", names, "part-sectors",
                                  track_of(sound, 0)->part_sectors, "survives-seconds", survival));
}

static void finish(sampled_build *build)
{
    g_autofree const char **files = g_new0(const char *, build->encodings->len + 1);
    for (unsigned i = 0; i < build->sounds->len; i++) {
        sampled_sound *sound = build->sounds->pdata[i];
        if (sound->kind == &SAMPLED_STREAM)
            finish_sound(build, sound, files);
    }
}

static bool survives_a_load(const sampled_build *build, stream_buffers buffers)
{
    for (unsigned i = 0; i < build->sounds->len; i++) {
        const sampled_sound *sound = build->sounds->pdata[i];
        if (sound->kind == &SAMPLED_STREAM &&
            survival_of(sound, buffers) < DEFAULT_SURVIVAL_SECONDS)
            return false;
    }
    return true;
}

// What the project leaves open grows until its streams survive a load: first in sound RAM that
// would lie idle, and then in main RAM.
static void size_buffers(sampled_build *build, uint32_t spare_bytes)
{
    stream_settings *settings = build->kind_state[KEYON_KIND_STREAM];
    if (!settings)
        return;
    keyon_stream_rings *rings = &settings->rings;
    stream_buffers buffers = {rings->bytes, settings->main_ram};
    uint32_t most_bytes =
        rings->bytes + (settings->is_buffer_given ? 0 : spare_bytes / rings->count);
    while (buffers.ring_bytes + RING_STEP <= most_bytes && !survives_a_load(build, buffers))
        buffers.ring_bytes += RING_STEP;
    rings->address =
        sampled_grow_reservation(build, rings->count * (buffers.ring_bytes - rings->bytes));
    rings->bytes = buffers.ring_bytes;
    memcpy(build->player_words[KEYON_KIND_STREAM]->data, rings, sizeof *rings);

    while (buffers.main_bytes < PREVIEW_MOST_STREAM_MAIN_RAM && !survives_a_load(build, buffers))
        buffers.main_bytes += MAIN_RAM_STEP;
    if (!settings->is_main_ram_given)
        settings->main_ram =
            MAX(buffers.main_bytes, main_ram_for(build, MIN(rings->count, CROSSFADE)));
    for (unsigned i = 0; i < build->sounds->len; i++) {
        sampled_sound *sound = build->sounds->pdata[i];
        if (sound->kind == &SAMPLED_STREAM)
            describe_sound(settings, sound);
    }
}

static void write_header(const sampled_build *build, GString *header)
{
    if (!settings_of(build))
        return;
    g_autofree char *prefix = sampled_header_prefix(build);
    g_string_append_printf(header, "\n/* For keyon_stream_config. */\n#define %s_STREAM_WORDS %u\n",
                           prefix, sampled_stream_words(build));
}

static void write_budget(const sampled_build *build, GString *budget)
{
    const stream_settings *settings = settings_of(build);
    if (!settings)
        return;
    uint32_t count = settings->rings.count, needed = main_ram_for(build, count);
    g_autoptr(GString) remark = g_string_new("");
    g_string_printf(remark, "%u of %u KiB", count, settings->main_ram / 1024);
    if (!needed)
        g_string_append_printf(remark, "; the drive may be too slow to play %u at once", count);
    else if (needed > settings->main_ram)
        g_string_append_printf(remark, "; long seeks need 'main-ram: %uKiB' to play %u at once",
                               needed / 1024, count);
    sampled_add_budget_line(budget, "stream buffers", 4 * (size_t)sampled_stream_words(build),
                            remark->str);
}

const sampled_kind SAMPLED_STREAM = {
    .kind = KEYON_KIND_STREAM,
    .sources = FROM_AUDIO,
    .modes = 1 << MODE_STREAM,
    .read = read_sound,
    .reserve = reserve_rings,
    .check = sampled_check_recordings,
    .finish = finish,
    .use_spare_ram = size_buffers,
    .write_header = write_header,
    .write_budget = write_budget,
    .free_state = g_free,
};
