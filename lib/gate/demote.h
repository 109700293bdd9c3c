/* Moves a job to lower partitions when its allocation is used up, and back when it has hours again.
 */
#ifndef LIB_GATE_DEMOTE_H
#define LIB_GATE_DEMOTE_H

#include "lib/job/estimates.h"
#include "lib/policy/context.h"
#include "lib/policy/verdict.h"

bool allocations_can_demote(const struct policy *policy);

/* A rewrite: moves a job whose allocation is used up to the lower partitions. It goes by the
 * job's `estimates`, and leaves them stale if it moves the job. */
void allocations_demote(const struct context *context, struct job *job, struct estimates *estimates,
                        struct verdict *verdict);

/* A change of a queued job's partitions. Each is a comma list. */
struct move {
    uint32_t job_id;
    char *from, *to;
    char *home;   /* where it belongs when it has hours; NULL if that is `to` */
    int64_t time; /* a time limit that must be spelled out with the move, or UNSET */
};

/* Whether the rules let `job` become `placed`. They are a later layer, so the caller passes them.
 */
typedef bool move_judge(const struct context *context, const struct job *job,
                        const struct job *placed);

/* The move that a queued job is due, or NULL. `home` is NULL unless the job has been demoted. */
struct move *move_plan(const struct context *context, const struct job *job, const char *home,
                       move_judge *allows);
void move_destroy(struct move *move);

/* Whether two comma lists have the same partitions. Slurm reorders a list as it sees fit. */
bool partitions_alike(const char *left, const char *right);

#endif
