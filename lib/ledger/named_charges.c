/* The charges that have an id of the admin's own. */
#include "lib/ledger/named_charges.h"

#include "lib/ledger/keyed.h"

#define BY_SYNC "(sync)"
#define TAKEN_BACK " (taken back)" /* follows the id of a charge, in that of its opposite */

GArray *ledger_named_charges(struct ledger *ledger, GError **error)
{
    g_autoptr(GArray) charges = g_array_new(FALSE, FALSE, sizeof(struct named_charge));
    db_begin(ledger, DB_READ);
    sqlite3_stmt *rows =
        db_query(ledger,
                 "SELECT id, given_id, account, since, core_seconds, gpu_seconds, unit_seconds"
                 " FROM corrections AS charge CROSS JOIN correction_totals ON correction = id"
                 " WHERE given_id <> '' AND made_by <> ? AND NOT EXISTS (SELECT 1 FROM corrections"
                 "  WHERE given_id <> '' AND given_id = charge.given_id || ?)",
                 "tt", BY_SYNC, TAKEN_BACK);
    while (db_next(ledger, rows)) {
        struct keyed seconds = db_keyed(ledger, rows, 4);
        struct named_charge charge = {sqlite3_column_int64(rows, 0),
                                      g_intern_string(db_text(rows, 1)),
                                      g_intern_string(db_text(rows, 2)),
                                      sqlite3_column_int64(rows, 3), keyed_hours(ledger, &seconds)};
        g_array_append_val(charges, charge);
    }
    if (!db_end(ledger, error))
        return NULL;
    return g_steal_pointer(&charges);
}

struct search {
    int64_t number;
    struct job_facts facts; /* its texts are interned */
    GStrv groups;
};

static void keep_facts(const struct ledger_span *span, void *user_data)
{
    struct search *search = user_data;
    if (span->correction != search->number || search->facts.account)
        return;
    search->groups = g_strdupv((GStrv)span->facts->groups);
    search->facts = (struct job_facts){.account = g_intern_string(span->facts->account),
                                       .user = g_intern_string(span->facts->user),
                                       .groups = (const char *const *)search->groups,
                                       .partition = g_intern_string(span->facts->partition),
                                       .qos = g_intern_string(span->facts->qos)};
}

static bool find_facts(struct ledger *ledger, time_t at, struct search *search, GError **error)
{
    struct ledger_scan scan = {
        .period = {at, at + 1}, .numbered = true, .each = keep_facts, .user_data = search};
    return ledger_scan(ledger, &scan, error);
}

bool ledger_read_charge(struct ledger *ledger, const char *id, struct ledger_charge *charge,
                        GError **error)
{
    struct search search = {0};
    *charge = (struct ledger_charge){0};
    db_begin(ledger, DB_READ);
    sqlite3_stmt *row = db_query(ledger,
                                 "SELECT id, since, core_seconds, gpu_seconds, unit_seconds"
                                 " FROM corrections CROSS JOIN correction_totals ON correction = id"
                                 " WHERE given_id = ? AND given_id <> ''",
                                 "t", id);
    if (db_next(ledger, row)) {
        search.number = sqlite3_column_int64(row, 0);
        charge->at = sqlite3_column_int64(row, 1);
        struct keyed seconds = db_keyed(ledger, row, 2);
        charge->hours = keyed_hours(ledger, &seconds);
    }
    bool read = db_end(ledger, error) && find_facts(ledger, charge->at, &search, error);
    g_strfreev(search.groups);
    charge->facts = search.facts;
    charge->facts.groups = NULL;
    return read;
}

bool ledger_take_charge_back(struct ledger *ledger, const struct named_charge *charge,
                             const char *reason, time_t now, GError **error)
{
    struct search search = {.number = charge->number};
    bool done = find_facts(ledger, charge->at, &search, error);
    if (done && search.facts.account) {
        g_autofree char *id = g_strconcat(charge->id, TAKEN_BACK, NULL);
        struct ledger_request request = {.made = now, .by = BY_SYNC, .reason = reason, .id = id};
        struct ledger_charge opposite = {search.facts, .at = charge->at};
        amounts_add(&opposite.hours, &charge->hours, -1);
        g_auto(ledger_result_t) result = {0};
        bool repeated;
        done = ledger_charge(ledger, &request, &opposite, &repeated, &result, error);
    }
    g_strfreev(search.groups);
    return done;
}
