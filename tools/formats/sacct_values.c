/* What the fields of one of sacct's rows mean: ids, times, durations and resources. */
#include "tools/formats/sacct_values.h"

#include <math.h>
#include <string.h>

#define DIGITS_MAX 12
#define COUNT_MAX INT64_C(0xffffffff)
#define MEGABYTES_MAX 1e15
#define EPOCH_MIN 100000000 /* 1973: a smaller number is a spreadsheet's day, or a date */
#define EPOCH_MAX INT64_C(0xffffffff)
#define SECONDS_PER_DAY 86400

#define BAD_TIME                                                                                   \
    "is not a full date and time, such as 2027-01-31T22:00:00. Run sacct with "                    \
    "SLURM_TIME_FORMAT=%s or SLURM_TIME_FORMAT=standard"
#define BAD_DURATION "is not a length of time, such as 1-02:30:00"
#define UNEDITED ". If a spreadsheet has rewritten it, give sacct's own output"
#define BAD_COUNT "is not a whole number. Run sacct with --noconvert"

/* A local time has two readings in the hour that is repeated when the clocks go back. */
struct instant {
    time_t early, late;
};

static bool take_number(const char **text, int64_t *number)
{
    const char *first = *text;
    for (*number = 0; g_ascii_isdigit(**text) && *text - first < DIGITS_MAX; (*text)++)
        *number = *number * 10 + (**text - '0');
    return *text > first && !g_ascii_isdigit(**text);
}

static bool take_one_of(const char **text, const char *letters)
{
    if (!**text || !strchr(letters, **text))
        return false;
    (*text)++;
    return true;
}

static bool read_count(const char *text, int64_t *count)
{
    return take_number(&text, count) && !*text && *count <= COUNT_MAX;
}

/* sacct writes 1024 nodes or CPUs as 1K, and 1536 as 1.50K. It shortens no other counts. */
static bool read_short_count(const char *text, int64_t *count)
{
    if (!take_number(&text, count) || *count > COUNT_MAX)
        return false;
    if (!g_ascii_strcasecmp(text, "K"))
        *count *= 1024;
    else if (!g_ascii_strcasecmp(text, ".50K"))
        *count = *count * 1024 + 512;
    else if (*text)
        return false;
    return *count <= COUNT_MAX;
}

static bool is_unknown(const char *text)
{
    return !text || (g_ascii_isalpha(*text) &&
                     (!g_ascii_strcasecmp(text, "Unknown") || !g_ascii_strcasecmp(text, "None") ||
                      !g_ascii_strcasecmp(text, "INVALID")));
}

static bool read_id(const char *text, struct sacct_row *row)
{
    int64_t first, second;
    if (!take_number(&text, &first) || first == 0 || first > COUNT_MAX)
        return false;
    if (take_one_of(&text, "+"))
        return read_count(text, &row->het_offset);
    if (!take_one_of(&text, "_")) {
        row->job_id = (uint32_t)first;
        return !*text;
    }
    row->array_job_id = (uint32_t)first;
    if (*text == '[') /* the tasks that have not started */
        return true;
    if (!read_count(text, &second))
        return false;
    row->array_task_id = (uint32_t)second;
    return true;
}

/* A spreadsheet writes the job 163485 as 163.485, 163485.0 or 1.63485E+05. Steps have ids much like
 * those, but sacct gives them no user. */
bool sacct_is_step(const struct sacct_row *row)
{
    const char *id = row->text[SACCT_JOB_ID];
    if (!id)
        id = row->text[SACCT_JOB_ID_RAW];
    int64_t number;
    if (!id || !take_number(&id, &number))
        return false;
    bool task_or_component = take_one_of(&id, "_+") && take_number(&id, &number);
    if (!take_one_of(&id, "."))
        return false;
    if (task_or_component || g_ascii_isalpha(*id)) /* 7_1.0, 7+1.0 or 7.batch */
        return true;
    bool numbered = take_number(&id, &number) && (!*id || *id == '+'); /* 7.0 or 7.0+1 */
    return numbered && !row->text[SACCT_USER];
}

