// The program as a cartridge: for the preview to call into, and as a sound test.
#include "targets/vcs/program.h"

#include "base/bytes.h"
#include "base/text.h"

enum { CALL_WAIT = VCS_CALL_KINDS, CALL_END, EVENT_BYTES = 1 + sizeof(vcs_call) };
enum { MOST_CALLS_IN_A_FRAME = 16 };
enum { FEWEST_COLUMNS = 4, GLYPH_HEIGHT = 5 };
enum { ROOM = VCS_ROM_SIZE - VCS_VECTOR_BYTES };
enum { MOST_TEST_BANKS = 7 }; // with its own, they make the 32K that F4 can switch

static const char GLYPHS[] = " 0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; // as in soundtest/vcs/font.s

static vcs_call call_to_play(const vcs_program *program, const vcs_sound *sound)
{
    int track = vcs_plan_track(&program->plan, sound, 0);
    bool is_chosen = program->plan.has_play || track == VCS_ANY_CHANNEL;
    return (vcs_call){
        .where = (uint8_t)(is_chosen ? VCS_CALL_PLAY : track),
        .first = vcs_program_id(program, sound, 0),
        .second = vcs_program_id(program, sound, 1),
    };
}

static void list_id(vcs_directory *directory, const vcs_sound *sound, uint8_t id)
{
    directory->sound_of_id[id] = (uint16_t)(sound->source->index + 1);
    directory->bank_of_id[id] = (uint8_t)(sound->bank + 1);
}

static void list_sound(vcs_directory *directory, const vcs_program *program, const vcs_sound *sound)
{
    vcs_directory_sound *entry = &directory->sounds[sound->source->index];
    vcs_call call = call_to_play(program, sound);
    entry->where = call.where;
    entry->ids[sound->bank][0] = call.first;
    entry->ids[sound->bank][1] = call.second;
    entry->priority = (uint8_t)sound->priority;
    if (vcs_plan_is_song(&program->plan, sound)) {
        entry->song_channels = (uint8_t)vcs_sound_channels(sound);
        list_id(directory, sound, call.first);
    }
    const vcs_layout *layout = program->banks[sound->bank].layout;
    for (unsigned i = 0; i < layout->pieces->len; i++) {
        if (vcs_layout_piece(layout, i)->sound == sound)
            list_id(directory, sound, vcs_layout_piece(layout, i)->id);
    }
}

static GBytes *make_directory(const project *proj, const vcs_program *program)
{
    const asm6502 *assembled = vcs_program_main_bank(program)->assembled;
    size_t size = sizeof(vcs_directory) + proj->sound_count * sizeof(vcs_directory_sound);
    vcs_directory *directory = g_malloc0(size);
    directory->region = (uint8_t)program->plan.region;
    directory->track_count = (uint8_t)vcs_plan_tracks(&program->plan);
    directory->has_music = program->plan.songs->len > 0;
    directory->tracks_address = (uint8_t)program->plan.ram;
    directory->ram_size = (uint8_t)program->ram_bytes;
    directory->call_address = (uint8_t)asm6502_value(assembled, "call_where");
    directory->stack_top = (uint8_t)asm6502_value(assembled, "STACK_TOP");
    directory->pitch = vcs_variable_address(program, "keyon_pitch");
    directory->attenuation = vcs_variable_address(program, "keyon_attenuation");
    directory->music_attenuation = vcs_variable_address(program, "keyon_music_attenuation");
    directory->fade = vcs_variable_address(program, "keyon_fade");
    directory->fade_to = vcs_variable_address(program, "keyon_fade_to");
    directory->flags = vcs_variable_address(program, "keyon_flags");
    directory->first_set = vcs_plan_first_set(&program->plan);
    directory->tick = (uint16_t)asm6502_value(assembled, "keyon_tick");
    directory->perform = (uint16_t)asm6502_value(assembled, "perform");
    directory->sound_count = (uint16_t)proj->sound_count;
    for (unsigned i = 0; i < program->plan.sounds->len; i++)
        list_sound(directory, program, program->plan.sounds->pdata[i]);
    return g_bytes_new_take(directory, size);
}

