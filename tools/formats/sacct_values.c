/* Reads the values in a row of sacct's output: the ids and resources here, and the times
 * through sacct_times.c. */
#include "tools/formats/sacct_values.h"

#include <math.h>
#include <string.h>

#include "tools/formats/sacct_scan.h"
#include "tools/formats/sacct_times.h"

#define MEGABYTES_MAX 1e15

#define UNEDITED ". If a spreadsheet has rewritten it, give sacct's own output"
#define BAD_COUNT "is not a whole number. Run sacct with --noconvert"

/* sacct writes 1024 nodes or CPUs as 1K, and 1536 as 1.50K. It shortens no other counts. */
static bool read_short_count(const char *text, int64_t *count)
{
    if (!take_number(&text, count) || *count > SACCT_COUNT_MAX)
        return false;
    if (!g_ascii_strcasecmp(text, "K"))
        *count *= 1024;
    else if (!g_ascii_strcasecmp(text, ".50K"))
        *count = *count * 1024 + 512;
    else if (*text)
        return false;
    return *count <= SACCT_COUNT_MAX;
}

static bool read_id(const char *text, struct sacct_row *row)
{
    int64_t first, second;
    if (!take_number(&text, &first) || first == 0 || first > SACCT_COUNT_MAX)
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

/* 500M or 62.50G; megabytes if it has no unit */
static bool take_megabytes(const char **text, int64_t *megabytes)
{
    static const char suffixes[] = "KMGTP";
    char *end;
    if (!g_ascii_isdigit(**text))
        return false;
    double size = g_ascii_strtod(*text, &end);
    const char *unit = strchr(suffixes, g_ascii_toupper(*end));
    if (*end && unit) {
        size = ldexp(size, 10 * (int)(unit - suffixes - 1));
        end++;
    }
    *text = end;
    if (!(size < MEGABYTES_MAX))
        return false;
    *megabytes = llround(size);
    return true;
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
            if (!take_number(&text, figure) || *figure > SACCT_COUNT_MAX)
                return false;
        } else if (is_key(key, length, "mem")) {
            if (!take_megabytes(&text, &resources->memory))
                return false;
        } else if (!g_ascii_strncasecmp(key, typed, strlen(typed))) {
            g_autofree char *type = g_strndup(key + strlen(typed), length - strlen(typed));
            if (!take_number(&text, &count) || count > SACCT_COUNT_MAX ||
                (count && !gpu_list_add(&resources->gpus, type, count)))
                return false;
        } else {
            text += strcspn(text, ",");
        }
    } while (take_one_of(&text, ","));
    int64_t untyped = gpus - gpu_list_total(&resources->gpus);
    return !*text && (untyped <= 0 || gpu_list_add(&resources->gpus, NULL, untyped));
}

/* In enum sacct_column, `tres` is followed by the columns for CPUs and for nodes. They give the
 * figures that `tres` does not. */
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

static const char *read_ids(struct sacct_row *row, enum sacct_column *bad)
{
    const char *id = row->text[SACCT_JOB_ID];
    const char *raw_id = row->text[SACCT_JOB_ID_RAW];
    row->job_id = row->array_job_id = row->array_task_id = 0;
    row->het_offset = UNSET;
    row->id = id;
    if (!id)
        row->id = raw_id;

    *bad = SACCT_JOB_ID;
    if (!row->id || (id && !read_id(id, row)))
        return "is not a job's id, such as 123, 123_4 or 123+1" UNEDITED;
    *bad = SACCT_JOB_ID_RAW;
    if (raw_id && !read_id(raw_id, row))
        return "is not a job's id, such as 123" UNEDITED;
    return NULL;
}

const char *sacct_read_values(struct sacct_row *row, GTimeZone *zone, enum sacct_column *bad)
{
    const char *state = row->text[SACCT_STATE];
    row->resized =
        state && (!g_ascii_strcasecmp(state, "RESIZING") || !g_ascii_strcasecmp(state, "RS"));

    const char *fault = read_ids(row, bad);
    if (!fault)
        fault = sacct_read_times(row, zone, bad);
    if (!fault)
        fault = read_resources(row, SACCT_REQ_TRES, &row->requested, bad);
    if (!fault)
        fault = read_resources(row, SACCT_ALLOC_TRES, &row->allocated, bad);
    return fault;
}
