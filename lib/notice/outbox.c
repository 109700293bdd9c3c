/* Sends each notice that is due once. */
#include "lib/notice/outbox.h"

#include "lib/ledger/notices.h"
#include "lib/notice/mailing.h"

#define RUNNING_MAX 16
#define FIRST_PAUSE 60 /* seconds; each later one is so many times as long */
#define PAUSE_GROWTH 4
#define PAUSE_MAX (24 * 3600L)

/* A notice that has yet to be sent. */
struct item {
    char *key;
    struct policy *policy; /* keeps the notice's pointers good */
    struct notice notice;
    bool claimed; /* the ledger has it, by our claim */
    time_t pause, failed_at;
    struct mailing *mailing; /* while the program runs */
    struct letter letter;    /* likewise */
};

struct outbox {
    outbox_reporter *report;
    GPtrArray *waiting, *running; /* of struct item */
    GHashTable *sent;             /* the keys of those that are due, and are known to be sent */
};

static void item_destroy(void *data)
{
    struct item *item = data;
    g_free(item->key);
    policy_unref(item->policy);
    g_free(item);
}

static GHashTable *key_set_create(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

struct outbox *outbox_create(outbox_reporter *report)
{
    struct outbox *outbox = g_new(struct outbox, 1);
    *outbox = (struct outbox){report, g_ptr_array_new(), g_ptr_array_new(), key_set_create()};
    return outbox;
}

void outbox_destroy(struct outbox *outbox)
{
    g_ptr_array_set_free_func(outbox->waiting, item_destroy);
    g_ptr_array_unref(outbox->waiting);
    g_ptr_array_unref(outbox->running);
    g_hash_table_unref(outbox->sent);
    g_free(outbox);
}

static char *key_of(const struct notice *notice)
{
    return g_strdup_printf("%s\n%s\n%" G_GINT64_FORMAT "\n%s", notice->allocation->name,
                           notice->account->name, (gint64)notice->balance.period.start,
                           notice_threshold(notice).text);
}

/* `earlier` has the items that were waiting, by key. One that is taken from it keeps its pause. */
static void add_waiting(struct outbox *outbox, const struct policy *policy,
                        const struct notice *notice, const char *key, GHashTable *earlier)
{
    struct item *item = g_hash_table_lookup(earlier, key);
    if (item) {
        g_hash_table_steal(earlier, key);
        policy_unref(item->policy);
    } else {
        item = g_new0(struct item, 1);
        item->key = g_strdup(key);
    }
    item->policy = policy_ref(policy);
    item->notice = *notice;
    g_ptr_array_add(outbox->waiting, item);
}

void outbox_fill(struct outbox *outbox, const struct policy *policy, const GArray *notices)
{
    g_autoptr(GHashTable) earlier =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, item_destroy);
    for (guint i = 0; i < outbox->waiting->len; i++) {
        struct item *item = outbox->waiting->pdata[i];
        g_hash_table_insert(earlier, item->key, item);
    }
    g_ptr_array_set_size(outbox->waiting, 0);
    g_autoptr(GHashTable) taken = key_set_create();
    for (guint i = 0; i < outbox->running->len; i++)
        g_hash_table_add(taken, g_strdup(((struct item *)outbox->running->pdata[i])->key));

    g_autoptr(GHashTable) sent_before = outbox->sent;
    outbox->sent = key_set_create();
    for (guint i = 0; i < notices->len; i++) {
        const struct notice *notice = &g_array_index(notices, struct notice, i);
        char *key = key_of(notice);
        if (g_hash_table_contains(sent_before, key)) {
            g_hash_table_add(outbox->sent, key);
            continue;
        }
        if (!g_hash_table_contains(taken, key))
            add_waiting(outbox, policy, notice, key, earlier);
        g_hash_table_add(taken, key);
    }
}

/* A clock that is set back ends the pause too. */
static bool is_ready(const struct item *item, time_t now)
{
    return now >= item->failed_at + item->pause || now < item->failed_at;
}

