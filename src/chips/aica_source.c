// A channel's way through its sample: fetching, decoding, looping and interpolating.
#include "chips/aica_internal.h"

enum {
    ONE_SAMPLE = 1 << AICA_PHASE_BITS,
    SMALLEST_STEP = 127,
    LARGEST_STEP = 24576,
    VIBRATO_BITS = 10,
};

// What the registers say of the sample, worked out once for a run of frames.
typedef struct source {
    const uint8_t *ram;
    aica_format format;
    uint32_t address, loop_start, end;
    bool loops;
    bool mame;
    bool late; // MAME's ADPCM: what it calls the position is the sample that it has read ahead
} source;

static source describe(const aica_chip *chip, const aica_channel *channel)
{
    uint32_t control = channel->reg[AICA_CONTROL];
    source s = {
        .ram = chip->ram,
        .format = control >> AICA_FORMAT_SHIFT & AICA_FORMAT_MASK,
        .address = (control & AICA_ADDRESS_HIGH_MASK) << 16 | channel->reg[AICA_ADDRESS_LOW],
        .loop_start = channel->reg[AICA_LOOP_START],
        .end = channel->reg[AICA_LOOP_END],
        .loops = control & AICA_LOOP,
        .mame = chip->behaviour == AICA_AS_MAME,
    };
    if (s.format == AICA_PCM16)
        s.address &= ~1U;
    if (s.format == AICA_ADPCM_STREAM)
        s.end = (s.end + 3) & ~3U;
    s.late = s.mame && s.format >= AICA_ADPCM;
    return s;
}

static inline int32_t decode(aica_decoder *decoder, uint32_t nibble)
{
    static const int32_t growth[8] = {230, 230, 230, 230, 307, 409, 512, 614};
    int32_t size = (int32_t)nibble & 7;
    int32_t delta = decoder->step * (2 * size + 1) >> 3;
    delta = delta > INT16_MAX ? INT16_MAX : delta;
    int32_t negate = -(int32_t)(nibble >> 3 & 1);
    decoder->sample = aica_clamp(decoder->sample + (delta ^ negate) - negate, INT16_MIN, INT16_MAX);
    decoder->step = aica_clamp(decoder->step * growth[size] >> 8, SMALLEST_STEP, LARGEST_STEP);
    return decoder->sample;
}

static inline int32_t fetch(const source *s, aica_format format, aica_decoder *decoder,
                            uint32_t index)
{
    if (format == AICA_PCM16) {
        const uint8_t *bytes = s->ram + (s->address + 2 * index) % AICA_RAM_BYTES;
        return (int16_t)(bytes[0] | bytes[1] << 8);
    }
    if (format == AICA_PCM8)
        return (int8_t)s->ram[(s->address + index) % AICA_RAM_BYTES] * 256;
    return decode(decoder, s->ram[(s->address + index / 2) % AICA_RAM_BYTES] >> index % 2 * 4);
}

// Ordinary ADPCM saves its decoder on first reaching the loop, and goes back to that each time.
static void read_ahead(const source *s, aica_cursor *cursor)
{
    if (s->format == AICA_ADPCM && cursor->ahead == s->loop_start) {
        if (cursor->loop_entered) {
            cursor->decoder = cursor->decoder_at_loop;
            if (s->late)
                cursor->current = cursor->decoder.sample;
        }
        cursor->decoder_at_loop = cursor->decoder;
        cursor->loop_entered = true;
    }
    cursor->next = fetch(s, s->format, &cursor->decoder, cursor->ahead);
}

// Moves on one sample, through whatever loop or end lies there.
static void advance(const source *s, aica_channel *channel)
{
    aica_cursor *cursor = &channel->cursor;
    channel->looped |= cursor->wrapping;
    cursor->current = cursor->next;
    cursor->position = cursor->ahead++;
    cursor->wrapping = s->loops && cursor->ahead >= s->end;
    if (cursor->wrapping)
        cursor->ahead = s->loop_start;
    if (!s->loops && cursor->position + s->mame + s->late >= s->end) {
        channel->looped = true;
        channel->active = false;
    } else if (!s->loops && cursor->ahead >= s->end) {
        cursor->next = 0;
    } else {
        read_ahead(s, cursor);
    }
}

