/* Makes a usage table, and answers questions from it. */
#include <string.h>

#include "lib/accounting/table_parts.h"
#include "lib/ledger/figures.h"
#include "lib/util/text.h"

static const struct selector every_run = {.key = ""};

static void account_usage_clear(void *data)
{
    struct account_usage *usage = data;
    g_clear_pointer(&usage->recorded, g_free);
    g_clear_pointer(&usage->users, g_hash_table_unref);
    g_clear_pointer(&usage->charges, g_array_unref);
}

static void account_entry_destroy(void *data)
{
    struct account_entry *entry = data;
    g_array_unref(entry->periods);
    g_free(entry);
}

static const struct selector *selector_of(const struct allocation *allocation)
{
    if (!allocation)
        return &every_run;
    return &allocation->selector;
}

static struct cycle cycle_of(const struct policy *policy, const struct allocation *allocation)
{
    if (!allocation)
        return (struct cycle){.kind = policy->priority.period};
    return allocation->cycle;
}

static const char *layout_of(const struct allocation *allocation)
{
    if (!allocation)
        return "";
    return allocation->layout;
}

static struct usage_table *create_without_periods(const struct policy *policy,
                                                  const struct allocation *allocation)
{
    struct usage_table *table = g_new(struct usage_table, 1);
    *table = (struct usage_table){
        .policy = policy_ref(policy),
        .allocation = allocation,
        .selector = selector_of(allocation),
        .cycle = cycle_of(policy, allocation),
        .periods = g_array_new(FALSE, FALSE, sizeof(struct period)),
        .earliest_charge = INSTANT_MAX,
        .accounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, account_entry_destroy),
        .users =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
        .charged = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                         (GDestroyNotify)g_hash_table_unref),
    };
    return table;
}

struct usage_table *usage_table_create(const struct policy *policy,
                                       const struct allocation *allocation, time_t at)
{
    struct usage_table *table = create_without_periods(policy, allocation);
    if (table_has_awards(table))
        return table;
    at = cycle_at(policy->zone, table->cycle, at).start;
    if (allocation && allocation_carries(allocation)) {
        table->present = 1;
        at--;
    }
    while (table->periods->len < table->present + TABLE_PERIODS) {
        struct period period = cycle_at(policy->zone, table->cycle, at);
        g_array_append_val(table->periods, period);
        at = period.end;
    }
    return table;
}

