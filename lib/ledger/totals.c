/* A period's totals, and the memos that make them quick to get.
 *
 * A memo is kept in the file for one selector, one period and one list of units. It holds what the
 * closed spans up to a certain id add up to, and that id. Closed spans never change, so a memo
 * never goes out of date: the next call adds the later spans to it. Open spans still grow, so they
 * are summed apart and never go into a memo. A memo is found by the selector's key, so a selector
 * that is edited starts afresh. Memos only save time: without them the totals are the same.
 *
 * Where usage is parted by cuts, each total knows the first and last start and second that it
 * holds. So a memo outlives any change of the cuts that puts none inside one of its totals. */
#include <string.h>

#include "lib/ledger/cursor.h"
#include "lib/ledger/keyed.h"

#define MEMO_WORTH 1000 /* spans read; fewer are quicker to read again than to save */
#define OF_MEMO " FROM memos WHERE selector = ?1 AND since = ?2 AND until = ?3"

/* The lowest and the highest of some times. */
struct extent {
    time_t low, high;
};

/* What a user has charged to an account, by runs that started in one stretch, within another. */
struct part {
    guint start_stretch, second_stretch;
    struct extent starts, seconds;
    struct amounts charged;
    int64_t jobs;
};

struct spender {
    char *account, *user;
    const GArray *cuts; /* or NULL */
    GArray *parts;      /* of struct part */
};

struct sum {
    const struct selector *selector;
    ledger_cuts *cuts; /* or NULL */
    void *user_data;
    GHashTable *spenders; /* a set of struct spender */
};

static void spender_destroy(void *data)
{
    struct spender *spender = data;
    g_free(spender->account);
    g_free(spender->user);
    g_array_unref(spender->parts);
    g_free(spender);
}

static guint spender_hash(const void *data)
{
    const struct spender *spender = data;
    return g_str_hash(spender->account) * 8191 + g_str_hash(spender->user);
}

static gboolean spender_equal(const void *one, const void *other)
{
    const struct spender *a = one;
    const struct spender *b = other;
    return !strcmp(a->account, b->account) && !strcmp(a->user, b->user);
}

static GHashTable *spenders_create(void)
{
    return g_hash_table_new_full(spender_hash, spender_equal, spender_destroy, NULL);
}

static struct spender *spender_of(struct sum *sum, const char *account, const char *user)
{
    struct spender key = {.account = (char *)account, .user = (char *)user};
    struct spender *spender = g_hash_table_lookup(sum->spenders, &key);
    if (spender)
        return spender;
    spender = g_new(struct spender, 1);
    *spender = (struct spender){.account = g_strdup(account),
                                .user = g_strdup(user),
                                .parts = g_array_new(FALSE, FALSE, sizeof(struct part))};
    if (sum->cuts)
        spender->cuts = sum->cuts(account, sum->user_data);
    g_hash_table_add(sum->spenders, spender);
    return spender;
}

/* The number of cuts up to `at`. */
static guint stretch_of(const GArray *cuts, time_t at)
{
    guint stretch = 0;
    while (cuts && stretch < cuts->len && g_array_index(cuts, time_t, stretch) <= at)
        stretch++;
    return stretch;
}

static void widen(struct extent *extent, struct extent other)
{
    extent->low = MIN(extent->low, other.low);
    extent->high = MAX(extent->high, other.high);
}

/* The part for those starts and seconds, neither of which may have a cut inside. */
static struct part *part_of(struct spender *spender, struct extent starts, struct extent seconds)
{
    guint start_stretch = stretch_of(spender->cuts, starts.low);
    guint second_stretch = stretch_of(spender->cuts, seconds.low);
    for (guint i = spender->parts->len; i-- > 0;) {
        struct part *part = &g_array_index(spender->parts, struct part, i);
        if (part->start_stretch == start_stretch && part->second_stretch == second_stretch) {
            widen(&part->starts, starts);
            widen(&part->seconds, seconds);
            return part;
        }
    }
    struct part part = {.start_stretch = start_stretch,
                        .second_stretch = second_stretch,
                        .starts = starts,
                        .seconds = seconds};
    g_array_append_val(spender->parts, part);
    return &g_array_index(spender->parts, struct part, spender->parts->len - 1);
}

