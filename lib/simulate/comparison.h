/* Simulates a workload under a candidate policy and the current one, each once as it is and then
 * again with jitter, and tells a real change in waits from noise.
 *
 * Scheduling is chaotic: a job that ends a second sooner can move other jobs' starts by hours. So a
 * change counts only if every repeat shows it. */
#ifndef LIB_SIMULATE_COMPARISON_H
#define LIB_SIMULATE_COMPARISON_H

#include "lib/simulate/simulate.h"

/* In every repeat, a mean wait must change by more than both of these. */
#define CHANGE_SECONDS 900
#define CHANGE_SHARE 0.2

enum side {
    SIDE_CANDIDATE,
    SIDE_AGAINST,
    SIDES,
};

struct comparison_input {
    const struct workload *workload;
    const struct machine *machine;
    const struct sources *sources[SIDES]; /* the second may be NULL */
    bool associations[SIDES];
    unsigned seeds; /* how many repeats with jitter */
    bool exact;
    /* Called on the caller's thread several times a second, with a fraction from 0 to 1. */
    void (*show_progress)(double fraction, void *user_data);
    void *user_data;
};

struct comparison {
    const struct workload *workload;
    unsigned runs;                  /* of each side: the seeds, and one with no jitter */
    struct results *results[SIDES]; /* with no jitter; NULL for a side that has no policy */
    int32_t **waits[SIDES];         /* for each run, each job's; UNSET if it did not start */
};

/* Runs on all of the machine's cores. On a mistake in a policy returns NULL, and adds lines (char
 * *) to `errors`. */
struct comparison *comparison_run(const struct comparison_input *input, GPtrArray *errors);
void comparison_destroy(struct comparison *comparison);

/* The lowest and the highest mean wait, of all jobs, in any of the side's runs. */
void comparison_noise(const struct comparison *comparison, enum side side, double *lowest,
                      double *highest);

enum fortune {
    FORTUNE_UNCLEAR,
    FORTUNE_WINS,
    FORTUNE_LOSES,
};

/* What the candidate does to a group of jobs. The figures are from the runs with no jitter. */
struct group_change {
    enum fortune fortune;
    double mean_before, mean_after; /* of the jobs that start under both policies */
    int64_t not_run_before, not_run_after;
};

/* `members` has the jobs' places (guint). A group that has more jobs that do not run loses,
 * whatever the others wait. One that has fewer wins, unless the others wait longer. With no
 * repeats, every change is unclear. */
struct group_change comparison_change(const struct comparison *comparison, const GArray *members);

#endif
