// Fixed places for what banks hold. Things that are never loaded together may overlap.
#pragma once

#include "project/bank_set.h"

typedef struct packing_item {
    uint32_t bytes;
    bank_set banks; // that hold it
} packing_item;

// An item's place for some of its banks. Each of them has one copy.
typedef struct packed_copy {
    unsigned item;
    bank_set banks;
    uint32_t offset;
    // With more than one place, its bank is loaded at the first of them that is clear.
    uint32_t places, stride;
} packed_copy;

typedef struct packing {
    GArray *copies;         // packed_copy, in the order of their items
    uint32_t always_offset; // what is always loaded lies from here to the end, above all the rest
    uint32_t end; // beyond `room` if nothing fitted, and then the copies are only a sketch
} packing;

// `sets` holds a bank_set for each combination that the game may load. `floors` is NULL, or has
// for each set the offset below which it can have nothing.
packing pack_banks(const packing_item *items, unsigned count, const GArray *sets,
                   const uint32_t *floors, uint32_t room);
// Adds to each bank's partners the banks that share a set with it, itself included.
void add_partners(const GArray *sets, bank_set partners[PROJECT_MOST_BANKS]);
