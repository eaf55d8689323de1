// Songs of many kinds, compiled and then played by the 2600's music player on the 6502 core.
#include "chips/m6502.h"
#include "preview/garbage6502.h"
#include "support/unit.h"
#include "targets/vcs/program.h"

// What the songs of one build are like.
enum {
    EFFECT = 1,
    LONG = 2,
    MANY_KINDS = 4,
    SWEEPS = 8,
    LEAPS = 16,
    TRANSPOSED = 32,
    SEVERAL = 64,
    TRAITS = 128,
};
enum { MOST_SONGS = 3, EFFECT_FRAMES = 5, EFFECT_EVERY = 23, LOWEST_KEY = 40 };
static const vcs_frame EFFECT_FRAME = {8, 3, 13};

typedef struct console {
    m6502 cpu;
    const vcs_program *program;
    uint8_t page_zero[256];
    int effect_left[TIA_CHANNELS];
} console;

static uint8_t read_bus(void *context, uint16_t address)
{
    const console *vcs = context;
    const GByteArray *rom = asm6502_bytes(vcs->program->banks->assembled);
    unsigned offset = address - VCS_LOWEST_ROM;
    return offset < rom->len ? rom->data[offset] : vcs->page_zero[address & UINT8_MAX];
}

static void write_bus(void *context, uint16_t address, uint8_t value)
{
    console *vcs = context;
    unsigned ram = (unsigned)vcs->program->plan.ram;
    bool is_own = address >= ram && address < ram + vcs->program->ram_bytes;
    bool is_stack = address > (vcs->program->plan.controls ? 0x1FA : 0x1FB);
    assert_true(is_own || is_stack || (address >= TIA_AUDC0 && address < TIA_AUDIO_END));
    vcs->page_zero[address & UINT8_MAX] = value;
}

static void add_note(GArray *frames, unsigned traits, unsigned kind, unsigned key)
{
    for (unsigned i = 0; i < 2 + kind % (traits & MANY_KINDS ? 5 : 1); i++) {
        unsigned fall = traits & MANY_KINDS ? kind / 5 : kind + 1;
        unsigned sweep = traits & SWEEPS ? i * i * kind : 0;
        unsigned audc = traits & SWEEPS && traits & MANY_KINDS ? kind + i / 2 : 4 + traits % 3;
        vcs_song_frame frame = {{audc % 16, (key * 7 + sweep) % 32, (15 - fall * i) % 16},
                                .is_onset = i == 0,
                                .key = (uint8_t)(LOWEST_KEY + key)};
        g_array_append_val(frames, frame);
    }
}

static void compose(GArray *frames, unsigned traits, GRand *random)
{
    enum { PHRASE = 16 };
    uint32_t phrase_seed = g_rand_int(random);
    for (int phrase = 0; phrase < (traits & LONG ? 14 : 5); phrase++) {
        bool repeats = traits & TRANSPOSED && phrase % 4;
        g_autoptr(GRand) notes = g_rand_new_with_seed(phrase_seed += !repeats);
        for (int i = 0; i < PHRASE * (1 + !!(traits & TRANSPOSED)); i++) {
            int kind = g_rand_int_range(notes, 0, traits & MANY_KINDS ? 20 : 3);
            int key = traits & (SWEEPS | LONG) ? g_rand_int_range(notes, 0, 16) : kind % 7;
            key += repeats ? phrase : 0;
            add_note(frames, traits, (unsigned)kind, (unsigned)key);
        }
    }
}

static vcs_sound *add_sound(vcs_plan *plan, GPtrArray *kind)
{
    static project_sound sources[MOST_SONGS + 1];
    static char *const NAMES[] = {"A", "B", "C", "D"};
    unsigned index = plan->sounds->len;
    sources[index] = (project_sound){.index = index, .name = NAMES[index], .symbol = NAMES[index]};
    vcs_sound *sound = g_new(vcs_sound, 1);
    *sound = (vcs_sound){.source = &sources[index],
                         .tunings = g_array_new(false, false, 1),
                         .loop_frame = VCS_NO_LOOP,
                         .channel = VCS_ANY_CHANNEL};
    g_ptr_array_add(plan->sounds, sound);
    g_ptr_array_add(kind, sound);
    return sound;
}