GBytes *vcs_cartridge_image(const asm6502 *assembled, const char *entry, const GByteArray *appended)
{
    GByteArray *image = g_byte_array_new();
    append_data(image, asm6502_bytes(assembled)->data, asm6502_bytes(assembled)->len);
    if (appended)
        append_data(image, appended->data, appended->len);
    append_zeros(image, ROOM - image->len);
    for (int i = 0; i < VCS_VECTOR_BYTES; i += 2)
        append_le16(image, (uint32_t)asm6502_value(assembled, entry));
    return g_byte_array_free_to_bytes(image);
}

static GBytes *make_image(const vcs_program *program, const asm6502 *main_bank, const char *entry,
                          const GByteArray *appended)
{
    return program->plan.banks ? vcs_banked_image(program, main_bank, entry, appended)
                               : vcs_cartridge_image(main_bank, entry, appended);
}

void vcs_add_preview_files(target_build *build, const vcs_program *program)
{
    output_list_add(
        build->preview_files, "rom",
        make_image(program, vcs_program_main_bank(program)->assembled, "keyon_tick", NULL));
    output_list_add(build->preview_files, "directory", make_directory(build->proj, program));
}

int vcs_glyph(char letter)
{
    const char *glyph = letter ? strchr(GLYPHS, letter) : NULL;
    return glyph ? (int)(glyph - GLYPHS) * GLYPH_HEIGHT : 0;
}

asm6502 *vcs_cartridge_assembler(const vcs_program *program, const char *file, int columns)
{
    asm6502 *assembler = vcs_bank_assembler(program, vcs_program_main_bank(program));
    asm6502_define(assembler, "LINES", (int32_t)vcs_timing_of(program->plan.region).lines);
    asm6502_define(assembler, "COLUMNS", columns);
    g_autofree char *both = g_strdup_printf(".include \"program.s\"\n.include \"%s\"", file);
    asm6502_add_file(assembler, "main.s", both);
    return assembler;
}

// A name that is too long keeps its last two letters, which often tell it from its neighbours.
static void put_name(GString *list, const char *symbol, size_t letters)
{
    size_t length = strlen(symbol);
    for (size_t i = 0; i < letters; i++) {
        size_t from = length > letters && i + 2 >= letters ? i + length - letters : i;
        g_string_append_printf(list, "%s%d", i ? "," : "\n.byte ",
                               vcs_glyph(symbol[MIN(from, length)]));
    }
}

static void put_menu(GString *list, const vcs_program *program, int columns)
{
    const GPtrArray *sounds = program->plan.sounds;
    for (unsigned i = 0; i < round_up(sounds->len, VCS_ROWS); i++) {
        const vcs_sound *sound = i < sounds->len ? sounds->pdata[i] : NULL;
        put_name(list, sound ? sound->source->symbol : "", 2 * (size_t)columns);
    }
    static const char *const TABLES[] = {"sound_wheres", "sound_firsts", "sound_seconds"};
    for (size_t field = 0; field < G_N_ELEMENTS(TABLES); field++) {
        g_string_append_printf(list, "\n%s:", TABLES[field]);
        for (unsigned i = 0; i < sounds->len; i++) {
            vcs_call call = call_to_play(program, sounds->pdata[i]);
            g_string_append_printf(list, "\n.byte %d", ((uint8_t *)&call)[field]);
        }
    }
}

static void put_event(GByteArray *events, uint32_t frames_since, vcs_call call)
{
    append_u8(events, frames_since);
    append_data(events, &call, sizeof call);
}

static GByteArray *encode_scene(const vcs_directory *directory, const scene *timeline,
                                diagnostics *diag)
{
    GByteArray *events = g_byte_array_new();
    uint32_t frame = 0, calls_in_frame = 0;
    vcs_scene_state state = {.loaded = directory->first_set};
    for (unsigned i = 0; i < timeline->events->len; i++) {
        const scene_event *event = &g_array_index(timeline->events, scene_event, i);
        vcs_calls calls = vcs_calls_for_event(directory, &state, event);
        if (calls.count == 0)
            continue;
        uint32_t wait = vcs_frame_at_ms(vcs_timing_of(directory->region), event->at_ms) - frame;
        uint32_t earlier = wait ? 0 : calls_in_frame;
        frame += wait;
        calls_in_frame = earlier + calls.count;
        if (earlier <= MOST_CALLS_IN_A_FRAME && calls_in_frame > MOST_CALLS_IN_A_FRAME)
            report_error(diag, NOWHERE,
                         "the scene has more than %d events in the frame at %u ms, which the "
                         "cartridge has no time for; spread them out",
                         MOST_CALLS_IN_A_FRAME, event->at_ms);
        for (; wait > UINT8_MAX; wait -= UINT8_MAX)
            put_event(events, UINT8_MAX, (vcs_call){.where = CALL_WAIT});
        for (uint32_t k = 0; k < calls.count; k++)
            put_event(events, k ? 0 : wait, calls.items[k]);
    }
    put_event(events, 0, (vcs_call){.where = CALL_END});
    return events;
}

