#include "targets/vcs/pages.h"

#include "base/bytes.h"
#include "targets/vcs/messages.h"

enum {
    MOST_IDS = VCS_MOST_PAGES * VCS_IDS_PER_PAGE,
    MOST_BYTES = VCS_MOST_PAGES * VCS_PAGE_BYTES,
    OWN_IDS = 2,       // idle and VCS_ID_STOP, whose pieces come first
    SMALLEST_CUT = 12, // a cut costs about seven bytes and an ID
};

typedef struct page {
    unsigned bytes, ids;
} page;

typedef struct packer {
    vcs_layout *layout;
    bool use_short;
    bool spreads_ids; // otherwise it uses as few pages as it can
    page pages[VCS_MOST_PAGES];
    unsigned taken_ids; // by other banks
} packer;

static void free_piece(void *data)
{
    vcs_piece *piece = data;
    g_clear_pointer(&piece->bytes, g_byte_array_unref);
    g_free(piece);
}

vcs_layout *vcs_layout_new_empty(void)
{
    vcs_layout *layout = g_new0(vcs_layout, 1);
    layout->pieces = g_ptr_array_new_with_free_func(free_piece);
    return layout;
}

void vcs_layout_free(vcs_layout *layout)
{
    g_ptr_array_unref(layout->pieces);
    g_free(layout);
}

static unsigned size_of(const vcs_piece *piece)
{
    return piece->bytes ? piece->bytes->len : 0;
}

static vcs_piece *add_piece(packer *pack, vcs_piece piece)
{
    vcs_piece *added = g_memdup2(&piece, sizeof piece);
    g_ptr_array_add(pack->layout->pieces, added);
    return added;
}

static void encode(const packer *pack, vcs_piece *piece)
{
    g_clear_pointer(&piece->bytes, g_byte_array_unref);
    const GArray *frames = piece->sound->parts[piece->part];
    piece->bytes = vcs_encode(vcs_frame_at(frames, piece->first_frame),
                              piece->end_frame - piece->first_frame, pack->use_short, piece->next);
}

static void add_part(packer *pack, const vcs_sound *sound, unsigned part)
{
    vcs_piece *piece =
        add_piece(pack, (vcs_piece){sound, part, .end_frame = vcs_sound_frames(sound)});
    if (sound->written) {
        piece->bytes = g_byte_array_ref(sound->written);
        return;
    }
    if (sound->loop_frame > 0) {
        vcs_piece *intro = piece;
        piece = add_piece(pack, *intro);
        piece->first_frame = intro->end_frame = (unsigned)sound->loop_frame;
        intro->next = piece;
        encode(pack, intro);
    }
    if (sound->loop_frame != VCS_NO_LOOP)
        piece->next = piece;
    encode(pack, piece);
}

static void add_pieces(packer *pack, const GPtrArray *sounds)
{
    add_piece(pack, (vcs_piece){0});
    append_u8(add_piece(pack, (vcs_piece){.bytes = g_byte_array_new()})->bytes, VCS_END);
    for (unsigned i = 0; i < sounds->len; i++) {
        const vcs_sound *sound = sounds->pdata[i];
        if (sound->routine)
            add_piece(pack, (vcs_piece){.sound = sound});
        for (unsigned part = 0; part < sound->part_count; part++)
            add_part(pack, sound, part);
    }
}

static void put_on_page(packer *pack, vcs_piece *piece, unsigned index)
{
    piece->page = index;
    pack->pages[index].bytes += size_of(piece);
    pack->pages[index].ids++;
    pack->layout->page_count = MAX(pack->layout->page_count, index + 1);
    pack->layout->data_bytes += size_of(piece);
}

static unsigned room_on(const page *candidate)
{
    return candidate->ids < VCS_IDS_PER_PAGE ? VCS_PAGE_BYTES - candidate->bytes : 0;
}

static bool place_whole(packer *pack, vcs_piece *piece)
{
    const page *best = NULL;
    for (const page *candidate = pack->pages; candidate < pack->pages + VCS_MOST_PAGES;
         candidate++) {
        bool fits = room_on(candidate) >= size_of(piece) && candidate->ids < VCS_IDS_PER_PAGE;
        if (fits && (!best || (pack->spreads_ids && candidate->ids < best->ids)))
            best = candidate;
    }
    if (best)
        put_on_page(pack, piece, (unsigned)(best - pack->pages));
    return best != NULL;
}

