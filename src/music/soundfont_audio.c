// A SoundFont's samples.
#include "audio/decoder.h"
#include "music/soundfont_file.h"

enum {
    SAMPLE_START = 20,
    SAMPLE_END = 24,
    SAMPLE_LOOP_START = 28,
    SAMPLE_LOOP_END = 32,
    SAMPLE_RATE = 36,
    SAMPLE_ROOT_KEY = 40,
    SAMPLE_CORRECTION = 41,
    SAMPLE_TYPE = 44,
};
enum { TYPE_COMPRESSED = 0x10, TYPE_IN_ROM = 0x8000 };

soundfont_sample soundfont_read_sample(const soundfont *font, uint32_t index)
{
    const uint8_t *header = record(font, SAMPLES, index);
    soundfont_sample sample = {
        .index = index,
        .root_key = header[SAMPLE_ROOT_KEY] < 128 ? header[SAMPLE_ROOT_KEY] : SOUNDFONT_MIDDLE_C,
        .correction = (header[SAMPLE_CORRECTION] ^ 0x80) - 0x80,
    };
    soundfont_copy_name(sample.name, header);
    return sample;
}

static soundfont_audio *audio_new(size_t length)
{
    soundfont_audio *audio = g_malloc0(sizeof *audio + length * sizeof *audio->frames);
    audio->length = (uint32_t)length;
    return audio;
}

static soundfont_audio *copy_frames(byte_span bytes)
{
    soundfont_audio *audio = audio_new(bytes.size / sizeof(int16_t));
    for (size_t i = 0; i < audio->length; i++)
        audio->frames[i] = (int16_t)read_le16(bytes.data + i * sizeof(int16_t));
    return audio;
}

// In SF3 each sample is a whole file, usually Ogg Vorbis. NULL after setting `flaw`.
static soundfont_audio *decode_frames(byte_span bytes, char **flaw)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(clip) decoded = decode_file(bytes, "", NULL, &error);
    if (!decoded || decoded->channels != 1) {
        *flaw = g_strdup(decoded ? "is not mono" : "is compressed and cannot be decoded");
        return NULL;
    }
    soundfont_audio *audio = audio_new(decoded->frames);
    clip_limit(decoded, INT16_MAX / CLIP_FULL_SCALE); // the codec overshoots a 16-bit original
    clip_to_pcm16(decoded, 0, 1, audio->frames, 1);
    return audio;
}

// As FluidSynth mends a loop: one that is backwards is turned round, and an end that is outside the
// sample moves to the sample's own.
static void set_loop(soundfont_audio *audio, int64_t first, int64_t second)
{
    int64_t start = MIN(first, second), end = MAX(first, second);
    if (start == end)
        return;
    audio->had_stray_loop = start < 0 || end > (int64_t)audio->length + 1;
    audio->loop_start = start < 0 || start >= audio->length ? 0 : (uint32_t)start;
    audio->loop_end = end <= 0 || end > audio->length ? audio->length : (uint32_t)end;
}

// NULL after setting `flaw`.
static soundfont_audio *read_audio(const soundfont *font, const uint8_t *header, char **flaw)
{
    enum { HIGHEST_RATE = 1000000 };
    bool is_compressed = read_le16(header + SAMPLE_TYPE) & TYPE_COMPRESSED;
    uint32_t start = read_le32(header + SAMPLE_START), end = read_le32(header + SAMPLE_END);
    uint32_t rate = read_le32(header + SAMPLE_RATE);
    size_t unit = is_compressed ? 1 : sizeof(int16_t);
    if (start > end || end > font->tables[AUDIO].count / unit)
        *flaw = g_strdup("lies outside the audio data");
    else if (start < end && (!rate || rate > HIGHEST_RATE))
        *flaw = g_strdup_printf("has a rate of %u Hz", rate);
    if (*flaw)
        return NULL;
    byte_span bytes = {record(font, AUDIO, 0) + start * unit, (end - start) * unit};
    soundfont_audio *audio =
        is_compressed && bytes.size ? decode_frames(bytes, flaw) : copy_frames(bytes);
    if (!audio)
        return NULL;
    audio->rate = rate;
    int64_t origin = is_compressed ? 0 : start; // SF3 counts a loop from its own sample
    set_loop(audio, read_le32(header + SAMPLE_LOOP_START) - origin,
             read_le32(header + SAMPLE_LOOP_END) - origin);
    return audio;
}

const soundfont_audio *soundfont_read_audio(soundfont *font, const soundfont_sample *sample,
                                            diagnostics *diag)
{
    soundfont_audio *audio = g_hash_table_lookup(font->audio, GUINT_TO_POINTER(sample->index));
    if (audio)
        return audio;
    const uint8_t *header = record(font, SAMPLES, sample->index);
    if (read_le16(header + SAMPLE_TYPE) & TYPE_IN_ROM) {
        report_error(diag, WHOLE_FILE(font->path),
                     "sample '%s' is in a sound card's ROM, not in this file; "
                     "use a SoundFont that holds its own samples",
                     sample->name);
        return NULL;
    }
    g_autofree char *flaw = NULL;
    audio = read_audio(font, header, &flaw);
    if (audio)
        g_hash_table_insert(font->audio, GUINT_TO_POINTER(sample->index), audio);
    else
        report_error(diag, WHOLE_FILE(font->path),
                     "a note plays sample '%s', which %s; mend it in a SoundFont editor, or "
                     "choose another instrument",
                     sample->name, flaw);
    return audio;
}
