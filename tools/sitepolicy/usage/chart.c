/* Draws a burn-down chart as inline SVG: what is left of an allocation through each period, beside
 * an even pace. With no limit to burn down from, it draws what has been used. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "lib/accounting/balance.h"
#include "lib/accounting/grants.h"
#include "lib/util/text.h"
#include "tools/common/html.h"
#include "tools/sitepolicy/usage/burn.h"

#define WIDTH 520
#define HEIGHT 220
#define LEFT 68
#define RIGHT (WIDTH - 34)
#define TOP 10
#define BOTTOM (HEIGHT - 26)
#define DATES_MAX 5 /* labels on the time axis */

/* One period of the chart. */
struct chart_period {
    struct period period;
    guint first_day, days;
    double granted, used;
};

struct chart {
    const struct report_query *query;
    const time_t *days;
    guint day_count;
    const struct amounts *used; /* for each day; may be NULL */
    int unit;
    GArray *parts;
    bool limited;
    double low, high, step;
};

static double used_on(const struct chart *chart, guint day)
{
    if (!chart->used)
        return 0;
    return chart->used[day].of[chart->unit];
}

static void find_periods(struct chart *chart, const struct report *report,
                         const struct timeline *timeline, const char *account)
{
    const struct allocation *allocation = timeline->allocation;
    const struct amounts *figures = NULL;
    if (allocation && allocation->cycle.kind != PERIOD_AWARD &&
        allocation_budget(allocation, account))
        figures = &allocation_budget(allocation, account)->figures;
    chart->limited = figures && isfinite(figures->of[chart->unit]);
    for (guint day = 0; day < chart->day_count;) {
        struct chart_period part = {
            .period = period_at(chart->query->policy->zone, timeline->kind, chart->days[day]),
            .first_day = day,
        };
        do
            part.used += used_on(chart, day++);
        while (day < chart->day_count && chart->days[day] < part.period.end);
        part.days = day - part.first_day;
        if (chart->limited) {
            struct amounts granted =
                grants_sum(report->grants_by_account, allocation, account, part.period);
            part.granted = figures->of[chart->unit] + granted.of[chart->unit];
            chart->high = fmax(chart->high, part.granted);
            chart->low = fmin(chart->low, part.granted - part.used);
        } else {
            chart->high = fmax(chart->high, part.used);
        }
        g_array_append_val(chart->parts, part);
    }
}

static void choose_scale(struct chart *chart)
{
    chart->step = fmax(chart_round_step((chart->high - chart->low) / 5), 0.1);
    chart->high = ceil(chart->high / chart->step) * chart->step;
}

static double x_of(const struct chart *chart, time_t at)
{
    return LEFT + (RIGHT - LEFT) * (double)(at - chart->days[0]) /
                      (double)(chart->days[chart->day_count] - chart->days[0]);
}

static double y_of(const struct chart *chart, double hours)
{
    return BOTTOM - (BOTTOM - TOP) * (hours - chart->low) / (chart->high - chart->low);
}

static void print_date(const struct chart *chart, guint day)
{
    double x = x_of(chart, chart->days[day]);
    printf("<path class=\"axis\" d=\"M%.1f %dv5\"/><text class=\"date\" x=\"%.1f\" "
           "y=\"%d\">%s</text>\n",
           x, BOTTOM, x, HEIGHT - 6, show_date(chart->query->policy->zone, chart->days[day]).text);
}

