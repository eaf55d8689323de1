// `data`: messages written by hand, as a list of bytes or as lines pasted from an assembler.
#include "targets/vcs/messages.h"

#include "base/bytes.h"

#define SEPARATORS " \t\r\n,"

typedef struct word {
    char *text;
    position at;
} word;

typedef struct listing {
    GArray *words;
    unsigned next;
    vcs_sound *sound;
    vcs_frame frame;
    bool allows_short_bytes;
    bool has_update, knows_volume, has_ended;
    diagnostics *diag;
} listing;

static void clear_word(void *data)
{
    g_free(((word *)data)->text);
}

static bool is_directive(const char *text)
{
    return g_strv_contains(WORDS(".byte", ".byt", "byte", "dc.b", ".dc.b", ".db", "db", "dc"),
                           text);
}

// dasm's labels need no colon, so one shows only by the directive that follows it.
static void drop_bare_label(GArray *words)
{
    const char *first = words->len == 1 ? g_array_index(words, word, 0).text : "";
    if (g_ascii_isalpha(*first) || *first == '_' || *first == '.')
        g_array_set_size(words, 0);
}

static bool is_operator(char letter)
{
    return letter == '+' || letter == '|';
}

// An expression is one word, even with spaces around its operators.
static size_t word_length(const char *start)
{
    const char *end = start + strcspn(start, SEPARATORS ";");
    for (;;) {
        const char *next = end + strspn(end, " \t");
        size_t more = strcspn(next, SEPARATORS ";");
        if (more == 0 || !(is_operator(*next) || is_operator(end[-1])))
            return (size_t)(end - start);
        end = next + more;
    }
}

static void split_words(const source_span *value, GArray *words)
{
    for (const char *next = value->text; *(next += strspn(next, SEPARATORS));) {
        size_t length = *next == ';' ? strcspn(next, "\n") : word_length(next);
        g_autofree char *text = g_ascii_strdown(next, (gssize)length);
        if (is_directive(text)) {
            drop_bare_label(words);
        } else if (*text != ';' && !g_str_has_suffix(text, ":")) {
            position at = span_position_at(value, (size_t)(next - value->text));
            word found = {g_steal_pointer(&text), at};
            g_array_append_val(words, found);
        }
        next += length;
    }
}

static bool parse_term(const char *text, guint64 *number)
{
    text += *text == '#';
    if (g_str_has_prefix(text, "0x"))
        return g_ascii_string_to_unsigned(text + 2, 16, 0, UINT16_MAX, number, NULL);
    guint base = *text == '$' ? 16 : *text == '%' ? 2 : 10;
    return g_ascii_string_to_unsigned(text + (base != 10), base, 0, UINT16_MAX, number, NULL);
}

// Terms joined by + or |, which binds less tightly.
static bool parse_expression(const char *text, guint64 *number)
{
    g_auto(GStrv) sums = g_strsplit(text, "|", -1);
    *number = 0;
    for (char **each = sums; *each; each++) {
        g_auto(GStrv) terms = g_strsplit(*each, "+", -1);
        guint64 sum = 0, term = 0;
        char **next = terms;
        for (; *next && parse_term(g_strstrip(*next), &term); next++)
            sum += term;
        if (*next || next == terms)
            return false;
        *number |= sum;
    }
    return true;
}

static bool read_number(listing *in, const char *what, unsigned most, uint8_t *value)
{
    const word *last = &g_array_index(in->words, word, in->words->len - 1);
    if (in->next == in->words->len)
        return report_error(in->diag, last->at, "the data ends here; %s should follow", what);
    const word *given = &g_array_index(in->words, word, in->next++);
    guint64 sum;
    if (!parse_expression(given->text, &sum))
        return report_error(in->diag, given->at,
                            "'%.40s' is not %s; write a number such as 12 or $8C, or a macro "
                            "such as SUSTAIN 3",
                            given->text, what);
    if (sum > most)
        return report_error(in->diag, given->at, "%s is out of range; %s is 0 to %u", given->text,
                            what, most);
    *value = (uint8_t)sum;
    return true;
}

static bool accept_macro(listing *in, const char *name)
{
    const char *text = g_array_index(in->words, word, in->next).text;
    if (g_str_has_prefix(text, "keyon_"))
        text += strlen("keyon_");
    bool found = g_str_equal(text, name);
    in->next += found;
    return found;
}

