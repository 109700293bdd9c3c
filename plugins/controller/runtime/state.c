/* The one mutex that guards what the three controller plugins share. */
#include "plugins/controller/runtime/state.h"

#include <pthread.h>

#include "plugins/controller/gate/lineup.h"
#include "plugins/controller/gate/metering.h"
#include "plugins/controller/policy/reload.h"
#include "plugins/controller/runtime/invalidate.h"
#include "plugins/controller/slurm/cluster_cache.h"
#include "plugins/controller/slurm/slurm.h"

/* The mutex also guards the other members. */
static struct {
    pthread_mutex_t mutex;
    enum task holder;
    int64_t held_since; /* nanoseconds, by the monotonic clock */
    struct timing timings[TASKS];
} lock = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static int64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void fill_context(struct context *context, time_t now)
{
    const struct site *site = reload_in_force()->site;
    *context = (struct context){
        .policy = site->policy,
        .hooks = site->hooks,
        .cluster = cluster_cache_get(),
        .usage_source = &no_usage_source,
        .meter = metering_meter(),
        .now = now,
        .generation = invalidate_generation(),
        .associations = accounting_enforce & ACCOUNTING_ENFORCE_ASSOCS,
    };
    if (context->meter)
        context->usage_source = &context->meter->usage_source;
    lineup_fill_context(context);
}

void state_lock(enum task task, struct context *context)
{
    LOCK_TAKEN(LOCK_STATE);
    pthread_mutex_lock(&lock.mutex);
    lock.holder = task;
    lock.held_since = monotonic_ns();
    if (context)
        fill_context(context, time(NULL));
}

void state_lock_fresh(enum task task, struct context *context)
{
    state_lock(task, NULL);
    time_t now = time(NULL);
    cluster_cache_refresh(now, lock.held_since);
    fill_context(context, now);
}

void state_lock_for_request(struct context *context)
{
    state_lock_fresh(TASK_SUBMIT, context);
    if (!reload_in_force()->loaded)
        context->policy = NULL;
}

void state_unlock(void)
{
    struct timing *timing = &lock.timings[lock.holder];
    int64_t held = monotonic_ns() - lock.held_since;
    timing->calls++;
    timing->total_ns += held;
    timing->longest_ns = MAX(timing->longest_ns, held);
    pthread_mutex_unlock(&lock.mutex);
    LOCK_RELEASED(LOCK_STATE);
}

struct timing state_timing(enum task task)
{
    return lock.timings[task];
}
