/* The columns of a report and the values in them, which all its formats share. */
#include <string.h>

#include "lib/query/statement.h"
#include "lib/util/text.h"
#include "tools/sitepolicy/granted.h"
#include "tools/sitepolicy/usage/report.h"

/* clang-format off */
#define HOURS_COLUMNS {"core_hours", "Core-hours", true}, {"gpu_hours", "GPU-hours", true}
#define SUM_COLUMNS {"jobs", "Jobs", true}, HOURS_COLUMNS, {0}

static const struct column row_columns[][11] = {
    [BY_ACCOUNT] = {{"account", "Account", false}, SUM_COLUMNS},
    [BY_USER] = {{"user", "User", false}, SUM_COLUMNS},
    [BY_PARTITION] = {{"partition", "Partition", false}, SUM_COLUMNS},
    [BY_JOB] = {{"job", "Job", false}, {"user", "User", false}, {"account", "Account", false},
                {"partition", "Partition", false}, {"start", "Start", false},
                {"seconds", "Seconds", true}, HOURS_COLUMNS, {"name", "Name", false}, {0}},
};

static const struct column grant_columns[] = {
    {"account", "Account", false}, {"allocation", "Allocation", false},
    {"period", "Period", false}, HOURS_COLUMNS, {"made", "Made", false}, {"by", "By", false},
    {"reason", "Reason", false}, {0},
};
/* clang-format on */

static void set_hours(json_t *object, const struct usage_row *row)
{
    for (enum unit c = 0; c < UNIT_COUNT; c++)
        json_object_set_new(object, units[c].key, hours_to_json(row->cost.of[c] / 3600));
}

static json_t *sum_json(const char *key, const char *name, const struct usage_row *row)
{
    json_t *object = json_object();
    if (key)
        json_object_set_new(object, key, json_text(name));
    json_object_set_new(object, "jobs", json_integer(row->jobs));
    set_hours(object, row);
    return object;
}

static json_t *job_json(const struct report_query *query, const struct usage_row *row)
{
    g_autofree char *id = job_label(row->job_id, row->array_job_id, row->array_task_id);
    json_t *object = json_pack(
        "{ss sI so so so so ss sI}", "job", id, "job_id", (json_int_t)row->job_id, "name",
        json_text(row->name), "user", json_text(row->user), "account", json_text(row->account),
        "partition", json_text(row->partition), "start",
        show_instant(query->policy->zone, row->start).text, "seconds", (json_int_t)row->seconds);
    set_hours(object, row);
    return object;
}

static json_t *row_at(const struct sheet *sheet, guint index)
{
    const struct usage_row *row = (const struct usage_row *)sheet->items + index;
    if (sheet->columns == row_columns[BY_JOB])
        return job_json(sheet->query, row);
    const char *name = sheet->columns == row_columns[BY_ACCOUNT] ? row->account
                       : sheet->columns == row_columns[BY_USER]  ? row->user
                                                                 : row->partition;
    return sum_json(sheet->columns[0].key, name, row);
}

static json_t *grant_at(const struct sheet *sheet, guint index)
{
    const GPtrArray *grants = sheet->items;
    return grant_json(sheet->query->policy, grants->pdata[index]);
}

struct sheet sheet_of_rows(const struct report_query *query, enum grouping by, const GArray *rows)
{
    return (struct sheet){row_columns[by], rows->len, row_at, query, rows->data};
}

struct sheet sheet_of_grants(const struct report_query *query, const GPtrArray *grants)
{
    return (struct sheet){grant_columns, grants->len, grant_at, query, grants};
}

json_t *total_json(const struct report *report)
{
    return sum_json(NULL, NULL, &report->total);
}

char *cell_text(const json_t *row, const struct column *column)
{
    const json_t *value = json_object_get(row, column->key);
    if (json_is_real(value))
        return g_strdup(show_hours(json_real_value(value)).text);
    if (json_is_integer(value))
        return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (!value)
        return g_strdup("");
    if (!strcmp(column->key, "start") || !strcmp(column->key, "made"))
        return g_strndup(json_string_value(value), strlen("2027-01-01T00:00:00"));
    return printable(json_string_value(value));
}

static bool is_midnight(GTimeZone *zone, time_t at)
{
    return strcmp(show_date(zone, at).text, show_date(zone, at - 1).text) != 0;
}

char *report_title(const struct report *report)
{
    const struct report_query *query = &report->query;
    GTimeZone *zone = query->policy->zone;
    g_autoptr(GString) title = g_string_new("Usage");
    if (query->user)
        g_string_append_printf(title, " by %s", query->user);
    if (query->account)
        g_string_append_printf(title, " of %s", query->account);
    if (query->allocation)
        g_string_append_printf(title, " under '%s'", query->allocation->name);
    if (query->cluster)
        g_string_append_printf(title, " on %s", query->cluster);
    bool days = is_midnight(zone, query->span.start) && is_midnight(zone, query->span.end);
    struct shown start = (days ? show_date : show_instant)(zone, query->span.start);
    struct shown end = (days ? show_date : show_instant)(zone, query->span.end - days);
    g_string_append_printf(title, ", %s to %s", start.text, end.text);
    return printable(title->str);
}
