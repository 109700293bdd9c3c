/* Adds the rows of the budgets table to the `accounts` of the policy's allocations. A row gives an
 * account's figures for each period; or with dates, one of its awards; or with a member, that
 * member's limit. */
#include <string.h>

#include "lib/policy/tables.h"
#include "lib/policy/unit.h"
#include "lib/util/suggest.h"

#define COLUMNS_BEFORE_UNITS 5
#define AWARDS_SEARCHED 100 /* an account's last ones, for one with the same dates */

struct table_allocation {
    const char *name;
    bool by_award;
    bool lacked_figures; /* before the table was added */
    struct account_entries *entries;
    const json_t *fallback;   /* its `default`, or NULL */
    bool in_table[UNITS_MAX]; /* some account's row has a figure in that unit */
};

/* A row that gives an account's own figures, or one of its awards. */
struct figures_row {
    const struct table_allocation *allocation;
    const struct cell *account;
    const json_t *figures; /* with those of other rows, and of the policy's file */
};

struct budgets_merge {
    const struct merge *merge;
    GArray *allocations; /* of struct table_allocation */
    GPtrArray *units;    /* their keys */
    GPtrArray *headings; /* the fixed columns, then one for each unit, then NULL */
    GArray *rows;        /* of struct figures_row */
};

static void list_columns(struct budgets_merge *budgets)
{
    const char *const *fixed = NAMES("allocation", "account", "member", "start", "end");
    for (int i = 0; i < COLUMNS_BEFORE_UNITS; i++)
        g_ptr_array_add(budgets->headings, g_strdup(fixed[i]));
    for (int unit = 0; unit < UNITS_BUILT_IN; unit++)
        g_ptr_array_add(budgets->units, (char *)built_in_units.of[unit].key);
    struct place units = {.value = json_object_get(budgets->merge->root, "units")};
    for (struct place entry = {0};
         budgets->units->len < UNITS_MAX && place_next_entry(&units, &entry);)
        if (unit_with_key(&built_in_units, entry.key) < 0)
            g_ptr_array_add(budgets->units, (char *)entry.key);
    for (guint i = 0; i < budgets->units->len; i++)
        g_ptr_array_add(budgets->headings,
                        g_strdelimit(g_ascii_strdown(budgets->units->pdata[i], -1), " -", '_'));
    g_ptr_array_add(budgets->headings, NULL);
}

static void allocation_clear(void *allocation)
{
    account_entries_destroy(((struct table_allocation *)allocation)->entries);
}

static GArray *list_allocations(const struct merge *merge)
{
    GArray *allocations = g_array_new(FALSE, FALSE, sizeof(struct table_allocation));
    g_array_set_clear_func(allocations, allocation_clear);
    const json_t *list = json_object_get(merge->root, "allocations");
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *item = json_array_get(list, i);
        const char *period = json_string_value(json_object_get(item, "period"));
        struct table_allocation allocation = {
            .name = json_string_value(json_object_get(item, "name")),
            .by_award = period && !g_ascii_strcasecmp(period, "award"),
            .fallback = json_object_get(item, "default"),
        };
        if (!allocation.name)
            continue;
        allocation.lacked_figures = !allocation.fallback && !json_object_get(item, "accounts");
        allocation.entries = account_entries_create(merge_object(merge, item, "accounts", NULL));
        g_array_append_val(allocations, allocation);
    }
    return allocations;
}

static struct table_allocation *find_allocation(const struct budgets_merge *budgets,
                                                const struct cell *cell)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < budgets->allocations->len; i++) {
        struct table_allocation *allocation =
            &g_array_index(budgets->allocations, struct table_allocation, i);
        if (!g_ascii_strcasecmp(allocation->name, cell->text))
            return allocation;
        g_ptr_array_add(names, (char *)allocation->name);
    }
    g_ptr_array_add(names, NULL);
    g_autofree char *advice = did_you_mean(cell->text, (const char *const *)names->pdata);
    origin_error(budgets->merge->document, &cell->origin,
                 "the policy has no allocation \"%.60s\".%s", cell->text,
                 *advice ? advice : " Add it to \"allocations\", or remove the row.");
    return NULL;
}

static const struct cell *figure_cell(const struct budgets_merge *budgets, guint row, guint unit)
{
    return csv_sheet_cell(budgets->merge->sheet, row,
                          budgets->headings->pdata[COLUMNS_BEFORE_UNITS + unit]);
}

