// The console programs that the tool carries, the sound test and the self-check, as a PS-X EXE or
// on a disc.
#include "base/bytes.h"
#include "base/embedded.h"
#include "disc/disc.h"
#include "soundtest/common/payload.h"
#include "targets/ps1/ps1.h"
#include "targets/sampled/soundtest_payload.h"

DECLARE_EMBEDDED(ps1_soundtest);
DECLARE_EMBEDDED(ps1_check);

enum {
    EXE_HEADER_BYTES = 2048, // which is also the unit of its size
    EXE_SIZE_AT = 0x1C,
    PS1_PROGRAM_ROOM = 0x1D0000, // from its load address to its variables; see soundtest/ps1/exe.ld
    DIRECTORY_ROOM = 256 * 1024, // for the disc's, with as many files as a project can have
};

// What is left of main RAM once the program has taken what it needs at run time.
static size_t payload_room(const target_build *build)
{
    const output_file *file = build->preview_files->pdata[0];
    const preview_manifest *manifest = g_bytes_get_data(file->bytes, NULL);
    size_t taken = EMBEDDED_SIZE(ps1_soundtest) + DIRECTORY_ROOM +
                   4 * ((size_t)manifest->table_words + manifest->stream_words);
    return PS1_PROGRAM_ROOM - MIN(taken, PS1_PROGRAM_ROOM);
}

static GBytes *make_exe(const uint8_t *code, size_t code_bytes, const GByteArray *packed)
{
    GByteArray *exe = g_byte_array_new();
    append_data(exe, code, code_bytes);
    append_data(exe, packed->data, packed->len);
    append_padding(exe, EXE_HEADER_BYTES);
    write_le32(exe->data + EXE_SIZE_AT, exe->len - EXE_HEADER_BYTES);
    return g_byte_array_free_to_bytes(exe);
}

static void warn_of_disc(const sampled_build *build, bool has_every_bank, const char *path,
                         diagnostics *diag)
{
    const char *advice = "so it will be silent without the disc; make a .cue instead";
    for (guint i = 0; i < build->sounds->len; i++) {
        const sampled_sound *sound = build->sounds->pdata[i];
        if (sound->record.kind == KEYON_KIND_STREAM || sound->record.kind == KEYON_KIND_DISC) {
            report_warning(diag, WHOLE_FILE(path), "'%s' plays from the disc, %s",
                           sound->declared->name, advice);
            return;
        }
    }
    if (!has_every_bank)
        report_warning(diag, WHOLE_FILE(path),
                       "a bank does not fit in main RAM beside the rest, %s", advice);
}

static bool was_compiled(size_t code_bytes, diagnostics *diag)
{
    return code_bytes > 0 ||
           report_error(diag, NOWHERE,
                        "this keyon was built without the PlayStation's sound test; install the "
                        "package gcc-mipsel-linux-gnu and build it again");
}

// Adds the EXE as it is, or for a .cue on a disc with the build's files.
static void add_program(const target_build *build, GBytes *exe, const char *path,
                        GPtrArray *outputs, diagnostics *diag)
{
    if (!path_has_extension(path, ".cue")) {
        output_list_add(outputs, path, g_bytes_ref(exe));
        return;
    }
    g_autoptr(GArray) files = disc_files_among(build->files);
    g_autofree char *name = g_path_get_basename(path);
    if (strpbrk(name, "\"\r\n"))
        report_error(diag, WHOLE_FILE(path),
                     "a cue sheet cannot name a file with a quotation mark or a line break; choose "
                     "another name");
    else if (disc_check_size(files, g_bytes_get_size(exe), WHOLE_FILE(path), diag))
        disc_add_image(outputs, path, build->proj->name, exe, files);
}

void ps1_soundtest(const target_build *build, const scene *timeline, const char *path,
                   GPtrArray *outputs, diagnostics *diag)
{
    if (!was_compiled(EMBEDDED_SIZE(ps1_soundtest), diag))
        return;
    bool has_every_bank;
    size_t room = payload_room(build);
    g_autoptr(GByteArray) packed = soundtest_payload(build, timeline, room, &has_every_bank);
    if (packed->len > room) {
        report_error(diag, WHOLE_FILE(path),
                     "the names, tables and scene take %u bytes, and main RAM has room for %zu; "
                     "shorten the scene or use fewer banks",
                     packed->len, room);
        return;
    }
    if (!path_has_extension(path, ".cue"))
        warn_of_disc(sampled_of(build), has_every_bank, path, diag);
    g_autoptr(GBytes) exe =
        make_exe(EMBEDDED_BYTES(ps1_soundtest), EMBEDDED_SIZE(ps1_soundtest), packed);
    add_program(build, exe, path, outputs, diag);
}

// The sounds are in the order of soundtest/check/ps1/checks.h. The hum's rate holds only its
// fundamental, beside which a click stands out. The XA is long so that the drive has far to seek.
static const char CHECK_PROJECT[] =
    "keyon: 1\n"
    "name: check\n"
    "targets: [ps1]\n"
    "effort: fast\n"
    "headroom: 0dB\n"
    "ps1: {reverb: hall, streams: {buffer: 64KiB}}\n"
    "sounds:\n"
    "  hum: {synth: {pitch: 440Hz, volume: -9dB, length: 500ms}, rate: 2500, loop: true}\n"
    "  beep: {synth: {pitch: 880Hz, volume: -12dB, length: 200ms}, rate: 22050}\n"
    "  echo: {synth: {pitch: 880Hz, volume: -12dB, length: 200ms}, rate: 22050, reverb: true}\n"
    "  stream: {synth: {pitch: 330Hz, volume: -6dB, length: 4s}, mode: stream, channels: 2}\n"
    "  xa: {synth: {pitch: 689Hz, volume: -6dB, length: 30s}, mode: xa, rate: 18900, channels: 1}\n"
    "  track: {synth: {pitch: 689Hz, volume: -6dB, length: 4s}, mode: cdda}\n";

project *ps1_self_check_project(diagnostics *diag)
{
    return project_parse("self-check.yaml", CHECK_PROJECT, diag);
}

void ps1_self_check(const char *path, GPtrArray *outputs, diagnostics *diag)
{
    if (!was_compiled(EMBEDDED_SIZE(ps1_check), diag))
        return;
    g_autoptr(project) proj = ps1_self_check_project(diag);
    g_autoptr(target_build) build = proj ? target_build_project(&PS1_TARGET, proj, diag) : NULL;
    if (!build)
        return;
    if (!path_has_extension(path, ".cue"))
        report_warning(diag, WHOLE_FILE(path),
                       "the checks of the drive need their disc, so they will not be run; make a "
                       ".cue for those");
    bool has_every_bank;
    g_autoptr(GByteArray) packed = soundtest_payload(build, NULL, SIZE_MAX, &has_every_bank);
    g_autoptr(GBytes) exe = make_exe(EMBEDDED_BYTES(ps1_check), EMBEDDED_SIZE(ps1_check), packed);
    add_program(build, exe, path, outputs, diag);
}
