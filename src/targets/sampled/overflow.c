// Says why banks do not fit, and what would make them.
#include "base/bytes.h"
#include "base/text.h"
#include "targets/sampled/steps.h"

enum { MOST_NAMED = 5, NAME_COLUMNS = 20, LOWEST_SUGGESTED_HERTZ = 4000, HERTZ_STEP = 25 };

static size_t stored_bytes(const sampled_build *build, unsigned encoding)
{
    return g_bytes_get_size(ELEMENT(build->encodings, sampled_encoding, encoding)->data);
}

static size_t bytes_saved_at(const sampled_build *build, unsigned encoding, double hertz)
{
    const sample_job *job = ELEMENT(build->jobs, sample_job, encoding);
    if (hertz >= job->result->rate)
        return 0;
    size_t now = round_up(job->result->bytes, KEYON_BANK_UNIT);
    sample_layout lower = sample_layout_at(&job->recipe, &job->result->shape, hertz);
    size_t then = round_up(lower.bytes, KEYON_BANK_UNIT);
    return then < now ? (now - then) * job->result->channels : 0;
}

// The highest rate that saves `excess` bytes if none of the encodings exceeds it, or 0.
static int rate_that_fits(const sampled_build *build, const unsigned *encodings, unsigned count,
                          size_t excess)
{
    int fits = LOWEST_SUGGESTED_HERTZ / HERTZ_STEP - 1,
        too_high = 2 * SAMPLE_OUTPUT_RATE / HERTZ_STEP;
    while (too_high - fits > 1) {
        int middle = (fits + too_high) / 2;
        size_t saved = 0;
        for (unsigned i = 0; i < count; i++)
            saved += bytes_saved_at(build, encodings[i], middle * HERTZ_STEP);
        *(saved >= excess ? &fits : &too_high) = middle;
    }
    return fits * HERTZ_STEP < LOWEST_SUGGESTED_HERTZ ? 0 : fits * HERTZ_STEP;
}

static int compare_sizes(const void *first, const void *second, void *build)
{
    size_t a = stored_bytes(build, *(const unsigned *)first);
    size_t b = stored_bytes(build, *(const unsigned *)second);
    return (a < b) - (a > b);
}

static GArray *encodings_by_size(const sampled_build *build, const bank_set *set)
{
    GArray *encodings = g_array_new(false, false, sizeof(unsigned));
    for (unsigned i = 0; i < build->samples.copies->len; i++) {
        const packed_copy *copy = ELEMENT(build->samples.copies, packed_copy, i);
        if (bank_set_meets(&copy->banks, set))
            g_array_append_val(encodings, copy->item);
    }
    g_array_sort_with_data(encodings, compare_sizes, (void *)build);
    return encodings;
}

static void list_taken(GString *text, const char *name, size_t bytes)
{
    g_autofree char *number = text_with_thousands(bytes);
    g_string_append(text, "\n    ");
    text_append_padded(text, name, NAME_COLUMNS);
    g_string_append_printf(text, " %9s bytes", number);
}

static void list_largest(GString *text, const sampled_build *build, const GArray *encodings,
                         size_t excess)
{
    for (unsigned i = 0; i < MIN(encodings->len, MOST_NAMED); i++) {
        const unsigned *index = ELEMENT(encodings, unsigned, i);
        list_taken(text, ELEMENT(build->encodings, sampled_encoding, *index)->name,
                   stored_bytes(build, *index));
        g_string_append_printf(text, " at %5.0f Hz", sampled_result(build, *index)->rate);
        int hertz = rate_that_fits(build, index, 1, excess);
        if (hertz)
            g_string_append_printf(text, "; it would fit with 'rate: %d'", hertz);
    }
}

static bool plays_soundfont(const sampled_build *build, const bank_set *set)
{
    for (unsigned i = 0; i < build->sounds->len; i++) {
        const sampled_sound *sound = build->sounds->pdata[i];
        if (sound->model->source == FROM_MIDI && GIVEN(sound->keys->soundfont) &&
            bank_set_meets(&sound->banks, set))
            return true;
    }
    return false;
}

// Songs cannot be streamed.
static bool holds_recordings(const sampled_build *build, const bank_set *set)
{
    for (unsigned i = 0; i < build->sounds->len; i++) {
        const sampled_sound *sound = build->sounds->pdata[i];
        if (sound->model->source & FROM_AUDIO && bank_set_meets(&sound->banks, set))
            return true;
    }
    return false;
}

