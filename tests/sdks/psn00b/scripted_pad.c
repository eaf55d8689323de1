// Presses the example's buttons at set frames. The BIOS still reads the pads, into other buffers.
// It is linked with --wrap for InitPAD and keyon_psn00b_load_settings, and given SCRIPT, a list
// of {frame, button} whose last button is 0.
#include <keyon/psn00b.h>
#include <psxapi.h>
#include <psxgpu.h>
#include <psxpad.h>
#include <stdio.h>

// NOLINTBEGIN(bugprone-reserved-identifier)
void __real_InitPAD(uint8_t *first, int first_bytes, uint8_t *second, int second_bytes);
keyon_result __real_keyon_psn00b_load_settings(keyon *audio, const char *path);

static const struct {
    int frame;
    uint16_t button;
} PRESSES[] = {SCRIPT};

static volatile PADTYPE *pad;
static keyon *driver;

static void finish(void)
{
    keyon_counters counters;
    keyon_get_counters(driver, &counters);
    printf("\n@underruns 0x%x\n@hardware_timeouts 0x%x\n@END\n", (unsigned)counters.underruns,
           (unsigned)counters.hardware_timeouts);
}

static void on_vblank(void)
{
    enum { HELD_FRAMES = 4 };
    static int frame;
    uint16_t held = 0;
    for (uint32_t i = 0; i < sizeof PRESSES / sizeof *PRESSES; i++) {
        if (frame == PRESSES[i].frame && !PRESSES[i].button)
            finish();
        if (frame >= PRESSES[i].frame && frame < PRESSES[i].frame + HELD_FRAMES)
            held |= PRESSES[i].button;
    }
    pad->type = PAD_ID_DIGITAL;
    pad->btn = ~held;
    frame++;
}

void __wrap_InitPAD(uint8_t *first, int first_bytes, uint8_t *second, int second_bytes)
{
    static uint8_t unseen[34];
    pad = (PADTYPE *)first;
    __real_InitPAD(unseen, first_bytes, second, second_bytes);
}

// The music starts next, and the frames count from there.
keyon_result __wrap_keyon_psn00b_load_settings(keyon *audio, const char *path)
{
    keyon_result result = __real_keyon_psn00b_load_settings(audio, path);
    driver = audio;
    VSyncCallback(on_vblank);
    return result;
}
// NOLINTEND(bugprone-reserved-identifier)
