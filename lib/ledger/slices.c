/* Sync's questions: the slices, and the state of the last round. */
#include "lib/ledger/slices.h"

#include <math.h>
#include <string.h>

#include "lib/ledger/slice_row.h"

guint figure_id_hash(const void *data)
{
    const struct figure_id *id = data;
    const void *const texts[] = {id->allocation, id->account, id->member, id->unit};
    guint hash = (guint)id->period.start;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        hash = hash * 8191 + g_direct_hash(texts[i]);
    return hash;
}

gboolean figure_id_equal(const void *one, const void *other)
{
    const struct figure_id *a = one;
    const struct figure_id *b = other;
    return a->allocation == b->allocation && a->account == b->account && a->member == b->member &&
           a->unit == b->unit && a->period.start == b->period.start;
}

struct figure_id db_figure_id(sqlite3_stmt *row)
{
    return (struct figure_id){
        .allocation = g_intern_string(db_text(row, 0)),
        .account = g_intern_string(db_text(row, 1)),
        .member = g_intern_string(db_text(row, 2)),
        .unit = g_intern_string(db_text(row, 3)),
        .period = {sqlite3_column_int64(row, 4), sqlite3_column_int64(row, 5)},
    };
}

void ledger_sync_clear(struct ledger_sync *sync)
{
    g_clear_pointer(&sync->peers, g_array_unref);
    g_clear_pointer(&sync->slices, g_array_unref);
}

static int64_t file_number(const struct ledger *ledger)
{
    return (int64_t)ledger->file.st_ino;
}

static void read_slices(struct ledger *ledger, bool good, GArray *slices)
{
    sqlite3_stmt *rows = db_query(ledger,
                                  "SELECT " FIGURE_ID_COLUMNS ", size, figure_elsewhere,"
                                  " granted_elsewhere, used_elsewhere, committed_elsewhere"
                                  " FROM slices",
                                  "");
    while (db_next(ledger, rows)) {
        struct ledger_slice slice = {
            .id = db_figure_id(rows),
            .elsewhere = {sqlite3_column_double(rows, 7), sqlite3_column_double(rows, 8),
                          sqlite3_column_double(rows, 9), sqlite3_column_double(rows, 10)},
        };
        if (good)
            slice.size = sqlite3_column_double(rows, 6);
        g_array_append_val(slices, slice);
    }
}

static void read_sync(struct ledger *ledger, struct ledger_sync *sync)
{
    *sync = (struct ledger_sync){
        .id = g_intern_static_string(""),
        .peers = g_array_new(FALSE, FALSE, sizeof(struct ledger_peer)),
        .slices = g_array_new(FALSE, FALSE, sizeof(struct ledger_slice)),
    };
    sqlite3_stmt *row = db_query(
        ledger, "SELECT id, file, serial, answered, agreed, synced, disagreements FROM sync", "");
    if (!db_next(ledger, row))
        return;
    sync->id = g_intern_string(db_text(row, 0));
    sync->serial = sqlite3_column_int64(row, 2);
    sync->answered = sqlite3_column_int64(row, 3);
    sync->agreed = sqlite3_column_int64(row, 4);
    sync->synced = sqlite3_column_int64(row, 5);
    sync->disagreements = sqlite3_column_int(row, 6);
    read_slices(ledger, sqlite3_column_int64(row, 1) == file_number(ledger), sync->slices);

    sqlite3_stmt *peers =
        db_query(ledger, "SELECT name, synced, retired FROM peers ORDER BY name", "");
    while (db_next(ledger, peers)) {
        struct ledger_peer peer = {g_intern_string(db_text(peers, 0)),
                                   sqlite3_column_int64(peers, 1), sqlite3_column_int(peers, 2)};
        g_array_append_val(sync->peers, peer);
    }
}

bool ledger_read_sync(struct ledger *ledger, struct ledger_sync *sync, GError **error)
{
    db_begin(ledger, DB_READ);
    read_sync(ledger, sync);
    return db_end(ledger, error);
}

bool ledger_ask(struct ledger *ledger, int64_t floor, struct ledger_sync *sync, GError **error)
{
    g_autofree char *id = g_uuid_string_random();
    db_begin(ledger, DB_WRITE);
    db_run(ledger,
           "INSERT INTO sync SELECT ?, 0, 0, 0, '', 0, 0, 0 WHERE NOT EXISTS (SELECT 1 FROM sync)",
           "t", id);
    if (db_run(ledger, "SELECT file <> ? FROM sync", "i", file_number(ledger)))
        db_run(ledger, "UPDATE slices SET size = 0", "");
    db_run(ledger, "UPDATE sync SET serial = max(serial, ?) + 1, file = ?", "ii", floor,
           file_number(ledger));
    read_sync(ledger, sync);
    return db_end(ledger, error);
}

