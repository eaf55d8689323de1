#include "base/note_names.h"

#include <glib.h>
#include <math.h>

const char *parse_note_name(const char *text, int *note)
{
    static const int SEMITONES_ABOVE_C[] = {9, 11, 0, 2, 4, 5, 7};
    char letter = g_ascii_tolower(*text++);
    if (letter < 'a' || letter > 'g')
        return NULL;
    int semitone = SEMITONES_ABOVE_C[letter - 'a'];
    if (*text == '#' || *text == 'b')
        semitone += *text++ == '#' ? 1 : -1;
    if (!g_ascii_isdigit(*text))
        return NULL;
    *note = 12 * (*text - '0' + 1) + semitone;
    return text + 1;
}

double note_to_hertz(double note)
{
    return 440 * exp2((note - 69) / 12);
}
