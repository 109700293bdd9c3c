/* Draws a burn-down chart as inline SVG: what is left of an allocation through each period, beside
 * an even pace. With no limit to burn down from, it draws what has been used. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "lib/accounting/balance.h"
#include "lib/util/text.h"
#include "tools/sitepolicy/granted.h"
#include "tools/sitepolicy/usage/burn.h"

#define WIDTH 520
#define HEIGHT 220
#define LEFT 68
#define RIGHT (WIDTH - 34)
#define TOP 10
#define BOTTOM (HEIGHT - 26)
#define DATES_MAX 5 /* labels on the time axis */

/* One period of the chart. */
struct leg {
    struct period period;
    guint first_day, days;
    double granted, used;
};

struct chart {
    const struct report_query *query;
    const time_t *days;
    guint day_count;
    const struct amounts *used; /* for each day; may be NULL */
    enum unit unit;
    GArray *legs;
    bool limited;
    double low, high, step;
};

static double used_on(const struct chart *chart, guint day)
{
    return chart->used ? chart->used[day].of[chart->unit] : 0;
}

static void find_legs(struct chart *chart, const struct report *report,
                      const struct timeline *timeline, const char *account)
{
    const struct allocation *allocation = timeline->allocation;
    const struct amounts *figures = allocation ? allocation_figures(allocation, account) : NULL;
    chart->limited = figures && isfinite(figures->of[chart->unit]);
    for (guint day = 0; day < chart->day_count;) {
        struct leg leg = {
            .period = period_at(chart->query->policy->zone, timeline->kind, chart->days[day]),
            .first_day = day,
        };
        do
            leg.used += used_on(chart, day++);
        while (day < chart->day_count && chart->days[day] < leg.period.end);
        leg.days = day - leg.first_day;
        if (chart->limited)
            leg.granted =
                allocation_granted(allocation, account, leg.period, report->grants_by_account)
                    .of[chart->unit];
        chart->high = fmax(chart->high, chart->limited ? leg.granted : leg.used);
        chart->low = fmin(chart->low, chart->limited ? leg.granted - leg.used : 0);
        g_array_append_val(chart->legs, leg);
    }
}

/* Grid lines fall on 1, 2 or 5 times a power of ten. */
static void choose_scale(struct chart *chart)
{
    double rough = (chart->high - chart->low) / 5;
    double power = pow(10, floor(log10(rough)));
    chart->step = power * (rough <= power       ? 1
                           : rough <= 2 * power ? 2
                           : rough <= 5 * power ? 5
                                                : 10);
    chart->step = fmax(chart->step, 0.1);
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
        printf("<path class=\"%s\" d=\"M%d %.1fH%d\"/><text x=\"%d\" y=\"%.1f\">%.*s</text>\n",
               line ? "grid" : "axis", LEFT, y_of(chart, hours), RIGHT, LEFT - 6,
               y_of(chart, hours) + 4, (int)strlen(label.text) - (chart->step >= 1 ? 2 : 0),
               label.text);
    }
    guint legs = chart->legs->len;
    guint weeks = (chart->day_count + 7 * DATES_MAX - 1) / (7 * DATES_MAX);
    for (guint day = 0; legs == 1 && day < chart->day_count; day += 7 * weeks)
        print_date(chart, day);
    for (guint i = 0; legs > 1 && i < legs; i += (legs + DATES_MAX - 1) / DATES_MAX)
        print_date(chart, g_array_index(chart->legs, struct leg, i).first_day);
}

static void print_leg(const struct chart *chart, const struct leg *leg)
{
    double left = x_of(chart, leg->period.start);
    double level = leg->granted;
    if (chart->limited)
        printf("<path class=\"pace\" d=\"M%.1f %.1fL%.1f %.1f\"/>\n", left, y_of(chart, level),
               x_of(chart, leg->period.end), y_of(chart, 0));
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "M%.1f %.1f", left, y_of(chart, level));
    time_t now = chart->query->now;
    for (guint day = leg->first_day; day < leg->first_day + leg->days; day++) {
        double used = used_on(chart, day);
        if (chart->days[day] >= now && used == 0)
            continue;
        time_t end = chart->days[day + 1];
        level += chart->limited ? -used : used;
        g_string_append_printf(line, " %.1f %.1f",
                               x_of(chart, chart->days[day] < now ? MIN(end, now) : end),
                               y_of(chart, level));
    }
    printf("<g class=\"%s\"><path class=\"area\" d=\"%sV%.1fH%.1fZ\"/>"
           "<path class=\"line\" d=\"%s\"/></g>\n",
           level < 0 ? "over" : "within", line->str, y_of(chart, 0), left, line->str);
}

/* It tells of the last period. */
static void print_caption(const struct chart *chart, const struct timeline *timeline)
{
    const struct leg *leg = &g_array_index(chart->legs, struct leg, chart->legs->len - 1);
    GTimeZone *zone = chart->query->policy->zone;
    g_autofree char *plain = printable(timeline->allocation ? timeline->allocation->name : "");
    g_autofree char *name = g_markup_escape_text(plain, -1);
    printf("<figcaption><b>%s%s%s %s</b><br>%s to %s: %s used", name, *name ? ": " : "",
           units[chart->unit].label, chart->limited ? "left" : "used",
           show_date(zone, leg->period.start).text, show_date(zone, leg->period.end - 1).text,
           show_hours(leg->used).text);
    if (chart->limited)
        printf(" of %s; %s %s", show_hours(leg->granted).text,
               show_hours(fabs(leg->granted - leg->used)).text,
               leg->used > leg->granted ? "<b class=\"over\">over</b>" : "left");
    puts(".</figcaption>");
}

void print_burn_down(const struct report *report, const struct timeline *timeline,
                     const char *account, enum unit unit)
{
    g_autoptr(GArray) legs = g_array_new(FALSE, FALSE, sizeof(struct leg));
    struct chart chart = {
        .query = &report->query,
        .days = &g_array_index(timeline->days, time_t, 0),
        .day_count = timeline->days->len - 1,
        .used = g_hash_table_lookup(timeline->used, account),
        .unit = unit,
        .legs = legs,
    };
    find_legs(&chart, report, timeline, account);
    if (!(chart.high > chart.low) || !isfinite(chart.high - chart.low))
        return;
    choose_scale(&chart);
    puts("<figure>");
    print_caption(&chart, timeline);
    printf("<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s %s, by day\">\n", WIDTH, HEIGHT,
           units[unit].label, chart.limited ? "left" : "used");
    print_axes(&chart);
    for (guint i = 0; i < legs->len; i++)
        print_leg(&chart, &g_array_index(legs, struct leg, i));
    puts("</svg></figure>");
}
