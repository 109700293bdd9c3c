/* What this cluster has drawn on the figures of a shared allocation. */
#include "lib/accounting/draws.h"

#include "lib/accounting/balance.h"
#include "lib/accounting/slices.h"

static void add_draws(const struct units *units, struct figure_id id,
                      const struct member_usage *seconds, GArray *draws)
{
    for (int unit = 0; unit < units->count; unit++) {
        struct ledger_draw draw = {id, MAX(seconds->used.of[unit], 0) / 3600,
                                   MAX(seconds->committed.of[unit], 0) / 3600};
        if (draw.used + draw.committed < TOLERANCE_HOURS)
            continue;
        draw.id.unit = g_intern_string(units->of[unit].key);
        g_array_append_val(draws, draw);
    }
}

static void add_members(const struct usage_totals *totals, const struct allocation *allocation,
                        struct figure_id id, GHashTable *users, GArray *draws)
{
    const struct budget *budget = allocation_budget(allocation, id.account);
    bool limited_elsewhere =
        slices_find(totals->slices, allocation, id.account, NULL, id.period.start)->limits_members;
    if (!users || !(limited_elsewhere || (budget && budget->members)))
        return;
    GHashTableIter each;
    const char *user;
    const struct member_usage *own;
    g_hash_table_iter_init(&each, users);
    while (g_hash_table_iter_next(&each, (void **)&user, (void **)&own)) {
        /* A charge that is no job's may have no user. */
        if (!*user || !(limited_elsewhere || budget_member(budget, user)))
            continue;
        id.member = g_intern_string(user);
        add_draws(allocation->units, id, own, draws);
    }
}

void draws_of_account(const struct usage_totals *totals, const struct allocation *allocation,
                      const char *account, time_t now, GArray *draws)
{
    const GArray *periods = usage_table_periods_of(usage_totals_table(totals, allocation), account);
    struct figure_id id = {.allocation = g_intern_string(allocation->name),
                           .account = g_intern_string(account),
                           .member = g_intern_static_string("")};
    for (guint i = 0; periods && i < periods->len; i++) {
        const struct account_usage *usage = &g_array_index(periods, struct account_usage, i);
        if (usage->period.end <= now)
            continue;
        id.period = usage->period;
        add_draws(allocation->units, id, &(struct member_usage){usage->used, usage->committed},
                  draws);
        add_members(totals, allocation, id, usage->users, draws);
    }
}