// With `is_scene`, `events` is the last label, for them to be added after it.
static asm6502 *assemble_test(const vcs_program *program, const char *title, bool is_scene,
                              int columns)
{
    g_autoptr(GString) list = g_string_new("names:");
    if (is_scene) {
        put_name(list, title, 2 * (size_t)columns);
        g_string_append(list, "\nevents:");
    } else {
        put_menu(list, program, columns);
    }
    asm6502 *assembler = vcs_cartridge_assembler(program, "cartridge.s", columns);
    asm6502_define(assembler, "IN_VSYNC", vcs_program_runs_in_vsync(program));
    asm6502_define(assembler, "SCENE", is_scene);
    asm6502_define(assembler, "SOUND_COUNT", is_scene ? 1 : (int32_t)program->plan.sounds->len);
    asm6502_define(assembler, "CALL_WAIT", CALL_WAIT);
    asm6502_define(assembler, "CALL_END", CALL_END);
    asm6502_add_file(assembler, "list.s", list->str);
    asm6502_assemble(assembler, "main.s", VCS_ROM_START);
    return assembler;
}

static unsigned room_in(const vcs_program *program)
{
    return program->plan.banks ? VCS_SWITCH_ADDRESS % VCS_ROM_SIZE : ROOM;
}

static bool fits(const vcs_program *program, const asm6502 *assembled, size_t appended)
{
    return !*asm6502_errors(assembled) &&
           asm6502_bytes(assembled)->len + appended <= room_in(program);
}

// `events` is NULL for a list. The text gives way to the sounds, until there is none.
static GBytes *make_test(const vcs_program *program, const char *title, const GByteArray *events,
                         diagnostics *diag)
{
    size_t event_bytes = events ? events->len : 0;
    g_autoptr(asm6502) assembled = NULL;
    for (int columns = VCS_MOST_COLUMNS; columns >= 0;
         columns = columns == FEWEST_COLUMNS ? 0 : columns - 1) {
        g_clear_pointer(&assembled, asm6502_free);
        assembled = assemble_test(program, title, events != NULL, columns);
        if (!fits(program, assembled, event_bytes))
            continue;
        if (columns == 0)
            report_warning(diag, NOWHERE,
                           "4K has no room for text beside the sounds, so the "
                           "sound test's screen is blank");
        return make_image(program, assembled, "reset", events);
    }
    if (events && fits(program, assembled, 2 * EVENT_BYTES))
        report_error(diag, NOWHERE, "the scene needs %u events, and 4K has room for %u; shorten it",
                     events->len / EVENT_BYTES,
                     (room_in(program) - asm6502_bytes(assembled)->len) / EVENT_BYTES);
    else
        report_error(diag, NOWHERE,
                     "the sounds take %u bytes, and with the sound test they do not fit in 4K; "
                     "lower 'rom', or listen with 'keyon play'",
                     vcs_program_rom_bytes(program));
    return NULL;
}

void vcs_write_soundtest(const target_build *build, const scene *timeline, const char *path,
                         GPtrArray *outputs, diagnostics *diag)
{
    const vcs_program *program = build->state;
    if (program->plan.sounds->len == 0) {
        report_error(diag, NOWHERE, "the project has no sound for vcs; add one");
        return;
    }
    if (program->bank_count > MOST_TEST_BANKS) {
        report_error(diag, NOWHERE,
                     "the sound test has room for %d banks, and the project has %u; listen with "
                     "'keyon play'",
                     MOST_TEST_BANKS, program->bank_count);
        return;
    }
    const void *directory =
        g_bytes_get_data(output_list_find(build->preview_files, "directory")->bytes, NULL);
    g_autoptr(GByteArray) events = timeline ? encode_scene(directory, timeline, diag) : NULL;
    g_autofree char *title = text_to_symbol(build->proj->name);
    GBytes *image = make_test(program, title, events, diag);
    if (image)
        output_list_add(outputs, path, image);
}
