/* The controller's side of the exchange with `sitepolicy sync`. */
#include "plugins/controller/gate/exchange.h"

#include "lib/accounting/draws.h"
#include "lib/accounting/slices.h"
#include "plugins/controller/gate/metering.h"
#include "plugins/controller/gate/survey.h"
#include "plugins/controller/gate/sweep.h"
#include "plugins/controller/runtime/invalidate.h"
#include "plugins/controller/runtime/walk.h"

#define ACCOUNTS_PER_LOCK 500
#define MOVE_US (3 * G_TIME_SPAN_SECOND) /* longer than sync takes from an answer to new slices */

/* Only the ledger's thread uses these. */
static struct {
    int64_t question;      /* the number of the slices in force, if they await an answer; or 0 */
    gint64 answered_at;    /* when draws were last given, if no question has come since; or 0 */
    const char *complaint; /* the last that was logged, or NULL */
} exchange;

static struct policy *policy_in_force(void)
{
    state_lock(TASK_UPKEEP, NULL);
    struct policy *policy = policy_ref(metering_meter()->totals->policy);
    state_unlock();
    return policy;
}

static const char *complaint_about(const struct ledger_sync *sync)
{
    if (sync->copied)
        return "this cluster has no slices, as it is retired or its ledger has been replaced. Jobs "
               "under a shared allocation wait until you run `sitepolicy sync --recover`.";
    if (!sync->serial)
        return "this cluster has never been synced. Jobs under a shared allocation wait until you "
               "run `sitepolicy sync`.";
    if (sync->disagreements)
        return "the clusters' policies disagree. `sitepolicy sync` lists where.";
    return NULL;
}

static void log_complaint(const struct ledger_sync *sync)
{
    const char *complaint = complaint_about(sync);
    if (complaint && complaint != exchange.complaint)
        error("sitepolicy: centre: %s", complaint);
    exchange.complaint = complaint;
}

/* False if another policy has come into force meanwhile. */
static bool install(const struct policy *policy, const struct ledger_sync *sync)
{
    struct slices *slices = slices_create(policy, sync);
    state_lock(TASK_UPKEEP, NULL);
    struct usage_totals *totals = metering_meter()->totals;
    bool current = totals->policy == policy;
    if (current) {
        struct slices *old = totals->slices;
        totals->slices = slices;
        slices = old;
        invalidate((struct state_change){.kind = CHANGE_EVERYONE});
    }
    state_unlock();
    slices_unref(slices);
    worker_wake(&sweeper);
    return current;
}

static bool follow(struct ledger *ledger, const struct policy *policy, GError **failure)
{
    g_auto(ledger_sync_t) sync = {0};
    if (!ledger_peek_sync(ledger, &sync, failure))
        return false;
    state_lock(TASK_UPKEEP, NULL);
    bool in_force = slices_are_from(metering_meter()->totals->slices, policy, &sync);
    state_unlock();
    if (!in_force) {
        ledger_sync_clear(&sync);
        if (!ledger_read_sync(ledger, &sync, failure))
            return false;
        in_force = install(policy, &sync);
        log_complaint(&sync);
    }
    if (!in_force || sync.answered == sync.serial)
        return true;
    exchange.answered_at = 0;
    if (sync.wants_draws) {
        exchange.question = sync.serial;
        return true;
    }
    /* If this cannot be written, the writing of runs reports it. */
    g_auto(ledger_answer_t) receipt = ledger_answer_create("");
    ledger_write_answer(ledger, sync.serial, &receipt, NULL);
    return true;
}

bool exchange_is_under_way(void)
{
    return exchange.answered_at && g_get_monotonic_time() - exchange.answered_at < MOVE_US;
}

bool exchange_follow(struct ledger *ledger, GError **failure)
{
    NEEDS_NO_LOCK();
    exchange.question = 0;
    struct policy *policy = policy_in_force();
    bool followed = !policy->centre || follow(ledger, policy, failure);
    policy_unref(policy);
    return followed;
}

/* Needs the state. NULL if the table has not been read, or another policy is in force. */
static const struct usage_table *table_in_force(const struct policy *policy,
                                                const struct allocation *allocation)
{
    const struct usage_totals *totals = metering_meter()->totals;
    if (totals->policy != policy)
        return NULL;
    return usage_totals_table(totals, allocation);
}

/* Only this thread replaces a table, so the names last for as long as the policy does. */
static bool add_draws(const struct policy *policy, const struct allocation *allocation,
                      GArray *draws)
{
    g_autoptr(GList) accounts = NULL;
    state_lock(TASK_UPKEEP, NULL);
    const struct usage_table *table = table_in_force(policy, allocation);
    if (table)
        accounts = usage_table_accounts(table);
    state_unlock();
    for (const GList *next = accounts; table && next;) {
        if (next != accounts)
            rest(PAUSE_MS);
        state_lock(TASK_UPKEEP, NULL);
        table = table_in_force(policy, allocation);
        for (int i = 0; table && next && i < ACCOUNTS_PER_LOCK; i++, next = next->next)
            draws_of_account(metering_meter()->totals, allocation, next->data, time(NULL), draws);
        state_unlock();
    }
    return table != NULL;
}

void exchange_answer(struct ledger *ledger, GError **failure)
{
    NEEDS_NO_LOCK();
    if (!exchange.question)
        return;
    /* The draws must be read after the survey. That has taken Slurm's job lock since the slices
     * were put in force, so a job that passed the gate under the old ones has started by now. */
    g_autoptr(GArray) needs = survey_take(exchange.question);
    if (!needs)
        return;
    struct policy *policy = policy_in_force();
    g_auto(ledger_answer_t) answer = ledger_answer_create(shared_scope(policy));
    g_array_append_vals(answer.needs, needs->data, needs->len);
    bool whole = true;
    for (guint i = 0; whole && i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        whole = !allocation->shared || add_draws(policy, allocation, answer.draws);
    }
    policy_unref(policy);
    if (whole && ledger_write_answer(ledger, exchange.question, &answer, failure))
        exchange.answered_at = g_get_monotonic_time();
}
