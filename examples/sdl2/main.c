// Keyon in an SDL2 game: an effect, music that streams from a file, and saved settings.
#include "sound_files.h"
#include "sounds.h" // written by keyon build

#include <SDL.h>
#include <keyon/stream.h>

enum { RATE = 44100, BUFFER_FRAMES = 512, VOLUME_STEP = KEYON_UNITY / 4 };

static keyon audio;
static uint32_t tables[SOUNDS_TABLE_WORDS], stream_memory[SOUNDS_STREAM_WORDS];
static SDL_AudioDeviceID device;

// Ticking here keeps the driver in step with the sound, whatever the game's thread is doing.
static void fill_buffer(void *context, Uint8 *buffer, int bytes)
{
    static uint64_t remainder;
    uint32_t frames = bytes / (2 * sizeof(int16_t));
    remainder += frames * UINT64_C(1000000);
    keyon_tick(context, remainder / RATE);
    remainder %= RATE;
    keyon_render(context, (int16_t *)buffer, frames);
}

static uint32_t lock(void *context)
{
    (void)context;
    SDL_LockAudioDevice(device);
    return 0;
}

static void unlock(void *context, uint32_t state)
{
    (void)context, (void)state;
    SDL_UnlockAudioDevice(device);
}

static keyon_result start_sound(void)
{
    keyon_config config = {
        .tables = tables, .table_words = SOUNDS_TABLE_WORDS, .lock = lock, .unlock = unlock};
    keyon_stream_config streams = {.memory = stream_memory, .words = SOUNDS_STREAM_WORDS};
    keyon_result result = keyon_init(&audio, &config);
    keyon_set_drive(&audio, &SOUND_FILES_DRIVE);
    if (result == KEYON_OK)
        result = keyon_enable_streams(&audio, &streams);
    if (result == KEYON_OK)
        result = sound_files_load_bank(&audio, BANKFILE_SOUNDS);
    return result;
}

static SDL_RWops *open_settings(const char *mode)
{
    char path[4096], *directory = SDL_GetPrefPath("Keyon", "example");
    SDL_snprintf(path, sizeof path, "%ssound", directory ? directory : "");
    SDL_free(directory);
    return SDL_RWFromFile(path, mode);
}

static void load_settings(void)
{
    size_t size;
    void *record = SDL_LoadFile_RW(open_settings("rb"), &size, true);
    if (record)
        SDL_Log("Settings: %s", keyon_result_text(keyon_load_settings(&audio, record, size)));
    SDL_free(record);
}

static void save_settings(void)
{
    uint8_t record[KEYON_SETTINGS_BYTES];
    SDL_RWops *file = keyon_save_settings(&audio, record) == KEYON_OK ? open_settings("wb") : NULL;
    bool is_written = file && SDL_RWwrite(file, record, sizeof record, 1) == 1;
    if ((file && SDL_RWclose(file) != 0) || !is_written)
        SDL_Log("Cannot save the settings: %s", SDL_GetError());
}

static void press(SDL_Keycode key)
{
    if (key == SDLK_SPACE)
        keyon_play(&audio, SND_JUMP, NULL);
    if (key == SDLK_LEFT || key == SDLK_RIGHT) {
        int32_t step = key == SDLK_LEFT ? -VOLUME_STEP : VOLUME_STEP;
        keyon_set_bus_volume(&audio, BUS_MUSIC, keyon_get_bus_volume(&audio, BUS_MUSIC) + step);
    }
}

static void run_game(SDL_Window *window)
{
    load_settings();
    keyon_play(&audio, SND_THEME, NULL);
    SDL_PauseAudioDevice(device, false);
    for (SDL_Event event; SDL_WaitEvent(&event) && event.type != SDL_QUIT;) {
        if (event.type == SDL_KEYDOWN)
            press(event.key.keysym.sym);
        if (event.type == SDL_WINDOWEVENT && SDL_GetWindowSurface(window))
            SDL_UpdateWindowSurface(window);
    }
    save_settings();
}

int main(int argc, char **argv)
{
    (void)argc, (void)argv;
    SDL_AudioSpec format = {.freq = RATE,
                            .format = AUDIO_S16SYS,
                            .channels = 2,
                            .samples = BUFFER_FRAMES,
                            .callback = fill_buffer,
                            .userdata = &audio};
    SDL_Window *window = NULL;
    if (SDL_Init(SDL_INIT_VIDEO | SDL_INIT_AUDIO) == 0)
        device = SDL_OpenAudioDevice(NULL, false, &format, NULL, 0);
    if (device)
        window = SDL_CreateWindow("Space: jump. Left, right: music volume", SDL_WINDOWPOS_UNDEFINED,
                                  SDL_WINDOWPOS_UNDEFINED, 480, 120, 0);
    if (!window) {
        SDL_Log("SDL: %s", SDL_GetError());
        return 1;
    }

    keyon_result result = start_sound();
    if (result == KEYON_OK)
        run_game(window);
    else
        SDL_Log("Sound: %s", keyon_result_text(result));

    SDL_CloseAudioDevice(device);
    keyon_shutdown(&audio);
    sound_files_close();
    SDL_Quit();
    return result != KEYON_OK;
}
