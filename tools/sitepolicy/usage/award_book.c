/* Works out each account's periods and figures, from the ledger's records and today's policy. */
#include "tools/sitepolicy/usage/award_book.h"

#include <math.h>
#include <stdlib.h>

#include "lib/ledger/figures.h"

static void period_destroy(void *data)
{
    struct account_period *period = data;
    for (int unit = 0; unit < UNITS_MAX; unit++)
        g_free(period->use_by_step[unit]);
    g_free(period);
}

static void account_destroy(void *data)
{
    struct book_account *account = data;
    g_free(account->name);
    g_ptr_array_unref(account->periods);
    g_free(account);
}

static void book_destroy(void *data)
{
    struct award_book *book = data;
    g_free(book->name);
    g_hash_table_unref(book->records);
    g_hash_table_unref(book->recorded);
    g_hash_table_unref(book->accounts);
    g_free(book);
}

static struct award_book *book_create(const struct report_query *query, const char *name,
                                      const struct allocation *allocation)
{
    struct award_book *book = g_new(struct award_book, 1);
    *book = (struct award_book){
        .query = query,
        .name = g_strdup(name),
        .allocation = allocation,
        .cycle = {.kind = PERIOD_AWARD},
        .records =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
        .recorded = g_hash_table_new(NULL, NULL),
        .accounts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, account_destroy),
    };
    if (allocation)
        book->cycle = allocation->cycle;
    return book;
}

static GArray *open_records(struct award_book *book, const char *account)
{
    GArray *records = g_hash_table_lookup(book->records, account);
    if (!records) {
        records = g_array_new(FALSE, FALSE, sizeof(struct award));
        g_hash_table_insert(book->records, g_strdup(account), records);
    }
    return records;
}

struct award_book *award_book_of_all_jobs(const struct report_query *query, struct period dates)
{
    struct award_book *book = book_create(query, NULL, NULL);
    struct award record = {dates, amounts_all(INFINITY)};
    g_array_append_val(open_records(book, ANY_ACCOUNT), record);
    return book;
}

bool award_book_is_called(const struct award_book *book, const char *name)
{
    if (book->allocation)
        return allocation_is_called(book->allocation, name);
    return !g_strcmp0(book->name, name);
}

struct period award_book_cycle_at(struct award_book *book, time_t at)
{
    if (!period_holds(book->last_found, at))
        book->last_found = cycle_at(book->query->policy->zone, book->cycle, at);
    return book->last_found;
}

/* A period stays the same one if the policy's time zone has changed. */
static struct period in_todays_zone(struct award_book *book, struct period recorded)
{
    if (book->cycle.kind == PERIOD_AWARD)
        return recorded;
    struct period period = award_book_cycle_at(book, recorded.start + ZONES_APART_MAX);
    if (periods_alike(period, recorded))
        return period;
    return recorded;
}

struct record_reader {
    const struct report_query *query;
    GPtrArray *books;
};

static void keep_record(const struct ledger_figure *figure, void *user_data)
{
    const struct record_reader *reader = user_data;
    GPtrArray *books = reader->books;
    guint index = 0;
    while (index < books->len && !award_book_is_called(books->pdata[index], figure->allocation))
        index++;
    if (index == books->len)
        g_ptr_array_add(books, book_create(reader->query, figure->allocation, NULL));
    struct award_book *book = books->pdata[index];

    GArray *records = open_records(book, figure->account);
    struct award record = {in_todays_zone(book, figure->period), figure->figures};
    /* If the allocation was renamed within a period, the later record holds. */
    if (records->len &&
        g_array_index(records, struct award, records->len - 1).period.start == record.period.start)
        g_array_set_size(records, records->len - 1);
    g_array_append_val(records, record);
    g_hash_table_add(book->recorded, GSIZE_TO_POINTER(record.period.start));
}

GPtrArray *award_books_read(const struct report_query *query, struct ledger *ledger, GError **error)
{
    g_autoptr(GPtrArray) books = g_ptr_array_new_with_free_func(book_destroy);
    for (guint i = 0; i < query->policy->allocations->len; i++) {
        const struct allocation *allocation = query->policy->allocations->pdata[i];
        if (!query->allocation || query->allocation == allocation)
            g_ptr_array_add(books, book_create(query, allocation->name, allocation));
    }
    if (!ledger_figures(ledger, query->allocation, (struct period){0, INT64_MAX}, keep_record,
                        &(struct record_reader){query, books}, error))
        return NULL;
    return g_steal_pointer(&books);
}

