/* Prints a report as tables, as CSV or as JSON. */
#include "lib/util/text.h"
#include "tools/common/command.h"
#include "tools/common/csv.h"
#include "tools/common/table.h"
#include "tools/sitepolicy/usage/sheet.h"

static void add_cells(struct table *table, const struct column *columns, const json_t *row)
{
    for (; columns->key; columns++) {
        g_autofree char *text = cell_text(row, columns);
        table_add(table, "%s", text);
    }
}

/* `total` may be NULL. */
static void print_table(struct sheet whole, json_t *total)
{
    struct sheet sheet = sheet_for_people(whole);
    g_autoptr(GString) alignment = g_string_new(NULL);
    for (const struct column *column = sheet.columns; column->key; column++)
        g_string_append_c(alignment, column_is_numeric(column) ? 'r' : 'l');
    struct table *table = table_create(alignment->str);
    for (const struct column *column = sheet.columns; column->key; column++) {
        g_autofree char *heading = g_utf8_strup(column->heading, -1);
        table_add(table, "%s", heading);
    }
    for (guint i = 0; i < sheet.length; i++) {
        g_autoptr(json_t) row = sheet.row(&sheet, i);
        add_cells(table, sheet.columns, row);
    }
    if (total) {
        json_object_set_new(total, sheet.columns[0].key, json_string("TOTAL"));
        add_cells(table, sheet.columns, total);
    }
    table_print(table, "", stdout);
    table_destroy(table);
}

/* An empty list is mentioned only if nothing else was asked for. */
static void print_section(struct sheet sheet, const char *heading, const char *if_empty)
{
    if (sheet.length) {
        printf("\n%s\n", heading);
        print_table(sheet, NULL);
    } else if (!(sheet.report->query.parts & PART_ROWS)) {
        printf("\n%s\n", if_empty);
    }
}

void print_usage_table(const struct report *report)
{
    const struct report_query *query = &report->query;
    g_autofree char *title = query_title(query);
    printf("%s\n", title);
    bool with_rows = query->parts & PART_ROWS;
    if (with_rows && report->rows->len) {
        g_autoptr(json_t) total = total_json(report);
        putchar('\n');
        print_table(sheet_of_rows(report, &query->by, report->rows), total);
    } else if (with_rows) {
        puts("\nNo job ran.");
    }
    if (query->parts & PART_AWARDS) {
        g_autoptr(GArray) lines = award_lines(report, report->awards->periods, with_rows);
        print_section(sheet_of_awards(report, lines), "Awarded and used", "Nothing was awarded.");
    }
    if (query->parts & PART_CORRECTIONS) {
        g_autoptr(GPtrArray) folded = NULL;
        if (with_rows && !query->jobs)
            folded = corrections_folded(report->corrections);
        print_section(sheet_of_corrections(report, folded ? folded : report->corrections),
                      "Corrections", "No correction was made.");
    }
    if (query->parts & PART_GRANTS)
        print_section(sheet_of_grants(report, report->grants), "Grants", "No grant was made.");
}

static void print_csv_value(const json_t *value)
{
    if (json_is_string(value)) {
        csv_write_text(stdout, json_string_value(value));
    } else if (json_is_number(value)) {
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        fputs(g_ascii_formatd(number, sizeof number, json_is_real(value) ? "%.6f" : "%.0f",
                              json_number_value(value)),
              stdout);
    }
}

static void print_csv(struct sheet whole)
{
    struct sheet sheet = sheet_for_csv(whole);
    for (const struct column *column = sheet.columns; column->key; column++) {
        g_autofree char *name = g_strjoin("_", column->key, column->member, NULL);
        csv_write_text(stdout, name);
        putchar(column[1].key ? ',' : '\n');
    }
    for (guint i = 0; i < sheet.length; i++) {
        g_autoptr(json_t) row = sheet.row(&sheet, i);
        for (const struct column *column = sheet.columns; column->key; column++) {
            print_csv_value(cell_value(row, column));
            putchar(column[1].key ? ',' : '\n');
        }
    }
}

void print_usage_csv(const struct report *report)
{
    unsigned parts = report->query.parts;
    if (parts & PART_ROWS) {
        print_csv(sheet_of_rows(report, &report->query.by, report->rows));
    } else if (parts & PART_AWARDS) {
        g_autoptr(GArray) lines = award_lines(report, report->awards->periods, false);
        print_csv(sheet_of_awards(report, lines));
    } else if (parts & PART_CORRECTIONS) {
        print_csv(sheet_of_corrections(report, report->corrections));
    } else {
        print_csv(sheet_of_grants(report, report->grants));
    }
}

/* Takes `value`. */
static void print_member(const char *key, json_t *value)
{
    printf(",\n  \"%s\": ", key);
    json_dumpf(value, stdout, JSON_OUTPUT_FLAGS);
    json_decref(value);
}

/* A row at a time: millions of them would not fit in memory as one value. */
static void print_list(const char *key, struct sheet sheet)
{
    printf(",\n  \"%s\": [", key);
    for (guint i = 0; i < sheet.length; i++) {
        g_autoptr(json_t) row = sheet.row(&sheet, i);
        if (i)
            putchar(',');
        fputs("\n    ", stdout);
        json_dumpf(row, stdout, JSON_OUTPUT_FLAGS);
    }
    if (sheet.length)
        fputs("\n  ", stdout);
    putchar(']');
}

static json_t *units_json(const struct report *report)
{
    json_t *units = json_object();
    for (int i = 0; i < report->units.count; i++) {
        const struct unit *unit = &report->units.of[i];
        json_t *entry = json_pack("{so}", "label", json_text(unit->label));
        if (unit->currency)
            json_object_set_new(
                entry, "price",
                json_pack("{sf so}", "amount", unit->money, "currency", json_text(unit->currency)));
        if (report->has_column[i])
            json_object_set(units, unit->key, entry);
        json_decref(entry);
    }
    return units;
}

void print_usage_json(const struct report *report)
{
    const struct report_query *query = &report->query;
    g_autoptr(json_t) cluster = json_text(query->cluster);
    fputs("{\n  \"cluster\": ", stdout);
    json_dumpf(cluster, stdout, JSON_OUTPUT_FLAGS);
    print_member("start", json_string(show_instant(query->policy->zone, query->span.start).text));
    print_member("end", json_string(show_instant(query->policy->zone, query->span.end).text));
    print_member("units", units_json(report));
    if (query->parts & PART_ROWS) {
        g_autofree char *by = groupings_text(&query->by, ",");
        print_member("by", json_string(by));
        print_member("total", total_json(report));
        print_list("rows", sheet_of_rows(report, &query->by, report->rows));
    }
    if (query->parts & PART_AWARDS) {
        g_autoptr(GArray) lines = award_lines(report, report->awards->periods, false);
        print_list("awards", sheet_of_awards(report, lines));
    }
    if (query->parts & PART_CORRECTIONS)
        print_list("corrections", sheet_of_corrections(report, report->corrections));
    if (query->parts & PART_GRANTS)
        print_list("grants", sheet_of_grants(report, report->grants));
    puts("\n}");
}
