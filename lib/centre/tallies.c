/* Finds the figures that a plan is about. */
#include "lib/centre/tallies.h"

#include <math.h>

#include "lib/accounting/slices.h"
#include "lib/util/text.h"

#define DAY (24 * 3600L)

/* A period gets its slices so long before it begins, in case the cluster is cut off by then. */
#define AHEAD (7 * DAY)

int day_number(GTimeZone *zone, time_t at)
{
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(CLAMP(at, 0, INSTANT_MAX));
    g_autoptr(GDateTime) local = g_date_time_to_timezone(utc, zone);
    int year;
    int month;
    int day;
    g_date_time_get_ymd(local, &year, &month, &day);
    return year * 10000 + month * 100 + day;
}

static int day_of(struct tallies *tallies, time_t at)
{
    void *key = GSIZE_TO_POINTER(at);
    int day = GPOINTER_TO_INT(g_hash_table_lookup(tallies->days, key));
    if (!day) {
        day = day_number(tallies->input->policy->zone, at);
        g_hash_table_insert(tallies->days, key, GINT_TO_POINTER(day));
    }
    return day;
}

static time_t earliest_start(const struct budget *budget, time_t now)
{
    const struct award *award = budget_award_from(budget, now);
    if (!award)
        return now;
    return MIN(award->period.start, now);
}

int plan_first_day(const struct allocation *allocation, time_t now)
{
    if (allocation->cycle.kind != PERIOD_AWARD)
        return day_number(allocation->zone,
                          cycle_at(allocation->zone, allocation->cycle, now).start);
    time_t first = now;
    if (allocation->fallback)
        first = earliest_start(allocation->fallback, now);
    GHashTableIter each;
    g_hash_table_iter_init(&each, allocation->accounts);
    for (const struct budget *budget; g_hash_table_iter_next(&each, NULL, (void **)&budget);)
        first = MIN(first, earliest_start(budget, now));
    return day_number(allocation->zone, first);
}

/* As allocation_period. Working out a calendar period takes long, and most calls are for a few. */
static bool period_of(struct tallies *tallies, const struct allocation *allocation,
                      const char *account, time_t at, struct period *period)
{
    if (allocation->cycle.kind == PERIOD_AWARD)
        return allocation_period(allocation, account, at, period);
    for (guint i = 0; i < tallies->periods->len; i++) {
        const struct known_period *known = &g_array_index(tallies->periods, struct known_period, i);
        if (known->allocation == allocation && period_holds(known->period, at)) {
            *period = known->period;
            return true;
        }
    }
    allocation_period(allocation, account, at, period);
    g_array_append_vals(tallies->periods, &(struct known_period){allocation, *period}, 1);
    return true;
}

/* Members that a parent has from the default do not bind the accounts under it (payer_member). */
static bool limits_members_of_all_jobs(const struct budget *budget)
{
    if (budget->is_parent && budget->members_from_default)
        return false;
    return budget->members && budget->members->len;
}

/* Also gives the tally the end that the policy has for its period. */
static void read_terms(struct tallies *tallies, struct tally *tally, int unit)
{
    const struct allocation *allocation = tally->allocation;
    struct figure_id *id = &tally->own.id;
    struct terms *terms = &tally->own.terms;
    *terms = (struct terms){.figure = INFINITY, .above = tallies->nobody};
    struct period period;
    if (!allocation_covers(allocation, id->account) ||
        !period_of(tallies, allocation, id->account, id->period.start, &period) ||
        period.start != id->period.start)
        return;
    id->period = period;
    terms->stated = true;
    terms->takes = allocation_needs_slices(allocation);
    const struct budget *above = allocation_budget_above(allocation, id->account);
    if (above)
        terms->above = g_intern_string(above->account);
    const struct budget *budget = allocation_budget(allocation, id->account);
    if (!budget)
        return;
    if (!*id->member) {
        terms->figure = budget_figures(budget, period.start)->of[unit];
        terms->limits_members = limits_members_of_all_jobs(budget);
        return;
    }
    const struct member_limit *limit = budget_member(budget, id->member);
    if (limit) {
        terms->figure = limit->figures.of[unit];
        terms->is_share = limit->is_share[unit];
    }
}