static void list_set_aside(GString *text, const sampled_build *build)
{
    if (build->reserve_bytes || build->areas->len)
        g_string_append(text, "\n  The project also sets aside:");
    if (build->reserve_bytes)
        list_taken(text, "reserve", build->reserve_bytes);
    for (unsigned i = 0; i < build->areas->len; i++) {
        const sampled_area *area = ELEMENT(build->areas, sampled_area, i);
        list_taken(text, area->name, area->bytes);
    }
}

static position position_of_set(const sampled_build *build, const bank_set *set,
                                const GArray *encodings)
{
    for (unsigned i = build->banks->len; i--;) {
        const sampled_bank *bank = ELEMENT(build->banks, sampled_bank, i);
        if (bank_set_has(set, i) && bank->at.line)
            return bank->at;
    }
    if (!encodings->len)
        return build->proj->keys.from.at;
    return ELEMENT(build->encodings, sampled_encoding, *ELEMENT(encodings, unsigned, 0))->named_at;
}

// Banks of which each is loaded with every other cannot share addresses, even if no set has them
// all.
static bank_set fullest_circle(const sampled_build *build)
{
    enum { MOST_TRIED = 256 };
    bank_set fullest = {0}, partners[PROJECT_MOST_BANKS] = {0};
    add_partners(build->sets, partners);
    for (unsigned i = 0; i < MIN(build->sets->len, MOST_TRIED); i++) {
        bank_set circle = *ELEMENT(build->sets, bank_set, i);
        for (unsigned bank = 0; bank < build->banks->len; bank++) {
            if (bank_set_count_shared(&partners[bank], &circle) == bank_set_count(&circle))
                bank_set_add(&circle, bank);
        }
        if (sampled_set_bytes(build, &circle) > sampled_set_bytes(build, &fullest))
            fullest = circle;
    }
    return fullest;
}

static void report_gaps(const sampled_build *build, uint32_t excess, size_t room)
{
    bank_set circle = fullest_circle(build);
    g_autoptr(GArray) encodings = encodings_by_size(build, &circle);
    g_autofree char *name = sampled_set_name(build, &circle);
    g_autofree char *over_text = text_with_thousands(excess);
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text,
                    "each set of banks fits the %s's sound RAM, but a bank cannot move while it is "
                    "loaded, and no layout for all of them comes within %s bytes",
                    MACHINE_TITLES[build->out->target->id], over_text);
    if (sampled_set_bytes(build, &circle) > room)
        g_string_append_printf(text, ". In %s, each bank is loaded with every other", name);
    g_string_append(text, ".\n  Fewer sets from 'with', smaller banks or 'fit: auto' may help.");
    report_error(build->diag, position_of_set(build, &circle, encodings), "%s", text->str);
}

void sampled_report_overflow(const sampled_build *build, uint32_t excess)
{
    const bank_set *set = sampled_fullest_set(build);
    g_autoptr(GArray) encodings = encodings_by_size(build, set);
    uint32_t start = build->samples_start + sampled_set_extra_tables(build, set);
    size_t needed = 0, room = build->samples_end - MIN(start, build->samples_end);
    for (unsigned i = 0; i < encodings->len; i++)
        needed += stored_bytes(build, *ELEMENT(encodings, unsigned, i));
    if (needed <= room && start <= build->samples_end) {
        report_gaps(build, excess, build->samples_end - build->samples_start);
        return;
    }
    size_t too_many = needed > room + excess ? needed - room : excess;

    g_autofree char *name = sampled_set_name(build, set);
    g_autofree char *over_text = text_with_thousands(too_many);
    g_autofree char *needed_text = text_with_thousands(needed);
    g_autofree char *room_text = text_with_thousands(room);
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text,
                    "%s%s is %s bytes too large for the %s's sound RAM: it needs %s, and %s "
                    "are free",
                    bank_set_count(set) == 1 ? "the bank " : "", name, over_text,
                    MACHINE_TITLES[build->out->target->id], needed_text, room_text);
    g_string_append(text, encodings->len ? ". The largest sounds:" : "");
    list_largest(text, build, encodings, too_many);
    int hertz = rate_that_fits(build, (unsigned *)encodings->data, encodings->len, too_many);
    if (hertz && encodings->len > 1)
        g_string_append_printf(text, "\n  It would also fit with no sound above %d Hz.", hertz);
    list_set_aside(text, build);
    g_string_append_printf(text, "\n  %s%s or more 'banks' may help.",
                           build->fits_rates ? "Fewer fixed rates" : "'fit: auto'",
                           holds_recordings(build, set) ? ", 'mode: stream' on long sounds," : "");
    if (plays_soundfont(build, set))
        g_string_append(text, " So may a smaller 'soundfont'.");
    report_error(build->diag, position_of_set(build, set, encodings), "%s", text->str);
}
