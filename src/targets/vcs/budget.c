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

static unsigned music_bytes(const vcs_program *program)
{
    return program->music ? program->music->data_bytes : 0;
}

// Songs share their notes and envelopes, so the bytes are divided by the length of their order
// lists.
static unsigned share_of_music(const vcs_program *program, const vcs_sound *sound)
{
    g_assert(program->music);
    const unsigned *ends = program->music->order_totals;
    unsigned index = vcs_program_id(program, sound, 0) - VCS_FIRST_SONG;
    unsigned bytes = music_bytes(program), total = ends[program->plan.songs->len - 1];
    return bytes * ends[index] / total - (index ? bytes * ends[index - 1] / total : 0);
}

static void report_sound(target_build *build, const vcs_program *program, const vcs_sound *sound)
{
    unsigned bytes = 0, frames = vcs_sound_frames(sound);
    for (unsigned i = 0; i < program->layout->pieces->len; i++) {
        const vcs_piece *piece = vcs_layout_piece(program->layout, i);
        bytes += piece->sound == sound && piece->bytes ? piece->bytes->len : 0;
    }
    bool is_song = vcs_plan_is_song(&program->plan, sound);
    if (is_song)
        bytes = share_of_music(program, sound);
    bool loops = sound->loop_frame != VCS_NO_LOOP;
    uint8_t id = vcs_program_id(program, sound, 0);
    double seconds = frames / vcs_frame_rate(vcs_timing_of(program->plan.is_pal));
    json_t *entry =
        target_report_sound(build, sound->source, bytes, seconds, loops || sound->routine);
    json_object_set_new(entry, "id", json_integer(id));
    json_object_set_new(entry, "frames", json_integer(frames));
    json_object_set_new(entry, "rows", frames_as_json(sound));

    g_string_append(build->budget, "  ");
    text_append_padded(build->budget, sound->source->name, NAME_WIDTH);
    g_string_append_printf(build->budget, " $%02X %6u %7u%s%s%s\n", id, bytes, frames,
                           sound->routine ? "  routine" : "", loops ? "  loops" : "",
                           sound->part_count > 1 ? "  both channels" : "");
    vcs_report_tuning(build->budget, entry, sound->tuning);
    report_tunings(build->budget, entry, sound->tunings);
}

static void report_regions(target_build *build, const vcs_program *program)
{
    size_t start = program->code_bytes + program->routine_bytes;
    target_report_region(build, "driver", "code", 0, start);
    for (unsigned i = 0; i < program->layout->pieces->len; i++) {
        const vcs_piece *piece = vcs_layout_piece(program->layout, i);
        if (!piece->bytes)
            continue;
        target_report_region(build, piece->sound ? "sound" : "driver",
                             piece->sound ? piece->sound->source->name : "silence", start,
                             piece->bytes->len);
        start += piece->bytes->len;
    }
    size_t end = program->rom_bytes - music_bytes(program);
    if (end > start)
        target_report_region(build, "driver", "tables", start, end - start);
    for (unsigned i = 0; i < program->plan.songs->len; i++) {
        const vcs_sound *sound = program->plan.songs->pdata[i];
        target_report_region(build, "sound", sound->source->name, end,
                             share_of_music(program, sound));
        end += share_of_music(program, sound);
    }
}

static void report_features(target_build *build, const vcs_program *program)
{
    vcs_music_features music = program->music ? program->music->features : (vcs_music_features){0};
    const struct {
        const char *name;
        bool is_used;
    } features[] = {
        {"routine", program->plan.routine != VCS_NO_ROUTINE},
        {"short-messages", program->layout->has_short_messages},
        {"chains", program->layout->has_chains},
        {"auto-channel", program->plan.has_play},
        {"borrow", program->plan.borrows},
        {"music-player", program->music != NULL},
        {"leap-frames", music.leap != 0},
        {"transposition", music.transposes},
        {"pitch-envelopes", music.bends},
    };
    json_t *used = json_array();
    unsigned pages = program->layout->page_count;
    g_string_append(build->budget, "  Uses    ");
    if (pages)
        g_string_append_printf(build->budget, "%u page%s", pages, pages == 1 ? "" : "s");
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++) {
        if (features[i].is_used) {
            g_string_append_printf(build->budget, "%s%s",
                                   pages || json_array_size(used) ? ", " : "", features[i].name);
            json_array_append_new(used, json_string(features[i].name));
        }
    }
    g_string_append_c(build->budget, '\n');
    json_object_set_new(build->report, "features", used);
}

