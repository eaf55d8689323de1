// What a build costs in ROM, RAM and cycles, for people and as JSON.
#include "targets/vcs/program.h"

#include "base/text.h"
#include "targets/vcs/tuning.h"

#include <string.h>

enum { NAME_WIDTH = 24, TUNINGS_PER_LINE = 4, NOTES_PER_OCTAVE = 12 };

static char *note_name(int note)
{
    static const char *const NAMES[] = {"C",  "C#", "D",  "D#", "E",  "F",
                                        "F#", "G",  "G#", "A",  "A#", "B"};
    int step = (note % NOTES_PER_OCTAVE + NOTES_PER_OCTAVE) % NOTES_PER_OCTAVE;
    return g_strdup_printf("%s%d", NAMES[step], (note - step) / NOTES_PER_OCTAVE - 1);
}

static void report_tunings(GString *text, json_t *entry, const GArray *tunings)
{
    if (tunings->len == 0)
        return;
    json_t *notes = json_array();
    g_string_append(text, "    note, AUDC/AUDF, cents:");
    for (unsigned i = 0; i < tunings->len; i++) {
        const vcs_tuning *tuning = &g_array_index(tunings, vcs_tuning, i);
        g_autofree char *name = note_name(tuning->note);
        g_string_append_printf(text, "%s    %-3s %2d/%-2d%c%+4.0f",
                               i % TUNINGS_PER_LINE ? "" : "\n  ", name, tuning->audc, tuning->audf,
                               tuning->alternates ? '~' : ' ', tuning->cents);
        json_t *note = json_pack("{s:s, s:i, s:i, s:f}", "note", name, "audc", tuning->audc, "audf",
                                 tuning->audf, "cents", tuning->cents);
        if (tuning->alternates)
            json_object_set_new(note, "alternates", json_true());
        json_array_append_new(notes, note);
    }
    g_string_append_c(text, '\n');
    json_object_set_new(entry, "notes", notes);
}

static json_t *frames_as_json(const vcs_sound *sound)
{
    json_t *channels = json_array();
    for (unsigned part = 0; part < sound->part_count; part++) {
        json_t *rows = json_array();
        const GArray *frames = sound->parts[part];
        for (unsigned i = 0, end; i < frames->len; i = end) {
            const vcs_frame *frame = vcs_frame_at(frames, i);
            for (end = i + 1; end < frames->len; end++) {
                if (memcmp(frame, vcs_frame_at(frames, end), sizeof *frame) != 0)
                    break;
            }
            json_array_append_new(rows, json_pack("{s:i, s:i, s:i, s:i}", "audc", frame->audc,
                                                  "audf", frame->audf, "audv", frame->audv, "hold",
                                                  (int)(end - i)));
        }
        json_array_append_new(channels, rows);
    }
    return channels;
}

static unsigned music_bytes(const vcs_bank *bank)
{
    return bank->music ? bank->music->data_bytes : 0;
}

// Songs share their notes and envelopes, so the bytes are divided by the length of their order
// lists. `index` is among the bank's songs.
static unsigned share_of_music(const vcs_bank *bank, unsigned index)
{
    g_assert(bank->music);
    const unsigned *ends = bank->music->order_totals;
    unsigned bytes = music_bytes(bank), total = ends[bank->music->features.songs - 1];
    return bytes * ends[index] / total - (index ? bytes * ends[index - 1] / total : 0);
}

static void report_sound(target_build *build, const vcs_program *program, const vcs_sound *sound)
{
    const vcs_bank *bank = &program->banks[sound->bank];
    unsigned bytes = 0, frames = vcs_sound_frames(sound);
    for (unsigned i = 0; i < bank->layout->pieces->len; i++) {
        const vcs_piece *piece = vcs_layout_piece(bank->layout, i);
        bytes += piece->sound == sound && piece->bytes ? piece->bytes->len : 0;
    }
    bool loops = sound->loop_frame != VCS_NO_LOOP;
    uint8_t id = vcs_program_id(program, sound, 0);
    if (vcs_plan_is_song(&program->plan, sound))
        bytes = share_of_music(bank, id - VCS_FIRST_SONG - bank->first_song);
    double seconds = frames / vcs_frame_rate(vcs_timing_of(program->plan.region));
    json_t *entry =
        target_report_sound(build, sound->source, bytes, seconds, loops || sound->routine);
    json_object_set_new(entry, "id", json_integer(id));
    json_object_set_new(entry, "frames", json_integer(frames));
    json_object_set_new(entry, "rows", frames_as_json(sound));

    g_string_append(build->budget, "  ");
    text_append_padded(build->budget, sound->source->name, NAME_WIDTH);
    g_string_append_printf(build->budget, " $%02X %6u %7u%s%s%s%s\n", id, bytes, frames,
                           sound->is_tune ? "  tune" : "", sound->routine ? "  routine" : "",
                           loops ? "  loops" : "", sound->part_count > 1 ? "  both channels" : "");
    vcs_report_tuning(build->budget, entry, sound->tuning);
    report_tunings(build->budget, entry, sound->tunings);
}

