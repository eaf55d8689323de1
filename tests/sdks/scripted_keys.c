// Stands in for the player of the SDL2 example, by --wrap=SDL_WaitEvent. Each event comes when the
// recording that SDL is writing has reached its time.
#include <SDL.h>
#include <sys/stat.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier)
int __wrap_SDL_WaitEvent(SDL_Event *event)
{
    enum { BYTES_PER_SECOND = 4 * 44100 };
    static const struct {
        int seconds;
        SDL_Keycode key;
    } SCRIPT[] = {{6, SDLK_SPACE}, {8, SDLK_LEFT}, {10, SDLK_UNKNOWN}};
    static int next;
    struct stat recording;
    while (stat(SDL_getenv("SDL_DISKAUDIOFILE"), &recording) == 0 &&
           recording.st_size < SCRIPT[next].seconds * BYTES_PER_SECOND)
        SDL_Delay(1);
    SDL_Keycode key = SCRIPT[next++].key;
    *event = (SDL_Event){.key = {.type = key ? SDL_KEYDOWN : SDL_QUIT, .keysym = {.sym = key}}};
    return 1;
}
