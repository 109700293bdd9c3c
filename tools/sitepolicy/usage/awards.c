/* Fills in the award books with grants, usage and carry-over. */
#include "tools/sitepolicy/usage/awards.h"

#include <math.h>
#include <string.h>

#include "lib/accounting/carry.h"
#include "lib/ledger/figures.h"
#include "lib/ledger/scan.h"
#include "tools/common/progress.h"
#include "tools/sitepolicy/granted.h"

#define DAY (24 * 3600L)
#define STEPS_MAX 400 /* about the width of a chart, in pixels */

struct award_reader {
    const struct report_query *query;
    GHashTable *chosen; /* a set of names, or NULL for all */
    GPtrArray *books;
    GPtrArray *payer_lists; /* keeps the spans' notes */
    struct progress_bar progress;
};

/* An account of a book that some spans are charged to. */
struct book_payer {
    struct award_book *book;
    struct book_account *account;
    const struct budget *as_parent; /* NULL for the spans' own account */
};

double account_period_granted(const struct account_period *period, int unit)
{
    return period->figures.of[unit] + period->grants.of[unit] + period->carried.of[unit];
}

time_t account_period_step(const struct account_period *period)
{
    return DAY * (1 + (period->period.end - period->period.start) / (DAY * STEPS_MAX));
}

guint account_period_steps(const struct account_period *period)
{
    /* A change of the clocks makes no step of its own. */
    time_t step = account_period_step(period);
    return (guint)MAX((period->period.end - period->period.start + step - DAY / 2) / step, 1);
}

static bool is_wanted(const struct award_reader *reader, const char *account)
{
    return strcmp(account, ANY_ACCOUNT) != 0 && query_has_account(reader->query, account) &&
           (!reader->chosen || g_hash_table_contains(reader->chosen, account));
}

static bool is_in_span(const struct report_query *query, struct period period)
{
    return period.end > query->span.start && (period.start < query->span.end || query->open_ended);
}

static bool carries(const struct award_book *book)
{
    return book->allocation && allocation_carries(book->allocation);
}

/* Opens those that are known before any usage is read. */
static void open_accounts(const struct award_reader *reader, struct award_book *book)
{
    g_autoptr(GPtrArray) names = policy_account_names(reader->query->policy);
    if (reader->query->account)
        g_ptr_array_add(names, (char *)reader->query->account);
    GHashTableIter each;
    g_hash_table_iter_init(&each, book->records);
    for (void *name; g_hash_table_iter_next(&each, &name, NULL);)
        g_ptr_array_add(names, name);
    for (guint i = 0; i < names->len; i++)
        if (is_wanted(reader, names->pdata[i]))
            award_book_open(book, names->pdata[i]);
}

static void add_grants(const struct award_reader *reader, struct award_book *book,
                       const GPtrArray *grants)
{
    for (guint i = 0; i < grants->len; i++) {
        const struct ledger_grant *grant = grants->pdata[i];
        if (!award_book_is_called(book, grant->allocation) || !is_wanted(reader, grant->account))
            continue;
        struct account_period *period = account_period_at(
            book, award_book_open(book, grant->account), ledger_grant_moment(grant));
        if (period)
            amounts_add(&period->grants, &grant->hours, 1);
    }
}

static void stretch(struct period *window, struct period period)
{
    window->start = MIN(window->start, period.start);
    window->end = MAX(window->end, period.end);
}

static void stretch_over_awards(const struct report_query *query, const struct award_book *book,
                                const struct book_account *account, struct period *window)
{
    for (guint i = 0; i < account->periods->len; i++) {
        const struct account_period *period = account->periods->pdata[i];
        /* Carry-over depends on all the periods before. */
        if (!is_in_span(query, period->period) &&
            !(carries(book) && period->period.start < query->span.end))
            continue;
        stretch(window, period->period);
        /* A run may go on past the end of its award. */
        if (book->allocation && book->cycle.kind == PERIOD_AWARD)
            window->end = INT64_MAX;
    }
}

/* Stretches `window` over all the usage that bears on the book's periods in the span. */
static void stretch_over_book(const struct report_query *query, struct award_book *book,
                              struct period *window)
{
    if (book->cycle.kind != PERIOD_AWARD) {
        stretch(window, award_book_cycle_at(book, query->span.start));
        stretch(window, award_book_cycle_at(book, query->span.end - 1));
    }
    /* This stands for the accounts that only their usage will bring to light. */
    stretch_over_awards(query, book, award_book_open(book, ANY_ACCOUNT), window);
    GHashTableIter each;
    g_hash_table_iter_init(&each, book->accounts);
    for (void *account; g_hash_table_iter_next(&each, NULL, &account);)
        stretch_over_awards(query, book, account, window);
}

