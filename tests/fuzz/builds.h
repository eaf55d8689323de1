// For the harnesses that go through the tool.
#pragma once

#include "fuzz.h"
#include "targets/target.h"

void write_input(const char *name, const void *data, size_t size);
// One of seeds.py's projects, which is built once and kept.
const target_build *fixed_build(const char *path, const char *machine);
// Builds a project for each of its machines, and plays a moment of each sound. Returns whether it
// had no errors. With `is_thorough` it also makes the sound tests.
bool build_and_play(const char *path, bool is_thorough);

// files.c. Builds and plays a project of one sound with these keys, which name the file.
void build_with_file(const char *name, const char *machine, const char *keys, const uint8_t *data,
                     size_t size);
// tiatracker.c
void run_ttt(const uint8_t *data, size_t size);