static bool read_bare_byte(listing *in, uint8_t *first)
{
    const word *given = &g_array_index(in->words, word, in->next);
    if (!read_number(in, "a byte", UINT8_MAX, first))
        return false;
    if (*first < VCS_VOLUME || *first >= VCS_SUSTAIN || in->allows_short_bytes)
        return true;
    return report_error(in->diag, given->at,
                        "%s is out of range; AUDC is 0 to %d. For a short message, write VOLUME "
                        "or STEP, or set 'short-messages: true'",
                        given->text, TIA_MOST_AUDC);
}

static bool read_first_byte(listing *in, uint8_t *first)
{
    uint8_t value = 0, fall = 0;
    bool ok = true;
    if (accept_macro(in, "update"))
        return read_number(in, "AUDC", TIA_MOST_AUDC, first);
    if (accept_macro(in, "end")) {
        *first = VCS_END;
    } else if (accept_macro(in, "sustain")) {
        ok = read_number(in, "a sustain", VCS_MOST_SUSTAIN, &value);
        *first = VCS_SUSTAIN + value;
    } else if (accept_macro(in, "volume")) {
        ok = read_number(in, "AUDV", TIA_MOST_AUDV, &value);
        *first = VCS_VOLUME + value;
    } else if (accept_macro(in, "step")) {
        ok = read_number(in, "AUDF", TIA_MOST_AUDF, &value) &&
             read_number(in, "a fall", VCS_MOST_FALL, &fall);
        *first = vcs_step_byte(value, fall);
    } else {
        ok = read_bare_byte(in, first);
    }
    return ok;
}

static bool read_update(listing *in, uint8_t audc)
{
    in->frame.audc = audc;
    in->has_update = in->knows_volume = true;
    bool ok = read_number(in, "AUDF", TIA_MOST_AUDF, &in->frame.audf) &&
              read_number(in, "AUDV", TIA_MOST_AUDV, &in->frame.audv);
    append_u8(in->sound->written, in->frame.audf);
    append_u8(in->sound->written, in->frame.audv);
    return ok;
}

static bool apply_short_message(listing *in, uint8_t message, position at)
{
    if (!in->has_update)
        return report_error(
            in->diag, at, "a short message needs an update before it; start with AUDC, AUDF, AUDV");
    in->sound->has_short_messages = true;
    if (message < VCS_STEP) {
        in->frame.audv = message - VCS_VOLUME;
        in->knows_volume = true;
        return true;
    }
    unsigned fall = vcs_step_fall(message);
    if (fall > 0 && !in->knows_volume)
        return report_error(in->diag, at,
                            "a step cannot lower the volume after a sustain; use an update");
    if (fall > in->frame.audv)
        return report_error(in->diag, at, "this step takes the volume below 0; use an update");
    in->frame.audf = message & TIA_MOST_AUDF;
    in->frame.audv -= fall;
    return true;
}

static bool read_message(listing *in)
{
    position at = g_array_index(in->words, word, in->next).at;
    if (in->has_ended)
        return report_error(in->diag, at,
                            "this follows the $FF that ends the sound; give each "
                            "sound an entry of its own");
    uint8_t first = 0;
    if (!read_first_byte(in, &first))
        return false;
    append_u8(in->sound->written, first);
    in->has_ended = first == VCS_END;
    unsigned frames = 1;
    if (first >= VCS_SUSTAIN) {
        frames = in->has_ended ? 0 : first - VCS_SUSTAIN + 1;
        in->knows_volume = false;
    } else if (!(first < VCS_VOLUME ? read_update(in, first)
                                    : apply_short_message(in, first, at))) {
        return false;
    }
    for (; frames > 0 && vcs_sound_frames(in->sound) <= VCS_MOST_FRAMES; frames--)
        g_array_append_val(in->sound->parts[0], in->frame);
    return true;
}

void vcs_read_written(const vcs_reader *reader, vcs_sound *sound)
{
    g_autoptr(GArray) words = g_array_new(false, false, sizeof(word));
    g_array_set_clear_func(words, clear_word);
    const sound_keys *keys = &reader->model->keys;
    for (unsigned i = 0; i < keys->data.count; i++)
        split_words(&keys->data.items[i].from, words);
    vcs_sound_add_part(sound, 0);
    sound->written = g_byte_array_new();
    listing in = {.words = words,
                  .sound = sound,
                  .allows_short_bytes = reader->allows_short_bytes,
                  .diag = reader->diag};
    while (in.next < words->len) {
        if (!read_message(&in))
            return;
    }
    if (vcs_sound_frames(sound) == 0)
        report_error(in.diag, keys->data.from.at,
                     "'data' has no message to play; start with AUDC, AUDF, AUDV");
    else if (!in.has_ended)
        report_error(in.diag, g_array_index(words, word, words->len - 1).at,
                     "the data ends without $FF; add it after this");
}
