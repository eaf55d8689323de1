// Each tracker's notation for effects.
#include "music/module/reader.h"

static module_command command(module_effect effect, unsigned value)
{
    return (module_command){(uint8_t)effect, (uint8_t)value};
}

static unsigned from_decimal_digits(unsigned value)
{
    return (value >> 4) * 10 + (value & 0xF);
}

static module_command extended_command(module_format format, unsigned value)
{
    static const uint8_t EFFECTS[16] = {
        FX_AMIGA_FILTER, FX_FINE_SLIDE_UP, FX_FINE_SLIDE_DOWN, FX_GLISSANDO,
        FX_VIBRATO_WAVE, FX_FINETUNE,      FX_PATTERN_LOOP,    FX_TREMOLO_WAVE,
        FX_COARSE_PAN,   FX_RETRIGGER,     FX_FINE_VOLUME_UP,  FX_FINE_VOLUME_DOWN,
        FX_NOTE_CUT,     FX_NOTE_DELAY,    FX_ROW_DELAY,       FX_INVERT_LOOP,
    };
    module_effect effect = EFFECTS[value >> 4];
    if (format == FORMAT_XM && (effect == FX_AMIGA_FILTER || effect == FX_INVERT_LOOP))
        effect = FX_NONE;
    return command(effect, value & 0xF);
}

static module_command speed_command(module_format format, unsigned value)
{
    enum { LEAST_TEMPO = 32 };
    if (!value)
        return command(format == FORMAT_XM ? FX_STOP : FX_NONE, 0);
    return command(value < LEAST_TEMPO ? FX_SPEED : FX_TEMPO, value);
}

// FastTracker numbers its effects on from F with letters.
#define LETTER(letter) ((letter) - 'A' + 10)

module_command command_from_number(module_format format, unsigned number, unsigned value)
{
    static const uint8_t EFFECTS[] = {
        [0x1] = FX_SLIDE_UP,
        [0x2] = FX_SLIDE_DOWN,
        [0x3] = FX_PORTAMENTO,
        [0x4] = FX_VIBRATO,
        [0x5] = FX_PORTAMENTO_AND_VOLUME,
        [0x6] = FX_VIBRATO_AND_VOLUME,
        [0x7] = FX_TREMOLO,
        [0x8] = FX_PAN,
        [0x9] = FX_OFFSET,
        [0xA] = FX_VOLUME_SLIDE,
        [0xB] = FX_JUMP,
        [0xC] = FX_VOLUME,
        [LETTER('H')] = FX_GLOBAL_VOLUME_SLIDE,
        [LETTER('K')] = FX_KEY_OFF,
        [LETTER('L')] = FX_ENVELOPE_POSITION,
        [LETTER('P')] = FX_PAN_SLIDE,
        [LETTER('R')] = FX_MULTI_RETRIGGER,
        [LETTER('T')] = FX_TREMOR,
        [LETTER('Y')] = FX_PANBRELLO,
        [LETTER('Z')] = FX_MACRO,
    };
    switch (number) {
    case 0x0:
        return command(value ? FX_ARPEGGIO : FX_NONE, value);
    case 0xD:
        return command(FX_BREAK, from_decimal_digits(value));
    case 0xE:
        return extended_command(format, value);
    case 0xF:
        return speed_command(format, value);
    case LETTER('G'):
        return command(FX_GLOBAL_VOLUME, 2 * MIN(value, FULL_VOLUME));
    case LETTER('X'):
        if (value >> 4 == 1 || value >> 4 == 2)
            return command(value >> 4 == 1 ? FX_FINEST_SLIDE_UP : FX_FINEST_SLIDE_DOWN,
                           value & 0xF);
        return command(value >= 0x50 && value < 0xB0 ? FX_SPECIAL : FX_NONE, value); // ModPlug's
    default:
        return command(number < G_N_ELEMENTS(EFFECTS) ? EFFECTS[number] : FX_NONE, value);
    }
}

