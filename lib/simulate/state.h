/* The state of one simulation, and what its parts call of each other. Private to lib/simulate.
 *
 *   simulate.c         the clock: which event or scheduler comes next
 *   queue.c            the waiting jobs, in Slurm's order
 *   main_scheduler.c   and backfill.c: Slurm's two schedulers
 *   runs.c             the calls to the rules and the meter: a job's submission, start and end
 *   gating.c           the calls to the gate, as the controller's hook and its sweep make them
 *   holders.c          which jobs the gate must look at again
 *   ranking.c          our points and multifactor's */
#ifndef LIB_SIMULATE_STATE_H
#define LIB_SIMULATE_STATE_H

#include "lib/accounting/shortfall.h"
#include "lib/simulate/closures.h"
#include "lib/simulate/simulate.h"

/* Whose room a job may need. */
enum holder_kind {
    HOLDER_USER,
    HOLDER_ACCOUNT, /* with all that are under it, if they share its hours */
    HOLDER_EVERYONE,
    HOLDER_KINDS,
};

/* A waiting job in one of its partitions: an entry of the queue. */
struct queue_entry {
    struct waiting_job *job;
    int64_t priority;
    struct shape shape;
};

/* As in Slurm, the tasks of an array that have yet to start are one job. */
struct waiting_job {
    bool parked;     /* the gate holds it, so the schedulers pass it by */
    bool stale;      /* others have started since the gate last looked at it */
    guint next, end; /* its tasks' places in the workload; equal once all have started */
    guint first;     /* the place of the first that it had */
    time_t submit, eligible;
    const struct identity *owner;
    struct job *job; /* as the rules left it */
    guint entry_count;
    struct queue_entry *entries;
    GList in_waiting;

    /* ranking.c's */
    struct priority_inputs *inputs;
    int64_t points;

    /* gating.c's */
    char *home;          /* its partitions before it was demoted, or NULL */
    struct delay *delay; /* while it is parked: what for, and since when */
    time_t parked_since;
    GSList *past_delays; /* those that have counted it */
    time_t review_at;    /* when time alone will free it */
    GSequenceIter *in_reviews;

    /* holders.c's */
    struct holder_jobs *holders[HOLDER_KINDS];
    GList in_holders[HOLDER_KINDS];
    unsigned decided; /* the sweep that last looked at it */
};

struct running_job {
    time_t end;
    guint index; /* in the workload */
    struct tenancy *tenancy;
};

struct simulation {
    const struct simulation_input *input;
    const struct machine *machine;
    struct results *results;
    struct context context; /* its `now` is the simulation's clock */
    struct nodes *nodes;
    struct closures *closures;

    GQueue waiting;     /* of struct waiting_job, the oldest first */
    GPtrArray *queue;   /* of struct queue_entry, the first to be tried first */
    GPtrArray *emptied; /* the waiting jobs whose last task has started in this pass */
    GSequence *running; /* of struct running_job, the first to end first */
    bool changed;       /* the schedulers have something new to look at */

    struct gating *gating;
    struct holders *holders;
    struct ranking *ranking;
    struct backfill *backfill;
};

static inline guint tasks_left(const struct waiting_job *job)
{
    return job->end - job->next;
}

/* simulate.c */

/* Starts the job's next task on the picked nodes. False if the gate turns it back. */
bool simulation_start(struct simulation *sim, struct queue_entry *entry, const node_word *picked);

/* Takes a job out of the queue for good, and frees it. */
void simulation_give_up(struct simulation *sim, struct waiting_job *job, const char *rule,
                        const char *why);

/* queue.c */

/* Enters the job in each of its partitions that could run it. Returns NULL, or else why none can.
 */
const char *queue_enter(struct simulation *sim, struct waiting_job *job);
void queue_leave(struct simulation *sim, struct waiting_job *job);

/* Call it after priorities have changed. Returns whether the order has too. */
bool queue_sort(struct simulation *sim);

/* main_scheduler.c. Returns false if it stopped at default_queue_depth, as all but a `full` pass
 * may. */
