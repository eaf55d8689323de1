// What a build costs in bytes and cycles, for people and as JSON.
#include "base/text.h"
#include "targets/bbc/overlays.h"
#include "targets/bbc/program.h"

enum { NAME_WIDTH = 22 };

static const char *const KINDS[] = {"simple", "effect", "tune", "tune", "vgm"};

static char *describe_channels(const bbc_sound *sound)
{
    if (sound->kind == BBC_VGM || sound->takes_any_channel)
        return g_strdup(sound->takes_any_channel ? "any" : "0123");
    GString *digits = g_string_new("");
    for (unsigned channel = 0; channel < BBC_CHANNELS; channel++) {
        if (bbc_sound_channels(sound) >> channel & 1)
            g_string_append_c(digits, (char)('0' + channel));
    }
    return g_string_free(digits, false);
}

static json_t *bank_names(const bbc_bank *bank, const bank_set *set)
{
    json_t *names = json_array();
    EACH_BANK (file, set)
        json_array_append_new(names, json_string(bank->banks->items[file].name));
    return names;
}

static void report_sound(target_build *build, const bbc_bank *bank, const bbc_sound *sound)
{
    size_t bytes = bbc_sound_bytes(bank, sound);
    g_autofree char *channels = describe_channels(sound);
    json_t *entry =
        target_report_sound(build, sound->source, bytes, sound->seconds, sound->is_endless);
    json_object_update_new(entry, json_pack("{s:i, s:s, s:s}", "id", sound->id, "kind",
                                            KINDS[sound->kind], "channels", channels));
    if (bank->overlay_count)
        json_object_set_new(entry, "banks",
                            bank_names(bank, &bank->banks->members[sound->source->index]));

    g_autofree char *size = text_with_thousands(bytes);
    g_autofree char *length =
        sound->is_endless ? g_strdup("endless") : g_strdup_printf("%.2fs", sound->seconds);
    g_string_append(build->budget, "  ");
    text_append_padded(build->budget, sound->source->name, NAME_WIDTH);
    g_string_append_printf(build->budget, " %3u %-6s %-8s %6s %8s", sound->id, KINDS[sound->kind],
                           channels, size, length);
    if (!bank->settings.uses_osword) {
        const bbc_cost *cost = &sound->cost;
        g_string_append_printf(build->budget, " %6u %5u %5u", cost->start, cost->mean, cost->worst);
        json_object_set_new(entry, "cycles",
                            json_pack("{s:i, s:i, s:i}", "start", cost->start, "mean", cost->mean,
                                      "worst", cost->worst));
    }
    g_string_append_c(build->budget, '\n');
}

// Sounds' rows are spread through the tables, so the map shows each as one stretch of its size.
static void report_sound_regions(target_build *build, const bbc_bank *bank, size_t start,
                                 size_t end)
{
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        const bbc_sound *sound = bbc_sound_at(bank, i);
        if (sound->overlay)
            continue;
        size_t bytes = MIN(bbc_sound_bytes(bank, sound), end - start);
        target_report_region(build, "sound", sound->source->name, start, bytes);
        start += bytes;
    }
    target_report_region(build, "driver", "tables", start, end - start);
}

static void report_memory(target_build *build, const bbc_bank *bank, const asm6502 *driver)
{
    const bbc_settings *settings = &bank->settings;
    int code = asm6502_value(driver, "vgm_code") - settings->origin;
    int tables_start = asm6502_value(driver, "code_end") - settings->origin;
    int file = asm6502_value(driver, "file_end") - settings->origin;
    int variables = asm6502_value(driver, "uncleared_end") - settings->origin - file;
    int used = (int)asm6502_bytes(driver)->len,
        zero_page = asm6502_value(driver, "ZERO_PAGE_BYTES");
    int vgm_code = tables_start - code, buffer = vgm_code ? BBC_VGM_BUFFER_BYTES : 0;

    target_report_memory(build, (size_t)used, (size_t)settings->memory);
    target_report_region(build, "driver", "code", 0, (size_t)tables_start);
    report_sound_regions(build, bank, (size_t)tables_start, (size_t)file);
    target_report_region(build, "driver", "variables", (size_t)file, (size_t)(used - file));
    json_object_set_new(build->report, "bytes",
                        json_pack("{s:i, s:i, s:i, s:i, s:i, s:i}", "code", code, "vgm-code",
                                  vgm_code, "tables", file - tables_start, "variables", variables,
                                  "vgm-buffer", buffer, "zero-page", zero_page));

    g_autofree char *used_text = text_with_thousands((size_t)used);
    g_autofree char *total_text = text_with_thousands((size_t)settings->memory);
    g_string_append_printf(build->budget,
                           "  Memory     %s of %s bytes, &%04X-&%04X: code %d, tables and sounds "
                           "%d, variables %d\n",
                           used_text, total_text, settings->origin, settings->origin + used - 1,
                           code, file - tables_start, variables);
    if (buffer)
        g_string_append_printf(build->budget, "  VGM        code %d, buffer %d at &%04X\n",
                               vgm_code, buffer, asm6502_value(driver, "VGM_BUFFER"));
    g_string_append_printf(build->budget, "  Zero page  %d bytes, &%02X-&%02X\n", zero_page,
                           settings->zero_page, settings->zero_page + zero_page - 1);
}

