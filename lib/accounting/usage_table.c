/* What each account and user has used and committed, in the runs that one selector matches. */
#include "lib/accounting/usage_table.h"

#include <string.h>

struct account_entry {
    GArray *periods;     /* of struct account_usage, made as they are needed */
    int64_t commitments; /* how many runs have committed something */
};

struct user_usage {
    time_t period_start;
    struct usage seconds;
};

struct usage_table {
    struct policy *policy; /* keeps the selector alive */
    const struct selector *selector;
    enum period_kind kind;
    GArray *periods; /* of struct period; working one out takes far longer than finding it here */
    bool keeps_all_periods, keeps_charges;
    GHashTable *accounts; /* name -> struct account_entry */
    GHashTable *users;    /* name -> GArray of struct user_usage */
};

static const struct selector every_run = {.key = ""};

static void account_usage_clear(void *data)
{
    struct account_usage *usage = data;
    g_clear_pointer(&usage->users, g_hash_table_unref);
    g_clear_pointer(&usage->charges, g_array_unref);
}

static void account_entry_destroy(void *data)
{
    struct account_entry *entry = data;
    g_array_unref(entry->periods);
    g_free(entry);
}

struct usage_table *usage_table_create(const struct policy *policy, const struct selector *selector,
                                       enum period_kind kind, time_t at)
{
    if (!selector)
        selector = &every_run;
    struct usage_table *table = g_new(struct usage_table, 1);
    *table = (struct usage_table){
        .policy = policy_ref(policy),
        .selector = selector,
        .kind = kind,
        .periods = g_array_sized_new(FALSE, FALSE, sizeof(struct period), TABLE_PERIODS),
        .accounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, account_entry_destroy),
        .users =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
    };
    while (table->periods->len < TABLE_PERIODS) {
        struct period period = period_at(policy->zone, kind, at);
        g_array_append_val(table->periods, period);
        at = period.end;
    }
    return table;
}

void usage_table_destroy(struct usage_table *table)
{
    if (!table)
        return;
    policy_unref(table->policy);
    g_array_unref(table->periods);
    g_hash_table_unref(table->accounts);
    g_hash_table_unref(table->users);
    g_free(table);
}

void usage_table_keep_all_periods(struct usage_table *table)
{
    table->keeps_all_periods = true;
    g_array_set_size(table->periods, 0);
}

void usage_table_keep_charges(struct usage_table *table)
{
    table->keeps_charges = true;
}

static struct period nth_period(const struct usage_table *table, guint index)
{
    return g_array_index(table->periods, struct period, index);
}

bool usage_table_is(const struct usage_table *table, GTimeZone *zone,
                    const struct selector *selector, enum period_kind kind)
{
    if (!selector)
        selector = &every_run;
    if (table->kind != kind || strcmp(table->selector->key, selector->key) != 0)
        return false;
    /* Two zones may agree in winter and not in summer. */
    for (guint i = 0; zone != table->policy->zone && i < table->periods->len; i++) {
        struct period own = nth_period(table, i);
        struct period other = period_at(zone, kind, own.start);
        if (other.start != own.start || other.end != own.end)
            return false;
    }
    return true;
}

bool usage_table_is_current(const struct usage_table *table, time_t now)
{
    return period_holds(nth_period(table, 0), now);
}

bool usage_table_period(const struct usage_table *table, time_t at, struct period *period)
{
    for (guint i = 0; i < table->periods->len; i++) {
        if (period_holds(nth_period(table, i), at)) {
            *period = nth_period(table, i);
            return true;
        }
    }
    if (!table->keeps_all_periods)
        return false;
    *period = period_at(table->policy->zone, table->kind, at);
    g_array_append_val(table->periods, *period);
    return true;
}

/* Finds the first of the table's periods that ends after `at`. */
static bool period_from(const struct usage_table *table, time_t at, struct period *period)
{
    if (!table->keeps_all_periods)
        at = MAX(at, nth_period(table, 0).start);
    return usage_table_period(table, at, period);
}

/* `entry` may be NULL. */
static struct account_usage *find_account_usage(const struct account_entry *entry, time_t at)
{
    for (guint i = 0; entry && i < entry->periods->len; i++) {
        struct account_usage *usage = &g_array_index(entry->periods, struct account_usage, i);
        if (period_holds(usage->period, at))
            return usage;
    }
    return NULL;
}

static struct account_entry *open_account(struct usage_table *table, const char *account)
{
    struct account_entry *entry = g_hash_table_lookup(table->accounts, account);
    if (entry)
        return entry;
    entry = g_new0(struct account_entry, 1);
    entry->periods = g_array_new(FALSE, FALSE, sizeof(struct account_usage));
    g_array_set_clear_func(entry->periods, account_usage_clear);
    g_hash_table_insert(table->accounts, g_strdup(account), entry);
    return entry;
}

static struct account_usage *open_account_usage(struct account_entry *entry, struct period period)
{
    if (!find_account_usage(entry, period.start))
        g_array_append_vals(entry->periods, &(struct account_usage){.period = period}, 1);
    return find_account_usage(entry, period.start);
}

/* `periods` may be NULL. */
static struct usage *find_user_usage(const GArray *periods, struct period period)
{
    for (guint i = 0; periods && i < periods->len; i++) {
        struct user_usage *usage = &g_array_index(periods, struct user_usage, i);
        if (usage->period_start == period.start)
            return &usage->seconds;
    }
    return NULL;
}

