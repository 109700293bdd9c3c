/* The columns of a sheet and the values in them, which all formats share. */
#include "tools/sitepolicy/usage/sheet.h"

#include <math.h>
#include <string.h>

#include "lib/query/statement.h"
#include "lib/util/text.h"

#define LIST_WIDTH_MAX 30

void sheet_add(struct sheet *sheet, struct column column)
{
    struct column *next = sheet->columns;
    while (next->key)
        next++;
    *next = column;
}

static bool is_first_in_its_currency(const struct units *units, int unit)
{
    for (int earlier = 0; earlier < unit; earlier++)
        if (!g_strcmp0(units->of[earlier].currency, units->of[unit].currency))
            return false;
    return units->of[unit].currency != NULL;
}

void sheet_add_amounts(struct sheet *sheet, bool money)
{
    const struct units *units = &sheet->report->units;
    for (int unit = 0; unit < units->count; unit++) {
        struct column column = {
            .key = units->of[unit].key, .heading = units->of[unit].heading, .kind = CELL_HOURS};
        if (unit >= UNITS_BUILT_IN)
            column.flags = COLUMN_LAST_IN_CSV;
        if (sheet->report->has_column[unit])
            sheet_add(sheet, column);
    }
    for (int unit = 0; money && unit < units->count; unit++) {
        const char *currency = units->of[unit].currency;
        if (is_first_in_its_currency(units, unit))
            sheet_add(sheet,
                      (struct column){"money", currency, CELL_MONEY, COLUMN_LAST_IN_CSV, currency});
    }
}

void row_set_hours(json_t *row, const struct report *report, const struct amounts *seconds)
{
    const struct units *units = &report->units;
    json_t *money = NULL;
    for (int unit = 0; unit < units->count; unit++) {
        if (report->has_column[unit])
            json_object_set_new(row, units->of[unit].key, hours_to_json(seconds->of[unit] / 3600));
        if (!is_first_in_its_currency(units, unit))
            continue;
        const char *currency = units->of[unit].currency;
        double sum = 0;
        for (int other = unit; other < units->count; other++)
            if (!g_strcmp0(units->of[other].currency, currency))
                sum += seconds->of[other] / 3600 * units->of[other].money;
        if (!money)
            money = json_object();
        json_object_set_new(money, currency, hours_to_json(sum));
    }
    if (money)
        json_object_set_new(row, "money", money);
}

static struct sheet without_columns(struct sheet sheet)
{
    memset(sheet.columns, 0, sizeof sheet.columns);
    return sheet;
}

/* Adds the columns that have exactly the flags `wanted` among those in `mask`. */
static void take_columns(struct sheet *to, const struct sheet *from, unsigned mask, unsigned wanted)
{
    for (const struct column *column = from->columns; column->key; column++)
        if ((column->flags & mask) == wanted)
            sheet_add(to, *column);
}

struct sheet sheet_for_people(struct sheet sheet)
{
    struct sheet shown = without_columns(sheet);
    take_columns(&shown, &sheet, COLUMN_NOT_FOR_PEOPLE, 0);
    return shown;
}

struct sheet sheet_for_csv(struct sheet sheet)
{
    struct sheet shown = without_columns(sheet);
    take_columns(&shown, &sheet, COLUMN_NOT_IN_CSV | COLUMN_LAST_IN_CSV, 0);
    take_columns(&shown, &sheet, COLUMN_NOT_IN_CSV | COLUMN_LAST_IN_CSV, COLUMN_LAST_IN_CSV);
    return shown;
}

struct sheet sheet_without(struct sheet sheet, const char *key)
{
    struct sheet shown = without_columns(sheet);
    for (const struct column *column = sheet.columns; column->key; column++)
        if (strcmp(column->key, key) != 0)
            sheet_add(&shown, *column);
    return shown;
}

bool column_is_numeric(const struct column *column)
{
    return column->kind >= CELL_COUNT;
}

const json_t *cell_value(const json_t *row, const struct column *column)
{
    const json_t *value = json_object_get(row, column->key);
    if (column->member)
        return json_object_get(value, column->member);
    return value;
}

/* 1,234.50 */
static char *money_text(double money)
{
    double cents = round(fabs(money) * 100);
    struct shown whole = show_hours(floor(cents / 100));
    return g_strdup_printf("%s%.*s%02d", money < 0 && cents > 0 ? "-" : "",
                           (int)strlen(whole.text) - 1, whole.text, (int)fmod(cents, 100));
}

char *cell_text(const json_t *row, const struct column *column)
{
    const json_t *value = cell_value(row, column);
    const char *text = or_empty(json_string_value(value));
    if (column->kind == CELL_NAME && value && !*text)
        return g_strdup("(none)");
    if (!value || json_is_null(value))
        return g_strdup("");
    switch (column->kind) {
    case CELL_TEXT:
    case CELL_NAME:
        break;
    case CELL_LIST:
        if (strlen(text) > LIST_WIDTH_MAX)
            return g_strdup_printf("%.*s...", LIST_WIDTH_MAX, text);
        break;
    case CELL_TIME:
        return g_strndup(text, strlen("2027-01-01T00:00:00"));
    case CELL_COUNT:
        return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    case CELL_HOURS:
        return g_strdup(show_hours(json_number_value(value)).text);
    case CELL_MONEY:
        return money_text(json_number_value(value));
    case CELL_PERCENT:
        return g_strconcat(show_hours(json_number_value(value)).text, "%", NULL);
    }
    return printable(text);
}