static void report_regions(target_build *build, const vcs_program *program, const vcs_bank *bank)
{
    size_t base = (size_t)bank->index * VCS_ROM_SIZE;
    size_t start = base + bank->code_bytes + bank->routine_bytes;
    target_report_region(build, "driver", "code", base, start - base);
    for (unsigned i = 0; i < bank->layout->pieces->len; i++) {
        const vcs_piece *piece = vcs_layout_piece(bank->layout, i);
        if (!piece->bytes)
            continue;
        target_report_region(build, piece->sound ? "sound" : "driver",
                             piece->sound ? piece->sound->source->name : "silence", start,
                             piece->bytes->len);
        start += piece->bytes->len;
    }
    size_t end = base + bank->rom_bytes - music_bytes(bank);
    if (end > start)
        target_report_region(build, "driver", "tables", start, end - start);
    for (unsigned i = 0; bank->music && i < bank->music->features.songs; i++) {
        const vcs_sound *sound = program->plan.songs->pdata[bank->first_song + i];
        target_report_region(build, "sound", sound->source->name, end, share_of_music(bank, i));
        end += share_of_music(bank, i);
    }
}

// Some banks' sizes and features, taken together.
typedef struct totals {
    int rom, code, routine, data, music, pages;
    bool has_short_messages, has_chains, leaps, transposes, bends;
} totals;

static totals add_up(const vcs_bank *banks, unsigned count)
{
    totals all = {0};
    for (const vcs_bank *bank = banks; bank < banks + count; bank++) {
        vcs_music_features music = bank->music ? bank->music->features : (vcs_music_features){0};
        all.rom += (int)bank->rom_bytes;
        all.code += (int)bank->code_bytes;
        all.routine += (int)bank->routine_bytes;
        all.data += (int)bank->layout->data_bytes;
        all.music += (int)music_bytes(bank);
        all.pages += (int)bank->layout->page_count;
        all.has_short_messages |= bank->layout->has_short_messages;
        all.has_chains |= bank->layout->has_chains;
        all.leaps |= music.leap != 0;
        all.transposes |= music.transposes;
        all.bends |= music.bends;
    }
    return all;
}

static void add_feature(GString *line, json_t *used, const char *name)
{
    g_string_append_printf(line, "%s%s", line->len ? ", " : "", name);
    json_array_append_new(used, json_string(name));
}

static void report_features(target_build *build, const vcs_program *program)
{
    const vcs_plan *plan = &program->plan;
    totals all = add_up(program->banks, program->bank_count);
    const struct {
        const char *name;
        bool is_used;
    } features[] = {
        {"routine", vcs_plan_routine(plan) != NULL},
        {"short-messages", all.has_short_messages},
        {"chains", all.has_chains},
        {"auto-channel", plan->has_play},
        {"borrow", plan->borrows},
        {"music-player", plan->songs->len > 0},
        {"leap-frames", all.leaps},
        {"transposition", all.transposes},
        {"pitch-envelopes", all.bends},
    };
    json_t *used = json_array();
    g_autoptr(GString) line = g_string_new("");
    if (all.pages)
        g_string_printf(line, "%d page%s", all.pages, all.pages == 1 ? "" : "s");
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++) {
        if (features[i].is_used)
            add_feature(line, used, features[i].name);
    }
    for (unsigned bit = 0; VCS_CONTROL_NAMES[bit]; bit++) {
        if (plan->controls >> bit & 1)
            add_feature(line, used, VCS_CONTROL_NAMES[bit]);
    }
    g_string_append_printf(build->budget, "  Uses    %s\n", line->str);
    json_object_set_new(build->report, "features", used);
}

