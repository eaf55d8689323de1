#include "targets/bbc/vgm.h"

#include "audio/other_formats.h"
#include "base/bytes.h"
#include "base/files.h"
#include "base/word_list.h"

#include <math.h>
#include <zlib.h>

enum {
    LARGEST_FILE = 16 << 20,
    SAMPLE_RATE = 44100,
    LONGEST_SAMPLES = 10 * 60 * SAMPLE_RATE,
    FASTEST_RATE = 100,
    SEGA_NOISE_BITS = 16,
    MOST_WRITES_IN_A_FRAME = 44, // every register, four times over
};

// The header.
enum {
    VERSION = 0x08,
    SN76489_CLOCK_FIELD = 0x0C,
    LOOP_OFFSET = 0x1C,
    NOISE_WIDTH = 0x2A,
    CHIP_FLAGS = 0x2B,
    DATA_OFFSET = 0x34,
    SMALLEST_HEADER = 0x40,
    CLOCK_MASK = 0x3FFFFFFF,
    FLAG_ZERO_IS_LOWEST = 0x01,
    FIRST_VERSION_WITH_WIDTH = 0x110,
    FIRST_VERSION_WITH_OFFSET = 0x150,
};

enum {
    GAME_GEAR_STEREO = 0x4F,
    WRITE = 0x50,
    WAIT = 0x61,
    WAIT_60TH = 0x62,
    WAIT_50TH = 0x63,
    END = 0x66,
    DATA_BLOCK = 0x67,
    DATA_BLOCK_HEADER = 7,
    SHORT_WAIT = 0x70,
    DAC_AND_WAIT = 0x80,
};

typedef struct timed_byte {
    uint32_t sample;
    uint8_t byte;
} timed_byte;

typedef struct vgm_file {
    const char *name;
    position at;
    diagnostics *diag;
    const uint8_t *bytes;
    size_t size;
    GArray *writes; // timed_byte
    uint32_t samples;
    int64_t loop_sample; // negative without a loop
} vgm_file;

// zlib passes a file that is not compressed straight through.
static GByteArray *read_unzipped(const char *path, position at, diagnostics *diag)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    gzFile file = gzopen(path, "rb");
    uint8_t block[1 << 14];
    for (int count; bytes->len <= LARGEST_FILE && (count = gzread(file, block, sizeof block)) > 0;)
        append_data(bytes, block, (size_t)count);
    int status = Z_OK;
    gzerror(file, &status);
    if (gzclose(file) == Z_OK && status == Z_OK && bytes->len <= LARGEST_FILE)
        return g_steal_pointer(&bytes);
    report_error(diag, at, "'%s' is unreadable, damaged or over 16 MiB; export it again", path);
    return NULL;
}

// With the command's own byte; 0 for one that the format does not define.
static size_t command_length(const uint8_t *command, size_t room)
{
    static const struct {
        uint8_t first, last, length;
    } LENGTHS[] = {
        {0x30, 0x3F, 2}, {0x40, 0x4E, 3}, {0x4F, 0x50, 2},  {0x51, 0x5F, 3},
        {0x61, 0x61, 3}, {0x62, 0x63, 1}, {0x68, 0x68, 12}, {0x70, 0x8F, 1},
        {0x90, 0x91, 5}, {0x92, 0x92, 6}, {0x93, 0x93, 11}, {0x94, 0x94, 2},
        {0x95, 0x95, 5}, {0xA0, 0xBF, 3}, {0xC0, 0xDF, 4},  {0xE0, 0xFF, 5},
    };
    if (command[0] == DATA_BLOCK && room >= DATA_BLOCK_HEADER)
        return DATA_BLOCK_HEADER + (size_t)(read_le32(command + 3) & INT32_MAX);
    for (size_t i = 0; i < G_N_ELEMENTS(LENGTHS); i++) {
        if (command[0] >= LENGTHS[i].first && command[0] <= LENGTHS[i].last)
            return LENGTHS[i].length;
    }
    return 0;
}

