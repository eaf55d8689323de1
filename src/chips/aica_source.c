// A channel's way through its sample: fetching, decoding, looping and interpolating.
#include "base/endian.h"
#include "chips/aica_internal.h"

enum {
    FRACTION_BITS = 18, // enough for the lowest octave to be in tune
    ONE_SAMPLE = 1 << FRACTION_BITS,
    WEIGHT_BITS = 12,
    LONGEST_RUN = 4 * AICA_BLOCK,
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
    static const int32_t eighths[16] = {1, 3, 5, 7, 9, 11, 13, 15, 1, 3, 5, 7, 9, 11, 13, 15};
    static const int32_t signs[16] = {1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1, -1};
    static const int32_t growth[16] = {230, 230, 230, 230, 307, 409, 512, 614,
                                       230, 230, 230, 230, 307, 409, 512, 614};
    int32_t delta = decoder->step * eighths[nibble] >> 3;
    int32_t sample = decoder->sample + delta * signs[nibble];
    int32_t step = decoder->step * growth[nibble] >> 8;
    // The limits at the top are seldom met, and one branch costs less than applying them all.
    if (__builtin_expect(((uint32_t)(sample - INT16_MIN) >> 16 | (uint32_t)step >> 13) != 0, 0)) {
        sample = decoder->sample + aica_clamp(delta, 0, INT16_MAX) * signs[nibble];
        sample = aica_clamp(sample, INT16_MIN, INT16_MAX);
        step = aica_clamp(step, 0, LARGEST_STEP);
    }
    decoder->step = step < SMALLEST_STEP ? SMALLEST_STEP : step;
    return decoder->sample = sample;
}

static int32_t fetch(const source *s, aica_decoder *decoder, uint32_t index)
{
    if (s->format == AICA_PCM16)
        return (int16_t)read_le16(s->ram + (s->address + 2 * index) % AICA_RAM_BYTES);
    if (s->format == AICA_PCM8)
        return (int8_t)s->ram[(s->address + index) % AICA_RAM_BYTES] * 256;
    return decode(decoder, s->ram[(s->address + index / 2) % AICA_RAM_BYTES] >> index % 2 * 4 & 15);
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
    cursor->next = fetch(s, &cursor->decoder, cursor->ahead);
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
    return current +
           ((next - current) * (int32_t)(fraction >> (FRACTION_BITS - WEIGHT_BITS)) >> WEIGHT_BITS);
}

// The caller has made sure that the samples do not run off the end of sound RAM.
static void fetch_run(const source *s, aica_decoder *decoder, uint32_t first, uint32_t count,
                      int32_t *out)
{
    const uint8_t *bytes = s->ram + s->address;
    if (s->format == AICA_PCM16) {
        for (uint32_t i = 0; i < count; i++)
            out[i] = (int16_t)read_le16(bytes + 2 * (uintptr_t)(first + i));
    } else if (s->format == AICA_PCM8) {
        for (uint32_t i = 0; i < count; i++)
            out[i] = (int8_t)bytes[first + i] * 256;
    } else {
        aica_decoder local = *decoder;
        const int32_t *end = out + count;
        bytes += first / 2;
        if (first % 2 && count > 0)
            *out++ = decode(&local, *bytes++ >> 4);
        for (; end - out >= 2; bytes++) {
            *out++ = decode(&local, *bytes & 15);
            *out++ = decode(&local, *bytes >> 4);
        }
        if (out < end)
            *out = decode(&local, *bytes & 15);
        *decoder = local;
    }
}

// The usual case, in which nothing but samples lies ahead. Fetching them all first leaves no
// branch that depends on the pitch.
static void run_straight(const source *s, aica_cursor *cursor, uint32_t step, int32_t *out,
                         uint32_t frames)
{
    int32_t samples[LONGEST_RUN + 2];
    uint32_t fraction = cursor->fraction;
    uint32_t count = (fraction + frames * step) >> FRACTION_BITS;
    samples[0] = cursor->current;
    samples[1] = cursor->next;
    fetch_run(s, &cursor->decoder, cursor->ahead + 1, count, samples + 2);
    for (uint32_t i = 0; i < frames; i++, fraction += step) {
        const int32_t *pair = samples + (fraction >> FRACTION_BITS);
        out[i] = interpolate(pair[0], pair[1], fraction % ONE_SAMPLE);
    }
    cursor->ahead += count;
    cursor->position = count ? cursor->ahead - 1 : cursor->position;
    cursor->fraction = fraction % ONE_SAMPLE;
    cursor->current = samples[count];
    cursor->next = samples[count + 1];
}

// How many frames can pass before the read-ahead meets the loop's start or the end.
static uint32_t straight_frames(const source *s, const aica_cursor *cursor, uint32_t step)
{
    uint32_t obstacle = cursor->ahead < s->loop_start ? s->loop_start : s->end;
    if (s->mame || cursor->wrapping || cursor->ahead >= obstacle ||
        s->address + (s->format == AICA_PCM16 ? 2 * obstacle : obstacle) > AICA_RAM_BYTES)
        return 0;
    uint32_t clear =
        obstacle - cursor->ahead < LONGEST_RUN ? obstacle - cursor->ahead : LONGEST_RUN;
    return ((clear << FRACTION_BITS) - 1 - cursor->fraction) / step;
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

// MAME keeps only twelve bits of fraction.
static uint32_t step_for(const source *s, const aica_channel *channel, uint32_t vibrato)
{
    uint64_t mantissa = (channel->reg[AICA_PITCH] & AICA_FRACTION_MASK) + AICA_FRACTION_MASK + 1;
    uint64_t step = (mantissa << (aica_octave(channel) + 8)) * vibrato >> VIBRATO_BITS;
    return (uint32_t)(s->mame ? step & -(ONE_SAMPLE >> WEIGHT_BITS) : step);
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
        else
            run_straight(&s, &channel->cursor, step, out + done, run);
        done += run;
    }
    if (channel->reg[AICA_CONTROL] & AICA_NOISE)
        replace_with_noise(&s, channel, out, done);
    return done;
}