static void report_sets(GString *text, const vcs_program *program)
{
    enum { BLANK_CYCLES = 43 * 64 }; // by the timer of the manual's frame
    const vcs_banks *banks = program->plan.banks;
    for (unsigned i = 0; i < banks->sets->len; i++) {
        vcs_bank_set set = g_array_index(banks->sets, vcs_bank_set, i);
        g_string_append_printf(text, "          %d for", vcs_set_cycles(program, set));
        for (unsigned bank = 0, listed = 0; bank < banks->count; bank++) {
            if (set >> bank & 1)
                g_string_append_printf(text, "%s %s", listed++ ? " +" : "", banks->names[bank]);
        }
        g_string_append(text, ", and the game's own switching\n");
    }
    if (program->cycles > BLANK_CYCLES)
        g_string_append_printf(
            text, "          Vertical blank has %d: call some banks in overscan.\n", BLANK_CYCLES);
}

static void report_cycles(target_build *build, const vcs_program *program)
{
    int spare = VCS_VSYNC_CYCLES - program->cycles;
    GString *text = build->budget;
    g_string_append_printf(text, "  Cycles  at most %d a frame with the JSR, at any address\n",
                           program->cycles);
    bool is_in_vsync = vcs_program_runs_in_vsync(program);
    const vcs_sound *routine = vcs_plan_routine(&program->plan);
    if (program->plan.banks)
        report_sets(text, program);
    else if (spare < 0)
        g_string_append_printf(text, "          This does not fit VSYNC's %d.\n", VCS_VSYNC_CYCLES);
    else
        g_string_append_printf(text, "          This fits VSYNC, with %d to spare.\n", spare);
    if (routine && routine->routine == VCS_GAME_ROUTINE)
        g_string_append(text, "          The game's keyon_routine counts here as a bare RTS.\n");
    if (!is_in_vsync)
        g_string_append(text, "          KEYON_IN_VSYNC is 0: call keyon_tick in vertical blank "
                              "or overscan.\n");
    json_object_set_new(build->report, "cycles",
                        json_pack("{s:i, s:i, s:s}", "worst", program->cycles, "vsync",
                                  VCS_VSYNC_CYCLES, "call-in", is_in_vsync ? "vsync" : "vblank"));
}

static int table_bytes(totals all)
{
    return all.rom - all.code - all.routine - all.data - all.music;
}

static json_t *rom_as_json(totals all)
{
    return json_pack("{s:i, s:i, s:i, s:i, s:i, s:i}", "code", all.code, "routine", all.routine,
                     "tables", table_bytes(all), "data", all.data, "music", all.music, "pages",
                     all.pages);
}

static void report_rom(GString *text, const vcs_plan *plan, totals all)
{
    g_autofree char *total = text_with_thousands((unsigned)all.rom);
    g_autofree char *most = text_with_thousands(plan->most_rom);
    g_string_append_printf(text, "  ROM     %s bytes of %s: driver %d", total, most, all.code);
    if (all.routine)
        g_string_append_printf(text, ", routine %d", all.routine);
    if (table_bytes(all))
        g_string_append_printf(text, ", tables %d", table_bytes(all));
    if (all.data)
        g_string_append_printf(text, ", sounds %d of a possible %d", all.data,
                               VCS_MOST_PAGES * VCS_PAGE_BYTES);
    if (all.music)
        g_string_append_printf(text, ", music %d", all.music);
    g_string_append_c(text, '\n');
}

static void introduce_bank(target_build *build, const vcs_program *program, const vcs_bank *bank)
{
    const char *name = program->plan.banks->names[bank->index];
    g_autofree char *file = vcs_bank_file_name(build->proj, program, bank);
    g_autofree char *symbol = vcs_bank_symbol(program, bank);
    g_string_append_printf(build->budget,
                           "  Bank    %s: %s, whose keyon_tick_%s takes at most %d cycles\n", name,
                           file, symbol, bank->cycles);
    if (bank->index == 0)
        json_object_set_new(build->report, "rom-banks", json_object());
    json_object_set_new(json_object_get(build->report, "rom-banks"), name,
                        json_pack("{s:s, s:i, s:i, s:o}", "file", file, "bytes", bank->rom_bytes,
                                  "cycles", bank->cycles, "rom", rom_as_json(add_up(bank, 1))));
}