static void add_to_steps(struct account_period *period, int unit, double per_hour,
                         struct period part)
{
    time_t step = account_period_step(period);
    guint steps = account_period_steps(period);
    if (!period->use_by_step[unit])
        period->use_by_step[unit] = g_new0(float, steps);
    while (part.start < part.end) {
        guint index = (guint)MIN((part.start - period->period.start) / step, steps - 1);
        time_t end = part.end;
        if (index + 1 < steps)
            end = MIN(end, period->period.start + (index + 1) * step);
        period->use_by_step[unit][index] += (float)(per_hour * (double)(end - part.start) / 3600);
        part.start = end;
    }
}

static void add_use(const struct book_payer *payer, struct account_period *period,
                    const struct ledger_span *span, struct period part)
{
    const struct report_query *query = payer->book->query;
    bool charted = (query->parts & PART_PAGE) && is_in_span(query, period->period);
    for (int unit = 0; unit < UNITS_MAX && part.start < part.end; unit++) {
        double per_hour = span->price.of[unit];
        if (per_hour == 0 || (payer->as_parent && payer->as_parent->from_default[unit]))
            continue;
        period->used.of[unit] += per_hour * (double)(part.end - part.start) / 3600;
        if (charted)
            add_to_steps(period, unit, per_hour, part);
    }
}

/* A run stays with its award past the end, unless the next one follows on. */
static void charge_awards(const struct book_payer *payer, const struct ledger_span *span)
{
    const GPtrArray *awards = payer->account->periods;
    for (guint i = account_period_from(payer->account, span->start); i < awards->len; i++) {
        struct account_period *award = awards->pdata[i];
        bool followed =
            i + 1 < awards->len &&
            ((struct account_period *)awards->pdata[i + 1])->period.start == award->period.end;
        struct period part = {MAX(span->since, award->period.start), span->until};
        if (followed || !payer->book->allocation)
            part.end = MIN(part.end, award->period.end);
        add_use(payer, award, span, part);
        if (part.end == span->until)
            return;
    }
}

static void charge_periods(const struct book_payer *payer, const struct ledger_span *span)
{
    for (time_t at = span->since; at < span->until;) {
        struct account_period *period = account_period_at(payer->book, payer->account, at);
        add_use(payer, period, span, (struct period){at, MIN(span->until, period->period.end)});
        at = period->period.end;
    }
}

static void add_payer(const struct award_reader *reader, GArray *payers, struct award_book *book,
                      const char *account, const struct budget *as_parent)
{
    if (!is_wanted(reader, account))
        return;
    struct book_payer payer = {book, award_book_open(book, account), as_parent};
    g_array_append_val(payers, payer);
}

static GArray *find_payers(const struct award_reader *reader, const char *account)
{
    GArray *payers = g_array_new(FALSE, FALSE, sizeof(struct book_payer));
    for (guint i = 0; i < reader->books->len; i++) {
        struct award_book *book = reader->books->pdata[i];
        add_payer(reader, payers, book, account, NULL);
        const struct budget *above = NULL;
        if (book->allocation)
            above = allocation_budget_above(book->allocation, account);
        for (; above; above = above->above)
            add_payer(reader, payers, book, above->account, above);
    }
    g_ptr_array_add(reader->payer_lists, payers);
    return payers;
}

/* NULL if all jobs count. The `when` of an allocation that the policy no longer has is not known.
 */
static const struct selector *selector_of(const struct award_book *book)
{
    if (book->allocation)
        return &book->allocation->selector;
    if (book->query->allocation)
        return &book->query->allocation->selector;
    return NULL;
}

static void add_span(const struct ledger_span *span, void *reader)
{
    if (!*span->note)
        *span->note = find_payers(reader, span->facts->account);
    const GArray *payers = *span->note;
    for (guint i = 0; i < payers->len; i++) {
        const struct book_payer *payer = &g_array_index(payers, struct book_payer, i);
        const struct selector *selector = selector_of(payer->book);
        if (selector && !ledger_span_matches(span, selector))
            continue;
        if (payer->book->cycle.kind == PERIOD_AWARD)
            charge_awards(payer, span);
        else
            charge_periods(payer, span);
    }
}

static bool go_on(double fraction, void *reader)
{
    progress_show(&((struct award_reader *)reader)->progress, fraction);
    return true;
}

static bool read_usage(struct award_reader *reader, struct ledger *ledger, GError **error)
{
    const struct report_query *query = reader->query;
    struct ledger_scan scan = {
        .period = {INT64_MAX, 0}, .each = add_span, .progress = go_on, .user_data = reader};
    const struct account *account = policy_account(query->policy, query->account);
    if (!account || !account->digest_below)
        scan.account = query->account;
    for (guint i = 0; i < reader->books->len; i++) {
        struct award_book *book = reader->books->pdata[i];
        stretch_over_book(query, book, &scan.period);
        if (selector_of(book) && selector_needs_detail(selector_of(book)))
            scan.detailed = true;
    }
    bool read = scan.period.start >= scan.period.end || query_scan(query, ledger, &scan, error);
    progress_clear(&reader->progress);
    return read;
}

