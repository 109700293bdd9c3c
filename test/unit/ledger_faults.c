/* The ledger's file: what happens when it is locked, full, damaged or moved. */
#include "test/unit/ledger_fixture.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/ledger/scan.h"

#define PAGE 4096

/* In place, as cp does it. */
static void overwrite(const char *path, long offset, const void *data, size_t size)
{
    FILE *file = fopen(path, "r+");
    assert_int_equal(fseek(file, offset, SEEK_SET), 0);
    assert_int_equal(fwrite(data, 1, size, file), size);
    fclose(file);
}

static void assert_write_fails(struct ledger *ledger, enum ledger_error code)
{
    g_autoptr(GError) error = NULL;
    assert_false(try_write(ledger, ended(99999, JANUARY, HOUR), NULL, &error));
    if (error->code != (int)code)
        fail_msg("%s", error->message);
}

/* Neither the open handle nor a new one may use the file, or change it. */
static void assert_refused(struct fixture *f, enum ledger_error code, const char *words)
{
    g_autoptr(GBytes) before = contents(f->path);
    assert_write_fails(f->ledger, code);
    g_autoptr(GError) error = NULL;
    assert_null(ledger_open(f->path, true, &error));
    assert_int_equal(error->code, code);
    assert_non_null(strstr(error->message, f->path));
    if (!strstr(error->message, words))
        fail_msg("%s", error->message);
    assert_contents(f->path, before);
}

static void creating_leaves_one_private_file_and_no_wal(void **state)
{
    struct fixture *f = *state;
    write_one(f->ledger, ended(1, JANUARY, HOUR));
    g_autoptr(GDir) folder = g_dir_open(f->folder, 0, NULL);
    assert_string_equal(g_dir_read_name(folder), LEDGER_FILE);
    assert_null(g_dir_read_name(folder));
    struct stat file;
    assert_int_equal(stat(f->path, &file), 0);
    assert_int_equal(file.st_mode & 0777, 0600);
    assert_int_equal(sql(f->path, "SELECT journal_mode = 'delete' FROM pragma_journal_mode"), 1);
}

static void an_emptied_ledger_is_not_read_as_empty(void **state)
{
    struct fixture *f = *state;
    assert_int_equal(truncate(f->path, 0), 0);
    assert_refused(f, LEDGER_ERROR_DAMAGED, "empty");
}

static void a_ledger_cut_at_a_page_is_refused(void **state)
{
    struct fixture *f = *state;
    write_many(f->ledger, 1, 1000);
    assert_int_equal(truncate(f->path, 20 * PAGE), 0);
    assert_refused(f, LEDGER_ERROR_DAMAGED, "backup");
}

static void a_ledger_cut_within_its_last_page_is_refused(void **state)
{
    struct fixture *f = *state;
    write_many(f->ledger, 1, 1000);
    g_autoptr(GBytes) whole = contents(f->path);
    assert_int_equal(truncate(f->path, (off_t)g_bytes_get_size(whole) - 1024), 0);
    assert_refused(f, LEDGER_ERROR_DAMAGED, "cut short");
}

static void a_file_that_is_no_database_is_refused(void **state)
{
    struct fixture *f = *state;
    char noise[100];
    memset(noise, 'x', sizeof noise);
    overwrite(f->path, 0, noise, sizeof noise);
    assert_refused(f, LEDGER_ERROR_DAMAGED, "not a database");
}

static void another_programs_database_is_refused(void **state)
{
    struct fixture *f = *state;
    sql(f->path, "PRAGMA application_id = 0");
    assert_refused(f, LEDGER_ERROR_DAMAGED, "not a sitepolicy ledger");
}

static void a_newer_ledger_is_refused(void **state)
{
    struct fixture *f = *state;
    sql(f->path, "PRAGMA user_version = 999");
    assert_refused(f, LEDGER_ERROR_NEWER, "newer release (format 999");
}

