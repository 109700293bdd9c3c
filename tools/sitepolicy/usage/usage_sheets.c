/* The sheets of usage, of grants and of corrections. */
#include "lib/query/statement.h"
#include "lib/util/text.h"
#include "tools/sitepolicy/granted.h"
#include "tools/sitepolicy/usage/sheet.h"

static void add_column(struct sheet *sheet, const char *key, const char *heading,
                       enum cell_kind kind, unsigned flags)
{
    sheet_add(sheet, (struct column){key, heading, kind, flags, NULL});
}

static void add_grouping(struct sheet *sheet, enum grouping grouping, unsigned flags)
{
    add_column(sheet, grouping_names[grouping], grouping_headings[grouping], CELL_NAME, flags);
}

static void set_name(json_t *object, const struct usage_row *row, enum grouping grouping)
{
    json_object_set_new(object, grouping_names[grouping], json_text(row->key->of[grouping]));
}

static json_t *sum_at(const struct sheet *sheet, guint index)
{
    const struct usage_row *row = (const struct usage_row *)sheet->items + index;
    json_t *object = json_object();
    for (int i = 0; i < sheet->by->count; i++)
        set_name(object, row, sheet->by->of[i]);
    json_object_set_new(object, "jobs", json_integer(row->jobs));
    row_set_hours(object, sheet->report, &row->cost);
    return object;
}

static const char *state_of(const struct usage_row *row)
{
    if (!row->job_id)
        return "CHARGE";
    if (row->running)
        return "RUNNING";
    return end_state_names[row->state];
}

static json_t *job_at(const struct sheet *sheet, guint index)
{
    const struct usage_row *row = (const struct usage_row *)sheet->items + index;
    g_autofree char *id = NULL;
    json_t *number = json_null();
    if (row->job_id) {
        id = job_label(row->job_id, row->array_job_id, row->array_task_id);
        number = json_integer(row->job_id);
    }
    json_t *object = json_pack("{so so so}", "job", json_text(id), "job_id", number, "name",
                               json_text(row->name));
    for (int grouping = 0; grouping < GROUPINGS; grouping++)
        if (row->key->of[grouping])
            set_name(object, row, grouping);
    GTimeZone *zone = sheet->report->query.policy->zone;
    json_object_set_new(object, "start", json_string(show_instant(zone, row->start).text));
    json_object_set_new(object, "seconds", json_integer(row->seconds));
    row_set_hours(object, sheet->report, &row->cost);
    json_object_set_new(object, "state", json_string(state_of(row)));
    json_object_set_new(object, "refunded", hours_to_json(row->refunded));
    return object;
}

static void add_job_columns(struct sheet *sheet)
{
    static const struct groupings own = {4, {BY_JOB, BY_USER, BY_ACCOUNT, BY_PARTITION}};
    for (int i = 0; i < own.count; i++)
        add_grouping(sheet, own.of[i], 0);
    for (int i = 0; i < sheet->by->count; i++)
        if (!groupings_have(&own, sheet->by->of[i]))
            add_grouping(sheet, sheet->by->of[i], COLUMN_LAST_IN_CSV);
    add_column(sheet, "start", "Start", CELL_TIME, 0);
    add_column(sheet, "state", "State", CELL_TEXT, COLUMN_LAST_IN_CSV);
    add_column(sheet, "refunded", "Refunded", CELL_PERCENT,
               COLUMN_LAST_IN_CSV | COLUMN_NOT_FOR_PEOPLE);
    add_column(sheet, "seconds", "Seconds", CELL_COUNT, 0);
    sheet_add_amounts(sheet, true);
    add_column(sheet, "name", "Name", CELL_TEXT, 0);
}

struct sheet sheet_of_rows(const struct report *report, const struct groupings *by,
                           const GArray *rows)
{
    struct sheet sheet = {
        .report = report, .length = rows->len, .row = sum_at, .items = rows->data, .by = by};
    if (groupings_have(by, BY_JOB)) {
        sheet.row = job_at;
        add_job_columns(&sheet);
        return sheet;
    }
    for (int i = 0; i < by->count; i++)
        add_grouping(&sheet, by->of[i], 0);
    add_column(&sheet, "jobs", "Jobs", CELL_COUNT, 0);
    sheet_add_amounts(&sheet, true);
    return sheet;
}

json_t *total_json(const struct report *report)
{
    json_t *object = json_pack("{sI}", "jobs", (json_int_t)report->total.jobs);
    row_set_hours(object, report, &report->total.cost);
    return object;
}

static void add_who_and_why(struct sheet *sheet)
{
    add_column(sheet, "made", "Made", CELL_TIME, 0);
    add_column(sheet, "by", "By", CELL_TEXT, 0);
    add_column(sheet, "reason", "Reason", CELL_TEXT, 0);
}

static json_t *grant_at(const struct sheet *sheet, guint index)
{
    const struct report *report = sheet->report;
    const struct ledger_grant *grant = ((const GPtrArray *)sheet->items)->pdata[index];
    json_t *object = grant_json(report->query.policy, grant);
    for (int unit = report->query.policy->units.count; unit < report->units.count; unit++)
        if (report->has_column[unit])
            json_object_set_new(object, report->units.of[unit].key,
                                json_real(grant->hours.of[unit]));
    return object;
}

struct sheet sheet_of_grants(const struct report *report, const GPtrArray *grants)
{
    struct sheet sheet = {
        .report = report, .length = grants->len, .row = grant_at, .items = grants};
    add_grouping(&sheet, BY_ACCOUNT, 0);
    add_grouping(&sheet, BY_ALLOCATION, 0);
    add_column(&sheet, "period", "Period", CELL_TEXT, 0);
    sheet_add_amounts(&sheet, false);
    add_who_and_why(&sheet);
    return sheet;
}

static json_t *correction_at(const struct sheet *sheet, guint index)
{
    const struct correction_row *row = ((const GPtrArray *)sheet->items)->pdata[index];
    json_t *object = json_pack("{so ss so so}", "account", json_text(row->account), "kind",
                               span_kind_names[row->kind], "jobs", json_text(row->jobs), "to",
                               json_text(row->to));
    row_set_hours(object, sheet->report, &row->cost);
    GTimeZone *zone = sheet->report->query.policy->zone;
    json_object_set_new(object, "made", json_string(show_instant(zone, row->made).text));
    json_object_set_new(object, "by", json_text(row->by));
    json_object_set_new(object, "reason", json_text(row->reason));
    json_object_set_new(object, "id", json_text(row->id));
    return object;
}

struct sheet sheet_of_corrections(const struct report *report, const GPtrArray *corrections)
{
    struct sheet sheet = {
        .report = report, .length = corrections->len, .row = correction_at, .items = corrections};
    unsigned only_transfers = COLUMN_NOT_FOR_PEOPLE;
    for (guint i = 0; i < corrections->len; i++)
        if (((const struct correction_row *)corrections->pdata[i])->to)
            only_transfers = 0;
    add_grouping(&sheet, BY_ACCOUNT, 0);
    add_column(&sheet, "kind", "Kind", CELL_TEXT, 0);
    add_column(&sheet, "jobs", "Jobs", CELL_LIST, 0);
    add_column(&sheet, "to", "To", CELL_TEXT, only_transfers);
    sheet_add_amounts(&sheet, true);
    add_who_and_why(&sheet);
    add_column(&sheet, "id", "Id", CELL_TEXT, COLUMN_NOT_FOR_PEOPLE);
    return sheet;
}