// Parts that loop keep their own lengths.
static void add_song(vcs_plan *plan, unsigned traits, GRand *random)
{
    vcs_sound *sound = add_sound(plan, plan->songs);
    bool loops = g_rand_boolean(random);
    vcs_song *song = sound->song = vcs_song_new(g_rand_int_range(random, 0, 4) ? 2 : 1, 0);
    for (unsigned part = 0; part < song->part_count; part++) {
        vcs_sound_add_part(sound, 1);
        compose(song->parts[part], plan->songs->len > 1 ? traits & ~LONG : traits, random);
        song->loop_frames[part] = loops ? g_rand_int_range(random, 0, 100) : VCS_NO_LOOP;
        if (!loops)
            g_array_set_size(song->parts[part], song->parts[0]->len);
    }
    for (unsigned i = 0; traits & LEAPS && i < song->parts[0]->len; i++)
        vcs_song_frame_at(song->parts[0], i)->leap = traits & SEVERAL && i > 150 ? 9 : 30;
}

static void assert_channel_plays(const console *vcs, unsigned channel, vcs_frame expected)
{
    assert_int_equal(vcs->page_zero[TIA_AUDV0 + channel] & TIA_MOST_AUDV, expected.audv);
    if (expected.audv) {
        assert_int_equal(vcs->page_zero[TIA_AUDC0 + channel] & TIA_MOST_AUDC, expected.audc);
        assert_int_equal(vcs->page_zero[TIA_AUDF0 + channel] & TIA_MOST_AUDF, expected.audf);
    }
}

// `song` is NULL for silence. A leap frame writes nothing, so it cannot take a channel back.
static void assert_tick_plays(console *vcs, const vcs_song *song, unsigned frame, bool is_leap)
{
    uint64_t before = vcs->cpu.cycles;
    uint16_t tick = (uint16_t)asm6502_value(vcs->program->banks->assembled, "keyon_tick");
    assert_true(m6502_call(&vcs->cpu, tick, 2000));
    assert_in_range(vcs->cpu.cycles - before, 1, vcs->program->cycles);
    for (unsigned channel = 0; channel < TIA_CHANNELS; channel++) {
        int left = vcs->effect_left[channel]--;
        if (left > 0)
            assert_channel_plays(vcs, channel, EFFECT_FRAME);
        else if (!song || channel >= song->part_count || (is_leap && left == 0))
            assert_channel_plays(vcs, channel, (vcs_frame){0});
        else
            assert_channel_plays(vcs, channel, vcs_song_played(song, channel, frame)->registers);
    }
}

static void assert_plays(const vcs_program *program, const vcs_sound *sound, uint32_t seed)
{
    const vcs_plan *plan = &program->plan;
    const vcs_song *song = sound->song;
    console vcs = {.program = program, .effect_left = {-1, -1}};
    m6502_init(&vcs.cpu, (m6502_bus){read_bus, write_bus, &vcs});
    vcs.cpu.s = UINT8_MAX;
    garbage_fill(vcs.page_zero + VCS_RAM_START, VCS_RAM_SIZE, &seed);
    if (plan->controls)
        memset(vcs.page_zero + plan->ram, 0, program->ram_bytes);
    uint8_t *tracks = memset(vcs.page_zero + plan->ram, VCS_ID_STOP, vcs_plan_tracks(plan));
    uint8_t *music = &tracks[vcs_plan_track(plan, sound, 0)];
    *music = vcs_program_id(program, sound, 0);
    bool loops = song->loop_frames[0] != VCS_NO_LOOP;
    for (unsigned frame = 0, phase = 1; frame < song->parts[0]->len * (loops ? 3 : 1); frame++) {
        unsigned channel = frame / EFFECT_EVERY % TIA_CHANNELS;
        if (plan->effects->len && frame % EFFECT_EVERY == 1) {
            tracks[channel] = vcs_program_id(program, plan->effects->pdata[0], 0);
            vcs.effect_left[channel] = EFFECT_FRAMES;
        }
        assert_tick_plays(&vcs, song, frame, false);
        unsigned leap = vcs_song_played(song, 0, frame)->leap;
        for (phase += leap; phase >= VCS_LEAP_UNIT; phase += leap - VCS_LEAP_UNIT)
            assert_tick_plays(&vcs, song, frame, true);
    }
    assert_int_not_equal(*music, 0);
    if (loops)
        *music = VCS_ID_STOP;
    assert_tick_plays(&vcs, NULL, 0, false);
    assert_int_equal(*music, 0);
}