static const struct cell *first_figure(const struct budgets_merge *budgets, guint row)
{
    const struct cell *cell = NULL;
    for (guint unit = 0; !cell && unit < budgets->units->len; unit++)
        cell = figure_cell(budgets, row, unit);
    return cell;
}

/* A figure may not be repeated, as whoever does that may expect the two to be added up. */
static void merge_figures(const struct budgets_merge *budgets, guint row, json_t *object)
{
    const struct merge *merge = budgets->merge;
    for (guint unit = 0; unit < budgets->units->len; unit++) {
        const struct cell *cell = figure_cell(budgets, row, unit);
        if (cell)
            merge_value(merge, object, budgets->units->pdata[unit],
                        cell_figure(merge->document, cell), cell, false);
    }
}

static json_t *award_with_dates(const json_t *awards, const json_t *start, const json_t *end)
{
    size_t count = json_array_size(awards);
    for (size_t i = count - MIN(count, AWARDS_SEARCHED); i < count; i++) {
        json_t *award = json_array_get(awards, i);
        if (json_equal(json_object_get(award, "start"), start) &&
            json_equal(json_object_get(award, "end"), end))
            return award;
    }
    return NULL;
}

/* The award that has the row's dates, which is added if it is new; or NULL after a mistake. */
static json_t *merge_award(const struct merge *merge, guint row, json_t *account)
{
    const struct cell *start = csv_sheet_required(merge->document, merge->sheet, row, "start");
    const struct cell *end = csv_sheet_required(merge->document, merge->sheet, row, "end");
    if (!start || !end)
        return NULL;
    g_autoptr(json_t) first_day = cell_date(merge->document, start);
    g_autoptr(json_t) last_day = cell_date(merge->document, end);
    json_t *awards = merge_list(merge, account, "awards", start);
    if (!first_day || !last_day || !awards)
        return NULL;
    json_t *award = award_with_dates(awards, first_day, last_day);
    if (award)
        return award;
    award = json_object();
    json_array_append_new(awards, award);
    g_hash_table_insert(merge->document->origins, award, (void *)&start->origin);
    merge_value(merge, award, "start", g_steal_pointer(&first_day), start, false);
    merge_value(merge, award, "end", g_steal_pointer(&last_day), end, false);
    return award;
}

/* The object that the row's figures belong in, or NULL after a mistake. */
static json_t *owner_of_figures(const struct budgets_merge *budgets, guint row,
                                const struct table_allocation *allocation, json_t *account)
{
    const struct merge *merge = budgets->merge;
    const struct cell *member = csv_sheet_cell(merge->sheet, row, "member");
    const struct cell *date = csv_sheet_cell(merge->sheet, row, "start");
    if (!date)
        date = csv_sheet_cell(merge->sheet, row, "end");
    if (member && date)
        origin_error(merge->document, &date->origin,
                     "a member's limit holds in each of the account's periods, so its row has no "
                     "dates. Leave them empty.");
    else if (member && strpbrk(member->text, " ,;\r\n"))
        origin_error(merge->document, &member->origin,
                     "must be one user or glob, not \"%.60s\". Give each member a row.",
                     member->text);
    else if (member && !first_figure(budgets, row))
        origin_error(merge->document, &member->origin,
                     "the row gives this member no figure. Give one, or remove the row.");
    else if (member)
        return merge_object(merge, merge_object(merge, account, "members", member), member->text,
                            member);
    else if (date && !allocation->by_award)
        origin_error(merge->document, &date->origin,
                     "the allocation \"%s\" goes by the calendar. Leave the dates empty, or give "
                     "it \"period\": \"award\".",
                     allocation->name);
    else if (allocation->by_award && (date || first_figure(budgets, row)))
        return merge_award(merge, row, account);
    else
        return account;
    return NULL;
}

static void merge_row(const struct budgets_merge *budgets, guint row)
{
    const struct merge *merge = budgets->merge;
    const struct cell *named = csv_sheet_required(merge->document, merge->sheet, row, "allocation");
    const struct cell *name = csv_sheet_required(merge->document, merge->sheet, row, "account");
    if (!named || !name)
        return;
    struct table_allocation *allocation = find_allocation(budgets, named);
    if (!allocation)
        return;
    json_t *account = merge_account(merge, allocation->entries, name);
    json_t *owner = owner_of_figures(budgets, row, allocation, account);
    merge_figures(budgets, row, owner);
    if (!owner || csv_sheet_cell(merge->sheet, row, "member") ||
        (allocation->by_award && owner == account))
        return;
    struct figures_row given = {allocation, name, owner};
    g_array_append_val(budgets->rows, given);
    for (guint unit = 0; unit < budgets->units->len; unit++)
        if (figure_cell(budgets, row, unit))
            allocation->in_table[unit] = true;
}

