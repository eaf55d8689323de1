// What a General MIDI program, or a name, says about a source.
#include "targets/tonal/arranger/draft.h"

typedef struct family {
    unsigned last_program;
    const char *instrument;
    double melody, bass; // leanings
} family;

static const family FAMILIES[] = {
    {5, "piano", 0, 0},         {7, "guitar", 0, 0}, // harpsichord, clavinet
    {11, "bell", 0.3, -1},      {13, "marimba", 0.3, -1},    {15, "bell", 0, -1},
    {20, "organ", 0, 0},        {23, "reed", 0.6, -0.5}, // accordions, harmonica
    {27, "guitar", 0, 0},       {28, "pluck", -0.3, 0},  // muted guitar
    {31, "lead", 0.5, 0},                                // distorted guitars
    {37, "pick-bass", -0.6, 2}, {39, "bass", -0.6, 2},       {42, "strings", 0.6, 0},
    {43, "bass", -0.6, 1.5},    {44, "strings", -0.4, 0},    {45, "pluck", -0.2, 0},
    {46, "harp", -0.3, 0},      {47, "marimba", -3, -1.5}, // timpani
    {54, "strings", -0.3, 0},                              // ensembles, choirs
    {55, "pluck", -0.8, -1},                               // orchestra hit
    {57, "brass", 1, 0},        {58, "bass", -0.6, 1.5},   // tuba
    {63, "brass", 0.6, 0},      {71, "reed", 1, 0},          {79, "flute", 1, -1},
    {87, "lead", 0.7, 0},       {95, "strings", -0.4, -0.3}, // pads
    {103, "bell", -0.4, -1},                                 // atmospheres
    {107, "guitar", 0.3, -0.5}, {108, "marimba", 0.3, -1},   {111, "reed", 1, -1},
    {114, "marimba", 0, -1},    {127, "pluck", -3, -3}, // drums and effects
};

static const family *family_of(const source *from)
{
    const family *each = FAMILIES;
    while (each->last_program < MIN(from->first->program, 127))
        each++;
    return each;
}

enum { WOODBLOCK = 115, REVERSE_CYMBAL = 119 };

const chip_table *drum_of_program(unsigned program)
{
    static const char *const DRUMS[] = {"block", "low-tom", "tom", "tom"};
    return program >= WOODBLOCK && program < REVERSE_CYMBAL
               ? built_in_table(DRUMS[program - WOODBLOCK])
               : NULL;
}

bool is_sound_effect(unsigned program)
{
    return program >= REVERSE_CYMBAL;
}

static double name_leaning(const char *name, role wanted)
{
    static const struct {
        const char *pattern;
        double leanings[ROLE_DRUMS];
    } NAMES[] = {
        {"echo|delay", {-2, -2, -2}},
        {"bass(?!oon)", {-1, 1.5, 0}},
        {"melod|vocal|lead|solo|theme|tune", {1.5, -1, 0}},
        {"chord|pad|accomp|backing|rhythm|harmony|arp(?<!harp)", {-1, 0, 1}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        if (g_regex_match_simple(NAMES[i].pattern, name, G_REGEX_CASELESS, 0))
            return NAMES[i].leanings[wanted];
    }
    return 0;
}

double source_leaning(const draft *self, const source *from, role wanted)
{
    double by_program[] = {family_of(from)->melody, family_of(from)->bass, 0};
    return name_leaning(from->name, wanted) + (draft_is_module(self) ? 0 : by_program[wanted]);
}

// A sample says only how long it rings.
static const char *sample_instrument(const source *from)
{
    static const double PLUCKED_SECONDS = 0.25, STRUCK_SECONDS = 1.5;
    return from->sample_seconds < PLUCKED_SECONDS  ? "pluck"
           : from->sample_seconds < STRUCK_SECONDS ? "piano"
                                                   : "lead";
}

const char *source_instrument(const draft *self, const source *from, role played_as)
{
    const char *name =
        draft_is_module(self) ? sample_instrument(from) : family_of(from)->instrument;
    if (played_as == ROLE_BASS)
        return built_in_table(name)->envelope.fade > 0 ? "pick-bass" : "bass";
    return name;
}
