/* The columns of a report and the values in them, which all its formats share. */
#include <string.h>

#include "lib/query/statement.h"
#include "lib/util/text.h"
#include "tools/sitepolicy/granted.h"
#include "tools/sitepolicy/usage/report.h"

/* The columns on each side of those for the units. Both lists end with a NULL key. */
struct sheet_layout {
    struct column before[SHEET_COLUMNS_MAX], after[SHEET_COLUMNS_MAX];
};

/* clang-format off */
static const struct sheet_layout row_layouts[] = {
    [BY_ACCOUNT] = {.before = {{"account", "Account", false}, {"jobs", "Jobs", true}}},
    [BY_USER] = {.before = {{"user", "User", false}, {"jobs", "Jobs", true}}},
    [BY_PARTITION] = {.before = {{"partition", "Partition", false}, {"jobs", "Jobs", true}}},
    [BY_JOB] = {.before = {{"job", "Job", false}, {"user", "User", false},
                           {"account", "Account", false}, {"partition", "Partition", false},
                           {"start", "Start", false}, {"seconds", "Seconds", true}},
                .after = {{"name", "Name", false}}},
};

static const struct sheet_layout grant_layout = {
    .before = {{"account", "Account", false}, {"allocation", "Allocation", false},
               {"period", "Period", false}},
    .after = {{"made", "Made", false}, {"by", "By", false}, {"reason", "Reason", false}},
};
/* clang-format on */

static void set_columns(struct sheet *sheet, const struct sheet_layout *layout)
{
    const struct units *units = &sheet->query->policy->units;
    struct column *next = sheet->columns;
    for (const struct column *column = layout->before; column->key; column++)
        *next++ = *column;
    for (int unit = 0; unit < units->count; unit++)
        *next++ = (struct column){units->of[unit].key, units->of[unit].heading, true};
    for (const struct column *column = layout->after; column->key; column++)
        *next++ = *column;
}

static void set_hours(const struct units *units, json_t *object, const struct usage_row *row)
{
    for (int unit = 0; unit < units->count; unit++)
        json_object_set_new(object, units->of[unit].key, hours_to_json(row->cost.of[unit] / 3600));
}

static json_t *sum_json(const struct units *units, const char *key, const char *name,
                        const struct usage_row *row)
{
    json_t *object = json_object();
    if (key)
        json_object_set_new(object, key, json_text(name));
    json_object_set_new(object, "jobs", json_integer(row->jobs));
    set_hours(units, object, row);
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
    set_hours(&query->policy->units, object, row);
    return object;
}

static json_t *row_at(const struct sheet *sheet, guint index)
{
    const struct usage_row *row = (const struct usage_row *)sheet->items + index;
    switch (sheet->by) {
    case BY_ACCOUNT:
        return sum_json(&sheet->query->policy->units, "account", row->account, row);
    case BY_USER:
        return sum_json(&sheet->query->policy->units, "user", row->user, row);
    case BY_PARTITION:
        return sum_json(&sheet->query->policy->units, "partition", row->partition, row);
    case BY_JOB:
        break;
    }
    return job_json(sheet->query, row);
}

static json_t *grant_at(const struct sheet *sheet, guint index)
{
    const GPtrArray *grants = sheet->items;
    return grant_json(sheet->query->policy, grants->pdata[index]);
}

struct sheet sheet_of_rows(const struct report_query *query, enum grouping by, const GArray *rows)
{
    struct sheet sheet = {
        .length = rows->len, .row = row_at, .query = query, .by = by, .items = rows->data};
    set_columns(&sheet, &row_layouts[by]);
    return sheet;
}

struct sheet sheet_of_grants(const struct report_query *query, const GPtrArray *grants)
{
    struct sheet sheet = {.length = grants->len, .row = grant_at, .query = query, .items = grants};
    set_columns(&sheet, &grant_layout);
    return sheet;
}

json_t *total_json(const struct report *report)
{
    return sum_json(&report->query.policy->units, NULL, NULL, &report->total);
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
    struct period span = query->span;
    /* Whole days are shown as dates, up to and including the last. */
    if (is_midnight(zone, span.start) && is_midnight(zone, span.end))
        g_string_append_printf(title, ", %s to %s", show_date(zone, span.start).text,
                               show_date(zone, span.end - 1).text);
    else
        g_string_append_printf(title, ", %s to %s", show_instant(zone, span.start).text,
                               show_instant(zone, span.end).text);
    return printable(title->str);
}
