/* Spreads a loop over the cores. */
#include "input/parallel.h"

#include "common/options.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MOST_THREADS = 256 };

typedef struct shared_loop {
    bool (*work)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_bool failed;
} shared_loop;

/* Threads that are working, beyond the first. */
static atomic_int busy;

static bool step(shared_loop *loop)
{
    size_t index = loop->next++;
    if (index < loop->count && !loop->work(loop->context, index))
        loop->failed = true;
    return index < loop->count;
}

static void *assist(void *loop)
{
    while (step(loop))
        continue;
    busy--;
    return NULL;
}

bool parallel_each(bool spread, size_t count, bool (*work)(void *context, size_t index),
                   void *context)
{
    shared_loop loop = {.work = work, .context = context, .count = count};
    int spare = spread && count > 1 ? (int)available_cores() - 1 : 0;
    pthread_t threads[MOST_THREADS];
    size_t started = 0;
    do {
        while (spare && busy < spare && started < MOST_THREADS && loop.next + 1 < count) {
            busy++;
            if (pthread_create(&threads[started], NULL, assist, &loop)) {
                busy--;
                spare = 0;
            } else {
                started++;
            }
        }
    } while (step(&loop));
    /* While this thread waits, an inner loop may have its core. */
    busy -= started != 0;
    for (size_t i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    busy += started != 0;
    return !loop.failed;
}
