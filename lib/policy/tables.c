/* Finds the policy's tables, checks their headers, and adds values from their cells to its JSON. */
#include "lib/policy/tables.h"

#include <string.h>

#include "lib/util/suggest.h"

static bool has_heading(const struct csv_sheet *sheet, const char *heading)
{
    return g_ptr_array_find_with_equal_func(sheet->headings, heading, g_str_equal, NULL);
}

static bool column_is_empty(const struct csv_sheet *sheet, unsigned column)
{
    for (guint i = 0; i < sheet->cells->len; i++)
        if (g_array_index(sheet->cells, struct cell, i).origin.column == column)
            return false;
    return true;
}

static void check_unknown_column(const struct merge *merge, const struct origin *origin,
                                 const char *heading, const char *const *known)
{
    if (g_str_has_prefix(heading, "comment") || g_str_has_prefix(heading, "note"))
        return;
    if (!*heading && column_is_empty(merge->sheet, origin->column))
        return;
    g_autofree char *names = g_strjoinv(", ", (GStrv)known);
    const char *similar = NULL;
    if (*heading)
        similar = similar_name(heading, known);
    if (similar && !has_heading(merge->sheet, similar))
        origin_error(merge->document, origin,
                     "unknown column \"%.60s\". Did you mean \"%s\"? If not, begin its heading "
                     "with \"comment\". The columns are: %s.",
                     heading, similar, names);
    else
        origin_warn(merge->warnings, origin,
                    "the column \"%.60s\" is not read. If that is meant, begin its heading with "
                    "\"comment\". The columns are: %s.",
                    heading, names);
}

bool merge_check_header(const struct merge *merge, const char *const *known)
{
    const struct csv_sheet *sheet = merge->sheet;
    unsigned mistakes = merge->document->mistakes;
    for (guint i = 0; i < sheet->headings->len; i++) {
        const char *heading = sheet->headings->pdata[i];
        struct origin origin = {sheet->file, NULL, sheet->header_line, i + 1};
        guint first;
        g_ptr_array_find_with_equal_func(sheet->headings, heading, g_str_equal, &first);
        if (!g_strv_contains(known, heading))
            check_unknown_column(merge, &origin, heading, known);
        else if (first < i)
            origin_error(merge->document, &origin, "column %u is also \"%s\". Keep one of the two.",
                         first + 1, heading);
    }
    if (!sheet->row_starts->len)
        origin_warn(merge->warnings, &(struct origin){.file = sheet->file},
                    "the table has a header, and no rows.");
    return merge->document->mistakes == mistakes;
}

static json_t *add(const struct merge *merge, json_t *object, const char *key, json_t *value,
                   const struct cell *cell)
{
    json_object_set_new(object, key, value);
    if (cell)
        g_hash_table_insert(merge->document->origins, value, (void *)&cell->origin);
    return value;
}

json_t *merge_object(const struct merge *merge, json_t *object, const char *key,
                     const struct cell *cell)
{
    if (!object)
        return NULL;
    json_t *present = json_object_get(object, key);
    if (!present)
        return add(merge, object, key, json_object(), cell);
    if (!json_is_object(present))
        return NULL;
    return present;
}

json_t *merge_list(const struct merge *merge, json_t *object, const char *key,
                   const struct cell *cell)
{
    if (!object)
        return NULL;
    json_t *present = json_object_get(object, key);
    if (json_is_array(present))
        return present;
    json_t *list = json_array();
    if (!present)
        return add(merge, object, key, list, cell);
    json_array_append(list, present);
    return add(merge, object, key, list, NULL);
}

static bool values_alike(const json_t *a, const json_t *b)
{
    if (json_is_string(a) && json_is_string(b))
        return !g_ascii_strcasecmp(json_string_value(a), json_string_value(b));
    return json_is_number(a) && json_is_number(b) && json_number_value(a) == json_number_value(b);
}

void merge_value(const struct merge *merge, json_t *object, const char *key, json_t *value,
                 const struct cell *cell, bool may_repeat)
{
    g_autoptr(json_t) taken = value;
    if (!object || !taken)
        return;
    json_t *present = json_object_get(object, key);
    if (!present) {
        add(merge, object, key, g_steal_pointer(&taken), cell);
        return;
    }
    if (may_repeat && values_alike(present, taken))
        return;
    const struct origin *earlier = g_hash_table_lookup(merge->document->origins, present);
    if (earlier)
        origin_error(merge->document, &cell->origin,
                     "line %u already gives this for the same account. Keep one of the two.",
                     earlier->line);
    else
        origin_error(merge->document, &cell->origin,
                     "%s already gives this for the same account. Keep one of the two.",
                     merge->document->file);
}

struct account_entries *account_entries_create(json_t *object)
{
    struct account_entries *entries = g_new(struct account_entries, 1);
    entries->object = object;
    entries->keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct place accounts = {.value = object};
    for (struct place entry = {0}; place_next_entry(&accounts, &entry);)
        g_hash_table_insert(entries->keys, g_ascii_strdown(entry.key, -1), (char *)entry.key);
    return entries;
}

void account_entries_destroy(void *data)
{
    struct account_entries *entries = data;
    g_hash_table_unref(entries->keys);
    g_free(entries);
}

json_t *merge_account(const struct merge *merge, struct account_entries *entries,
                      const struct cell *cell)
{
    g_autofree char *name = g_ascii_strdown(cell->text, -1);
    const char *key = g_hash_table_lookup(entries->keys, name);
    if (!key) {
        key = cell->text;
        /* In JSON that very key is a remark. */
        if (!strcmp(key, "comment"))
            key = "Comment";
        g_hash_table_insert(entries->keys, g_steal_pointer(&name), (char *)key);
    }
    return merge_object(merge, entries->object, key, cell);
}

static const struct source *find_table(struct place place, const struct sources *sources)
{
    const char *name = place_name(place, NAME_SIZE_MAX);
    if (!name)
        return NULL;
    for (guint i = 0; sources->tables && i < sources->tables->len; i++) {
        const struct source *source = sources->tables->pdata[i];
        if (!strcmp(source->name, name))
            return source;
    }
    place_wrong(place, "the name of a file in " POLICY_FOLDER ", without a folder");
    return NULL;
}

GPtrArray *tables_merge(const struct place *top, const struct sources *sources, GPtrArray *warnings)
{
    static const struct {
        const char *key;
        void (*merge)(const struct merge *merge);
    } kinds[] = {{"accounts", merge_accounts}, {"budgets", merge_budgets}};
    GPtrArray *sheets = g_ptr_array_new_with_free_func(csv_sheet_destroy);
    struct place tables = place_member(top, "tables");
    place_object(tables, NAMES("accounts", "budgets"));
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        const struct source *source = find_table(place_member(&tables, kinds[i].key), sources);
        if (!source)
            continue;
        struct csv_sheet *sheet = csv_sheet_create(top->document, source, "account");
        if (sheet)
            g_ptr_array_add(sheets, sheet);
        kinds[i].merge(&(struct merge){top->document, top->value, sheet, warnings});
    }
    return sheets;
}
