/* Chooses the dates that a report covers. */
#include "tools/sitepolicy/usage/dates.h"

#include "tools/common/command.h"
#include "tools/sitepolicy/usage/award_book.h"

/* A day, or a time to the minute or the second. */
static bool read_time(GTimeZone *zone, const char *option, const char *text, time_t *at)
{
    if (parse_instant(zone, text, at))
        return true;
    fail_usage("%s '%s' is not a time. Write it as 2027-01-10 or 2027-01-10T12:00.", option, text);
    return false;
}

static const char *account_named(const struct report_query *query)
{
    if (query->account)
        return query->account;
    return query->under;
}

/* That of the first allocation. Each account has awards of its own, so those count only if one
 * account is named. */
static struct period present_period(const struct report_query *query)
{
    const struct policy *policy = query->policy;
    const struct allocation *allocation = query->allocation;
    if (!allocation && policy->allocations->len)
        allocation = policy->allocations->pdata[0];
    struct period period;
    if (allocation && (allocation->cycle.kind != PERIOD_AWARD || account_named(query)) &&
        allocation_period(allocation, account_named(query), query->now, &period))
        return period;
    return period_at(policy->zone, policy->priority.period, query->now);
}

int dates_choose(struct report_query *query, const struct date_options *given)
{
    GTimeZone *zone = query->policy->zone;
    struct period *span = &query->span;
    *span = present_period(query);
    bool bounded = given->start || given->end;
    if (given->period && bounded)
        return fail_usage("give --period, or --start and --end, but not both.");
    bool all = query->jobs && !bounded;
    if (given->period)
        all = !g_ascii_strcasecmp(given->period, "all");
    query->open_ended = all || (given->start && !given->end);
    if (all || bounded)
        span->start = 0;
    else if (given->period && !parse_period(zone, given->period, span))
        return fail_usage("'%s' is not a period. Write it as 2027-01, 2027-Q1, 2027 or all, or "
                          "give a day in it, as 2027-01-21.",
                          given->period);
    if ((given->start && !read_time(zone, "--start", given->start, &span->start)) ||
        (given->end && !read_time(zone, "--end", given->end, &span->end)))
        return EXIT_USAGE;
    if (span->start >= span->end)
        return fail_usage("the span is empty: it ends at %s. Give an earlier --start or a later "
                          "--end.",
                          show_instant(zone, span->end).text);
    return EXIT_SUCCESS;
}

/* Returns false if the allocation has no period for the report that holds `at`, or on an error. */
static bool find_period(const struct report_query *query, const struct allocation *allocation,
                        struct ledger *ledger, struct period *period, GError **error)
{
    const char *account = account_named(query);
    time_t at = query->span.start;
    if (allocation->cycle.kind != PERIOD_AWARD)
        return (!account || query->allocation || allocation_covers(allocation, account)) &&
               allocation_period(allocation, account, at, period);
    if (!account)
        return false;
    /* The policy may no longer have the award. */
    g_autoptr(GPtrArray) books = award_books_read(query, ledger, error);
    for (guint i = 0; books && i < books->len; i++) {
        struct award_book *book = books->pdata[i];
        const struct account_period *award = NULL;
        if (book->allocation == allocation)
            award = account_period_at(book, award_book_open(book, account), at);
        if (award) {
            *period = award->period;
            return true;
        }
    }
    return false;
}

int dates_widen(struct report_query *query, const struct date_options *given, struct ledger *ledger)
{
    const struct policy *policy = query->policy;
    struct period period;
    if (!given->period || !parse_day(policy->zone, given->period, &period))
        return EXIT_SUCCESS;
    if (!policy->allocations->len) {
        query->span = period_at(policy->zone, policy->priority.period, period.start);
        return EXIT_SUCCESS;
    }
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        if (query->allocation && query->allocation != allocation)
            continue;
        g_autoptr(GError) error = NULL;
        if (find_period(query, allocation, ledger, &period, &error)) {
            query->span = period;
            return EXIT_SUCCESS;
        }
        if (error)
            return fail("%s", error->message);
    }
    if (!account_named(query))
        return fail_usage("each account's awards have their own dates. Add --account, or give "
                          "--start and --end.");
    return fail("%s had no award on %s. To list its awards, use --awards --period all.",
                account_named(query), given->period);
}
