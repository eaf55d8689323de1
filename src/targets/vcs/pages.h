// Cuts sounds into pieces, packs those into pages and gives each its ID.
#pragma once

#include "targets/vcs/sound.h"

enum {
    VCS_MOST_PAGES = 4,
    VCS_PAGE_BYTES = 255, // a start of 0 marks the IDs that have no data
    VCS_IDS_PER_PAGE = 32,
    VCS_PAGE_SHIFT = 6,
};

// What one ID plays.
typedef struct vcs_piece vcs_piece;
struct vcs_piece {
    const vcs_sound *sound; // NULL for the driver's own IDs, idle and stop
    unsigned part, first_frame, end_frame;
    const vcs_piece *next; // the piece that it chains to, or NULL
    GByteArray *bytes;     // NULL for an ID that has no data
    unsigned page;
    uint8_t id;
};

typedef struct vcs_layout {
    GPtrArray *pieces; // vcs_piece, in order of ID
    unsigned page_count;
    unsigned data_bytes;
    bool has_short_messages, has_chains;
    unsigned id_count;   // of all the banks' layouts
    bool shares_numbers; // the low five bits of an ID are enough to tell it from the others
} vcs_layout;

// NULL after reporting why the sounds do not fit.
vcs_layout *vcs_layout_new(const GPtrArray *sounds, bool use_short, diagnostics *diag);
// The same for one of several banks, whose pages share their IDs with those of the `earlier`.
vcs_layout *vcs_layout_new_after(const GPtrArray *earlier, const GPtrArray *sounds, bool use_short,
                                 diagnostics *diag);
// Gives the pieces of all those layouts different IDs.
void vcs_number_layouts(const GPtrArray *layouts);
// For a bank that has no effects driver.
vcs_layout *vcs_layout_new_empty(void);
void vcs_layout_free(vcs_layout *layout);

// The ID that starts one of a sound's parts, or a routine.
uint8_t vcs_layout_id(const vcs_layout *layout, const vcs_sound *sound, unsigned part);

static inline vcs_piece *vcs_layout_piece(const vcs_layout *layout, unsigned index)
{
    return layout->pieces->pdata[index];
}
