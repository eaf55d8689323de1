#include "music/vab.h"

#include "audio/chunks.h"
#include "audio/sample.h"
#include "base/endian.h"
#include "base/files.h"
#include "base/word_list.h"
#include "codecs/spu_adpcm.h"

#include <math.h>

enum { MOST_BYTES = 4 << 20, SHIFTS_A_SEMITONE = 128, MIDDLE_C = 60 };

// The header, a table of programs, 16 tones for each program that has any, and the VAGs' sizes.
enum {
    VERSION_AT = 4,
    PROGRAM_COUNT_AT = 18,
    VAG_COUNT_AT = 22,
    VOLUME_AT = 24,
    HEADER_BYTES = 32,
    PROGRAM_BYTES = 16,
    TONE_BYTES = 32,
    SIZES_BYTES = 512,
    FIRST_WIDE_VERSION = 5, // earlier ones have half the programs, and count sizes in half the unit
};

bool path_is_vab(const char *path)
{
    return path_has_any_extension(path, WORDS(".vab", ".vh", ".vb"));
}

// Files from DOS and from discs come in either case, and often in both.
static char *find_beside(const char *path, const char *extension)
{
    g_autofree char *name = g_path_get_basename(path), *directory = g_path_get_dirname(path);
    const char *dot = strrchr(name, '.');
    g_autofree char *wanted = g_strdup_printf(
        "%.*s%s", (int)(dot ? (size_t)(dot - name) : strlen(name)), name, extension);
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
    g_autofree char *found = NULL;
    for (const char *each; listing && (each = g_dir_read_name(listing));) {
        bool is_better = !found || strncmp(each, wanted, strlen(wanted) - strlen(extension)) == 0;
        if (g_ascii_strcasecmp(each, wanted) == 0 && is_better) {
            g_free(found);
            found = g_strdup(each);
        }
    }
    return found ? g_strdup_printf("%.*s%s", (int)(strlen(path) - strlen(name)), path, found)
                 : NULL;
}

char *vab_path_beside(const char *path)
{
    char *whole = find_beside(path, ".vab");
    return whole ? whole : find_beside(path, ".vh");
}

static vab_tone read_tone(const uint8_t *bytes)
{
    return (vab_tone){
        .mode = bytes[1],
        .volume = MIN(bytes[2], VAB_FULL),
        .pan = MIN(bytes[3], VAB_FULL),
        .centre = bytes[4],
        .shift = MIN(bytes[5], SHIFTS_A_SEMITONE - 1),
        .lowest = bytes[6],
        .highest = bytes[7],
        .bend_down = bytes[12],
        .bend_up = bytes[13],
        .adsr = read_le32(bytes + 16),
        .vag = read_le16(bytes + 22),
    };
}

typedef struct layout {
    unsigned programs, stored_programs, size_unit;
    size_t tones_at, sizes_at, end;
} layout;

static bool read_layout(const vab *self, byte_span file, layout *out, diagnostics *diag)
{
    position at = WHOLE_FILE(self->header_path);
    if (!span_has_text(file, 0, "pBAV") || file.size < HEADER_BYTES)
        return report_error(diag, at,
                            "this is not a VAB: it has no header that starts with 'pBAV'; name a "
                            ".vab or .vh file that Sony's tools could read");
    bool is_wide = read_le32(file.data + VERSION_AT) >= FIRST_WIDE_VERSION;
    out->programs = is_wide ? VAB_PROGRAMS : VAB_PROGRAMS / 2;
    out->size_unit = is_wide ? 8 : 4;
    out->stored_programs = read_le16(file.data + PROGRAM_COUNT_AT);
    out->tones_at = HEADER_BYTES + (size_t)out->programs * PROGRAM_BYTES;
    out->sizes_at = out->tones_at + (size_t)out->stored_programs * VAB_MOST_TONES * TONE_BYTES;
    out->end = out->sizes_at + SIZES_BYTES;
    unsigned vags = read_le16(file.data + VAG_COUNT_AT);
    if (out->stored_programs > out->programs || vags > VAB_MOST_VAGS)
        return report_error(diag, at,
                            "the header gives %u programs and %u VAGs, and a VAB holds %u and %d; "
                            "make it again",
                            out->stored_programs, vags, out->programs, VAB_MOST_VAGS);
    return file.size >= out->end ||
           report_error(diag, at,
                        "the header is truncated: it has %zu of its %zu bytes; copy it again",
                        file.size, out->end);
}

// Like Sony's library, it passes over programs beyond the number that the header gives.
static void read_programs(vab *self, const uint8_t *header, const layout *parts)
{
    self->volume = MIN(header[VOLUME_AT], VAB_FULL);
    self->vag_count = read_le16(header + VAG_COUNT_AT);
    for (size_t number = 0, stored = 0; number < parts->programs && stored < parts->stored_programs;
         number++) {
        const uint8_t *bytes = header + HEADER_BYTES + number * PROGRAM_BYTES;
        vab_program *program = &self->programs[number];
        *program = (vab_program){.tone_count = MIN(bytes[0], VAB_MOST_TONES),
                                 .volume = MIN(bytes[1], VAB_FULL),
                                 .pan = MIN(bytes[4], VAB_FULL)};
        for (size_t i = 0; i < program->tone_count; i++)
            program->tones[i] =
                read_tone(header + parts->tones_at + (stored * VAB_MOST_TONES + i) * TONE_BYTES);
        stored += program->tone_count > 0;
    }
}

