/* The ledger as the source of a report's usage. */
#include "lib/ledger/correct.h"
#include "tools/common/progress.h"
#include "tools/sitepolicy/correct/job_names.h"
#include "tools/sitepolicy/usage/report.h"

#define STATES_AT_ONCE 4096

struct month {
    struct period period;
    const char *name;
};

/* What the spans of one profile share. */
struct profile_note {
    bool wanted;
    bool has_allocation; /* today's policy gives its account a part in one */
    bool has_sum;
    struct usage_row sum; /* of the parts that have not been added to the report yet */
    struct row_key key;   /* with the month of those */
};

struct span_reader {
    struct report *report;
    const struct report_query *query;
    bool by_month, by_allocation;
    /* A profile's parts of one month all go to the same row. Adding them up first saves looking for
     * that row millions of times. */
    bool by_profile;
    GPtrArray *notes;
    GArray *months; /* of struct month; working one out takes far longer than finding it here */
    const char **allocation_names; /* the policy's, from row_name */
    const char **allocations;      /* those of the span in hand, with a NULL after them */
    const char *no_name;
    bool too_many;
    struct progress_bar progress;
};

static struct profile_note *note_create(struct span_reader *reader, const struct job_facts *facts)
{
    const struct report_query *query = reader->query;
    struct profile_note *note = g_new0(struct profile_note, 1);
    note->key.of[BY_ACCOUNT] = row_name(facts->account);
    note->key.of[BY_USER] = row_name(facts->user);
    note->key.of[BY_PARTITION] = row_name(facts->partition);
    note->key.of[BY_QOS] = row_name(facts->qos);
    note->key.of[BY_PARENT] = row_name(query_parent_of(query, facts->account));
    note->wanted = query_has_account(query, facts->account);
    for (guint i = 0; i < query->policy->allocations->len; i++)
        if (allocation_covers(query->policy->allocations->pdata[i], facts->account))
            note->has_allocation = true;
    g_ptr_array_add(reader->notes, note);
    return note;
}

static bool is_named(const struct job_name *name, uint32_t job_id, uint32_t array_job_id,
                     uint32_t array_task_id)
{
    if (name->task == UNSET)
        return name->id == job_id || name->id == array_job_id;
    return name->id == array_job_id && name->task == array_task_id;
}

static bool is_of_jobs(const struct ledger_span *span, const GArray *names)
{
    for (guint i = 0; i < names->len; i++)
        if (is_named(&g_array_index(names, struct job_name, i), span->job_id, span->array_job_id,
                     span->array_task_id))
            return true;
    return false;
}

/* A charge may match every allocation, but counts only against those that its account has. */
static bool draws_on(const struct ledger_span *span, const struct allocation *allocation)
{
    const struct profile_note *note = *span->note;
    if (span->kind == SPAN_CHARGE && note->has_allocation &&
        !allocation_covers(allocation, span->facts->account))
        return false;
    return ledger_span_matches(span, &allocation->selector);
}

static void find_allocations(struct span_reader *reader, const struct ledger_span *span)
{
    const struct report_query *query = reader->query;
    guint count = 0;
    for (guint i = 0; reader->by_allocation && i < query->policy->allocations->len; i++) {
        const struct allocation *allocation = query->policy->allocations->pdata[i];
        if ((!query->allocation || query->allocation == allocation) && draws_on(span, allocation))
            reader->allocations[count++] = reader->allocation_names[i];
    }
    if (!count)
        reader->allocations[count++] = reader->no_name;
    reader->allocations[count] = NULL;
}

static struct month month_at(struct span_reader *reader, time_t at)
{
    for (guint i = reader->months->len; i-- > 0;)
        if (period_holds(g_array_index(reader->months, struct month, i).period, at))
            return g_array_index(reader->months, struct month, i);
    GTimeZone *zone = reader->query->policy->zone;
    g_autofree char *name = g_strdup_printf("%.7s", show_date(zone, at).text);
    struct month month = {period_at(zone, PERIOD_MONTH, at), row_name(name)};
    g_array_append_val(reader->months, month);
    return month;
}

