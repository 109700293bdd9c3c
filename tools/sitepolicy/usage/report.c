/* Gathers the lists of a report. */
#include "tools/sitepolicy/usage/report.h"

#include "lib/ledger/old_units.h"
#include "tools/sitepolicy/granted.h"

bool report_add(struct report *report, const struct usage_row *part, const char *const *allocations)
{
    usage_row_add(&report->total, part);
    if (report->query.parts & PART_PAGE)
        rows_add(report->member_sums, part);
    struct row_key key = *part->key;
    struct usage_row row = *part;
    row.key = &key;
    for (; *allocations; allocations++) {
        key.of[BY_ALLOCATION] = *allocations;
        if (!rows_add(report->row_sums, &row))
            return false;
    }
    return true;
}

/* Stretches an open-ended span, and `earliest`, over the periods of the grants that it finds. */
static bool read_grants(struct report *report, struct ledger *ledger, GError **error)
{
    struct report_query *query = &report->query;
    GPtrArray *grants = report->grants = ledger_grants(ledger, error);
    if (!grants)
        return false;
    for (guint i = grants->len; i-- > 0;) {
        const struct ledger_grant *grant = grants->pdata[i];
        struct period period = grant_period(query->policy, grant);
        if (query->jobs || !query_has_account(query, grant->account) ||
            (query->allocation && !allocation_is_called(query->allocation, grant->allocation)) ||
            period.end <= query->span.start ||
            (period.start >= query->span.end && !query->open_ended)) {
            g_ptr_array_remove_index(grants, i);
            continue;
        }
        report->earliest = MIN(report->earliest, period.start);
        if (query->open_ended)
            query->span.end = MAX(query->span.end, period.end);
    }
    return true;
}

/* Whether only the usage can tell which accounts the report is about. */
static bool goes_by_jobs(const struct report_query *query)
{
    return (query->user || query->jobs) && !query->account;
}

static bool read_usage(struct report *report, struct ledger *ledger, GError **error)
{
    const struct report_query *query = &report->query;
    bool needed = (query->parts & (PART_ROWS | PART_CORRECTIONS)) ||
                  ((query->parts & PART_AWARDS) && goes_by_jobs(query));
    if (needed && !report_read_ledger(report, ledger, error))
        return false;
    report->rows = rows_finish(report->row_sums);
    report->members = rows_finish(report->member_sums);
    if (groupings_have(&query->by, BY_JOB) && !report_read_states(report, ledger, error))
        return false;
    report->corrections = corrections_list(report->correction_sums, ledger, error);
    return report->corrections != NULL;
}

/* The span, which for "since the beginning" starts with the month of the earliest thing found. */
static struct period dates_found(const struct report *report)
{
    struct period dates = report->query.span;
    if (dates.start == 0)
        dates.start = period_at(report->query.policy->zone, PERIOD_MONTH, report->earliest).start;
    return dates;
}

static bool read_awards(struct report *report, struct ledger *ledger, GError **error)
{
    if (!(report->query.parts & PART_AWARDS))
        return true;
    GHashTable *accounts = NULL;
    if (goes_by_jobs(&report->query))
        accounts = report->accounts;
    report->awards = awards_read(&report->query, accounts, dates_found(report), ledger, error);
    if (!report->awards)
        return false;
    for (guint i = 0; !accounts && i < report->awards->periods->len; i++) {
        const struct account_period *period = report->awards->periods->pdata[i];
        report->earliest = MIN(report->earliest, period->period.start);
    }
    return true;
}

static void give_columns(struct report *report, const struct amounts *amounts)
{
    for (int unit = 0; unit < report->units.count; unit++)
        if (amounts->of[unit] != 0)
            report->has_column[unit] = true;
}

static void choose_units(struct report *report, const struct ledger *ledger)
{
    for (int unit = 0; unit < report->units.count; unit++)
        report->has_column[unit] = true;
    report->unit_left_out = ledger_old_units(ledger, &report->units);
    for (guint i = 0; i < report->rows->len; i++)
        give_columns(report, &g_array_index(report->rows, struct usage_row, i).cost);
    for (guint i = 0; i < report->corrections->len; i++)
        give_columns(report, &((struct correction_row *)report->corrections->pdata[i])->cost);
    for (guint i = 0; i < report->grants->len; i++)
        give_columns(report, &((struct ledger_grant *)report->grants->pdata[i])->hours);
}

struct report *report_create(struct ledger *ledger, const struct report_query *query,
                             GError **error)
{
    struct report *report = g_new(struct report, 1);
    *report = (struct report){
        .query = *query,
        .units = query->policy->units,
        .row_sums = rows_create(&query->by),
        .member_sums = rows_create(&(struct groupings){2, {BY_ACCOUNT, BY_USER}}),
        .correction_sums = corrections_create(),
        .accounts = g_hash_table_new(g_str_hash, g_str_equal),
        .earliest = MIN(query->now, query->span.end - 1),
    };
    ledger_use_units(ledger, &report->units);
    ledger_take_old_units(ledger);
    if (!read_grants(report, ledger, error) || !read_usage(report, ledger, error) ||
        !read_awards(report, ledger, error)) {
        report_destroy(report);
        return NULL;
    }
    choose_units(report, ledger);
    report->query.span = dates_found(report);
    return report;
}

void report_destroy(struct report *report)
{
    g_clear_pointer(&report->corrections, g_ptr_array_unref);
    g_clear_pointer(&report->grants, g_ptr_array_unref);
    awards_destroy(report->awards);
    rows_destroy(report->row_sums);
    rows_destroy(report->member_sums);
    g_hash_table_unref(report->correction_sums);
    g_hash_table_unref(report->accounts);
    g_free(report);
}