// Tools leave anything at all after a VAG's end flag, so only what is plainly not audio is refused.
static bool is_spu_audio(const uint8_t *data, size_t size)
{
    enum { ALL_FLAGS = SPU_ADPCM_END | SPU_ADPCM_REPEAT | SPU_ADPCM_LOOP_START };
    size_t blocks = 0, invalid = 0;
    for (bool has_ended = false; !has_ended && blocks < size / SPU_ADPCM_BYTES; blocks++) {
        const uint8_t *block = data + blocks * SPU_ADPCM_BYTES;
        invalid += block[0] >> 4 >= SPU_ADPCM_FILTERS || block[SPU_ADPCM_FLAGS_AT] > ALL_FLAGS;
        has_ended = block[SPU_ADPCM_FLAGS_AT] & SPU_ADPCM_END;
    }
    return 2 * invalid < blocks;
}

static bool read_vags(vab *self, const uint8_t *sizes, unsigned unit, GBytes *body,
                      diagnostics *diag)
{
    size_t size, wanted = 0;
    const uint8_t *data = g_bytes_get_data(body, &size);
    for (size_t i = 0; i <= self->vag_count; i++)
        wanted += (size_t)read_le16(sizes + 2 * i) * unit;
    if (size < wanted)
        return report_error(diag, WHOLE_FILE(self->body_path),
                            "it has %zu bytes of VAGs, and the header in %s lists %zu; copy the "
                            "whole VAB again",
                            size, self->header_path, wanted);
    for (size_t i = 0, at = 0; i <= self->vag_count; i++) {
        size_t bytes = (size_t)read_le16(sizes + 2 * i) * unit;
        if (i && bytes >= SPU_ADPCM_BYTES) {
            if (!is_spu_audio(data + at, bytes))
                return report_error(diag, WHOLE_FILE(self->body_path),
                                    "VAG %zu is not SPU audio; the file is damaged, or does not "
                                    "belong with the header in %s",
                                    i, self->header_path);
            self->vags[i] = g_bytes_new_from_bytes(body, at, bytes - bytes % SPU_ADPCM_BYTES);
        }
        at += bytes;
    }
    return true;
}

// A VH may be padded, and a whole VAB is sometimes named as one.
static GBytes *read_body(vab *self, GBytes *header, size_t header_end, diagnostics *diag)
{
    size_t rest = g_bytes_get_size(header) - header_end;
    if (!self->body_path && (!rest || path_has_extension(self->header_path, ".vh")))
        self->body_path = find_beside(self->header_path, ".vb");
    if (self->body_path)
        return read_input(self->body_path, MOST_BYTES, WHOLE_FILE(self->body_path), diag);
    self->body_path = g_strdup(self->header_path);
    if (rest)
        return g_bytes_new_from_bytes(header, header_end, rest);
    report_error(diag, WHOLE_FILE(self->header_path),
                 "this is only a VAB's header; put its .vb file beside it, with the same name");
    return NULL;
}

vab *vab_load(const char *path, diagnostics *diag)
{
    g_autoptr(vab) self = g_new0(vab, 1);
    bool is_body = path_has_extension(path, ".vb");
    self->header_path = is_body ? find_beside(path, ".vh") : g_strdup(path);
    self->body_path = is_body ? g_strdup(path) : NULL;
    if (!self->header_path) {
        report_error(diag, WHOLE_FILE(path),
                     "this is only a VAB's body; put its .vh file beside it, with the same name");
        return NULL;
    }
    g_autoptr(GBytes) header =
        read_input(self->header_path, MOST_BYTES, WHOLE_FILE(self->header_path), diag);
    byte_span file = {0};
    file.data = header ? g_bytes_get_data(header, &file.size) : NULL;
    layout parts = {0};
    if (!header || !read_layout(self, file, &parts, diag))
        return NULL;
    read_programs(self, file.data, &parts);
    g_autoptr(GBytes) body = read_body(self, header, parts.end, diag);
    return body && read_vags(self, file.data + parts.sizes_at, parts.size_unit, body, diag)
               ? g_steal_pointer(&self)
               : NULL;
}

void vab_free(vab *self)
{
    for (size_t i = 0; i < G_N_ELEMENTS(self->vags); i++)
        g_bytes_unref(self->vags[i]);
    g_free(self->header_path);
    g_free(self->body_path);
    g_free(self);
}

double vab_tone_root(const vab_tone *tone)
{
    return 100 * (tone->centre - (double)tone->shift / SHIFTS_A_SEMITONE);
}

double vab_tone_hertz(const vab_tone *tone, unsigned note)
{
    return SAMPLE_OUTPUT_RATE * exp2((100.0 * note - vab_tone_root(tone)) / 1200);
}

unsigned vab_tone_usual_note(const vab_tone *tone)
{
    return MIN(MAX(MIDDLE_C, tone->lowest), MIN(tone->highest, VAB_FULL));
}

// The volumes are multiplied, each pan turns its far side down, and the result is squared.
vab_gains vab_tone_gains(unsigned bank_volume, const vab_program *program, const vab_tone *tone,
                         unsigned velocity, unsigned pan)
{
    double level = bank_volume * program->volume * tone->volume * velocity / pow(VAB_FULL, 4);
    vab_gains gains = {level, level};
    const unsigned pans[] = {tone->pan, program->pan, pan};
    for (size_t i = 0; i < G_N_ELEMENTS(pans); i++) {
        gains.left *= fmin(1, (VAB_FULL - pans[i]) / (VAB_CENTRE - 1.0));
        gains.right *= fmin(1, pans[i] / (VAB_CENTRE - 1.0));
    }
    return (vab_gains){gains.left * gains.left, gains.right * gains.right};
}