/* In a spreadsheet an empty cell often means 0, and here it means no limit. */
static void warn_of_empty_cells(const struct budgets_merge *budgets, const struct figures_row *row)
{
    const struct table_allocation *allocation = row->allocation;
    bool has_any = false;
    const char *missing = NULL;
    for (guint unit = 0; unit < budgets->units->len; unit++) {
        const char *key = budgets->units->pdata[unit];
        /* An award takes no figure from `default`. */
        if (json_object_get(row->figures, key) ||
            (!allocation->by_award && json_object_get(allocation->fallback, key)))
            has_any = true;
        else if (allocation->in_table[unit])
            missing = key;
    }
    if (!has_any)
        origin_warn(budgets->merge->warnings, &row->account->origin,
                    "the row has no figure, so it puts no limit on \"%.60s\". Write a number, or "
                    "\"unlimited\".",
                    row->account->text);
    else if (missing)
        origin_warn(budgets->merge->warnings, &row->account->origin,
                    "%s is empty, so \"%.60s\" has no limit in that unit, unlike others. Write "
                    "0, or \"unlimited\".",
                    missing, row->account->text);
}

static bool check_header(const struct budgets_merge *budgets)
{
    const struct merge *merge = budgets->merge;
    const struct csv_sheet *sheet = merge->sheet;
    if (!merge_check_header(merge, (const char *const *)budgets->headings->pdata))
        return false;
    if (g_ptr_array_find_with_equal_func(sheet->headings, "allocation", g_str_equal, NULL))
        return true;
    origin_error(merge->document, &(struct origin){.file = sheet->file, .line = sheet->header_line},
                 "the header has no column \"allocation\". Add one, with the name of each row's "
                 "allocation.");
    return false;
}

static void check_awards(const struct merge *merge, const struct table_allocation *allocation)
{
    /* A row with a mistake may have been meant to give the award. */
    bool rows_are_sound = !merge->document->mistakes;
    struct place accounts = {.value = allocation->entries->object};
    for (struct place entry = {0}; place_next_entry(&accounts, &entry);) {
        const struct origin *origin = g_hash_table_lookup(merge->document->origins, entry.value);
        if (!origin || json_object_get(entry.value, "awards"))
            continue;
        if (rows_are_sound)
            origin_error(merge->document, origin,
                         "\"%.60s\" has no award in the allocation \"%s\". Add a row for it with "
                         "a start, an end and a figure.",
                         entry.key, allocation->name);
        json_object_set_new(entry.value, "awards", json_array());
    }
}

static void check_allocations(const struct budgets_merge *budgets)
{
    for (guint i = 0; i < budgets->allocations->len; i++) {
        const struct table_allocation *allocation =
            &g_array_index(budgets->allocations, struct table_allocation, i);
        if (allocation->by_award && !allocation->fallback)
            check_awards(budgets->merge, allocation);
        if (allocation->lacked_figures && !json_object_size(allocation->entries->object))
            origin_warn(budgets->merge->warnings,
                        &(struct origin){.file = budgets->merge->sheet->file},
                        "no row is for the allocation \"%s\", so it refuses all of its jobs.",
                        allocation->name);
    }
}

void merge_budgets(const struct merge *merge)
{
    g_autoptr(GArray) allocations = list_allocations(merge);
    g_autoptr(GPtrArray) units = g_ptr_array_new();
    g_autoptr(GPtrArray) headings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct figures_row));
    struct budgets_merge budgets = {merge, allocations, units, headings, rows};
    list_columns(&budgets);
    if (!merge->sheet || !check_header(&budgets))
        return;
    for (guint row = 0;
         row < merge->sheet->row_starts->len && merge->document->mistakes <= MISTAKES_SHOWN; row++)
        merge_row(&budgets, row);
    for (guint i = 0; i < rows->len; i++)
        warn_of_empty_cells(&budgets, &g_array_index(rows, struct figures_row, i));
    check_allocations(&budgets);
}
