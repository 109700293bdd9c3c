/* Preloaded into an unmodified slurmctld, this makes its clock stand still until the driver steps
 * it. A thread that sleeps for long is woken by that clock, and not by the real one. */
#include "test/oracle/clock.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <unistd.h>

#define MICROSECONDS 1000000
#define READINGS_MAX 400000       /* they never add up to half a second */
#define LONG_SLEEP 500000         /* microseconds; a shorter sleep is only a nap */
#define NAP_NANOSECONDS 100000    /* however long it was meant to be */
#define EARLIEST_DATE 1000000000L /* a deadline before this is on the monotonic clock */

/* A sleeping thread. It waits either for a condition variable or for an eventfd. */
struct sleeper {
    struct sleeper *next;
    char thread[16];
    int64_t due; /* second */
    pthread_cond_t *condition;
    int event;
    atomic_bool woken;
};

static struct {
    struct shared_clock *shared;
    pthread_mutex_t lock; /* guards `sleepers` */
    struct sleeper *sleepers;
    int (*clock_gettime)(clockid_t, struct timespec *);
    int (*timedwait)(pthread_cond_t *, pthread_mutex_t *, const struct timespec *);
} stepped = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Another library's constructor may ask the time before this one's has run. */
__attribute__((constructor)) static void attach(void)
{
    if (stepped.shared)
        return;
    stepped.clock_gettime = dlsym(RTLD_NEXT, "clock_gettime");
    stepped.timedwait = dlsym(RTLD_NEXT, "pthread_cond_timedwait");
    const char *path = getenv(CLOCK_VARIABLE);
    if (!path)
        abort();
    int file = open(path, O_RDWR);
    stepped.shared =
        mmap(NULL, sizeof *stepped.shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (stepped.shared == MAP_FAILED)
        abort();
    close(file);
}

static int64_t read_clock(void)
{
    attach();
    int64_t readings = stepped.shared->readings++;
    if (readings > READINGS_MAX)
        readings = READINGS_MAX;
    return stepped.shared->second * MICROSECONDS + readings;
}

/* Threads that are due together are woken in the order of their names, from the last: the sweep,
 * the main scheduler's timer, and then backfill. So every run takes the same course. */
static void wake_one(void)
{
    struct shared_clock *shared = stepped.shared;
    struct sleeper *first = NULL;
    shared->backfill_due = 0;
    for (struct sleeper *each = stepped.sleepers; each; each = each->next) {
        if (!strcmp(each->thread, "bckfl"))
            shared->backfill_due = each->due;
        if (each->due <= shared->second && !each->woken &&
            (!first || strcmp(each->thread, first->thread) > 0))
            first = each;
    }
    shared->woke = first != NULL;
    if (!first)
        return;
    first->woken = true;
    if (first->condition)
        pthread_cond_broadcast(first->condition);
    else
        eventfd_write(first->event, 1);
}

static void *serve_driver(void *unused)
{
    for (;;) {
        if (sem_wait(&stepped.shared->request) != 0)
            continue;
        pthread_mutex_lock(&stepped.lock);
        wake_one();
        pthread_mutex_unlock(&stepped.lock);
        sem_post(&stepped.shared->reply);
    }
    return unused;
}

static void start_serving(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, serve_driver, NULL);
}

/* `deadline` is in microseconds. */
static void begin_sleep(struct sleeper *sleeper, int64_t deadline)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_serving);
    prctl(PR_GET_NAME, sleeper->thread);
    sleeper->due = (deadline + MICROSECONDS / 2) / MICROSECONDS;
    pthread_mutex_lock(&stepped.lock);
    sleeper->next = stepped.sleepers;
    stepped.sleepers = sleeper;
    pthread_mutex_unlock(&stepped.lock);
}

static void end_sleep(const struct sleeper *sleeper)
{
    pthread_mutex_lock(&stepped.lock);
    struct sleeper **link = &stepped.sleepers;
    while (*link != sleeper)
        link = &(*link)->next;
    *link = sleeper->next;
    pthread_mutex_unlock(&stepped.lock);
}

static void nap(void)
{
    stepped.shared->napping++;
    nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    stepped.shared->napping--;
}

/* Sleeps on the stepped clock, or until `watched`, which may be NULL, is ready. */
static int sleep_watching(int64_t microseconds, struct pollfd *watched)
{
    struct sleeper sleeper = {.event = eventfd(0, EFD_CLOEXEC)};
    struct pollfd both[2] = {{.fd = sleeper.event, .events = POLLIN}, {.fd = -1}};
    if (watched)
        both[1] = *watched;
    begin_sleep(&sleeper, read_clock() + microseconds);
    ppoll(both, 2, NULL, NULL);
    end_sleep(&sleeper);
    close(sleeper.event);
    if (watched)
        watched->revents = both[1].revents;
    return both[1].revents != 0;
}

time_t time(time_t *timer)
{
    attach();
    time_t now = stepped.shared->second;
    if (timer)
        *timer = now;
    return now;
}

int gettimeofday(struct timeval *restrict tv, void *restrict tz)
{
    (void)tz;
    int64_t now = read_clock();
    *tv = (struct timeval){now / MICROSECONDS, now % MICROSECONDS};
    return 0;
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    attach();
    if (clock_id != CLOCK_REALTIME)
        return stepped.clock_gettime(clock_id, tp);
    int64_t now = read_clock();
    *tp = (struct timespec){now / MICROSECONDS, now % MICROSECONDS * 1000};
    return 0;
}

unsigned sleep(unsigned seconds)
{
    sleep_watching((int64_t)seconds * MICROSECONDS, NULL);
    return 0;
}

/* slurmctld's main thread waits out each second in ten parts. Other threads call this to poll for
 * work that takes real time. */
int usleep(useconds_t useconds)
{
    static int64_t owed;
    if (gettid() != getpid()) {
        nap();
        return 0;
    }
    owed += useconds;
    if (owed >= MICROSECONDS) {
        owed = 0;
        sleep_watching(MICROSECONDS, NULL);
    }
    return 0;
}

/* Only the gate's sweep times its work by poll. For other threads it is a time-out on a socket. */
int poll(struct pollfd *fds, nfds_t nfds, int timeout)
{
    char thread[16];
    prctl(PR_GET_NAME, thread);
    if (timeout < 0)
        return ppoll(fds, nfds, NULL, NULL);
    if (timeout == 0 || strcmp(thread, "sp-sweep") != 0)
        return ppoll(fds, nfds, &(struct timespec){timeout / 1000, timeout % 1000 * 1000000L},
                     NULL);
    if (nfds == 0)
        return 0;
    return sleep_watching(MICROSECONDS, fds);
}

int pthread_cond_timedwait(pthread_cond_t *restrict cond, pthread_mutex_t *restrict mutex,
                           const struct timespec *restrict abstime)
{
    attach();
    if (abstime->tv_sec < EARLIEST_DATE)
        return stepped.timedwait(cond, mutex, abstime);
    int64_t deadline = abstime->tv_sec * MICROSECONDS + abstime->tv_nsec / 1000;
    if (deadline - read_clock() < LONG_SLEEP) {
        pthread_mutex_unlock(mutex);
        nap();
        pthread_mutex_lock(mutex);
        return ETIMEDOUT;
    }
    struct sleeper sleeper = {.condition = cond};
    begin_sleep(&sleeper, deadline);
    pthread_cond_wait(cond, mutex);
    end_sleep(&sleeper);
    if (sleeper.woken)
        return ETIMEDOUT;
    return 0;
}