static void report_bank(target_build *build, const bbc_bank *bank, unsigned file, size_t bytes)
{
    const char *name = bank->banks->items[file].name;
    g_autofree char *file_name = bbc_bank_file_name(bank, file);
    g_autofree char *size = text_with_thousands(bytes);
    g_string_append_printf(build->budget, "  Bank       %s: %s bytes in %s, for overlay %u\n", name,
                           size, file_name, bank->overlay_of_bank[file]);
    json_object_set_new(json_object_get(build->report, "banks"), name,
                        json_pack("{s:i, s:s, s:i, s:i}", "id", file, "file", file_name, "bytes",
                                  (int)bytes, "overlay", bank->overlay_of_bank[file]));
}

static void report_set(target_build *build, const bbc_bank *bank, const bbc_bank_files *files,
                       const bank_set *set)
{
    g_autoptr(GString) names = g_string_new("");
    size_t bytes = 0, count = 0;
    EACH_BANK (file, set) {
        if (!files->files[file])
            continue;
        g_string_append_printf(names, "%s%s", count++ ? " + " : "", bank->banks->items[file].name);
        bytes += g_bytes_get_size(files->files[file]);
    }
    json_array_append_new(
        json_object_get(build->report, "sets"),
        json_pack("{s:o, s:i}", "banks", bank_names(bank, set), "bytes", (int)bytes));
    g_autofree char *size = text_with_thousands(bytes);
    if (count > 1)
        g_string_append_printf(build->budget, "  Set        %s: %s bytes\n", names->str, size);
}

static void report_banks(target_build *build, const bbc_bank *bank, const bbc_bank_files *files)
{
    if (!bank->overlay_count) {
        if (bank->proj->keys.banks.count &&
            !bbc_wants_bank_files(bank->proj, &build->model->settings))
            g_string_append(
                build->budget,
                "  Banks      all in the binary; 'bank-files: true' makes them files\n");
        return;
    }
    json_object_update_new(build->report, json_pack("{s:{}, s:[]}", "banks", "sets"));
    for (unsigned file = 0; file < bbc_listed_banks(bank); file++) {
        if (files->files[file])
            report_bank(build, bank, file, g_bytes_get_size(files->files[file]));
    }
    for (unsigned i = 0; i < bank->banks->sets->len; i++)
        report_set(build, bank, files, &g_array_index(bank->banks->sets, bank_set, i));
}

void bbc_report(target_build *build, const bbc_bank *bank, const asm6502 *driver,
                const bbc_bank_files *files, unsigned silent_cycles)
{
    bool has_cycles = !bank->settings.uses_osword;
    g_string_append_printf(build->budget, "  %-*s  ID Kind   Channels  Bytes   Length%s\n",
                           NAME_WIDTH, "Sound", has_cycles ? "  Start  Mean Worst" : "");
    for (unsigned i = 0; i < bank->sounds->len; i++)
        report_sound(build, bank, bbc_sound_at(bank, i));
    report_memory(build, bank, driver);
    report_banks(build, bank, files);
    if (!has_cycles) {
        g_string_append_printf(build->budget, "  Envelopes  the operating system's 1 to %u\n",
                               bank->number_count);
        return;
    }
    unsigned interval =
        BBC_CPU_HERTZ / BBC_TICK_HERTZ * bbc_ticks_per_update(bank->settings.update);
    g_string_append_printf(build->budget,
                           "  Cycles     %u of every %u when silent; above, a call and an update "
                           "with that sound alone\n",
                           silent_cycles, interval);
    json_object_set_new(build->report, "cycles",
                        json_pack("{s:i, s:i}", "silent", silent_cycles, "interval", interval));
}
