/* For `sitepolicy why`: a job's place in its partition's queue. Only for the clerk's thread. */
#ifndef PLUGINS_CONTROLLER_QUERY_QUEUE_H
#define PLUGINS_CONTROLLER_QUERY_QUEUE_H

#include <stdint.h>
#include <time.h>

struct queued_job {
    uint32_t job_id, priority;
    time_t submitted;
};

struct place {
    int64_t number, of; /* the first is number 1 */
};

/* Call it with no lock held. The other jobs are as they were a moment ago. */
struct place queue_place(const char *partition, const struct queued_job *job);

#endif
