/* Waits and utilisation, from the results of a simulation. */
#include "lib/simulate/statistics.h"

#include <math.h>

int64_t result_wait(const struct workload *workload, const struct results *results, guint job)
{
    return results->jobs[job].start - workload_job(workload, job)->eligible;
}

static int by_length(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

/* Between two waits, it is interpolated. */
static double percentile(const GArray *sorted, double share)
{
    double place = share * (sorted->len - 1);
    double below = (double)g_array_index(sorted, int64_t, (guint)floor(place));
    double above = (double)g_array_index(sorted, int64_t, (guint)ceil(place));
    return below + (above - below) * (place - floor(place));
}

struct wait_summary summarise_waits(const struct workload *workload, const struct results *results,
                                    const GArray *members)
{
    struct wait_summary summary = {.jobs = workload->jobs->len};
    if (members)
        summary.jobs = members->len;
    g_autoptr(GArray) waits = g_array_sized_new(FALSE, FALSE, sizeof(int64_t), (guint)summary.jobs);
    double total = 0;
    for (guint i = 0; i < summary.jobs; i++) {
        guint job = i;
        if (members)
            job = g_array_index(members, guint, i);
        if (results->jobs[job].fate == FATE_REFUSED) {
            summary.refused++;
        } else if (results->jobs[job].fate == FATE_NEVER_STARTED) {
            summary.never_started++;
        } else {
            int64_t wait = result_wait(workload, results, job);
            g_array_append_val(waits, wait);
            total += (double)wait;
        }
    }
    if (!waits->len)
        return summary;
    g_array_sort(waits, by_length);
    summary.mean = total / waits->len;
    summary.median = percentile(waits, 0.5);
    summary.p90 = percentile(waits, 0.9);
    return summary;
}

/* Adds `level` to each part, for as much of it as lies between the two times. */
static void add_activity(const struct workload *workload, time_t from, time_t to,
                         const struct activity *level, struct activity *parts, size_t count)
{
    double length = (double)(workload->last - workload->first) / (double)count;
    double begin = fmax((double)(from - workload->first) / length, 0);
    double end = fmin((double)(to - workload->first) / length, (double)count);
    for (size_t i = (size_t)begin; (double)i < end; i++) {
        double share = fmin(end, (double)i + 1) - fmax(begin, (double)i);
        if (share <= 0)
            break;
        parts[i].cpus += level->cpus * share;
        parts[i].gpus += level->gpus * share;
        parts[i].waiting += level->waiting * share;
    }
}

void summarise_activity(const struct workload *workload, const struct results *results,
                        struct activity *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        parts[i] = (struct activity){0};
    for (guint i = 0; i < workload->jobs->len; i++) {
        const struct job_result *job = &results->jobs[i];
        if (job->fate != FATE_STARTED)
            continue;
        add_activity(workload, workload_job(workload, i)->eligible, job->start,
                     &(struct activity){.waiting = 1}, parts, count);
        add_activity(workload, job->start, job->start + job->seconds,
                     &(struct activity){.cpus = job->cpus, .gpus = job->gpus}, parts, count);
    }
}