static void add_to_report(struct span_reader *reader, struct profile_note *note)
{
    note->sum.key = &note->key;
    if (note->has_sum && !report_add(reader->report, &note->sum, reader->allocations))
        reader->too_many = true;
    note->sum = (struct usage_row){0};
    note->has_sum = false;
}

static void add_part(struct span_reader *reader, const struct ledger_span *span, const char *month,
                     int64_t seconds, int jobs)
{
    struct profile_note *note = *span->note;
    if (reader->by_month && note->key.of[BY_MONTH] != month) {
        add_to_report(reader, note);
        note->key.of[BY_MONTH] = month;
    }
    struct usage_row *sum = &note->sum;
    note->has_sum = true;
    sum->seconds += span->ran * seconds;
    sum->jobs += jobs;
    sum->moved = sum->moved || span->kind == SPAN_TRANSFER;
    amounts_add(&sum->cost, &span->price, (double)seconds);
    if (reader->by_profile)
        return;
    sum->job_id = span->job_id;
    sum->array_job_id = span->array_job_id;
    sum->array_task_id = span->array_task_id;
    sum->start = span->start;
    sum->name = span->facts->name;
    add_to_report(reader, note);
}

/* A job counts in the month in which it started. */
static void add_by_month(struct span_reader *reader, const struct ledger_span *span)
{
    int jobs = span->counted;
    for (time_t at = span->since; at < span->until;) {
        struct month month = month_at(reader, at);
        int started = 0;
        if (period_holds(month.period, span->start))
            started = jobs;
        add_part(reader, span, month.name, MIN(span->until, month.period.end) - at, started);
        jobs -= started;
        at = month.period.end;
    }
    if (jobs)
        add_part(reader, span, month_at(reader, span->start).name, 0, jobs);
}

static void add_span(const struct ledger_span *span, void *user_data)
{
    struct span_reader *reader = user_data;
    struct report *report = reader->report;
    const struct report_query *query = reader->query;
    if (!*span->note)
        *span->note = note_create(reader, span->facts);
    const struct profile_note *note = *span->note;
    if (!note->wanted || (query->jobs && !is_of_jobs(span, query->jobs)) ||
        (query->allocation && !draws_on(span, query->allocation)))
        return;
    if (query->user || query->jobs)
        g_hash_table_add(report->accounts, (char *)note->key.of[BY_ACCOUNT]);
    report->earliest = MIN(report->earliest, MIN(span->start, span->since));
    if (span->correction && span->since < span->until)
        corrections_add(report->correction_sums, span, note->key.of[BY_ACCOUNT]);
    find_allocations(reader, span);
    if (reader->by_month)
        add_by_month(reader, span);
    else
        add_part(reader, span, NULL, span->until - span->since, span->counted);
}

static bool go_on(double fraction, void *user_data)
{
    struct span_reader *reader = user_data;
    progress_show(&reader->progress, fraction);
    return !reader->too_many;
}

/* Stretches `ran` over the job's runs. False if it has none. */
static bool stretch_over_job(const struct job_name *name, const GArray *runs, struct period *ran)
{
    bool known = false;
    for (guint i = 0; i < runs->len; i++) {
        const struct ledger_target *run = &g_array_index(runs, struct ledger_target, i);
        if (!is_named(name, run->job_id, run->array_job_id, run->array_task_id))
            continue;
        known = true;
        ran->start = MIN(ran->start, run->start);
        ran->end = MAX(ran->end, MAX(run->start, run->until) + 1);
        if (run->running)
            ran->end = INT64_MAX;
    }
    return known;
}

