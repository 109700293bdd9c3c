/* Waits for the policy to have Slurm's present tree. */
#include "plugins/controller/policy/tree_wait.h"

#include <poll.h>
#include <stdatomic.h>

#include "plugins/controller/policy/reload.h"
#include "plugins/controller/runtime/budget.h"
#include "plugins/controller/runtime/state.h"

#define START_WAIT_US (5 * G_TIME_SPAN_SECOND)

static struct {
    atomic_uint taken, released;
} tickets;

unsigned tree_wait_last_ticket(void)
{
    return tickets.taken;
}

void tree_wait_release(unsigned ticket)
{
    tickets.released = ticket;
}

/* Returns the microseconds that it waited. */
static int64_t await_next_look(int64_t patience)
{
    unsigned ticket = ++tickets.taken;
    gint64 start = g_get_monotonic_time();
    reload_hurry();
    while ((int)(tickets.released - ticket) < 0 && g_get_monotonic_time() - start < patience)
        poll(NULL, 0, 1);
    return g_get_monotonic_time() - start;
}

void tree_wait_at_start(void)
{
    state_lock(TASK_UPKEEP, NULL);
    bool has_tree = reload_in_force()->site->policy->has_slurms_tree;
    state_unlock();
    if (has_tree)
        await_next_look(START_WAIT_US);
}

static bool can_judge(const char *account)
{
    state_lock(TASK_UPKEEP, NULL);
    const struct policy *policy = reload_in_force()->site->policy;
    bool can = policy_places_account(policy, account) || policy->audit || !policy_uses_tree(policy);
    state_unlock();
    return can;
}

bool tree_wait_for_account(const char *account)
{
    g_autofree char *name = g_ascii_strdown(account, -1);
    if (can_judge(name))
        return true;
    budget_spend(EXPENSE_NAMES, await_next_look(budget_left(EXPENSE_NAMES)));
    return can_judge(name);
}
