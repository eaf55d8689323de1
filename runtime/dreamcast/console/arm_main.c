// The ARM program as one file, so that the engine has the back end inlined.

// NOLINTBEGIN(bugprone-suspicious-include)
#include "common/arithmetic.c"
#include "dreamcast/feeder.c"
#include "dreamcast/levels.c"
#include "dreamcast/notes.c"
#include "dreamcast/watch.c"
#include "engine/engine.c"
#include "engine/fade.c"
#include "engine/properties.c"
#include "engine/song_voices.c"

// The program must end below the banks' tables. These lose little speed when compiled for size.
#pragma GCC push_options
#pragma GCC optimize("Os")
#include "common/stream_format.c"
#include "dreamcast/aica.c"
#include "dreamcast/channels.c"
#include "dreamcast/dsp.c"
#include "dreamcast/load.c"
#include "dreamcast/pause.c"
#include "dreamcast/rings.c"
#include "engine/buses.c"
#include "engine/instances.c"
#include "engine/sample_player.c"
#include "engine/song.c"
#include "engine/song_curves.c"
#include "engine/song_events.c"
#include "engine/song_stealing.c"
#include "engine/stealing.c"
#include "engine/stream.c"
#include "engine/stream_groups.c"
#include "engine/stream_joins.c"
#include "engine/stream_tracks.c"
#include "engine/voices.c"
#pragma GCC pop_options
// NOLINTEND(bugprone-suspicious-include)
#include "engine/layout.h"

// These are in arm_start.S, or called from it.
extern keyon_aica_header keyon_aica_shared;
void keyon_aica_start_timer(void);
uint32_t keyon_aica_await_tick(uint32_t done);
__attribute__((externally_visible)) void keyon_aica_main(void);

__attribute__((section(".stamp"), used)) static const uint32_t STAMP[] = KEYON_AICA_STAMP;

static keyon_aica driver;

void keyon_aica_main(void)
{
    keyon_aica_header *header = &keyon_aica_shared;
    keyon_aica_init(&driver, NULL);
    keyon_aica_start_timer();
    header->engine = (uintptr_t)&driver.engine;
    header->layout = (uintptr_t)&KEYON_ENGINE_LAYOUT;
    header->streams = (uintptr_t)driver.streams.shared;
    header->mailbox = (uintptr_t)&driver.engine.mailbox;
    for (uint32_t done = 0;;) {
        uint32_t due = keyon_aica_await_tick(done);
        keyon_aica_tick(&driver, due - done);
        header->ticks_done = done = due;
    }
}