static void add_to_user(struct usage_table *table, struct period period, const char *user,
                        const struct amounts *seconds, int64_t jobs)
{
    GArray *periods = g_hash_table_lookup(table->users, user);
    if (!periods) {
        periods = g_array_new(FALSE, FALSE, sizeof(struct user_usage));
        g_hash_table_insert(table->users, g_strdup(user), periods);
    }
    if (!find_user_usage(periods, period))
        g_array_append_vals(periods, &(struct user_usage){.period_start = period.start}, 1);
    struct usage *usage = find_user_usage(periods, period);
    amounts_add(&usage->used, seconds, 1);
    usage->jobs += jobs;
}

static struct account_usage *add_to_account(struct usage_table *table, struct period period,
                                            const char *account, const char *user,
                                            const struct amounts *seconds)
{
    struct account_usage *usage = open_account_usage(open_account(table, account), period);
    amounts_add(&usage->used, seconds, 1);
    if (!usage->users)
        usage->users = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct amounts *own = g_hash_table_lookup(usage->users, user);
    if (!own) {
        own = g_new0(struct amounts, 1);
        g_hash_table_insert(usage->users, g_strdup(user), own);
    }
    amounts_add(own, seconds, 1);
    return usage;
}

bool usage_table_load(struct usage_table *table, struct ledger *ledger, int periods, GError **error)
{
    for (int index = 0; index < periods; index++) {
        struct period period = nth_period(table, index);
        g_autoptr(GPtrArray) totals = ledger_totals(ledger, table->selector, period, error);
        if (!totals)
            return false;
        for (guint i = 0; i < totals->len; i++) {
            const struct ledger_total *total = totals->pdata[i];
            add_to_user(table, period, total->user, &total->seconds, total->jobs);
            add_to_account(table, period, total->account, total->user, &total->seconds);
        }
    }
    return true;
}

static void keep_charge(struct account_usage *usage, const struct amounts *price,
                        struct period part)
{
    struct charge charge = {.from = (uint32_t)(part.start - usage->period.start),
                            .to = (uint32_t)(part.end - usage->period.start)};
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        charge.per_hour[unit] = (float)price->of[unit];
    if (!usage->charges)
        usage->charges = g_array_new(FALSE, FALSE, sizeof(struct charge));
    g_array_append_val(usage->charges, charge);
}

void usage_table_charge(struct usage_table *table, const struct job_facts *facts,
                        const struct amounts *price, time_t from, time_t to, bool new_job)
{
    if (!selector_matches(table->selector, facts))
        return;
    struct period period;
    for (time_t at = from; at <= to && period_from(table, at, &period); at = period.end) {
        struct period part = {MAX(from, period.start), MIN(to, period.end)};
        bool started = new_job && period_holds(period, from);
        if (part.end <= part.start && !started)
            continue;
        struct amounts seconds = {0};
        amounts_add(&seconds, price, (double)(part.end - part.start));
        add_to_user(table, period, facts->user, &seconds, started);
        /* A past job's account may not be known. */
        if (!facts->account)
            continue;
        struct account_usage *usage =
            add_to_account(table, period, facts->account, facts->user, &seconds);
        if (table->keeps_charges)
            keep_charge(usage, price, part);
    }
}

void usage_table_commit(struct usage_table *table, const struct job_facts *facts,
                        const struct amounts *price, time_t from, time_t to, int sign)
{
    if (!selector_matches(table->selector, facts))
        return;
    struct account_entry *entry = open_account(table, facts->account);
    struct period period;
    for (time_t at = from; at < to && period_from(table, at, &period); at = period.end) {
        time_t seconds = MIN(to, period.end) - MAX(from, period.start);
        if (seconds > 0)
            amounts_add(&open_account_usage(entry, period)->committed, price,
                        sign * (double)seconds);
    }
    entry->commitments += sign;
    /* Fractional prices leave rounding errors behind. */
    for (guint i = 0; !entry->commitments && i < entry->periods->len; i++)
        g_array_index(entry->periods, struct account_usage, i).committed = (struct amounts){0};
}

static struct amounts in_hours(const struct amounts *seconds)
{
    struct amounts hours;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        hours.of[unit] = MAX(0, seconds->of[unit]) / 3600;
    return hours;
}

bool usage_table_of_account(const struct usage_table *table, const char *account, time_t at,
                            struct account_totals *totals)
{
    *totals = (struct account_totals){0};
    if (!usage_table_period(table, at, &totals->period))
        return false;
    const struct account_usage *usage = NULL;
    if (account)
        usage = find_account_usage(g_hash_table_lookup(table->accounts, account), at);
    if (usage) {
        totals->used = in_hours(&usage->used);
        totals->committed = in_hours(&usage->committed);
    }
    return true;
}

bool usage_table_of_user(const struct usage_table *table, const char *user, time_t at,
                         struct usage *usage)
{
    *usage = (struct usage){0};
    struct period period;
    if (!usage_table_period(table, at, &period))
        return false;
    const struct usage *seconds = find_user_usage(g_hash_table_lookup(table->users, user), period);
    if (seconds)
        *usage = (struct usage){in_hours(&seconds->used), seconds->jobs};
    return true;
}

GHashTable *usage_table_users(const struct usage_table *table, const char *account, time_t at)
{
    const struct account_usage *usage =
        find_account_usage(g_hash_table_lookup(table->accounts, account), at);
    if (!usage)
        return NULL;
    return usage->users;
}

GList *usage_table_accounts(const struct usage_table *table)
{
    return g_hash_table_get_keys(table->accounts);
}

const GArray *usage_table_periods_of(const struct usage_table *table, const char *account)
{
    const struct account_entry *entry = g_hash_table_lookup(table->accounts, account);
    return entry->periods;
}