struct usage_table *table_of_one_period(const struct usage_table *model, struct period period)
{
    struct usage_table *table = create_without_periods(model->policy, model->allocation);
    g_array_append_val(table->periods, period);
    table->only_accounts = true;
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
    g_hash_table_unref(table->charged);
    g_clear_pointer(&table->openings, g_hash_table_unref);
    g_clear_pointer(&table->recorded, g_hash_table_unref);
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

bool usage_table_is(const struct usage_table *table, const struct policy *policy,
                    const struct allocation *allocation)
{
    struct cycle cycle = cycle_of(policy, allocation);
    if (table->cycle.kind != cycle.kind ||
        strcmp(table->selector->key, selector_of(allocation)->key) != 0 ||
        strcmp(layout_of(table->allocation), layout_of(allocation)) != 0 ||
        !units_alike(&table->policy->units, &policy->units))
        return false;
    if (policy->zone == table->policy->zone && cycle.months == table->cycle.months &&
        cycle.days == table->cycle.days)
        return true;
    /* Two zones may agree in winter and not in summer. */
    for (guint i = 0; i < table->periods->len; i++) {
        struct period own = table_period(table, i);
        struct period other = cycle_at(policy->zone, cycle, own.start);
        if (other.start != own.start || other.end != own.end)
            return false;
    }
    return table->periods->len > 0 || table_has_awards(table);
}

bool usage_table_is_current(const struct usage_table *table, time_t now)
{
    return table_has_awards(table) || period_holds(table_period(table, table->present), now);
}

bool usage_table_period(const struct usage_table *table, time_t at, struct period *period)
{
    for (guint i = 0; i < table->periods->len; i++) {
        if (period_holds(table_period(table, i), at)) {
            *period = table_period(table, i);
            return true;
        }
    }
    if (!table->keeps_all_periods || table_has_awards(table))
        return false;
    *period = cycle_at(table->policy->zone, table->cycle, at);
    g_array_append_val(table->periods, *period);
    return true;
}

guint entry_award_from(const struct account_entry *entry, time_t at)
{
    guint low = 0;
    guint high = entry->periods->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(entry->periods, struct account_usage, middle).period.end <= at)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* `entry` may be NULL. */
static struct account_usage *entry_find(const struct account_entry *entry, guint first, time_t at)
{
    for (guint i = first; entry && i < entry->periods->len; i++) {
        struct account_usage *usage = &g_array_index(entry->periods, struct account_usage, i);
        if (period_holds(usage->period, at))
            return usage;
    }
    return NULL;
}

static const struct account_usage *find_account_usage(const struct usage_table *table,
                                                      const char *account, time_t at)
{
    if (!account)
        return NULL;
    const struct account_entry *entry = g_hash_table_lookup(table->accounts, account);
    if (entry && table_has_awards(table))
        return entry_find(entry, entry_award_from(entry, at), at);
    return entry_find(entry, 0, at);
}

struct account_entry *table_open_account(struct usage_table *table, const char *account)
{
    struct account_entry *entry = g_hash_table_lookup(table->accounts, account);
    if (entry)
        return entry;
    entry = g_new0(struct account_entry, 1);
    entry->periods = g_array_new(FALSE, FALSE, sizeof(struct account_usage));
    g_array_set_clear_func(entry->periods, account_usage_clear);
    g_hash_table_insert(table->accounts, g_strdup(account), entry);
    const struct budget *budget = NULL;
    if (table_has_awards(table))
        budget = allocation_budget(table->allocation, account);
    for (guint i = 0; budget && i < budget->awards->len; i++) {
        struct period period = g_array_index(budget->awards, struct award, i).period;
        g_array_append_vals(entry->periods, &(struct account_usage){.period = period}, 1);
    }
    return entry;
}

struct account_usage *entry_open_period(struct account_entry *entry, struct period period)
{
    struct account_usage *usage = entry_find(entry, 0, period.start);
    if (usage)
        return usage;
    g_array_append_vals(entry->periods, &(struct account_usage){.period = period}, 1);
    return &g_array_index(entry->periods, struct account_usage, entry->periods->len - 1);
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

struct usage *table_open_user(struct usage_table *table, const char *user, struct period period)
{
    GArray *periods = g_hash_table_lookup(table->users, user);
    if (!periods) {
        periods = g_array_new(FALSE, FALSE, sizeof(struct user_usage));
        g_hash_table_insert(table->users, g_strdup(user), periods);
    }
    if (!find_user_usage(periods, period))
        g_array_append_vals(periods, &(struct user_usage){.period_start = period.start}, 1);
    return find_user_usage(periods, period);
}

static void set_hours(const struct usage_table *table, const struct amounts *seconds,
                      struct amounts *hours)
{
    for (int unit = 0; unit < table->policy->units.count; unit++)
        hours->of[unit] = MAX(0, seconds->of[unit]) / 3600;
}

static const struct opening *find_opening(const struct usage_table *table, const char *account)
{
    const struct opening *own = g_hash_table_lookup(table->openings, or_empty(account));
    if (own)
        return own;
    return g_hash_table_lookup(table->openings, ANY_ACCOUNT);
}

static const struct amounts *recorded_figures(const struct usage_table *table, const char *account,
                                              const struct account_usage *usage, time_t start)
{
    static const struct amounts nothing;
    if (table->openings && start == table_period(table, 0).start) {
        const struct opening *opening = find_opening(table, account);
        if (!opening)
            return &nothing;
        return &opening->figures;
    }
    if (usage && usage->recorded)
        return usage->recorded;
    /* An account's own award may begin on the same day as one of the default's, and outlast it. */
    if (table_has_awards(table) && account &&
        g_hash_table_contains(table->allocation->accounts, account))
        return NULL;
    if (table->recorded)
        return g_hash_table_lookup(table->recorded, GSIZE_TO_POINTER(start));
    return NULL;
}

bool usage_table_of_account(const struct usage_table *table, const char *account,
                            const char *member, time_t at, struct account_totals *totals)
{
    *totals = (struct account_totals){0};
    const struct account_usage *usage = find_account_usage(table, account, at);
    if (usage) {
        totals->period = usage->period;
    } else if (table_has_awards(table)) {
        if (!allocation_period(table->allocation, account, at, &totals->period))
            return false;
    } else if (!usage_table_period(table, at, &totals->period)) {
        return false;
    }
    totals->recorded = recorded_figures(table, account, usage, totals->period.start);
    if (usage && !member) {
        set_hours(table, &usage->used, &totals->used);
        set_hours(table, &usage->committed, &totals->committed);
    }
    const struct member_usage *own = NULL;
    if (usage && member && usage->users)
        own = g_hash_table_lookup(usage->users, member);
    if (own) {
        set_hours(table, &own->used, &totals->used);
        set_hours(table, &own->committed, &totals->committed);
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
    if (seconds) {
        set_hours(table, &seconds->used, &usage->used);
        usage->jobs = seconds->jobs;
    }
    return true;
}

time_t usage_table_opening(const struct usage_table *table, const char *account, time_t at,
                           const struct carry **carry)
{
    *carry = NULL;
    if (table->keeps_all_periods)
        return MIN(table->earliest_charge, at);
    if (!table->openings)
        return MIN(table_period(table, table->present).start, at);
    const struct opening *opening = find_opening(table, account);
    if (opening)
        *carry = &opening->carry;
    return table_period(table, 0).start;
}

GHashTable *usage_table_users(const struct usage_table *table, const char *account, time_t at)
{
    const struct account_usage *usage = find_account_usage(table, account, at);
    if (!usage)
        return NULL;
    return usage->users;
}

GList *usage_table_accounts_of(const struct usage_table *table, const char *user)
{
    GHashTable *accounts = g_hash_table_lookup(table->charged, user);
    if (!accounts)
        return NULL;
    return g_hash_table_get_keys(accounts);
}

GList *usage_table_accounts(const struct usage_table *table)
{
    return g_hash_table_get_keys(table->accounts);
}

const GArray *usage_table_periods_of(const struct usage_table *table, const char *account)
{
    const struct account_entry *entry = g_hash_table_lookup(table->accounts, account);
    if (!entry)
        return NULL;
    return entry->periods;
}
