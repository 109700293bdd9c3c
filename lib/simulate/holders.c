/* Which waiting jobs the gate must look at again, because their holders' room has changed.
 *
 * The controller looks at all of a holder's jobs whenever one of them starts or ends. That would
 * take too long here. An end can only free a job, so only the parked ones are looked at. A start
 * can only park one, so the others are marked stale, and looked at when a scheduler gets to them.
 * Under an order that would be too late, as a job must be in line before room comes. */
#include "lib/accounting/load.h"
#include "lib/gate/demote.h"
#include "lib/gate/order.h"
#include "lib/simulate/state.h"

/* Unless the simulation is exact, looks are paid for as backfill's steps are. Passing a job by
 * costs one step. A sweep that runs out leaves a holder's newest jobs for a later one. */
#define STEPS_PER_LOOK 50
#define STEPS_AT_FIRST INT64_C(100000000)
#define STEPS_IN_ALL INT64_C(200000000) /* shared among the jobs of a small workload */
#define STEPS_PER_JOB 1000
#define SWEEPS_SAVED_FOR 100
#define LOOKS_AT_LEAST 16

/* A look can change which job room is kept for, and so call for another. */
#define ROUNDS_MAX 4

/* The waiting jobs of one holder, the oldest first. */
struct holder_jobs {
    GQueue jobs;
    bool gained, lost; /* room, since the last sweep */
};

enum room_change {
    ROOM_GAINED,
    ROOM_LOST,
    ROOM_REORDERED, /* it is kept for another job, so some gain and some lose */
};

struct holders {
    bool needed, moves_jobs;
    bool limits_users, limits_accounts;
    GHashTable *named[HOLDER_KINDS]; /* name -> struct holder_jobs */
    GPtrArray *changed;              /* of those */
    unsigned rounds;
    int64_t savings, steps_per_job;
};

struct holders *holders_create(const struct simulation *sim)
{
    const struct policy *policy = sim->context.policy;
    struct holders *holders = g_new0(struct holders, 1);
    holders->needed = gate_is_needed(policy);
    holders->moves_jobs = allocations_can_demote(policy);
    holders->limits_users = policy->caps->len > 0;
    holders->limits_accounts = policy_limits_accounts(policy);
    for (enum holder_kind kind = 0; kind < HOLDER_KINDS; kind++)
        holders->named[kind] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    holders->changed = g_ptr_array_new();
    holders->savings = STEPS_AT_FIRST;
    holders->steps_per_job =
        MAX(STEPS_PER_JOB, STEPS_IN_ALL / MAX(sim->input->workload->jobs->len, 1));
    return holders;
}

void holders_destroy(struct holders *holders)
{
    for (enum holder_kind kind = 0; kind < HOLDER_KINDS; kind++)
        g_hash_table_unref(holders->named[kind]);
    g_ptr_array_unref(holders->changed);
    g_free(holders);
}

/* The highest account above this one whose figure binds it, or else the account itself. */
static const char *top_payer(const struct policy *policy, const char *account)
{
    for (const struct account *each = policy_account(policy, account); each; each = each->parent)
        for (guint i = 0; i < policy->allocations->len; i++)
            if (g_hash_table_contains(
                    ((struct allocation *)policy->allocations->pdata[i])->accounts, each->name))
                account = each->name;
    return account;
}

static struct holder_jobs *holder_of(struct simulation *sim, enum holder_kind kind,
                                     const char *name)
{
    if (kind == HOLDER_ACCOUNT)
        name = top_payer(sim->context.policy, name);
    struct holder_jobs *holder = g_hash_table_lookup(sim->holders->named[kind], name);
    if (!holder) {
        holder = g_new0(struct holder_jobs, 1);
        g_hash_table_insert(sim->holders->named[kind], g_strdup(name), holder);
    }
    return holder;
}

void holders_follow(struct simulation *sim, struct waiting_job *job)
{
    const char *const names[HOLDER_KINDS] = {job->job->user, job->job->account, HOLDER_ALL};
    sim->holders->savings += tasks_left(job) * sim->holders->steps_per_job;
    for (enum holder_kind kind = 0; sim->holders->needed && kind < HOLDER_KINDS; kind++) {
        job->holders[kind] = holder_of(sim, kind, names[kind]);
        job->in_holders[kind].data = job;
        g_queue_push_tail_link(&job->holders[kind]->jobs, &job->in_holders[kind]);
    }
}

void holders_forget(struct waiting_job *job)
{
    for (enum holder_kind kind = 0; kind < HOLDER_KINDS && job->holders[kind]; kind++)
        g_queue_unlink(&job->holders[kind]->jobs, &job->in_holders[kind]);
}

