/* Reads the open spans, and the closed ones after some point. */
#include "lib/ledger/news.h"

#include "lib/ledger/cursor.h"

struct reading {
    const struct ledger_news *news;
    bool open;
};

static void pass_on(const struct ledger_span *span, void *user_data)
{
    const struct reading *reading = user_data;
    reading->news->each(span, reading->open, reading->news->user_data);
}

static void stop_after(struct cursor *cursor, int64_t last)
{
    cursor->last = last;
    for (guint i = cursor->blocks->len; i-- > 0;)
        if (g_array_index(cursor->blocks, int64_t, i) * SPANS_PER_BLOCK > last)
            g_array_remove_index(cursor->blocks, i);
}

bool ledger_read_news(struct ledger *ledger, struct ledger_news *news, GError **error)
{
    struct reading reading = {news, .open = true};
    struct ledger_scan scan = {.period = {0, INSTANT_MAX}, .each = pass_on, .user_data = &reading};
    struct cursor cursor;
    db_begin(ledger, DB_READ);
    cursor_start(&cursor, ledger, &scan, news->after);
    reading.open = false;
    news->more = cursor.last > news->after + news->most;
    if (news->more)
        stop_after(&cursor, news->after + news->most);
    bool read = db_end(ledger, error) && cursor_read_closed(&cursor, error);
    if (read)
        news->after = cursor.last;
    cursor_clear(&cursor);
    return read;
}