bool outbox_has_ready(const struct outbox *outbox, time_t now)
{
    for (guint i = 0; outbox->running->len < RUNNING_MAX && i < outbox->waiting->len; i++)
        if (is_ready(outbox->waiting->pdata[i], now))
            return true;
    return false;
}

static struct ledger_notice record_of(const struct notice *notice)
{
    return (struct ledger_notice){.allocation = notice->allocation->name,
                                  .was = notice->allocation->was,
                                  .account = notice->account->name,
                                  .period_start = notice->balance.period.start,
                                  .threshold = notice_threshold(notice),
                                  .at = notice->at};
}

static void start(struct outbox *outbox, struct item *item, const struct mail_settings *settings)
{
    item->claimed = true;
    item->letter = letter_write(&item->notice, item->policy, settings->cluster, settings->domain);
    item->mailing = mailing_start(settings->program, &item->letter, settings->limit_ms);
    g_ptr_array_add(outbox->running, item);
}

static void note_sent(struct outbox *outbox, struct item *item)
{
    g_hash_table_add(outbox->sent, g_steal_pointer(&item->key));
    item_destroy(item);
}

bool outbox_send(struct outbox *outbox, struct ledger *ledger, const struct mail_settings *settings,
                 time_t now, GError **error)
{
    g_autoptr(GArray) records = g_array_new(FALSE, FALSE, sizeof(struct ledger_notice));
    for (guint i = 0; i < outbox->waiting->len; i++) {
        const struct item *item = outbox->waiting->pdata[i];
        if (!is_ready(item, now))
            continue;
        struct ledger_notice record = record_of(&item->notice);
        g_array_append_val(records, record);
    }
    guint count;
    if (!ledger_claim_notices(ledger, records, RUNNING_MAX - outbox->running->len, &count, error))
        return false;

    g_autoptr(GPtrArray) items = outbox->waiting;
    outbox->waiting = g_ptr_array_new();
    for (guint i = 0, next = 0; i < items->len; i++) {
        struct item *item = items->pdata[i];
        if (next == count || !is_ready(item, now)) {
            g_ptr_array_add(outbox->waiting, item);
            continue;
        }
        /* A claim that could not be released after a failure is still ours. */
        item->claimed |= g_array_index(records, struct ledger_notice, next++).is_new;
        if (!item->claimed)
            note_sent(outbox, item);
        else if (outbox->running->len < RUNNING_MAX)
            start(outbox, item, settings);
        else
            g_ptr_array_add(outbox->waiting, item);
    }
    return true;
}

static void finish(struct outbox *outbox, struct item *item, struct ledger *ledger, time_t now)
{
    const char *fault = mailing_fault(item->mailing);
    bool failed = fault != NULL;
    if (failed) {
        struct ledger_notice record = record_of(&item->notice);
        item->claimed = !ledger_release_notice(ledger, &record, NULL);
    }
    outbox->report(item->letter.to, item->letter.subject, fault);
    g_clear_pointer(&item->mailing, mailing_destroy);
    letter_clear(&item->letter);
    if (!failed) {
        note_sent(outbox, item);
        return;
    }
    item->failed_at = now;
    item->pause = CLAMP(item->pause * PAUSE_GROWTH, FIRST_PAUSE, PAUSE_MAX);
    g_ptr_array_add(outbox->waiting, item);
}

void outbox_collect(struct outbox *outbox, struct ledger *ledger, time_t now, bool cut_short)
{
    for (guint i = 0; i < outbox->running->len;) {
        struct item *item = outbox->running->pdata[i];
        if (cut_short)
            mailing_cut_short(item->mailing);
        if (mailing_is_over(item->mailing))
            finish(outbox, g_ptr_array_remove_index(outbox->running, i), ledger, now);
        else
            i++;
    }
}

guint outbox_running(const struct outbox *outbox)
{
    return outbox->running->len;
}

guint outbox_unsent(const struct outbox *outbox)
{
    return outbox->waiting->len + outbox->running->len;
}
