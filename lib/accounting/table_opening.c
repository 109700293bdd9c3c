/* Works out what each account brings into a usage table's first period, by going through all the
 * periods before it for which the ledger has figures. It is done once, as the table is loaded, so
 * that a balance never has to look further back than that. */
#include <string.h>

#include "lib/accounting/carry.h"
#include "lib/accounting/table_parts.h"
#include "lib/ledger/figures.h"

struct past_figure {
    time_t period_start;
    const char *account;
    struct amounts figures;
};

struct history {
    struct usage_table *table;
    GArray *figures; /* of struct past_figure, the earliest first */
    GStringChunk *names;
    struct period recorded, period; /* those of the last figure, as the next has the same */
    bool fits;
};

static void keep_figure(const struct ledger_figure *figure, void *user_data)
{
    struct history *history = user_data;
    if (memcmp(&history->recorded, &figure->period, sizeof figure->period) != 0) {
        history->recorded = figure->period;
        history->fits = table_period_of_figure(history->table, figure->period, &history->period);
    }
    if (!history->fits)
        return;
    struct past_figure past = {history->period.start,
                               g_string_chunk_insert_const(history->names, figure->account),
                               figure->figures};
    g_array_append_val(history->figures, past);
}

/* An account that is new starts with what any account has, if accounts were not listed. */
static struct opening *open_account(struct usage_table *table, const char *account)
{
    struct opening *opening = g_hash_table_lookup(table->openings, account);
    if (opening)
        return opening;
    size_t size = offsetof(struct opening, carry) + carry_size(table->allocation);
    opening = g_malloc0(size);
    const struct opening *any = g_hash_table_lookup(table->openings, ANY_ACCOUNT);
    if (any)
        memcpy(opening, any, size);
    g_hash_table_insert(table->openings, g_strdup(account), opening);
    return opening;
}

/* Sets each account's figures for the period, and returns the index of the next period's first. If
 * the ledger has none for it, no controller was running, and the last ones still hold. */
static guint take_figures(const struct history *history, guint first, struct period period)
{
    struct usage_table *table = history->table;
    guint next = first;
    for (; next < history->figures->len; next++) {
        const struct past_figure *past = &g_array_index(history->figures, struct past_figure, next);
        if (past->period_start > period.start)
            break;
        struct opening *opening = open_account(table, past->account);
        opening->figures = past->figures;
        opening->recorded_for = period.start;
    }
    if (next == first)
        return next;
    struct amounts others = {0};
    const struct opening *any = g_hash_table_lookup(table->openings, ANY_ACCOUNT);
    if (any && any->recorded_for == period.start)
        others = any->figures;
    GHashTableIter each;
    g_hash_table_iter_init(&each, table->openings);
    for (struct opening *opening; g_hash_table_iter_next(&each, NULL, (void **)&opening);)
        if (opening->recorded_for != period.start)
            opening->figures = others;
    return next;
}

/* Where accounts are not listed, one needs an opening of its own once it differs from the rest. */
static void open_unlisted(struct usage_table *table, GList *accounts)
{
    if (g_hash_table_contains(table->openings, ANY_ACCOUNT))
        for (const GList *account = accounts; account; account = account->next)
            open_account(table, account->data);
    g_list_free(accounts);
}

static bool close_period(struct usage_table *table, struct ledger *ledger,
                         const struct grants *grants, struct period period, GError **error)
{
    struct usage_table *past = table_of_one_period(table, period);
    bool read = table_load_period(past, ledger, period, error);
    open_unlisted(table, usage_table_accounts(past));
    open_unlisted(table, grants_accounts(grants));
    GHashTableIter each;
    g_hash_table_iter_init(&each, table->openings);
    const char *account;
    struct opening *opening;
    while (g_hash_table_iter_next(&each, (void **)&account, (void **)&opening)) {
        struct account_totals totals;
        usage_table_of_account(past, account, NULL, period.start, &totals);
        totals.adjusted = grants_sum(grants, table->allocation, account, period);
        carry_close(&opening->carry, table->allocation, &opening->figures, &totals);
    }
    usage_table_destroy(past);
    return read;
}

bool table_load_openings(struct usage_table *table, struct ledger *ledger,
                         const struct grants *grants, GError **error)
{
    table->openings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct period first = table_period(table, 0);
    struct history history = {.table = table,
                              .figures = g_array_new(FALSE, FALSE, sizeof(struct past_figure)),
                              .names = g_string_chunk_new(4096)};
    bool read = ledger_figures(ledger, table->allocation, (struct period){0, first.end},
                               keep_figure, &history, error);
    time_t at = first.end;
    if (history.figures->len)
        at = g_array_index(history.figures, struct past_figure, 0).period_start;
    for (guint next = 0; read && at < first.end;) {
        struct period period = cycle_at(table->policy->zone, table->cycle, at);
        next = take_figures(&history, next, period);
        if (period.start < first.start)
            read = close_period(table, ledger, grants, period, error);
        at = period.end;
    }
    g_array_unref(history.figures);
    g_string_chunk_free(history.names);
    return read;
}
