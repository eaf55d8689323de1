// Project and scene files, and the small languages within them.
#include "builds.h"

#include "targets/scenes.h"
#include "yaml/quantity.h"

#include <math.h>

static void run_project(const uint8_t *data, size_t size)
{
    write_input("input.yaml", data, size);
    accepted_inputs += build_and_play("input.yaml", true);
}

// The input follows `head` in a project, with each of its lines indented.
static void build_with_text(const char *head, const uint8_t *data, size_t size, bool is_thorough)
{
    g_autoptr(GString) text = g_string_new("keyon: 1\neffort: fast\n");
    g_string_append(text, head);
    for (size_t i = 0; i < size; i++) {
        g_string_append_c(text, (char)data[i]);
        if (data[i] == '\n')
            g_string_append(text, "      ");
    }
    write_input("input.yaml", text->str, text->len);
    accepted_inputs += build_and_play("input.yaml", is_thorough);
}

#define ONE_SOUND(targets, key) "targets: " targets "\nsounds:\n  one:\n    " key "\n      "

static void run_notes(const uint8_t *data, size_t size)
{
    static const char *const HEADS[] = {ONE_SOUND("vcs", "notes: |"), ONE_SOUND("bbc", "notes: |"),
                                        ONE_SOUND("ps1", "notes: |")};
    size_t choice = size % (G_N_ELEMENTS(HEADS) + 1);
    if (choice < G_N_ELEMENTS(HEADS)) {
        build_with_text(HEADS[choice], data, size, false);
        return;
    }
    write_input("input.notes", data, size);
    build_with_text(ONE_SOUND("bbc", "file: input.notes"), NULL, 0, false);
}

static void run_synth(const uint8_t *data, size_t size)
{
    static const char *const HEADS[] = {ONE_SOUND("vcs", "synth:"), ONE_SOUND("bbc", "synth:"),
                                        ONE_SOUND("ps1", "rate: 2000\n    synth:")};
    build_with_text(HEADS[size % G_N_ELEMENTS(HEADS)], data, size, false);
}

static void run_basic(const uint8_t *data, size_t size)
{
    build_with_text(ONE_SOUND("bbc", "basic: |"), data, size, false);
}

// Text, tokens or a disc image, run whole or in part. A disc's title starts with S or D.
static void run_basic_file(const uint8_t *data, size_t size)
{
    static const char *const HEADS[] = {
        ONE_SOUND("bbc", "file: input.bas"),
        ONE_SOUND("bbc", "file: input.bas\n    run: A%=1:10-20:PROCa"),
        ONE_SOUND("bbc", "file: input.ssd"),
        ONE_SOUND("bbc", "file: input.dsd"),
    };
    static const char *const NAMES[] = {"input.bas", "input.bas", "input.ssd", "input.dsd"};
    size_t choice = size && data[0] == 'S' ? 2 : size && data[0] == 'D' ? 3 : size % 2;
    write_input(NAMES[choice], data, size);
    build_with_text(HEADS[choice], NULL, 0, false);
}

static void run_data(const uint8_t *data, size_t size)
{
    build_with_text(ONE_SOUND("vcs", "data: |"), data, size, false);
}

// Names are the only text of the user's that reaches the 6502 assembler: as symbols, as comments
// and in the sound tests' menus.
static void run_names(const uint8_t *data, size_t size)
{
    json_t *name = json_stringn((const char *)data, size);
    g_autofree char *quoted = json_dumps(name, JSON_ENCODE_ANY);
    json_decref(name);
    if (!quoted)
        return;
    g_autofree char *head = g_strdup_printf("targets: %s\nsounds:\n  ? %s\n  : {notes: C5/16}\n",
                                            size % 2 ? "vcs" : "bbc", quoted);
    build_with_text(head, NULL, 0, true);
}

// Every event is performed, without waiting for its time.
static void perform(const target_build *build, const scene *timeline)
{
    enum { FRAMES_BETWEEN = 256 };
    const machine_type *type = build->target->machine;
    g_autofree machine_file *files = g_new(machine_file, build->preview_files->len);
    for (unsigned i = 0; i < build->preview_files->len; i++) {
        GBytes *bytes = ((output_file *)build->preview_files->pdata[i])->bytes;
        files[i] = (machine_file){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
    }
    g_autofree void *machine = g_malloc0(type->state_size);
    bool has_booted =
        type->boot(machine, &(machine_setup){files, build->preview_files->len, .trace = {0}});
    g_assert(has_booted);
    for (unsigned i = 0; i < timeline->events->len; i++) {
        int16_t samples[2 * FRAMES_BETWEEN];
        type->perform(machine, &g_array_index(timeline->events, scene_event, i));
        type->render(machine, samples, FRAMES_BETWEEN);
    }
}

static void run_scene(const uint8_t *data, size_t size)
{
    write_input("input.yaml", data, size);
    for (const target *const *machine = TARGETS; *machine; machine++) {
        const target_build *build = fixed_build("everything.yaml", target_name(*machine));
        unsigned inputs = build->proj->inputs->len;
        g_autoptr(diagnostics) diag = diagnostics_new();
        g_autoptr(scene) timeline = target_load_scene(build, "input.yaml", diag);
        g_ptr_array_set_size(build->proj->inputs, (int)inputs);
        g_assert(timeline || diagnostics_error_count(diag));
        if (!timeline)
            continue;
        accepted_inputs++;
        perform(build, timeline);
        g_autoptr(GPtrArray) outputs = output_list_new();
        g_autofree char *path = g_strconcat("test", (*machine)->soundtest_extensions[0], NULL);
        (*machine)->soundtest(build, timeline, path, outputs, diag);
    }
}

// Whatever is accepted lies within the bounds that were asked for.
static void run_quantity(const uint8_t *data, size_t size)
{
    enum { LEAST = -1000, MOST = 100000 };
    typedef bool real_reader(const node *, double, double, double *, diagnostics *);
    static real_reader *const READERS[] = {read_number,   read_seconds, read_hertz, read_pitch,
                                           read_decibels, read_cents,   read_ratio};
    g_autofree char *text = g_utf8_make_valid((const char *)data, (gssize)size);
    const node *value = &(node){.name = "key", .text = text};
    g_autoptr(diagnostics) diag = diagnostics_new();
    double real = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(READERS); i++) {
        accepted_inputs += READERS[i](value, LEAST, MOST, &real, diag);
        g_assert(real >= LEAST && real <= MOST);
    }
    if (read_pan(value, &real, diag))
        g_assert(fabs(real) <= 1);
    int whole = 0, first = 0, last = 0;
    read_integer(value, LEAST, MOST, &whole, diag);
    accepted_inputs += read_bytes(value, 0, MOST, &whole, diag);
    accepted_inputs += read_range(value, 0, MOST, &first, &last, diag);
    g_assert(whole >= LEAST && whole <= MOST && first >= 0 && first <= last && last <= MOST);
    duration time = {0};
    accepted_inputs += read_audio_duration(value, &time, diag);
    read_video_duration(value, &time, diag);
    g_assert(time.amount >= 0 && time.amount <= UINT32_MAX);
}

const harness PROJECT_HARNESSES[] = {
    {"project", run_project, true},
    {"scene", run_scene, true},
    {"quantity", run_quantity, true},
    {"notes", run_notes, true},
    {"synth", run_synth, true},
    {"basic", run_basic, true},
    {"basic-file", run_basic_file, false},
    {"data", run_data, true},
    {"names", run_names, true},
    {0},
};
