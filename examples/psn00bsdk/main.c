// Keyon in a PSn00bSDK game: an effect, music through level loads, XA, and settings on the card.
#include "sounds.h" // written by keyon build

#include <keyon/psn00b.h>
#include <psxapi.h>
#include <psxcd.h>
#include <psxgpu.h>
#include <psxpad.h>
#include <psxspu.h>
#include <stdio.h>
#include <stdlib.h>

#define SETTINGS_FILE "bu00:BASLUS-00000SOUND"

enum { WIDTH = 320, HEIGHT = 240, VOLUME_STEP = KEYON_UNITY / 4 };

static keyon audio;
static uint32_t tables[SOUNDS_TABLE_WORDS], stream_memory[SOUNDS_STREAM_WORDS];
static keyon_disc_player disc_player;

static uint8_t pads[2][34];
static char message[40];

static void report(const char *action, keyon_result result)
{
    snprintf(message, sizeof message, "%s: %s", action, keyon_result_text(result));
    printf("%s\n", message);
}

static void start_console(void)
{
    ResetGraph(0);
    FntLoad(960, 0);
    FntOpen(16, 24, WIDTH - 32, HEIGHT - 48, 0, 256);
    SpuInit();
    CdInit();
    InitPAD(pads[0], sizeof pads[0], pads[1], sizeof pads[1]);
    InitCARD(1);
    StartCARD();
    StartPAD();
    ChangeClearPAD(0); // those two gave the vertical blank to the BIOS alone
    _bu_init();
}

static keyon_result start_sound(void)
{
    keyon_config config = {.tables = tables, .table_words = SOUNDS_TABLE_WORDS};
    keyon_result result = keyon_psn00b_init(&audio, &config);
    if (result == KEYON_OK)
        result = keyon_psn00b_enable_disc_audio(&audio, &disc_player, NULL);
    if (result == KEYON_OK)
        result = keyon_psn00b_enable_streams(&audio, stream_memory, SOUNDS_STREAM_WORDS);
    if (result == KEYON_OK)
        result = keyon_psn00b_open_disc(&audio, "\\SOUND");
    if (result == KEYON_OK)
        result = keyon_psn00b_load_bank(&audio, BANKFILE_SOUNDS);
    return result;
}

// The game's own use of the drive. Its program stands in for a level.
static keyon_result read_level(void)
{
    CdlFILE file;
    if (!CdSearchFile(&file, "\\GAME.EXE"))
        return KEYON_ERROR_NO_FILE;
    int sectors = (file.size + KEYON_SECTOR_BYTES - 1) / KEYON_SECTOR_BYTES;
    uint32_t *level = malloc(sectors * KEYON_SECTOR_BYTES);
    if (!level)
        return KEYON_ERROR_MEMORY;
    CdControl(CdlSetloc, &file.pos, NULL);
    bool has_read = CdRead(sectors, level, CdlModeSpeed) && CdReadSync(0, NULL) == 0;
    free(level);
    return has_read ? KEYON_OK : KEYON_ERROR_STORAGE;
}

// The music plays on for as long as keyon_get_drive_ms() says.
static void load_level(void)
{
    while (!keyon_take_drive(&audio))
        VSync(0);
    report("Level", read_level());
    keyon_return_drive(&audio);
}

static uint16_t new_presses(void)
{
    static uint16_t were_held;
    const volatile PADTYPE *pad = (const PADTYPE *)pads[0];
    uint16_t held = pad->stat == 0 && pad->type ? ~pad->btn : 0;
    uint16_t pressed = held & ~were_held;
    were_held = held;
    return pressed;
}

static void play(uint16_t pressed)
{
    if (pressed & PAD_CROSS)
        keyon_play(&audio, SND_JUMP, NULL);
    if (pressed & PAD_TRIANGLE)
        keyon_play(&audio, SND_FANFARE, NULL);
    if (pressed & PAD_SQUARE)
        load_level();
    if (pressed & (PAD_LEFT | PAD_RIGHT)) {
        int32_t step = pressed & PAD_LEFT ? -VOLUME_STEP : VOLUME_STEP;
        keyon_set_bus_volume(&audio, BUS_MUSIC, keyon_get_bus_volume(&audio, BUS_MUSIC) + step);
    }
    if (pressed & PAD_START)
        report("Save", keyon_psn00b_save_settings(&audio, SETTINGS_FILE, "Sound settings"));
}

static void draw(void)
{
    static int top;
    DRAWENV drawing;
    DISPENV display;
    SetDefDispEnv(&display, 0, top, WIDTH, HEIGHT);
    top = HEIGHT - top;
    SetDefDrawEnv(&drawing, 0, top, WIDTH, HEIGHT);
    setRGB0(&drawing, 16, 24, 64);
    drawing.isbg = 1;
    VSync(0);
    PutDispEnv(&display);
    PutDrawEnv(&drawing);
    SetDispMask(1);
    FntPrint(-1, "CROSS       JUMP\nTRIANGLE    FANFARE\nSQUARE      LOAD A LEVEL\n");
    FntPrint(-1, "LEFT RIGHT  MUSIC %d/4\nSTART       SAVE\n\n%s\n",
             (int)keyon_get_bus_volume(&audio, BUS_MUSIC) / VOLUME_STEP, message);
    FntFlush(-1);
    DrawSync(0);
}

int main(void)
{
    start_console();
    keyon_result result = start_sound();
    report("Sound", result);
    if (result == KEYON_OK) {
        report("Settings", keyon_psn00b_load_settings(&audio, SETTINGS_FILE));
        keyon_play(&audio, SND_THEME, NULL);
    }
    for (;;) {
        play(new_presses());
        draw();
    }
}