bool main_scheduler_run(struct simulation *sim, bool full);

/* backfill.c */
struct backfill *backfill_create(const struct simulation *sim);
void backfill_destroy(struct backfill *backfill);
void backfill_note_arrivals(struct backfill *backfill, guint jobs);

enum backfill_outcome {
    BACKFILL_DONE,  /* no job waits for nodes */
    BACKFILL_FULL,  /* some do, and all their nodes are full */
    BACKFILL_PLANS, /* it keeps free CPUs for one */
};
enum backfill_outcome backfill_run(struct simulation *sim);

/* ranking.c */
struct ranking *ranking_create(const struct simulation *sim);
void ranking_destroy(struct ranking *ranking);

/* Works out the points of a job that is new or has moved, and then the priority of each entry. */
void ranking_score(struct simulation *sim, struct waiting_job *job);
int64_t ranking_priority(const struct simulation *sim, const struct queue_entry *entry);

/* When priorities are next to be refreshed; NEVER if that would change nothing. */
time_t ranking_due(const struct simulation *sim);
void ranking_refresh(struct simulation *sim);

/* runs.c */

/* Makes and frees the simulation's context, with its meter. */
void runs_open(struct simulation *sim);
void runs_close(struct simulation *sim);

/* Judges a new job, and rewrites it. False if it is refused, which is then in the results. */
bool runs_judge(struct simulation *sim, struct waiting_job *job,
                const struct past_request *request);

/* Begins the run of the job's next task, which has been given `size` on the tenancy's nodes. False,
 * with the job parked, if that does not fit after all. */
bool runs_begin(struct simulation *sim, struct waiting_job *job, const struct estimate *estimate,
                const struct job_size *size, const struct tenancy *tenancy);
void runs_end(struct simulation *sim, const struct running_job *running);

/* Charges what the running jobs have used so far. */
void runs_meter(struct simulation *sim);

/* Puts it in the results, if it is a lack of hours. */
void runs_note_shortage(struct simulation *sim, const struct allocation *allocation,
                        const struct shortfall *shortfall);

/* The same for what has just demoted the job. */
void runs_note_demotion(struct simulation *sim, const struct waiting_job *job);

/* gating.c */
struct obstacle;
struct gating *gating_create(struct simulation *sim);
void gating_destroy(struct simulation *sim);

/* A job has entered the queue, or is about to leave it. */
void gating_follow(struct simulation *sim, struct waiting_job *job);
void gating_forget(struct simulation *sim, struct waiting_job *job);

/* One of its tasks has started. */
void gating_note_start(struct simulation *sim, struct waiting_job *job);

/* Its priority has changed. */
void gating_rerank(struct simulation *sim, const struct waiting_job *job);

void gating_park(struct simulation *sim, struct waiting_job *job, const struct obstacle *obstacle);

/* Whether the gate lets the job start there now. If it would nowhere, it parks the job. */
bool gating_admits(struct simulation *sim, struct queue_entry *entry);

/* Parks or frees the job. It never changes the queue. */
void gating_decide(struct simulation *sim, struct waiting_job *job);

/* Parks the job if the controller's sweep would have by now. */
static inline void gating_catch_up(struct simulation *sim, struct waiting_job *job)
{
    if (job->stale)
        gating_decide(sim, job);
}

/* Demotes the job, or takes it back home, if that is due. Returns whether it did. */
bool gating_move(struct simulation *sim, struct waiting_job *job);

/* When time alone will next free a job, or NEVER; and the decisions on those that it has. */
time_t gating_due(const struct simulation *sim);
void gating_review(struct simulation *sim);

/* holders.c */
struct holders *holders_create(const struct simulation *sim);
void holders_destroy(struct holders *holders);
void holders_follow(struct simulation *sim, struct waiting_job *job);
void holders_forget(struct waiting_job *job);

/* A run has begun, or has `ended`. */
void holders_note_run(struct simulation *sim, const struct job_facts *facts, bool ended);

/* Parks, frees and moves the jobs for which something has changed, or with `all` every job. */
void holders_sweep(struct simulation *sim, bool all);

#endif
