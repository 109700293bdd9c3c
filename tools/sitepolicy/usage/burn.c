/* Reads each account's use of each allocation, day by day. */
#include "tools/sitepolicy/usage/burn.h"

#include "tools/common/progress.h"

#define SECONDS_PER_MONTH (INT64_C(2629746))

struct day_totals {
    GPtrArray *timelines;
    struct progress_bar progress;
};

static time_t day_at(const struct timeline *timeline, guint day)
{
    return g_array_index(timeline->days, time_t, day);
}

static void timeline_destroy(void *data)
{
    struct timeline *timeline = data;
    g_array_unref(timeline->days);
    g_hash_table_unref(timeline->used);
    g_free(timeline);
}

static void add_days(GArray *days, GTimeZone *zone, struct period period)
{
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(period.start);
    g_autoptr(GDateTime) first = g_date_time_to_timezone(utc, zone);
    int count = (int)((period.end - period.start + 43200) / 86400);
    g_array_append_val(days, period.start);
    for (int i = 1; i < count; i++) {
        g_autoptr(GDateTime) day = g_date_time_add_days(first, i);
        time_t start = g_date_time_to_unix(day);
        g_array_append_val(days, start);
    }
}

static struct timeline *timeline_create(const struct report_query *query,
                                        const struct allocation *allocation)
{
    GTimeZone *zone = query->policy->zone;
    struct timeline *timeline = g_new(struct timeline, 1);
    *timeline = (struct timeline){
        .allocation = allocation,
        .kind = PERIOD_MONTH,
        .days = g_array_new(FALSE, FALSE, sizeof(time_t)),
        .used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    if (allocation && allocation->cycle.kind != PERIOD_AWARD)
        timeline->kind = allocation->cycle.kind;
    /* Periods that have not begun would be empty. */
    time_t last = CLAMP(query->now, query->span.start, query->span.end - 1);
    time_t at = MAX(query->span.start, last - (CHART_MONTHS_MAX - 1) * SECONDS_PER_MONTH);
    for (int i = 0; at <= last && i <= CHART_MONTHS_MAX; i++) {
        struct period period = period_at(zone, timeline->kind, at);
        add_days(timeline->days, zone, period);
        at = period.end;
    }
    g_array_append_val(timeline->days, at);
    return timeline;
}

static void spread(struct timeline *timeline, const struct ledger_span *span)
{
    guint days = timeline->days->len - 1;
    struct amounts *used = g_hash_table_lookup(timeline->used, span->facts->account);
    if (!used) {
        used = g_new0(struct amounts, days);
        g_hash_table_insert(timeline->used, g_strdup(span->facts->account), used);
    }
    /* The search starts a day early, because days are not all of one length. */
    guint day = (guint)CLAMP((span->since - day_at(timeline, 0)) / 86400 - 1, 0, days);
    for (; day < days && day_at(timeline, day) < span->until; day++) {
        time_t seconds =
            MIN(span->until, day_at(timeline, day + 1)) - MAX(span->since, day_at(timeline, day));
        for (int unit = 0; unit < UNITS_MAX && seconds > 0; unit++)
            used[day].of[unit] += span->price.of[unit] * (double)seconds / 3600;
    }
}

static void add_span(const struct ledger_span *span, void *user_data)
{
    const struct day_totals *days = user_data;
    for (guint i = 0; i < days->timelines->len; i++) {
        struct timeline *timeline = days->timelines->pdata[i];
        if (!timeline->allocation || selector_matches(&timeline->allocation->selector, span->facts))
            spread(timeline, span);
    }
}

static bool go_on(double fraction, void *days)
{
    progress_show(&((struct day_totals *)days)->progress, fraction);
    return true;
}

GPtrArray *timelines_read(const struct report *report, struct ledger *ledger, GError **error)
{
    const struct report_query *query = &report->query;
    g_autoptr(GPtrArray) timelines = g_ptr_array_new_with_free_func(timeline_destroy);
    for (guint i = 0; i < query->policy->allocations->len; i++) {
        const struct allocation *allocation = query->policy->allocations->pdata[i];
        if (!query->allocation || query->allocation == allocation)
            g_ptr_array_add(timelines, timeline_create(query, allocation));
    }
    if (!timelines->len)
        g_ptr_array_add(timelines, timeline_create(query, NULL));

    struct day_totals days = {timelines, progress_start("Drawing the charts")};
    struct ledger_scan scan = {.period = {INT64_MAX, 0},
                               .each = add_span,
                               .progress = go_on,
                               .user_data = &days,
                               .account = query->account};
    for (guint i = 0; i < timelines->len; i++) {
        const struct timeline *timeline = timelines->pdata[i];
        scan.period.start = MIN(scan.period.start, day_at(timeline, 0));
        scan.period.end = MAX(scan.period.end, day_at(timeline, timeline->days->len - 1));
        if (timeline->allocation && selector_needs_detail(&timeline->allocation->selector))
            scan.detailed = true;
    }
    bool read = ledger_scan(ledger, &scan, error);
    progress_clear(&days.progress);
    if (!read)
        return NULL;
    return g_steal_pointer(&timelines);
}
