/* Adds up usage into the rows of a report. */
#include "tools/sitepolicy/usage/rows.h"

#include <math.h>
#include <string.h>

#include "lib/util/text.h"

#define ROUNDING_SECONDS 1e-3 /* less than any format shows */

const char *const grouping_names[GROUPINGS + 1] = {
    [BY_ACCOUNT] = "account",       [BY_USER] = "user",
    [BY_PARTITION] = "partition",   [BY_JOB] = "job",
    [BY_MONTH] = "month",           [BY_QOS] = "qos",
    [BY_ALLOCATION] = "allocation", [BY_PARENT] = "parent",
};

const char *const grouping_headings[GROUPINGS] = {
    [BY_ACCOUNT] = "Account",       [BY_USER] = "User",
    [BY_PARTITION] = "Partition",   [BY_JOB] = "Job",
    [BY_MONTH] = "Month",           [BY_QOS] = "QOS",
    [BY_ALLOCATION] = "Allocation", [BY_PARENT] = "Parent",
};

struct rows {
    struct groupings by;
    bool by_job;
    bool kept[GROUPINGS]; /* the names that rows have */
    GHashTable *keys;     /* a set of struct known_key */
    GArray *list;         /* of struct usage_row; by job, one for each part until they are merged */
    GStringChunk *job_names;
};

struct known_key {
    struct row_key key;
    guint row; /* the index of the first that has it */
};

bool groupings_have(const struct groupings *by, enum grouping grouping)
{
    for (int i = 0; i < by->count; i++)
        if (by->of[i] == grouping)
            return true;
    return false;
}

char *groupings_text(const struct groupings *by, const char *separator)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < by->count; i++)
        append_separated(text, separator, grouping_names[by->of[i]]);
    return g_string_free(text, FALSE);
}

const char *row_name(const char *text)
{
    return g_intern_string(or_empty(text));
}

void usage_row_add(struct usage_row *sum, const struct usage_row *part)
{
    sum->jobs += part->jobs;
    sum->seconds += part->seconds;
    sum->moved = sum->moved || part->moved;
    amounts_add(&sum->cost, &part->cost, 1);
}

static guint key_hash(const void *data)
{
    const struct row_key *key = data;
    guint hash = 0;
    for (int i = 0; i < GROUPINGS; i++)
        hash = hash * 8191 + GPOINTER_TO_UINT(key->of[i]);
    return hash;
}

static gboolean key_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct row_key)) == 0;
}

struct rows *rows_create(const struct groupings *by)
{
    struct rows *rows = g_new(struct rows, 1);
    *rows = (struct rows){
        .by = *by,
        .by_job = groupings_have(by, BY_JOB),
        .keys = g_hash_table_new_full(key_hash, key_equal, g_free, NULL),
        .list = g_array_new(FALSE, FALSE, sizeof(struct usage_row)),
        .job_names = g_string_chunk_new(4096),
    };
    rows->kept[BY_ACCOUNT] = rows->kept[BY_USER] = rows->by_job;
    rows->kept[BY_PARTITION] = rows->kept[BY_QOS] = rows->by_job;
    for (int i = 0; i < by->count; i++)
        rows->kept[by->of[i]] = by->of[i] != BY_JOB;
    return rows;
}

void rows_destroy(struct rows *rows)
{
    if (!rows)
        return;
    g_hash_table_unref(rows->keys);
    g_array_unref(rows->list);
    g_string_chunk_free(rows->job_names);
    g_free(rows);
}

static struct usage_row *row_at(const struct rows *rows, guint index)
{
    return &g_array_index(rows->list, struct usage_row, index);
}

bool rows_add(struct rows *rows, const struct usage_row *part)
{
    struct row_key key = {0};
    for (int i = 0; i < GROUPINGS; i++)
        if (rows->kept[i])
            key.of[i] = part->key->of[i];
    struct known_key *known = g_hash_table_lookup(rows->keys, &key);
    if (known && !rows->by_job) {
        usage_row_add(row_at(rows, known->row), part);
        return true;
    }
    if (rows->by_job && rows->list->len == JOB_ROWS_MAX)
        return false;
    if (!known) {
        known = g_new(struct known_key, 1);
        *known = (struct known_key){key, rows->list->len};
        g_hash_table_add(rows->keys, known);
    }
    struct usage_row row = *part;
    row.key = &known->key;
    row.name = NULL;
    if (rows->by_job)
        row.name = g_string_chunk_insert_const(rows->job_names, or_empty(part->name));
    g_array_append_val(rows->list, row);
    return true;
}

static int name_order(const struct usage_row *a, const struct usage_row *b, enum grouping grouping)
{
    if (a->key->of[grouping] == b->key->of[grouping])
        return 0;
    return strcmp(a->key->of[grouping], b->key->of[grouping]);
}

static int run_order(const struct usage_row *a, const struct usage_row *b)
{
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    if (a->job_id != b->job_id)
        return COMPARE(a->job_id, b->job_id);
    /* A run that was moved to another account has a row for each. */
    int order = name_order(a, b, BY_ACCOUNT);
    /* Charges have no id that would tell them apart. */
    for (int grouping = 0; !order && !a->job_id && grouping < GROUPINGS; grouping++)
        order = name_order(a, b, grouping);
    return order;
}

static int row_order(const void *a, const void *b, void *groupings)
{
    const struct groupings *by = groupings;
    int order = 0;
    for (int i = 0; !order && i < by->count; i++) {
        if (by->of[i] == BY_JOB)
            order = run_order(a, b);
        else
            order = name_order(a, b, by->of[i]);
    }
    return order;
}

static bool was_emptied(const struct usage_row *row)
{
    if (!row->moved || row->jobs || row->seconds)
        return false;
    for (int unit = 0; unit < UNITS_MAX; unit++)
        if (fabs(row->cost.of[unit]) > ROUNDING_SECONDS)
            return false;
    return true;
}

GArray *rows_finish(struct rows *rows)
{
    g_array_sort_with_data(rows->list, row_order, &rows->by);
    guint kept = 0;
    for (guint i = 0; i < rows->list->len;) {
        struct usage_row sum = *row_at(rows, i++);
        while (i < rows->list->len && row_order(&sum, row_at(rows, i), &rows->by) == 0)
            usage_row_add(&sum, row_at(rows, i++));
        if (!was_emptied(&sum))
            *row_at(rows, kept++) = sum;
    }
    return g_array_set_size(rows->list, kept);
}
