/* Calendar months and quarters in a time zone. Nothing here reads a file or the environment. */
#ifndef LIB_UTIL_CALENDAR_H
#define LIB_UTIL_CALENDAR_H

#include <glib.h>
#include <stdbool.h>
#include <time.h>

#include "lib/util/quantity.h"

/* The start of the year 9000. GLib's dates end in 9999. */
#define INSTANT_MAX INT64_C(221845392000)

/* The value is the length in months. */
enum period_kind {
    PERIOD_MONTH = 1,
    PERIOD_QUARTER = 3,
};

/* From `start` up to, and not including, `end`. */
struct period {
    time_t start, end;
};

static inline bool period_holds(struct period period, time_t at)
{
    return period.start <= at && at < period.end;
}

struct period period_at(GTimeZone *zone, enum period_kind kind, time_t at);

/* Reads 2027-01 or 2027-Q1. */
bool parse_period(GTimeZone *zone, const char *text, struct period *period);

/* Reads 2027-01-15, 2027-01-15T10:00 or 2027-01-15 10:00:30, from 1970 on. It is in `zone`, unless
 * an offset follows the seconds. */
bool parse_instant(GTimeZone *zone, const char *text, time_t *at);

struct shown show_instant(GTimeZone *zone, time_t at); /* 2027-01-01T00:00:00-05:00 */
struct shown show_date(GTimeZone *zone, time_t at);    /* 2027-01-01 */

#endif
