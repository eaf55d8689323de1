#include "disc/disc.h"

#include "base/bytes.h"
#include "disc/iso9660.h"
#include "disc/sector.h"

#define PROGRAM_NAME "KEYON.EXE"
#define CONFIGURATION_NAME "SYSTEM.CNF"

enum {
    WAV_HEADER_BYTES = 44,
    SHORTEST_TRACK = 4 * SECTORS_PER_SECOND,
    // A drive reads on past what it was asked for, and must not meet the end of the data there.
    POSTGAP = 2 * SECTORS_PER_SECOND,
    LAST_SECTOR = SUBMODE_DATA | SUBMODE_END_OF_RECORD | SUBMODE_END_OF_FILE,
};

static const char CONFIGURATION[] = "BOOT = cdrom:\\" PROGRAM_NAME ";1\r\n"
                                    "TCB = 4\r\nEVENT = 10\r\nSTACK = 801FFF00\r\n";

GArray *disc_files_among(const GPtrArray *files)
{
    GArray *chosen = g_array_new(false, false, sizeof(disc_file));
    for (guint i = 0; i < files->len; i++) {
        const output_file *source = files->pdata[i];
        if (!g_regex_match_simple("^[A-Z0-9_]{1,8}\\.[A-Z0-9_]{1,3}$", source->name, 0, 0))
            continue;
        disc_file file = {.source = source};
        g_strlcpy(file.name, source->name, sizeof file.name);
        char *extension = strchr(file.name, '.');
        if (g_str_equal(extension, ".XA")) {
            file.kind = DISC_XA;
        } else if (g_str_equal(extension, ".WAV")) {
            file.kind = DISC_AUDIO;
            g_strlcpy(extension, ".DA", sizeof ".DA");
        }
        g_array_append_val(chosen, file);
    }
    return chosen;
}

static uint32_t sectors_for(size_t bytes, size_t per_sector)
{
    return (uint32_t)(round_up(bytes, per_sector) / per_sector);
}

static uint32_t sectors_of(const disc_file *file)
{
    size_t bytes = g_bytes_get_size(file->source->bytes);
    if (file->kind == DISC_AUDIO)
        return MAX(sectors_for(bytes - WAV_HEADER_BYTES, SECTOR_RAW_BYTES), SHORTEST_TRACK);
    return sectors_for(bytes, file->kind == DISC_XA ? SECTOR_BODY_BYTES : SECTOR_DATA_BYTES);
}

// Places the files of the data track or the audio tracks, from the volume's end so far.
static void place_files(iso_volume *volume, bool audio)
{
    for (guint i = 0; i < volume->files->len; i++) {
        disc_file *file = &g_array_index(volume->files, disc_file, i);
        if ((file->kind == DISC_AUDIO) != audio)
            continue;
        file->sector = volume->sectors + (audio ? SECTOR_PREGAP : 0);
        file->size = file->kind == DISC_DATA ? (uint32_t)g_bytes_get_size(file->source->bytes)
                                             : sectors_of(file) * SECTOR_DATA_BYTES;
        volume->sectors = file->sector + sectors_of(file);
    }
}

static iso_volume lay_out(const char *title, GArray *files, size_t program_bytes)
{
    iso_volume volume = {.title = title,
                         .boot_files = {{CONFIGURATION_NAME, .size = strlen(CONFIGURATION)},
                                        {PROGRAM_NAME, .size = (uint32_t)program_bytes}},
                         .files = files};
    volume.sectors = ISO_DIRECTORY_SECTOR + iso_directory_sectors(&volume);
    for (size_t i = 0; i < G_N_ELEMENTS(volume.boot_files); i++) {
        volume.boot_files[i].sector = volume.sectors;
        volume.sectors += sectors_for(volume.boot_files[i].size, SECTOR_DATA_BYTES);
    }
    place_files(&volume, false);
    volume.sectors = MAX(volume.sectors + POSTGAP, SHORTEST_TRACK);
    place_files(&volume, true);
    return volume;
}

bool disc_check_size(GArray *files, size_t program_bytes, position at, diagnostics *diag)
{
    iso_volume volume = lay_out("", files, program_bytes);
    uint32_t seconds = sectors_for(volume.sectors + SECTOR_PREGAP, SECTORS_PER_SECOND);
    return volume.sectors <= DISC_MOST_SECTORS ||
           report_error(diag, at,
                        "the disc would last %u:%02u, and a CD holds 80:00; shorten the longest "
                        "tracks, or play them with 'mode: stream', which takes the least room",
                        seconds / 60, seconds % 60);
}

// Returns where the next sector's body goes.
static uint8_t *append_header(GByteArray *image)
{
    uint32_t number = image->len / SECTOR_RAW_BYTES;
    uint8_t *raw = append_zeros(image, SECTOR_RAW_BYTES);
    sector_make_header(raw, number);
    return raw + SECTOR_RAW_BYTES - SECTOR_BODY_BYTES;
}

