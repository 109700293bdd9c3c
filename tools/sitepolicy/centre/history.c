/* The usage and the grants of all the centre's clusters. */
#include "tools/sitepolicy/centre/history.h"

#include "lib/centre/plan.h"
#include "tools/sitepolicy/centre/names.h"

struct day_reader {
    const struct policy *policy;
    const struct ledger_scan *scan;
    GHashTable *starts; /* a day_number -> when that day begins */
    GHashTable *notes;  /* an account, user, partition, QOS and cluster -> a span's note */
};

static time_t start_of_day(const struct day_reader *reader, const char *cell)
{
    int day = (int)whole_in(cell);
    void *start;
    if (!g_hash_table_lookup_extended(reader->starts, GINT_TO_POINTER(day), NULL, &start)) {
        g_autofree char *date =
            g_strdup_printf("%04d-%02d-%02d", day / 10000, day / 100 % 100, day % 100);
        struct period period = {0};
        parse_day(reader->policy->zone, date, &period);
        start = GSIZE_TO_POINTER(period.start);
        g_hash_table_insert(reader->starts, GINT_TO_POINTER(day), start);
    }
    return (time_t)GPOINTER_TO_SIZE(start);
}

static void **note_for(const struct day_reader *reader, char **names)
{
    g_autofree char *key = g_strjoin("\n", names[0], names[1], names[2], names[3], names[4], NULL);
    void **note = g_hash_table_lookup(reader->notes, key);
    if (!note) {
        note = g_new0(void *, 1);
        g_hash_table_insert(reader->notes, g_steal_pointer(&key), note);
    }
    return note;
}

static const char *name_or_null(const char *cell)
{
    if (!*cell)
        return NULL;
    return g_intern_string(cell);
}

static void pass_on(const struct day_reader *reader, char **row)
{
    struct job_facts facts = {.account = g_intern_string(row[0]),
                              .user = g_intern_string(row[1]),
                              .partition = name_or_null(row[2]),
                              .qos = name_or_null(row[3])};
    struct ledger_span span = {
        .cluster = g_intern_string(row[4]),
        .since = start_of_day(reader, row[5]),
        .start = start_of_day(reader, row[6]),
        .counted = (int)whole_in(row[7]),
        .kind = facts.partition ? SPAN_RUN : SPAN_CHARGE,
        .facts = &facts,
        .note = note_for(reader, row),
    };
    span.until = span.since + 1;
    int unit = unit_with_key(&reader->policy->units, row[8]);
    if (unit < 0 || !period_holds(reader->scan->period, span.since))
        return;
    span.price.of[unit] = real_in(row[9]);
    reader->scan->each(&span, reader->scan->user_data);
}

static bool has_no_error(const struct centre *centre, GError **error)
{
    if (centre->error)
        g_propagate_error(error, g_error_copy(centre->error));
    return !centre->error;
}

static void read_days(struct centre *centre, const struct day_reader *reader, int64_t first,
                      int64_t last)
{
    const struct ledger_scan *scan = reader->scan;
    centre_run(centre,
               "SELECT account, user, partition_name, qos, name, day, start_day, jobs, unit, cost"
               " FROM sitepolicy_clusters STRAIGHT_JOIN sitepolicy_days ON cluster = id"
               " WHERE running IN (0, 1) AND day BETWEEN ? AND ?"
               " AND (? OR account = ?) AND (? OR user = ?)",
               "iiitit", first, last, (int64_t)!scan->account, scan->account, (int64_t)!scan->user,
               scan->user);
    for (char **row; (row = centre_next(centre));)
        pass_on(reader, row);
}

bool history_scan(struct centre *centre, const struct policy *policy,
                  const struct ledger_scan *scan, GError **error)
{
    g_autoptr(GHashTable) starts = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) notes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct day_reader reader = {policy, scan, starts, notes};
    read_days(centre, &reader, day_number(policy->zone, scan->period.start),
              day_number(policy->zone, scan->period.end - 1));
    return has_no_error(centre, error);
}

static void add_grants(struct centre *centre, const struct policy *policy,
                       const struct allocation *allocation, const char *name, GPtrArray *grants)
{
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    centre_run(
        centre,
        "SELECT account, period_start, period_end, made, made_by, reason, given_id, name,"
        " unit, hours, CONCAT_WS(' ', account, unit, day, hours, given_id), CONCAT(id, ' ', number)"
        " FROM sitepolicy_grants JOIN sitepolicy_clusters ON cluster = id"
        " WHERE allocation = ? ORDER BY made, cluster, number",
        "t", name);
    struct ledger_grant *grant = NULL;
    g_autofree char *number = NULL; /* of that one */
    for (char **row; (row = centre_next(centre));) {
        int unit = unit_with_key(&policy->units, row[8]);
        if (unit < 0 || (*row[6] && !g_hash_table_add(ids, g_strdup(row[10]))))
            continue;
        if (!grant || g_strcmp0(number, row[11]) != 0) {
            grant = g_new(struct ledger_grant, 1);
            *grant = (struct ledger_grant){
                .account = g_strdup(row[0]),
                .allocation = g_strdup(allocation->name),
                .period_start = whole_in(row[1]),
                .period_end = whole_in(row[2]),
                .made = whole_in(row[3]),
                .by = g_strdup_printf("%s on %s", row[4], row[7]),
                .reason = g_strdup(row[5]),
                .id = g_strdup(name_or_null(row[6])),
            };
            g_ptr_array_add(grants, grant);
            g_free(number);
            number = g_strdup(row[11]);
        }
        grant->hours.of[unit] = real_in(row[9]);
    }
}

static int by_time_made(const void *a, const void *b)
{
    return COMPARE((*(const struct ledger_grant *const *)a)->made,
                   (*(const struct ledger_grant *const *)b)->made);
}

GPtrArray *history_grants(struct centre *centre, const struct policy *policy, GError **error)
{
    g_autoptr(GPtrArray) grants = g_ptr_array_new_with_free_func(ledger_grant_destroy);
    g_autoptr(GHashTable) names = names_read(centre, policy, false);
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        if (allocation->shared)
            add_grants(centre, policy, allocation, g_hash_table_lookup(names, allocation->name),
                       grants);
    }
    g_ptr_array_sort(grants, by_time_made);
    if (!has_no_error(centre, error))
        return NULL;
    return g_steal_pointer(&grants);
}
