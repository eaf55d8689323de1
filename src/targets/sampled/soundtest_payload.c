#include "targets/sampled/soundtest_payload.h"

#include "base/bytes.h"
#include "soundtest/common/payload.h"
#include "targets/sampled/steps.h"

_Static_assert((int)PROJECT_MOST_BANKS == PAYLOAD_MOST_BANKS,
               "the sound test must hold every bank");

static uint32_t add_name(GByteArray *bytes, const char *name)
{
    uint32_t offset = bytes->len;
    g_autofree char *plain = g_str_to_ascii(name, "C");
    for (const char *c = plain; *c; c++)
        append_u8(bytes, g_ascii_isprint(*c) ? *c : ' ');
    append_u8(bytes, 0);
    return offset;
}

static payload_list add_list(GByteArray *bytes, const void *items, size_t count, size_t item_size)
{
    append_padding(bytes, 4);
    payload_list list = {bytes->len, (uint32_t)count};
    append_data(bytes, items, count * item_size);
    return list;
}

// The elements of `named` begin with their names.
static payload_list add_names(GByteArray *bytes, GArray *named)
{
    g_autofree uint32_t *names = g_new(uint32_t, named->len);
    for (guint i = 0; i < named->len; i++)
        names[i] =
            add_name(bytes, *(const char **)(named->data + i * g_array_get_element_size(named)));
    return add_list(bytes, names, named->len, sizeof *names);
}

static void add_sounds(GByteArray *bytes, payload *head, const GPtrArray *sounds)
{
    g_autofree payload_sound *list = g_new(payload_sound, sounds->len);
    for (guint i = 0; i < sounds->len; i++) {
        const sampled_sound *sound = sounds->pdata[i];
        list[i] = (payload_sound){sound->record.id, add_name(bytes, sound->declared->name)};
        head->kinds |= 1u << sound->record.kind;
    }
    head->sounds = add_list(bytes, list, sounds->len, sizeof *list);
}

// Up to the samples.
static uint32_t head_size(const output_file *bank)
{
    const keyon_bank_header *header = g_bytes_get_data(bank->bytes, NULL);
    return sizeof *header + 4 * (header->project_words + header->table_words);
}

static bool add_banks(GByteArray *bytes, payload *head, output_file *const *files, guint count,
                      size_t room)
{
    g_autofree payload_bank *banks = g_new(payload_bank, count);
    size_t total = count * sizeof *banks + 2 * PAYLOAD_ALIGNMENT;
    for (guint i = 0; i < count; i++) {
        banks[i] = (payload_bank){.file_name = add_name(bytes, files[i]->name),
                                  .size = head_size(files[i]),
                                  .file_size = (uint32_t)g_bytes_get_size(files[i]->bytes)};
        total += banks[i].size;
    }
    total += bytes->len;
    bool has_all = true;
    for (guint i = 0; i < count; i++) {
        if (total + banks[i].file_size - banks[i].size <= room) {
            total += banks[i].file_size - banks[i].size;
            banks[i].size = banks[i].file_size;
        }
        has_all &= banks[i].size == banks[i].file_size;
        append_padding(bytes, PAYLOAD_ALIGNMENT);
        banks[i].offset = bytes->len;
        append_data(bytes, g_bytes_get_data(files[i]->bytes, NULL), banks[i].size);
    }
    head->banks = add_list(bytes, banks, count, sizeof *banks);
    return has_all;
}

GByteArray *soundtest_payload(const target_build *out, const scene *timeline, size_t room,
                              bool *has_every_bank)
{
    const sampled_build *build = sampled_of(out);
    output_file *const *files = (output_file *const *)out->preview_files->pdata;
    GByteArray *bytes = g_byte_array_new();
    append_zeros(bytes, sizeof(payload));

    payload head = {.manifest = bytes->len};
    append_bytes(bytes, files[0]->bytes);
    head.name = add_name(bytes, out->proj->name);
    add_sounds(bytes, &head, build->sounds);
    g_autoptr(GArray) buses = g_array_new(false, false, sizeof(project_bus));
    head.buses =
        add_names(bytes, g_array_append_vals(buses, out->proj->buses, out->proj->bus_count));
    head.ambiences = add_names(bytes, build->ambiences);
    if (timeline) {
        head.events =
            add_list(bytes, timeline->events->data, timeline->events->len, sizeof(scene_event));
        head.has_scene = true;
        head.scene_ms = timeline->length_ms;
    }
    *has_every_bank = add_banks(bytes, &head, files + 1, build->banks->len, room);
    append_padding(bytes, PAYLOAD_ALIGNMENT);
    head.size = bytes->len;
    memcpy(bytes->data, &head, sizeof head);
    return bytes;
}
