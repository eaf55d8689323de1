#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

const harness *chosen_harness;
unsigned accepted_inputs;

static void choose_among(const harness *list, const char *argument)
{
    for (; list->name; list++) {
        g_autofree char *option = g_strconcat("--harness=", list->name, NULL);
        if (g_str_equal(argument, option))
            chosen_harness = list;
        if (g_str_equal(argument, "--list"))
            puts(list->name);
    }
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    static harness consoles[3];
    consoles[0] = CARD_HARNESS;
    consoles[1] = DIRECTORY_HARNESS;
    const harness *lists[] = {PROJECT_HARNESSES, FILE_HARNESSES, RUNTIME_HARNESSES, consoles};
    const char *argument = *argc > 1 ? (*argv)[1] : "--list";
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        choose_among(lists[i], argument);
    if (!chosen_harness)
        exit(!g_str_equal(argument, "--list"));
    // GLib only logs a broken precondition.
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    chosen_harness->run(data, size);
    return 0;
}

#ifdef KEYON_FUZZ
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    if (seed % 3 == 0)
        return LLVMFuzzerMutate(data, size, room);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    return mutate(data, size, room, chosen_harness->is_text, random);
}
#else
// Without libFuzzer: `fuzz --harness=NAME COUNT FILE...` runs the files, and then COUNT mutations
// of them, the same each time. It prints how many of each were accepted.
int main(int argc, char **argv)
{
    enum { FIRST_FILE = 3, GROWTH = 256 };
    LLVMFuzzerInitialize(&argc, &argv);
    g_assert(argc > FIRST_FILE);
    g_autoptr(GRand) random = g_rand_new_with_seed(2026);
    int files = argc - FIRST_FILE, count = (int)g_ascii_strtoll(argv[2], NULL, 10);
    int accepted[2] = {0};
    for (int i = 0; i < files + count; i++) {
        g_autofree char *contents = NULL;
        size_t size;
        if (!g_file_get_contents(argv[FIRST_FILE + i % files], &contents, &size, NULL))
            g_error("cannot read %s", argv[FIRST_FILE + i % files]);
        size_t room = size + GROWTH;
        contents = g_realloc(contents, room);
        for (int changes = i < files ? 0 : 1 + i % 3; changes > 0; changes--)
            size = mutate((uint8_t *)contents, size, room, chosen_harness->is_text, random);
        g_autofree uint8_t *input = memcpy(malloc(MAX(size, 1)), contents, size);
        g_file_set_contents_full("last-input", contents, (gssize)size, 0, 0666, NULL);
        accepted_inputs = 0;
        LLVMFuzzerTestOneInput(input, size);
        accepted[i >= files] += accepted_inputs > 0;
    }
    printf("%d %d\n", accepted[0], accepted[1]);
    return 0;
}
#endif
