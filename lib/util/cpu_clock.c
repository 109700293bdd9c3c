/* The calling thread's CPU time. Reading it is a system call, which costs more than a simple rule,
 * while the monotonic clock needs none. A thread cannot have used more CPU time than has passed, so
 * for a moment after each reading, the time that has passed stands in for it. */
#include "lib/util/cpu_clock.h"

#include <glib.h>
#include <time.h>

int64_t cpu_clock(void)
{
    static _Thread_local struct {
        int64_t cpu, monotonic;
    } last;
    int64_t passed = g_get_monotonic_time() - last.monotonic;
    if (passed >= 0 && passed < CPU_CLOCK_SLACK_US)
        return last.cpu + passed;
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    last.cpu = now.tv_sec * (int64_t)G_USEC_PER_SEC + now.tv_nsec / 1000;
    last.monotonic += passed;
    return last.cpu;
}