static void add_span(const struct ledger_span *span, void *user_data)
{
    struct sum *sum = user_data;
    if (!ledger_span_matches(span, sum->selector))
        return;
    if (!*span->note)
        *span->note = spender_of(sum, span->facts->account, span->facts->user);
    struct spender *spender = *span->note;
    const GArray *cuts = spender->cuts;
    struct extent start = {span->start, span->start};
    if (span->counted)
        part_of(spender, start, start)->jobs += span->counted;
    guint stretch = stretch_of(cuts, span->since);
    for (time_t since = span->since; since < span->until; stretch++) {
        time_t until = span->until;
        if (cuts && stretch < cuts->len)
            until = MIN(until, g_array_index(cuts, time_t, stretch));
        if (until <= since)
            continue;
        struct part *part = part_of(spender, start, (struct extent){since, until - 1});
        amounts_add(&part->charged, &span->price, (double)(until - since));
        since = until;
    }
}

static void add_part(struct spender *spender, const struct part *added)
{
    struct part *part = part_of(spender, added->starts, added->seconds);
    amounts_add(&part->charged, &added->charged, 1);
    part->jobs += added->jobs;
}

static bool is_cut(const GArray *cuts, struct extent extent)
{
    return stretch_of(cuts, extent.low) != stretch_of(cuts, extent.high);
}

/* Returns the id of the last span that the memo covers; 0 if there is none that can be used. */
static int64_t load_memo(struct ledger *ledger, const char *key, struct period period,
                         struct sum *sum)
{
    sqlite3_stmt *rows = db_query(ledger,
                                  "SELECT account, user, first_start, last_start, first_second,"
                                  " last_second, jobs, core_seconds, gpu_seconds, unit_seconds"
                                  " FROM memo_totals WHERE memo = (SELECT id" OF_MEMO ")",
                                  "tii", key, (int64_t)period.start, (int64_t)period.end);
    while (db_next(ledger, rows)) {
        struct spender *spender = spender_of(sum, db_text(rows, 0), db_text(rows, 1));
        struct part part = {
            .starts = {sqlite3_column_int64(rows, 2), sqlite3_column_int64(rows, 3)},
            .seconds = {sqlite3_column_int64(rows, 4), sqlite3_column_int64(rows, 5)},
            .jobs = sqlite3_column_int64(rows, 6),
            .charged = db_amounts(ledger, rows, 7),
        };
        if (is_cut(spender->cuts, part.starts) || is_cut(spender->cuts, part.seconds)) {
            g_hash_table_remove_all(sum->spenders);
            return 0;
        }
        add_part(spender, &part);
    }
    return db_run(ledger, "SELECT last_span" OF_MEMO, "tii", key, (int64_t)period.start,
                  (int64_t)period.end);
}

static void save_part(struct ledger *ledger, int64_t memo, const struct spender *spender,
                      const struct part *part)
{
    struct keyed charged = keyed_from(&part->charged, &ledger->units);
    g_autofree char *json = keyed_json(&charged);
    db_run(ledger, "INSERT INTO memo_totals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
           "ittddiiiiit", memo, spender->account, spender->user, charged.core, charged.gpu,
           part->jobs, (int64_t)part->starts.low, (int64_t)part->starts.high,
           (int64_t)part->seconds.low, (int64_t)part->seconds.high, json);
}

/* A memo only saves time, so it is no failure if it cannot be written. */
static void save_memo(struct cursor *cursor, const char *key, GHashTable *spenders)
{
    struct ledger *ledger = cursor->ledger;
    int64_t start = cursor->scan->period.start;
    int64_t end = cursor->scan->period.end;
    if (ledger->format != schema_latest())
        return; /* writing would migrate the file */
    cursor_resume(cursor, DB_WRITE);
    db_run(ledger, "DELETE FROM memo_totals WHERE memo = (SELECT id" OF_MEMO ")", "tii", key, start,
           end);
    db_run(ledger, "DELETE" OF_MEMO, "tii", key, start, end);
    db_run(ledger, "INSERT INTO memos VALUES (NULL, ?, ?, ?, ?)", "tiii", key, start, end,
           cursor->last);
    int64_t memo = db_inserted_id(ledger);

    GHashTableIter each;
    g_hash_table_iter_init(&each, spenders);
    for (struct spender *spender; g_hash_table_iter_next(&each, (void **)&spender, NULL);)
        for (guint i = 0; i < spender->parts->len; i++)
            save_part(ledger, memo, spender, &g_array_index(spender->parts, struct part, i));
    db_end(ledger, NULL);
}

