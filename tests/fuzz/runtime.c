// What the drivers read: banks, songs, streams and settings. Checksums are put right first, so that
// the checks behind them are reached, and whatever loads is then played.
#include "builds.h"

#include "client/client.h"
#include "common/stream_format.h"
#include "desktop/spu_board.h"
#include "preview/game.h"
#include "ps1/ps1.h"
#include "support/hosted_dreamcast.h"
#include "targets/bank_info.h"

#include <keyon/disc.h>
#include <sanitizer/asan_interface.h>

enum {
    FIRST_VOICE = 2,
    VOICE_COUNT = 20,
    MOST_SOUNDS = 12,
    MOST_FILES = 8,
    TICK_US = 50000,
    TICK_FRAMES = 2205,
    HEARD_FRAMES = 200, // of each tick, unless streams need the chip to keep time
};

typedef struct console {
    bool is_dreamcast, keeps_time;
    preview_game game;
    keyon_disc_player disc_player;
    machine_file files[MOST_FILES];
    union {
        spu_board ps1;
        hosted_dreamcast dreamcast;
    };
} console;

static void check_write(void *context, uint32_t sample, uint64_t cycle, uint32_t address,
                        uint32_t value)
{
    (void)sample, (void)cycle, (void)value;
    bool is_dreamcast = ((const console *)context)->is_dreamcast;
    uint32_t voice = is_dreamcast ? (address - KEYON_AICA_ARM_REGISTERS) / AICA_CHANNEL_STRIDE
                                  : address % 0x400 / KEYON_SPU_VOICE_STRIDE;
    if (voice < (is_dreamcast ? AICA_CHANNELS : KEYON_SPU_VOICES))
        g_assert(voice - FIRST_VOICE < VOICE_COUNT);
}

