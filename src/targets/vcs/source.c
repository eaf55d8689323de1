// The assembly source that a game includes.
#include "targets/vcs/program.h"

#include "base/embedded.h"
#include "base/text.h"
#include "targets/vcs/messages.h"

DECLARE_EMBEDDED(vcs_messages);
DECLARE_EMBEDDED(vcs_dasm_messages);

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
    for (unsigned part = 0; part < TIA_CHANNELS && vcs_program_id(program, sound, part); part++) {
        int track = vcs_plan_track(&program->plan, sound, part);
        g_autofree char *comment = track == VCS_ANY_CHANNEL
                                       ? g_strdup(name)
                                       : g_strdup_printf("%s, on track %d", name, track);
        put_constant(text, part ? "SND2_" : "SND_", sound->source->symbol,
                     vcs_program_id(program, sound, part), comment);
    }
}

// The tracks come first, and the music player's is the last of them.
static void put_variables(GString *text, const vcs_program *program)
{
    unsigned start = (unsigned)program->plan.ram, tracks = vcs_program_driver_tracks(program);
    unsigned next = start + vcs_plan_tracks(&program->plan);
    put_constant(text, "", "keyon_sound", start, "the driver's RAM, zero at first");
    if (program->music) {
        put_constant(text, "", "keyon_music", next - 1, "the track that plays the tunes");
        next += vcs_music_own_ram(&program->music->features);
        put_constant(text, "", "keyon_music_state", next + 2 * tracks, "the music player's own");
    }
    if (tracks) {
        put_constant(text, "", "keyon_position", next, "a routine may use its track's");
        put_constant(text, "", "keyon_wait", next + tracks, "likewise");
    }
}

GString *vcs_write_constants(const vcs_program *program)
{
    const vcs_plan *plan = &program->plan;
    GString *text = g_string_new("; To start a sound, store its ID in keyon_sound+TRACK. That "
                                 "reads 0 once it has ended.\n");
    put_variables(text, program);
    put_constant(text, "", "KEYON_RAM_SIZE", vcs_program_ram_bytes(program), "bytes");
    put_constant(text, "", "KEYON_TRACKS", vcs_plan_tracks(plan),
                 program->music  ? "the last is keyon_music"
                 : plan->borrows ? "track 2 has channel 1 while track 1 is idle"
                                 : "one a channel");
    put_constant(text, "", "KEYON_STOP", VCS_ID_STOP, "the ID that silences a track");
    for (unsigned i = 0; i < plan->sounds->len; i++)
        put_sound_ids(text, program, plan->sounds->pdata[i]);
    return text;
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
static void put_id_tables(GString *text, const vcs_program *program)
{
    const vcs_layout *layout = program->layout;
    unsigned rank_offset = layout->shares_numbers ? layout->pieces->len : VCS_ID_PLAYING, size = 0;
    char *entries[TABLE_SIZE] = {0};
    for (unsigned i = 0; i < layout->pieces->len; i++) {
        const vcs_piece *piece = vcs_layout_piece(layout, i);
        unsigned index = layout->shares_numbers ? i : piece->id;
        if (piece->bytes)
            entries[index] =
                g_strdup_printf("keyon_data_%02X-keyon_page%u+1", piece->id, piece->page);
        if (program->plan.has_play) {
            index += rank_offset;
            entries[index] = g_strdup_printf("$%02X", rank_entry(&program->plan, piece));
        }
        size = index + 1;
    }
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
                                   seconds ? second : vcs_layout_id(program->layout, sound, 0));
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

GString *vcs_write_tables(const vcs_program *program)
{
    GString *text = g_string_new("");
    put_pages(text, program->layout);
    if (vcs_plan_has_driver(&program->plan))
        put_id_tables(text, program);
    if (program->pair_count) {
        put_pairs(text, program, false);
        put_pairs(text, program, true);
    }
    if (program->plan.guards && program->plan.has_play)
        put_song_ranks(text, &program->plan);
    if (program->music)
        vcs_music_write_tables(text, program->music);
    return text;
}

// Both files hold the constants, so that either may be included first, or alone.
static GString *start_file(const vcs_program *program, const char *purpose)
{
    bool is_dasm = program->plan.dialect == ASM6502_DASM;
    GString *text = g_string_new("");
    g_string_printf(text, "; %s\n; Written by Keyon. Change the project, not this file.\n\n",
                    purpose);
    g_string_append_printf(text, INDENT "%s KEYON_STOP\n%s", is_dasm ? "ifnconst" : ".ifndef",
                           program->constants->str);
    put_constant(text, "", "KEYON_IN_VSYNC", vcs_program_runs_in_vsync(program),
                 "1 if keyon_tick fits there, or 0 for vertical blank");
    put_constant(text, "", "KEYON_PAL", program->plan.is_pal, "1 for 312 lines, or 0 for 262");
    g_string_append_printf(text, INDENT "%s\n", is_dasm ? "endif" : ".endif");
    return text;
}

void vcs_add_source_files(target_build *build, const vcs_program *program)
{
    bool is_dasm = program->plan.dialect == ASM6502_DASM;
    GString *source = start_file(program, "The sound driver and its data, for any address in ROM.");
    for (const char *const *file = WORDS("driver.s", "music.s", "play.s", "random.s"); *file;
         file++) {
        g_autofree char *code = asm6502_source(program->assembled, program->plan.dialect, *file);
        if (*code)
            g_string_append_printf(source, "\n%s", code);
    }
    g_string_append_printf(source, "\n%s%s",
                           is_dasm ? EMBEDDED_TEXT(vcs_dasm_messages) : EMBEDDED_TEXT(vcs_messages),
                           program->tables->str);

    target_add_text_file(build, is_dasm ? ".asm" : ".s", source);
    target_add_text_file(build, ".inc",
                         start_file(program, "Sound IDs and the driver's RAM. This takes no ROM."));
}
