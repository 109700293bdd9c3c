/* Calendar months, quarters and years in a time zone. Nothing here reads a file or the environment.
 */
#ifndef LIB_UTIL_CALENDAR_H
#define LIB_UTIL_CALENDAR_H

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

#include "lib/util/quantity.h"

/* The start of the year 9000. GLib's dates end in 9999. */
#define INSTANT_MAX INT64_C(221845392000)

/* No two time zones are this far apart, so a change of zone moves a period by less. */
#define ZONES_APART_MAX (2 * 24 * 3600L)

/* The value is the length in months. */
enum period_kind {
    PERIOD_AWARD = 0, /* not by the calendar: each has its own dates */
    PERIOD_MONTH = 1,
    PERIOD_QUARTER = 3,
    PERIOD_YEAR = 12,
};

/* "month" */
const char *period_kind_name(enum period_kind kind);

/* How periods follow each other. A year begins so many months and days after 1 January. */
struct cycle {
    enum period_kind kind;
    int months, days;
};

/* From `start` up to, and not including, `end`. */
struct period {
    time_t start, end;
};

static inline bool period_holds(struct period period, time_t at)
{
    return period.start <= at && at < period.end;
}

static inline bool periods_overlap(struct period a, struct period b)
{
    return a.start < b.end && b.start < a.end;
}

/* Whether they could be one period, as two time zones have it. */
static inline bool periods_alike(struct period a, struct period b)
{
    return llabs(a.start - b.start) < ZONES_APART_MAX && llabs(a.end - b.end) < ZONES_APART_MAX;
}

/* A moment that a change of zone leaves inside the period. An award may be as short as a day. */
static inline time_t period_inner_moment(struct period period)
{
    return period.start + MIN((period.end - period.start) / 2, ZONES_APART_MAX);
}

/* Neither takes PERIOD_AWARD. For the first, a year begins on 1 January. */
struct period period_at(GTimeZone *zone, enum period_kind kind, time_t at);
struct period cycle_at(GTimeZone *zone, struct cycle cycle, time_t at);

/* Reads 2027-01-15, as that whole day. */
bool parse_day(GTimeZone *zone, const char *text, struct period *day);

/* Reads 09-01 into the cycle. */
bool parse_year_start(const char *text, struct cycle *cycle);

/* Reads 2027, 2027-01, 2027-Q1 or 2027-01-15. */
bool parse_period(GTimeZone *zone, const char *text, struct period *period);

/* Reads 2027-01-15, 2027-01-15T10:00 or 2027-01-15 10:00:30, from 1970 on. It is in `zone`, unless
 * an offset follows the seconds. */
bool parse_instant(GTimeZone *zone, const char *text, time_t *at);

struct shown show_instant(GTimeZone *zone, time_t at); /* 2027-01-01T00:00:00-05:00 */
struct shown show_date(GTimeZone *zone, time_t at);    /* 2027-01-01 */

#endif
