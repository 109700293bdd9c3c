/* Finds the figures that a plan is about. */
#include "lib/centre/lines.h"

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

static int day_of(struct lines *lines, time_t at)
{
    void *key = GSIZE_TO_POINTER(at);
    int day = GPOINTER_TO_INT(g_hash_table_lookup(lines->days, key));
    if (!day) {
        day = day_number(lines->input->policy->zone, at);
        g_hash_table_insert(lines->days, key, GINT_TO_POINTER(day));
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

int plan_first_day(const struct policy *policy, time_t now)
{
    time_t first = now;
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        if (!allocation->shared)
            continue;
        if (allocation->cycle.kind != PERIOD_AWARD)
            first = MIN(first, cycle_at(policy->zone, allocation->cycle, now).start);
        first = MIN(first, earliest_start(allocation->fallback, now));
        GHashTableIter each;
        g_hash_table_iter_init(&each, allocation->accounts);
        for (const struct budget *budget; g_hash_table_iter_next(&each, NULL, (void **)&budget);)
            first = MIN(first, earliest_start(budget, now));
    }
    return day_number(policy->zone, first);
}

/* As allocation_period. Working out a calendar period takes long, and most calls are for a few. */
static bool period_of(struct lines *lines, const struct allocation *allocation, const char *account,
                      time_t at, struct period *period)
{
    if (allocation->cycle.kind == PERIOD_AWARD)
        return allocation_period(allocation, account, at, period);
    for (guint i = 0; i < lines->periods->len; i++) {
        const struct known_period *known = &g_array_index(lines->periods, struct known_period, i);
        if (known->allocation == allocation && period_holds(known->period, at)) {
            *period = known->period;
            return true;
        }
    }
    allocation_period(allocation, account, at, period);
    g_array_append_vals(lines->periods, &(struct known_period){allocation, *period}, 1);
    return true;
}

/* Also gives the line the end that the policy has for its period. */
static void read_terms(struct lines *lines, struct line *line, int unit)
{
    const struct allocation *allocation = line->allocation;
    struct figure_id *id = &line->own.id;
    struct terms *terms = &line->own.terms;
    *terms = (struct terms){.figure = INFINITY, .above = lines->nobody};
    struct period period;
    if (!allocation_covers(allocation, id->account) ||
        !period_of(lines, allocation, id->account, id->period.start, &period) ||
        period.start != id->period.start)
        return;
    id->period = period;
    terms->stated = true;
    terms->takes = allocation_needs_slices(allocation);
    const struct budget *above = allocation_budget_above(allocation, id->account);
    if (above)
        terms->above = g_intern_string(above->account);
    const struct budget *budget = allocation_budget(allocation, id->account);
    if (budget && !*id->member)
        terms->figure = budget_figures(budget, period.start)->of[unit];
    if (!budget || !*id->member)
        return;
    const struct member_limit *limit = budget_member(budget, id->member);
    if (limit) {
        terms->figure = limit->figures.of[unit];
        terms->is_share = limit->is_share[unit];
    }
}

/* NULL if the policy does not share that allocation or lacks the unit, or if the period is over. */
static struct line *open_alone(struct lines *lines, struct figure_id id)
{
    struct line *line = g_hash_table_lookup(lines->by_id, &id);
    if (line)
        return line;
    const struct policy *policy = lines->input->policy;
    const struct allocation *allocation = policy_shared_allocation(policy, id.allocation);
    int unit = unit_with_key(&policy->units, id.unit);
    if (!allocation || unit < 0)
        return NULL;
    id.allocation = g_intern_string(allocation->name);
    line = g_hash_table_lookup(lines->by_id, &id);
    if (line)
        return line;

    struct line fresh = {.own = {.id = id, .cluster = lines->input->cluster},
                         .allocation = allocation};
    read_terms(lines, &fresh, unit);
    if (fresh.own.id.period.end <= lines->input->now)
        return NULL;
    fresh.own.first_day = day_of(lines, fresh.own.id.period.start);
    fresh.own.last_day = day_of(lines, fresh.own.id.period.end - 1);
    line = g_new(struct line, 1);
    *line = fresh;
    g_ptr_array_add(lines->all, line);
    g_hash_table_add(lines->by_id, line);
    return line;
}

/* A member's share is of the account's figure, so that needs a line too. */
static struct line *open_line(struct lines *lines, struct figure_id id)
{
    struct figure_id whole = id;
    whole.member = lines->nobody;
    if (*id.member && !open_alone(lines, whole))
        return NULL;
    return open_alone(lines, id);
}

static void open_limits(struct lines *lines, struct figure_id id, const struct amounts *figures)
{
    const struct units *units = &lines->input->policy->units;
    for (int unit = 0; unit < units->count; unit++) {
        id.unit = g_intern_string(units->of[unit].key);
        if (isfinite(figures->of[unit]))
            open_line(lines, id);
    }
}

/* A member whom only a glob names gets a line once they have a job. */
static void open_budget_at(struct lines *lines, const struct allocation *allocation,
                           const char *account, time_t at)
{
    struct figure_id id = {.allocation = g_intern_string(allocation->name),
                           .account = g_intern_string(account),
                           .member = lines->nobody};
    if (!period_of(lines, allocation, account, at, &id.period))
        return;
    const struct budget *budget = allocation_budget(allocation, account);
    open_limits(lines, id, budget_figures(budget, at));
    for (guint i = 0; budget->members && i < budget->members->len; i++) {
        const struct member_limit *limit = budget->members->pdata[i];
        id.member = g_intern_string(limit->name);
        if (g_hash_table_contains(budget->named_members, limit->name))
            open_limits(lines, id, &limit->figures);
    }
}

static void open_budget(struct lines *lines, const struct allocation *allocation,
                        const char *account)
{
    open_budget_at(lines, allocation, account, lines->input->now);
    open_budget_at(lines, allocation, account, lines->input->now + AHEAD);
}

static void open_allocation(struct lines *lines, const struct allocation *allocation)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, allocation->accounts);
    for (const char *account; g_hash_table_iter_next(&each, (void **)&account, NULL);)
        open_budget(lines, allocation, account);
    const GPtrArray *accounts = lines->input->policy->accounts;
    for (guint i = 0; allocation->fallback && i < accounts->len; i++) {
        const struct account *account = accounts->pdata[i];
        if (!g_hash_table_contains(allocation->accounts, account->name))
            open_budget(lines, allocation, account->name);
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

const GPtrArray *lines_related(GHashTable *index, const struct figure_id *id)
{
    struct figure_id key = *id;
    key.period = (struct period){0};
    return g_hash_table_lookup(index, &key);
}

/* Opens this cluster's own period for a figure that another cluster has, if it has one then. */
static void open_like(struct lines *lines, struct figure_id id)
{
    const struct allocation *allocation =
        policy_shared_allocation(lines->input->policy, id.allocation);
    time_t inside = id.period.start + MIN((id.period.end - id.period.start) / 2, 2 * DAY);
    if (allocation && id.period.end > lines->input->now &&
        allocation_covers(allocation, id.account) &&
        period_of(lines, allocation, id.account, MAX(inside, lines->input->now), &id.period))
        open_line(lines, id);
}

static void take_centre(struct lines *lines)
{
    const struct plan_input *input = lines->input;
    for (guint i = 0; i < input->stakes->len; i++) {
        const struct stake *stake = &g_array_index(input->stakes, struct stake, i);
        if (stake->cluster != input->cluster) {
            add_related(lines->stakes, stake->id, stake);
            open_like(lines, stake->id);
            continue;
        }
        struct line *line = open_line(lines, stake->id);
        if (line)
            line->before = stake;
    }
    for (guint i = 0; i < input->grants->len; i++) {
        const struct shared_grant *grant = &g_array_index(input->grants, struct shared_grant, i);
        struct figure_id id = {grant->allocation, grant->account, lines->nobody, grant->unit,
                               grant->period};
        add_related(lines->grants, id, grant);
        open_like(lines, id);
    }
}

static void take_ledger(struct lines *lines)
{
    const struct plan_input *input = lines->input;
    for (guint i = 0; i < input->slices->len; i++) {
        const struct ledger_slice *slice = &g_array_index(input->slices, struct ledger_slice, i);
        struct line *line = open_line(lines, slice->id);
        if (line)
            line->portion.size = slice->size;
    }
    if (!input->answer)
        return;
    for (guint i = 0; i < input->answer->draws->len; i++) {
        const struct ledger_draw *draw = &g_array_index(input->answer->draws, struct ledger_draw, i);
        struct line *line = open_line(lines, draw->id);
        if (line) {
            line->own.used = draw->used;
            line->own.committed = draw->committed;
        }
    }
    for (guint i = 0; i < input->answer->needs->len; i++)
        open_line(lines, g_array_index(input->answer->needs, struct ledger_need, i).id);
}

static GHashTable *index_create(void)
{
    return g_hash_table_new_full(figure_id_hash, figure_id_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

void lines_gather(struct lines *lines, const struct plan_input *input)
{
    *lines = (struct lines){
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
            open_allocation(lines, allocation);
    }
    take_ledger(lines);
    take_centre(lines);
}

void lines_clear(struct lines *lines)
{
    g_hash_table_unref(lines->by_id);
    g_hash_table_unref(lines->stakes);
    g_hash_table_unref(lines->grants);
    g_hash_table_unref(lines->days);
    g_array_unref(lines->periods);
    g_ptr_array_unref(lines->all);
}
