#include "targets/ps1/self_check.h"

#include "base/embedded.h"
#include "targets/ps1/ps1.h"
#include "targets/ps1/soundtest.h"
#include "targets/sampled/soundtest_payload.h"

DECLARE_EMBEDDED(ps1_check);

// The sounds are in the order of soundtest/check/ps1/checks.h. The hum's rate holds only its
// fundamental, beside which a click stands out. The XA is long so that the drive has far to seek.
static const char PROJECT[] =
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
    return project_parse("self-check.yaml", PROJECT, diag);
}

void ps1_self_check(const char *path, GPtrArray *outputs, diagnostics *diag)
{
    g_autoptr(GBytes) program =
        g_bytes_new_static(EMBEDDED_BYTES(ps1_check), EMBEDDED_SIZE(ps1_check));
    if (!ps1_has_program(program, diag))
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
    g_autoptr(GByteArray) appended = soundtest_payload(build, NULL, SIZE_MAX, &has_every_bank);
    ps1_add_program(build, program, appended, path, outputs, diag);
}
