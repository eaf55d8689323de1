// Starting and stopping, the lock and the tick.
#include "dreamcast/kos/glue.h"

#include <kos/timer.h>

enum { TICK_MS = 10 };

keyon_kos_glue keyon_kos;

// A mutex, because a tick may upload for longer than interrupts should wait.
static uint32_t lock(void *mutex)
{
    return (uint32_t)mutex_lock(mutex);
}

static void unlock(void *mutex, uint32_t failure)
{
    if (!failure)
        mutex_unlock(mutex);
}

kthread_t *keyon_kos_start_thread(const char *label, void *(*routine)(void *unused))
{
    kthread_attr_t attributes = {.prio = PRIO_DEFAULT - 1, .label = label};
    return thd_create_ex(&attributes, routine, NULL);
}

static void *keep_ticking(void *unused)
{
    for (uint64_t last_us = timer_us_gettime64(); !keyon_kos.is_closing;) {
        thd_sleep(TICK_MS);
        uint64_t now_us = timer_us_gettime64();
        keyon_tick(keyon_kos.audio, (uint32_t)(now_us - last_us));
        last_us = now_us;
    }
    return unused;
}

keyon_result keyon_kos_init(keyon *audio, const keyon_config *config)
{
    if (keyon_kos.audio)
        return KEYON_ERROR_ARGUMENT;
    keyon_kos = (keyon_kos_glue){.mutex = RECURSIVE_MUTEX_INITIALIZER};
    keyon_config locked = config ? *config : (keyon_config){0};
    locked.lock = lock;
    locked.unlock = unlock;
    locked.lock_context = &keyon_kos.mutex;
    keyon_result result = keyon_init(audio, &locked);
    if (result != KEYON_OK)
        return result;
    keyon_kos.audio = audio;
    keyon_kos.ticker = keyon_kos_start_thread("keyon tick", keep_ticking);
    if (keyon_kos.ticker)
        return KEYON_OK;
    keyon_kos_shutdown(audio);
    return KEYON_ERROR_MEMORY;
}

void keyon_kos_shutdown(keyon *audio)
{
    if (!keyon_kos.audio)
        return;
    keyon_kos.is_closing = true;
    if (keyon_kos.ticker)
        thd_join(keyon_kos.ticker, NULL);
    keyon_shutdown(audio);
    if (keyon_kos.close_files)
        keyon_kos.close_files();
    keyon_kos.audio = NULL;
}