/* NULL if the policy does not share that allocation or lacks the unit, or if the period is over. */
static struct tally *open_alone(struct tallies *tallies, struct figure_id id)
{
    struct tally *tally = g_hash_table_lookup(tallies->by_id, &id);
    if (tally)
        return tally;
    const struct policy *policy = tallies->input->policy;
    const struct allocation *allocation = policy_shared_allocation(policy, id.allocation);
    int unit = unit_with_key(&policy->units, id.unit);
    if (!allocation || unit < 0)
        return NULL;
    id.allocation = g_intern_string(allocation->name);
    tally = g_hash_table_lookup(tallies->by_id, &id);
    if (tally)
        return tally;

    struct tally fresh = {.own = {.id = id, .cluster = tallies->input->cluster},
                          .allocation = allocation};
    read_terms(tallies, &fresh, unit);
    if (fresh.own.id.period.end <= tallies->input->now)
        return NULL;
    fresh.own.first_day = day_of(tallies, fresh.own.id.period.start);
    fresh.own.last_day = day_of(tallies, fresh.own.id.period.end - 1);
    tally = g_new(struct tally, 1);
    *tally = fresh;
    g_ptr_array_add(tallies->all, tally);
    g_hash_table_add(tallies->by_id, tally);
    return tally;
}

/* A member's share is of the account's figure, so that needs a tally too. */
static struct tally *open_tally(struct tallies *tallies, struct figure_id id)
{
    struct figure_id whole = id;
    whole.member = tallies->nobody;
    if (*id.member && !open_alone(tallies, whole))
        return NULL;
    return open_alone(tallies, id);
}

static void open_limits(struct tallies *tallies, struct figure_id id, const struct amounts *figures)
{
    const struct units *units = &tallies->input->policy->units;
    for (int unit = 0; unit < units->count; unit++) {
        id.unit = g_intern_string(units->of[unit].key);
        if (isfinite(figures->of[unit]))
            open_tally(tallies, id);
    }
}

/* A member whom only a glob names gets a tally once they have a job. */
static void open_budget_at(struct tallies *tallies, const struct allocation *allocation,
                           const char *account, time_t at)
{
    struct figure_id id = {.allocation = g_intern_string(allocation->name),
                           .account = g_intern_string(account),
                           .member = tallies->nobody};
    if (!period_of(tallies, allocation, account, at, &id.period))
        return;
    const struct budget *budget = allocation_budget(allocation, account);
    open_limits(tallies, id, budget_figures(budget, at));
    for (guint i = 0; budget->members && i < budget->members->len; i++) {
        const struct member_limit *limit = budget->members->pdata[i];
        id.member = g_intern_string(limit->name);
        if (g_hash_table_contains(budget->named_members, limit->name))
            open_limits(tallies, id, &limit->figures);
    }
}

static void open_budget(struct tallies *tallies, const struct allocation *allocation,
                        const char *account)
{
    open_budget_at(tallies, allocation, account, tallies->input->now);
    open_budget_at(tallies, allocation, account, tallies->input->now + AHEAD);
}

static void open_allocation(struct tallies *tallies, const struct allocation *allocation)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, allocation->accounts);
    for (const char *account; g_hash_table_iter_next(&each, (void **)&account, NULL);)
        open_budget(tallies, allocation, account);
    const GPtrArray *accounts = tallies->input->policy->accounts;
    for (guint i = 0; allocation->fallback && i < accounts->len; i++) {
        const struct account *account = accounts->pdata[i];
        if (!g_hash_table_contains(allocation->accounts, account->name))
            open_budget(tallies, allocation, account->name);
    }
}

static void add_related(GHashTable *index, struct figure_id id, const void *item)
{
    id.period = (struct period){0};
    GPtrArray *list = g_hash_table_lookup(index, &id);
    if (!list) {
        struct figure_id *key = g_new(struct figure_id, 1);
        *key = id;
        list = g_ptr_array_new();
        g_hash_table_insert(index, key, list);
    }
    g_ptr_array_add(list, (void *)item);
}

