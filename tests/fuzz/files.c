// The files that a project names: recordings, consoles' codes and music.
#include "builds.h"

#include "audio/joined_files.h"
#include "audio/loop_marks.h"
#include "audio/other_formats.h"
#include "audio/recording.h"
#include "music/vab.h"

// ASan cannot see the end of a mapped file, so these stand in for GLib's and use the heap.
GMappedFile *g_mapped_file_new(const char *filename, gboolean writable, GError **error)
{
    (void)writable;
    g_autofree char *contents = NULL;
    size_t size;
    if (!g_file_get_contents(filename, &contents, &size, error))
        return NULL;
    return (GMappedFile *)g_bytes_new(contents, size);
}

char *g_mapped_file_get_contents(GMappedFile *file)
{
    return (char *)g_bytes_get_data((GBytes *)file, NULL);
}

size_t g_mapped_file_get_length(GMappedFile *file)
{
    return g_bytes_get_size((GBytes *)file);
}

void g_mapped_file_unref(GMappedFile *file)
{
    g_bytes_unref((GBytes *)file);
}

// Decodes it, as `keyon decode` does, and makes a sample of it, as a build does.
static void read_recording(const char *path, const container_options *options)
{
    enum { MOST_ENCODED_FRAMES = 1000 };
    g_autoptr(GError) error = NULL;
    g_autoptr(recording) source = recording_read(path, options, &error);
    g_assert(!source == !!error);
    if (!source)
        return;
    accepted_inputs++;
    sample_shape shape = recording_shape(source);
    g_assert(shape.loop_end <= shape.frames);
    g_assert(!shape.loop_end || shape.loop_start < shape.loop_end);
    if (source->encoded)
        clip_free(sample_decode(source->encoded));
    if (shape.frames > MOST_ENCODED_FRAMES)
        return;
    sample_recipe recipe = {.path = path,
                            .codec = source->encoded ? source->encoded->codec : SAMPLE_PCM16,
                            .stream = shape.frames % 3 == 0,
                            .effort = EFFORT_FAST};
    g_autoptr(sample) made = sample_from_recording(&recipe, source, &error);
    g_assert(!made == !!error);
}

static void run_wav(const uint8_t *data, size_t size)
{
    write_input("input.wav", data, size);
    read_recording("input.wav", &(container_options){0});
}

// The first byte gives the extension, and the options that `keyon decode` takes.
static void run_codes(const uint8_t *data, size_t size)
{
    static const char *const NAMES[] = {"input.vag", "input.spu", "input.xa", "input.aica"};
    if (!size)
        return;
    const char *path = NAMES[data[0] % 4];
    write_input(path, data + 1, size - 1);
    read_recording(path, &(container_options){.may_guess_rate = true,
                                              .channels = data[0] / 4 % 4 % 3,
                                              .entry = data[0] / 16});
}

// AIFF, FLAC, Ogg, MP3 and ADX, as far as Keyon reads them itself.
static void run_marks(const uint8_t *data, size_t size)
{
    byte_span file = {data, size};
    g_autoptr(clip) audio = clip_new(0, 1, MACHINE_RATE);
    audio->frames = MACHINE_RATE;
    chunks_check_whole(file, NULL);
    g_free(other_format_advice(file, NULL));
    size_t first_size = first_part_of(file).bytes.size;
    g_assert(first_size <= size && (first_size || !size));
    g_auto(file_tags) tags = file_tags_new();
    loop_marks_read(file, &tags, false, audio);
    if (!audio->loop_end)
        loop_marks_read(file, &tags, true, audio);
    g_assert(audio->loop_end <= audio->frames);
    g_assert(!audio->loop_end || audio->loop_start < audio->loop_end);
    accepted_inputs += audio->loop_end > 0 || first_size < size;
}

void build_with_file(const char *name, const char *machine, const char *keys, const uint8_t *data,
                     size_t size)
{
    g_autofree char *text =
        g_strdup_printf("keyon: 1\neffort: fast\ntargets: %s\nsounds: {one: {%s}}", machine, keys);
    write_input("input.yaml", text, strlen(text));
    write_input(name, data, size);
    accepted_inputs += build_and_play("input.yaml", false);
}

static const char *either_machine(const uint8_t *data, size_t size)
{
    return size && data[size / 2] % 4 == 1 ? "dreamcast" : "ps1";
}

static bool is_for_chip(const uint8_t *data, size_t size)
{
    return size && data[size / 2] % 4 == 3;
}

static const char *any_machine(const uint8_t *data, size_t size)
{
    return !is_for_chip(data, size) ? either_machine(data, size) : size % 2 ? "vcs" : "bbc";
}

static void run_vgm(const uint8_t *data, size_t size)
{
    build_with_file("input.vgm", "bbc", "file: input.vgm", data, size);
}

static void run_tiuna(const uint8_t *data, size_t size)
{
    build_with_file("input.asm", "vcs", "file: input.asm", data, size);
}

static void run_midi(const uint8_t *data, size_t size)
{
    build_with_file("input.mid", any_machine(data, size),
                    is_for_chip(data, size) ? "file: input.mid"
                                            : "file: input.mid, soundfont: font.sf2",
                    data, size);
}

static void run_soundfont(const uint8_t *data, size_t size)
{
    build_with_file("input.sf2", either_machine(data, size), "file: song.mid, soundfont: input.sf2",
                    data, size);
}

static void run_mod(const uint8_t *data, size_t size)
{
    build_with_file("input.mod", any_machine(data, size), "file: input.mod", data, size);
}

static void run_seq(const uint8_t *data, size_t size)
{
    build_with_file("input.seq", any_machine(data, size),
                    is_for_chip(data, size) ? "file: input.seq" : "file: input.seq, vab: tones.vab",
                    data, size);
}

// As a song's instruments, and as an effect.
static void run_vab(const uint8_t *data, size_t size)
{
    build_with_file("input.vab", size % 3 ? "ps1" : "dreamcast",
                    "file: song.seq, vab: input.vab}, two: {file: input.vab, program: 1, tone: 0",
                    data, size);
    g_autoptr(diagnostics) diag = diagnostics_new();
    g_autoptr(vab) bank = vab_load("input.vab", diag);
    if (bank)
        g_free(vab_describe(bank, size % 2));
}

const harness FILE_HARNESSES[] = {
    {"seq", run_seq, false},     {"vab", run_vab, false},
    {"wav", run_wav, false},     {"codes", run_codes, false},
    {"marks", run_marks, false}, {"vgm", run_vgm, false},
    {"midi", run_midi, false},   {"soundfont", run_soundfont, false},
    {"mod", run_mod, false},     {"ttt", run_ttt, false},
    {"tiuna", run_tiuna, false}, {0},
};
