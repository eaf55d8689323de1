// What the parts of the glue share. There is one AICA, so its state is static.
#pragma once

#include <keyon/kos.h>
#include <kos/fs.h>
#include <kos/mutex.h>
#include <kos/thread.h>

typedef struct keyon_kos_glue {
    keyon *audio;
    mutex_t mutex; // the driver's lock
    volatile bool is_closing;
    kthread_t *ticker;
    void (*close_files)(void); // set once there are any
} keyon_kos_glue;

extern keyon_kos_glue keyon_kos;

// It outranks the game's threads, so that a busy game cannot starve the music.
kthread_t *keyon_kos_start_thread(const char *label, void *(*routine)(void *unused));

// ---- The directory. Files go by their place in it ----

enum { KEYON_KOS_MOST_FILES = 4096 };

keyon_result keyon_kos_list_files(const char *directory);
void keyon_kos_forget_files(void);
bool keyon_kos_find_file(const char *name, uint32_t *index);
file_t keyon_kos_open_file(uint32_t index);
