/* The host for a site's Lua rules.
 *
 * Each job meets the Lua state as it was when the files had run, so nothing that a hook stores in
 * Lua reaches the next job, and a host needs no upkeep. A hook edits a copy of the job, which
 * replaces the job only if the hook returns without an error and is not in audit mode. So a hook
 * that fails half way leaves no edit behind. Every call has a limit on CPU time and on memory, and
 * the hooks of one job also share a budget of time, because they run under Slurm's locks.
 *
 * One thread at a time may use a host, but it need not always be the same thread. The host takes
 * SIGVTALRM for its timer, and up to 256 KB of the caller's stack. */
#ifndef LIB_LUA_HOOKS_H
#define LIB_LUA_HOOKS_H

#include "lib/job/estimates.h"
#include "lib/policy/context.h"
#include "lib/policy/sources.h"
#include "lib/policy/verdict.h"
#include "lib/util/cpu_clock.h"

/* The CPU time that all the hooks of one kind may take on one job, whatever `time_limit_ms` says.
 */
#define HOOKS_BUDGET_MS 50
/* Hooks in audit mode have this much beside it, so that they take no time from the others. */
#define HOOKS_AUDIT_BUDGET_MS 20
#define HOOKS_OVERRUN_TEXT                                                                         \
    "The site's rules ran out of time on this request. Submit or update fewer jobs at once, or "   \
    "tell the cluster's administrators if this was only one."

/* Runs the files (struct source), keeping a copy. On failure returns NULL and adds lines (char *)
 * to `errors`. May take a second: never call it under Slurm's locks. */
struct hooks *hooks_create(const struct policy *policy, const GPtrArray *files, GPtrArray *errors);
void hooks_destroy(struct hooks *hooks);

/* The names (const char *) of the on_submit hooks, or of the on_priority ones. */
const GPtrArray *hooks_names(const struct hooks *hooks, bool priority);

/* From now on the hooks of all jobs must end before cpu_clock reaches `deadline`, in place of
 * having HOOKS_BUDGET_MS for each job. 0 takes the deadline away. */
void hooks_set_deadline(struct hooks *hooks, int64_t deadline);

/* The microseconds that hooks in audit mode have taken of their budget. With no deadline, each job
 * starts at 0. */
void hooks_set_audit_time(struct hooks *hooks, int64_t microseconds);
int64_t hooks_audit_time(const struct hooks *hooks);

/* Whether the last job's hooks were cut short by the budget or the deadline. */
bool hooks_ran_out(const struct hooks *hooks);

/* Runs each on_submit hook. `previous` is NULL except in an update. A job whose hooks are cut short
 * is refused, also where a hook that fails would be skipped. The hooks use the job's `estimates`,
 * and leave them either stale or true of the job as they leave it. */
void hooks_on_submit(const struct context *context, const struct job *previous, struct job *job,
                     struct estimates *estimates, struct verdict *verdict);

/* Runs each on_priority hook, and returns the sum of their points, also under a whole-policy audit.
 * A hook that gives points adds a FINDING_MATCH and a FINDING_REMARK. None adds a fault. */
int64_t hooks_on_priority(const struct context *context, const struct job *job,
                          struct verdict *verdict);

#endif
