/* The decision on a queued job: may it start, and if not, what does it wait for?
 *
 * A job waits for one of two kinds of reason. Either something bars it, whatever room there is, or
 * a cap or an allocation has no room for it. The components of a heterogeneous job start together,
 * so they are decided together. A job with several partitions, QOSs or reservations has to wait
 * only if it would with each of them. All decisions need a context with a meter. */
#ifndef LIB_GATE_QUEUED_H
#define LIB_GATE_QUEUED_H

#include "lib/gate/gate.h"
#include "lib/gate/rank.h"

/* With more choices than this, a job is not parked: Slurm's scheduler tries each in its turn. */
#define CHOICES_MAX 256

struct component {
    struct job *job;
    bool was_judged; /* at submission, which trimmed its range of nodes to its caps */
    struct estimate estimate;
    int64_t node_limit; /* to which the caps hold it, or UNSET */
    struct job limited; /* then the job with that limit; it borrows from `job` */
};

struct queued_job {
    /* The caller sets these, before it adds a component. */
    bool under_way;            /* one of its components has started */
    const char *forgiven;      /* from recheck_forgive; NULL unless a check is due */
    const char *account_given; /* one that an operator has moved it to, member or not; or NULL */
    uint32_t expands;          /* the running job to which it will hand its nodes, or 0 */
    uint32_t id;               /* its own, or that of its heterogeneous job; 0 if it has none yet */
    struct rank rank;          /* needed only with an order. A zeroed one ranks last. */

    /* The first component is the job itself; any others start together with it. */
    size_t count, room;
    struct component *components;
    struct claim *claims;
    struct verdict *recheck; /* once the check has been made */
};

/* The QOSs and reservations among which Slurm chooses for a job. Each list holds at least one name
 * (char *), which is NULL for the default QOS, or for no reservation. */
struct choices {
    GPtrArray *qos, *reservations;
};

/* In how many ways Slurm may start a job that has these partitions. */
guint choices_count(const struct choices *choices, const GPtrArray *partitions);

/* Takes `job`, and leaves room for so many components in all. */
void queued_job_init(struct queued_job *queued, struct job *job, bool was_judged,
                     size_t components);

/* Adds another component, which will start in `partition`. Takes `job`. */
void queued_job_add(const struct context *context, struct queued_job *queued, struct job *job,
                    bool was_judged, const struct partition *partition);
void queued_job_clear(struct queued_job *queued);

/* Places the job in one of those ways. `index` counts through the partitions first, then the QOSs,
 * and then the reservations. */
void queued_job_choose(const struct context *context, struct queued_job *queued,
                       const GPtrArray *partitions, const struct choices *choices, guint index);

/* Gives a job that has no account one to charge, whatever the policy says. A job from before the
 * policy may have had no need to choose among its owner's accounts. */
void job_ensure_account(const struct policy *policy, struct job *job);

/* Makes the check that is due after an update, if one is. False if the job fails it. */
bool queued_job_passes_recheck(const struct context *context, struct queued_job *queued);

/* Each of these fills in `obstacle` if it returns true. */

/* Whether it may not start, whatever room there is. */
bool queued_job_is_barred(const struct context *context, struct queued_job *queued,
                          struct obstacle *obstacle);

/* Whether it is barred, or lacks room in `partition` with the QOS and reservation that it has. If
 * not, its first component's `node_limit` must be kept to as it starts. */
bool queued_job_waits_in(const struct context *context, struct queued_job *queued,
                         const struct partition *partition, struct obstacle *obstacle);

/* Whether it lacks room with each of its partitions and choices. The obstacle is one that can pass,
 * if any can. If the job has a partition, it is left with the choice and the estimate that go with
 * the answer. */
bool queued_job_lacks_room(const struct context *context, struct queued_job *queued,
                           const struct choices *choices, struct obstacle *obstacle);

#endif