// Returns whether the command is for the SN76489.
static bool run_command(vgm_file *file, const uint8_t *command)
{
    unsigned group = command[0] & 0xF0, count = command[0] & 0x0F;
    if (command[0] == WRITE)
        g_array_append_val(file->writes, ((timed_byte){file->samples, command[1]}));
    else if (command[0] == WAIT)
        file->samples += read_le16(command + 1);
    else if (command[0] == WAIT_60TH || command[0] == WAIT_50TH)
        file->samples += SAMPLE_RATE / (command[0] == WAIT_60TH ? 60 : 50);
    else if (group == SHORT_WAIT || group == DAC_AND_WAIT)
        file->samples += count + (group == SHORT_WAIT);
    else
        return command[0] == GAME_GEAR_STEREO;
    return true;
}

static bool run_commands(vgm_file *file)
{
    uint32_t offset = read_le32(file->bytes + DATA_OFFSET);
    bool has_offset = read_le32(file->bytes + VERSION) >= FIRST_VERSION_WITH_OFFSET && offset;
    size_t loop = LOOP_OFFSET + (size_t)read_le32(file->bytes + LOOP_OFFSET);
    bool has_other_chips = false;
    size_t next = has_offset ? DATA_OFFSET + (size_t)offset : SMALLEST_HEADER;
    while (next >= file->size || file->bytes[next] != END) {
        size_t room = next < file->size ? file->size - next : 0;
        size_t length = room ? command_length(file->bytes + next, room) : 0;
        if (length == 0 || length > room)
            return report_error(file->diag, file->at,
                                "'%s' is cut short or damaged at byte %zu; export it again",
                                file->name, MIN(next, file->size));
        if (next == loop)
            file->loop_sample = file->samples;
        has_other_chips |= !run_command(file, file->bytes + next);
        if (file->samples > LONGEST_SAMPLES)
            return report_error(file->diag, file->at,
                                "'%s' lasts over ten minutes; export one pass, with a loop point",
                                file->name);
        next += length;
    }
    if (has_other_chips)
        report_warning(file->diag, file->at,
                       "'%s' also has parts for other chips, which the BBC Micro leaves out",
                       file->name);
    return true;
}

static unsigned frame_of(uint32_t sample, unsigned rate)
{
    return (unsigned)lround((double)sample * rate / SAMPLE_RATE);
}

// The header's rate is only a hint, so the writes decide.
static unsigned find_rate(const vgm_file *file)
{
    static const unsigned VIDEO_RATES[] = {50, 60};
    for (size_t i = 0; i < G_N_ELEMENTS(VIDEO_RATES); i++) {
        bool fits = true;
        for (unsigned write = 0; fits && write < file->writes->len; write++) {
            double frames = g_array_index(file->writes, timed_byte, write).sample *
                            (double)VIDEO_RATES[i] / SAMPLE_RATE;
            fits = fabs(frames - round(frames)) < 0.15;
        }
        if (fits)
            return VIDEO_RATES[i];
    }
    return FASTEST_RATE;
}

static vgm_music *gather_frames(const vgm_file *file)
{
    vgm_music *music = g_new(vgm_music, 1);
    *music = (vgm_music){g_array_new(false, false, sizeof(vgm_frame)), find_rate(file), -1};
    unsigned count = MAX(frame_of(file->samples, music->rate), 1);
    if (file->loop_sample >= 0 && frame_of((uint32_t)file->loop_sample, music->rate) < count)
        music->loop_frame = (int)frame_of((uint32_t)file->loop_sample, music->rate);

    vgm_frame frame;
    sn76489_reset_registers(&frame.registers);
    unsigned overwritten = 0;
    for (unsigned index = 0, next = 0; index < count; index++) {
        frame.restarts_noise = false;
        unsigned first = next;
        for (; next < file->writes->len; next++) {
            timed_byte write = g_array_index(file->writes, timed_byte, next);
            if (frame_of(write.sample, music->rate) > index)
                break;
            frame.restarts_noise |= sn76489_decode(&frame.registers, write.byte);
        }
        overwritten += next - first > MOST_WRITES_IN_A_FRAME;
        g_array_append_val(music->frames, frame);
    }
    if (overwritten)
        report_warning(file->diag, file->at,
                       "'%s' plays samples through the chip, which the driver cannot; export it "
                       "without them",
                       file->name);
    return music;
}

typedef struct tuning {
    double clock_ratio, buzz_ratio;
    bool zero_is_lowest;
    unsigned raised, clashes; // frames
} tuning;

