/* Reads the times and durations in a row of sacct's output. */
#include "tools/formats/sacct_times.h"

#include "tools/formats/sacct_scan.h"

#define EPOCH_MIN 100000000 /* 1973: a smaller number is a spreadsheet's day, or a date */
#define EPOCH_MAX INT64_C(0xffffffff)
#define SECONDS_PER_DAY 86400

#define BAD_TIME                                                                                   \
    "is not a full date and time, such as 2027-01-31T22:00:00. Run sacct with "                    \
    "SLURM_TIME_FORMAT=%s or SLURM_TIME_FORMAT=standard"
#define BAD_DURATION "is not a length of time, such as 1-02:30:00"

/* In the hour that is repeated when the clocks go back, a local time can mean two instants. At any
 * other time, these two are the same. */
struct instant {
    time_t early, late;
};

static bool is_unknown(const char *text)
{
    return !text || (g_ascii_isalpha(*text) &&
                     (!g_ascii_strcasecmp(text, "Unknown") || !g_ascii_strcasecmp(text, "None") ||
                      !g_ascii_strcasecmp(text, "INVALID")));
}

/* Z, +01, +0100 or +01:00 */
static bool read_offset(const char *text, int64_t *seconds)
{
    take_one_of(&text, " ");
    *seconds = 0;
    if (!g_ascii_strcasecmp(text, "Z") || !g_ascii_strcasecmp(text, "UTC"))
        return true;
    bool negative = *text == '-';
    int64_t hours, minutes = 0;
    if (!take_one_of(&text, "+-"))
        return false;
    const char *digits = text;
    if (!take_number(&text, &hours))
        return false;
    if (text - digits == 4) {
        minutes = hours % 100;
        hours /= 100;
    } else if (take_one_of(&text, ":") && !take_number(&text, &minutes)) {
        return false;
    }
    *seconds = hours * 3600 + minutes * 60;
    if (negative)
        *seconds = -*seconds;
    return !*text && hours <= 14 && minutes < 60;
}

/* Only with the year first: in 01/02/2027 nothing tells the day from the month. */
static bool take_wall_clock(const char **text, int64_t *seconds)
{
    static const char *const separators[] = {"-/.", "-/.", "Tt _-", ":", ":", NULL};
    int64_t part[G_N_ELEMENTS(separators)];
    for (size_t i = 0; i < G_N_ELEMENTS(separators); i++)
        if (!take_number(text, &part[i]) || part[i] > 9999 ||
            (separators[i] && !take_one_of(text, separators[i])))
            return false;
    if (part[0] < 1971 || part[0] > 2105 || part[1] > 12 || part[2] > 31 || part[3] > 23 ||
        part[4] > 59 || part[5] > 59 ||
        !g_date_valid_dmy((GDateDay)part[2], (GDateMonth)part[1], (GDateYear)part[0]))
        return false;
    struct tm day = {
        .tm_year = (int)part[0] - 1900, .tm_mon = (int)part[1] - 1, .tm_mday = (int)part[2]};
    *seconds = timegm(&day) + part[3] * 3600 + part[4] * 60 + part[5];
    return true;
}

static int offset_at(GTimeZone *zone, time_t at)
{
    return g_time_zone_get_offset(zone, g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, at));
}

static const char *read_instant(const char *text, GTimeZone *zone, struct instant *instant)
{
    *instant = (struct instant){0};
    if (is_unknown(text))
        return NULL;
    int64_t clock, offset;
    if (read_count(text, &clock)) {
        *instant = (struct instant){clock, clock};
        if (clock != 0 && (clock < EPOCH_MIN || clock >= EPOCH_MAX))
            return BAD_TIME;
        return NULL;
    }
    if (!take_wall_clock(&text, &clock) || (*text && !read_offset(text, &offset)))
        return BAD_TIME;
    if (*text) {
        *instant = (struct instant){clock - offset, clock - offset};
        return NULL;
    }

    int before = offset_at(zone, clock - SECONDS_PER_DAY);
    int after = offset_at(zone, clock + SECONDS_PER_DAY);
    bool as_before = before == after || offset_at(zone, clock - before) == before;
    bool as_after = before == after || offset_at(zone, clock - after) == after;
    if (!as_before && !as_after)
        return "is a time that the clocks skipped, so sacct must have run in another time zone. "
               "Run it with SLURM_TIME_FORMAT=%s";
    *instant = (struct instant){clock - before, clock - after};
    if (!as_before)
        instant->early = instant->late;
    if (!as_after)
        instant->late = instant->early;
    return NULL;
}

