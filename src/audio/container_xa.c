// XA audio in sectors of 2,336 or 2,352 bytes. A file may interleave many channels with data.
#include "audio/recording.h"
#include "base/bytes.h"
#include "codecs/xa_adpcm.h"
#include "disc/sector.h"

enum {
    SYNC_AND_ADDRESS_BYTES = SECTOR_RAW_BYTES - SECTOR_BODY_BYTES,
    CDXA_HEADER_BYTES = 44, // which Windows adds when it copies such a file from a disc
    CODING_MASK = XA_CODING_STEREO | XA_CODING_HALF_RATE | XA_CODING_8_BIT,
    AUDIO_SUBMODE = SUBMODE_AUDIO | SUBMODE_FORM_2,
};

static const uint8_t SYNC[] = {0, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 0};

typedef struct sector_run {
    byte_span bytes;
    size_t stride, count;
} sector_run;

static sector_run sectors_of(byte_span file)
{
    if (is_riff(file, "CDXA"))
        file = span_after(file, CDXA_HEADER_BYTES);
    bool is_raw = file.size >= sizeof SYNC && memcmp(file.data, SYNC, sizeof SYNC) == 0;
    size_t stride = is_raw ? SECTOR_RAW_BYTES : SECTOR_BODY_BYTES;
    return (sector_run){file, stride, file.size / stride};
}

static const uint8_t *body_of(sector_run run, size_t index)
{
    return run.bytes.data + (index + 1) * run.stride - SECTOR_BODY_BYTES;
}

// The subheader is stored twice, but some tools mark the end of the file in one copy only.
static bool has_subheader(const uint8_t *body)
{
    sector_subheader copies[2];
    memcpy(copies, body, sizeof copies);
    copies[0].submode |= SUBMODE_END_OF_FILE | SUBMODE_END_OF_RECORD;
    copies[1].submode |= SUBMODE_END_OF_FILE | SUBMODE_END_OF_RECORD;
    return memcmp(&copies[0], &copies[1], sizeof *copies) == 0;
}

// The file, channel and coding of an audio sector as one number, or -1 for any other sector.
static int track_of(const uint8_t *body)
{
    sector_subheader about;
    memcpy(&about, body, sizeof about);
    if (!has_subheader(body) || (about.submode & AUDIO_SUBMODE) != AUDIO_SUBMODE)
        return -1;
    return about.file << 16 | about.channel << 8 | (about.coding & CODING_MASK);
}

static bool is_xa(byte_span file)
{
    enum { SECTORS_TRIED = 32 }; // the sparsest interleave
    sector_run run = sectors_of(file);
    for (size_t i = 0; i < MIN(run.count, SECTORS_TRIED) && has_subheader(body_of(run, i)); i++) {
        // A group's first four headers repeat too, which constant bytes alone would also satisfy.
        const uint8_t *audio = body_of(run, i) + SECTOR_SUBHEADER_BYTES;
        if (track_of(body_of(run, i)) >= 0)
            return memcmp(audio, audio + 4, 4) == 0 && memcmp(audio, body_of(run, i), 4) != 0;
    }
    return false;
}

static bool is_blank(const uint8_t *body)
{
    static const uint8_t ZEROS[XA_ADPCM_BYTES];
    return memcmp(body + SECTOR_SUBHEADER_BYTES, ZEROS, sizeof ZEROS) == 0;
}

// A channel that holds only zeros pads the interleave, unless there is nothing else.
static GArray *list_tracks(sector_run run)
{
    GArray *tracks = g_array_new(false, false, sizeof(int));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) sounding = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < run.count; i++) {
        int track = track_of(body_of(run, i));
        if (track >= 0 && g_hash_table_add(seen, GINT_TO_POINTER(track)))
            g_array_append_val(tracks, track);
        if (track >= 0 && !is_blank(body_of(run, i)))
            g_hash_table_add(sounding, GINT_TO_POINTER(track));
    }
    for (guint i = tracks->len; g_hash_table_size(sounding) && i--;) {
        if (!g_hash_table_contains(sounding, GINT_TO_POINTER(g_array_index(tracks, int, i))))
            g_array_remove_index(tracks, i);
    }
    return tracks;
}

static bool read_track(recording *out, sector_run run, int track, GError **error)
{
    size_t count = 0;
    for (size_t i = 0; i < run.count; i++)
        count += track_of(body_of(run, i)) == track;
    uint8_t coding = (uint8_t)track;
    int channels = coding & XA_CODING_STEREO ? 2 : 1;
    double rate = coding & XA_CODING_HALF_RATE ? XA_ADPCM_HALF_RATE : XA_ADPCM_FULL_RATE;
    if (!check_audio_size(count * xa_adpcm_frames(coding), channels, rate, error))
        return false;
    sample *codes = out->encoded = sample_new(SAMPLE_XA, channels, count * XA_ADPCM_BYTES, rate);
    codes->is_8_bit_xa = coding & XA_CODING_8_BIT;
    codes->frames = count * xa_adpcm_frames(coding);
    uint8_t *to = codes->data[0];
    for (size_t i = 0; i < run.count; i++) {
        if (track_of(body_of(run, i)) != track)
            continue;
        memcpy(to, body_of(run, i) + SECTOR_SUBHEADER_BYTES, XA_ADPCM_BYTES);
        to += XA_ADPCM_BYTES;
    }
    return true;
}

static bool read_xa(recording *out, byte_span file, const container_options *options,
                    GError **error)
{
    sector_run run = sectors_of(file);
    g_autoptr(GArray) tracks = list_tracks(run);
    out->entries = (int)tracks->len;
    if (run.bytes.size % run.stride)
        return audio_fail(
            error,
            "the file is truncated: its last sector has %zu of %zu bytes; copy it again, "
            "as whole sectors",
            run.bytes.size % run.stride, run.stride);
    if (!tracks->len)
        return audio_fail(error, "it has no XA audio sectors; copy it from the disc as 2,336- or "
                                 "2,352-byte sectors");
    if (options->entry >= out->entries)
        return audio_fail(error, "it has no entry %d, only 0 to %d", options->entry,
                          out->entries - 1);
    return read_track(out, run, g_array_index(tracks, int, options->entry), error);
}

static void write_xa(const sample *codes, const container_options *options, GByteArray *out)
{
    sector_subheader about = {(uint8_t)options->xa_file, (uint8_t)options->xa_channel,
                              AUDIO_SUBMODE | SUBMODE_REAL_TIME, sample_xa_coding(codes)};
    size_t count = codes->bytes / XA_ADPCM_BYTES;
    for (size_t i = 0; i < count; i++) {
        if (options->sector_bytes == SECTOR_RAW_BYTES)
            sector_make_header(append_zeros(out, SYNC_AND_ADDRESS_BYTES), (uint32_t)i);
        about.submode |= i + 1 == count ? SUBMODE_END_OF_FILE : 0;
        sector_make_body(append_zeros(out, SECTOR_BODY_BYTES), about,
                         codes->data[0] + i * XA_ADPCM_BYTES, XA_ADPCM_BYTES);
    }
}

const container XA_CONTAINER = {.name = "xa",
                                .extensions = {".xa"},
                                .codec = SAMPLE_XA,
                                .most_channels = 2,
                                .stream = true,
                                .recognise = is_xa,
                                .read = read_xa,
                                .write = write_xa};
