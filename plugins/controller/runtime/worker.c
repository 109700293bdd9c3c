/* A background thread that takes turns at one task, and rests between them. Rests are timed by
 * poll(), so setting the clock does not stretch them. */
#include "plugins/controller/runtime/worker.h"

#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>

#include "plugins/controller/runtime/lock_check.h"
#include "plugins/controller/slurm/slurm.h"

#define STOP_WAIT_US (20 * G_TIME_SPAN_SECOND)
#define STOP_STEP_MS 2

/* Held while a thread decides to end, so that a start at that moment is not lost. */
static pthread_mutex_t turning = PTHREAD_MUTEX_INITIALIZER;

void rest(int milliseconds)
{
    NEEDS_NO_LOCK();
    poll(NULL, 0, milliseconds);
}

struct thread_task {
    void *(*run)(void *);
    void *argument;
};

static void *run_thread(void *data)
{
    struct thread_task task = *(struct thread_task *)data;
    g_free(data);
    lock_check_own_thread();
    return task.run(task.argument);
}

bool thread_start(const char *name, void *(*run)(void *), void *argument)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    struct thread_task *task = g_new(struct thread_task, 1);
    *task = (struct thread_task){run, argument};
    int failure = pthread_create(&thread, NULL, run_thread, task);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure) {
        g_free(task);
        error("sitepolicy: cannot start the thread %s: %s", name, strerror(failure));
        return false;
    }
    pthread_setname_np(thread, name);
    pthread_detach(thread);
    return true;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    for (bool wanted = true; wanted;) {
        while (!worker->stopping) {
            struct pollfd wake = {.fd = worker->wake, .events = POLLIN};
            eventfd_t wakes;
            if (poll(&wake, 1, worker->turn(false)) > 0)
                eventfd_read(wake.fd, &wakes);
            worker->stuck = false;
        }
        worker->turn(true);
        pthread_mutex_lock(&turning);
        worker->stuck = false;
        wanted = !worker->stopping;
        worker->running = wanted;
        pthread_mutex_unlock(&turning);
    }
    return NULL;
}

void worker_start(struct worker *worker)
{
    if (worker->wake <= 0)
        worker->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    pthread_mutex_lock(&turning);
    worker->stopping = false;
    if (!atomic_exchange(&worker->running, true))
        worker->running = thread_start(worker->name, work, worker);
    pthread_mutex_unlock(&turning);
}

void worker_stop(struct worker *worker)
{
    worker->stopping = true;
    worker_wake(worker);
    if (worker->stuck)
        return;
    gint64 deadline = g_get_monotonic_time() + STOP_WAIT_US;
    while (worker->running && g_get_monotonic_time() < deadline)
        rest(STOP_STEP_MS);
    worker->stuck = worker->running;
    if (worker->stuck)
        error("sitepolicy: the thread %s is stuck, so slurmctld goes on without it", worker->name);
}

void worker_wake(struct worker *worker)
{
    if (worker->running)
        eventfd_write(worker->wake, 1);
}