static void a_statement_that_fails_is_not_taken_for_damage(void **state)
{
    static const char *const triggers[] = {
        "CREATE TRIGGER added BEFORE INSERT ON runs BEGIN SELECT abs(-9223372036854775808); END",
        "CREATE TRIGGER added BEFORE INSERT ON runs BEGIN SELECT RAISE(ABORT, 'no'); END",
    };
    struct fixture *f = *state;
    write_one(f->ledger, ended(1, JANUARY, HOUR));
    for (size_t i = 0; i < G_N_ELEMENTS(triggers); i++) {
        sql(f->path, triggers[i]);
        g_autoptr(GError) error = NULL;
        assert_false(try_write(f->ledger, ended(2, JANUARY, HOUR), NULL, &error));
        assert_non_null(strstr(error->message, "no sign of damage"));
        assert_close(core_hours(f->ledger, january), 8);
        sql(f->path, "DROP TRIGGER added");
    }
    assert_int_equal(write_one(f->ledger, ended(2, JANUARY, HOUR)), HOUR);
}

static void a_missing_table_or_column_is_damage(void **state)
{
    struct fixture *f = *state;
    sql(f->path, "ALTER TABLE runs RENAME COLUMN seconds TO other");
    assert_write_fails(f->ledger, LEDGER_ERROR_DAMAGED);
    sql(f->path, "DROP TABLE runs");
    assert_write_fails(f->ledger, LEDGER_ERROR_DAMAGED);
}

static void damage_found_while_reading_stops_writes_until_it_is_mended(void **state)
{
    struct fixture *f = *state;
    write_many(f->ledger, 1, 500);
    g_autoptr(GBytes) backup = contents(f->path);
    static const char zeros[PAGE];
    long page = (long)sql(f->path, "SELECT rootpage FROM sqlite_master WHERE name = 'grants'");
    overwrite(f->path, (page - 1) * PAGE, zeros, PAGE);
    g_autoptr(GBytes) damaged = contents(f->path);
    reopen(f);

    assert_null(ledger_grants(f->ledger, NULL));
    assert_write_fails(f->ledger, LEDGER_ERROR_DAMAGED);
    assert_contents(f->path, damaged);

    assert_true(g_file_set_contents(f->path, g_bytes_get_data(backup, NULL),
                                    (gssize)g_bytes_get_size(backup), NULL));
    write_one(f->ledger, ended(1000, JANUARY, HOUR));
    assert_close(core_hours(f->ledger, january), 501 * 8);
}

static void a_write_that_met_a_lock_can_be_repeated(void **state)
{
    static const char *const locks[] = {"BEGIN EXCLUSIVE", "BEGIN; SELECT * FROM runs"};
    struct fixture *f = *state;
    for (size_t i = 0; i < G_N_ELEMENTS(locks); i++) {
        sqlite3 *other;
        sqlite3_open(f->path, &other);
        assert_int_equal(sqlite3_exec(other, locks[i], NULL, NULL, NULL), SQLITE_OK);
        assert_write_fails(f->ledger, LEDGER_ERROR_BUSY);
        sqlite3_close(other);
    }
    assert_int_equal(write_one(f->ledger, ended(99999, JANUARY, HOUR)), HOUR);
    assert_close(core_hours(f->ledger, january), 8);
}

/* SQLite tries for the lock at each statement once a transaction has outgrown its cache. */
static void a_large_write_gives_up_on_a_reader_as_a_small_one_does(void **state)
{
    struct fixture *f = *state;
    struct ledger *patient = ledger_open(f->path, false, NULL);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GStringChunk) names = g_string_chunk_new(4096);
    for (uint32_t id = 1; id <= 2000; id++) {
        struct ledger_entry *entry = g_new(struct ledger_entry, 1);
        g_autofree char *name = g_strdup_printf("%03000u", id);
        *entry = ended(id, JANUARY, HOUR);
        entry->facts.name = g_string_chunk_insert(names, name);
        g_ptr_array_add(entries, entry);
    }
    sqlite3 *reader;
    sqlite3_open(f->path, &reader);
    assert_int_equal(sqlite3_exec(reader, "BEGIN; SELECT * FROM runs", NULL, NULL, NULL),
                     SQLITE_OK);
    g_autoptr(GError) error = NULL;
    alarm(300); /* a second for each entry would be half an hour */
    assert_false(ledger_write(patient, entries, NULL, &error));
    alarm(0);
    assert_true(g_error_matches(error, LEDGER_ERROR, LEDGER_ERROR_BUSY));
    sqlite3_close(reader);
    assert_true(ledger_write(patient, entries, NULL, NULL));
    ledger_close(patient);
    assert_close(core_hours(f->ledger, january), 2000 * 8);
}

