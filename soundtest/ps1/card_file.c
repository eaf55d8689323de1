#include "soundtest/ps1/card_file.h"

#include "base/endian.h"
#include "ps1/card_heading.h"
#include "soundtest/ps1/serial.h"

enum {
    BLOCKS = 16, // the first is the directory, whose frame N describes block N
    BLOCK_FRAMES = 64,
    FIRST_BROKEN_LIST_FRAME = 16,
    BROKEN_LIST_FRAMES = 20,
    ATTEMPTS = 3,

    ENTRY_SIZE = 0x04,
    ENTRY_NEXT = 0x08,
    ENTRY_NAME = 0x0A,
    NAME_BYTES = 21,
    STATE_FIRST = 0x51,
    STATE_FREE = 0xA0,
    STATE_FIRST_DELETED = 0xA1,
    STATE_LAST_DELETED = 0xA3,
    NO_NEXT = 0xFFFF,

    // The file's frames: title, icon, then the slots.
    FIRST_SLOT_FRAME = 2,
    SLOT_CHECK = 0,
    SLOT_SEQUENCE = 4,
    SLOT_SIZE = 8,
    SLOT_RECORD = 12,
    SLOT_BYTES = SLOT_RECORD + CARD_FILE_MOST_BYTES,
    SLOT_FRAMES = SLOT_BYTES / CARD_FRAME_BYTES,
};

// One load or save. After the first failure nothing more is read or written.
typedef struct visit {
    void (*each_frame)(void);
    platform_store_result result;
    uint8_t name[NAME_BYTES];
    uint32_t block;           // the file's, or 0
    uint32_t unused, deleted; // a bit a block
    bool directory_is_damaged;
} visit;

typedef struct slot {
    uint8_t bytes[SLOT_BYTES];
} slot;

static const char *project = "";

void card_file_choose(const char *project_name)
{
    project = project_name;
}

static uint32_t hash(const uint8_t *bytes, uint32_t count)
{
    uint32_t value = 0x811C9DC5; // FNV-1a
    while (count--)
        value = (value ^ *bytes++) * 0x01000193;
    return value;
}

static bool same_bytes(const uint8_t *a, const uint8_t *b, uint32_t count)
{
    while (count > 0 && *a++ == *b++)
        count--;
    return count == 0;
}

static uint8_t xor_of(const uint8_t *frame)
{
    uint8_t check = 0;
    for (int i = 0; i < CARD_FRAME_BYTES; i++)
        check ^= frame[i];
    return check;
}

static bool read_frame(visit *v, uint32_t frame, uint8_t *data)
{
    if (v->result != PLATFORM_STORE_OK)
        return false;
    int attempts = 0;
    do {
        v->each_frame(); // which also gives the card the rest it needs between frames
        v->result = card_read_frame(frame, data);
    } while (v->result != PLATFORM_STORE_OK && ++attempts < ATTEMPTS);
    return v->result == PLATFORM_STORE_OK;
}

static void write_frame(visit *v, uint32_t frame, const uint8_t *data)
{
    uint8_t stored[CARD_FRAME_BYTES];
    for (int attempt = 0; attempt < ATTEMPTS && v->result == PLATFORM_STORE_OK; attempt++) {
        v->each_frame();
        card_write_frame(frame, data); // reading it back tells more than its answer does
        if (!read_frame(v, frame, stored) || same_bytes(stored, data, CARD_FRAME_BYTES))
            return;
    }
    if (v->result == PLATFORM_STORE_OK)
        v->result = PLATFORM_STORE_DAMAGED;
}

// A region, a product code, and eight characters that tell projects apart.
static void make_name(uint8_t *name)
{
    static const char PREFIX[] = "BAKEYN-00001";
    uint32_t length = 0;
    while (project[length])
        length++;
    uint32_t digits = hash((const uint8_t *)project, length);
    __builtin_memcpy(name, PREFIX, sizeof PREFIX - 1);
    for (uint32_t i = sizeof PREFIX - 1; i < NAME_BYTES - 1; i++, digits <<= 4)
        name[i] = (uint8_t) "0123456789ABCDEF"[digits >> 28];
}

static visit read_directory(void (*each_frame)(void))
{
    visit v = {.each_frame = each_frame};
    make_name(v.name);
    uint8_t frame[CARD_FRAME_BYTES];
    if (read_frame(&v, 0, frame) && (frame[0] != 'M' || frame[1] != 'C'))
        v.result = PLATFORM_STORE_UNFORMATTED;
    uint32_t linked = 0;
    for (uint32_t block = 1; block < BLOCKS && read_frame(&v, block, frame); block++) {
        uint32_t state = read_le32(frame), next = read_le16(frame + ENTRY_NEXT);
        bool is_whole = xor_of(frame) == 0;
        bool is_ours = same_bytes(frame + ENTRY_NAME, v.name, NAME_BYTES);
        if (is_ours && state == STATE_FIRST && is_whole)
            v.block = block;
        else if (is_whole ? state == STATE_FREE : is_ours || state == STATE_FIRST_DELETED)
            v.unused |= 1u << block; // if it is not whole, a cut stopped write_entry()
        else if (!is_whole)
            v.directory_is_damaged = true;
        else if (state > STATE_FREE && state <= STATE_LAST_DELETED)
            *(is_ours ? &v.unused : &v.deleted) |= 1u << block;
        else if (next < BLOCKS)
            linked |= 2u << next;
    }
    if (linked & (v.unused | v.deleted))
        v.directory_is_damaged = true; // another save runs on into a block that is marked free
    if (v.result == PLATFORM_STORE_OK && !v.block && v.directory_is_damaged)
        v.result = PLATFORM_STORE_DAMAGED;
    return v;
}

