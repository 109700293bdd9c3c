/* Draws a burn-down chart as inline SVG: what is left of an allocation through each period or
 * award, beside an even pace. With no limit to burn down from, it draws what has been used. */
#include "tools/sitepolicy/usage/chart.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "lib/accounting/balance.h"
#include "tools/common/html.h"

#define WIDTH 520
#define HEIGHT 220
#define LEFT 68
#define RIGHT (WIDTH - 34)
#define TOP 10
#define BOTTOM (HEIGHT - 26)
#define DATE_WIDTH 76       /* of a label on the time axis, with a gap */
#define WEEKLY_DAYS_MAX 100 /* a longer period has its labels by month */
#define DAY (24 * 3600L)
#define PERIODS_MAX 36 /* of more, a chart shows the last so many */

struct chart {
    const struct report *report;
    GPtrArray *periods; /* of struct account_period, the earliest first */
    struct period dates;
    int unit;
    bool limited;
    double low, high, step;
};

static const struct account_period *period_of(const struct chart *chart, guint index)
{
    return chart->periods->pdata[index];
}

/* Where the period's line starts. */
static double first_level(const struct chart *chart, const struct account_period *period)
{
    if (!chart->limited)
        return 0;
    return account_period_granted(period, chart->unit);
}

static double used_in_step(const struct chart *chart, const struct account_period *period,
                           guint step)
{
    if (!period->use_by_step[chart->unit])
        return 0;
    return period->use_by_step[chart->unit][step];
}

/* What a step's use does to the line. */
static double rise(const struct chart *chart, const struct account_period *period, guint step)
{
    if (chart->limited)
        return -used_in_step(chart, period, step);
    return used_in_step(chart, period, step);
}

/* False if there is nothing to draw. */
static bool choose_scale(struct chart *chart)
{
    for (guint i = 0; i < chart->periods->len; i++) {
        const struct account_period *period = period_of(chart, i);
        double level = first_level(chart, period);
        for (guint step = 0; step <= account_period_steps(period); step++) {
            chart->high = fmax(chart->high, level);
            chart->low = fmin(chart->low, level);
            if (step < account_period_steps(period))
                level += rise(chart, period, step);
        }
    }
    if (!(chart->high - chart->low > TOLERANCE_HOURS) || !isfinite(chart->high - chart->low))
        return false;
    chart->step = fmax(chart_round_step((chart->high - chart->low) / 5), 0.1);
    chart->high = ceil(chart->high / chart->step) * chart->step;
    return true;
}

static double x_of(const struct chart *chart, time_t at)
{
    return LEFT + (RIGHT - LEFT) * (double)(at - chart->dates.start) /
                      (double)(chart->dates.end - chart->dates.start);
}

static double y_of(const struct chart *chart, double hours)
{
    return BOTTOM - (BOTTOM - TOP) * (hours - chart->low) / (chart->high - chart->low);
}

/* `at` is midnight, give or take a change of the clocks. `last` is where the label before it is. */
static void print_date(const struct chart *chart, time_t at, double *last)
{
    double x = x_of(chart, at);
    if (x - *last < DATE_WIDTH)
        return;
    *last = x;
    printf("<path class=\"axis\" d=\"M%.1f %dv5\"/><text class=\"date\" x=\"%.1f\" "
           "y=\"%d\">%s</text>\n",
           x, BOTTOM, x, HEIGHT - 6,
           show_date(chart->report->query.policy->zone, at + DAY / 12).text);
}

/* Each period's start; and within a single one, the starts of months, or else whole weeks. */
static void print_dates(const struct chart *chart)
{
    double last = -INFINITY;
    for (guint i = 0; i < chart->periods->len; i++)
        print_date(chart, period_of(chart, i)->period.start, &last);
    time_t days = (chart->dates.end - chart->dates.start) / DAY;
    for (time_t at = chart->dates.start; chart->periods->len == 1 && at < chart->dates.end;) {
        print_date(chart, at, &last);
        if (days > WEEKLY_DAYS_MAX)
            at = period_at(chart->report->query.policy->zone, PERIOD_MONTH, at).end;
        else
            at += days < 7 ? DAY : 7 * DAY;
    }
}

static void print_grid(const struct chart *chart)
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
}

static bool is_over(const struct chart *chart, const struct account_period *period)
{
    return chart->limited &&
           period->used.of[chart->unit] > first_level(chart, period) + TOLERANCE_HOURS;
}

