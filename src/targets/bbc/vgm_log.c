#include "targets/bbc/vgm_log.h"

#include "audio/other_formats.h"
#include "base/bytes.h"
#include "base/files.h"
#include "base/word_list.h"
#include "chips/sn76489.h"

#include <zlib.h>

enum {
    LARGEST_FILE = 16 << 20,
    LONGEST_SAMPLES = 10 * 60 * VGM_SAMPLE_RATE,
    SEGA_CLOCK = 3579545,
    SEGA_NOISE_BITS = 16,
};

// The header. An offset in it counts from its own place.
enum {
    END_OFFSET = 0x04,
    VERSION = 0x08,
    CLOCK = 0x0C,
    TAGS_OFFSET = 0x14,
    TOTAL_SAMPLES = 0x18,
    LOOP_OFFSET = 0x1C,
    LOOP_SAMPLES = 0x20,
    NOISE_WIDTH = 0x2A,
    CHIP_FLAGS = 0x2B,
    DATA_OFFSET = 0x34,
    SMALLEST_HEADER = 0x40,
    CLOCK_MASK = 0x3FFFFFFF,
    FLAG_ZERO_IS_LOWEST = 0x01,
    FLAG_NO_STEREO = 0x04,
    FLAG_UNDIVIDED_CLOCK = 0x08, // the chip lacks the usual division by 8
    FIRST_VERSION_WITH_WIDTH = 0x110,
    FIRST_VERSION_WITH_OFFSET = 0x150,
    FIRST_VERSION_WITH_LONG_4X = 0x160,
};

enum {
    GAME_GEAR_STEREO = 0x4F,
    WRITE = 0x50,
    WAIT = 0x61,
    WAIT_60TH = 0x62,
    WAIT_50TH = 0x63,
    BYTE_WAIT = 0x64, // not in the specification, but libgme has it
    END = 0x66,
    DATA_BLOCK = 0x67,
    DATA_BLOCK_HEADER = 7,
    SHORT_WAIT = 0x70,
    DAC_AND_WAIT = 0x80,
};

static uint32_t field(byte_span file, size_t at)
{
    return read_le32(file.data + at);
}

// 0 if the header gives none.
static size_t place_of(byte_span file, size_t offset_at)
{
    return field(file, offset_at) ? offset_at + (size_t)field(file, offset_at) : 0;
}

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
static size_t command_length(byte_span rest, uint32_t version)
{
    const uint8_t *command = rest.data;
    static const struct {
        uint8_t first, last, length;
    } LENGTHS[] = {
        {0x30, 0x3F, 2}, {0x40, 0x4E, 3},  {0x4F, 0x50, 2},  {0x51, 0x5F, 3}, {0x61, 0x61, 3},
        {0x62, 0x63, 1}, {0x64, 0x64, 2},  {0x68, 0x68, 12}, {0x70, 0x8F, 1}, {0x90, 0x91, 5},
        {0x92, 0x92, 6}, {0x93, 0x93, 11}, {0x94, 0x94, 2},  {0x95, 0x95, 5}, {0xA0, 0xBF, 3},
        {0xC0, 0xDF, 4}, {0xE0, 0xFF, 5},
    };
    if (command[0] >> 4 == 4 && version < FIRST_VERSION_WITH_LONG_4X)
        return 2;
    if (command[0] == DATA_BLOCK && rest.size >= DATA_BLOCK_HEADER)
        return DATA_BLOCK_HEADER + (size_t)(read_le32(command + 3) & INT32_MAX);
    for (size_t i = 0; i < G_N_ELEMENTS(LENGTHS); i++) {
        if (command[0] >= LENGTHS[i].first && command[0] <= LENGTHS[i].last)
            return LENGTHS[i].length;
    }
    return 0;
}

// Returns whether the command is for the first SN76489.
static bool run_command(vgm_log *log, const uint8_t *command, bool has_stereo)
{
    unsigned group = command[0] & 0xF0, count = command[0] & 0x0F;
    if (command[0] == WRITE || (command[0] == GAME_GEAR_STEREO && has_stereo))
        g_array_append_val(log->writes,
                           ((vgm_write){log->samples, command[1], command[0] != WRITE}));
    else if (command[0] == WAIT || command[0] == BYTE_WAIT)
        log->samples += command[0] == WAIT ? read_le16(command + 1) : command[1];
    else if (command[0] == WAIT_60TH || command[0] == WAIT_50TH)
        log->samples += VGM_SAMPLE_RATE / (command[0] == WAIT_60TH ? 60 : 50);
    else if (group == SHORT_WAIT || group == DAC_AND_WAIT)
        log->samples += count + (group == SHORT_WAIT);
    else
        return command[0] == GAME_GEAR_STEREO;
    return true;
}

// DefleMask gives a loop's place in every file, and a length only if it loops. A file that gives no
// lengths at all is taken at its word.
static size_t find_loop(byte_span file)
{
    return field(file, LOOP_SAMPLES) || !field(file, TOTAL_SAMPLES) ? place_of(file, LOOP_OFFSET)
                                                                    : 0;
}

