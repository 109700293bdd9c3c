/* Adds the rows of the accounts table to the policy's `accounts`. */
#include "lib/policy/tables.h"

static bool separates_names(const char *at)
{
    return *at == ',' || *at == ';' || g_unichar_isspace(g_utf8_get_char(at));
}

/* A name may be repeated: the parser of accounts keeps one of each. */
static void merge_names(const struct merge *merge, json_t *account, guint row, const char *key)
{
    const struct cell *cell = csv_sheet_cell(merge->sheet, row, key);
    if (!cell || !account)
        return;
    json_t *list = merge_list(merge, account, key, cell);
    for (const char *start = cell->text; *start;) {
        const char *end = start;
        while (*end && !separates_names(end))
            end = g_utf8_next_char(end);
        if (end == start) {
            start = g_utf8_next_char(start);
            continue;
        }
        json_t *name = json_stringn_nocheck(start, (size_t)(end - start));
        json_array_append_new(list, name);
        g_hash_table_insert(merge->document->origins, name, (void *)&cell->origin);
        start = end;
    }
}

static void merge_text(const struct merge *merge, json_t *account, guint row, const char *key)
{
    const struct cell *cell = csv_sheet_cell(merge->sheet, row, key);
    if (cell)
        merge_value(merge, account, key, json_string(cell->text), cell, true);
}

static void merge_row(const struct merge *merge, struct account_entries *entries, guint row)
{
    const struct cell *name = csv_sheet_required(merge->document, merge->sheet, row, "account");
    if (!name)
        return;
    json_t *account = merge_account(merge, entries, name);
    merge_text(merge, account, row, "parent");
    merge_names(merge, account, row, "users");
    merge_names(merge, account, row, "groups");
    merge_names(merge, account, row, "managers");
    merge_text(merge, account, row, "email");
    const struct cell *shares = csv_sheet_cell(merge->sheet, row, "shares");
    if (shares)
        merge_value(merge, account, "shares", cell_number(merge->document, shares), shares, true);
}

void merge_accounts(const struct merge *merge)
{
    if (!merge->sheet)
        return;
    merge_check_header(
        merge, NAMES("account", "parent", "users", "groups", "managers", "email", "shares"));
    struct account_entries *entries =
        account_entries_create(merge_object(merge, merge->root, "accounts", NULL));
    for (guint row = 0; row < merge->sheet->row_starts->len; row++)
        merge_row(merge, entries, row);
    account_entries_destroy(entries);
}
