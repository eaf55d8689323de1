// One harness for each of Keyon's parsers, all in one program: `fuzz --harness=NAME ...`.
// It runs in a directory that seeds.py has filled, and writes its inputs there.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct harness {
    const char *name;
    void (*run)(const uint8_t *data, size_t size);
    bool is_text;
} harness;

// Each ends in one with no name.
extern const harness PROJECT_HARNESSES[], FILE_HARNESSES[], RUNTIME_HARNESSES[];
extern const harness CARD_HARNESS, DIRECTORY_HARNESS;

// Chooses the harness from the arguments.
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
// Makes one change of a kind that suits the harness. Returns the new size.
size_t mutate(uint8_t *data, size_t size, size_t room, bool is_text, GRand *random);
extern const harness *chosen_harness;

// A harness counts each input that its parser accepts, which shows that the seeds still work.
extern unsigned accepted_inputs;
