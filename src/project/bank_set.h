// Some of the project's banks, a bit for each.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { PROJECT_MOST_BANKS = 256 };

typedef struct bank_set {
    uint64_t bits[PROJECT_MOST_BANKS / 64];
} bank_set;

static inline bool bank_set_has(const bank_set *set, unsigned bank)
{
    return set->bits[bank / 64] >> bank % 64 & 1;
}

static inline void bank_set_add(bank_set *set, unsigned bank)
{
    set->bits[bank / 64] |= (uint64_t)1 << bank % 64;
}

static inline void bank_set_remove(bank_set *set, unsigned bank)
{
    set->bits[bank / 64] &= ~((uint64_t)1 << bank % 64);
}

static inline void bank_set_add_all(bank_set *set, const bank_set *more)
{
    for (size_t i = 0; i < G_N_ELEMENTS(set->bits); i++)
        set->bits[i] |= more->bits[i];
}

static inline unsigned bank_set_count_shared(const bank_set *a, const bank_set *b)
{
    unsigned count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(a->bits); i++)
        count += (unsigned)__builtin_popcountll(a->bits[i] & b->bits[i]);
    return count;
}

static inline unsigned bank_set_count(const bank_set *set)
{
    return bank_set_count_shared(set, set);
}

static inline bool bank_set_meets(const bank_set *a, const bank_set *b)
{
    uint64_t shared = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(a->bits); i++)
        shared |= a->bits[i] & b->bits[i];
    return shared;
}

static inline bank_set bank_set_shared(bank_set a, const bank_set *b)
{
    for (size_t i = 0; i < G_N_ELEMENTS(a.bits); i++)
        a.bits[i] &= b->bits[i];
    return a;
}

// The lowest of them from `bank` on, or PROJECT_MOST_BANKS.
static inline unsigned bank_set_next(const bank_set *set, unsigned bank)
{
    for (; bank < PROJECT_MOST_BANKS; bank = bank / 64 * 64 + 64) {
        uint64_t rest = set->bits[bank / 64] >> bank % 64;
        if (rest)
            return bank + (unsigned)__builtin_ctzll(rest);
    }
    return PROJECT_MOST_BANKS;
}

#define EACH_BANK(bank, set)                                                                       \
    for (unsigned(bank) = bank_set_next(set, 0); (bank) < PROJECT_MOST_BANKS;                      \
         (bank) = bank_set_next(set, (bank) + 1))
