/* Adds a run's use and commitments to a usage table: to its account, to each account above that
 * has an entry, and within those to its user. */
#include "lib/accounting/table_parts.h"

/* Finds the first of the table's calendar periods that ends after `at`. */
static bool period_from(const struct usage_table *table, time_t at, struct period *period)
{
    if (!table->keeps_all_periods)
        at = MAX(at, table_period(table, 0).start);
    return usage_table_period(table, at, period);
}

/* A run stays with its award past the end, unless the next one follows on. */
static struct account_usage *award_from(struct account_entry *entry, time_t start, time_t at,
                                        struct period *charged)
{
    guint index = entry_award_from(entry, start);
    if (index == entry->periods->len)
        return NULL;
    struct account_usage *usage = &g_array_index(entry->periods, struct account_usage, index);
    for (; index + 1 < entry->periods->len; index++, usage++) {
        if (usage[1].period.start != usage->period.end)
            break;
        if (at < usage->period.end) {
            *charged = usage->period;
            return usage;
        }
    }
    *charged = (struct period){usage->period.start, INT64_MAX};
    return usage;
}

/* Takes the next `part` off the front of `rest`, for a run that began at `start`, and returns the
 * figures to which that part is charged. NULL if none is left. */
static struct account_usage *next_part(const struct usage_table *table, struct account_entry *entry,
                                       time_t start, struct period *rest, struct period *part)
{
    if (rest->start >= rest->end)
        return NULL;
    struct account_usage *usage = NULL;
    struct period charged = {0};
    if (table_has_awards(table))
        usage = award_from(entry, start, rest->start, &charged);
    else if (period_from(table, rest->start, &charged) && charged.start < rest->end)
        usage = entry_open_period(entry, charged);
    if (!usage || charged.start >= rest->end)
        return NULL;
    *part = (struct period){MAX(rest->start, charged.start), MIN(rest->end, charged.end)};
    rest->start = part->end;
    return usage;
}

const struct charge *account_usage_charge(const struct account_usage *usage, guint index)
{
    size_t size = g_array_get_element_size(usage->charges);
    return (const struct charge *)(const void *)(usage->charges->data + index * size);
}

static void keep_charge(struct account_usage *usage, const char *user, int units,
                        const struct amounts *per_hour, struct period part)
{
    if (!usage->charges)
        usage->charges =
            g_array_new(FALSE, FALSE, (guint)(sizeof(struct charge) + sizeof(float) * units));
    g_array_set_size(usage->charges, usage->charges->len + 1);
    struct charge *charge = (struct charge *)account_usage_charge(usage, usage->charges->len - 1);
    charge->user = g_quark_from_string(user);
    charge->from = (uint32_t)(part.start - usage->period.start);
    charge->to = (uint32_t)(part.end - usage->period.start);
    for (int unit = 0; unit < units; unit++)
        charge->per_hour[unit] = (float)per_hour->of[unit];
}

/* A run on its way from its own account up through those above it. */
struct posting {
    struct usage_table *table;
    const char *user;
    time_t start;
    const struct price *whole_price;
    const char *account;        /* NULL after the last */
    const struct budget *above; /* the next */
    struct price price;         /* in the units that count for `account` */
};

static struct posting posting_start(struct usage_table *table, const char *account,
                                    const char *user, const struct price *price, time_t start)
{
    struct posting posting = {table, user, start, price, account, NULL, *price};
    if (table->allocation)
        posting.above = allocation_budget_above(table->allocation, account);
    return posting;
}

static void posting_go_up(struct posting *posting)
{
    const struct budget *budget = posting->above;
    posting->account = NULL;
    if (!budget)
        return;
    posting->account = budget->account;
    posting->above = budget->above;
    posting->price = *posting->whole_price;
    for (int unit = 0; unit < UNITS_MAX; unit++)
        if (budget->from_default[unit])
            posting->price.per_hour.of[unit] = 0;
}

static void note_charged_account(const struct posting *posting)
{
    GHashTable *accounts = g_hash_table_lookup(posting->table->charged, posting->user);
    if (!accounts) {
        accounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_hash_table_insert(posting->table->charged, g_strdup(posting->user), accounts);
    }
    g_hash_table_add(accounts, g_strdup(posting->account));
}

static struct member_usage *open_member(const struct posting *posting, struct account_usage *usage)
{
    if (!usage->users)
        usage->users = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct member_usage *own = g_hash_table_lookup(usage->users, posting->user);
    if (own)
        return own;
    own = g_new0(struct member_usage, 1);
    g_hash_table_insert(usage->users, g_strdup(posting->user), own);
    if (!*posting->table->selector->key)
        note_charged_account(posting);
    return own;
}

