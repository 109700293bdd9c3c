/* A background thread that takes turns at one task, and rests between them.
 *
 * A worker never has two threads. If a stop gives up on a thread that is stuck, a later start keeps
 * that same thread going, so what only the worker's thread uses needs no lock. */
#ifndef PLUGINS_CONTROLLER_RUNTIME_WORKER_H
#define PLUGINS_CONTROLLER_RUNTIME_WORKER_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

struct worker {
    const char *name; /* at most 15 bytes */
    /* Returns the milliseconds until the next turn. `last` is set on one more turn at the stop. */
    int (*turn)(bool last);

    atomic_int wake; /* an eventfd, kept for the life of the process */
    atomic_bool running, stopping;
    atomic_bool stuck; /* a stop gave up on its present turn, so no other need wait for it */
};

/* These two are called from Slurm's main thread. Starting a worker that runs does nothing, and nor
 * does stopping one that does not. */
void worker_start(struct worker *worker);
/* Waits for the last turn, though not for ever: a hung disk must not keep slurmctld from ending. */
void worker_stop(struct worker *worker);

/* Ends the present rest. Never blocks. */
void worker_wake(struct worker *worker);

/* Rests without being woken. */
void rest(int milliseconds);

/* Starts a detached thread that takes no signals. Logs a failure. */
bool thread_start(const char *name, void *(*run)(void *), void *argument);

#endif