/* Z, +01, +0100 or +01:00 */
static bool read_offset(const char *text, int64_t *seconds)
{
    take_one_of(&text, " ");
    *seconds = 0;
    if (!g_ascii_strcasecmp(text, "Z") || !g_ascii_strcasecmp(text, "UTC"))
        return true;
    int sign = *text == '-' ? -1 : 1;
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
    *seconds = sign * (hours * 3600 + minutes * 60);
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
        return clock == 0 || (clock >= EPOCH_MIN && clock < EPOCH_MAX) ? NULL : BAD_TIME;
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
    instant->early = clock - (as_before ? before : after);
    instant->late = clock - (as_after ? after : before);
    return NULL;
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
    return !*text && (!has_days || parts == 3) && *seconds <= COUNT_MAX;
}

/* 500M or 62.50G; megabytes if it has no unit */
static bool take_megabytes(const char **text, int64_t *megabytes)
{
    static const char units[] = "KMGTP";
    char *end;
    if (!g_ascii_isdigit(**text))
        return false;
    double size = g_ascii_strtod(*text, &end);
    const char *unit = *end ? strchr(units, g_ascii_toupper(*end)) : NULL;
    if (unit)
        size = ldexp(size, 10 * (int)(unit - units - 1));
    *text = end + (unit != NULL);
    *megabytes = size < MEGABYTES_MAX ? llround(size) : 0;
    return size < MEGABYTES_MAX;
}

static bool is_key(const char *key, size_t length, const char *wanted)
{
    return length == strlen(wanted) && !g_ascii_strncasecmp(key, wanted, length);
}

/* billing=8,cpu=8,gres/gpu=2,gres/gpu:a100=2,mem=62.50G,node=1. gres/gpu is the total, of which
 * those with a type are a part. */
static bool read_tres(const char *text, struct sacct_resources *resources)
{
    static const char typed[] = "gres/gpu:";
    int64_t gpus = 0;
    do {
        const char *key = text;
        size_t length = strcspn(key, "=,");
        text += length;
        if (!take_one_of(&text, "="))
            return false;
        int64_t count = 0;
        int64_t *figure = NULL;
        if (is_key(key, length, "cpu"))
            figure = &resources->cpus;
        else if (is_key(key, length, "node"))
            figure = &resources->nodes;
        else if (is_key(key, length, "gres/gpu"))
            figure = &gpus;
        else if (is_key(key, length, "gres/shard"))
            figure = &resources->shares[SHARING_SHARD];
        else if (is_key(key, length, "gres/mps"))
            figure = &resources->shares[SHARING_MPS];
        if (figure) {
            if (!take_number(&text, figure) || *figure > COUNT_MAX)
                return false;
        } else if (is_key(key, length, "mem")) {
            if (!take_megabytes(&text, &resources->memory))
                return false;
        } else if (!g_ascii_strncasecmp(key, typed, strlen(typed))) {
            g_autofree char *type = g_strndup(key + strlen(typed), length - strlen(typed));
            if (!take_number(&text, &count) || count > COUNT_MAX ||
                (count && !gpu_list_add(&resources->gpus, type, count)))
                return false;
        } else {
            text += strcspn(text, ",");
        }
    } while (take_one_of(&text, ","));
    int64_t untyped = gpus - gpu_list_total(&resources->gpus);
    return !*text && (untyped <= 0 || gpu_list_add(&resources->gpus, NULL, untyped));
}

/* `tres` is followed by the columns for CPUs and nodes, which stand in for it. */
static const char *read_resources(const struct sacct_row *row, enum sacct_column tres,
                                  struct sacct_resources *resources, enum sacct_column *bad)
{
    resources->nodes = resources->cpus = resources->memory = UNSET;
    resources->gpus.length = 0;
    memset(resources->shares, 0, sizeof resources->shares);
    *bad = tres;
    if (row->text[tres] && !read_tres(row->text[tres], resources))
        return "is not a list of resources, such as cpu=8,gres/gpu=1,mem=64G,node=1";
    int64_t *const figures[] = {&resources->cpus, &resources->nodes};
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        *bad = tres + 1 + i;
        if (*figures[i] == UNSET && row->text[*bad] &&
            !read_short_count(row->text[*bad], figures[i]))
            return BAD_COUNT;
    }
    return NULL;
}