static void with_no_room_totals_can_be_read_and_a_write_repeated_later(void **state)
{
    struct fixture *f = *state;
    write_many(f->ledger, 1, 2000);
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){PAGE, before.rlim_max});
    g_autoptr(GError) error = NULL;
    try_write(f->ledger, ended(99999, JANUARY, HOUR), NULL, &error);
    static const struct selector all = {.key = ""};
    g_autoptr(GPtrArray) totals = ledger_totals(f->ledger, &all, january, NULL);
    setrlimit(RLIMIT_FSIZE, &before);

    assert_true(g_error_matches(error, LEDGER_ERROR, LEDGER_ERROR_DISK));
    assert_int_equal(((struct ledger_total *)totals->pdata[0])->jobs, 2000);
    assert_int_equal(write_one(f->ledger, ended(99999, JANUARY, HOUR)), HOUR);
    assert_close(core_hours(f->ledger, january), 2001 * 8);
}

static void a_ledger_that_is_moved_away_gets_nothing_until_it_is_back(void **state)
{
    struct fixture *f = *state;
    g_autofree char *away = g_strconcat(f->path, ".away", NULL);
    write_one(f->ledger, ended(1, JANUARY, HOUR));
    assert_int_equal(g_rename(f->path, away), 0);
    assert_write_fails(f->ledger, LEDGER_ERROR_MISSING);
    assert_false(g_file_test(f->path, G_FILE_TEST_EXISTS));
    assert_int_equal(g_rename(away, f->path), 0);
    write_one(f->ledger, ended(99999, JANUARY, HOUR));
    assert_close(core_hours(f->ledger, january), 16);
}

static void a_backup_put_in_its_place_is_noticed_and_catches_up(void **state)
{
    struct fixture *f = *state;
    write_one(f->ledger, running(1, JANUARY, HOUR));
    g_autoptr(GBytes) backup = contents(f->path);
    size_t size;
    const char *data = g_bytes_get_data(backup, &size);
    for (int in_place = 0; in_place < 2; in_place++) {
        write_one(f->ledger, running(1, JANUARY, 3 * HOUR));
        if (in_place)
            overwrite(f->path, 0, data, size);
        else
            assert_true(g_file_set_contents(f->path, data, (gssize)size, NULL));
        bool changed;
        assert_true(ledger_changed(f->ledger, &changed, NULL));
        assert_true(changed);
        assert_int_equal(write_one(f->ledger, running(1, JANUARY, 3 * HOUR)), 2 * HOUR);
        assert_close(core_hours(f->ledger, january), 24);
    }
}

static void no_ledger_is_made_beside_an_earlier_ones_journal(void **state)
{
    struct fixture *f = *state;
    g_autofree char *journal = g_strconcat(f->path, "-journal", NULL);
    assert_int_equal(g_rename(f->path, journal), 0);
    g_autoptr(GError) error = NULL;
    assert_null(ledger_open(f->path, true, &error));
    assert_non_null(strstr(error->message, "-journal"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LEDGER_TEST(creating_leaves_one_private_file_and_no_wal),
        LEDGER_TEST(an_emptied_ledger_is_not_read_as_empty),
        LEDGER_TEST(a_ledger_cut_at_a_page_is_refused),
        LEDGER_TEST(a_ledger_cut_within_its_last_page_is_refused),
        LEDGER_TEST(a_file_that_is_no_database_is_refused),
        LEDGER_TEST(another_programs_database_is_refused),
        LEDGER_TEST(a_newer_ledger_is_refused),
        LEDGER_TEST(a_statement_that_fails_is_not_taken_for_damage),
        LEDGER_TEST(a_missing_table_or_column_is_damage),
        LEDGER_TEST(damage_found_while_reading_stops_writes_until_it_is_mended),
        LEDGER_TEST(a_write_that_met_a_lock_can_be_repeated),
        LEDGER_TEST(a_large_write_gives_up_on_a_reader_as_a_small_one_does),
        LEDGER_TEST(with_no_room_totals_can_be_read_and_a_write_repeated_later),
        LEDGER_TEST(a_ledger_that_is_moved_away_gets_nothing_until_it_is_back),
        LEDGER_TEST(a_backup_put_in_its_place_is_noticed_and_catches_up),
        LEDGER_TEST(no_ledger_is_made_beside_an_earlier_ones_journal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