// Keeps as much of the piece as fits the emptiest page, and makes a new piece of the rest.
static bool place_start(packer *pack, vcs_piece *piece)
{
    unsigned emptiest = 0;
    for (unsigned i = 1; i < VCS_MOST_PAGES; i++) {
        if (room_on(&pack->pages[i]) > room_on(&pack->pages[emptiest]))
            emptiest = i;
    }
    unsigned room = room_on(&pack->pages[emptiest]);
    if (room < SMALLEST_CUT || piece->sound->written)
        return false;
    // Prefer an earlier page that is nearly as empty: each page in use lengthens the driver.
    while (emptiest > 0 && room_on(&pack->pages[emptiest - 1]) + SMALLEST_CUT >= room &&
           room_on(&pack->pages[emptiest - 1]) >= SMALLEST_CUT)
        room = room_on(&pack->pages[--emptiest]);
    vcs_piece *rest = add_piece(pack, *piece);
    rest->bytes = NULL;
    piece->next = rest;
    unsigned fits = piece->first_frame + 1, too_long = piece->end_frame;
    while (too_long - fits > 1) {
        piece->end_frame = (fits + too_long) / 2;
        encode(pack, piece);
        *(size_of(piece) <= room ? &fits : &too_long) = piece->end_frame;
    }
    rest->first_frame = piece->end_frame = fits;
    encode(pack, piece);
    encode(pack, rest);
    put_on_page(pack, piece, emptiest);
    return true;
}

// Those that cannot be cut go first, and then the largest.
static int compare_for_packing(const void *first, const void *second, void *unused G_GNUC_UNUSED)
{
    const vcs_piece *a = *(vcs_piece *const *)first, *b = *(vcs_piece *const *)second;
    int by_kind = (b->sound->written != NULL) - (a->sound->written != NULL);
    return by_kind ? by_kind : (int)size_of(b) - (int)size_of(a);
}

// Returns the piece that does not fit, or NULL.
static const vcs_piece *place_pieces(packer *pack)
{
    GPtrArray *pieces = pack->layout->pieces;
    unsigned sorted = 0;
    for (unsigned i = 0; i < pieces->len; i++) {
        if (i < OWN_IDS) {
            put_on_page(pack, pieces->pdata[i], 0);
            continue;
        }
        if (sorted != pieces->len)
            g_qsort_with_data(pieces->pdata + i, (int)(pieces->len - i), sizeof(void *),
                              compare_for_packing, NULL);
        sorted = pieces->len;
        if (!place_whole(pack, pieces->pdata[i]) && !place_start(pack, pieces->pdata[i]))
            return pieces->pdata[i];
    }
    return NULL;
}

static int compare_for_numbering(const void *first, const void *second)
{
    const vcs_piece *a = *(vcs_piece *const *)first, *b = *(vcs_piece *const *)second;
    if (a->page != b->page || !a->sound || !b->sound)
        return (int)a->page - (int)b->page;
    if (a->sound != b->sound)
        return (int)a->sound->source->index - (int)b->sound->source->index;
    return a->part != b->part ? (int)a->part - (int)b->part
                              : (int)a->first_frame - (int)b->first_frame;
}

static void link_pieces(vcs_layout *layout)
{
    for (unsigned i = 0; i < layout->pieces->len; i++) {
        const vcs_piece *piece = vcs_layout_piece(layout, i);
        if (piece->next) {
            piece->bytes->data[piece->bytes->len - 1] = piece->next->id;
            layout->has_chains = true;
        }
        for (unsigned at = 0; at < size_of(piece);
             at += vcs_message_length(piece->bytes->data + at))
            layout->has_short_messages |=
                piece->bytes->data[at] >= VCS_VOLUME && piece->bytes->data[at] < VCS_SUSTAIN;
    }
}

static unsigned sound_pieces(const vcs_layout *layout)
{
    return layout->pieces->len ? layout->pieces->len - OWN_IDS : 0;
}

void vcs_number_layouts(const GPtrArray *layouts)
{
    unsigned count = OWN_IDS, numbers[VCS_MOST_PAGES] = {OWN_IDS};
    for (unsigned i = 0; i < layouts->len; i++)
        count += sound_pieces(layouts->pdata[i]);
    for (unsigned i = 0; i < layouts->len; i++) {
        vcs_layout *layout = layouts->pdata[i];
        g_ptr_array_sort(layout->pieces, compare_for_numbering); // stable: the driver's stay first
        layout->id_count = count;
        layout->shares_numbers = count <= VCS_IDS_PER_PAGE;
        for (unsigned k = 0; k < layout->pieces->len; k++) {
            vcs_piece *piece = vcs_layout_piece(layout, k);
            unsigned number = k < OWN_IDS ? k : numbers[layout->shares_numbers ? 0 : piece->page]++;
            piece->id = (uint8_t)(piece->page << VCS_PAGE_SHIFT | number);
        }
        link_pieces(layout);
    }
}

