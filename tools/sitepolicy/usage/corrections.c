/* Adds up what each correction did within a report. */
#include "tools/sitepolicy/usage/corrections.h"

#include <string.h>

static guint row_hash(const void *data)
{
    const struct correction_row *row = data;
    return (guint)row->number * 8191 + GPOINTER_TO_UINT(row->account);
}

static gboolean row_equal(const void *first, const void *second)
{
    const struct correction_row *a = first, *b = second;
    return a->number == b->number && a->account == b->account;
}

GHashTable *corrections_create(void)
{
    return g_hash_table_new_full(row_hash, row_equal, g_free, NULL);
}

static struct correction_row *row_copy(const struct correction_row *row)
{
    struct correction_row *copy = g_new(struct correction_row, 1);
    *copy = *row;
    return copy;
}

void corrections_add(GHashTable *corrections, const struct ledger_span *span, const char *account)
{
    struct correction_row first = {
        .number = span->correction, .account = account, .kind = span->kind};
    struct correction_row *row = g_hash_table_lookup(corrections, &first);
    if (!row) {
        row = row_copy(&first);
        g_hash_table_add(corrections, row);
    }
    amounts_add(&row->cost, &span->price, (double)(span->until - span->since));
}

static int row_order(const void *first, const void *second)
{
    const struct correction_row *a = *(const struct correction_row *const *)first;
    const struct correction_row *b = *(const struct correction_row *const *)second;
    if (a->number != b->number)
        return COMPARE(a->number, b->number);
    return strcmp(a->account, b->account);
}

/* The rows and the ledger's corrections are both in order of number. */
struct describer {
    GPtrArray *rows;
    guint next;
};

static void describe(const struct ledger_correction *correction, void *user_data)
{
    struct describer *describer = user_data;
    for (; describer->next < describer->rows->len; describer->next++) {
        struct correction_row *row = describer->rows->pdata[describer->next];
        if (row->number > correction->number)
            return;
        if (row->number < correction->number)
            continue;
        row->kind = correction->kind;
        row->made = correction->made;
        row->by = g_intern_string(correction->by);
        row->reason = g_intern_string(correction->reason);
        row->jobs = g_intern_string(correction->jobs);
        row->id = g_intern_string(correction->id);
        row->to = g_intern_string(correction->to);
    }
}

GPtrArray *corrections_list(GHashTable *corrections, struct ledger *ledger, GError **error)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, corrections);
    for (void *row; g_hash_table_iter_next(&each, &row, NULL);)
        g_ptr_array_add(rows, row);
    g_ptr_array_sort(rows, row_order);
    if (rows->len && !ledger_corrections(ledger, (struct period){0, INT64_MAX}, describe,
                                         &(struct describer){rows, 0}, error))
        return NULL;
    return g_steal_pointer(&rows);
}

struct fold {
    struct correction_row *row;
    int runs;
};

GPtrArray *corrections_folded(const GPtrArray *rows)
{
    GPtrArray *folded = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) folds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < rows->len; i++) {
        const struct correction_row *row = rows->pdata[i];
        if (g_strcmp0(row->by, BY_THE_POLICY) != 0) {
            g_ptr_array_add(folded, row_copy(row));
            continue;
        }
        g_autofree char *key = g_strconcat(row->account, "\n", row->reason, NULL);
        struct fold *fold = g_hash_table_lookup(folds, key);
        if (!fold) {
            fold = g_new(struct fold, 1);
            *fold = (struct fold){row_copy(row), 1};
            g_hash_table_insert(folds, g_steal_pointer(&key), fold);
            g_ptr_array_add(folded, fold->row);
            continue;
        }
        g_autofree char *runs = g_strdup_printf("(%d runs)", ++fold->runs);
        fold->row->jobs = g_intern_string(runs);
        fold->row->made = MAX(fold->row->made, row->made);
        amounts_add(&fold->row->cost, &row->cost, 1);
    }
    return folded;
}