static bool slices_are_alike(const struct ledger_slice *a, const struct ledger_slice *b)
{
    return a->id.period.end == b->id.period.end && a->size == b->size &&
           a->elsewhere.figure == b->elsewhere.figure &&
           a->elsewhere.granted == b->elsewhere.granted && a->elsewhere.used == b->elsewhere.used &&
           a->elsewhere.committed == b->elsewhere.committed;
}

/* Most slices stay as they are from one round to the next, and those are not written again. */
static void replace_slices(struct ledger *ledger, const GArray *old, const GArray *next)
{
    g_autoptr(GHashTable) left = g_hash_table_new(figure_id_hash, figure_id_equal);
    for (guint i = 0; i < old->len; i++)
        g_hash_table_add(left, &g_array_index(old, struct ledger_slice, i));
    for (guint i = 0; i < next->len; i++) {
        const struct ledger_slice *slice = &g_array_index(next, struct ledger_slice, i);
        const struct ledger_slice *before = g_hash_table_lookup(left, slice);
        g_hash_table_remove(left, slice);
        if (!before || !slices_are_alike(before, slice))
            db_run(ledger, "INSERT OR REPLACE INTO slices VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                   FIGURE_ID_TYPES "ddddd", FIGURE_ID_VALUES(&slice->id), slice->size,
                   slice->elsewhere.figure, slice->elsewhere.granted, slice->elsewhere.used,
                   slice->elsewhere.committed);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, left);
    for (const struct figure_id *id; g_hash_table_iter_next(&each, (void **)&id, NULL);)
        db_run(ledger, "DELETE FROM slices WHERE (" FIGURE_ID_COLUMNS ") = (?, ?, ?, ?, ?, ?)",
               FIGURE_ID_TYPES, FIGURE_ID_VALUES(id));
}

bool ledger_put_slices(struct ledger *ledger, const struct ledger_sync *old,
                       struct ledger_sync *next, GError **error)
{
    next->serial = old->serial + 1;
    db_begin(ledger, DB_WRITE);
    if (!db_run(ledger, "SELECT 1 FROM sync WHERE id = ? AND file = ? AND serial = ?", "tii",
                old->id, file_number(ledger), old->serial))
        db_fail(ledger, LEDGER_ERROR_BUSY,
                "another sync has written to the ledger %s during this round, or the file was "
                "replaced. Try again.",
                ledger->path);
    db_run(ledger, "UPDATE sync SET serial = ?, agreed = ?, synced = ?, disagreements = ?", "iiii",
           next->serial, next->agreed, (int64_t)next->synced, (int64_t)next->disagreements);
    replace_slices(ledger, old->slices, next->slices);
    db_run(ledger, "DELETE FROM peers", "");
    for (guint i = 0; i < next->peers->len; i++) {
        const struct ledger_peer *peer = &g_array_index(next->peers, struct ledger_peer, i);
        db_run(ledger, "INSERT INTO peers VALUES (?, ?, ?)", "tii", peer->name,
               (int64_t)peer->synced, (int64_t)peer->retired);
    }
    return db_end(ledger, error);
}

/* The serial number stays, as it is what shows a restored ledger to be older than the centre's. The
 * file's number goes, so that no round that is under way can write its slices. */
bool ledger_empty_slices(struct ledger *ledger, GError **error)
{
    db_begin(ledger, DB_WRITE);
    db_run(ledger, "UPDATE slices SET size = 0 WHERE size <> 0", "");
    db_run(ledger, "UPDATE sync SET file = 0 WHERE file <> 0", "");
    return db_end(ledger, error);
}

bool ledger_sort_change(struct ledger *ledger, bool *only_sync, GError **error)
{
    db_begin(ledger, DB_READ);
    struct ledger_marks now = {
        .connection = ledger->connections,
        .span = db_run(ledger, "SELECT max(id) FROM spans", ""),
        .grant = db_run(ledger, "SELECT max(id) FROM grants", ""),
        .serial = db_run(ledger, "SELECT serial FROM sync", ""),
    };
    if (!db_end(ledger, error))
        return false;
    const struct ledger_marks *known = &ledger->marks;
    *only_sync = now.serial != known->serial && now.connection == known->connection &&
                 now.span == known->span && now.grant == known->grant;
    ledger->marks = now;
    return true;
}
