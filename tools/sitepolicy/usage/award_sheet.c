/* The sheet of awarded against used. */
#include <math.h>
#include <string.h>

#include "lib/query/statement.h"
#include "lib/util/text.h"
#include "tools/sitepolicy/usage/sheet.h"

/* One unit, in one or more of an account's periods. */
struct award_line {
    const struct account_period *first;
    struct period dates;
    int unit;
    double awarded, grants, used;
    bool assumed; /* some figure is not on record */
};

static void add_period(GArray *lines, guint first_line, const struct account_period *period,
                       int unit)
{
    guint index = first_line;
    while (index < lines->len && g_array_index(lines, struct award_line, index).unit != unit)
        index++;
    if (index == lines->len) {
        struct award_line line = {.first = period, .dates = period->period, .unit = unit};
        g_array_append_val(lines, line);
    }
    struct award_line *line = &g_array_index(lines, struct award_line, index);
    line->dates.end = period->period.end;
    line->awarded += period->figures.of[unit];
    line->grants += period->grants.of[unit];
    line->used += period->used.of[unit];
    line->assumed = line->assumed || period->source == FIGURE_ASSUMED;
}

GArray *award_lines(const struct report *report, const GPtrArray *periods, bool summed)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct award_line));
    guint first_line = 0;
    const struct account_period *before = NULL;
    for (guint i = 0; i < periods->len; i++) {
        const struct account_period *period = periods->pdata[i];
        if (!summed || !before || before->book != period->book ||
            strcmp(before->account, period->account) != 0)
            first_line = lines->len;
        for (int unit = 0; unit < report->units.count; unit++)
            if (isfinite(period->figures.of[unit]))
                add_period(lines, first_line, period, unit);
        before = period;
    }
    return lines;
}

static double carried_into(const struct award_line *line)
{
    return line->first->carried.of[line->unit];
}

/* What a reader must know to trust the line; NULL for most. */
static const char *note_on(const struct award_line *line)
{
    if (!line->first->book->allocation)
        return "allocation removed";
    if (line->assumed)
        return "figure not recorded";
    return NULL;
}

static void set_text(json_t *row, const char *key, const char *text)
{
    json_object_set_new(row, key, json_text(text));
}

/* It is null if it is not finite. */
static void set_number(json_t *row, const char *key, double number)
{
    json_object_set_new(row, key, hours_to_json(number));
}

static json_t *line_at(const struct sheet *sheet, guint index)
{
    const struct award_line *line = (const struct award_line *)sheet->items + index;
    const struct report_query *query = &sheet->report->query;
    GTimeZone *zone = query->policy->zone;
    const struct unit *unit = &sheet->report->units.of[line->unit];
    json_t *row = json_object();
    set_text(row, "account", line->first->account);
    set_text(row, "parent", query_parent_of(query, line->first->account));
    set_text(row, "allocation", line->first->book->name);
    set_text(row, "start", show_instant(zone, line->dates.start).text);
    set_text(row, "end", show_instant(zone, line->dates.end).text);
    set_text(row, "first_day", show_date(zone, line->dates.start).text);
    set_text(row, "last_day", show_date(zone, line->dates.end - 1).text);
    set_text(row, "unit", unit->key);
    set_text(row, "label", unit->label);

    double granted = line->awarded + line->grants + carried_into(line);
    set_number(row, "awarded", line->awarded);
    set_number(row, "grants", line->grants);
    set_number(row, "carried", carried_into(line));
    set_number(row, "granted", granted);
    set_number(row, "used", line->used);
    set_number(row, "unused", granted - line->used);
    set_number(row, "percent_used", granted > 0 ? 100 * line->used / granted : NAN);
    double price = unit->currency ? unit->money : NAN;
    set_text(row, "currency", unit->currency);
    set_number(row, "money_granted", granted * price);
    set_number(row, "money_used", line->used * price);
    set_text(row, "note", note_on(line));
    return row;
}

/* People are spared a column that would say nothing. */
static unsigned only_if(bool needed)
{
    if (needed)
        return 0;
    return COLUMN_NOT_FOR_PEOPLE;
}

struct sheet sheet_of_awards(const struct report *report, const GArray *lines)
{
    struct {
        bool parent, grants, carried, money, note;
    } any = {0};
    for (guint i = 0; i < lines->len; i++) {
        const struct award_line *line = &g_array_index(lines, struct award_line, i);
        any.parent = any.parent || query_parent_of(&report->query, line->first->account);
        any.grants = any.grants || line->grants != 0;
        any.carried = any.carried || carried_into(line) != 0;
        any.money = any.money || report->units.of[line->unit].currency;
        any.note = any.note || note_on(line);
    }
    return (struct sheet){
        .report = report,
        .length = lines->len,
        .row = line_at,
        .items = lines->data,
        .columns =
            {
                {"account", "Account", CELL_TEXT, 0, NULL},
                {"parent", "Parent", CELL_TEXT, only_if(any.parent), NULL},
                {"allocation", "Allocation", CELL_TEXT, 0, NULL},
                {"first_day", "From", CELL_TEXT, 0, NULL},
                {"last_day", "To", CELL_TEXT, 0, NULL},
                {"unit", "Unit", CELL_TEXT, COLUMN_NOT_FOR_PEOPLE, NULL},
                {"label", "Unit", CELL_TEXT, COLUMN_NOT_IN_CSV, NULL},
                {"awarded", "Awarded", CELL_HOURS, 0, NULL},
                {"grants", "Grants", CELL_HOURS, only_if(any.grants), NULL},
                {"carried", "Carried", CELL_HOURS, only_if(any.carried), NULL},
                {"granted", "Granted", CELL_HOURS, COLUMN_NOT_FOR_PEOPLE, NULL},
                {"used", "Used", CELL_HOURS, 0, NULL},
                {"unused", "Unused", CELL_HOURS, 0, NULL},
                {"percent_used", "% used", CELL_PERCENT, 0, NULL},
                {"money_granted", "Worth", CELL_MONEY, only_if(any.money), NULL},
                {"money_used", "Spent", CELL_MONEY, only_if(any.money), NULL},
                {"currency", "Currency", CELL_TEXT, only_if(any.money), NULL},
                {"note", "Note", CELL_TEXT, only_if(any.note), NULL},
            },
    };
}
