/* Adds up what is new in a ledger by the day. */
#include "lib/centre/daily.h"

#include <string.h>

#include "lib/centre/plan.h"
#include "lib/ledger/news.h"
#include "lib/util/text.h"

#define SPANS_AT_ONCE 50000
#define ZONE_STEP 900 /* seconds: in every zone, a day begins at a multiple of this */

struct adding {
    struct daily *daily;
    GTimeZone *zone;
    GHashTable *days; /* a number of ZONE_STEPs -> the day_number then */
    GPtrArray *names; /* of struct day_names: the spans' notes */
};

static guint total_hash(const void *data)
{
    const struct day_total *total = data;
    const struct day_names *names = &total->names;
    return ((guint)total->day * 8191 + g_direct_hash(names->account)) * 8191 +
           g_direct_hash(names->user) * 31 + g_direct_hash(names->partition);
}

/* Equal names are at one address. */
static gboolean total_equal(const void *one, const void *other)
{
    const struct day_total *a = one;
    const struct day_total *b = other;
    return a->day == b->day && a->start_day == b->start_day && a->open == b->open &&
           !memcmp(&a->names, &b->names, sizeof a->names);
}

static int day_at(struct adding *adding, time_t at)
{
    void *step = GSIZE_TO_POINTER(at / ZONE_STEP);
    int day = GPOINTER_TO_INT(g_hash_table_lookup(adding->days, step));
    if (!day) {
        day = day_number(adding->zone, at);
        g_hash_table_insert(adding->days, step, GINT_TO_POINTER(day));
    }
    return day;
}

/* The end of the day that holds `at`, or `until` if that is earlier. */
static time_t end_of_day(struct adding *adding, time_t at, time_t until)
{
    int day = day_at(adding, at);
    if (day_at(adding, until - 1) == day)
        return until;
    time_t end = at - at % ZONE_STEP;
    while (day_at(adding, end) == day)
        end += ZONE_STEP;
    return end;
}

static const struct day_names *names_of(struct adding *adding, const struct ledger_span *span)
{
    if (*span->note)
        return *span->note;
    GStringChunk *texts = adding->daily->texts;
    struct day_names *names = g_new(struct day_names, 1);
    *names = (struct day_names){
        g_string_chunk_insert_const(texts, or_empty(span->facts->account)),
        g_string_chunk_insert_const(texts, or_empty(span->facts->user)),
        g_string_chunk_insert_const(texts, or_empty(span->facts->partition)),
        g_string_chunk_insert_const(texts, or_empty(span->facts->qos)),
    };
    g_ptr_array_add(adding->names, names);
    *span->note = names;
    return names;
}

static struct day_total *open_total(struct adding *adding, struct day_total *key, time_t at)
{
    key->day = day_at(adding, at);
    struct day_total *total = g_hash_table_lookup(adding->daily->totals, key);
    if (!total) {
        total = g_new(struct day_total, 1);
        *total = *key;
        g_hash_table_add(adding->daily->totals, total);
    }
    return total;
}

static void add_span(const struct ledger_span *span, bool open, void *user_data)
{
    struct adding *adding = user_data;
    struct day_total key = {
        .start_day = day_at(adding, span->start), .open = open, .names = *names_of(adding, span)};
    if (span->counted)
        open_total(adding, &key, span->start)->jobs += span->counted;
    for (time_t at = span->since, end; at < span->until; at = end) {
        end = end_of_day(adding, at, span->until);
        amounts_add(&open_total(adding, &key, at)->cost, &span->price, (double)(end - at));
    }
}

bool daily_read(struct daily *daily, struct ledger *ledger, const struct policy *policy,
                int64_t after, GError **error)
{
    *daily = (struct daily){.totals = g_hash_table_new_full(total_hash, total_equal, g_free, NULL),
                            .texts = g_string_chunk_new(4096)};
    g_autoptr(GHashTable) days = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    struct adding adding = {daily, policy->zone, days, names};
    struct ledger_news news = {
        .after = after, .most = SPANS_AT_ONCE, .each = add_span, .user_data = &adding};
    ledger_use_units(ledger, &policy->units);
    bool read = ledger_read_news(ledger, &news, error);
    daily->last_span = news.after;
    daily->more = news.more;
    return read;
}

void daily_clear(struct daily *daily)
{
    g_clear_pointer(&daily->totals, g_hash_table_unref);
    g_clear_pointer(&daily->texts, g_string_chunk_free);
}