// The disc holds the files of everything.yaml. No bank is loaded.
static console *start_console(bool is_dreamcast)
{
    static console *self;
    if (!self)
        self = g_new(console, 1);
    ASAN_UNPOISON_MEMORY_REGION(self, sizeof *self);
    preview_game *game = &self->game;
    memset(game, 0, offsetof(preview_game, audio));
    self->is_dreamcast = is_dreamcast;
    self->keeps_time = false;

    const GPtrArray *files =
        fixed_build("everything.yaml", is_dreamcast ? "dreamcast" : "ps1")->preview_files;
    g_assert(files->len <= MOST_FILES);
    for (unsigned i = 0; i < files->len; i++) {
        GBytes *bytes = ((output_file *)files->pdata[i])->bytes;
        self->files[i] = (machine_file){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
    }
    keyon_config config = {.first_voice = FIRST_VOICE, .voice_count = VOICE_COUNT};
    keyon_stream_config streams = {0};
    if (is_dreamcast) {
        hosted_dreamcast_reset(config.link_context = &self->dreamcast);
        config.link = &HOSTED_DREAMCAST_LINK;
        streams.link = &HOSTED_DREAMCAST_STREAM_LINK;
    } else {
        spu_board_reset(config.link_context = &self->ps1, SPU_ROUND_CONSOLE);
        config.link = &KEYON_PS1_LINK;
    }
    machine_setup setup = {.files = self->files, .file_count = files->len};
    bool has_started =
        preview_game_init(game, &setup, config) && preview_game_add_disc(game, 600, streams);
    g_assert(has_started);
    keyon_enable_songs(&game->audio, &game->player.songs);
    if (!is_dreamcast)
        keyon_enable_disc_audio(&game->audio, &self->disc_player);
    *(is_dreamcast ? &self->dreamcast.trace : &self->ps1.trace) = (chip_trace){check_write, self};
    ASAN_POISON_MEMORY_REGION(game->stream_memory + scene_manifest(&setup)->stream_words, 1 << 16);
    return self;
}

static void run_ticks(console *self, int count)
{
    static int16_t samples[2 * TICK_FRAMES];
    uint32_t frames = self->keeps_time ? TICK_FRAMES : HEARD_FRAMES;
    while (count--) {
        keyon_tick(&self->game.audio, TICK_US);
        for (uint32_t left = TICK_FRAMES; left;)
            left -= drive_model_advance(&self->game.drive, left);
        if (self->is_dreamcast)
            hosted_dreamcast_render(&self->dreamcast, samples, frames);
        else
            spu_board_render(&self->ps1, samples, frames);
    }
}

static void play_everything(console *self, int ticks)
{
    keyon *audio = &self->game.audio;
    keyon_handle handles[MOST_SOUNDS];
    keyon_step_ambience(audio, 1, 10);
    keyon_tag_ambience(audio, 1, 10);
    for (uint32_t i = 0; i < MOST_SOUNDS; i++)
        handles[i] = keyon_play(audio, i + 1, NULL);
    run_ticks(self, ticks);
    for (uint32_t i = 0; i < MOST_SOUNDS; i++) {
        keyon_get_status(audio, handles[i], &(keyon_status){0});
        keyon_get_stream_status(audio, handles[i], &(keyon_stream_status){0});
        keyon_get_song_status(audio, handles[i], &(keyon_song_status){0});
        keyon_seek_ms(audio, handles[i], 40);
        keyon_queue_stream(audio, handles[i], i + 1);
        keyon_set_loops(audio, handles[i], KEYON_LOOPS_REPLACE, 2);
        keyon_switch_song(audio, handles[i], i + 1, KEYON_ON_BAR, 0, NULL);
    }
    keyon_get_drive_ms(audio);
    keyon_pause(audio, KEYON_BUS_MASTER);
    run_ticks(self, 1);
    keyon_resume(audio, KEYON_BUS_MASTER);
    run_ticks(self, ticks);
    uint8_t record[KEYON_SETTINGS_BYTES];
    if (keyon_save_settings(audio, record) == KEYON_OK)
        keyon_load_settings(audio, record, sizeof record);
    keyon_stop(audio, KEYON_BUS_MASTER, 0);
    run_ticks(self, 1);
}

static void repair_bank(uint32_t *words, size_t count)
{
    keyon_bank_header *header = (keyon_bank_header *)words;
    uint32_t *project_block = (uint32_t *)(header + 1), *end = words + count;
    if ((size_t)header->project_words + header->table_words <= (size_t)(end - project_block)) {
        uint32_t *tables = project_block + header->project_words;
        const uint32_t *next = tables + header->table_words;
        keyon_span span = header->table_words > 1 ? *(keyon_span *)tables : (keyon_span){0};
        size_t span_end = span.offset + (size_t)span.count * KEYON_WORDS_OF(keyon_segment);
        for (uint32_t i = 0; span_end <= header->table_words && i < span.count; i++) {
            keyon_segment *segment = KEYON_SPAN_ITEMS(keyon_segment, tables, span) + i;
            uint32_t length = MIN(segment->bytes / 4, end - next);
            segment->checksum = keyon_checksum(0, next, length);
            next += length;
        }
        header->project_checksum = keyon_checksum(0, project_block, header->project_words);
        header->table_checksum = keyon_checksum(0, tables, header->table_words);
    }
    header->header_checksum = keyon_checksum(0, words, KEYON_WORDS_OF(*header) - 1);
}

static void play_bank(const uint8_t *data, size_t size, int ticks)
{
    if (size < sizeof(keyon_bank_header))
        return;
    g_autofree keyon_bank_header *header = g_memdup2(data, size);
    repair_bank((uint32_t *)header, size / 4);
    console *self = start_console(header->target == KEYON_TARGET_DREAMCAST);
    keyon *audio = &self->game.audio;
    size_t used = MIN((size_t)header->table_offset + header->table_words,
                      keyon_client_of(audio)->config.table_words);
    ASAN_POISON_MEMORY_REGION(self->game.tables + used, sizeof self->game.tables - 4 * used);
    g_autoptr(GBytes) file = g_bytes_new_static(header, size);
    g_autoptr(diagnostics) diag = diagnostics_new();
    g_free(bank_describe(file, "bank", false, diag));
    keyon_result result = keyon_load_bank(audio, header, size);
    g_assert(strlen(keyon_missing_feature(audio)) < sizeof(keyon_feature_name){0}.text);
    if (result == KEYON_OK) {
        accepted_inputs++;
        play_everything(self, ticks);
        keyon_unload_bank(audio, header->bank);
    }
    keyon_shutdown(audio);
}

static void run_bank(const uint8_t *data, size_t size)
{
    play_bank(data, size, 3);
}

// Its seeds are banks that hold little but a song.
static void run_sequence(const uint8_t *data, size_t size)
{
    play_bank(data, size, 12);
}

static console *start_with_bank(bool is_dreamcast)
{
    console *self = start_console(is_dreamcast);
    keyon_result result =
        keyon_load_bank(&self->game.audio, self->files[1].bytes, self->files[1].size);
    g_assert(result == KEYON_OK);
    return self;
}

// The first byte gives the machine. The rest stands in for the first sound's file.
static void run_stream(const uint8_t *data, size_t size)
{
    if (size <= KEYON_SECTOR_BYTES)
        return;
    console *self = start_with_bank(data[0] % 2);
    machine_file *file = &self->files[2];
    while (!g_str_has_suffix(
        preview_disc_file_name(scene_manifest(&self->game.setup), file - &self->files[2]), ".KST"))
        file++;
    g_autofree uint8_t *bytes = g_memdup2(data + 1, size - 1);
    for (size_t at = 0; at + KEYON_SECTOR_BYTES <= MIN(size - 1, file->size);
         at += KEYON_SECTOR_BYTES) {
        keyon_stream_trailer *trailer = (keyon_stream_trailer *)(bytes + at + KEYON_CHUNK_BYTES);
        trailer->opening = keyon_part_opening(bytes + at);
    }
    *file = (machine_file){bytes, size - 1};
    keyon *audio = &self->game.audio;
    keyon_handle stream = keyon_play(audio, 1, NULL);
    run_ticks(self, 10);
    self->keeps_time = true;
    run_ticks(self, 1);
    keyon_status status;
    keyon_get_status(audio, stream, &status);
    accepted_inputs += status.played > 0;
    self->keeps_time = false;
    keyon_seek_ms(audio, stream, 30);
    run_ticks(self, 6);
    keyon_shutdown(audio);
}

// The input is the bits to flip in a saved record. One that loads is saved again, and that must
// come back the same; one that is refused must change nothing.
static void run_settings(const uint8_t *data, size_t size)
{
    enum { LAST = KEYON_SETTINGS_BYTES / 4 - 1 };
    console *self = start_with_bank(false);
    keyon *audio = &self->game.audio;
    uint8_t before[KEYON_SETTINGS_BYTES], after[KEYON_SETTINGS_BYTES];
    keyon_select_ambience(audio, 1, 0);
    keyon_save_settings(audio, before);
    g_autofree uint32_t *words = g_memdup2(data, size);
    for (size_t i = 0; i < MIN(size, sizeof before); i++)
        ((uint8_t *)words)[i] ^= before[i];
    if (size >= KEYON_SETTINGS_BYTES)
        words[LAST] = keyon_checksum(0, words, LAST);
    if (keyon_load_settings(audio, words, size) == KEYON_OK) {
        accepted_inputs++;
        run_ticks(self, 1);
        keyon_save_settings(audio, before);
        keyon_load_settings(audio, before, sizeof before);
    }
    keyon_save_settings(audio, after);
    g_assert(memcmp(before, after, sizeof after) == 0);
    keyon_shutdown(audio);
}

const harness RUNTIME_HARNESSES[] = {
    {"bank", run_bank, false},
    {"sequence", run_sequence, false},
    {"stream", run_stream, false},
    {"settings", run_settings, false},
    {0},
};