static vcs_music_features check_build(unsigned traits)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(traits);
    vcs_plan plan = {
        .ram = VCS_RAM_START + 9,
        .controls = traits % 3 ? 0 : 2 * VCS_CONTROL_FADE - 1, // at zero they change nothing
        .sounds = g_ptr_array_new_with_free_func((GDestroyNotify)vcs_sound_free),
        .songs = g_ptr_array_new(),
        .effects = g_ptr_array_new(),
        .most_rom = VCS_ROM_SIZE,
    };
    for (unsigned i = 0; i < (traits & SEVERAL ? MOST_SONGS : 1); i++)
        add_song(&plan, traits, random);
    GArray *effect = traits & EFFECT ? vcs_sound_add_part(add_sound(&plan, plan.effects), 0) : NULL;
    while (effect && effect->len < EFFECT_FRAMES)
        g_array_append_val(effect, EFFECT_FRAME);

    g_autoptr(diagnostics) diag = diagnostics_new();
    vcs_program *program = vcs_program_new(&plan, diag);
    assert_nothing_reported(diag);
    if (!plan.controls)
        assert_in_range(program->ram_bytes, 1, effect ? 18 : 12);
    for (unsigned i = 0; i < plan.songs->len; i++)
        assert_plays(program, plan.songs->pdata[i], traits);
    vcs_music_features features = program->banks->music->features;
    vcs_program_free(program);
    vcs_plan_clear(&plan);
    return features;
}

// The builds must between them take every branch of the player's source both ways.
TEST(every_kind_of_song_plays_its_frames_within_its_bound)
{
    enum { CHOICES = 17 };
    unsigned taken[CHOICES] = {0}, count = 0;
    for (unsigned traits = 0; traits < TRAITS; traits += 7, count++) {
        vcs_music_features uses = check_build(traits);
        const bool choices[CHOICES] = {uses.voices == 1,
                                       uses.ends,
                                       uses.escapes,
                                       uses.loops,
                                       uses.leap > 0,
                                       uses.leap < 0,
                                       uses.jumps,
                                       uses.bends,
                                       uses.has_wide_steps,
                                       uses.has_waveforms,
                                       uses.coding == VCS_PACKED,
                                       uses.coding == VCS_DICTIONARY && uses.has_pointer,
                                       uses.coding == VCS_DICTIONARY && !uses.has_pointer,
                                       uses.coding == VCS_TWO_BYTES && uses.has_pointer,
                                       uses.coding == VCS_TWO_BYTES && !uses.has_pointer,
                                       uses.transposes && uses.has_pointer,
                                       uses.transposes && !uses.has_pointer};
        for (unsigned i = 0; i < CHOICES; i++)
            taken[i] += choices[i];
    }
    for (unsigned i = 0; i < CHOICES; i++) {
        if (taken[i] == 0 || taken[i] == count)
            fail_msg("choice %u is made in %u builds of %u", i, taken[i], count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_song_plays_its_frames_within_its_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