static void take_ids(packer *pack, const GPtrArray *earlier)
{
    for (unsigned i = 0; i < earlier->len; i++) {
        const vcs_layout *layout = earlier->pdata[i];
        for (unsigned k = OWN_IDS; k < layout->pieces->len; k++)
            pack->pages[vcs_layout_piece(layout, k)->page].ids++;
        pack->taken_ids += sound_pieces(layout);
    }
}

// Points at the sound that takes the project past a limit, in the file's order.
static bool check_totals(const packer *pack, diagnostics *diag)
{
    const GPtrArray *pieces = pack->layout->pieces;
    const vcs_piece *overflowing = NULL, *largest = NULL;
    unsigned bytes = size_of(pieces->pdata[VCS_ID_STOP]);
    for (unsigned i = OWN_IDS; i < pieces->len; i++) {
        const vcs_piece *piece = pieces->pdata[i];
        if (piece->sound->written && size_of(piece) > VCS_PAGE_BYTES)
            return report_error(diag, piece->sound->source->at,
                                "'%s' has %u bytes of data, and a page holds %d; shorten it, or "
                                "write it as 'frames', which can span pages",
                                piece->sound->source->name, size_of(piece), VCS_PAGE_BYTES);
        bytes += size_of(piece);
        overflowing = !overflowing && bytes > MOST_BYTES ? piece : overflowing;
        largest = !largest || size_of(piece) > size_of(largest) ? piece : largest;
    }
    unsigned most_ids = MOST_IDS - pack->taken_ids;
    if (pieces->len > most_ids) {
        const project_sound *first = vcs_layout_piece(pack->layout, most_ids)->sound->source;
        return report_error(diag, first->at,
                            "too many sounds from '%s' on: they need %u IDs, and the 2600 has %u; "
                            "leave vcs out of some sounds' 'targets'",
                            first->name, pack->taken_ids + pieces->len - OWN_IDS,
                            MOST_IDS - OWN_IDS);
    }
    if (overflowing)
        return report_error(diag, overflowing->sound->source->at,
                            "too much data from '%s' on: the sounds take %u bytes, and the 2600's "
                            "four pages hold %d; shorten some, such as '%s'%s%s",
                            overflowing->sound->source->name, bytes, MOST_BYTES,
                            largest->sound->source->name,
                            pack->use_short ? "" : ", or allow 'short-messages'",
                            largest->sound->song ? ", or allow the 'music-player'" : "");
    return true;
}

vcs_layout *vcs_layout_new_after(const GPtrArray *earlier, const GPtrArray *sounds, bool use_short,
                                 diagnostics *diag)
{
    for (int spreads_ids = 0; spreads_ids <= 1; spreads_ids++) {
        packer pack = {vcs_layout_new_empty(), use_short, .spreads_ids = spreads_ids};
        take_ids(&pack, earlier);
        add_pieces(&pack, sounds);
        bool could_fit = check_totals(&pack, diag);
        const vcs_piece *left_over = could_fit ? place_pieces(&pack) : NULL;
        if (could_fit && !left_over)
            return pack.layout;
        if (left_over && spreads_ids)
            report_error(
                diag, left_over->sound->source->at,
                "too much data: no page has room for %u bytes of '%s'; shorten some sounds",
                size_of(left_over), left_over->sound->source->name);
        vcs_layout_free(pack.layout);
        if (!could_fit)
            break;
    }
    return NULL;
}

vcs_layout *vcs_layout_new(const GPtrArray *sounds, bool use_short, diagnostics *diag)
{
    g_autoptr(GPtrArray) layouts = g_ptr_array_new();
    vcs_layout *layout = vcs_layout_new_after(layouts, sounds, use_short, diag);
    if (layout) {
        g_ptr_array_add(layouts, layout);
        vcs_number_layouts(layouts);
    }
    return layout;
}

uint8_t vcs_layout_id(const vcs_layout *layout, const vcs_sound *sound, unsigned part)
{
    for (unsigned i = 0; i < layout->pieces->len; i++) {
        const vcs_piece *piece = vcs_layout_piece(layout, i);
        if (piece->sound == sound && piece->part == part && piece->first_frame == 0)
            return piece->id;
    }
    return 0;
}
