/* The charts of a simulation's page: the queue and the load over time, and waits by group. */
#include "tools/sitepolicy/simulate/charts.h"

#include <math.h>

#include "lib/simulate/statistics.h"
#include "tools/common/answer.h"
#include "tools/common/html.h"
#include "tools/sitepolicy/simulate/sections.h"

#define WIDTH 520
#define HEIGHT 220
#define LEFT 52
#define RIGHT (WIDTH - 12)
#define TOP 10
#define BOTTOM (HEIGHT - 26)
#define PARTS 60 /* of the time that the workload spans */
#define DATES 4

#define GROUPS_SHOWN 10
#define LABEL_WIDTH 100
#define LABEL_CHARACTERS 14
#define FIGURE_WIDTH 60
#define BAR_PITCH 12
#define GROUP_GAP 8

const char study_chart_style[] =
    ".candidate { color: var(--within) } .against { color: #d9822b }\n"
    ".recorded { color: var(--faint) } .recorded .line { stroke-dasharray: 3 3; stroke-width: 1 }\n"
    "rect { fill: currentColor } svg .figure { text-anchor: start }\n"
    ".legend b { margin-right: 1rem } p { overflow-wrap: anywhere }\n"
    "td:last-child:not(.number) { min-width: 0; white-space: nowrap }\n";

enum measure {
    MEASURE_WAITING,
    MEASURE_CPUS,
    MEASURE_GPUS,
};

static const char *const measure_titles[] = {"Jobs waiting", "CPUs in use", "GPUs in use"};

struct activities {
    struct activity of[VIEWS][PARTS]; /* zero for a view that there is not */
};

static double level_of(const struct activity *activity, enum measure measure)
{
    if (measure == MEASURE_WAITING)
        return activity->waiting;
    if (measure == MEASURE_CPUS)
        return activity->cpus;
    return activity->gpus;
}

static void begin_figure(const char *title, int height)
{
    printf("<figure><figcaption><b>%s</b></figcaption>\n"
           "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n",
           title, WIDTH, height, title);
}

static double x_of(double share)
{
    return LEFT + (RIGHT - LEFT) * share;
}

static double y_of(double share)
{
    return BOTTOM - (BOTTOM - TOP) * share;
}

static void print_dates(const struct study *study)
{
    const struct workload *workload = study->trace->workload;
    time_t span = workload->last - workload->first;
    for (int i = 0; i < DATES; i++) {
        double share = (i + 0.5) / DATES;
        time_t at = workload->first + (time_t)(share * (double)span);
        struct shown label = show_minute(show_instant(study_zone(study), at).text);
        if (span > 2 * DATES * 24 * 3600)
            label = show_date(study_zone(study), at);
        printf("<path class=\"axis\" d=\"M%.1f %dv5\"/>"
               "<text class=\"date\" x=\"%.1f\" y=\"%d\">%s</text>\n",
               x_of(share), BOTTOM, x_of(share), HEIGHT - 6, label.text);
    }
}

static void print_timeline(const struct study *study, const struct activities *activities,
                           enum measure measure)
{
    double high = 1;
    for (enum view view = 0; view < VIEWS; view++)
        for (size_t i = 0; i < PARTS; i++)
            high = fmax(high, level_of(&activities->of[view][i], measure));
    double step = fmax(chart_round_step(high / 5), 1);
    int lines = (int)ceil(high / step);
    begin_figure(measure_titles[measure], HEIGHT);
    for (int line = 0; line <= lines; line++) {
        double y = y_of((double)line / lines);
        printf("<path class=\"%s\" d=\"M%d %.1fH%d\"/><text x=\"%d\" y=\"%.1f\">%.0f</text>\n",
               line ? "grid" : "axis", LEFT, y, RIGHT, LEFT - 6, y + 4, line * step);
    }
    print_dates(study);
    for (int view = VIEWS - 1; view >= 0; view--) {
        if (!study->results[view])
            continue;
        printf("<g class=\"%s\"><path class=\"line\" d=\"M", view_keys[view]);
        for (int i = 0; i < PARTS; i++)
            printf(" %.1f %.1f", x_of((i + 0.5) / PARTS),
                   y_of(level_of(&activities->of[view][i], measure) / (lines * step)));
        puts("\"/></g>");
    }
    puts("</svg></figure>");
}

/* INFINITY for a view that there is not. */
static double mean_wait(const json_t *group, enum view view)
{
    return number_at(json_object_get(group, view_keys[view]), "mean_wait");
}

static void print_label(const char *name, int y)
{
    g_autofree char *whole = printable(name);
    g_autofree char *start =
        g_utf8_substring(whole, 0, MIN(g_utf8_strlen(whole, -1), LABEL_CHARACTERS));
    g_autofree char *html = html_escape(start);
    printf("<text x=\"%d\" y=\"%d\">%s%s</text>\n", LABEL_WIDTH - 6, y, html,
           g_str_equal(start, whole) ? "" : "…");
}

static void print_bars(const struct study *study, const char *title, const json_t *groups)
{
    size_t count = MIN(json_array_size(groups), GROUPS_SHOWN);
    int pitch = GROUP_GAP;
    double longest = 1;
    for (enum view view = 0; view < VIEWS; view++) {
        if (!study->results[view])
            continue;
        pitch += BAR_PITCH;
        for (size_t i = 0; i < count; i++)
            longest = fmax(longest, mean_wait(json_array_get(groups, i), view));
    }
    begin_figure(title, TOP + (int)count * pitch);
    for (size_t i = 0; i < count; i++) {
        const json_t *group = json_array_get(groups, i);
        int y = TOP + (int)i * pitch;
        print_label(text_at(group, "name"), y + (pitch - GROUP_GAP) / 2 + 3);
        for (int view = VIEWS - 1; view >= 0; view--) {
            if (!study->results[view])
                continue;
            double wait = mean_wait(group, view);
            double width = 1 + (WIDTH - LABEL_WIDTH - FIGURE_WIDTH) * wait / longest;
            printf("<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"%d\"/>"
                   "<text class=\"figure\" x=\"%.1f\" y=\"%d\">%s</text>\n",
                   view_keys[view], LABEL_WIDTH, y, width, BAR_PITCH - 2, LABEL_WIDTH + width + 4,
                   y + BAR_PITCH - 3, show_group_wait(group, view, "mean_wait").text);
            y += BAR_PITCH;
        }
    }
    puts("</svg></figure>");
}

void print_study_charts(const struct study *study, const json_t *report)
{
    struct activities activities = {0};
    fputs("<section><h2>Charts</h2>\n<p class=\"legend\">", stdout);
    for (int view = VIEWS - 1; view >= 0; view--) {
        if (!study->results[view])
            continue;
        summarise_activity(study->trace->workload, study->results[view], activities.of[view],
                           PARTS);
        printf("<b class=\"%s\">■ %s</b> ", view_keys[view], view_labels[view]);
    }
    puts("</p>\n<div class=\"charts\">");
    const json_t *by = json_object_get(report, "by");
    print_bars(study, "Mean wait of the users with the most jobs", json_object_get(by, "user"));
    print_bars(study, "Mean wait by size", json_object_get(by, "size"));
    print_timeline(study, &activities, MEASURE_WAITING);
    print_timeline(study, &activities, MEASURE_CPUS);
    if (study->machine->cluster->gpus)
        print_timeline(study, &activities, MEASURE_GPUS);
    puts("</div></section>");
}
