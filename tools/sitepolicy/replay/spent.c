/* Keeps the hours of past runs by account and period. */
#include "tools/sitepolicy/replay/spent.h"

#include <string.h>

#include "lib/accounting/balance.h"

#define TOLERANCE_HOURS 1e-6

/* A run's part in one period, kept small as there are millions. */
struct stretch {
    uint32_t from, to; /* seconds into the period */
    float per_hour[UNIT_COUNT];
};

/* An account's use of an allocation in a period; or with no allocation, a user's. */
struct book {
    const struct allocation *allocation;
    char *holder;
    struct period period;
    struct usage usage;
    GArray *stretches; /* of struct stretch; NULL for a user */
};

struct spent {
    const struct policy *policy;
    struct usage_source usage_source;
    GHashTable *books;
    GArray *periods[2]; /* the months and quarters met so far, as working one out is slow */
};

static guint book_hash(const void *key)
{
    const struct book *book = key;
    return g_str_hash(book->holder) * 31 + (guint)book->period.start +
           g_direct_hash(book->allocation);
}

static gboolean book_equal(const void *left, const void *right)
{
    const struct book *a = left;
    const struct book *b = right;
    return a->allocation == b->allocation && a->period.start == b->period.start &&
           !strcmp(a->holder, b->holder);
}

static void book_destroy(void *data)
{
    struct book *book = data;
    g_free(book->holder);
    g_clear_pointer(&book->stretches, g_array_unref);
    g_free(book);
}

static struct period period_of(const struct spent *spent, const struct allocation *allocation,
                               time_t at)
{
    enum period_kind kind = allocation ? allocation->period : spent->policy->priority.period;
    GArray *known = spent->periods[kind == PERIOD_QUARTER];
    for (guint i = known->len; i--;) {
        struct period period = g_array_index(known, struct period, i);
        if (at >= period.start && at < period.end)
            return period;
    }
    struct period period = period_at(spent->policy->zone, kind, at);
    g_array_append_val(known, period);
    return period;
}

static struct book *find_book(const struct spent *spent, const struct allocation *allocation,
                              const char *holder, struct period period)
{
    const struct book key = {.allocation = allocation, .holder = (char *)holder, .period = period};
    return g_hash_table_lookup(spent->books, &key);
}

static struct usage answer_usage(const void *spent, const char *user, time_t at)
{
    const struct book *book = find_book(spent, NULL, user, period_of(spent, NULL, at));
    return book ? book->usage : (struct usage){0};
}

static bool answer_tally(const void *spent, const struct allocation *allocation,
                         const char *account, time_t at, struct account_totals *account_totals)
{
    *account_totals = (struct account_totals){.period = period_of(spent, allocation, at)};
    const struct book *book =
        account ? find_book(spent, allocation, account, account_totals->period) : NULL;
    if (book)
        account_totals->used = book->usage.used;
    return true;
}

struct spent *spent_create(const struct policy *policy)
{
    struct spent *spent = g_new(struct spent, 1);
    spent->policy = policy;
    spent->usage_source = no_usage_source;
    spent->usage_source.usage = answer_usage;
    spent->usage_source.account_totals = answer_tally;
    spent->usage_source.user_data = spent;
    spent->books = g_hash_table_new_full(book_hash, book_equal, book_destroy, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(spent->periods); i++)
        spent->periods[i] = g_array_new(FALSE, FALSE, sizeof(struct period));
    return spent;
}

void spent_destroy(struct spent *spent)
{
    g_hash_table_unref(spent->books);
    for (size_t i = 0; i < G_N_ELEMENTS(spent->periods); i++)
        g_array_unref(spent->periods[i]);
    g_free(spent);
}

const struct usage_source *spent_standing(const struct spent *spent)
{
    return &spent->usage_source;
}