/* Leaves out of the scan the times at which none of the jobs ran. */
static bool narrow_to_jobs(struct ledger_scan *scan, const GArray *names, struct ledger *ledger,
                           GError **error)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < names->len; i++)
        g_array_append_val(ids, g_array_index(names, struct job_name, i).id);
    g_autoptr(GArray) runs = ledger_find_runs(ledger, ids, error);
    if (!runs)
        return false;
    struct period ran = {INT64_MAX, 0};
    for (guint i = 0; i < names->len; i++) {
        const struct job_name *name = &g_array_index(names, struct job_name, i);
        if (stretch_over_job(name, runs, &ran))
            continue;
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                    "the ledger has no run of job %s. A job that never started has cost nothing; "
                    "load one from before the ledger with 'sitepolicy import'.",
                    job_name_show(name).text);
        return false;
    }
    scan->period =
        (struct period){MAX(scan->period.start, ran.start), MIN(scan->period.end, ran.end)};
    if (names->len == 1)
        scan->job_id = g_array_index(ids, uint32_t, 0);
    return true;
}

static bool needs_detail(const struct report_query *query)
{
    for (guint i = 0; i < query->policy->allocations->len; i++) {
        const struct allocation *allocation = query->policy->allocations->pdata[i];
        if ((query->allocation == allocation || groupings_have(&query->by, BY_ALLOCATION)) &&
            selector_needs_detail(&allocation->selector))
            return true;
    }
    return query->jobs || groupings_have(&query->by, BY_JOB);
}

bool report_read_ledger(struct report *report, struct ledger *ledger, GError **error)
{
    const struct report_query *query = &report->query;
    const GPtrArray *allocations = query->policy->allocations;
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) months = g_array_new(FALSE, FALSE, sizeof(struct month));
    g_autofree const char **names = g_new0(const char *, allocations->len + 1);
    g_autofree const char **in_hand = g_new0(const char *, allocations->len + 2);
    for (guint i = 0; i < allocations->len; i++)
        names[i] = row_name(((const struct allocation *)allocations->pdata[i])->name);
    struct span_reader reader = {
        .report = report,
        .query = query,
        .by_month = groupings_have(&query->by, BY_MONTH),
        .by_allocation = groupings_have(&query->by, BY_ALLOCATION),
        .by_profile =
            !groupings_have(&query->by, BY_ALLOCATION) && !groupings_have(&query->by, BY_JOB),
        .notes = notes,
        .months = months,
        .allocation_names = names,
        .allocations = in_hand,
        .no_name = row_name(NULL),
        .progress = progress_start("Reading the ledger"),
    };
    struct ledger_scan scan = {
        .period = query->span,
        .detailed = needs_detail(query),
        .numbered = true,
        .each = add_span,
        .progress = go_on,
        .user_data = &reader,
        .account = query->account,
        .user = query->user,
    };
    if (query->jobs && !narrow_to_jobs(&scan, query->jobs, ledger, error))
        return false;
    bool read = scan.period.start >= scan.period.end || ledger_scan(ledger, &scan, error);
    progress_clear(&reader.progress);
    for (guint i = 0; i < notes->len; i++)
        add_to_report(&reader, notes->pdata[i]);
    if (read && reader.too_many)
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                    "a report by job has at most %d rows. Take a shorter span, or add --account "
                    "or --user.",
                    JOB_ROWS_MAX);
    return read && !reader.too_many;
}

bool report_read_states(struct report *report, struct ledger *ledger, GError **error)
{
    g_autofree struct ledger_outcome *outcomes = g_new(struct ledger_outcome, STATES_AT_ONCE);
    for (guint first = 0; first < report->rows->len; first += STATES_AT_ONCE) {
        struct usage_row *rows = &g_array_index(report->rows, struct usage_row, first);
        guint count = MIN(report->rows->len - first, STATES_AT_ONCE);
        for (guint i = 0; i < count; i++)
            outcomes[i] = (struct ledger_outcome){.job_id = rows[i].job_id, .start = rows[i].start};
        if (!ledger_outcomes(ledger, outcomes, count, error))
            return false;
        for (guint i = 0; i < count; i++) {
            rows[i].running = outcomes[i].running;
            rows[i].state = (uint8_t)outcomes[i].state;
            rows[i].refunded = (float)outcomes[i].refunded;
        }
    }
    return true;
}
