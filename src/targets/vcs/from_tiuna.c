// Furnace's "TIunA" ROM export as TIA frames. It is assembler text that holds a list of commands
// for each channel, in which a passage that comes again is a call.
#include "targets/vcs/pitch.h"

#include <string.h>

enum { MOST_FILE_BYTES = 8 << 20, MOST_CALLS = 0x3E00, PITCH_UNIT = 256, NO_LABEL = -1 };

// The first byte of a command. One from WAIT up ends a step, and its bits say what it changes.
enum {
    SYNC = 0x3E,
    SET_LONG_WAIT = 0x3F,
    RAISE_DIVIDER = 0x40,
    LOWER_DIVIDER = 0x50,
    SET_DIVIDER = 0x60,
    WAIT = 0x80,
    WITH_WAIT = 0x10,
    WITH_AUDC = 0x20,
    WITH_VOLUME = 0x40,
    BANK_END = 0xC0,
    CHANNEL_END = 0xE0,
};

typedef struct tiuna_file {
    const char *path;
    diagnostics *diag;
    GByteArray *bytes;
    GArray *lines;       // int, of each byte
    GHashTable *calls;   // one more than the offset of each, by its number
    GArray *call_frames; // int
    int starts[TIA_CHANNELS];
    unsigned table_rows;
} tiuna_file;

static bool refuse(const tiuna_file *file, int line, const char *fault)
{
    return report_error(file->diag, (position){file->path, line, line ? 1 : 0},
                        "%s; export the song again from Furnace, with File > export > ROM", fault);
}

static bool read_hex(tiuna_file *file, const char *digits, int line)
{
    for (; g_ascii_isxdigit(digits[0]) && g_ascii_isxdigit(digits[1]); digits += 2) {
        uint8_t byte =
            (uint8_t)(g_ascii_xdigit_value(digits[0]) << 4 | g_ascii_xdigit_value(digits[1]));
        g_byte_array_append(file->bytes, &byte, 1);
        g_array_append_val(file->lines, line);
    }
    return *digits == '"' || refuse(file, line, "this is not a row of bytes in hexadecimal");
}

// Each page of the table of calls has three rows of addresses, and then one of lengths.
static void read_table_row(tiuna_file *file, const char *items)
{
    if (++file->table_rows % 4)
        return;
    g_auto(GStrv) lengths = g_strsplit(items, ",", MOST_CALLS);
    for (char **each = lengths; *each; each++) {
        int frames = (int)(g_ascii_strtoull(*each, NULL, 10) & UINT8_MAX);
        g_array_append_val(file->call_frames, (int){frames ? frames : UINT8_MAX + 1});
    }
}

static void read_label(tiuna_file *file, const char *label)
{
    const char *ending = strrchr(label, '_');
    guint64 number;
    if (!ending || ending[1] != 'c')
        return;
    if (ending[2] == 'h' && g_ascii_string_to_unsigned(ending + 3, 10, 0, 1, &number, NULL))
        file->starts[number] = (int)file->bytes->len;
    else if (g_ascii_string_to_unsigned(ending + 2, 10, 0, MOST_CALLS, &number, NULL))
        g_hash_table_insert(file->calls, GUINT_TO_POINTER(number),
                            GUINT_TO_POINTER(file->bytes->len + 1));
}

static bool read_text(tiuna_file *file, const char *text)
{
    static const char TEXT[] = ".text x\"", BYTE[] = ".byte ";
    for (int line = 1; *text; line++) {
        size_t length = strcspn(text, "\n");
        g_autofree char *row = g_strstrip(g_strndup(text, length));
        text += length + (text[length] == '\n');
        if (g_str_has_prefix(row, TEXT) && !read_hex(file, row + strlen(TEXT), line))
            return false;
        if (g_str_has_prefix(row, BYTE))
            read_table_row(file, row + strlen(BYTE));
        else if (*row != '.' && *row != ';')
            read_label(file, row);
    }
    return (file->starts[0] != NO_LABEL && file->starts[1] != NO_LABEL) ||
           refuse(file, 0,
                  "the only assembler that Keyon plays is a whole TIunA export, and this "
                  "lacks its labels that end in _ch0 and _ch1");
}

typedef struct tiuna_channel {
    const tiuna_file *file;
    unsigned at, return_to;
    int frames_in_call; // 0 outside one
    int wait;
    unsigned divider; // in PITCH_UNITs
    vcs_frame registers;
    bool has_ended, is_cut_short;
} tiuna_channel;

static int line_of(const tiuna_channel *channel)
{
    const GArray *lines = channel->file->lines;
    return lines->len ? g_array_index(lines, int, CLAMP(channel->at, 1, lines->len) - 1) : 0;
}

static uint8_t next_byte(tiuna_channel *channel)
{
    channel->is_cut_short |= channel->at >= channel->file->bytes->len;
    return channel->is_cut_short ? CHANNEL_END : channel->file->bytes->data[channel->at++];
}

static bool call(tiuna_channel *channel, unsigned number)
{
    const tiuna_file *file = channel->file;
    unsigned after = GPOINTER_TO_UINT(g_hash_table_lookup(file->calls, GUINT_TO_POINTER(number)));
    if (channel->frames_in_call || !after || number >= file->call_frames->len)
        return refuse(file, line_of(channel),
                      "this calls a passage that is missing, or is itself in one");
    channel->return_to = channel->at;
    channel->at = after - 1;
    channel->frames_in_call = g_array_index(file->call_frames, int, number);
    return true;
}

