// Where the driver lies in the BBC Micro's memory.
#include "targets/bbc/program.h"

#include <string.h>

enum {
    LOWEST_ORIGIN = 0x0400,
    SOUND_WORKSPACE = 0x0800,
    SOUND_WORKSPACE_BYTES = 0x80,
    SIDEWAYS_START = 0x8000,
    SIDEWAYS_END = 0xC000,
    LAST_SAFE_ZERO_PAGE = 0xD0,
    HIGHEST_ZERO_PAGE = 0xF0,
};

typedef struct region {
    const char *name;
    int start, size;
} region;

// BBC Micro programmers think in hexadecimal, so a round decimal number has probably lost its mark.
static void warn_if_decimal(const source_span *value, int address, diagnostics *diag)
{
    bool is_zero_page = address <= HIGHEST_ZERO_PAGE;
    if (value->text[strspn(value->text, "0123456789")] == '\0' &&
        address % (is_zero_page ? 10 : 100) == 0 && address % (is_zero_page ? 0x10 : 0x100) != 0)
        report_warning(diag, value->at, "%s is decimal, and so is &%X; for &%s, write 0x%s",
                       value->text, address, value->text, value->text);
}

static int read_address(const whole_key *key, int least, int most, int usual, diagnostics *diag)
{
    if (!GIVEN(*key))
        return usual;
    if (key->value < least || key->value > most) {
        report_error(diag, key->from.at, "'%s' is %s, but must be from 0x%X to 0x%X",
                     key->from.name, key->from.text, least, most);
        return usual;
    }
    warn_if_decimal(&key->from, key->value, diag);
    return key->value;
}

static void check_stays_paged_in(const source_span *value, int last, const bbc_settings *settings,
                                 diagnostics *diag)
{
    if (last >= SIDEWAYS_START && settings->update <= BBC_UPDATE_VSYNC)
        report_error(diag, value->at,
                     "'%s' reaches &%X, which may be paged out when an event comes; keep it below "
                     "&8000, or set 'update' to polled or manual",
                     value->name, last);
}

void bbc_read_memory(const machine_keys *keys, bbc_settings *settings, diagnostics *diag)
{
    const whole_key *origin = &keys->origin, *zero_page = &keys->zero_page,
                    *buffer = &keys->vgm_buffer;
    settings->origin =
        read_address(origin, LOWEST_ORIGIN, SIDEWAYS_END - 1, BBC_DEFAULT_ORIGIN, diag);
    settings->zero_page =
        read_address(zero_page, 0, HIGHEST_ZERO_PAGE, BBC_DEFAULT_ZERO_PAGE, diag);
    settings->vgm_buffer =
        read_address(buffer, LOWEST_ORIGIN, SIDEWAYS_END - BBC_VGM_BUFFER_BYTES, 0, diag);

    if (settings->zero_page > LAST_SAFE_ZERO_PAGE && settings->update != BBC_UPDATE_MANUAL)
        report_warning(diag, zero_page->from.at,
                       "the driver's 16 bytes from &%02X reach those that the operating system's "
                       "interrupts use; start at &%02X or below",
                       settings->zero_page, LAST_SAFE_ZERO_PAGE);
    check_stays_paged_in(&origin->from, settings->origin, settings, diag);
    check_stays_paged_in(&buffer->from, settings->vgm_buffer + BBC_VGM_BUFFER_BYTES - 1, settings,
                         diag);

    int start = settings->origin;
    int room = (start >= SIDEWAYS_START ? SIDEWAYS_END : SIDEWAYS_START) - start;
    settings->memory = start < BBC_MODE_7_SCREEN ? BBC_MODE_7_SCREEN - start : room;
    settings->memory = key_within(&keys->memory, 1, room, settings->memory, diag);
}

static bool check_apart(region first, region second, const char *cure, position at,
                        diagnostics *diag)
{
    if (!first.size || !second.size || first.start >= second.start + second.size ||
        second.start >= first.start + first.size)
        return true;
    return report_error(diag, at, "%s, &%04X to &%04X, overlaps %s at &%04X to &%04X; %s",
                        first.name, first.start, first.start + first.size - 1, second.name,
                        second.start, second.start + second.size - 1, cure);
}

bool bbc_check_memory(const bbc_settings *settings, int size, diagnostics *diag)
{
    if (size > settings->memory)
        return report_error(diag, settings->at,
                            "the BBC Micro's sounds and driver take %d bytes from &%04X, and there "
                            "are %d; remove sounds, or change 'origin' or 'memory'",
                            size, settings->origin, settings->memory);
    bool needs_os = settings->update != BBC_UPDATE_MANUAL || settings->uses_osword;
    region driver = {"the driver", settings->origin, size};
    region buffer = {"'vgm-buffer'", settings->vgm_buffer,
                     settings->vgm_buffer ? BBC_VGM_BUFFER_BYTES : 0};
    region workspace = {"the operating system's sound workspace", SOUND_WORKSPACE,
                        needs_os ? SOUND_WORKSPACE_BYTES : 0};
    return check_apart(buffer, driver, "move one of them", settings->at, diag) &&
           check_apart(driver, workspace, "raise 'origin'", settings->at, diag) &&
           check_apart(buffer, workspace, "raise it", settings->at, diag);
}