static void append_empty_until(GByteArray *image, uint32_t sector)
{
    while (image->len < sector * SECTOR_RAW_BYTES)
        sector_make_body(append_header(image), (sector_subheader){.submode = SUBMODE_DATA}, NULL,
                         0);
}

static void append_data_file(GByteArray *image, const void *data, size_t size, uint8_t last_submode)
{
    for (size_t at = 0; at < size; at += SECTOR_DATA_BYTES) {
        uint8_t submode = size - at <= SECTOR_DATA_BYTES ? last_submode : SUBMODE_DATA;
        sector_make_body(append_header(image), (sector_subheader){.submode = submode},
                         (const uint8_t *)data + at, (uint32_t)MIN(size - at, SECTOR_DATA_BYTES));
    }
}

// Each descriptor, path table and directory ends as a file does, but for the first.
static void append_structures(GByteArray *image, const iso_volume *volume)
{
    g_autoptr(GByteArray) data = iso_structures(volume);
    size_t directory = (ISO_DIRECTORY_SECTOR - ISO_FIRST_SECTOR) * SECTOR_DATA_BYTES;
    append_empty_until(image, ISO_FIRST_SECTOR);
    for (size_t at = 0; at < directory; at += SECTOR_DATA_BYTES) {
        append_data_file(image, data->data + at, SECTOR_DATA_BYTES,
                         at ? LAST_SECTOR : SUBMODE_DATA | SUBMODE_END_OF_RECORD);
    }
    append_data_file(image, data->data + directory, data->len - directory, LAST_SECTOR);
}

static void append_data_track(GByteArray *image, GBytes *program, const GArray *files)
{
    append_data_file(image, CONFIGURATION, strlen(CONFIGURATION), LAST_SECTOR);
    append_data_file(image, g_bytes_get_data(program, NULL), g_bytes_get_size(program),
                     LAST_SECTOR);
    for (guint i = 0; i < files->len; i++) {
        const disc_file *file = &g_array_index(files, disc_file, i);
        gsize size;
        const uint8_t *data = g_bytes_get_data(file->source->bytes, &size);
        if (file->kind == DISC_DATA)
            append_data_file(image, data, size, LAST_SECTOR);
        for (size_t at = 0; file->kind == DISC_XA && at < size; at += SECTOR_BODY_BYTES)
            memcpy(append_header(image), data + at, SECTOR_BODY_BYTES);
    }
    append_empty_until(image, MAX(image->len / SECTOR_RAW_BYTES + POSTGAP, SHORTEST_TRACK));
}

static void append_index(GString *cue, int index, uint32_t sector)
{
    uint32_t seconds = sector / SECTORS_PER_SECOND;
    g_string_append_printf(cue, "    INDEX %02d %02u:%02u:%02u\r\n", index, seconds / 60,
                           seconds % 60, sector % SECTORS_PER_SECOND);
}

static void append_audio_tracks(GByteArray *image, GString *cue, const GArray *files)
{
    int track = 1;
    for (guint i = 0; i < files->len; i++) {
        const disc_file *file = &g_array_index(files, disc_file, i);
        if (file->kind != DISC_AUDIO)
            continue;
        g_string_append_printf(cue, "  TRACK %02d AUDIO\r\n", ++track);
        append_index(cue, 0, image->len / SECTOR_RAW_BYTES);
        append_zeros(image, SECTOR_PREGAP * SECTOR_RAW_BYTES);
        append_index(cue, 1, image->len / SECTOR_RAW_BYTES);
        gsize size;
        const uint8_t *wav = g_bytes_get_data(file->source->bytes, &size);
        memcpy(append_zeros(image, sectors_of(file) * SECTOR_RAW_BYTES), wav + WAV_HEADER_BYTES,
               size - WAV_HEADER_BYTES);
    }
}

void disc_add_image(GPtrArray *outputs, const char *cue_path, const char *title, GBytes *program,
                    GArray *files)
{
    g_autofree char *stem = g_strndup(cue_path, strlen(cue_path) - strlen(".cue"));
    g_autofree char *image_path = g_strconcat(stem, ".bin", NULL);
    g_autofree char *image_name = g_path_get_basename(image_path);
    GString *cue = g_string_new("");
    g_string_printf(cue, "FILE \"%s\" BINARY\r\n  TRACK 01 MODE2/2352\r\n", image_name);
    append_index(cue, 1, 0);

    iso_volume volume = lay_out(title, files, g_bytes_get_size(program));
    GByteArray *image = g_byte_array_sized_new(volume.sectors * SECTOR_RAW_BYTES);
    append_structures(image, &volume);
    append_data_track(image, program, files);
    append_audio_tracks(image, cue, files);
    g_assert(image->len == volume.sectors * SECTOR_RAW_BYTES);
    output_list_add(outputs, image_path, g_byte_array_free_to_bytes(image));
    output_list_add_text(outputs, cue_path, cue);
}
