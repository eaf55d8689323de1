// A program's constants and tables, as source that dasm, ca65 and Keyon all read.
#include "targets/vcs/program.h"

#include "base/text.h"
#include "targets/vcs/messages.h"

#define INDENT "        "
enum { CONSTANT_COLUMN = 40, RANK_SHIFT = 2, TABLE_SIZE = 256, BYTES_PER_LINE = 16 };

static void put_constant(GString *text, const char *prefix, const char *name, unsigned value,
                         const char *comment)
{
    g_autofree char *definition = g_strdup_printf("%s%s = $%02X ", prefix, name, value);
    text_append_padded(text, definition, CONSTANT_COLUMN);
    g_string_append_printf(text, "; %s\n", comment);
}

static void put_sound_ids(GString *text, const vcs_program *program, const vcs_sound *sound)
{
    g_autofree char *name = text_to_comment(sound->source->name);
    g_autofree char *bank =
        sound->has_copies ? text_to_symbol(program->plan.banks->names[sound->bank]) : NULL;
    g_autofree char *symbol = g_strconcat(sound->source->symbol, bank ? "__" : NULL, bank, NULL);
    for (unsigned part = 0; part < TIA_CHANNELS && vcs_program_id(program, sound, part); part++) {
        int track = vcs_plan_track(&program->plan, sound, part);
        g_autofree char *comment = track == VCS_ANY_CHANNEL
                                       ? g_strdup(name)
                                       : g_strdup_printf("%s, on track %d", name, track);
        put_constant(text, part ? "SND2_" : "SND_", symbol, vcs_program_id(program, sound, part),
                     comment);
    }
}

static void put_variables(GString *text, const vcs_program *program, const char *ram_symbol)
{
    for (unsigned i = 0; i < program->variables->len; i++) {
        const vcs_variable *variable = &g_array_index(program->variables, vcs_variable, i);
        if (!ram_symbol)
            put_constant(text, "", variable->name, (unsigned)program->plan.ram + variable->offset,
                         variable->comment);
        else if (i == 0)
            g_string_append_printf(text, "keyon_sound = %s ; %s\n", ram_symbol, variable->comment);
        else
            g_string_append_printf(text, "%s = keyon_sound+%u ; %s\n", variable->name,
                                   variable->offset, variable->comment);
    }
}

static void put_control_constants(GString *text, unsigned controls)
{
    if (controls & VCS_CONTROL_PAUSE) {
        put_constant(text, "", "KEYON_PAUSE_MUSIC", VCS_PAUSE_MUSIC, "in keyon_flags");
        put_constant(text, "", "KEYON_PAUSE_SFX", VCS_PAUSE_SFX, "likewise");
        put_constant(text, "", "KEYON_PAUSE_ALL", VCS_PAUSE_MUSIC | VCS_PAUSE_SFX, "both");
    }
    if (controls & VCS_CONTROL_MUTE) {
        put_constant(text, "", "KEYON_MUTE_MUSIC", VCS_MUTE_MUSIC, "in keyon_flags");
        put_constant(text, "", "KEYON_MUTE_SFX", VCS_MUTE_SFX, "likewise");
        put_constant(text, "", "KEYON_MUTE_ALL", VCS_MUTE_MUSIC | VCS_MUTE_SFX, "both");
    }
    if (controls & VCS_CONTROL_FADE)
        put_constant(text, "", "KEYON_FADE_OUT", VCS_FADE_OUT, "to silence, and then stop");
}

GString *vcs_write_constants(const vcs_program *program, const char *ram_symbol)
{
    const vcs_plan *plan = &program->plan;
    GString *text = g_string_new("; To start a sound, store its ID in keyon_sound+TRACK. That "
                                 "reads 0 once it has ended.\n");
    put_constant(text, "", "KEYON_RAM_SIZE", program->ram_bytes, "bytes");
    put_variables(text, program, ram_symbol);
    put_constant(text, "", "KEYON_TRACKS", vcs_plan_tracks(plan),
                 plan->songs->len ? "the last is keyon_music"
                 : plan->borrows  ? "track 2 has channel 1 while track 1 is idle"
                                  : "one a channel");
    put_constant(text, "", "KEYON_STOP", VCS_ID_STOP, "the ID that silences a track");
    put_control_constants(text, plan->controls);
    for (unsigned i = 0; i < plan->sounds->len; i++)
        put_sound_ids(text, program, plan->sounds->pdata[i]);
    return text;
}

void vcs_put_frame_constants(GString *text, const vcs_program *program)
{
    put_constant(text, "", "KEYON_IN_VSYNC", vcs_program_runs_in_vsync(program),
                 "1 if keyon_tick fits there, or 0 for vertical blank");
    put_constant(text, "", "KEYON_PAL", program->plan.region == VCS_PAL,
                 "1 for 312 lines, or 0 for 262");
}

static void put_message(GString *text, const uint8_t *message)
{
    g_string_append(text, INDENT "KEYON_");
    if (message[0] == VCS_END)
        g_string_append(text, "END\n");
    else if (message[0] >= VCS_SUSTAIN)
        g_string_append_printf(text, "SUSTAIN %d\n", message[0] - VCS_SUSTAIN);
    else if (message[0] >= VCS_STEP)
        g_string_append_printf(text, "STEP %d,%u\n", message[0] & TIA_MOST_AUDF,
                               vcs_step_fall(message[0]));
    else if (message[0] >= VCS_VOLUME)
        g_string_append_printf(text, "VOLUME %d\n", message[0] - VCS_VOLUME);
    else if (message[2] >= VCS_THEN)
        g_string_append_printf(text, "UPDATE_THEN %d,%d,%d,$%02X\n", message[0], message[1],
                               message[2] - VCS_THEN, message[3]);
    else
        g_string_append_printf(text, "UPDATE %d,%d,%d\n", message[0], message[1], message[2]);
}

