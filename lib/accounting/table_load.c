/* Fills a usage table from the ledger: its totals, and the figures of periods that are over. */
#include <stdlib.h>
#include <string.h>

#include "lib/accounting/table_parts.h"
#include "lib/ledger/figures.h"

static struct amounts *amounts_copy(const struct amounts *amounts)
{
    struct amounts *copy = g_new(struct amounts, 1);
    *copy = *amounts;
    return copy;
}

bool table_load_period(struct usage_table *table, struct ledger *ledger, struct period period,
                       GError **error)
{
    g_autoptr(GPtrArray) totals = ledger_totals(ledger, table->selector, period, error);
    for (guint i = 0; totals && i < totals->len; i++)
        table_add_total(table, totals->pdata[i], period.start, period.start);
    return totals != NULL;
}

bool table_period_of_figure(const struct usage_table *table, struct period recorded,
                            struct period *period)
{
    *period = cycle_at(table->policy->zone, table->cycle, recorded.start + ZONES_APART_MAX);
    return periods_alike(*period, recorded);
}

struct figure_reader {
    struct usage_table *table;
    time_t now;
    struct period recorded, period; /* those of the last figure, as the next has the same */
    bool fits;
};

static void keep_calendar_figure(const struct ledger_figure *figure, void *user_data)
{
    struct figure_reader *reader = user_data;
    struct usage_table *table = reader->table;
    if (memcmp(&reader->recorded, &figure->period, sizeof figure->period) != 0) {
        reader->recorded = figure->period;
        reader->fits = table_period_of_figure(table, figure->period, &reader->period) &&
                       reader->period.start == table_period(table, table->present).start;
    }
    if (!reader->fits)
        return;
    if (!strcmp(figure->account, ANY_ACCOUNT)) {
        g_hash_table_insert(table->recorded, GSIZE_TO_POINTER(reader->period.start),
                            amounts_copy(&figure->figures));
        return;
    }
    struct account_usage *usage =
        entry_open_period(table_open_account(table, figure->account), reader->period);
    g_free(usage->recorded);
    usage->recorded = amounts_copy(&figure->figures);
}

static bool load_calendar(struct usage_table *table, struct ledger *ledger,
                          const struct grants *grants, time_t now, int periods, GError **error)
{
    for (guint i = 0; i < table->present + (guint)periods; i++)
        if (!table_load_period(table, ledger, table_period(table, i), error))
            return false;
    if (table->present && !table_load_openings(table, ledger, grants, error))
        return false;
    struct period period = table_period(table, table->present);
    if (!table->allocation || period.end > now)
        return true;
    table->recorded = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return ledger_figures(ledger, table->allocation, period, keep_calendar_figure,
                          &(struct figure_reader){.table = table}, error);
}

static void keep_default_award(const struct ledger_figure *figure,
                               const struct figure_reader *reader)
{
    struct usage_table *table = reader->table;
    const struct award *award = budget_award_on_record(table->allocation->fallback, figure->period);
    struct period period = figure->period;
    if (award)
        period = award->period;
    void *key = GSIZE_TO_POINTER(period.start);
    if (period.end <= reader->now &&
        (period.start == figure->period.start || !g_hash_table_contains(table->recorded, key)))
        g_hash_table_insert(table->recorded, key, amounts_copy(&figure->figures));
}

/* An award keeps the dates that the policy gives it, and once it is over, the figures that it had.
 * Of several records, that with its present start holds. An award that the policy no longer has is
 * kept for reports: no job can start on it. */
static void keep_award(const struct ledger_figure *figure, void *user_data)
{
    const struct figure_reader *reader = user_data;
    struct usage_table *table = reader->table;
    if (!strcmp(figure->account, ANY_ACCOUNT)) {
        keep_default_award(figure, reader);
        return;
    }
    const struct award *award = budget_award_on_record(
        allocation_budget(table->allocation, figure->account), figure->period);
    struct account_entry *entry = table_open_account(table, figure->account);
    guint index = entry_award_from(entry, award ? award->period.start : figure->period.start);
    struct account_usage *usage = NULL;
    if (index < entry->periods->len)
        usage = &g_array_index(entry->periods, struct account_usage, index);
    if (!usage || !periods_overlap(usage->period, figure->period)) {
        struct account_usage closed = {figure->period, .recorded = amounts_copy(&figure->figures)};
        g_array_insert_val(entry->periods, index, closed);
    } else if (usage->period.end <= reader->now &&
               (usage->period.start == figure->period.start || (award && !usage->recorded))) {
        g_free(usage->recorded);
        usage->recorded = amounts_copy(&figure->figures);
    }
}

struct cut_finder {
    struct usage_table *table;
    GHashTable *cuts; /* account -> GArray of time_t */
};

static void add_cuts(struct usage_table *table, const char *account, GArray *cuts)
{
    const GArray *awards = table_open_account(table, account)->periods;
    for (guint i = 0; i < awards->len; i++) {
        struct period period = g_array_index(awards, struct account_usage, i).period;
        g_array_append_val(cuts, period.start);
        g_array_append_val(cuts, period.end);
    }
}

static int by_time(const void *a, const void *b)
{
    return COMPARE(*(const time_t *)a, *(const time_t *)b);
}

/* Where the account's own awards begin and end, and those of the accounts above it. */
static const GArray *cuts_of(const char *account, void *user_data)
{
    struct cut_finder *finder = user_data;
    GArray *cuts = g_hash_table_lookup(finder->cuts, account);
    if (cuts)
        return cuts;
    cuts = g_array_new(FALSE, FALSE, sizeof(time_t));
    g_hash_table_insert(finder->cuts, g_strdup(account), cuts);
    add_cuts(finder->table, account, cuts);
    const struct budget *above = allocation_budget_above(finder->table->allocation, account);
    for (; above; above = above->above)
        add_cuts(finder->table, above->account, cuts);
    g_array_sort(cuts, by_time);
    return cuts;
}

static bool load_awards(struct usage_table *table, struct ledger *ledger, time_t now,
                        GError **error)
{
    table->recorded = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    if (!ledger_figures(ledger, table->allocation, (struct period){0, INT64_MAX}, keep_award,
                        &(struct figure_reader){.table = table, .now = now}, error))
        return false;
    g_autoptr(GHashTable) cuts =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) totals =
        ledger_totals_cut(ledger, table->selector, table->allocation->name, cuts_of,
                          &(struct cut_finder){table, cuts}, error);
    for (guint i = 0; totals && i < totals->len; i++) {
        const struct ledger_total *total = totals->pdata[i];
        table_add_total(table, total, total->start, total->since);
    }
    return totals != NULL;
}

bool usage_table_load(struct usage_table *table, struct ledger *ledger, const struct grants *grants,
                      time_t now, int periods, GError **error)
{
    ledger_use_units(ledger, &table->policy->units);
    if (table_has_awards(table))
        return load_awards(table, ledger, now, error);
    return load_calendar(table, ledger, grants, now, periods, error);
}
