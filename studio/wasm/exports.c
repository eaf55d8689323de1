// The calls that studio/machine.js makes. It lays out the memory itself, and names a machine by
// the address of its machine_type.
#include "preview/machine.h"

#define EXPORT(name) __attribute__((export_name(#name))) name

size_t EXPORT(state_size)(const machine_type *type);
size_t EXPORT(files_size)(uint32_t count);
void EXPORT(set_file)(machine_file *files, uint32_t index, const uint8_t *bytes, uint32_t size);
bool EXPORT(boot)(const machine_type *type, void *state, const machine_file *files,
                  uint32_t file_count, const scene_event *events, uint32_t event_count);
void EXPORT(perform)(const machine_type *type, void *state, const scene_event *event);
void EXPORT(render)(const machine_type *type, void *state, int16_t *samples, uint32_t frames);
void EXPORT(inspect)(const machine_type *type, void *state, machine_view *view);

size_t state_size(const machine_type *type)
{
    return type->state_size;
}

size_t files_size(uint32_t count)
{
    return count * sizeof(machine_file);
}

void set_file(machine_file *files, uint32_t index, const uint8_t *bytes, uint32_t size)
{
    files[index] = (machine_file){bytes, size};
}

bool boot(const machine_type *type, void *state, const machine_file *files, uint32_t file_count,
          const scene_event *events, uint32_t event_count)
{
    __builtin_memset(state, 0, type->state_size);
    machine_setup setup = {
        .files = files, .file_count = file_count, .events = events, .event_count = event_count};
    return type->boot(state, &setup);
}

void perform(const machine_type *type, void *state, const scene_event *event)
{
    type->perform(state, event);
}

void render(const machine_type *type, void *state, int16_t *samples, uint32_t frames)
{
    type->render(state, samples, frames);
}

void inspect(const machine_type *type, void *state, machine_view *view)
{
    *view = (machine_view){0};
    type->inspect(state, view);
}
