/* An account's statement: the balances that `myusage` shows, from the totals that are enforced. */
#include "lib/query/statement.h"

#include <math.h>
#include <string.h>

#include "lib/priority/inputs.h"
#include "lib/query/members.h"
#include "lib/util/text.h"

char *job_label(uint32_t job_id, uint32_t array_job_id, uint32_t array_task_id)
{
    if (array_job_id)
        return g_strdup_printf("%u_%u", array_job_id, array_task_id);
    return g_strdup_printf("%u", job_id);
}

json_t *hours_to_json(double hours)
{
    if (!isfinite(hours))
        return json_null();
    return json_real(round(hours * 1e6) / 1e6 + 0.0); /* adding 0.0 turns -0.0 into 0.0 */
}

json_t *cost_to_json(const struct units *units, const struct amounts *cost)
{
    json_t *object = json_object();
    for (int unit = 0; unit < units->count; unit++)
        json_object_set_new(object, units->of[unit].key, hours_to_json(cost->of[unit]));
    return object;
}

json_t *labels_to_json(const struct units *units)
{
    json_t *object = json_object();
    for (int unit = UNITS_BUILT_IN; unit < units->count; unit++)
        json_object_set_new(object, units->of[unit].key, json_text(units->of[unit].label));
    return object;
}

static const struct policy *policy_of(const struct statement *statement)
{
    return statement->context->policy;
}

static void past_books_destroy(void *data)
{
    struct past_books *past = data;
    books_destroy(past->books);
    g_free(past);
}

GPtrArray *statement_past_books(const struct policy *policy, struct period span, time_t now)
{
    GPtrArray *list = g_ptr_array_new_with_free_func(past_books_destroy);
    for (guint i = 0; i <= policy->allocations->len; i++) {
        /* The last round is for all runs, which are reported as priority counts them. */
        const struct allocation *allocation = NULL;
        struct cycle cycle = {.kind = policy->priority.period};
        if (i < policy->allocations->len) {
            allocation = policy->allocations->pdata[i];
            cycle = allocation->cycle;
        }
        /* The totals keep every award. */
        for (time_t at = span.start; cycle.kind != PERIOD_AWARD && at < span.end;) {
            struct period period = cycle_at(policy->zone, cycle, at);
            if (period.end > now)
                break;
            struct past_books *past = g_new(struct past_books, 1);
            *past = (struct past_books){allocation, period, NULL};
            g_ptr_array_add(list, past);
            at = period.end;
        }
    }
    return list;
}

/* When the hours will be gone, at the period's average rate so far; null if they will last. */
static json_t *runs_out(const struct statement *statement, const struct balance *balance, int unit)
{
    double used = balance->used.of[unit];
    double elapsed = (double)(statement->now - balance->period.start);
    if (used <= 0 || statement->now >= balance->period.end)
        return json_null();
    double at = (double)statement->now +
                fmax(0, balance->granted.of[unit] - used) / used * fmax(elapsed, 1);
    if (at < (double)balance->period.end)
        return json_string(show_instant(policy_of(statement)->zone, (time_t)at).text);
    return json_null();
}

static bool refuses(const struct allocation *allocation, const char *account)
{
    if (allocation->audit)
        return false;
    struct payer payers[TREE_DEPTH_MAX];
    int count = allocation_payers(allocation, account, payers);
    for (int i = 0; i < count; i++)
        if (payers[i].budget->awards && !payers[i].budget->awards->len)
            return true;
    return count == 0;
}

/* The enforced allocations in which the account has no part. They refuse the jobs that they cover.
 */
static json_t *refusers_to_json(const struct policy *policy, const char *account)
{
    json_t *list = json_array();
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        if (refuses(allocation, account))
            json_array_append_new(list, json_text(allocation->name));
    }
    return list;
}

/* What an account that has no allocation may use: nothing, if one that covers all jobs refuses it.
 */
static struct amounts figures_without_allocation(const struct policy *policy, const char *account)
{
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        if (refuses(allocation, account) && !allocation->selector.when &&
            !allocation->selector.unless)
            return amounts_all(0);
    }
    return amounts_all(INFINITY);
}

json_t *balance_figures_to_json(const struct balance *balance, int unit)
{
    return json_pack("{s:o, s:o, s:o, s:o}", "granted", hours_to_json(balance->granted.of[unit]),
                     "used", hours_to_json(balance->used.of[unit]), "committed",
                     hours_to_json(balance->committed.of[unit]), "available",
                     hours_to_json(balance->available.of[unit]));
}