static void put_piece(GString *text, const vcs_piece *piece)
{
    g_autofree char *name = text_to_comment(piece->sound ? piece->sound->source->name : "silence");
    g_string_append_printf(text, "keyon_data_%02X: ; %s", piece->id, name);
    if (piece->part > 0)
        g_string_append(text, ", second channel");
    if (piece->first_frame > 0)
        g_string_append_printf(text, ", from frame %u", piece->first_frame);
    g_string_append_c(text, '\n');
    for (unsigned at = 0; at < piece->bytes->len; at += vcs_message_length(piece->bytes->data + at))
        put_message(text, piece->bytes->data + at);
}

static void put_pages(GString *text, const vcs_layout *layout)
{
    for (unsigned page = 0; page < layout->page_count; page++) {
        g_string_append_printf(text, "\nkeyon_page%u:\n", page);
        for (unsigned i = 0; i < layout->pieces->len; i++) {
            const vcs_piece *piece = vcs_layout_piece(layout, i);
            if (piece->page == page && piece->bytes)
                put_piece(text, piece);
        }
    }
}

static unsigned rank_entry(const vcs_plan *plan, const vcs_piece *piece)
{
    if (!piece->sound)
        return 0;
    return vcs_plan_rank(plan, piece->sound) << RANK_SHIFT |
           (unsigned)(vcs_plan_track(plan, piece->sound, piece->part) + 1);
}

// With shared numbers the ranks follow the starts. Otherwise both are indexed by the whole ID, and
// the ranks lie in the gaps that the playing flag leaves between the pages' starts.
static unsigned rank_offset_of(const vcs_layout *layout)
{
    bool has_starts = layout->page_count > 0;
    return layout->shares_numbers ? has_starts * layout->id_count : VCS_ID_PLAYING;
}

// A bank has the ranks of every bank's IDs, and the starts of its own. Returns the table's size.
static unsigned fill_id_tables(char **entries, const vcs_program *program, const vcs_bank *bank)
{
    unsigned size = 0;
    for (const vcs_bank *owner = program->banks; owner < program->banks + program->bank_count;
         owner++) {
        for (unsigned i = 0; i < owner->layout->pieces->len; i++) {
            const vcs_piece *piece = vcs_layout_piece(owner->layout, i);
            unsigned index =
                piece->id % (bank->layout->shares_numbers ? VCS_IDS_PER_PAGE : TABLE_SIZE);
            if (piece->bytes && owner == bank)
                entries[index] =
                    g_strdup_printf("keyon_data_%02X-keyon_page%u+1", piece->id, piece->page);
            if (program->plan.has_play) {
                index += rank_offset_of(bank->layout);
                g_free(entries[index]);
                entries[index] = g_strdup_printf("$%02X", rank_entry(&program->plan, piece));
            }
            size = MAX(size, index + 1);
        }
    }
    return size;
}

static void put_id_tables(GString *text, const vcs_program *program, const vcs_bank *bank)
{
    const vcs_layout *layout = bank->layout;
    char *entries[TABLE_SIZE] = {0};
    unsigned size = fill_id_tables(entries, program, bank), rank_offset = rank_offset_of(layout);
    g_string_append(text, "\nkeyon_starts:");
    for (unsigned i = 0, on_line = 0; i < size; i++) {
        if (program->plan.has_play && i == (layout->shares_numbers ? rank_offset : 0)) {
            g_string_append(text, "\nkeyon_ranks:");
            on_line = 0;
        }
        bool is_start = entries[i] && entries[i][0] != '$';
        g_string_append_printf(text, "%s%s", on_line && !is_start ? ", " : "\n" INDENT ".byte ",
                               entries[i] ? entries[i] : "0");
        on_line = is_start ? 0 : (on_line + 1) % BYTES_PER_LINE;
        g_free(entries[i]);
    }
    g_string_append_c(text, '\n');
}

static void put_pairs(GString *text, const vcs_program *program, bool seconds)
{
    g_string_append_printf(text, "keyon_%s:\n", seconds ? "seconds" : "firsts");
    for (unsigned i = 0; i < program->plan.sounds->len; i++) {
        const vcs_sound *sound = program->plan.sounds->pdata[i];
        uint8_t second = vcs_program_second_id(program, sound);
        if (second)
            g_string_append_printf(text, INDENT ".byte $%02X\n",
                                   seconds ? second : vcs_program_id(program, sound, 0));
    }
}

// The first two are for an idle track and one that is stopping.
static void put_song_ranks(GString *text, const vcs_plan *plan)
{
    g_string_append(text, "keyon_song_ranks:\n" INDENT ".byte 0, 0");
    for (unsigned i = 0; i < plan->songs->len; i++) {
        const vcs_sound *sound = plan->songs->pdata[i];
        g_string_append_printf(
            text, ", $%02X", vcs_plan_rank(plan, sound) << RANK_SHIFT | vcs_sound_channels(sound));
    }
    g_string_append_c(text, '\n');
}

GString *vcs_write_tables(const vcs_program *program, const vcs_bank *bank)
{
    GString *text = g_string_new("");
    put_pages(text, bank->layout);
    if (bank->layout->page_count || (program->plan.has_play && program->plan.effects->len))
        put_id_tables(text, program, bank);
    if (program->pair_count) {
        put_pairs(text, program, false);
        put_pairs(text, program, true);
    }
    if (program->plan.guards && program->plan.has_play)
        put_song_ranks(text, &program->plan);
    if (bank->music)
        vcs_music_write_tables(text, bank->music);
    return text;
}