/* NULL if there is none. */
static struct account_period *first_that_carries(struct award_book *book,
                                                 const struct book_account *account)
{
    for (guint i = 0; i < account->periods->len; i++) {
        struct account_period *period = account->periods->pdata[i];
        if (period->source != FIGURE_RECORDED && period->source != FIGURE_PRESENT)
            continue;
        struct period whole = award_book_cycle_at(book, period->period.start);
        if (whole.start == period->period.start && whole.end == period->period.end)
            return period;
    }
    return NULL;
}

static void carry_through(struct award_book *book, struct book_account *account)
{
    static const struct amounts nothing;
    const struct account_period *first = first_that_carries(book, account);
    if (!first)
        return;
    const struct account_period *last = account->periods->pdata[account->periods->len - 1];
    const struct amounts *figures = &first->figures;
    struct carry carry = {0};
    for (time_t at = first->period.start; at < last->period.end;) {
        struct account_period *period = account_period_at(book, account, at);
        /* No controller ran in such a period, so the figures from before it still held. */
        if (period->source == FIGURE_ASSUMED)
            period->figures = *figures;
        figures = &period->figures;
        if (period->source == FIGURE_NONE)
            figures = &nothing;
        period->carried = carry.carried;
        carry_close(&carry, book->allocation, figures,
                    &(struct account_totals){.used = period->used, .adjusted = period->grants});
        at = period->period.end;
    }
}

/* Of the calendar's periods, one that is neither the present one nor on record needs a reason. */
static bool is_listed(const struct award_book *book, const struct account_period *period)
{
    if (!is_in_span(book->query, period->period))
        return false;
    if (!period->only_if_used &&
        (book->cycle.kind == PERIOD_AWARD || period->source == FIGURE_RECORDED ||
         period_holds(period->period, book->query->now)))
        return true;
    for (int unit = 0; unit < UNITS_MAX; unit++)
        if (period->used.of[unit] != 0 || period->grants.of[unit] != 0)
            return true;
    return false;
}

static void list_periods(const struct award_reader *reader, struct award_book *book,
                         GPtrArray *listed)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, book->accounts);
    for (struct book_account *account; g_hash_table_iter_next(&each, NULL, (void **)&account);) {
        if (!is_wanted(reader, account->name))
            continue;
        if (carries(book))
            carry_through(book, account);
        for (guint i = 0; i < account->periods->len; i++)
            if (is_listed(book, account->periods->pdata[i]))
                g_ptr_array_add(listed, account->periods->pdata[i]);
    }
}

static int by_account(const void *a, const void *b)
{
    return strcmp((*(const struct account_period *const *)a)->account,
                  (*(const struct account_period *const *)b)->account);
}

struct awards *awards_read(const struct report_query *query, GHashTable *accounts,
                           struct period dates, struct ledger *ledger, GError **error)
{
    g_autoptr(GPtrArray) books = award_books_read(query, ledger, error);
    if (!books)
        return NULL;
    g_autoptr(GPtrArray) grants = query_grants(query, ledger, error);
    if (!grants)
        return NULL;
    /* The figures of an allocation that is not shared are this cluster's alone. */
    for (guint i = books->len; query->centre && i-- > 0;) {
        const struct allocation *allocation = ((struct award_book *)books->pdata[i])->allocation;
        if (!allocation || !allocation->shared)
            g_ptr_array_remove_index(books, i);
    }
    if (query->parts & PART_PAGE)
        g_ptr_array_add(books, award_book_of_all_jobs(query, dates));
    g_autoptr(GPtrArray) payer_lists =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    struct award_reader reader = {query, accounts, books, payer_lists,
                                  progress_start("Adding up the awards")};
    for (guint i = 0; i < books->len; i++) {
        open_accounts(&reader, books->pdata[i]);
        add_grants(&reader, books->pdata[i], grants);
    }
    if (!read_usage(&reader, ledger, error))
        return NULL;

    struct awards *awards = g_new(struct awards, 1);
    *awards = (struct awards){g_ptr_array_ref(books), g_ptr_array_new()};
    for (guint i = 0; i < books->len; i++)
        list_periods(&reader, books->pdata[i], awards->periods);
    /* The sort is stable, so each account's stay in order of book and date. */
    g_ptr_array_sort(awards->periods, by_account);
    return awards;
}

void awards_destroy(struct awards *awards)
{
    if (!awards)
        return;
    g_ptr_array_unref(awards->periods);
    g_ptr_array_unref(awards->books);
    g_free(awards);
}
