// A small project to start from.
#pragma once

#include "targets/target.h"

// A whole small game, as the users of one toolchain lay it out.
typedef struct toolchain {
    const char *name;
    const char *how_to_build;
    const char *files; // see keyon_embed_named() in CMake
} toolchain;

// NULL after reporting the name with the nearest one.
const toolchain *toolchain_named(const char *name, diagnostics *diag);

// These write into `directory`, and replace nothing.
// Sounds and a scene, for one target or with NULL for all.
bool init_project(const char *directory, const target *only, diagnostics *diag);
bool init_game(const char *directory, const toolchain *tools, diagnostics *diag);
