/* Sync's questions: the slices, and the state of the last round. */
#include "lib/ledger/slices.h"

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

static void read_slices(struct ledger *ledger, struct ledger_sync *sync)
{
    sync->slices = g_array_new(FALSE, FALSE, sizeof(struct ledger_slice));
    sqlite3_stmt *rows = db_query(ledger,
                                  "SELECT " FIGURE_ID_COLUMNS ", size, figure_elsewhere,"
                                  " granted_elsewhere, used_elsewhere, committed_elsewhere,"
                                  " members_elsewhere FROM slices",
                                  "");
    while (db_next(ledger, rows)) {
        struct ledger_slice slice = {
            .id = db_figure_id(rows),
            .elsewhere = {sqlite3_column_double(rows, 7), sqlite3_column_double(rows, 8),
                          sqlite3_column_double(rows, 9), sqlite3_column_double(rows, 10),
                          sqlite3_column_int(rows, 11)},
        };
        if (!sync->copied)
            slice.size = sqlite3_column_double(rows, 6);
        g_array_append_val(sync->slices, slice);
    }
}

static void read_sync(struct ledger *ledger, struct ledger_sync *sync)
{
    *sync = (struct ledger_sync){
        .id = g_intern_static_string(""),
        .peers = g_array_new(FALSE, FALSE, sizeof(struct ledger_peer)),
    };
    sqlite3_stmt *row = db_query(
        ledger,
        "SELECT id, file, serial, answered, agreed, synced, disagreements, wants_draws FROM sync",
        "");
    if (!db_next(ledger, row))
        return;
    sync->id = g_intern_string(db_text(row, 0));
    sync->copied = sqlite3_column_int64(row, 1) != file_number(ledger);
    sync->serial = sqlite3_column_int64(row, 2);
    sync->answered = sqlite3_column_int64(row, 3);
    sync->agreed = sqlite3_column_int64(row, 4);
    sync->synced = sqlite3_column_int64(row, 5);
    sync->disagreements = sqlite3_column_int(row, 6);
    sync->wants_draws = sqlite3_column_int(row, 7);

    sqlite3_stmt *peers =
        db_query(ledger, "SELECT name, synced, retired FROM peers ORDER BY name", "");
    while (db_next(ledger, peers)) {
        struct ledger_peer peer = {g_intern_string(db_text(peers, 0)),
                                   sqlite3_column_int64(peers, 1), sqlite3_column_int(peers, 2)};
        g_array_append_val(sync->peers, peer);
    }
}

bool ledger_peek_sync(struct ledger *ledger, struct ledger_sync *sync, GError **error)
{
    db_begin(ledger, DB_READ);
    read_sync(ledger, sync);
    return db_end(ledger, error);
}

bool ledger_read_sync(struct ledger *ledger, struct ledger_sync *sync, GError **error)
{
    db_begin(ledger, DB_READ);
    read_sync(ledger, sync);
    read_slices(ledger, sync);
    return db_end(ledger, error);
}

static void give_id_if_new(struct ledger *ledger)
{
    g_autofree char *id = g_uuid_string_random();
    db_run(ledger,
           "INSERT INTO sync SELECT ?, ?, 0, 0, '', 0, 0, 0, 0, 0"
           " WHERE NOT EXISTS (SELECT 1 FROM sync)",
           "ti", id, file_number(ledger));
}

bool ledger_ask(struct ledger *ledger, struct ledger_sync *sync, GError **error)
{
    db_begin(ledger, DB_EXCHANGE);
    give_id_if_new(ledger);
    db_run(ledger, "UPDATE sync SET serial = serial + 1, wants_draws = 1", "");
    read_sync(ledger, sync);
    read_slices(ledger, sync);
    return db_end(ledger, error);
}

bool ledger_adopt(struct ledger *ledger, int64_t serial, GError **error)
{
    db_begin(ledger, DB_EXCHANGE);
    give_id_if_new(ledger);
    db_run(ledger, "UPDATE slices SET size = 0", "");
    db_run(ledger, "UPDATE sync SET serial = max(serial, ?) + 1, file = ?", "ii", serial,
           file_number(ledger));
    return db_end(ledger, error);
}

static bool slices_are_alike(const struct ledger_slice *a, const struct ledger_slice *b)
{
    return a->id.period.end == b->id.period.end && a->size == b->size &&
           a->elsewhere.figure == b->elsewhere.figure &&
           a->elsewhere.granted == b->elsewhere.granted && a->elsewhere.used == b->elsewhere.used &&
           a->elsewhere.committed == b->elsewhere.committed &&
           a->elsewhere.limits_members == b->elsewhere.limits_members;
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
            db_run(ledger,
                   "INSERT OR REPLACE INTO slices VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                   FIGURE_ID_TYPES "dddddi", FIGURE_ID_VALUES(&slice->id), slice->size,
                   slice->elsewhere.figure, slice->elsewhere.granted, slice->elsewhere.used,
                   slice->elsewhere.committed, (int64_t)slice->elsewhere.limits_members);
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
    db_begin(ledger, DB_EXCHANGE);
    if (!db_run(ledger, "SELECT 1 FROM sync WHERE id = ? AND file = ? AND serial = ?", "tii",
                old->id, file_number(ledger), old->serial))
        db_fail(ledger, LEDGER_ERROR_BUSY,
                "another sync has written to the ledger %s during this round, or the file was "
                "replaced. Try again.",
                ledger->path);
    db_run(ledger,
           "UPDATE sync SET serial = ?, agreed = ?, synced = ?, disagreements = ?,"
           " wants_draws = ?",
           "iiiii", next->serial, next->agreed, (int64_t)next->synced, (int64_t)next->disagreements,
           (int64_t)next->wants_draws);
    replace_slices(ledger, old->slices, next->slices);
    db_run(ledger, "DELETE FROM peers", "");
    for (guint i = 0; i < next->peers->len; i++) {
        const struct ledger_peer *peer = &g_array_index(next->peers, struct ledger_peer, i);
        db_run(ledger, "INSERT INTO peers VALUES (?, ?, ?)", "tii", peer->name,
               (int64_t)peer->synced, (int64_t)peer->retired);
    }
    return db_end(ledger, error);
}

bool ledger_disown(struct ledger *ledger, GError **error)
{
    db_begin(ledger, DB_EXCHANGE);
    give_id_if_new(ledger);
    db_run(ledger, "UPDATE sync SET file = 0 WHERE file <> 0", "");
    return db_end(ledger, error);
}
