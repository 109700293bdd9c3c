/* Adds up the ledger's spans into the rows of a report. */
#include <string.h>

#include "lib/accounting/grants.h"
#include "lib/util/text.h"
#include "tools/common/progress.h"
#include "tools/sitepolicy/granted.h"
#include "tools/sitepolicy/usage/report.h"

const char *const grouping_names[] = {"account", "user", "partition", "job", NULL};

struct report_builder {
    struct report *report;
    time_t earliest;
    bool too_many;
    struct progress_bar progress;
};

static void add_to(struct usage_row *sum, const struct usage_row *row)
{
    sum->jobs += row->jobs;
    sum->seconds += row->seconds;
    amounts_add(&sum->cost, &row->cost, 1);
}

static const char *keep(struct report *report, const char *text)
{
    return g_string_chunk_insert_const(report->texts, or_empty(text));
}

static struct usage_row *cell_create(struct report *report, const struct job_facts *facts)
{
    struct usage_row *cell = g_new(struct usage_row, 1);
    *cell = (struct usage_row){.account = keep(report, facts->account),
                               .user = keep(report, facts->user),
                               .partition = keep(report, facts->partition)};
    GPtrArray *cells = g_hash_table_lookup(report->cells, cell->account);
    if (!cells) {
        cells = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(report->cells, (char *)cell->account, cells);
    }
    g_ptr_array_add(cells, cell);
    return cell;
}

static bool go_on(double fraction, void *user_data)
{
    struct report_builder *builder = user_data;
    progress_show(&builder->progress, fraction);
    return !builder->too_many;
}

static void add_span(const struct ledger_span *span, void *user_data)
{
    struct report_builder *builder = user_data;
    struct report *report = builder->report;
    const struct allocation *allocation = report->query.allocation;
    if (allocation && !selector_matches(&allocation->selector, span->facts))
        return;
    if (!*span->note)
        *span->note = cell_create(report, span->facts);
    struct usage_row *cell = *span->note;
    struct usage_row row = {
        .account = cell->account,
        .user = cell->user,
        .partition = cell->partition,
        .job_id = span->job_id,
        .array_job_id = span->array_job_id,
        .array_task_id = span->array_task_id,
        .jobs = span->counted,
        .start = span->start,
        .seconds = span->until - span->since,
    };
    for (int unit = 0; unit < UNITS_MAX; unit++)
        row.cost.of[unit] = span->price.of[unit] * (double)row.seconds;
    add_to(cell, &row);
    add_to(&report->total, &row);
    builder->earliest = MIN(builder->earliest, MIN(span->start, span->since));

    builder->too_many = report->rows->len == JOB_ROWS_MAX;
    if (report->query.by == BY_JOB && !builder->too_many) {
        row.name = keep(report, span->facts->name);
        g_array_append_val(report->rows, row);
    }
}

static int row_order(const void *first, const void *second, void *grouping)
{
    const struct usage_row *a = first, *b = second;
    switch (*(const enum grouping *)grouping) {
    case BY_ACCOUNT:
        return strcmp(a->account, b->account);
    case BY_USER:
        return strcmp(a->user, b->user);
    case BY_PARTITION:
        return strcmp(a->partition, b->partition);
    case BY_JOB:
        break;
    }
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    if (a->job_id != b->job_id)
        return COMPARE(a->job_id, b->job_id);
    /* A run that was moved to another account has a row for each. */
    return strcmp(a->account, b->account);
}

/* Sorts the rows, and makes one of those that belong together. */
static void merge(GArray *rows, enum grouping by)
{
    g_array_sort_with_data(rows, row_order, &by);
    guint kept = 0;
    for (guint i = 0; i < rows->len; i++) {
        const struct usage_row *row = &g_array_index(rows, struct usage_row, i);
        if (kept && row_order(row, &g_array_index(rows, struct usage_row, kept - 1), &by) == 0)
            add_to(&g_array_index(rows, struct usage_row, kept - 1), row);
        else
            g_array_index(rows, struct usage_row, kept++) = *row;
    }
    g_array_set_size(rows, kept);
}

static void append_cells(G_GNUC_UNUSED void *account, void *cells, void *rows)
{
    for (guint i = 0; cells && i < ((GPtrArray *)cells)->len; i++)
        g_array_append_vals(rows, ((GPtrArray *)cells)->pdata[i], 1);
}

GArray *report_users_of(const struct report *report, const char *account)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct usage_row));
    append_cells(NULL, g_hash_table_lookup(report->cells, account), rows);
    merge(rows, BY_USER);
    return rows;
}

/* Stretches an open-ended span, and `earliest`, over the periods of the grants that it finds. */
static GPtrArray *read_grants(struct ledger *ledger, struct report_query *query, time_t *earliest,
                              GError **error)
{
    GPtrArray *grants = ledger_grants(ledger, error);
    if (!grants)
        return NULL;
    for (guint i = grants->len; i-- > 0;) {
        const struct ledger_grant *grant = grants->pdata[i];
        struct period period = grant_period(query->policy, grant);
        if ((query->account && strcmp(query->account, grant->account) != 0) ||
            (query->allocation && strcmp(query->allocation->name, grant->allocation) != 0) ||
            period.end <= query->span.start ||
            (period.start >= query->span.end && !query->open_ended)) {
            g_ptr_array_remove_index(grants, i);
            continue;
        }
        *earliest = MIN(*earliest, period.start);
        if (query->open_ended)
            query->span.end = MAX(query->span.end, period.end);
    }
    return grants;
}

static bool gather(struct report *report, struct ledger *ledger, GError **error)
{
    struct report_query *query = &report->query;
    struct report_builder builder = {report, MIN(query->now, query->span.end - 1), false,
                                     progress_start("Reading the ledger")};
    report->grants = read_grants(ledger, query, &builder.earliest, error);
    report->grants_by_account = grants_create(report->grants);
    struct ledger_scan scan = {
        .period = query->span,
        .detailed = query->by == BY_JOB ||
                    (query->allocation && selector_needs_detail(&query->allocation->selector)),
        .each = add_span,
        .progress = go_on,
        .user_data = &builder,
        .account = query->account,
        .user = query->user,
    };
    bool read = report->grants && (query->grants_only || ledger_scan(ledger, &scan, error));
    progress_clear(&builder.progress);
    if (!read)
        return false;
    if (builder.too_many) {
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                    "a report by job has at most %d rows. Take a shorter span, or add --account "
                    "or --user.",
                    JOB_ROWS_MAX);
        return false;
    }
    if (query->span.start == 0)
        query->span.start = period_at(query->policy->zone, PERIOD_MONTH, builder.earliest).start;
    if (query->by != BY_JOB)
        g_hash_table_foreach(report->cells, append_cells, report->rows);
    merge(report->rows, query->by);
    return true;
}

struct report *report_create(struct ledger *ledger, const struct report_query *query,
                             GError **error)
{
    struct report *report = g_new(struct report, 1);
    *report = (struct report){
        .query = *query,
        .rows = g_array_new(FALSE, FALSE, sizeof(struct usage_row)),
        .cells =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
        .texts = g_string_chunk_new(4096),
    };
    if (gather(report, ledger, error))
        return report;
    report_destroy(report);
    return NULL;
}

void report_destroy(struct report *report)
{
    g_array_unref(report->rows);
    g_clear_pointer(&report->grants, g_ptr_array_unref);
    grants_destroy(report->grants_by_account);
    g_hash_table_unref(report->cells);
    g_string_chunk_free(report->texts);
    g_free(report);
}