static void report_cycles(target_build *build, const vcs_program *program)
{
    int spare = VCS_VSYNC_CYCLES - program->cycles;
    GString *text = build->budget;
    g_string_append_printf(text, "  Cycles  at most %d a frame with the JSR, at any address\n",
                           program->cycles);
    bool is_in_vsync = vcs_program_runs_in_vsync(program);
    if (spare < 0)
        g_string_append_printf(text, "          This does not fit VSYNC's %d.\n", VCS_VSYNC_CYCLES);
    else
        g_string_append_printf(text, "          This fits VSYNC, with %d to spare.\n", spare);
    if (program->plan.routine == VCS_GAME_ROUTINE)
        g_string_append(text, "          The game's keyon_routine counts here as a bare RTS.\n");
    if (!is_in_vsync)
        g_string_append(text, "          KEYON_IN_VSYNC is 0: call keyon_tick in vertical blank "
                              "or overscan.\n");
    json_object_set_new(build->report, "cycles",
                        json_pack("{s:i, s:i, s:s}", "worst", program->cycles, "vsync",
                                  VCS_VSYNC_CYCLES, "call-in", is_in_vsync ? "vsync" : "vblank"));
}

static void report_memory(target_build *build, const vcs_program *program)
{
    int code = (int)program->code_bytes, routine = (int)program->routine_bytes;
    int data = (int)program->layout->data_bytes, music = (int)music_bytes(program);
    int tables = (int)program->rom_bytes - code - routine - data - music;
    int start = program->plan.ram, ram = (int)vcs_program_ram_bytes(program);
    g_autofree char *total = text_with_thousands(program->rom_bytes);
    g_autofree char *most = text_with_thousands(program->plan.most_rom);
    GString *text = build->budget;
    g_string_append_printf(text, "  ROM     %s bytes of %s: driver %d", total, most, code);
    if (routine)
        g_string_append_printf(text, ", routine %d", routine);
    if (tables)
        g_string_append_printf(text, ", tables %d", tables);
    if (data)
        g_string_append_printf(text, ", sounds %d of a possible %d", data,
                               VCS_MOST_PAGES * VCS_PAGE_BYTES);
    if (music)
        g_string_append_printf(text, ", music %d", music);
    g_string_append_printf(text, "\n  RAM     %d bytes, $%02X-$%02X\n", ram, start,
                           start + ram - 1);

    target_report_memory(build, program->rom_bytes, VCS_ROM_SIZE);
    json_object_set_new(build->report, "rom",
                        json_pack("{s:i, s:i, s:i, s:i, s:i, s:i}", "code", code, "routine",
                                  routine, "tables", tables, "data", data, "music", music, "pages",
                                  (int)program->layout->page_count));
    json_object_set_new(build->report, "ram",
                        json_pack("{s:i, s:i}", "start", start, "bytes", ram));
}

static void report_tunes(GString *text, const vcs_program *program)
{
    enum { PLAYERS_WORTH = 200 }; // in bytes of messages
    unsigned bytes = 0;
    for (unsigned i = 0; i < program->layout->pieces->len; i++) {
        const vcs_piece *piece = vcs_layout_piece(program->layout, i);
        bytes += piece->sound && piece->sound->song ? piece->bytes->len : 0;
    }
    if (program->music)
        g_string_append(text, "  Tunes   start one by storing its ID in keyon_music\n");
    else if (bytes > PLAYERS_WORTH)
        g_string_append_printf(
            text, "  Tunes   %u bytes as messages; 'music-player: true' usually takes fewer\n",
            bytes);
}

void vcs_report(target_build *build, const vcs_program *program)
{
    const vcs_plan *plan = &program->plan;
    g_string_append_printf(build->budget, "  %-*s  ID  Bytes  Frames\n", NAME_WIDTH, "Sound");
    for (unsigned i = 0; i < plan->sounds->len; i++)
        report_sound(build, program, plan->sounds->pdata[i]);
    json_object_set_new(build->report, "region", json_string(plan->is_pal ? "pal" : "ntsc"));
    report_memory(build, program);
    report_regions(build, program);
    report_cycles(build, program);
    report_features(build, program);
    report_tunes(build->budget, program);
}