/* An account in one allocation, which gets a balance for each of its periods in the span. */
struct subject {
    const char *account;
    const struct allocation *allocation; /* NULL for all its usage */
    const struct budget *budget;         /* NULL if the policy gives it none, or no longer does */
    bool only_above;                     /* it is listed only for the accounts under it */
    bool binds_caller;
    json_t *binds; /* the names of those accounts */
};

static void subject_clear(void *subject)
{
    json_decref(((struct subject *)subject)->binds);
}

static bool has_awards(const struct subject *subject)
{
    return subject->allocation && subject->allocation->cycle.kind == PERIOD_AWARD;
}

static void add_units(const struct statement *statement, const struct subject *subject,
                      const struct balance *balance, json_t *object)
{
    const struct units *units = &policy_of(statement)->units;
    json_t *by_key = json_object();
    for (int unit = 0; unit < units->count; unit++) {
        json_t *figures = balance_figures_to_json(balance, unit);
        json_object_set_new(figures, "carried", hours_to_json(balance->carried.of[unit]));
        json_object_set_new(figures, "borrowable", hours_to_json(balance->borrowable.of[unit]));
        json_object_set_new(figures, "runs_out", runs_out(statement, balance, unit));
        if (json_array_size(subject->binds))
            json_object_set_new(figures, "binding",
                                json_boolean(isfinite(balance->granted.of[unit]) &&
                                             !subject->budget->from_default[unit]));
        if (unit < UNITS_BUILT_IN)
            json_object_set(object, units->of[unit].key, figures);
        json_object_set_new(by_key, units->of[unit].key, figures);
    }
    json_object_set_new(object, "units", by_key);
}

/* The factors of priority that are the account's, and not one job's; only those that count. */
static json_t *factors_to_json(const struct statement *statement, const struct subject *subject)
{
    static const enum factor of_account[] = {FACTOR_ACCOUNT_FAIRSHARE, FACTOR_PACE};
    const struct context *context = statement->context;
    const struct priority_policy *priority = &context->policy->priority;
    json_t *object = json_object();
    if (context->policy->audit ||
        (priority->weights[FACTOR_ACCOUNT_FAIRSHARE] == 0 && priority->weights[FACTOR_PACE] == 0))
        return object;
    struct candidate candidate = {.shares = 1,
                                  .standing = account_standing(context, subject->account)};
    if (subject->allocation)
        standing_count(&candidate.standing, context, subject->allocation, subject->account);
    double half = half_usage(context->policy, context->cluster, priority_period(context));
    struct score score = priority_score(priority, half, &candidate);
    for (size_t i = 0; i < G_N_ELEMENTS(of_account); i++) {
        enum factor factor = of_account[i];
        /* Pace is of an allocation, and fairshare of the account that is charged. */
        bool applies = factor == FACTOR_PACE ? subject->allocation != NULL : !subject->only_above;
        if (applies && priority->weights[factor] != 0)
            json_object_set_new(object, factor_names[factor], hours_to_json(score.factors[factor]));
    }
    return object;
}

static json_t *next_award_to_json(const struct subject *subject, struct period period)
{
    const struct award *next = budget_award_from(subject->budget, period.end);
    if (!next)
        return json_null();
    GTimeZone *zone = subject->allocation->zone;
    return json_pack("{s:s, s:s}", "first_day", show_date(zone, next->period.start).text,
                     "last_day", show_date(zone, next->period.end - 1).text);
}

static const char *tense_of(struct period period, time_t now)
{
    if (period.end <= now)
        return "past";
    if (period.start > now)
        return "future";
    return "current";
}

static void add_dates(const struct statement *statement, const struct subject *subject,
                      struct period period, json_t *object)
{
    GTimeZone *zone = policy_of(statement)->zone;
    enum period_kind kind = policy_of(statement)->priority.period;
    if (subject->allocation)
        kind = subject->allocation->cycle.kind;
    g_autoptr(json_t) dates = json_pack(
        "{s:s, s:s, s:s, s:s, s:s}", "start", show_instant(zone, period.start).text, "end",
        show_instant(zone, period.end).text, "last_day", show_date(zone, period.end - 1).text,
        "period", period_kind_name(kind), "state", tense_of(period, statement->now));
    json_object_update(object, dates);
    if (has_awards(subject))
        json_object_set_new(object, "next_award", next_award_to_json(subject, period));
}

static bool is_managed(const struct statement *statement, const char *account)
{
    return g_hash_table_contains(statement->managed, account);
}