static void post_use(const struct posting *posting, struct period rest)
{
    struct usage_table *table = posting->table;
    const struct amounts *per_hour = &posting->price.per_hour;
    struct account_entry *entry = table_open_account(table, posting->account);
    struct account_usage *usage;
    for (struct period part; (usage = next_part(table, entry, posting->start, &rest, &part));) {
        double seconds = (double)(part.end - part.start);
        amounts_add(&usage->used, per_hour, seconds);
        if (!table->only_accounts)
            amounts_add(&open_member(posting, usage)->used, per_hour, seconds);
        if (table->keeps_charges)
            keep_charge(usage, posting->user, table->policy->units.count, per_hour, part);
    }
}

static void add_use(struct posting posting, struct period rest, int64_t jobs)
{
    struct usage_table *table = posting.table;
    table->earliest_charge = MIN(table->earliest_charge, rest.start);
    struct period period;
    bool by_user = !table_has_awards(table) && !table->only_accounts;
    for (time_t at = rest.start; by_user && at < rest.end; at = period.end) {
        if (!period_from(table, at, &period) || period.start >= rest.end)
            break;
        struct usage *usage = table_open_user(table, posting.user, period);
        amounts_add(&usage->used, &posting.price.per_hour,
                    (double)(MIN(rest.end, period.end) - MAX(at, period.start)));
        if (period_holds(period, rest.start))
            usage->jobs += jobs;
    }
    /* A past job's account may not be known. */
    for (; posting.account; posting_go_up(&posting))
        post_use(&posting, rest);
}

void table_add_total(struct usage_table *table, const struct ledger_total *total, time_t start,
                     time_t since)
{
    struct price price = {.per_hour = total->seconds};
    add_use(posting_start(table, total->account, total->user, &price, start),
            (struct period){since, since + 1}, total->jobs);
}

void usage_table_charge(struct usage_table *table, const struct charged_run *run, time_t from,
                        time_t to, bool new_job)
{
    static const struct price nothing;
    const struct job_facts *facts = run->facts;
    if ((from >= to && !new_job) || !selector_matches(table->selector, facts))
        return;
    const struct price *price = run->price;
    /* A run of no seconds counts as a job, and as one of its account's. */
    if (from >= to)
        price = &nothing;
    add_use(posting_start(table, facts->account, facts->user, price, run->start),
            (struct period){from, MAX(to, from + 1)}, new_job);
}

static bool has_minimum_above(const struct price *price, int64_t seconds)
{
    for (int unit = UNITS_BUILT_IN; unit < UNITS_MAX; unit++)
        if (price->minimum[unit] > seconds)
            return true;
    return false;
}

void usage_table_top_up(struct usage_table *table, const struct charged_run *run, int64_t seconds)
{
    if (!has_minimum_above(run->price, seconds))
        return;
    struct price price = {.per_hour = price_top_up(run->price, seconds)};
    usage_table_charge(table, &(struct charged_run){run->facts, &price, run->start}, run->start,
                       run->start + 1, false);
}

static void commit_to(const struct posting *posting, struct account_usage *usage,
                      const struct amounts *amounts, double times)
{
    amounts_add(&usage->committed, amounts, times);
    amounts_add(&open_member(posting, usage)->committed, amounts, times);
}

/* Fractional prices leave rounding errors behind. Those of members are too small to show. */
static void clear_commitments(struct account_entry *entry, guint first)
{
    for (guint i = first; i < entry->periods->len; i++)
        g_array_index(entry->periods, struct account_usage, i).committed = (struct amounts){0};
}

static void post_commitment(const struct posting *posting, int64_t seconds, struct period rest,
                            int sign)
{
    struct usage_table *table = posting->table;
    time_t start = posting->start;
    struct account_entry *entry = table_open_account(table, posting->account);
    struct account_usage *usage;
    struct period part;
    while ((usage = next_part(table, entry, start, &rest, &part))) {
        commit_to(posting, usage, &posting->price.per_hour, sign * (double)(part.end - part.start));
        if (usage->period.start <= start)
            seconds += part.end - part.start;
    }
    /* The run may end as its first period does, and that period then pays the minimum. */
    rest = (struct period){start, start + 1};
    if (has_minimum_above(&posting->price, seconds) &&
        (usage = next_part(table, entry, start, &rest, &part))) {
        struct amounts top_up = price_top_up(&posting->price, seconds);
        commit_to(posting, usage, &top_up, sign);
    }
    entry->commitments += sign;
    if (!entry->commitments)
        clear_commitments(entry, table_has_awards(table) ? entry_award_from(entry, start) : 0);
}

void usage_table_commit(struct usage_table *table, const struct charged_run *run, int64_t seconds,
                        struct period ahead, int sign)
{
    const struct job_facts *facts = run->facts;
    if (!selector_matches(table->selector, facts))
        return;
    struct posting posting =
        posting_start(table, facts->account, facts->user, run->price, run->start);
    for (; posting.account; posting_go_up(&posting))
        post_commitment(&posting, seconds, ahead, sign);
}
