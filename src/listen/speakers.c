#include "listen/performance.h"

#ifdef KEYON_HAVE_SDL2

#include <SDL.h>

enum { CHUNK_FRAMES = 2048, FRAME_BYTES = 4, CHUNKS_AHEAD = 4, POLL_MS = 10 };

static void wait_for_queue(SDL_AudioDeviceID device, uint32_t most_bytes)
{
    while (SDL_GetQueuedAudioSize(device) > most_bytes)
        SDL_Delay(POLL_MS);
}

bool speakers_play(performance *run, diagnostics *diag)
{
    // Otherwise SDL turns Ctrl-C into an event that nothing here reads.
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_AudioSpec wanted = {
        .freq = MACHINE_RATE, .format = AUDIO_S16SYS, .channels = 2, .samples = CHUNK_FRAMES};
    SDL_AudioDeviceID device =
        SDL_Init(SDL_INIT_AUDIO) == 0 ? SDL_OpenAudioDevice(NULL, 0, &wanted, NULL, 0) : 0;
    if (!device) {
        report_error(diag, NOWHERE, "cannot open a sound device (%s); 'keyon render' writes a WAV",
                     SDL_GetError());
        SDL_Quit();
        return false;
    }
    int16_t samples[2 * CHUNK_FRAMES];
    for (uint32_t frames; (frames = performance_render(run, samples, CHUNK_FRAMES));) {
        SDL_QueueAudio(device, samples, frames * FRAME_BYTES);
        SDL_PauseAudioDevice(device, 0);
        wait_for_queue(device, CHUNKS_AHEAD * CHUNK_FRAMES * FRAME_BYTES);
    }
    wait_for_queue(device, 0);
    SDL_CloseAudioDevice(device);
    SDL_Quit();
    return true;
}

#else

bool speakers_play(performance *run G_GNUC_UNUSED, diagnostics *diag)
{
    return report_error(diag, NOWHERE,
                        "this Keyon was built without SDL2; install libsdl2-dev and build it "
                        "again, or use 'keyon render'");
}

#endif
