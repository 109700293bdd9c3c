/* The time that we may add to one request while Slurm holds its locks. */
#include "plugins/controller/runtime/budget.h"

#include "lib/lua/hooks.h"
#include "plugins/controller/runtime/lock_check.h"

/* We promise to add at most 100 ms to a request. What this total leaves of that is for stopping a
 * hook, which takes a few kernel ticks, and for the little that is done for every job. */
#define TOTAL_US (80 * G_TIME_SPAN_MILLISECOND)
#define IDLE_US (500 * G_TIME_SPAN_MILLISECOND)

static const int64_t limits[EXPENSES] = {
    [EXPENSE_NAMES] = 50 * G_TIME_SPAN_MILLISECOND,
    [EXPENSE_JUDGING] = HOOKS_BUDGET_MS * G_TIME_SPAN_MILLISECOND,
    [EXPENSE_PRIORITY] = 25 * G_TIME_SPAN_MILLISECOND,
    [EXPENSE_AUDIT] = HOOKS_AUDIT_BUDGET_MS * G_TIME_SPAN_MILLISECOND,
};

static _Thread_local struct {
    int64_t used[EXPENSES];
    int64_t last_call;    /* by the monotonic clock */
    int64_t work_started; /* by the thread's CPU clock */
} budget;

void budget_begin(void)
{
    for (enum expense expense = 0; expense < EXPENSES; expense++)
        budget.used[expense] = 0;
    budget.last_call = g_get_monotonic_time();
}

void budget_resume(void)
{
    int64_t now = g_get_monotonic_time();
    if (now - budget.last_call > IDLE_US)
        budget_begin();
    budget.last_call = now;
}

int64_t budget_left(enum expense expense)
{
    int64_t total_left = TOTAL_US;
    for (enum expense each = 0; each < EXPENSES; each++)
        total_left -= MIN(budget.used[each], limits[each]);
    int64_t left = MIN(total_left, limits[expense] - budget.used[expense]);
    return MAX(left, 0);
}

int64_t budget_used(enum expense expense)
{
    return budget.used[expense];
}

void budget_spend(enum expense expense, int64_t microseconds)
{
    budget.used[expense] += microseconds;
    budget.last_call = g_get_monotonic_time();
}

void budget_start_work(enum expense expense, const struct context *context)
{
    NEEDS_STATE();
    budget.work_started = cpu_clock();
    if (!context->hooks)
        return;
    hooks_set_deadline(context->hooks, budget.work_started + budget_left(expense));
    hooks_set_audit_time(context->hooks, budget.used[EXPENSE_AUDIT]);
}

void budget_end_work(enum expense expense, const struct context *context)
{
    NEEDS_STATE();
    int64_t audited = 0;
    if (context->hooks) {
        hooks_set_deadline(context->hooks, 0);
        audited = hooks_audit_time(context->hooks) - budget.used[EXPENSE_AUDIT];
    }
    budget.used[EXPENSE_AUDIT] += audited;
    int64_t worked = cpu_clock() - budget.work_started - audited;
    budget_spend(expense, MAX(worked, 0));
}