guint account_period_from(const struct book_account *account, time_t at)
{
    guint low = 0;
    guint high = account->periods->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (((struct account_period *)account->periods->pdata[middle])->period.end <= at)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct period dates_at(const struct book_account *account, guint index)
{
    return ((const struct account_period *)account->periods->pdata[index])->period;
}

/* It must overlap none that the account has. */
static struct account_period *add_period(const struct award_book *book,
                                         struct book_account *account, struct period period)
{
    struct account_period *added = g_new(struct account_period, 1);
    *added = (struct account_period){.book = book,
                                     .account = account->name,
                                     .period = period,
                                     .source = FIGURE_NONE,
                                     .figures = amounts_all(INFINITY)};
    g_ptr_array_insert(account->periods, (int)account_period_from(account, period.start), added);
    return added;
}

static void set_from_policy(struct account_period *period, const struct amounts *figures)
{
    const struct report_query *query = period->book->query;
    for (int unit = 0; unit < query->policy->units.count; unit++)
        period->figures.of[unit] = figures->of[unit];
    period->source = FIGURE_PRESENT;
    if (period->period.end <= query->now)
        period->source = FIGURE_ASSUMED;
}

/* NULL if today's policy gives it nothing. */
static const struct budget *budget_of(const struct award_book *book, const char *account)
{
    if (!book->allocation)
        return NULL;
    return allocation_budget(book->allocation, account);
}

/* As in the controller, an award keeps the dates that the policy gives it. Of several records, that
 * with its present start holds. */
static void add_record(const struct award_book *book, struct book_account *account,
                       const struct award *record)
{
    const struct award *award =
        budget_award_on_record(budget_of(book, account->name), record->period);
    guint index = account_period_from(account, award ? award->period.start : record->period.start);
    bool is_new = index == account->periods->len ||
                  !periods_overlap(dates_at(account, index), record->period);
    if (is_new)
        add_period(book, account, record->period);
    struct account_period *period = account->periods->pdata[index];
    bool same_start = period->period.start == record->period.start;
    bool wanted = period->source == FIGURE_ASSUMED && (same_start || award);
    if (is_new || wanted || (same_start && period->start_moved)) {
        period->figures = record->figures;
        period->source = FIGURE_RECORDED;
        period->start_moved = !same_start;
    }
}

static void add_records(const struct award_book *book, struct book_account *account,
                        const char *recorded_for)
{
    const GArray *records = g_hash_table_lookup(book->records, recorded_for);
    for (guint i = 0; records && i < records->len; i++)
        add_record(book, account, &g_array_index(records, struct award, i));
}

/* The default's awards are not for an account that has an entry. But it may have had those from
 * before its first own one, and only its usage can tell. */
static void add_earlier_defaults(const struct award_book *book, struct book_account *account)
{
    const GArray *records = g_hash_table_lookup(book->records, ANY_ACCOUNT);
    for (guint i = records ? records->len : 0; i-- > 0;) {
        const struct award *record = &g_array_index(records, struct award, i);
        if (account->periods->len && record->period.end > dates_at(account, 0).start)
            continue;
        struct account_period *period = add_period(book, account, record->period);
        period->figures = record->figures;
        period->source = FIGURE_RECORDED;
        period->only_if_used = true;
    }
}

struct book_account *award_book_open(struct award_book *book, const char *name)
{
    struct book_account *account = g_hash_table_lookup(book->accounts, name);
    if (account)
        return account;
    account = g_new(struct book_account, 1);
    *account =
        (struct book_account){g_strdup(name), g_ptr_array_new_with_free_func(period_destroy)};
    g_hash_table_insert(book->accounts, account->name, account);

    const struct budget *budget = budget_of(book, name);
    if (budget && !budget->awards)
        account_period_at(book, account, book->query->now);
    for (guint i = 0; budget && budget->awards && i < budget->awards->len; i++) {
        const struct award *award = &g_array_index(budget->awards, struct award, i);
        set_from_policy(add_period(book, account, award->period), &award->figures);
    }
    add_records(book, account, name);
    if (budget && budget->account && budget->awards)
        add_earlier_defaults(book, account);
    else
        add_records(book, account, ANY_ACCOUNT);
    return account;
}

struct account_period *account_period_at(struct award_book *book, struct book_account *account,
                                         time_t at)
{
    guint index = account_period_from(account, at);
    bool has_next = index < account->periods->len;
    if (has_next && dates_at(account, index).start <= at)
        return account->periods->pdata[index];
    if (book->cycle.kind == PERIOD_AWARD)
        return NULL;

    /* Its neighbours may be from a time when periods were of another length. */
    struct period period = award_book_cycle_at(book, at);
    bool others_recorded = period.end <= book->query->now &&
                           g_hash_table_contains(book->recorded, GSIZE_TO_POINTER(period.start));
    if (has_next)
        period.end = MIN(period.end, dates_at(account, index).start);
    if (index > 0)
        period.start = MAX(period.start, dates_at(account, index - 1).end);
    struct account_period *added = add_period(book, account, period);
    const struct budget *budget = budget_of(book, account->name);
    if (budget && !others_recorded)
        set_from_policy(added, &budget->figures);
    return added;
}