void aica_source_start(const aica_chip *chip, aica_channel *channel)
{
    source s = describe(chip, channel);
    channel->cursor = (aica_cursor){.decoder = {0, SMALLEST_STEP}};
    read_ahead(&s, &channel->cursor);
    if (!s.late)
        advance(&s, channel);
    if (!channel->active)
        aica_channel_silence(channel);
}

static inline int32_t interpolate(int32_t current, int32_t next, uint32_t fraction)
{
    return current + ((next - current) * (int32_t)fraction >> AICA_PHASE_BITS);
}

// The usual case, in which nothing but samples lies ahead.
static inline __attribute__((always_inline)) void run_straight(const source *s, aica_format format,
                                                               aica_cursor *cursor, uint32_t step,
                                                               int32_t *out, uint32_t frames)
{
    const source local = *s;
    aica_decoder decoder = cursor->decoder;
    uint32_t ahead = cursor->ahead;
    uint32_t fraction = cursor->fraction;
    int32_t current = cursor->current;
    int32_t next = cursor->next;
    for (uint32_t i = 0; i < frames; i++) {
        out[i] = interpolate(current, next, fraction);
        for (fraction += step; fraction >= ONE_SAMPLE; fraction -= ONE_SAMPLE) {
            current = next;
            next = fetch(&local, format, &decoder, ++ahead);
        }
    }
    if (ahead != cursor->ahead)
        cursor->position = ahead - 1;
    cursor->decoder = decoder;
    cursor->ahead = ahead;
    cursor->fraction = fraction;
    cursor->current = current;
    cursor->next = next;
}

// How many frames can pass before the read-ahead meets the loop's start or the end.
static uint32_t straight_frames(const source *s, const aica_cursor *cursor, uint32_t step)
{
    uint32_t obstacle = cursor->ahead < s->loop_start ? s->loop_start : s->end;
    if (s->mame || cursor->wrapping || cursor->ahead >= obstacle)
        return 0;
    return (((obstacle - cursor->ahead) << AICA_PHASE_BITS) - 1 - cursor->fraction) / step;
}

static int32_t run_one(const source *s, aica_channel *channel, uint32_t step)
{
    aica_cursor *cursor = &channel->cursor;
    int32_t sample = interpolate(cursor->current, cursor->next, cursor->fraction);
    if (s->late)
        cursor->current = cursor->next; // MAME forgets the older sample after one frame
    for (cursor->fraction += step; cursor->fraction >= ONE_SAMPLE && channel->active;) {
        cursor->fraction -= ONE_SAMPLE;
        advance(s, channel);
    }
    return sample;
}

// The console keeps ten bits of fraction where MAME keeps twelve.
static uint32_t step_for(const source *s, const aica_channel *channel, uint32_t vibrato)
{
    uint64_t mantissa = (channel->reg[AICA_PITCH] & AICA_FRACTION_MASK) + AICA_FRACTION_MASK + 1;
    uint64_t step = (mantissa << (aica_octave(channel) + 8) >> 6) * vibrato >> VIBRATO_BITS;
    return (uint32_t)(s->mame ? step : step & ~3U);
}

static void replace_with_noise(const source *s, aica_channel *channel, int32_t *out,
                               uint32_t frames)
{
    for (uint32_t i = 0; i < frames; i++) {
        channel->noise = channel->noise * 1664525U + 1013904223U; // the chip's own is not known
        out[i] = s->mame ? 0 : (int32_t)channel->noise >> 16;
    }
}

uint32_t aica_source_run(const aica_chip *chip, aica_channel *channel, uint32_t vibrato,
                         int32_t *out, uint32_t frames)
{
    source s = describe(chip, channel);
    uint32_t step = step_for(&s, channel, vibrato);
    uint32_t done = 0;
    while (done < frames && channel->active) {
        uint32_t run = straight_frames(&s, &channel->cursor, step);
        run = run < frames - done ? run : frames - done;
        if (run == 0)
            out[done++] = run_one(&s, channel, step);
        else if (s.format == AICA_PCM16)
            run_straight(&s, AICA_PCM16, &channel->cursor, step, out + done, run);
        else if (s.format == AICA_PCM8)
            run_straight(&s, AICA_PCM8, &channel->cursor, step, out + done, run);
        else
            run_straight(&s, AICA_ADPCM, &channel->cursor, step, out + done, run);
        done += run;
    }
    if (channel->reg[AICA_CONTROL] & AICA_NOISE)
        replace_with_noise(&s, channel, out, done);
    return done;
}