static void print_axes(const struct chart *chart)
{
    long top = lround(chart->high / chart->step);
    for (long line = lround(ceil(chart->low / chart->step)); line <= top; line++) {
        double hours = (double)line * chart->step;
        struct shown label = show_hours(hours);
        int length = (int)strlen(label.text);
        if (chart->step >= 1)
            length -= (int)strlen(".0");
        printf("<path class=\"%s\" d=\"M%d %.1fH%d\"/><text x=\"%d\" y=\"%.1f\">%.*s</text>\n",
               line ? "grid" : "axis", LEFT, y_of(chart, hours), RIGHT, LEFT - 6,
               y_of(chart, hours) + 4, length, label.text);
    }
    guint parts = chart->parts->len;
    guint weeks = (chart->day_count + 7 * DATES_MAX - 1) / (7 * DATES_MAX);
    for (guint day = 0; parts == 1 && day < chart->day_count; day += 7 * weeks)
        print_date(chart, day);
    for (guint i = 0; parts > 1 && i < parts; i += (parts + DATES_MAX - 1) / DATES_MAX)
        print_date(chart, g_array_index(chart->parts, struct chart_period, i).first_day);
}

static void print_period(const struct chart *chart, const struct chart_period *part)
{
    double left = x_of(chart, part->period.start);
    double level = part->granted;
    if (chart->limited)
        printf("<path class=\"pace\" d=\"M%.1f %.1fL%.1f %.1f\"/>\n", left, y_of(chart, level),
               x_of(chart, part->period.end), y_of(chart, 0));
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "M%.1f %.1f", left, y_of(chart, level));
    time_t now = chart->query->now;
    for (guint day = part->first_day; day < part->first_day + part->days; day++) {
        double used = used_on(chart, day);
        if (chart->days[day] >= now && used == 0)
            continue;
        time_t end = chart->days[day + 1];
        if (chart->days[day] < now)
            end = MIN(end, now);
        if (chart->limited)
            level -= used;
        else
            level += used;
        g_string_append_printf(line, " %.1f %.1f", x_of(chart, end), y_of(chart, level));
    }
    printf("<g class=\"%s\"><path class=\"area\" d=\"%sV%.1fH%.1fZ\"/>"
           "<path class=\"line\" d=\"%s\"/></g>\n",
           level < 0 ? "over" : "within", line->str, y_of(chart, 0), left, line->str);
}

/* The caption gives the figures of the last period. */
static void print_caption(const struct chart *chart, const struct timeline *timeline)
{
    const struct chart_period *part =
        &g_array_index(chart->parts, struct chart_period, chart->parts->len - 1);
    GTimeZone *zone = chart->query->policy->zone;
    fputs("<figcaption><b>", stdout);
    if (timeline->allocation) {
        g_autofree char *plain = printable(timeline->allocation->name);
        g_autofree char *name = g_markup_escape_text(plain, -1);
        printf("%s: ", name);
    }
    printf("%s %s</b><br>%s to %s: %s used", chart->query->policy->units.of[chart->unit].label,
           chart->limited ? "left" : "used", show_date(zone, part->period.start).text,
           show_date(zone, part->period.end - 1).text, show_hours(part->used).text);
    if (chart->limited)
        printf(" of %s; %s %s", show_hours(part->granted).text,
               show_hours(fabs(part->granted - part->used)).text,
               part->used > part->granted ? "<b class=\"over\">over</b>" : "left");
    puts(".</figcaption>");
}

void print_burn_down(const struct report *report, const struct timeline *timeline,
                     const char *account, int unit)
{
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(struct chart_period));
    struct chart chart = {
        .query = &report->query,
        .days = &g_array_index(timeline->days, time_t, 0),
        .day_count = timeline->days->len - 1,
        .used = g_hash_table_lookup(timeline->used, account),
        .unit = unit,
        .parts = parts,
    };
    find_periods(&chart, report, timeline, account);
    if (!(chart.high > chart.low) || !isfinite(chart.high - chart.low))
        return;
    choose_scale(&chart);
    puts("<figure>");
    print_caption(&chart, timeline);
    printf("<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s %s, by day\">\n", WIDTH, HEIGHT,
           report->query.policy->units.of[unit].label, chart.limited ? "left" : "used");
    print_axes(&chart);
    for (guint i = 0; i < parts->len; i++)
        print_period(&chart, &g_array_index(parts, struct chart_period, i));
    puts("</svg></figure>");
}
