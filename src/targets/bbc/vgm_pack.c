// Packs VGM music as a stream for each register.
//
// A stream is a list of runs: a byte with the value in its low four bits, and in its high four the
// further frames that it lasts. A divider has a second byte, with the high six bits of the value
// and two more bits of the length.
//
// The stream is stored in pieces. A byte of 1 to 127 is followed by that many bytes as they are;
// 128 + N is followed by how far back, up to 255, N bytes are to be copied from.
#include "base/bytes.h"
#include "targets/bbc/sources.h"
#include "targets/bbc/vgm.h"
#include "targets/tonal/loop.h"

#include <math.h>

enum {
    LONGEST_RUN = 16,
    LONGEST_DIVIDER_RUN = 64,
    NOISE_UNCHANGED = 8,
    LONGEST_PIECE = 127,
    COPY = 0x80,
    FURTHEST = 255,
};

typedef struct stream_source {
    const vgm_music *music;
    unsigned stream;
    double decibels;
} stream_source;

// The best way to store the stream from one byte on.
typedef struct piece {
    unsigned cost, length, distance;
} piece;

// Writing the noise register restarts the noise, so only a frame that did so may.
static bool writes_noise(const vgm_music *music, unsigned index)
{
    const vgm_frame *frame = vgm_frame_at(music, index);
    const vgm_frame *last = vgm_frame_at(music, music->frames->len - 1);
    return index == 0 || frame->restarts_noise ||
           ((int)index == music->loop_frame &&
            frame->registers.pitch[SN76489_NOISE] != last->registers.pitch[SN76489_NOISE]);
}

static unsigned value_at(stream_source source, unsigned index)
{
    const sn76489_registers *registers = &vgm_frame_at(source.music, index)->registers;
    unsigned channel = SN76489_NOISE - source.stream % BBC_CHANNELS;
    if (source.stream >= BBC_CHANNELS)
        return bbc_soften(SN76489_SILENT - registers->attenuation[channel], source.decibels);
    if (channel == SN76489_NOISE && !writes_noise(source.music, index))
        return NOISE_UNCHANGED;
    return registers->pitch[channel];
}

static GByteArray *find_runs(stream_source source, unsigned start, unsigned end)
{
    GByteArray *runs = g_byte_array_new();
    bool is_noise = source.stream == BBC_NOISE_CHANNEL;
    bool is_divider = !is_noise && source.stream < BBC_CHANNELS;
    while (start < end) {
        unsigned value = value_at(source, start), more = 0;
        unsigned most = MIN(is_divider ? LONGEST_DIVIDER_RUN : LONGEST_RUN, end - start) - 1;
        while (more < most &&
               value_at(source, start + more + 1) == (is_noise ? NOISE_UNCHANGED : value))
            more++;
        append_u8(runs, (more & 0x0F) << 4 | (value & 0x0F));
        if (is_divider)
            append_u8(runs, (more >> 4) << 6 | value >> 4);
        start += more + 1;
    }
    return runs;
}

// Works back from the end, so that each choice knows the cost of all that follows it.
static piece *choose_pieces(const GByteArray *runs)
{
    piece *best = g_new0(piece, runs->len + 1);
    unsigned matched[FURTHEST + 1] = {0};
    for (unsigned at = runs->len; at-- > 0;) {
        unsigned distance = 0;
        for (unsigned back = 1; back <= MIN(at, FURTHEST); back++) {
            matched[back] = runs->data[at] == runs->data[at - back] ? matched[back] + 1 : 0;
            distance = matched[back] > matched[distance] ? back : distance;
        }
        best[at].cost = UINT_MAX;
        for (unsigned length = 1; length <= MIN(runs->len - at, LONGEST_PIECE); length++) {
            bool copies = length <= matched[distance];
            unsigned cost = 1 + (copies ? 1 : length) + best[at + length].cost;
            if (cost <= best[at].cost)
                best[at] = (piece){cost, length, copies ? distance : 0};
        }
    }
    return best;
}

