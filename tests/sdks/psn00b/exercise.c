// Takes the glue through what the example leaves out. It replaces the example's main.c.
#include "sounds.h"

#include <keyon/psn00b.h>
#include <psxapi.h>
#include <psxcd.h>
#include <psxetc.h>
#include <psxgpu.h>
#include <psxspu.h>
#include <stdio.h>

#define CARD_FILE "bu00:BASLUS-00000TEST"

enum { SECTOR_WORDS = KEYON_SECTOR_BYTES / 4, BLOCKS = 40, SAVES = 4, PAINT = 0x5A };

static keyon audio;
static keyon_disc_player player;
static uint32_t tables[SOUNDS_TABLE_WORDS], memory[SOUNDS_STREAM_WORDS];
static uint32_t blocks[BLOCKS][SECTOR_WORDS], sector[SECTOR_WORDS];
static const keyon_config CONFIG = {.tables = tables, .table_words = SOUNDS_TABLE_WORDS};

static struct {
    const char *name;
    unsigned value;
} reports[64];
static int report_count;

// They are printed at the end with interrupts off, or the emulator's own lines would split them.
static void report(const char *name, unsigned value)
{
    reports[report_count].name = name;
    reports[report_count++].value = value;
}

// The SDK's interrupts have a stack of 4 KiB, of which its own calls use less than the margin.
enum { STACK_BYTES = 4096, STACK_MARGIN = 256 };
static volatile uint8_t *volatile stack_floor;

static void paint_stack(void)
{
    if (stack_floor)
        return;
    stack_floor = (uint8_t *)__builtin_frame_address(0) - STACK_BYTES + STACK_MARGIN;
    for (int i = 0; i < STACK_BYTES - 2 * STACK_MARGIN; i++)
        stack_floor[i] = PAINT;
}

static int spare_stack(void)
{
    int bytes = 0;
    while (stack_floor[bytes] == PAINT)
        bytes++;
    return bytes;
}

static void wait(int frames)
{
    while (frames--)
        VSync(0);
}

static void play_through(uint32_t sound)
{
    keyon_handle handle = keyon_play(&audio, sound, NULL);
    for (int frame = 0; frame < 600 && keyon_get_status(&audio, handle, NULL) != KEYON_ENDED;
         frame++)
        VSync(0);
    wait(10);
}

static uint32_t *place_block(uint32_t block)
{
    return block < BLOCKS ? blocks[block] : NULL;
}

// With the SDK's calls, and at once. It gives the first word of the volume descriptor.
static uint32_t read_as_the_game(void)
{
    CdlLOC place;
    sector[0] = 0;
    CdControl(CdlSetloc, CdIntToPos(16, &place), NULL);
    return CdRead(1, sector, CdlModeSpeed) && CdReadSync(0, NULL) == 0 ? sector[0] : 0;
}

static void start(void)
{
    static uint8_t pads[2][34];
    report("too_early", keyon_psn00b_init(&audio, &CONFIG));
    ResetGraph(0);
    SpuInit();
    InitPAD(pads[0], sizeof pads[0], pads[1], sizeof pads[1]);
    InitCARD(1);
    StartCARD();
    StartPAD();
    ChangeClearPAD(0);
    _bu_init();
    VSyncCallback(paint_stack);
    report("ok", keyon_psn00b_init(&audio, &CONFIG));
    report("too_early", keyon_psn00b_open_disc(&audio, "\\SOUND"));
    CdInit();
    report("ok", keyon_psn00b_enable_disc_audio(&audio, &player, place_block));
    report("ok", keyon_psn00b_enable_streams(&audio, memory, SOUNDS_STREAM_WORDS));
    report("no_file", keyon_psn00b_open_disc(&audio, "\\MUSIC"));
    report("ok", keyon_psn00b_open_disc(&audio, "\\SOUND"));
    report("no_file", keyon_psn00b_load_bank(&audio, "ABSENT.KYB"));
    report("damaged", keyon_psn00b_load_bank(&audio, "NOISE.KST"));
    report("ok", keyon_psn00b_load_bank(&audio, BANKFILE_SOUNDS));
}

static void keep_busy_under_a_stream(void)
{
    keyon_handle noise = keyon_play(&audio, SND_NOISE, NULL);
    // The card's transfers meet the interrupts of a ring that is filling.
    report("no_file", keyon_psn00b_load_settings(&audio, CARD_FILE));
    for (int save = 0; save < SAVES; save++)
        report("ok", keyon_psn00b_save_settings(&audio, CARD_FILE, "Test"));
    report("ok", keyon_psn00b_load_settings(&audio, CARD_FILE));
    report("no_card", keyon_psn00b_save_settings(&audio, "bu10:BASLUS-00000TEST", "Test"));

    int began = VSync(-1);
    report("ok", keyon_psn00b_load_bank(&audio, BANKFILE_LEVEL));
    report("bank_frames", VSync(-1) - began);
    // At every stage of the stream's reads, and with no frame between the two uses.
    for (int turn = 0; turn < 12; turn++) {
        wait(20 + 5 * turn);
        while (!keyon_take_drive(&audio)) {
        }
        if (turn == 6)
            CdInit();
        report("descriptor", read_as_the_game());
        keyon_return_drive(&audio);
    }
    keyon_stop(&audio, noise, 0);
    wait(10);
}

int main(void)
{
    start();
    keep_busy_under_a_stream();
    play_through(SND_LONG);
    play_through(SND_TRACK);
    play_through(SND_SPEECH);
    uint32_t sum = 0;
    for (int i = 0; i < BLOCKS * SECTOR_WORDS; i++)
        sum += blocks[i / SECTOR_WORDS][i % SECTOR_WORDS] * (i + 1);
    report("block_sum", sum);

    keyon_counters counters;
    keyon_get_counters(&audio, &counters);
    report("faults", counters.underruns + counters.hardware_timeouts + counters.missing_sounds);
    report("spare_stack", spare_stack());

    keyon_play(&audio, SND_NOISE, NULL);
    wait(3);
    keyon_psn00b_shutdown(&audio);
    report("descriptor", read_as_the_game());
    report("handlers_left", GetInterruptCallback(IRQ_SPU) || GetDMACallback(DMA_SPU));
    report("ok", keyon_psn00b_init(&audio, &CONFIG));
    EnterCriticalSection();
    for (int i = 0; i < report_count; i++)
        printf("\n@%s 0x%x", reports[i].name, reports[i].value);
    for (printf("\n@END\n");;) {
    }
}
