/* Records which notices have been mailed. */
#include "lib/ledger/notices.h"

#include "lib/ledger/database.h"

#define OF_THRESHOLD " FROM notices WHERE allocation = ?1 AND account = ?2 AND threshold = ?3"

/* A change of the policy's time zone moves a period's start, by less than two days. */
static bool has_under(struct ledger *ledger, const char *allocation,
                      const struct ledger_notice *notice)
{
    return db_run(ledger,
                  "SELECT 1" OF_THRESHOLD " AND period_start BETWEEN ?4 - ?5 AND ?4 + ?5"
                  " AND (period_start = ?4 OR sent >= ?4)",
                  "tttii", allocation, notice->account, notice->threshold.text,
                  (int64_t)notice->period_start, (int64_t)ZONES_APART_MAX);
}

static bool has(struct ledger *ledger, const struct ledger_notice *notice)
{
    for (GStrv name = notice->was; *name; name++)
        if (has_under(ledger, *name, notice))
            return true;
    return has_under(ledger, notice->allocation, notice);
}

bool ledger_claim_notices(struct ledger *ledger, GArray *notices, guint most, guint *count,
                          GError **error)
{
    db_begin(ledger, DB_WRITE);
    for (*count = 0; *count < notices->len && most; ++*count) {
        struct ledger_notice *notice = &g_array_index(notices, struct ledger_notice, *count);
        notice->is_new = !has(ledger, notice);
        if (!notice->is_new)
            continue;
        db_run(ledger, "INSERT INTO notices VALUES (?, ?, ?, ?, ?)", "ttiti", notice->allocation,
               notice->account, (int64_t)notice->period_start, notice->threshold.text,
               (int64_t)notice->at);
        most--;
    }
    return db_end(ledger, error);
}

bool ledger_release_notice(struct ledger *ledger, const struct ledger_notice *notice,
                           GError **error)
{
    db_begin(ledger, DB_WRITE);
    db_run(ledger, "DELETE" OF_THRESHOLD " AND period_start = ?4", "ttti", notice->allocation,
           notice->account, notice->threshold.text, (int64_t)notice->period_start);
    return db_end(ledger, error);
}
