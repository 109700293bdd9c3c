/* For `sitepolicy why`: a job's place in its partition's queue. Only for the server's thread. */
#ifndef PLUGINS_CONTROLLER_QUERY_QUEUE_H
#define PLUGINS_CONTROLLER_QUERY_QUEUE_H

#include <stdint.h>
#include <time.h>

struct ranked_job {
    uint32_t job_id, priority;
    time_t submitted;
};

struct queue_position {
    int64_t number, of; /* the first is number 1 */
};

/* Call it with no lock held. The other jobs are as they were a moment ago. */
struct queue_position queue_position_of(const char *partition, const struct ranked_job *job);

#endif
