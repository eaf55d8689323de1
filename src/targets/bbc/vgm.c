#include "targets/bbc/vgm.h"

#include <math.h>

enum {
    FASTEST_RATE = 100,
    MOST_WRITES_IN_A_FRAME = 44, // every register, four times over
    LEAST_HEARD_SAMPLES = 44,    // a note that is shorter is a step between two writes
    LATCH = 0x80,
    BOTH_SIDES = 0x11,
    ONE_SIDE_STEPS = 2, // of 2 dB, for the half of the power that one speaker has
};

// The chip as the log leaves it, partway through.
typedef struct log_player {
    const vgm_log *log;
    unsigned rate, next;
    sn76489_registers registers;
    uint8_t stereo;
} log_player;

static unsigned frame_of(uint32_t sample, unsigned rate)
{
    return (unsigned)lround((double)sample * rate / VGM_SAMPLE_RATE);
}

static const vgm_write *write_at(const vgm_log *log, unsigned index)
{
    return &g_array_index(log->writes, vgm_write, index);
}

static bool is_on_a_frame(uint32_t sample, unsigned rate)
{
    return fabs((double)sample * rate / VGM_SAMPLE_RATE - frame_of(sample, rate)) < 0.15;
}

static bool writes_fit(const vgm_log *log, unsigned rate)
{
    unsigned count = 0;
    while (count < log->writes->len && is_on_a_frame(write_at(log, count)->sample, rate))
        count++;
    return count == log->writes->len;
}

// The header's rate is only a hint, so the writes decide. If both rates suit them, the end does.
static unsigned find_rate(const vgm_log *log)
{
    bool fits_60 = writes_fit(log, 60);
    if (writes_fit(log, 50) && (!fits_60 || is_on_a_frame(log->samples, 50)))
        return 50;
    return fits_60 ? 60 : FASTEST_RATE;
}

// The registers that sound alike in mono.
static sn76489_registers mixed_to_mono(const log_player *player)
{
    sn76489_registers heard = player->registers;
    for (unsigned channel = 0; channel < SN76489_CHANNELS; channel++) {
        unsigned sides = player->stereo >> channel & BOTH_SIDES;
        uint8_t *attenuation = &heard.attenuation[channel];
        if (!sides)
            *attenuation = SN76489_SILENT;
        else if (sides != BOTH_SIDES && *attenuation != SN76489_SILENT)
            *attenuation = (uint8_t)MIN(*attenuation + ONE_SIDE_STEPS, SN76489_SILENT - 1);
    }
    return heard;
}

// A divider's second byte stays with its first, or a frame would have half of a new pitch.
static bool next_write_is_due(const log_player *player, unsigned index)
{
    if (player->next == player->log->writes->len)
        return false;
    const vgm_write *write = write_at(player->log, player->next);
    bool ends_divider = player->next && !write->is_stereo && !(write->byte & LATCH) &&
                        write[-1].byte & LATCH &&
                        write->sample - write[-1].sample < LEAST_HEARD_SAMPLES;
    return ends_divider || frame_of(write->sample, player->rate) <= index;
}

// Takes each channel that is heard in `from` and silent in `unless`.
static void copy_notes(sn76489_registers *to, sn76489_registers from,
                       const sn76489_registers *unless)
{
    for (unsigned channel = 0; channel < SN76489_CHANNELS; channel++) {
        if (is_heard(&from, channel) && !is_heard(unless, channel)) {
            to->pitch[channel] = from.pitch[channel];
            to->attenuation[channel] = from.attenuation[channel];
        }
    }
}

// A note that starts and ends within the frame, as a click does, is given the whole of it.
static vgm_frame play_frame(log_player *player, unsigned index)
{
    vgm_frame frame = {0};
    sn76489_registers before = mixed_to_mono(player), brief;
    sn76489_reset_registers(&brief);
    for (; next_write_is_due(player, index); player->next++) {
        const vgm_write *write = write_at(player->log, player->next);
        if (player->next && write->sample - write[-1].sample >= LEAST_HEARD_SAMPLES)
            copy_notes(&brief, mixed_to_mono(player), &before);
        if (write->is_stereo)
            player->stereo = write->byte;
        else
            frame.restarts_noise |= sn76489_decode(&player->registers, write->byte);
    }
    frame.registers = mixed_to_mono(player);
    copy_notes(&frame.registers, brief, &frame.registers);
    return frame;
}

static vgm_music *gather_frames(const vgm_log *log)
{
    vgm_music *music = g_new(vgm_music, 1);
    *music = (vgm_music){g_array_new(false, false, sizeof(vgm_frame)), find_rate(log), -1};
    unsigned count = MAX(frame_of(log->samples, music->rate), 1);
    if (log->loop_sample >= 0 && frame_of((uint32_t)log->loop_sample, music->rate) < count)
        music->loop_frame = (int)frame_of((uint32_t)log->loop_sample, music->rate);

    log_player player = {.log = log, .rate = music->rate, .stereo = UINT8_MAX};
    sn76489_reset_registers(&player.registers);
    bool has_samples = false;
    for (unsigned index = 0; index < count; index++) {
        unsigned first = player.next;
        vgm_frame frame = play_frame(&player, index);
        has_samples |= player.next - first > MOST_WRITES_IN_A_FRAME &&
                       write_at(log, first)->sample != write_at(log, player.next - 1)->sample;
        g_array_append_val(music->frames, frame);
    }
    if (has_samples)
        report_warning(log->diag, log->at,
                       "'%s' plays samples through the chip, which the driver cannot; export it "
                       "without them",
                       log->name);
    return music;
}

vgm_music *vgm_read(const char *path, position at, diagnostics *diag)
{
    g_auto(vgm_log) log = {0};
    if (!vgm_log_read(&log, path, at, diag))
        return NULL;
    vgm_music *music = gather_frames(&log);
    vgm_retune(music, &log);
    return music;
}

void vgm_free(vgm_music *music)
{
    g_array_unref(music->frames);
    g_free(music);
}