static uint32_t slot_frame(const visit *v, int index, uint32_t offset)
{
    return v->block * BLOCK_FRAMES + FIRST_SLOT_FRAME + (uint32_t)index * SLOT_FRAMES +
           offset / CARD_FRAME_BYTES;
}

static uint32_t slot_check(const slot *s, uint32_t size)
{
    return hash(s->bytes + SLOT_SEQUENCE, SLOT_RECORD - SLOT_SEQUENCE + size);
}

// Its sequence number, or 0 if it holds nothing whole.
static uint32_t read_slot(visit *v, int index, slot *s)
{
    uint32_t size = 0;
    for (uint32_t offset = 0; offset < SLOT_RECORD + size; offset += CARD_FRAME_BYTES) {
        if (!read_frame(v, slot_frame(v, index, offset), s->bytes + offset))
            return 0;
        size = read_le32(s->bytes + SLOT_SIZE);
        if (size > CARD_FILE_MOST_BYTES)
            return 0;
    }
    bool is_whole = read_le32(s->bytes + SLOT_CHECK) == slot_check(s, size);
    return is_whole ? read_le32(s->bytes + SLOT_SEQUENCE) : 0;
}

static void write_slot(visit *v, int index, uint32_t sequence, const void *record, uint32_t size)
{
    slot s = {0};
    write_le32(s.bytes + SLOT_SEQUENCE, sequence);
    write_le32(s.bytes + SLOT_SIZE, size);
    __builtin_memcpy(s.bytes + SLOT_RECORD, record, size);
    write_le32(s.bytes + SLOT_CHECK, slot_check(&s, size));
    for (uint32_t offset = 0; offset < SLOT_RECORD + size; offset += CARD_FRAME_BYTES)
        write_frame(v, slot_frame(v, index, offset), s.bytes + offset);
}

platform_store_result platform_load(void *record, uint32_t *size, void (*each_frame)(void))
{
    visit v = read_directory(each_frame);
    if (!v.block)
        return v.result == PLATFORM_STORE_OK ? PLATFORM_STORE_EMPTY : v.result;
    slot slots[2];
    uint32_t first = read_slot(&v, 0, &slots[0]), second = read_slot(&v, 1, &slots[1]);
    if (v.result != PLATFORM_STORE_OK)
        return v.result;
    const uint8_t *newest = slots[second > first].bytes;
    if ((!first && !second) || read_le32(newest + SLOT_SIZE) > *size)
        return PLATFORM_STORE_DAMAGED;
    *size = read_le32(newest + SLOT_SIZE);
    __builtin_memcpy(record, newest + SLOT_RECORD, *size);
    return PLATFORM_STORE_OK;
}

// A deleted save can still be brought back, so its block is the last resort.
static void choose_block(visit *v)
{
    uint8_t frame[CARD_FRAME_BYTES];
    uint32_t sound = ~0u;
    for (int i = 0; i < BROKEN_LIST_FRAMES && read_frame(v, FIRST_BROKEN_LIST_FRAME + i, frame);
         i++) {
        if (read_le32(frame) < BLOCKS * BLOCK_FRAMES)
            sound &= ~(1u << read_le32(frame) / BLOCK_FRAMES);
    }
    uint32_t choices = v->unused & sound ? v->unused & sound : v->deleted & sound;
    if (!choices && v->result == PLATFORM_STORE_OK)
        v->result = PLATFORM_STORE_FULL;
    while (choices && !(choices >> v->block & 1))
        v->block++;
}

static void write_heading(visit *v)
{
    keyon_card_heading heading;
    keyon_make_card_heading(&heading, "Keyon ", project);
    write_frame(v, v->block * BLOCK_FRAMES, (const uint8_t *)&heading);
    write_frame(v, v->block * BLOCK_FRAMES + 1, heading.icon);
}

// It is written as a deleted file first. A cut in that write leaves an entry that still says free,
// and the second changes only the state and the check byte.
static void write_entry(visit *v)
{
    uint8_t frame[CARD_FRAME_BYTES] = {0};
    write_le32(frame + ENTRY_SIZE, BLOCK_FRAMES * CARD_FRAME_BYTES);
    write_le16(frame + ENTRY_NEXT, NO_NEXT);
    __builtin_memcpy(frame + ENTRY_NAME, v->name, NAME_BYTES);
    const uint8_t states[] = {STATE_FIRST_DELETED, STATE_FIRST};
    for (uint32_t i = 0; i < sizeof states; i++) {
        frame[0] = states[i];
        frame[CARD_FRAME_BYTES - 1] ^= xor_of(frame);
        write_frame(v, v->block, frame);
    }
}

platform_store_result platform_save(const void *record, uint32_t size, void (*each_frame)(void))
{
    if (size > CARD_FILE_MOST_BYTES)
        return PLATFORM_STORE_FULL;
    visit v = read_directory(each_frame);
    if (v.block) {
        slot scratch;
        uint32_t first = read_slot(&v, 0, &scratch), second = read_slot(&v, 1, &scratch);
        uint32_t newest = first > second ? first : second;
        bool starts_again = newest == UINT32_MAX; // no number comes after it, so both slots go
        write_slot(&v, first > second, starts_again ? 1 : newest + 1, record, size);
        if (starts_again)
            write_slot(&v, first <= second, 2, record, size);
        return v.result;
    }
    choose_block(&v);
    write_heading(&v);
    // Both, because the block may hold a deleted copy of this file.
    write_slot(&v, 0, 1, record, size);
    write_slot(&v, 1, 2, record, size);
    write_entry(&v);
    return v.result;
}