const char *sacct_read_time(const char *text, GTimeZone *zone, time_t *at)
{
    struct instant instant;
    const char *fault = read_instant(text, zone, &instant);
    *at = instant.early;
    return fault;
}

/* Seconds, m:s, h:m:s or d-h:m:s */
static bool read_duration(const char *text, int64_t *seconds)
{
    int64_t days = 0, part;
    bool has_days = strchr(text, '-') != NULL;
    if (has_days && !(take_number(&text, &days) && take_one_of(&text, "-")))
        return false;
    int parts = 0;
    *seconds = 0;
    do {
        if (++parts > 3 || !take_number(&text, &part))
            return false;
        *seconds = *seconds * 60 + part;
    } while (take_one_of(&text, ":"));
    *seconds += days * SECONDS_PER_DAY;
    return !*text && (!has_days || parts == 3) && *seconds <= SACCT_COUNT_MAX;
}

/* Of the instants that the start and the end can mean, takes the pair that agrees best with how
 * long the job ran. A pair that leaves too little time is worse than any that leaves too much. */
static void settle_times(struct sacct_row *row, struct instant start, struct instant end,
                         int64_t length)
{
    const struct instant pairs[] = {{start.early, end.early},
                                    {start.early, end.late},
                                    {start.late, end.early},
                                    {start.late, end.late}};
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        int64_t misfit = pairs[i].late - pairs[i].early - length;
        if (misfit < 0)
            misfit = SACCT_COUNT_MAX - misfit;
        if (misfit < least) {
            least = misfit;
            row->start = pairs[i].early;
            row->end = pairs[i].late;
            row->other_start = 0;
        } else if (misfit == least && pairs[i].early != row->start) {
            row->other_start = pairs[i].early;
        }
    }
}

static const char *read_time_limit(struct sacct_row *row, enum sacct_column *bad)
{
    *bad = SACCT_TIME_LIMIT;
    if (!row->text[SACCT_TIME_LIMIT])
        *bad = SACCT_TIME_LIMIT_RAW;
    const char *limit = row->text[*bad];
    row->time_limit = UNSET;
    if (!is_unknown(limit) && g_ascii_strcasecmp(limit, "Partition_Limit") != 0 &&
        !parse_time(limit, &row->time_limit))
        return BAD_DURATION;
    return NULL;
}

static const char *read_instant_in(const struct sacct_row *row, enum sacct_column column,
                                   GTimeZone *zone, struct instant *instant, enum sacct_column *bad)
{
    *bad = column;
    return read_instant(row->text[column], zone, instant);
}

/* Leaves `seconds` as it is if the column does not know. */
static const char *read_duration_in(const struct sacct_row *row, enum sacct_column column,
                                    int64_t *seconds, enum sacct_column *bad)
{
    *bad = column;
    if (!is_unknown(row->text[column]) && !read_duration(row->text[column], seconds))
        return BAD_DURATION;
    return NULL;
}

const char *sacct_read_times(struct sacct_row *row, GTimeZone *zone, enum sacct_column *bad)
{
    struct instant submit = {0}, start = {0}, end = {0};
    int64_t elapsed = 0, suspended = 0;
    const char *fault = read_time_limit(row, bad);
    if (!fault)
        fault = read_instant_in(row, SACCT_SUBMIT, zone, &submit, bad);
    if (!fault)
        fault = read_instant_in(row, SACCT_START, zone, &start, bad);
    if (!fault)
        fault = read_instant_in(row, SACCT_END, zone, &end, bad);
    if (!fault)
        fault = read_duration_in(row, SACCT_ELAPSED, &elapsed, bad);
    if (!fault)
        fault = read_duration_in(row, SACCT_SUSPENDED, &suspended, bad);
    if (fault)
        return fault;

    /* Only a simulation needs this column, so a mistake in it is left to that. */
    if (sacct_read_time(row->text[SACCT_ELIGIBLE], zone, &row->eligible))
        row->eligible = UNSET;
    row->elapsed = elapsed;
    row->submit = submit.early;
    settle_times(row, start, end, elapsed + suspended);
    row->seconds = 0;
    if (!row->start)
        return NULL;
    row->seconds = elapsed;
    if (!row->end)
        return NULL;
    int64_t length = MAX(row->end - row->start, 0);
    *bad = SACCT_ELAPSED;
    if (elapsed > length)
        return "is more than the time from Start to End. If the clocks changed in between, "
               "sacct ran in another time zone: run it with SLURM_TIME_FORMAT=%s";
    if (is_unknown(row->text[SACCT_ELAPSED]))
        row->seconds = MAX(length - suspended, 0);
    return NULL;
}