static json_t *balance_to_json(const struct statement *statement, const struct subject *subject,
                               const struct balance *balance)
{
    const struct allocation *allocation = subject->allocation;
    json_t *object = json_pack("{s:o, s:o, s:b}", "account", json_text(subject->account),
                               "allocation", json_text(allocation ? allocation->name : NULL),
                               "enforced", allocation && !allocation->audit);
    add_dates(statement, subject, balance->period, object);
    add_units(statement, subject, balance, object);
    json_object_set(object, "binds", subject->binds);
    json_object_set_new(object, "managed", json_boolean(is_managed(statement, subject->account)));
    /* What would refuse a parent's own jobs does not concern those under it. */
    json_object_set_new(object, "refused_by",
                        subject->only_above
                            ? json_array()
                            : refusers_to_json(policy_of(statement), subject->account));
    if (period_holds(balance->period, statement->now))
        json_object_set_new(object, "priority", factors_to_json(statement, subject));
    return object;
}

/* Where the figures of one period are looked up. */
struct lookup {
    const struct usage_source *source;
    const struct usage_table *table; /* NULL if it has not been read */
};

/* `allocation` may be NULL. */
static struct lookup lookup_for(const struct statement *statement,
                                const struct allocation *allocation, time_t at)
{
    for (guint i = 0; statement->past && i < statement->past->len; i++) {
        const struct past_books *past = statement->past->pdata[i];
        if (past->allocation == allocation && period_holds(past->period, at))
            return (struct lookup){&past->books->source, past->books->table};
    }
    const struct meter *meter = statement->context->meter;
    if (allocation)
        return (struct lookup){&meter->usage_source, usage_totals_table(meter->totals, allocation)};
    return (struct lookup){&meter->usage_source, meter->totals->overall};
}

static void copy_members(struct statement *statement, const struct subject *subject,
                         const struct balance *balance, GHashTable *users, json_t *object)
{
    const struct policy *policy = policy_of(statement);
    struct members_request request = {.units = &policy->units, .whole = *balance};
    /* The ledger has no record of who was a member in the past, or of their limits. */
    bool over = balance->period.end <= statement->now;
    if (!over)
        request.limits = subject->budget;
    if (subject->binds_caller)
        request.caller = statement->caller;
    if (is_managed(statement, subject->account)) {
        if (!over)
            request.roster = policy_account(policy, subject->account);
    } else if (statement->only_user || subject->only_above) {
        request.only_user = statement->caller;
    }
    g_ptr_array_add(statement->members, members_copy(&request, users, object));
}

/* Adds the balance of the period that holds `at`, and sets `end` to that period's. */
static bool add_period(struct statement *statement, const struct subject *subject, time_t at,
                       time_t *end, json_t *balances)
{
    const char *account = subject->account;
    struct lookup lookup = lookup_for(statement, subject->allocation, at);
    struct account_totals totals;
    if (!lookup.table || !usage_table_of_account(lookup.table, account, NULL, at, &totals))
        return false;
    *end = totals.period.end;
    bool over = totals.period.end <= statement->now;
    struct balance balance;
    if (!subject->allocation) {
        struct amounts figures = figures_without_allocation(policy_of(statement), account);
        balance_set(&balance, NULL, &figures, &totals, NULL);
    } else if (!subject->budget && !(over && totals.recorded)) {
        return true;
    } else if (!allocation_balance(lookup.source, subject->allocation, account, at, &balance)) {
        return false;
    }
    /* No job can start on an award that has ended, or has yet to begin. */
    if (statement->of_present && !period_holds(balance.period, statement->now))
        balance.available = amounts_all(0);
    json_t *object = balance_to_json(statement, subject, &balance);
    if (over && subject->allocation)
        json_object_set_new(object, "recorded", json_boolean(totals.recorded != NULL));
    copy_members(statement, subject, &balance, usage_table_users(lookup.table, account, at),
                 object);
    json_array_append_new(balances, object);
    return true;
}

static bool add_calendar_periods(struct statement *statement, const struct subject *subject,
                                 json_t *balances)
{
    for (time_t at = statement->span.start; at < statement->span.end;)
        if (!add_period(statement, subject, at, &at, balances))
            return false;
    return true;
}

/* The periods (struct period) of the account's awards, the earliest first. In the past, those
 * include the ones that only the ledger remembers. */
static GArray *list_awards(const struct statement *statement, const struct subject *subject,
                           const struct usage_table *table)
{
    GArray *periods = g_array_new(FALSE, FALSE, sizeof(struct period));
    const GArray *known = usage_table_periods_of(table, subject->account);
    for (guint i = 0; known && !statement->of_present && i < known->len; i++) {
        struct period period = g_array_index(known, struct account_usage, i).period;
        const struct award *own = budget_award_from(subject->budget, period.start);
        if (period.end <= statement->now || (own && own->period.start == period.start))
            g_array_append_val(periods, period);
    }
    if (periods->len || !subject->budget)
        return periods;
    const GArray *awards = subject->budget->awards;
    for (guint i = 0; i < awards->len; i++)
        g_array_append_val(periods, g_array_index(awards, struct award, i).period);
    return periods;
}