static void total_destroy(void *data)
{
    struct ledger_total *total = data;
    g_free(total->account);
    g_free(total->user);
    g_free(total);
}

static int total_order(const void *one, const void *other)
{
    const struct ledger_total *a = *(struct ledger_total *const *)one;
    const struct ledger_total *b = *(struct ledger_total *const *)other;
    int order = strcmp(a->account, b->account);
    if (!order)
        order = strcmp(a->user, b->user);
    if (!order)
        order = (a->start > b->start) - (a->start < b->start);
    if (!order)
        order = (a->since > b->since) - (a->since < b->since);
    return order;
}

/* Adds `open` to the sum, and lists that. */
static GPtrArray *combine(struct sum *sum, GHashTable *open)
{
    GHashTableIter each;
    struct spender *spender;
    g_hash_table_iter_init(&each, open);
    while (g_hash_table_iter_next(&each, (void **)&spender, NULL))
        for (guint i = 0; i < spender->parts->len; i++)
            add_part(spender_of(sum, spender->account, spender->user),
                     &g_array_index(spender->parts, struct part, i));

    GPtrArray *list = g_ptr_array_new_with_free_func(total_destroy);
    g_hash_table_iter_init(&each, sum->spenders);
    while (g_hash_table_iter_next(&each, (void **)&spender, NULL)) {
        for (guint i = 0; i < spender->parts->len; i++) {
            const struct part *part = &g_array_index(spender->parts, struct part, i);
            struct ledger_total *total = g_new(struct ledger_total, 1);
            *total = (struct ledger_total){.account = g_strdup(spender->account),
                                           .user = g_strdup(spender->user),
                                           .seconds = part->charged,
                                           .jobs = part->jobs,
                                           .start = part->starts.low,
                                           .since = part->seconds.low};
            g_ptr_array_add(list, total);
        }
    }
    g_ptr_array_sort(list, total_order);
    return list;
}

/* With only the built-in units and no name it is the selector's own key, as in format 1. */
static char *memo_key(const struct ledger *ledger, const struct selector *selector,
                      const char *name)
{
    GString *key = g_string_new(selector->key);
    for (int unit = UNITS_BUILT_IN; unit < ledger->units.count; unit++)
        g_string_append_printf(key, "\nunit %s", ledger->units.of[unit].key);
    if (name)
        g_string_append_printf(key, "\ncuts %s", name);
    return g_string_free(key, FALSE);
}

static GPtrArray *add_up(struct ledger *ledger, struct sum sum, struct period period,
                         const char *name, GError **error)
{
    g_autofree char *key = memo_key(ledger, sum.selector, name);
    g_autoptr(GHashTable) closed = spenders_create();
    g_autoptr(GHashTable) open = spenders_create();
    struct ledger_scan scan = {
        .period = period,
        .detailed = selector_needs_detail(sum.selector),
        .each = add_span,
        .user_data = &sum,
    };

    struct cursor cursor;
    db_begin(ledger, DB_READ);
    sum.spenders = closed;
    int64_t covered = load_memo(ledger, key, period, &sum);
    sum.spenders = open;
    cursor_start(&cursor, ledger, &scan, covered);
    profiles_clear_notes(cursor.profiles);
    sum.spenders = closed;
    bool read = db_end(ledger, error) && cursor_read_closed(&cursor, error);
    if (read && cursor.spans_read >= MAX(MEMO_WORTH, g_hash_table_size(closed)))
        save_memo(&cursor, key, closed);
    cursor_clear(&cursor);
    if (!read)
        return NULL;
    return combine(&sum, open);
}

GPtrArray *ledger_totals(struct ledger *ledger, const struct selector *selector,
                         struct period period, GError **error)
{
    return add_up(ledger, (struct sum){.selector = selector}, period, NULL, error);
}

GPtrArray *ledger_totals_cut(struct ledger *ledger, const struct selector *selector,
                             const char *name, ledger_cuts *cuts, void *user_data, GError **error)
{
    struct sum sum = {.selector = selector, .cuts = cuts, .user_data = user_data};
    return add_up(ledger, sum, (struct period){0, INSTANT_MAX}, name, error);
}
