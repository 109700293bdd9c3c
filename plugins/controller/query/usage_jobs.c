/* What the recent jobs of a user, or of a manager's accounts, have cost and still hold. */
#include "plugins/controller/query/usage_jobs.h"

#include <string.h>

#include "lib/query/statement.h"
#include "lib/util/text.h"
#include "plugins/controller/runtime/lock_check.h"

#define RECENT_JOBS 50
#define RUNNING_JOBS_MAX 200

static json_t *add_job(struct job_listing *listing, const struct ledger_run *run, bool running)
{
    GTimeZone *zone = listing->policy->zone;
    g_autofree char *id = job_label(run->job_id, run->array_job_id, run->array_task_id);
    json_t *job = json_pack(
        "{s:s, s:o, s:o, s:o, s:o, s:s, s:s?, s:I}", "job", id, "name", json_text(run->name),
        "user", json_text(run->user), "account", json_text(run->account), "partition",
        json_text(run->partition), "start", show_instant(zone, run->start).text, "end",
        running ? NULL : show_instant(zone, run->end).text, "seconds", (json_int_t)run->seconds);
    g_autoptr(json_t) cost = cost_to_json(&listing->policy->units, &run->cost);
    json_object_update(job, cost);
    json_array_append_new(listing->jobs, job);
    return job;
}

static void add_ended_job(const struct ledger_run *run, void *listing)
{
    add_job(listing, run, false);
}

bool job_listing_add_ended(struct job_listing *listing, struct ledger *ledger, GError **failure)
{
    NEEDS_NO_LOCK();
    if (!listing->jobs)
        return true;
    if (listing->group)
        return ledger_recent_in(ledger, listing->group, listing->wanted.span, RECENT_JOBS,
                                add_ended_job, listing, failure);
    return ledger_recent_of(ledger, &listing->wanted, RECENT_JOBS, add_ended_job, listing, failure);
}

/* The ledger applies the same filter to the runs that have ended. */
static bool is_wanted(const struct job_listing *listing, const struct run *run)
{
    const struct ledger_filter *wanted = &listing->wanted;
    const struct job_facts *facts = &run->spec->facts;
    if (run->progress.until < wanted->span.start || run->start >= wanted->span.end)
        return false;
    if (listing->group)
        return g_hash_table_contains(listing->group, facts->account);
    if (wanted->account && strcmp(facts->account, wanted->account) != 0)
        return false;
    return !strcmp(facts->user, wanted->user);
}

static int by_start(const void *left, const void *right)
{
    const struct run *a = *(const struct run *const *)left;
    const struct run *b = *(const struct run *const *)right;
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return COMPARE(a->job_id, b->job_id);
}

static void add_running_job(struct job_listing *listing, const struct run *run)
{
    const struct run_spec *spec = run->spec;
    struct ledger_run so_far = {run->job_id,           spec->array_job_id,  spec->array_task_id,
                                spec->facts.user,      spec->facts.account, spec->facts.partition,
                                spec->facts.name,      run->start,          run->progress.until,
                                run->progress.seconds, run->cost,           END_UNKNOWN};
    json_object_set_new(add_job(listing, &so_far, true), "running",
                        json_pack("{s:I, s:I, s:I}", "nodes", (json_int_t)spec->size.nodes, "cpus",
                                  (json_int_t)spec->size.cpus, "gpus",
                                  (json_int_t)spec->facts.gpus));
}

void job_listing_add_running(struct job_listing *listing, const struct context *context)
{
    NEEDS_STATE();
    if (!listing->jobs)
        return;
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, context->meter->runs);
    for (struct run *run; (run = meter_next_running(&each));) {
        if (!is_wanted(listing, run))
            continue;
        if (runs->len < RUNNING_JOBS_MAX)
            g_ptr_array_add(runs, run);
        else
            listing->left_out++;
    }
    g_ptr_array_sort(runs, by_start);
    for (guint i = 0; i < runs->len; i++)
        add_running_job(listing, runs->pdata[i]);
}