const GPtrArray *tallies_related(GHashTable *index, const struct figure_id *id)
{
    struct figure_id key = *id;
    key.period = (struct period){0};
    return g_hash_table_lookup(index, &key);
}

/* Opens this cluster's own period for a figure that another cluster has, if it has one then. */
static void open_like(struct tallies *tallies, struct figure_id id)
{
    const struct allocation *allocation =
        policy_shared_allocation(tallies->input->policy, id.allocation);
    time_t inside = period_inner_moment(id.period);
    if (allocation && id.period.end > tallies->input->now &&
        allocation_covers(allocation, id.account) &&
        period_of(tallies, allocation, id.account, MAX(inside, tallies->input->now), &id.period))
        open_tally(tallies, id);
}

static void take_centre(struct tallies *tallies)
{
    const struct plan_input *input = tallies->input;
    for (guint i = 0; i < input->stakes->len; i++) {
        const struct stake *stake = &g_array_index(input->stakes, struct stake, i);
        if (stake->cluster != input->cluster) {
            add_related(tallies->stakes, stake->id, stake);
            open_like(tallies, stake->id);
            continue;
        }
        struct tally *tally = open_tally(tallies, stake->id);
        if (tally)
            tally->before = stake;
    }
    for (guint i = 0; i < input->grants->len; i++) {
        const struct shared_grant *grant = &g_array_index(input->grants, struct shared_grant, i);
        struct figure_id id = {grant->allocation, grant->account, tallies->nobody, grant->unit,
                               grant->period};
        add_related(tallies->grants, id, grant);
        open_like(tallies, id);
    }
}

/* An account or a member that the policy does not name is likely to go on in the next period. */
static void open_next(struct tallies *tallies, const struct tally *tally)
{
    struct figure_id id = tally->own.id;
    if (tally->own.terms.stated && id.period.end <= tallies->input->now + AHEAD &&
        period_holds(id.period, tallies->input->now) &&
        period_of(tallies, tally->allocation, id.account, id.period.end, &id.period))
        open_tally(tallies, id);
}

static void take_ledger(struct tallies *tallies)
{
    const struct plan_input *input = tallies->input;
    for (guint i = 0; i < input->slices->len; i++) {
        const struct ledger_slice *slice = &g_array_index(input->slices, struct ledger_slice, i);
        struct tally *tally = open_tally(tallies, slice->id);
        if (tally)
            tally->portion.size = slice->size;
    }
    if (!input->answer)
        return;
    for (guint i = 0; i < input->answer->draws->len; i++) {
        const struct ledger_draw *draw =
            &g_array_index(input->answer->draws, struct ledger_draw, i);
        struct tally *tally = open_tally(tallies, draw->id);
        if (tally) {
            tally->own.used = draw->used;
            tally->own.committed = draw->committed;
            open_next(tallies, tally);
        }
    }
    for (guint i = 0; i < input->answer->needs->len; i++)
        open_tally(tallies, g_array_index(input->answer->needs, struct ledger_need, i).id);
}

static GHashTable *index_create(void)
{
    return g_hash_table_new_full(figure_id_hash, figure_id_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

void tallies_gather(struct tallies *tallies, const struct plan_input *input)
{
    *tallies = (struct tallies){
        .input = input,
        .all = g_ptr_array_new_with_free_func(g_free),
        .by_id = g_hash_table_new(figure_id_hash, figure_id_equal),
        .stakes = index_create(),
        .grants = index_create(),
        .days = g_hash_table_new(NULL, NULL),
        .periods = g_array_new(FALSE, FALSE, sizeof(struct known_period)),
        .nobody = g_intern_static_string(""),
    };
    for (guint i = 0; i < input->policy->allocations->len; i++) {
        const struct allocation *allocation = input->policy->allocations->pdata[i];
        if (allocation->shared)
            open_allocation(tallies, allocation);
    }
    take_ledger(tallies);
    take_centre(tallies);
}

void tallies_clear(struct tallies *tallies)
{
    g_hash_table_unref(tallies->by_id);
    g_hash_table_unref(tallies->stakes);
    g_hash_table_unref(tallies->grants);
    g_hash_table_unref(tallies->days);
    g_array_unref(tallies->periods);
    g_ptr_array_unref(tallies->all);
}