static void append_frames(GByteArray *packed, stream_source source, unsigned start, unsigned end)
{
    g_autoptr(GByteArray) runs = find_runs(source, start, end);
    g_autofree piece *pieces = choose_pieces(runs);
    for (unsigned at = 0; at < runs->len; at += pieces[at].length) {
        append_u8(packed, pieces[at].length | (pieces[at].distance ? COPY : 0));
        if (pieces[at].distance)
            append_u8(packed, pieces[at].distance);
        else
            append_data(packed, runs->data + at, pieces[at].length);
    }
}

// The loop is packed on its own, since what comes before it differs from pass to pass.
static bbc_script pack_stream(stream_source source)
{
    bbc_script script = {g_byte_array_new(), -1};
    int loop_frame = source.music->loop_frame;
    if (loop_frame >= 0) {
        append_frames(script.bytes, source, 0, (unsigned)loop_frame);
        script.loop_offset = (int)script.bytes->len;
    }
    append_frames(script.bytes, source, (unsigned)MAX(loop_frame, 0), source.music->frames->len);
    return script;
}

static void transpose(vgm_music *music, const bbc_sound *sound, diagnostics *diag)
{
    bool stops_short = false;
    for (unsigned i = 0; sound->cents != 0 && i < music->frames->len; i++) {
        sn76489_registers *registers = &vgm_frame_at(music, i)->registers;
        for (unsigned channel = 0; channel < SN76489_NOISE; channel++) {
            long wanted = lround(registers->pitch[channel] / exp2(sound->cents / 1200));
            if (registers->pitch[channel])
                registers->pitch[channel] = (uint16_t)CLAMP(wanted, 1, SN76489_LARGEST_DIVIDER);
            stops_short |= wanted > SN76489_LARGEST_DIVIDER && is_heard(registers, channel);
        }
    }
    if (stops_short)
        report_warning(diag, sound->model->keys.pitch.from.at,
                       "the BBC Micro's tones stop at 122 Hz, so '%s' stops short of this pitch",
                       sound->source->name);
}

void bbc_compile_vgm(bbc_bank *bank, bbc_sound *sound, diagnostics *diag)
{
    source_span file = sound->model->keys.file.items[0].from;
    if (sound->model->keys.file.count > 1)
        report_error(diag, sound->model->keys.file.from.at,
                     "the BBC Micro has no variants; give it one file in the sound's bbc block");
    sound->kind = BBC_VGM;
    const char *path = project_input_path(bank->proj, file, diag);
    g_autoptr(vgm_music) music = path ? vgm_read(path, file.at, diag) : NULL;
    if (!music)
        return;
    if (bank->settings.uses_osword)
        report_error(diag, file.at,
                     "SOUND cannot play '%s'; remove 'driver: mos', or write the tune in 'notes'",
                     file.text);
    transpose(music, sound, diag);
    tonal_loop loop = tonal_loop_of(
        sound->model, (tonal_rates){BBC_COUNT_HERTZ, music->rate}, (int)music->frames->len,
        (tonal_loop){.start = MAX(music->loop_frame, TONAL_NO_LOOP)}, diag);
    music->loop_frame = tonal_loop_apply(loop, music->frames);
    sound->is_endless = music->loop_frame != TONAL_NO_LOOP;
    if (!sound->is_endless && music->frames->len >= UINT16_MAX)
        report_error(diag, file.at,
                     "'%s' lasts %u frames or more, and the driver counts %d; shorten it",
                     sound->source->name, music->frames->len, UINT16_MAX - 1);
    sound->vgm_rate = music->rate;
    sound->vgm_frames = music->frames->len;
    sound->seconds = (double)music->frames->len / music->rate;
    for (unsigned stream = 0; stream < BBC_VGM_STREAMS; stream++) {
        bbc_script script = pack_stream((stream_source){music, stream, sound->decibels});
        g_array_append_val(sound->scripts, script);
    }
}