module_command command_from_letter(module_format format, unsigned letter, unsigned value)
{
    static const uint8_t EFFECTS[] = {
        FX_NONE,
        FX_SPEED, // A
        FX_JUMP,
        FX_BREAK,
        FX_VOLUME_SLIDE,
        FX_SLIDE_DOWN,
        FX_SLIDE_UP,
        FX_PORTAMENTO,
        FX_VIBRATO,
        FX_TREMOR,
        FX_ARPEGGIO, // J
        FX_VIBRATO_AND_VOLUME,
        FX_PORTAMENTO_AND_VOLUME,
        FX_CHANNEL_VOLUME,
        FX_CHANNEL_VOLUME_SLIDE,
        FX_OFFSET,
        FX_PAN_SLIDE,
        FX_MULTI_RETRIGGER,
        FX_TREMOLO,
        FX_SPECIAL, // S
        FX_TEMPO,
        FX_FINE_VIBRATO,
        FX_GLOBAL_VOLUME,
        FX_GLOBAL_VOLUME_SLIDE,
        FX_PAN,
        FX_PANBRELLO,
        FX_MACRO, // Z
        FX_NONE,
        FX_SMOOTH_MACRO,
    };
    enum { S3M_ROWS = 64, S3M_RIGHT = 0x80, S3M_SURROUND = 0xA4 };
    module_effect effect = letter < G_N_ELEMENTS(EFFECTS) ? EFFECTS[letter] : FX_NONE;
    if (format == FORMAT_IT)
        return command(effect, value);
    if (effect == FX_BREAK) {
        unsigned row = from_decimal_digits(value);
        return command(row < S3M_ROWS ? FX_BREAK : FX_NONE, row);
    }
    if (effect == FX_GLOBAL_VOLUME)
        return command(effect, MIN(2 * value, UINT8_MAX));
    if (effect == FX_PAN && value == S3M_SURROUND)
        return command(FX_SOUND_CONTROL, 1);
    if (effect == FX_PAN)
        return command(value <= S3M_RIGHT ? FX_PAN : FX_NONE, MIN(2 * value, UINT8_MAX));
    return command(effect, value);
}

module_command xm_volume_column(unsigned byte)
{
    static const uint8_t EFFECTS[16] = {
        [0x6] = FX_VOLUME_DOWN,
        [0x7] = FX_VOLUME_UP,
        [0x8] = FX_FINE_VOLUME_DOWN,
        [0x9] = FX_FINE_VOLUME_UP,
        [0xA] = FX_VIBRATO_SPEED,
        [0xB] = FX_VIBRATO,
        [0xC] = FX_PAN,
        [0xD] = FX_PAN_LEFT,
        [0xE] = FX_PAN_RIGHT,
        [0xF] = FX_PORTAMENTO,
    };
    enum { FIRST_VOLUME = 0x10 };
    if (byte >= FIRST_VOLUME && byte <= FIRST_VOLUME + FULL_VOLUME)
        return command(FX_VOLUME, byte - FIRST_VOLUME);
    module_effect effect = EFFECTS[byte >> 4];
    return command(effect, (byte & 0xF) * (effect == FX_PAN || effect == FX_PORTAMENTO ? 16 : 1));
}

module_command it_volume_column(unsigned byte)
{
    enum { FIRST_SLIDE = 65, FIRST_PAN = 128, FIRST_PORTAMENTO = 193, FIRST_VIBRATO = 203 };
    enum { EACH = 10 };
    static const uint8_t SLIDES[] = {FX_FINE_VOLUME_UP, FX_FINE_VOLUME_DOWN, FX_VOLUME_UP,
                                     FX_VOLUME_DOWN,    FX_SLIDE_DOWN,       FX_SLIDE_UP};
    static const uint8_t PORTAMENTO_SPEEDS[EACH] = {0, 1, 4, 8, 16, 32, 64, 96, 128, 255};
    if (byte < FIRST_SLIDE)
        return command(FX_VOLUME, byte);
    if (byte < FIRST_SLIDE + EACH * G_N_ELEMENTS(SLIDES)) {
        module_effect effect = SLIDES[(byte - FIRST_SLIDE) / EACH];
        bool is_pitch = effect == FX_SLIDE_DOWN || effect == FX_SLIDE_UP;
        return command(effect, (byte - FIRST_SLIDE) % EACH * (is_pitch ? 4 : 1));
    }
    if (byte < FIRST_PAN || byte >= FIRST_VIBRATO + EACH)
        return command(FX_NONE, 0);
    if (byte < FIRST_PORTAMENTO)
        return command(FX_PAN, MIN(4 * (byte - FIRST_PAN), UINT8_MAX));
    if (byte < FIRST_VIBRATO)
        return command(FX_PORTAMENTO, PORTAMENTO_SPEEDS[byte - FIRST_PORTAMENTO]);
    return command(FX_VIBRATO, byte - FIRST_VIBRATO);
}