static void report_bank(target_build *build, const vcs_program *program, const vcs_bank *bank)
{
    if (program->plan.banks)
        introduce_bank(build, program, bank);
    g_string_append_printf(build->budget, "  %-*s  ID  Bytes  Frames\n", NAME_WIDTH, "Sound");
    g_autoptr(GPtrArray) sounds = vcs_sounds_of_bank(program->plan.sounds, bank->index);
    for (unsigned i = 0; i < sounds->len; i++)
        report_sound(build, program, sounds->pdata[i]);
    report_rom(build->budget, &program->plan, add_up(bank, 1));
    report_regions(build, program, bank);
    if (program->plan.banks)
        g_string_append_c(build->budget, '\n');
}

static void report_memory(target_build *build, const vcs_program *program)
{
    const char *symbol = program->plan.ram_symbol;
    int start = program->plan.ram, ram = (int)program->ram_bytes;
    if (symbol)
        g_string_append_printf(build->budget, "  RAM     %d bytes, from %s\n", ram, symbol);
    else
        g_string_append_printf(build->budget, "  RAM     %d bytes, $%02X-$%02X\n", ram, start,
                               start + ram - 1);
    target_report_memory(build, vcs_program_rom_bytes(program),
                         (size_t)program->bank_count * VCS_ROM_SIZE);
    json_object_set_new(build->report, "rom",
                        rom_as_json(add_up(program->banks, program->bank_count)));
    json_object_set_new(build->report, "ram",
                        json_pack("{s:o, s:i}", "start",
                                  symbol ? json_string(symbol) : json_integer(start), "bytes",
                                  ram));
}

// An effect's ID in keyon_music would start some other tune.
static void report_players_tunes(GString *text, const vcs_plan *plan)
{
    g_string_append(text, "  Tunes   start one by storing its ID in keyon_music\n");
    for (unsigned i = 0; i < plan->effects->len; i++) {
        const vcs_sound *sound = plan->effects->pdata[i];
        if (sound->is_jingle) {
            g_string_append_printf(text,
                                   "          '%s' is an effect, as is any short solo that ends; "
                                   "'bus: music' makes it a tune\n",
                                   sound->source->name);
            return;
        }
    }
}

static void report_tunes(GString *text, const vcs_program *program)
{
    enum { PLAYERS_WORTH = 200 }; // in bytes of messages
    unsigned bytes = 0;
    for (unsigned bank = 0; bank < program->bank_count; bank++) {
        const vcs_layout *layout = program->banks[bank].layout;
        for (unsigned i = 0; i < layout->pieces->len; i++) {
            const vcs_piece *piece = vcs_layout_piece(layout, i);
            bytes += piece->sound && piece->sound->song ? piece->bytes->len : 0;
        }
    }
    if (program->plan.songs->len)
        report_players_tunes(text, &program->plan);
    else if (bytes > PLAYERS_WORTH)
        g_string_append_printf(
            text, "  Tunes   %u bytes as messages; 'music-player: true' usually takes fewer\n",
            bytes);
}

static void report_video_regions(target_build *build, const GPtrArray *programs)
{
    static const char *const NAMES[] = {"ntsc", "pal", "pal60"};
    const vcs_program *first = programs->pdata[0];
    json_object_set_new(build->report, "region", json_string(NAMES[first->plan.region]));
    for (unsigned i = 0; programs->len > 1 && i < programs->len; i++) {
        const vcs_program *program = programs->pdata[i];
        g_autofree char *rom = text_with_thousands(vcs_program_rom_bytes(program));
        g_string_append_printf(
            build->budget,
            "  Region  %s, KEYON_REGION = %d: %s bytes of ROM, %u of RAM, %d cycles\n",
            NAMES[program->plan.region], program->plan.region, rom, program->ram_bytes,
            program->cycles);
    }
}

void vcs_report(target_build *build, const GPtrArray *programs)
{
    const vcs_program *program = programs->pdata[0];
    for (unsigned i = 0; i < program->bank_count; i++)
        report_bank(build, program, &program->banks[i]);
    report_memory(build, program);
    report_cycles(build, program);
    report_features(build, program);
    report_tunes(build->budget, program);
    report_video_regions(build, programs);
}
