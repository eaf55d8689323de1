// The steps of a sampled build, in order. Private to this directory.
#pragma once

#include "targets/sampled/sampled.h"

#define ELEMENT(array, type, index) (&g_array_index(array, type, index))

void sampled_read_ducks(sampled_build *build);
void sampled_read_sounds(sampled_build *build);
// Fills in the sound's `vab`, and its pan and send where those are the tone's.
void sampled_read_vab_effect(sampled_build *build, sampled_sound *sound);
void sampled_sound_free(void *element);
void sampled_read_ambience(sampled_build *build);
void sampled_read_banks(sampled_build *build);
// "common + beach"; the caller frees it.
char *sampled_set_name(const sampled_build *build, const bank_set *set);

// Finds what is wrong with the recordings, and gives each encoding a stand-in of its size.
void sampled_outline(sampled_build *build);
// Chooses rates if asked to, and encodes.
void sampled_encode(sampled_build *build);
// Raises the recipes that have a `spare_rate`, once their outlines are placed. False if none is.
bool sampled_raise_rates(sampled_build *build);

// Gives the tables and samples their addresses. Returns by how many bytes they do not fit.
uint32_t sampled_place(sampled_build *build);
// Above the highest sample.
uint32_t sampled_spare_bytes(const sampled_build *build);
// Where there is room, leaves a gap below what is always loaded, so that a level's sounds can grow
// without moving it.
void sampled_leave_room_to_grow(sampled_build *build);
// How far the set's tables reach into the space for samples.
uint32_t sampled_set_extra_tables(const sampled_build *build, const bank_set *set);
// The bytes of that space that are taken while `set` is loaded.
uint32_t sampled_set_bytes(const sampled_build *build, const bank_set *set);
const bank_set *sampled_fullest_set(const sampled_build *build);
// In one of the banks that hold it.
uint32_t sampled_encoding_address(const sampled_build *build, unsigned encoding, unsigned bank);
void sampled_report_overflow(const sampled_build *build, uint32_t excess);

// All of a use's record but its place in sound RAM.
keyon_sample sampled_sample_record(const sampled_build *build, const sampled_sound *sound,
                                   const sampled_use *use);
// Both are padded to whole units, and fill in their own fields of `header`, which start at zero.
// Their sizes do not depend on the addresses in them.
GByteArray *sampled_project_block(const sampled_build *build, keyon_bank_header *header);
GByteArray *sampled_bank_tables(const sampled_build *build, unsigned bank,
                                keyon_bank_header *header);
void sampled_write_banks(sampled_build *build);

// The start of the header's names for the project as a whole; the caller frees it.
char *sampled_header_prefix(const sampled_build *build);
// Hashes, never zero, by which the driver tells that banks and a header belong together: of the
// project's name, and of all the IDs by which a game reaches into a bank.
uint32_t sampled_project_key(const sampled_build *build);
uint32_t sampled_bank_ids_key(const sampled_build *build, unsigned bank);
void sampled_write_header(sampled_build *build);
// Checks that a resident or streamed sound can play its recordings, which may be stand-ins.
void sampled_check_recordings(sampled_build *build, const sampled_sound *sound);
// Gives a sound the length and summary of its encoded recordings.
void sampled_describe_recordings(sampled_build *build, sampled_sound *sound);
void sampled_add_budget_line(GString *budget, const char *name, size_t bytes, const char *remark);
void sampled_write_report(sampled_build *build);
