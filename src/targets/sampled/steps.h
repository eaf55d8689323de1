// The steps of a sampled build, in order. Private to this directory.
#pragma once

#include "targets/sampled/sampled.h"

#define ELEMENT(array, type, index) (&g_array_index(array, type, index))

void sampled_read_buses(sampled_build *build);
// The index of the bus that `name` names, or -1 after reporting it.
int sampled_find_bus(const sampled_build *build, const node *name, diagnostics *diag);
// A hash of a name for saved settings, which must never change.
uint32_t sampled_settings_key(const char *kind, const char *name);
// Reports a name whose ID would be empty, or the same as an earlier one's in `symbols`.
void sampled_check_symbol(GHashTable *symbols, const node *name, diagnostics *diag);

void sampled_read_sounds(sampled_build *build);
bool sampled_read_priority(const node *value, int *priority, diagnostics *diag);
void sampled_sound_free(void *element);
void sampled_read_ambience(sampled_build *build);
void sampled_read_banks(sampled_build *build);
// The index of the bank that `name` names, or -1 after reporting it.
int sampled_find_bank(const sampled_build *build, const node *name, diagnostics *diag);
// "common + beach"; the caller frees it.
char *sampled_set_name(const sampled_build *build, const bank_set *set);

// Chooses rates if asked to, and encodes.
void sampled_encode(sampled_build *build);

// Gives the tables and samples their addresses. Returns by how many bytes they do not fit.
uint32_t sampled_place(sampled_build *build);
// The bytes of samples that are in sound RAM while `set` is loaded.
uint32_t sampled_set_bytes(const sampled_build *build, const bank_set *set);
const bank_set *sampled_fullest_set(const sampled_build *build);
uint32_t sampled_source_address(const sampled_build *build, const sampled_source *source);
void sampled_report_overflow(const sampled_build *build, uint32_t excess);

// All of a use's record but its place in sound RAM.
keyon_sample sampled_sample_record(const sampled_build *build, const sampled_use *use);
// Both are padded to whole units. Their sizes do not depend on the addresses in them.
GByteArray *sampled_project_block(const sampled_build *build);
GByteArray *sampled_bank_tables(const sampled_build *build, unsigned bank);
void sampled_write_banks(sampled_build *build);

// The start of the header's names for the project as a whole; the caller frees it.
char *sampled_header_prefix(const sampled_build *build);
void sampled_write_header(sampled_build *build);
// Checks a sound's encoded recordings, and gives it their length and summary.
void sampled_describe_recordings(sampled_build *build, sampled_sound *sound);
void sampled_add_budget_line(GString *budget, const char *name, size_t bytes, const char *remark);
void sampled_write_report(sampled_build *build);