/* Takes the readings of the start and the end that agree best with how long the job ran. */
static void settle_times(struct sacct_row *row, struct instant start, struct instant end,
                         int64_t length)
{
    const struct instant pairs[] = {{start.early, end.early},
                                    {start.early, end.late},
                                    {start.late, end.early},
                                    {start.late, end.late}};
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        int64_t spare = pairs[i].late - pairs[i].early - length;
        int64_t misfit = spare < 0 ? COUNT_MAX - spare : spare;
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

static const char *read_times(struct sacct_row *row, GTimeZone *zone, enum sacct_column *bad)
{
    struct instant submit, start, end;
    const char *fault;
    if ((fault = read_instant(row->text[ *bad = SACCT_SUBMIT], zone, &submit)) ||
        (fault = read_instant(row->text[ *bad = SACCT_START], zone, &start)) ||
        (fault = read_instant(row->text[ *bad = SACCT_END], zone, &end)))
        return fault;
    int64_t elapsed = 0, suspended = 0;
    bool has_elapsed = !is_unknown(row->text[SACCT_ELAPSED]);
    if (has_elapsed && !read_duration(row->text[ *bad = SACCT_ELAPSED], &elapsed))
        return BAD_DURATION;
    if (!is_unknown(row->text[ *bad = SACCT_SUSPENDED]) &&
        !read_duration(row->text[SACCT_SUSPENDED], &suspended))
        return BAD_DURATION;

    row->submit = submit.early;
    settle_times(row, start, end, elapsed + suspended);
    row->seconds = row->start ? elapsed : 0;
    if (row->start && row->end) {
        int64_t length = MAX(row->end - row->start, 0);
        *bad = SACCT_ELAPSED;
        if (elapsed > length)
            return "is more than the time from Start to End. If the clocks changed in between, "
                   "sacct ran in another time zone: run it with SLURM_TIME_FORMAT=%s";
        row->seconds = has_elapsed ? elapsed : MAX(length - suspended, 0);
    }
    return NULL;
}

const char *sacct_read_values(struct sacct_row *row, GTimeZone *zone, enum sacct_column *bad)
{
    const char *const *text = row->text;
    row->job_id = row->array_job_id = row->array_task_id = 0;
    row->het_offset = row->time_limit = UNSET;
    row->id = text[SACCT_JOB_ID] ? text[SACCT_JOB_ID] : text[SACCT_JOB_ID_RAW];
    if (!row->id || (text[SACCT_JOB_ID] && !read_id(row->id, row))) {
        *bad = SACCT_JOB_ID;
        return "is not a job's id, such as 123, 123_4 or 123+1" UNEDITED;
    }
    if (text[ *bad = SACCT_JOB_ID_RAW] && !read_id(text[SACCT_JOB_ID_RAW], row))
        return "is not a job's id, such as 123" UNEDITED;

    const char *limit =
        text[ *bad = text[SACCT_TIME_LIMIT] ? SACCT_TIME_LIMIT : SACCT_TIME_LIMIT_RAW];
    if (!is_unknown(limit) && g_ascii_strcasecmp(limit, "Partition_Limit") != 0 &&
        !parse_time(limit, &row->time_limit))
        return BAD_DURATION;
    row->resized = text[SACCT_STATE] && (!g_ascii_strcasecmp(text[SACCT_STATE], "RESIZING") ||
                                         !g_ascii_strcasecmp(text[SACCT_STATE], "RS"));

    const char *fault = read_times(row, zone, bad);
    if (!fault)
        fault = read_resources(row, SACCT_REQ_TRES, &row->requested, bad);
    return fault ? fault : read_resources(row, SACCT_ALLOC_TRES, &row->allocated, bad);
}
