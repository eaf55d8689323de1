// runtime/bbc/frames.s describes the bytes.
#include "base/bytes.h"
#include "targets/bbc/pitch.h"
#include "targets/bbc/track.h"

enum { LEVEL_SHIFT = 4, HAS_PITCH = 0x08, MOST_TICKS = 7, RAW_DIVIDER = 0x80 };

static void append_pitch(GByteArray *bytes, const bbc_settings *settings, unsigned channel,
                         unsigned divider)
{
    unsigned pitch = bbc_pitch_within(settings, divider);
    if (channel == BBC_NOISE_CHANNEL) {
        append_le16(bytes, divider);
    } else if (divider < bbc_divider(settings, pitch)) {
        append_u8(bytes, divider & 0x0F);
        append_u8(bytes, RAW_DIVIDER | divider >> 4);
    } else {
        append_u8(bytes, pitch);
        append_u8(bytes, divider - bbc_divider(settings, pitch));
    }
}

// Where the track is unused the channel is silent, and keeps the pitch `held`.
static bbc_moment moment_at(bbc_track track, unsigned tick, uint16_t held)
{
    bool is_inside = tick >= track.start && tick - track.start < track.length;
    if (is_inside && track.moments[tick - track.start].is_used)
        return track.moments[tick - track.start];
    return (bbc_moment){.pitch = held};
}

void bbc_add_frames_note(bbc_bank *bank, bbc_sound *sound, bbc_track track, int loop_start,
                         unsigned ticks)
{
    GByteArray *bytes = g_byte_array_new();
    bbc_moment last = {.pitch = track.moments[0].pitch};
    unsigned frame = 0;
    int loop_offset = -1;
    for (unsigned tick = 0; tick < (loop_start < 0 ? track.start + track.length : ticks); tick++) {
        bbc_moment now = moment_at(track, tick, last.pitch);
        if ((int)tick == loop_start)
            loop_offset = (int)bytes->len;
        bool has_pitch = tick == 0 || (int)tick == loop_start || now.pitch != last.pitch;
        if (has_pitch || now.loudness != last.loudness ||
            (bytes->data[frame] & MOST_TICKS) == MOST_TICKS) {
            frame = bytes->len;
            append_u8(bytes, now.loudness << LEVEL_SHIFT | (has_pitch ? HAS_PITCH : 0));
            if (has_pitch)
                append_pitch(bytes, &bank->settings, track.channel, now.pitch);
        }
        bytes->data[frame]++;
        last = now;
    }
    bbc_note note = {
        .channel = (uint8_t)track.channel,
        .flush = true,
        .is_fixed = track.channel == BBC_NOISE_CHANNEL,
        .voice = BBC_FRAMES,
        .voice_index = bbc_bank_add_frames(bank, (bbc_script){bytes, loop_offset}),
        .duration = BBC_FOREVER,
    };
    g_array_append_val(sound->notes, note);
}