static struct book *open_book(struct spent *spent, const struct allocation *allocation,
                              const char *holder, struct period period)
{
    struct book *book = find_book(spent, allocation, holder, period);
    if (book)
        return book;
    book = g_new(struct book, 1);
    *book = (struct book){.allocation = allocation, .holder = g_strdup(holder), .period = period};
    if (allocation)
        book->stretches = g_array_new(FALSE, FALSE, sizeof(struct stretch));
    g_hash_table_add(spent->books, book);
    return book;
}

static void charge(struct spent *spent, const struct allocation *allocation, const char *holder,
                   struct period run, struct amounts per_hour)
{
    for (time_t from = run.start; from < run.end;) {
        struct period period = period_of(spent, allocation, from);
        struct book *book = open_book(spent, allocation, holder, period);
        time_t to = MIN(run.end, period.end);
        struct stretch stretch = {
            (uint32_t)(from - period.start), (uint32_t)(to - period.start), {0}};
        for (enum unit c = 0; c < UNIT_COUNT; c++) {
            stretch.per_hour[c] = (float)per_hour.of[c];
            book->usage.used.of[c] += per_hour.of[c] * (double)(to - from) / 3600;
        }
        if (allocation)
            g_array_append_val(book->stretches, stretch);
        from = to;
    }
}

void spent_add(struct spent *spent, const struct sacct_run *run, struct period time,
               int64_t seconds, bool new_job)
{
    const struct job_facts *facts = &run->facts;
    if (new_job)
        open_book(spent, NULL, facts->user, period_of(spent, NULL, time.start))->usage.jobs++;
    if (time.end <= time.start)
        return;
    struct amounts per_hour = run->price;
    for (enum unit c = 0; c < UNIT_COUNT; c++)
        per_hour.of[c] *= (double)seconds / (double)(time.end - time.start);
    charge(spent, NULL, facts->user, time, per_hour);
    for (guint i = 0; facts->account && i < spent->policy->allocations->len; i++) {
        const struct allocation *allocation = spent->policy->allocations->pdata[i];
        if (allocation_figures(allocation, facts->account) &&
            selector_matches(&allocation->selector, facts))
            charge(spent, allocation, facts->account, time, per_hour);
    }
}

/* The first second by which `hours` had been used. */
static time_t time_of_use(const struct book *book, enum unit unit, double hours)
{
    uint32_t early = 0;
    uint32_t late = (uint32_t)(book->period.end - book->period.start);
    while (early < late) {
        uint32_t middle = early + (late - early) / 2;
        double seconds = 0;
        for (guint i = 0; i < book->stretches->len; i++) {
            const struct stretch *stretch = &g_array_index(book->stretches, struct stretch, i);
            if (stretch->from < middle)
                seconds +=
                    (double)stretch->per_hour[unit] * (MIN(stretch->to, middle) - stretch->from);
        }
        if (seconds > 0 && seconds >= hours * 3600)
            late = middle;
        else
            early = middle + 1;
    }
    return book->period.start + early;
}

static int by_time(const void *left, const void *right)
{
    const struct exhaustion *a = left;
    const struct exhaustion *b = right;
    if (a->at != b->at)
        return a->at < b->at ? -1 : 1;
    int order = strcmp(a->account, b->account);
    return order ? order : strcmp(a->allocation, b->allocation);
}

GArray *spent_exhaustions(const struct spent *spent)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(struct exhaustion));
    GHashTableIter each;
    g_hash_table_iter_init(&each, spent->books);
    for (const struct book *book; g_hash_table_iter_next(&each, (void **)&book, NULL);) {
        struct exhaustion first = {0};
        for (enum unit c = 0; book->allocation && c < UNIT_COUNT; c++) {
            double granted = allocation_figures(book->allocation, book->holder)->of[c];
            double used = book->usage.used.of[c];
            time_t at = used > granted + TOLERANCE_HOURS ? time_of_use(book, c, granted) : 0;
            if (at && (!first.at || at < first.at))
                first = (struct exhaustion){
                    book->allocation->name, book->holder, book->period, c, at, granted, used};
        }
        if (first.at)
            g_array_append_val(found, first);
    }
    g_array_sort(found, by_time);
    return found;
}