/* Those that overlap the span. With none, it is the next, or else the last. */
static bool add_awards(struct statement *statement, const struct subject *subject, json_t *balances)
{
    const struct usage_table *table = lookup_for(statement, subject->allocation, 0).table;
    if (!table)
        return false;
    g_autoptr(GArray) awards = list_awards(statement, subject, table);
    for (guint i = 0, added = 0; i < awards->len; i++) {
        struct period period = g_array_index(awards, struct period, i);
        if (period.end <= statement->span.start && i + 1 < awards->len)
            continue;
        if (!periods_overlap(period, statement->span) && (added || !subject->budget))
            break;
        if (!add_period(statement, subject, period.start, &period.end, balances))
            return false;
        added++;
    }
    return true;
}

static bool add_subject(struct statement *statement, const struct subject *subject,
                        json_t *balances)
{
    if (has_awards(subject))
        return add_awards(statement, subject, balances);
    return add_calendar_periods(statement, subject, balances);
}

static bool is_own(const struct statement *statement, const char *account)
{
    return g_ptr_array_find_with_equal_func((GPtrArray *)statement->own, account, g_str_equal,
                                            NULL);
}

static struct subject *open_subject(GArray *subjects, const struct allocation *allocation,
                                    const struct payer *payer)
{
    for (guint i = 0; i < subjects->len; i++) {
        struct subject *subject = &g_array_index(subjects, struct subject, i);
        if (subject->allocation == allocation && !strcmp(subject->account, payer->account))
            return subject;
    }
    struct subject subject = {payer->account, allocation, payer->budget, .only_above = true,
                              .binds = json_array()};
    g_array_append_val(subjects, subject);
    return &g_array_index(subjects, struct subject, subjects->len - 1);
}

static void list_those_above(const struct statement *statement, const char *account,
                             const struct allocation *allocation, GArray *subjects)
{
    const struct budget *above = allocation_budget_above(allocation, account);
    for (; above; above = above->above) {
        struct subject *subject =
            open_subject(subjects, allocation, &(struct payer){above->account, above});
        json_array_append_new(subject->binds, json_text(account));
        if (is_own(statement, account))
            subject->binds_caller = true;
    }
}

/* Each account has a subject for each allocation, and a last one for all its usage. After all of
 * those come the accounts above them. */
static GArray *list_subjects(const struct statement *statement, const GPtrArray *accounts)
{
    const GPtrArray *allocations = policy_of(statement)->allocations;
    GArray *subjects = g_array_new(FALSE, FALSE, sizeof(struct subject));
    g_array_set_clear_func(subjects, subject_clear);
    for (guint a = 0; a < accounts->len; a++) {
        for (guint i = 0; i <= allocations->len; i++) {
            struct subject subject = {.account = accounts->pdata[a],
                                      .binds_caller = is_own(statement, accounts->pdata[a]),
                                      .binds = json_array()};
            if (i < allocations->len) {
                subject.allocation = allocations->pdata[i];
                subject.budget = allocation_budget(subject.allocation, subject.account);
            }
            g_array_append_val(subjects, subject);
        }
    }
    for (guint a = 0; a < accounts->len; a++)
        for (guint i = 0; i < allocations->len; i++)
            list_those_above(statement, accounts->pdata[a], allocations->pdata[i], subjects);
    return subjects;
}

bool statement_add(struct statement *statement, const GPtrArray *accounts, json_t *balances)
{
    if (!statement->members)
        statement->members = g_ptr_array_new_with_free_func(members_destroy);
    g_autoptr(GArray) subjects = list_subjects(statement, accounts);
    size_t before_account = json_array_size(balances);
    for (guint i = 0; i < subjects->len; i++) {
        const struct subject *subject = &g_array_index(subjects, struct subject, i);
        bool wanted = subject->budget || !statement->of_present;
        if (!subject->allocation)
            wanted = json_array_size(balances) == before_account;
        if (wanted && !add_subject(statement, subject, balances))
            return false;
        if (!subject->allocation)
            before_account = json_array_size(balances);
    }
    return true;
}

void statement_finish(struct statement *statement)
{
    for (guint i = 0; statement->members && i < statement->members->len; i++)
        members_write(statement->members->pdata[i]);
    g_clear_pointer(&statement->members, g_ptr_array_unref);
}
