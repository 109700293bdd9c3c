/* A pending job, as the gate sees it: what it claims, what it waits for, and parking it. A parked
 * job shows our reason, and Slurm's schedulers pass it by. All of this needs the job write lock. */
#ifndef PLUGINS_CONTROLLER_GATE_WAITING_H
#define PLUGINS_CONTROLLER_GATE_WAITING_H

#include "lib/gate/gate.h"
#include "plugins/controller/runtime/names.h"
#include "plugins/controller/slurm/slurm.h"
#include "plugins/controller/slurm/time_limit.h"

/* The job, with an account to charge whatever the policy says, and its true time limit. */
struct job *waiting_job(const struct context *context, const job_record_t *record,
                        const struct identity *owner);

/* Whether another component of its heterogeneous job has started. */
bool waiting_is_under_way(const job_record_t *record);

struct component {
    struct job *job;
    struct estimate estimate;
    int64_t node_limit; /* to which the caps hold it, or UNSET */
    struct job limited; /* then the job with that limit; it borrows from `job` */
};

/* The first component is the job itself; any others start together with it. */
struct waiting {
    job_record_t *record;
    size_t count;
    struct component *components;
    struct claim *claims;
};

void waiting_read(const struct context *context, job_record_t *record, const struct identity *owner,
                  struct waiting *waiting);
void waiting_clear(struct waiting *waiting);

/* Whether it must wait, were it to start in `partition`. Needs the state, with a meter. */
bool waiting_blocked_in(const struct context *context, struct waiting *waiting,
                        const struct partition *partition, struct obstacle *obstacle);

/* Whether it must wait with each of its partitions, QOSs and reservations. The obstacle is one that
 * can pass, if any can. */
bool waiting_blocked(const struct context *context, struct waiting *waiting,
                     struct obstacle *obstacle);

/* Whether any cap, allocation or list of members is enforced. */
bool gate_is_needed(const struct policy *policy);

/* Holds the job to `nodes` for the start that Slurm is about to try, and lets go again. */
void waiting_pin(job_record_t *record, int64_t nodes);
void waiting_unpin(job_record_t *record);

/* Slurm holds a job that is turned back as it begins. The sweep then parks it instead. */
void waiting_turn_back(job_record_t *record, time_t now);
void waiting_lift_hold(job_record_t *record);

bool is_parked(const job_record_t *record);
void park(job_record_t *record, const struct obstacle *obstacle, const struct policy *policy);

/* Why it may not start, whatever room there is; or NULL. An update has left it breaking a rule, its
 * owner has left its account, or it would merge into a job of another kind. */
char *waiting_problem(const struct context *context, const struct waiting *waiting);

/* Parks it, and returns true, if it has such a problem. */
bool park_if_unsound(const struct context *context, const struct waiting *waiting);
void unpark(job_record_t *record);

#endif
