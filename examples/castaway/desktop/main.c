// Castaway in an SDL2 window. It plays the PlayStation's bank, through the model of its chip.
#include "../game.h"
#include "soundtest/common/font.h"
#include "soundtest/common/platform.h"

#include <SDL.h>

enum { SCALE = 3, FRAME_MS = 16, AUDIO_FRAMES = 512 };

extern const uint8_t bank[], bank_end[];

static keyon audio;
static SDL_Window *window;

const platform_labels PLATFORM_LABELS = {.play = "T", .stop = "A", .pause = "P", .option = "C"};

uint32_t platform_next_frame(void)
{
    static uint32_t last_ms;
    SDL_Delay(FRAME_MS);
    uint32_t elapsed_ms = SDL_GetTicks() - last_ms;
    last_ms += elapsed_ms;
    return elapsed_ms * 1000;
}

uint32_t platform_buttons(void)
{
    const uint8_t *keys = SDL_GetKeyboardState(NULL);
    return keys[SDL_SCANCODE_UP] * BUTTON_UP | keys[SDL_SCANCODE_DOWN] * BUTTON_DOWN |
           keys[SDL_SCANCODE_LEFT] * BUTTON_LEFT | keys[SDL_SCANCODE_RIGHT] * BUTTON_RIGHT |
           keys[SDL_SCANCODE_T] * BUTTON_PLAY | keys[SDL_SCANCODE_A] * BUTTON_STOP |
           keys[SDL_SCANCODE_P] * BUTTON_PAUSE | keys[SDL_SCANCODE_C] * BUTTON_OPTION;
}

void platform_show(const screen *text)
{
    SDL_Surface *surface = SDL_GetWindowSurface(window);
    for (int y = 0; y < SCREEN_ROWS * FONT_CELL_HEIGHT; y++) {
        for (int x = 0; x < SCREEN_COLUMNS * FONT_CELL_WIDTH; x++) {
            screen_cell cell = text->cells[y / FONT_CELL_HEIGHT][x / FONT_CELL_WIDTH];
            bool is_ink = font_pixel(cell.character, x % FONT_CELL_WIDTH, y % FONT_CELL_HEIGHT);
            uint32_t rgb = is_ink ? INK_COLOURS[cell.ink] : PAPER_COLOUR;
            SDL_FillRect(surface, &(SDL_Rect){x * SCALE, y * SCALE, SCALE, SCALE},
                         SDL_MapRGB(surface->format, rgb >> 16, rgb >> 8 & 0xFF, rgb & 0xFF));
        }
    }
    SDL_UpdateWindowSurface(window);
}

// SDL fills its buffer on another thread, so the driver is given a lock.
static uint32_t lock(void *mutex)
{
    return (uint32_t)SDL_LockMutex(mutex);
}

static void unlock(void *mutex, uint32_t state)
{
    (void)state;
    SDL_UnlockMutex(mutex);
}

static void fill_buffer(void *context, uint8_t *buffer, int bytes)
{
    keyon_render(context, (int16_t *)buffer, bytes / (2 * sizeof(int16_t)));
}

static int fail(const char *cause)
{
    fprintf(stderr, "castaway: %s\n", cause);
    return 1;
}

int main(void)
{
    SDL_AudioSpec format = {.freq = 44100,
                            .format = AUDIO_S16SYS,
                            .channels = 2,
                            .samples = AUDIO_FRAMES,
                            .callback = fill_buffer,
                            .userdata = &audio};
    if (SDL_Init(SDL_INIT_VIDEO | SDL_INIT_AUDIO) != 0 || SDL_OpenAudio(&format, NULL) != 0)
        return fail(SDL_GetError());
    window = SDL_CreateWindow("Castaway", SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED,
                              SCREEN_COLUMNS * FONT_CELL_WIDTH * SCALE,
                              SCREEN_ROWS * FONT_CELL_HEIGHT * SCALE, 0);
    if (!window)
        return fail(SDL_GetError());

    keyon_config config = {.lock = lock, .unlock = unlock, .lock_context = SDL_CreateMutex()};
    keyon_result result = game_start(&audio, config, bank, bank_end - bank);
    if (result != KEYON_OK)
        return fail(keyon_result_text(result));
    SDL_PauseAudio(0);
    while (!SDL_QuitRequested())
        game_run_frame(&audio);

    SDL_CloseAudio();
    keyon_shutdown(&audio);
    SDL_DestroyMutex(config.lock_context);
    SDL_Quit();
    return 0;
}