static void print_period(const struct chart *chart, const struct account_period *period)
{
    struct period dates = period->period;
    double left = x_of(chart, dates.start);
    double level = first_level(chart, period);
    if (chart->limited)
        printf("<path class=\"pace\" d=\"M%.1f %.1fL%.1f %.1f\"/>\n", left, y_of(chart, level),
               x_of(chart, dates.end), y_of(chart, 0));
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "M%.1f %.1f", left, y_of(chart, level));
    time_t now = chart->report->query.now;
    time_t length = account_period_step(period);
    guint steps = account_period_steps(period);
    for (guint step = 0; step < steps; step++) {
        time_t start = dates.start + step * length;
        time_t end = MIN(start + length, dates.end);
        bool idle = used_in_step(chart, period, step) == 0;
        /* A flat stretch needs only its last point, and the future needs none. */
        if (idle && (start >= now ||
                     (end < now && step + 1 < steps && used_in_step(chart, period, step + 1) == 0)))
            continue;
        if (start < now)
            end = MIN(end, now);
        level += rise(chart, period, step);
        g_string_append_printf(line, " %.1f %.1f", x_of(chart, end), y_of(chart, level));
    }
    printf("<g class=\"%s\"><path class=\"area\" d=\"%sV%.1fH%.1fZ\"/>"
           "<path class=\"line\" d=\"%s\"/></g>\n",
           is_over(chart, period) ? "over" : "within", line->str, y_of(chart, 0), left, line->str);
}

/* The caption gives the figures of the last period that has begun. */
static void print_caption(const struct chart *chart, const char *title)
{
    const struct report_query *query = &chart->report->query;
    guint index = chart->periods->len - 1;
    while (index > 0 && period_of(chart, index)->period.start > query->now)
        index--;
    const struct account_period *period = period_of(chart, index);
    double used = period->used.of[chart->unit];
    double granted = first_level(chart, period);
    printf("<figcaption><b>%s</b><br>%s to %s: %s used", title,
           show_date(query->policy->zone, period->period.start).text,
           show_date(query->policy->zone, period->period.end - 1).text, show_hours(used).text);
    if (chart->limited)
        printf(" of %s; %s %s", show_hours(granted).text, show_hours(fabs(granted - used)).text,
               is_over(chart, period) ? "<b class=\"over\">over</b>" : "left");
    puts(".</figcaption>");
}

static char *title_of(const struct chart *chart)
{
    const struct unit *unit = &chart->report->units.of[chart->unit];
    if (chart->limited)
        return g_strdup_printf("%s: %s left", period_of(chart, 0)->book->name, unit->label);
    return g_strdup_printf("%s used", unit->heading);
}

/* Returns false if the book has nothing to draw in that unit. */
static bool print_chart(const struct report *report, const GPtrArray *all,
                        const struct award_book *book, int unit)
{
    g_autoptr(GPtrArray) periods = g_ptr_array_new();
    struct chart chart = {
        .report = report, .periods = periods, .unit = unit, .limited = book->name != NULL};
    for (guint i = 0; i < all->len; i++) {
        struct account_period *period = all->pdata[i];
        if (period->book == book && (!chart.limited || isfinite(period->figures.of[unit])))
            g_ptr_array_add(periods, period);
    }
    if (periods->len > PERIODS_MAX)
        g_ptr_array_remove_range(periods, 0, periods->len - PERIODS_MAX);
    if (!choose_scale(&chart))
        return false;
    chart.dates = (struct period){period_of(&chart, 0)->period.start,
                                  period_of(&chart, periods->len - 1)->period.end};
    g_autofree char *plain_title = title_of(&chart);
    g_autofree char *title = html_escape(plain_title);
    puts("<figure>");
    print_caption(&chart, title);
    printf("<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s, by day\">\n", WIDTH, HEIGHT,
           title);
    print_grid(&chart);
    print_dates(&chart);
    for (guint i = 0; i < periods->len; i++)
        print_period(&chart, period_of(&chart, i));
    puts("</svg></figure>");
    return true;
}

void print_charts(const struct report *report, const GPtrArray *periods)
{
    bool drawn[UNITS_MAX] = {0};
    const GPtrArray *books = report->awards->books;
    /* The book of all jobs is the last. */
    for (guint i = 0; i < books->len; i++) {
        const struct award_book *book = books->pdata[i];
        for (int unit = 0; unit < report->units.count; unit++)
            if ((book->name || !drawn[unit]) && print_chart(report, periods, book, unit))
                drawn[unit] = true;
    }
}
