// The encoder is a shortest path over the frames. A sustain's countdown overwrites the driver's
// copy of the volume, so each frame has two nodes: one where it knows the volume and one where it
// does not.
#include "targets/vcs/messages.h"

#include "base/bytes.h"

static const uint8_t STEP_BASES[VCS_MOST_FALL + 1] = {0x20, 0x60, 0x40};

// The best way found to a node, by its last message.
typedef struct route {
    unsigned bytes; // 0 until there is one
    unsigned from;
    uint8_t first_byte;
} route;

typedef struct encoder {
    const vcs_frame *frames;
    unsigned count;
    bool use_short;
    route *routes;
} encoder;

uint8_t vcs_step_byte(unsigned audf, unsigned fall)
{
    return (uint8_t)(STEP_BASES[fall] + audf);
}

unsigned vcs_step_fall(uint8_t step)
{
    unsigned fall = 0;
    while (fall < VCS_MOST_FALL && STEP_BASES[fall] != (step & ~TIA_MOST_AUDF))
        fall++;
    return fall;
}

unsigned vcs_message_length(const uint8_t *message)
{
    return message[0] >= VCS_VOLUME ? 1 : VCS_UPDATE_BYTES + (message[2] >= VCS_THEN);
}

static unsigned node_index(unsigned frames_played, bool knows_volume)
{
    return 2 * frames_played + knows_volume;
}

static void offer(encoder *search, unsigned from, unsigned to, unsigned first_byte)
{
    unsigned bytes = search->routes[from].bytes + (first_byte < VCS_VOLUME ? VCS_UPDATE_BYTES : 1);
    if (search->routes[to].bytes == 0 || bytes < search->routes[to].bytes)
        search->routes[to] = (route){bytes, from, (uint8_t)first_byte};
}

// Only the longest sustain is worth trying, and the one that leaves a frame to restate the volume.
static void offer_sustains(encoder *search, unsigned from, unsigned index)
{
    const vcs_frame *held = &search->frames[index - 1];
    unsigned run = 0;
    while (index + run < search->count && run <= VCS_MOST_SUSTAIN &&
           memcmp(held, &search->frames[index + run], sizeof *held) == 0)
        run++;
    for (unsigned length = MAX(run, 2) - 1; length <= run; length++)
        offer(search, from, node_index(index + length, false), VCS_SUSTAIN + length - 1);
}

static void offer_messages(encoder *search, unsigned index, bool knows_volume)
{
    unsigned from = node_index(index, knows_volume), knowing = node_index(index + 1, true);
    const vcs_frame *frame = &search->frames[index];
    offer(search, from, knowing, frame->audc);
    if (index == 0)
        return;
    offer_sustains(search, from, index);
    const vcs_frame *before = frame - 1;
    if (!search->use_short || frame->audc != before->audc)
        return;
    if (frame->audf == before->audf)
        offer(search, from, knowing, VCS_VOLUME + frame->audv);
    int fall = before->audv - frame->audv;
    if (fall == 0 || (knows_volume && fall > 0 && fall <= VCS_MOST_FALL))
        offer(search, from, node_index(index + 1, knows_volume),
              vcs_step_byte(frame->audf, (unsigned)fall));
}

static void write_route(const encoder *search, GByteArray *bytes)
{
    const route *ends = &search->routes[node_index(search->count, false)];
    const route *step = ends[0].bytes && ends[0].bytes < ends[1].bytes ? &ends[0] : &ends[1];
    append_zeros(bytes, step->bytes);
    for (; step->bytes; step = &search->routes[step->from]) {
        uint8_t *message = bytes->data + search->routes[step->from].bytes;
        message[0] = step->first_byte;
        if (step->first_byte < VCS_VOLUME)
            memcpy(message, &search->frames[step->from / 2], VCS_UPDATE_BYTES);
    }
}

GByteArray *vcs_encode(const vcs_frame *frames, unsigned count, bool use_short, bool is_chained)
{
    g_autofree route *routes = g_new0(route, node_index(count + 1, false));
    encoder search = {frames, count - is_chained, use_short, routes};
    for (unsigned at = 0; at < node_index(search.count, false); at++) {
        if (at == 0 || routes[at].bytes)
            offer_messages(&search, at / 2, at % 2);
    }
    GByteArray *bytes = g_byte_array_new();
    write_route(&search, bytes);
    if (is_chained) {
        const vcs_frame *last = &frames[count - 1];
        uint8_t update[] = {last->audc, last->audf, VCS_THEN + last->audv, 0};
        append_data(bytes, update, sizeof update);
    } else {
        append_u8(bytes, VCS_END);
    }
    return bytes;
}
