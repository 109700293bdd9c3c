/* Calendar months, quarters and years in a time zone. */
#include "lib/util/calendar.h"

#include <string.h>

#define YEAR_MIN 1970
#define YEAR_MAX 9000
#define INSTANT_TEXT_MAX 40

static GDateTime *local_time(GTimeZone *zone, time_t at)
{
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(CLAMP(at, 0, INSTANT_MAX));
    return g_date_time_to_timezone(utc, zone);
}

/* Months are counted from January of the year 0. */
static int month_at(GTimeZone *zone, time_t at)
{
    g_autoptr(GDateTime) local = local_time(zone, at);
    return g_date_time_get_year(local) * 12 + g_date_time_get_month(local) - 1;
}

static bool is_on_day(GTimeZone *zone, time_t at, int day)
{
    g_autoptr(GDateTime) local = local_time(zone, at);
    return g_date_time_get_day_of_month(local) == day;
}

static time_t day_start(GTimeZone *zone, int month, int day)
{
    g_autoptr(GDateTime) midnight = g_date_time_new(zone, month / 12, month % 12 + 1, day, 0, 0, 0);
    time_t start = g_date_time_to_unix(midnight);
    /* Where the clocks go back to midnight, as in Cuba, there are two. The first one counts. */
    if (start > 3600 && is_on_day(zone, start - 3600, day))
        return start - 3600;
    return start;
}

const char *period_kind_name(enum period_kind kind)
{
    switch (kind) {
    case PERIOD_AWARD:
        return "award";
    case PERIOD_QUARTER:
        return "quarter";
    case PERIOD_YEAR:
        return "year";
    case PERIOD_MONTH:
        break;
    }
    return "month";
}

static struct period period_from(GTimeZone *zone, int month, enum period_kind kind)
{
    return (struct period){day_start(zone, month, 1), day_start(zone, month + (int)kind, 1)};
}

struct period period_at(GTimeZone *zone, enum period_kind kind, time_t at)
{
    int month = month_at(zone, at);
    return period_from(zone, month - month % (int)kind, kind);
}

struct period cycle_at(GTimeZone *zone, struct cycle cycle, time_t at)
{
    if (cycle.kind != PERIOD_YEAR)
        return period_at(zone, cycle.kind, at);
    int month = month_at(zone, at) / 12 * 12 + cycle.months;
    if (day_start(zone, month, cycle.days + 1) > at)
        month -= 12;
    return (struct period){day_start(zone, month, cycle.days + 1),
                           day_start(zone, month + 12, cycle.days + 1)};
}

static bool parse_date(const char *text, GDate *date)
{
    g_auto(GStrv) parts = g_strsplit(text, "-", 3);
    guint64 year;
    guint64 month;
    guint64 day;
    if (g_strv_length(parts) != 3 ||
        !g_ascii_string_to_unsigned(parts[0], 10, YEAR_MIN, YEAR_MAX - 1, &year, NULL) ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, 12, &month, NULL) ||
        !g_ascii_string_to_unsigned(parts[2], 10, 1, 31, &day, NULL) ||
        !g_date_valid_dmy((GDateDay)day, (GDateMonth)month, (GDateYear)year))
        return false;
    g_date_clear(date, 1);
    g_date_set_dmy(date, (GDateDay)day, (GDateMonth)month, (GDateYear)year);
    return true;
}

static time_t date_start(GTimeZone *zone, const GDate *date)
{
    int month = g_date_get_year(date) * 12 + (int)g_date_get_month(date) - 1;
    return day_start(zone, month, g_date_get_day(date));
}

bool parse_day(GTimeZone *zone, const char *text, struct period *day)
{
    GDate date;
    if (!parse_date(text, &date))
        return false;
    day->start = date_start(zone, &date);
    g_date_add_days(&date, 1);
    day->end = date_start(zone, &date);
    return true;
}

bool parse_year_start(const char *text, struct cycle *cycle)
{
    g_autofree char *in_common_year = g_strconcat("2027-", text, NULL);
    GDate date;
    if (!parse_date(in_common_year, &date))
        return false;
    cycle->months = (int)g_date_get_month(&date) - 1;
    cycle->days = g_date_get_day(&date) - 1;
    return true;
}

bool parse_period(GTimeZone *zone, const char *text, struct period *period)
{
    if (strnlen(text, 8) > 7)
        return parse_day(zone, text, period);
    g_auto(GStrv) parts = g_strsplit(text, "-", 2);
    guint64 year;
    if (!*parts || !g_ascii_string_to_unsigned(parts[0], 10, YEAR_MIN, YEAR_MAX, &year, NULL))
        return false;
    if (!parts[1]) {
        *period = period_from(zone, (int)year * 12, PERIOD_YEAR);
        return true;
    }
    enum period_kind kind = PERIOD_MONTH;
    const char *digits = parts[1];
    if (g_ascii_toupper(*digits) == 'Q') {
        kind = PERIOD_QUARTER;
        digits++;
    }
    guint64 number;
    if (!g_ascii_string_to_unsigned(digits, 10, 1, 12 / kind, &number, NULL))
        return false;
    *period = period_from(zone, (int)(year * 12 + (number - 1) * kind), kind);
    return true;
}

bool parse_instant(GTimeZone *zone, const char *text, time_t *at)
{
    static const char midnight[] = "2027-01-15T00:00:00";
    size_t length = strnlen(text, INSTANT_TEXT_MAX + 1);
    if (length > INSTANT_TEXT_MAX)
        return false;
    const char *left_out = "";
    if (length == strlen("2027-01-15") || length == strlen("2027-01-15T10:00"))
        left_out = midnight + length;
    g_autofree char *whole = g_strconcat(text, left_out, NULL);
    g_autoptr(GDateTime) instant = g_date_time_new_from_iso8601(whole, zone);
    if (!instant || g_date_time_get_year(instant) < YEAR_MIN)
        return false;
    *at = MAX(g_date_time_to_unix(instant), 0);
    return true;
}

struct shown show_instant(GTimeZone *zone, time_t at)
{
    g_autoptr(GDateTime) local = local_time(zone, at);
    int offset = (int)(g_date_time_get_utc_offset(local) / G_TIME_SPAN_MINUTE);
    struct shown shown;
    /* Not g_date_time_format: it may load the locale's character set from disk. */
    g_snprintf(shown.text, sizeof shown.text, "%04d-%02d-%02dT%02d:%02d:%02d%c%02d:%02d",
               g_date_time_get_year(local), g_date_time_get_month(local),
               g_date_time_get_day_of_month(local), g_date_time_get_hour(local),
               g_date_time_get_minute(local), g_date_time_get_second(local), offset < 0 ? '-' : '+',
               ABS(offset) / 60, ABS(offset) % 60);
    return shown;
}

struct shown show_date(GTimeZone *zone, time_t at)
{
    struct shown shown = show_instant(zone, at);
    shown.text[strlen("2027-01-01")] = '\0';
    return shown;
}
