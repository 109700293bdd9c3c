/* Prints a report as a table, as CSV or as JSON. */
#include <string.h>

#include "lib/util/text.h"
#include "tools/common/command.h"
#include "tools/common/csv.h"
#include "tools/common/table.h"
#include "tools/sitepolicy/usage/report.h"

static void add_cells(struct table *table, const struct column *columns, const json_t *row)
{
    for (; columns->key; columns++) {
        g_autofree char *text = cell_text(row, columns);
        table_add(table, "%s", text);
    }
}

/* `total` may be NULL. */
static void print_table(const struct sheet *sheet, json_t *total)
{
    g_autoptr(GString) alignment = g_string_new(NULL);
    for (const struct column *column = sheet->columns; column->key; column++)
        g_string_append_c(alignment, column->numeric ? 'r' : 'l');
    struct table *table = table_create(alignment->str);
    for (const struct column *column = sheet->columns; column->key; column++) {
        g_autofree char *heading = g_ascii_strup(column->heading, -1);
        table_add(table, "%s", heading);
    }
    for (guint i = 0; i < sheet->length; i++) {
        g_autoptr(json_t) row = sheet->row(sheet, i);
        add_cells(table, sheet->columns, row);
    }
    if (total) {
        json_object_set_new(total, sheet->columns[0].key, json_string("TOTAL"));
        add_cells(table, sheet->columns, total);
    }
    table_print(table, "", stdout);
    table_destroy(table);
}

void print_usage_table(const struct report *report)
{
    g_autofree char *title = report_title(report);
    printf("%s\n", title);
    if (!report->query.grants_only && report->rows->len) {
        struct sheet rows = sheet_of_rows(&report->query, report->query.by, report->rows);
        g_autoptr(json_t) total = total_json(report);
        putchar('\n');
        print_table(&rows, total);
    } else if (!report->query.grants_only) {
        puts("\nNo job ran.");
    }
    if (report->grants->len) {
        struct sheet grants = sheet_of_grants(&report->query, report->grants);
        puts("\nGrants");
        print_table(&grants, NULL);
    } else if (report->query.grants_only) {
        puts("\nNo grant was made.");
    }
}

static void print_csv_value(const json_t *value)
{
    const char *text = json_string_value(value);
    if (!text) {
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        fputs(g_ascii_formatd(number, sizeof number, json_is_real(value) ? "%.6f" : "%.0f",
                              json_number_value(value)),
              stdout);
        return;
    }
    csv_write_text(stdout, text);
}

void print_usage_csv(const struct report *report)
{
    struct sheet sheet;
    if (report->query.grants_only)
        sheet = sheet_of_grants(&report->query, report->grants);
    else
        sheet = sheet_of_rows(&report->query, report->query.by, report->rows);
    for (const struct column *column = sheet.columns; column->key; column++)
        printf("%s%c", column->key, column[1].key ? ',' : '\n');
    for (guint i = 0; i < sheet.length; i++) {
        g_autoptr(json_t) row = sheet.row(&sheet, i);
        for (const struct column *column = sheet.columns; column->key; column++) {
            print_csv_value(json_object_get(row, column->key));
            putchar(column[1].key ? ',' : '\n');
        }
    }
}

/* Takes `value`. */
static void print_member(const char *key, json_t *value)
{
    printf("  \"%s\": ", key);
    json_dumpf(value, stdout, JSON_OUTPUT_FLAGS);
    puts(",");
    json_decref(value);
}

/* A row at a time: millions of them would not fit in memory as one value. */
static void print_list(const char *key, struct sheet sheet, const char *ending)
{
    printf("  \"%s\": [", key);
    for (guint i = 0; i < sheet.length; i++) {
        g_autoptr(json_t) row = sheet.row(&sheet, i);
        if (i)
            putchar(',');
        fputs("\n    ", stdout);
        json_dumpf(row, stdout, JSON_OUTPUT_FLAGS);
    }
    if (sheet.length)
        fputs("\n  ", stdout);
    printf("]%s\n", ending);
}

void print_usage_json(const struct report *report)
{
    const struct report_query *query = &report->query;
    puts("{");
    print_member("cluster", json_text(query->cluster));
    print_member("start", json_string(show_instant(query->policy->zone, query->span.start).text));
    print_member("end", json_string(show_instant(query->policy->zone, query->span.end).text));
    if (!query->grants_only) {
        print_member("by", json_string(grouping_names[query->by]));
        print_member("total", total_json(report));
        print_list("rows", sheet_of_rows(query, query->by, report->rows), ",");
    }
    print_list("grants", sheet_of_grants(query, report->grants), "");
    puts("}");
}