// Some programs leave out the last command, so the tags or the file's end must do.
static byte_span find_commands(byte_span file)
{
    size_t start =
        field(file, VERSION) >= FIRST_VERSION_WITH_OFFSET ? place_of(file, DATA_OFFSET) : 0;
    size_t tags = place_of(file, TAGS_OFFSET);
    start = start ? start : SMALLEST_HEADER;
    if (tags > start && span_has_text(file, tags, "Gd3 "))
        file.size = tags;
    return span_after(file, start);
}

static void warn_of_damage(const vgm_log *log, const char *damage, size_t at)
{
    report_warning(log->diag, log->at,
                   "'%s' %s at byte %zu; unless it sounds right, export it again", log->name,
                   damage, at);
}

// As in other players, an unknown command is passed over, and what there is of a cut file plays.
static bool run_commands(vgm_log *log, byte_span file)
{
    size_t loop = find_loop(file), first_unknown = 0;
    bool has_other_chips = false, has_stereo = !(file.data[CHIP_FLAGS] & FLAG_NO_STEREO);
    byte_span rest = find_commands(file);
    while (rest.size && rest.data[0] != END && log->samples <= LONGEST_SAMPLES) {
        size_t at = (size_t)(rest.data - file.data);
        size_t length = command_length(rest, field(file, VERSION));
        if (length > rest.size)
            break;
        if (loop && at >= loop && log->loop_sample < 0)
            log->loop_sample = log->samples;
        if (length)
            has_other_chips |= !run_command(log, rest.data, has_stereo);
        else if (!first_unknown)
            first_unknown = at;
        rest = span_after(rest, MAX(length, 1));
    }
    if (log->samples > LONGEST_SAMPLES)
        return report_error(log->diag, log->at,
                            "'%s' lasts over ten minutes; export one pass, with a loop point",
                            log->name);
    if (first_unknown)
        warn_of_damage(log, "has an unknown command", first_unknown);
    if (rest.size ? rest.data[0] != END : place_of(file, END_OFFSET) > file.size)
        warn_of_damage(log, "is cut short", file.size);
    if (has_other_chips)
        report_warning(log->diag, log->at,
                       "'%s' also has parts for other chips, which the BBC Micro leaves out",
                       log->name);
    return true;
}

static bool report_other_format(const vgm_log *log, byte_span file)
{
    bool is_named_vgm = path_has_any_extension(log->name, WORDS(".vgm", ".vgz"));
    g_autofree char *advice = is_named_vgm ? NULL : other_format_advice(file, log->name);
    return report_error(log->diag, log->at,
                        "'%s' is not a VGM or VGZ file, or music that the BBC Micro plays; give "
                        "the sound 'basic', 'synth' or 'notes' in a bbc block, or leave bbc out "
                        "of its 'targets'%s%s",
                        log->name, advice ? ". As for the file, " : "", advice ? advice : "");
}

static void read_chip(vgm_log *log, byte_span file)
{
    uint32_t clock = field(file, CLOCK) & CLOCK_MASK;
    unsigned flags = file.data[CHIP_FLAGS], width = file.data[NOISE_WIDTH];
    log->clock = (clock ? clock : SEGA_CLOCK) * (flags & FLAG_UNDIVIDED_CLOCK ? 8.0 : 1.0);
    log->noise_bits =
        width && field(file, VERSION) >= FIRST_VERSION_WITH_WIDTH ? width : SEGA_NOISE_BITS;
    log->zero_is_lowest = flags & FLAG_ZERO_IS_LOWEST;
}

// Logs of other chips often silence this one too.
static bool makes_any_sound(const vgm_log *log)
{
    sn76489_registers registers;
    sn76489_reset_registers(&registers);
    for (unsigned i = 0; i < log->writes->len; i++) {
        vgm_write write = g_array_index(log->writes, vgm_write, i);
        if (!write.is_stereo)
            sn76489_decode(&registers, write.byte);
        if (registers.attenuation[registers.latched >> 1] != SN76489_SILENT)
            return true;
    }
    return false;
}

bool vgm_log_read(vgm_log *log, const char *path, position at, diagnostics *diag)
{
    *log =
        (vgm_log){path, at, diag, g_array_new(false, false, sizeof(vgm_write)), .loop_sample = -1};
    g_autoptr(GByteArray) bytes = read_unzipped(path, at, diag);
    if (!bytes)
        return false;
    byte_span file = {bytes->data, bytes->len};
    if (file.size < SMALLEST_HEADER || !span_has_text(file, 0, "Vgm "))
        return report_other_format(log, file);
    read_chip(log, file);
    if (!run_commands(log, file))
        return false;
    return (field(file, CLOCK) & CLOCK_MASK && log->writes->len) || makes_any_sound(log) ||
           report_error(diag, at,
                        "'%s' has no SN76489 music; export it for the BBC Micro or Master System",
                        path);
}

void vgm_log_clear(vgm_log *log)
{
    g_array_unref(log->writes);
}
