/* Reads one period's balances from the ledger, and records the policy's figures in it. */
#include "lib/accounting/books.h"

#include "lib/accounting/usage_totals.h"
#include "lib/ledger/figures.h"

static bool books_account_totals(const void *user_data, const struct allocation *allocation,
                                 const char *account, const char *member, time_t at,
                                 struct account_totals *totals)
{
    const struct books *books = user_data;
    return account_totals_in(books->table, books->grants, allocation, account, member, at, totals);
}

static time_t books_opening(const void *books, const struct allocation *allocation G_GNUC_UNUSED,
                            const char *account, time_t at, const struct carry **carry)
{
    return usage_table_opening(((const struct books *)books)->table, account, at, carry);
}

struct books *books_read(struct ledger *ledger, const struct policy *policy,
                         const struct allocation *allocation, time_t at, time_t now, GError **error)
{
    g_autoptr(books_t) books = g_new0(struct books, 1);
    books->source = no_usage_source;
    books->source.account_totals = books_account_totals;
    books->source.opening = books_opening;
    books->source.user_data = books;
    /* What a period to come will get depends on all those from the present one on. */
    int periods = 1;
    if (allocation && allocation_carries(allocation) && at > now) {
        periods = TABLE_PERIODS;
        struct period present = cycle_at(policy->zone, allocation->cycle, now);
        if (at - present.start < (TABLE_PERIODS - 2) * (present.end - present.start))
            at = now;
    }
    books->table = usage_table_create(policy, allocation, at);
    books->grants = grants_read(ledger, &policy->units, error);
    if (!books->grants ||
        !usage_table_load(books->table, ledger, books->grants, now, periods, error))
        return NULL;
    return g_steal_pointer(&books);
}

void books_destroy(struct books *books)
{
    if (!books)
        return;
    usage_table_destroy(books->table);
    g_clear_pointer(&books->grants, grants_destroy);
    g_free(books);
}

struct figure_list {
    GArray *figures; /* of struct ledger_figure */
    time_t now, next;
    const struct allocation *allocation;
    struct period period; /* the allocation's present one, if it goes by the calendar */
};

static void list_budget(struct figure_list *list, const char *account, const struct budget *budget)
{
    struct ledger_figure figure = {list->allocation->name, account, list->period, budget->figures};
    if (!budget->awards)
        g_array_append_val(list->figures, figure);
    for (guint i = 0; budget->awards && i < budget->awards->len; i++) {
        const struct award *award = &g_array_index(budget->awards, struct award, i);
        if (award->period.start > list->now) {
            list->next = MIN(list->next, award->period.start);
            break;
        }
        if (award->period.end > list->now)
            list->next = MIN(list->next, award->period.end);
        figure.period = award->period;
        figure.figures = award->figures;
        g_array_append_val(list->figures, figure);
    }
}

static void list_allocation(struct figure_list *list, const struct policy *policy)
{
    const struct allocation *allocation = list->allocation;
    if (allocation->cycle.kind != PERIOD_AWARD) {
        list->period = cycle_at(policy->zone, allocation->cycle, list->now);
        list->next = MIN(list->next, list->period.end);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, allocation->accounts);
    for (const struct budget *budget; g_hash_table_iter_next(&each, NULL, (void **)&budget);)
        list_budget(list, budget->account, budget);
    if (!allocation->fallback)
        return;
    if (!policy->has_accounts && !policy->has_slurms_tree)
        list_budget(list, ANY_ACCOUNT, allocation->fallback);
    for (guint i = 0; i < policy->accounts->len; i++) {
        const struct account *account = policy->accounts->pdata[i];
        if (!g_hash_table_contains(allocation->accounts, account->name))
            list_budget(list, account->name, allocation->fallback);
    }
}

bool books_record_figures(struct ledger *ledger, const struct policy *policy, time_t now,
                          time_t *next, GError **error)
{
    g_autoptr(GArray) figures = g_array_new(FALSE, FALSE, sizeof(struct ledger_figure));
    struct figure_list list = {.figures = figures, .now = now, .next = INSTANT_MAX};
    for (guint i = 0; i < policy->allocations->len; i++) {
        list.allocation = policy->allocations->pdata[i];
        list_allocation(&list, policy);
    }
    *next = list.next;
    ledger_use_units(ledger, &policy->units);
    return !figures->len || ledger_record_figures(ledger, figures, now, error);
}
