#include "targets/ps1/soundtest.h"

#include "base/bytes.h"
#include "base/embedded.h"
#include "disc/disc.h"
#include "soundtest/common/payload.h"
#include "targets/sampled/sampled.h"
#include "targets/sampled/soundtest_payload.h"

DECLARE_EMBEDDED(ps1_soundtest);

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

static GBytes *make_exe(GBytes *program, const GByteArray *appended)
{
    GByteArray *exe = g_byte_array_new();
    append_bytes(exe, program);
    append_data(exe, appended->data, appended->len);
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

bool ps1_has_program(GBytes *program, diagnostics *diag)
{
    if (g_bytes_get_size(program) == 0)
        report_error(diag, NOWHERE,
                     "this keyon was built without the PlayStation's sound test; install the "
                     "package gcc-mipsel-linux-gnu and build it again");
    return g_bytes_get_size(program) != 0;
}

void ps1_add_program(const target_build *build, GBytes *program, const GByteArray *appended,
                     const char *path, GPtrArray *outputs, diagnostics *diag)
{
    g_autoptr(GBytes) exe = make_exe(program, appended);
    if (!path_has_extension(path, ".cue")) {
        output_list_add(outputs, path, g_steal_pointer(&exe));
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
    g_autoptr(GBytes) program =
        g_bytes_new_static(EMBEDDED_BYTES(ps1_soundtest), EMBEDDED_SIZE(ps1_soundtest));
    if (!ps1_has_program(program, diag))
        return;
    bool has_every_bank;
    size_t room = payload_room(build);
    g_autoptr(GByteArray) appended = soundtest_payload(build, timeline, room, &has_every_bank);
    if (appended->len > room) {
        report_error(diag, WHOLE_FILE(path),
                     "the names, tables and scene take %u bytes, and main RAM has room for %zu; "
                     "shorten the scene or use fewer banks",
                     appended->len, room);
        return;
    }
    if (!path_has_extension(path, ".cue"))
        warn_of_disc(sampled_of(build), has_every_bank, path, diag);
    ps1_add_program(build, program, appended, path, outputs, diag);
}