// Its values are four bits each: the first is in the command, and the others in one more byte.
static void end_step(tiuna_channel *channel, uint8_t command)
{
    unsigned values = command & 15;
    if (__builtin_popcount(command & (WITH_VOLUME | WITH_AUDC | WITH_WAIT)) > 1)
        values |= (unsigned)next_byte(channel) << 4;
    if (command & WITH_VOLUME) {
        channel->registers.audv = (channel->registers.audv + values) & TIA_MOST_AUDV;
        values >>= 4;
    }
    if (command & WITH_AUDC) {
        channel->registers.audc = values & TIA_MOST_AUDC;
        values >>= 4;
    }
    if (command & WITH_WAIT)
        channel->wait = (int)(values & 15) + 1;
}

static bool read_step(tiuna_channel *channel)
{
    enum { DIVIDERS = (TIA_MOST_AUDF + 1) * PITCH_UNIT };
    for (uint8_t command; (command = next_byte(channel)) != CHANNEL_END;) {
        if (command >= WAIT && command != BANK_END) {
            end_step(channel, command);
            return true;
        }
        if (command < SYNC && !call(channel, (unsigned)command << 8 | next_byte(channel)))
            return false;
        if (command == SYNC)
            next_byte(channel);
        else if (command == SET_LONG_WAIT)
            channel->wait = next_byte(channel) + 1;
        else if (command >= SET_DIVIDER && command < WAIT)
            channel->divider = (unsigned)(command - SET_DIVIDER) * PITCH_UNIT + next_byte(channel);
        else if (command >= LOWER_DIVIDER && command < SET_DIVIDER)
            channel->divider = (channel->divider - (command - LOWER_DIVIDER + 1U)) % DIVIDERS;
        else if (command >= RAISE_DIVIDER && command < LOWER_DIVIDER)
            channel->divider = (channel->divider + (command - RAISE_DIVIDER + 1U)) % DIVIDERS;
    }
    channel->has_ended = true;
    return !channel->is_cut_short ||
           refuse(channel->file, line_of(channel), "the song is cut short here");
}

// Stops soon after VCS_MOST_FRAMES, which is refused later. Counts in `between` the frames whose
// pitch is between two dividers, which the TIunA driver makes by changing them on every line of the
// picture.
static bool play_channel(const tiuna_file *file, unsigned index, GArray *frames, unsigned *between)
{
    tiuna_channel channel = {file, (unsigned)file->starts[index], .wait = 1};
    while (frames->len <= VCS_MOST_FRAMES) {
        if (!read_step(&channel))
            return false;
        if (channel.has_ended)
            break;
        channel.registers.audf =
            (uint8_t)MIN((channel.divider + PITCH_UNIT / 2) / PITCH_UNIT, TIA_MOST_AUDF);
        *between +=
            channel.registers.audv && channel.divider % PITCH_UNIT ? (unsigned)channel.wait : 0;
        for (int i = 0; i < channel.wait; i++)
            g_array_append_val(frames, channel.registers);
        if (channel.frames_in_call &&
            (channel.frames_in_call -= MIN(channel.wait, channel.frames_in_call)) == 0)
            channel.at = channel.return_to;
    }
    return true;
}

static bool is_heard(const GArray *frames)
{
    for (unsigned i = 0; i < frames->len; i++) {
        if (vcs_frame_at(frames, i)->audv)
            return true;
    }
    return false;
}

static void play(const tiuna_file *file, vcs_sound *sound)
{
    unsigned between = 0, length = 0;
    for (unsigned i = 0; i < TIA_CHANNELS; i++) {
        g_autoptr(GArray) frames = g_array_new(false, false, sizeof(vcs_frame));
        if (!play_channel(file, i, frames, &between))
            return;
        length = MAX(length, frames->len);
        if (is_heard(frames))
            g_array_append_vals(vcs_sound_add_part(sound, 0), frames->data, frames->len);
    }
    for (unsigned i = 0; i < sound->part_count; i++)
        vcs_carry_tones_through_rests(g_array_set_size(sound->parts[i], length));
    if (!sound->part_count)
        refuse(file, 0, "the song is silent");
    if (between)
        report_warning(
            file->diag, WHOLE_FILE(file->path),
            "this song uses software pitch, and Keyon plays the nearest divider; to hear "
            "that in Furnace, turn off the TIA's 'Software pitch driver'");
}

void vcs_read_tiuna(const vcs_reader *in, const char *path, vcs_sound *sound)
{
    g_autoptr(GBytes) text = read_input(path, MOST_FILE_BYTES, WHOLE_FILE(path), in->diag);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(int));
    g_autoptr(GArray) call_frames = g_array_new(false, false, sizeof(int));
    g_autoptr(GHashTable) calls = g_hash_table_new(NULL, NULL);
    tiuna_file file = {
        path, in->diag, bytes, lines, calls, call_frames, .starts = {NO_LABEL, NO_LABEL}};
    if (text && read_text(&file, g_bytes_get_size(text) ? g_bytes_get_data(text, NULL) : ""))
        play(&file, sound);
}