static void mark(struct simulation *sim, enum holder_kind kind, const char *name,
                 enum room_change change)
{
    struct holder_jobs *holder = holder_of(sim, kind, name);
    if (!holder->gained && !holder->lost)
        g_ptr_array_add(sim->holders->changed, holder);
    if (change != ROOM_LOST)
        holder->gained = true;
    if (change != ROOM_GAINED)
        holder->lost = true;
}

void holders_note_run(struct simulation *sim, const struct job_facts *facts, bool ended)
{
    const struct holders *holders = sim->holders;
    const GPtrArray *caps = sim->context.policy->caps;
    enum room_change change = ended ? ROOM_GAINED : ROOM_LOST;
    if (!holders->needed)
        return;
    if (holders->limits_users)
        mark(sim, HOLDER_USER, facts->user, change);
    if (holders->limits_accounts)
        mark(sim, HOLDER_ACCOUNT, facts->account, change);
    for (guint i = 0; i < caps->len; i++) {
        const struct cap *cap = caps->pdata[i];
        if (cap->per == PER_ALL && !cap->audit && cap_holder(cap, facts))
            mark(sim, HOLDER_EVERYONE, HOLDER_ALL, change);
    }
}

/* In the order of their names, as the simulation must not depend on that of a hash table. */
static void mark_each(struct simulation *sim, enum holder_kind kind, GHashTable *set)
{
    if (!set)
        return;
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(set), (GCompareFunc)strcmp);
    for (const GList *each = names; each; each = each->next)
        mark(sim, kind, each->data, ROOM_REORDERED);
}

/* Marks the holders for whom other room is now kept. */
static void mark_reordered(struct simulation *sim)
{
    if (!sim->context.order)
        return;
    struct dirty dirty = {0};
    order_take_dirty(sim->context.order, &dirty);
    if (dirty.everyone || dirty_has(&dirty, HOLDER_ALL, HOLDER_ALL))
        mark(sim, HOLDER_EVERYONE, HOLDER_ALL, ROOM_REORDERED);
    mark_each(sim, HOLDER_USER, dirty.users);
    mark_each(sim, HOLDER_ACCOUNT, dirty.accounts);
    dirty_clear(&dirty);
}

/* Returns the steps that it took. */
static int64_t look_at(struct simulation *sim, struct waiting_job *job,
                       const struct holder_jobs *holder)
{
    const struct holders *holders = sim->holders;
    if (job->decided == holders->rounds)
        return 1;
    bool moved = holders->moves_jobs && gating_move(sim, job);
    bool may_be_freed = holder->gained && job->parked;
    bool may_be_parked = holder->lost && !job->parked;
    if (moved || may_be_freed || (may_be_parked && sim->context.order)) {
        job->decided = holders->rounds;
        gating_decide(sim, job);
        return STEPS_PER_LOOK;
    }
    if (may_be_parked)
        job->stale = true;
    return holders->moves_jobs ? STEPS_PER_LOOK : 1;
}

static void sweep_holder(struct simulation *sim, struct holder_jobs *holder)
{
    struct holders *holders = sim->holders;
    int64_t allowance =
        MAX(holders->savings / SWEEPS_SAVED_FOR, (int64_t)LOOKS_AT_LEAST * STEPS_PER_LOOK);
    int64_t steps = 0;
    const GList *each = holder->jobs.head;
    for (; each && (steps < allowance || sim->input->exact); each = each->next)
        steps += look_at(sim, each->data, holder);
    if (each)
        sim->results->shortcuts.sweeps++;
    holders->savings = MAX(holders->savings - steps, 0);
    holder->gained = holder->lost = false;
}

static void sweep_all(struct simulation *sim)
{
    const struct holder_jobs anyone = {.gained = true, .lost = true};
    sim->holders->rounds++;
    for (const GList *each = sim->waiting.head; each; each = each->next) {
        look_at(sim, each->data, &anyone);
        gating_catch_up(sim, each->data);
    }
}

void holders_sweep(struct simulation *sim, bool all)
{
    struct holders *holders = sim->holders;
    if (!holders->needed)
        return;
    if (all)
        sweep_all(sim);
    gating_review(sim);
    mark_reordered(sim);
    for (int round = 0; round < ROUNDS_MAX && holders->changed->len; round++) {
        holders->rounds++;
        for (guint i = 0; i < holders->changed->len; i++)
            sweep_holder(sim, holders->changed->pdata[i]);
        g_ptr_array_set_size(holders->changed, 0);
        mark_reordered(sim);
    }
}