static void retune_tone(tuning *change, sn76489_registers *registers, unsigned channel)
{
    double divider = registers->pitch[channel];
    if (divider == 0)
        divider = change->zero_is_lowest ? SN76489_LARGEST_DIVIDER + 1 : 1;
    divider *= change->clock_ratio;

    bool is_heard = registers->attenuation[channel] != SN76489_SILENT;
    bool clocks_buzz = channel == SN76489_NOISE - 1 &&
                       registers->pitch[SN76489_NOISE] == SN76489_NOISE_FOLLOWS_TONE;
    bool buzzes = clocks_buzz && registers->attenuation[SN76489_NOISE] != SN76489_SILENT;
    change->clashes += buzzes && is_heard && change->buzz_ratio != 1;
    if (clocks_buzz && !is_heard)
        divider *= change->buzz_ratio;

    change->raised += (is_heard || buzzes) && round(divider) > SN76489_LARGEST_DIVIDER;
    while (round(divider) > SN76489_LARGEST_DIVIDER)
        divider /= 2;
    registers->pitch[channel] = (uint16_t)MAX(lround(divider), 1);
}

static void retune(const vgm_file *file, vgm_music *music)
{
    bool has_width = read_le32(file->bytes + VERSION) >= FIRST_VERSION_WITH_WIDTH;
    unsigned width =
        has_width && file->bytes[NOISE_WIDTH] ? file->bytes[NOISE_WIDTH] : SEGA_NOISE_BITS;
    tuning change = {
        .clock_ratio =
            (double)SN76489_CLOCK / (read_le32(file->bytes + SN76489_CLOCK_FIELD) & CLOCK_MASK),
        .buzz_ratio = (double)width / SN76489_NOISE_BITS,
        .zero_is_lowest = file->bytes[CHIP_FLAGS] & FLAG_ZERO_IS_LOWEST,
    };
    if (change.clock_ratio == 1 && change.buzz_ratio == 1)
        return;
    for (unsigned index = 0; index < music->frames->len; index++) {
        for (unsigned channel = 0; channel < SN76489_NOISE; channel++)
            retune_tone(&change, &vgm_frame_at(music, index)->registers, channel);
    }
    if (change.raised)
        report_warning(file->diag, file->at,
                       "'%s' goes below the BBC Micro's 122 Hz for %.1fs, where it plays an octave "
                       "up; transpose those notes to choose otherwise",
                       file->name, (double)change.raised / music->rate);
    if (change.clashes)
        report_warning(file->diag, file->at,
                       "for %.1fs '%s' sounds a tone with the periodic noise that it clocks, so "
                       "the noise is a semitone sharp; silence the tone there",
                       (double)change.clashes / music->rate, file->name);
}

static bool report_other_format(const vgm_file *file)
{
    bool is_named_vgm = path_has_any_extension(file->name, WORDS(".vgm", ".vgz"));
    g_autofree char *advice =
        is_named_vgm ? NULL : other_format_advice((byte_span){file->bytes, file->size}, file->name);
    return report_error(file->diag, file->at,
                        "'%s' is not a VGM or VGZ file, or music that the BBC Micro plays; give "
                        "the sound 'basic', 'synth' or 'notes' in a bbc block, or leave bbc out "
                        "of its 'targets'%s%s",
                        file->name, advice ? ". As for the file, " : "", advice ? advice : "");
}

static bool check_header(const vgm_file *file)
{
    if (file->size < SMALLEST_HEADER || memcmp(file->bytes, "Vgm ", 4) != 0)
        return report_other_format(file);
    if ((read_le32(file->bytes + SN76489_CLOCK_FIELD) & CLOCK_MASK) == 0)
        return report_error(file->diag, file->at,
                            "'%s' has no SN76489; export it for the BBC Micro or Master System",
                            file->name);
    return true;
}

vgm_music *vgm_read(const char *path, position at, diagnostics *diag)
{
    g_autoptr(GByteArray) bytes = read_unzipped(path, at, diag);
    if (!bytes)
        return NULL;
    g_autoptr(GArray) writes = g_array_new(false, false, sizeof(timed_byte));
    vgm_file file = {path, at, diag, bytes->data, bytes->len, writes, .loop_sample = -1};
    if (!check_header(&file) || !run_commands(&file))
        return NULL;
    vgm_music *music = gather_frames(&file);
    retune(&file, music);
    return music;
}

void vgm_free(vgm_music *music)
{
    g_array_unref(music->frames);
    g_free(music);
}
