#include "base/parallel.h"

#include <glib.h>
#include <stdatomic.h>

typedef struct task {
    atomic_size_t next;
    size_t count;
    void (*work)(size_t index, void *context);
    void *context;
} task;

static void *take_work(void *data)
{
    task *shared = data;
    for (size_t index; (index = atomic_fetch_add(&shared->next, 1)) < shared->count;)
        shared->work(index, shared->context);
    return NULL;
}

void parallel_for(size_t count, void (*work)(size_t index, void *context), void *context)
{
    task shared = {.count = count, .work = work, .context = context};
    g_autoptr(GPtrArray) helpers = g_ptr_array_new();
    while (helpers->len + 1 < MIN(count, g_get_num_processors()))
        g_ptr_array_add(helpers, g_thread_new("worker", take_work, &shared));
    take_work(&shared);
    for (unsigned i = 0; i < helpers->len; i++)
        g_thread_join(helpers->pdata[i]);
}
