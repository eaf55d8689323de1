// The driver's RAM, which all of a project's banks share.
#include "targets/vcs/program.h"

const char *const VCS_CONTROL_NAMES[] = {"volume", "pitch", "pause", "mute", "fade", NULL};

void vcs_define_controls(asm6502 *assembler, unsigned controls)
{
    for (unsigned bit = 0; VCS_CONTROL_NAMES[bit]; bit++) {
        g_autofree char *word = g_ascii_strup(VCS_CONTROL_NAMES[bit], -1);
        g_autofree char *name = g_strconcat("CONTROL_", word, NULL);
        asm6502_define(assembler, name, controls >> bit & 1);
    }
}

vcs_copies vcs_plan_copies(const vcs_plan *plan)
{
    unsigned controls = vcs_plan_has_effect_tracks(plan) ? plan->controls : 0;
    // A tune takes the channel of a muted effect, which must get all its registers back.
    bool loses_channel = controls & VCS_CONTROL_MUTE && plan->songs->len;
    return (vcs_copies){
        .audc = loses_channel,
        .audf = loses_channel || controls & VCS_CONTROL_PITCH,
        .audv = controls & (VCS_CONTROL_VOLUME | VCS_CONTROL_PAUSE | VCS_CONTROL_MUTE),
    };
}

static void add(vcs_program *program, const char *name, unsigned bytes, const char *comment)
{
    if (bytes && name) {
        vcs_variable variable = {name, program->ram_bytes, comment};
        g_array_append_val(program->variables, variable);
    }
    program->ram_bytes += bytes;
}

// A byte for each track. The music player's is the last, and has a name of its own.
static void add_for_tracks(vcs_program *program, const char *name, const char *music_name,
                           const char *comment)
{
    vcs_variable first = {name, program->ram_bytes, comment};
    g_array_append_val(program->variables, first);
    bool has_player = program->plan.songs->len;
    program->ram_bytes += vcs_plan_tracks(&program->plan) - has_player;
    add(program, music_name, has_player, "the same, for the tunes");
}

static void add_drivers(vcs_program *program)
{
    const vcs_plan *plan = &program->plan;
    unsigned own = 0, channels = 0, tracks = vcs_plan_tracks(plan) - (plan->songs->len > 0);
    for (unsigned i = 0; i < program->bank_count; i++) {
        const vcs_music *music = program->banks[i].music;
        own = MAX(own, music ? vcs_music_own_ram(&music->features) : 0);
        channels = MAX(channels, music ? vcs_music_channel_ram(&music->features) : 0);
    }
    add_for_tracks(program, "keyon_sound", "keyon_music", "the driver's RAM, zero at first");
    add(program, NULL, own, NULL);
    add(program, "keyon_position", tracks, "a routine may use its track's");
    add(program, "keyon_wait", tracks, "likewise");
    add(program, NULL, plan->borrows ? VCS_BORROW_RAM : 0, NULL);
    add(program, "keyon_music_state", channels, "the music player's own");
}

static void add_controls(vcs_program *program)
{
    static const char QUIETER[] = "steps of AUDV to take off, 0 to 15";
    unsigned controls = program->plan.controls;
    bool fades = controls & VCS_CONTROL_FADE;
    if (controls & VCS_CONTROL_PITCH)
        add_for_tracks(program, "keyon_pitch", "keyon_music_pitch",
                       "steps of AUDF to go up in pitch, -31 to 31");
    if (controls & VCS_CONTROL_VOLUME)
        add_for_tracks(program, "keyon_attenuation", "keyon_music_attenuation", QUIETER);
    else
        add(program, "keyon_music_attenuation", fades, QUIETER);
    add(program, "keyon_fade_to", fades, "the tune's attenuation to reach, or KEYON_FADE_OUT");
    add(program, "keyon_fade", fades, "frames for each step; 0 once it is there");
    add(program, "keyon_fade_wait", fades, "the music player's own");
    add(program, "keyon_flags", (controls & (VCS_CONTROL_PAUSE | VCS_CONTROL_MUTE)) != 0,
        "what is paused or muted");
    vcs_copies copies = vcs_plan_copies(&program->plan);
    add(program, "keyon_audc", copies.audc * TIA_CHANNELS, "the driver's own");
    add(program, "keyon_audf", copies.audf * TIA_CHANNELS, "the driver's own");
    add(program, "keyon_audv", copies.audv * TIA_CHANNELS, "the driver's own");
}

void vcs_place_variables(vcs_program *program)
{
    program->variables = g_array_new(false, false, sizeof(vcs_variable));
    add_drivers(program);
    add_controls(program);
}

uint8_t vcs_variable_address(const vcs_program *program, const char *name)
{
    for (unsigned i = 0; i < program->variables->len; i++) {
        const vcs_variable *variable = &g_array_index(program->variables, vcs_variable, i);
        if (g_str_equal(variable->name, name))
            return (uint8_t)((unsigned)program->plan.ram + variable->offset);
    }
    return 0;
}
