/* What the ledger's tests share. */
#include "test/unit/ledger_fixture.h"

#include <glib/gstdio.h>
#include <sqlite3.h>
#include <string.h>

const struct period january = {JANUARY, FEBRUARY};
const struct period february = {FEBRUARY, MARCH};

int fixture_set_up(void **state)
{
    struct fixture *fixture = g_new0(struct fixture, 1);
    fixture->folder = g_dir_make_tmp("ledger-XXXXXX", NULL);
    fixture->path = g_build_filename(fixture->folder, LEDGER_FILE, NULL);
    fixture->ledger = ledger_open_waiting(fixture->path, true, 0, NULL);
    *state = fixture;
    return fixture->ledger ? 0 : -1;
}

int fixture_tear_down(void **state)
{
    struct fixture *fixture = *state;
    ledger_close(fixture->ledger);
    g_autoptr(GDir) folder = g_dir_open(fixture->folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(fixture->folder, name, NULL);
        g_unlink(path);
    }
    g_rmdir(fixture->folder);
    g_free(fixture->folder);
    g_free(fixture->path);
    g_free(fixture);
    return 0;
}

void reopen(struct fixture *fixture)
{
    ledger_close(fixture->ledger);
    fixture->ledger = ledger_open_waiting(fixture->path, false, 0, NULL);
    assert_non_null(fixture->ledger);
}

struct ledger_entry running(uint32_t job_id, time_t start, int64_t seconds)
{
    return (struct ledger_entry){
        .job_id = job_id,
        .start = start,
        .facts = {.user = "alice", .account = "physics", .partition = "cpu", .cpus = 8, .nodes = 1},
        .size = {.nodes = 1, .cpus = 8, .cores = 8},
        .price = {.per_hour = {{8, 0}}},
        .seconds = seconds,
        .until = start + seconds,
    };
}

struct ledger_entry ended(uint32_t job_id, time_t start, int64_t seconds)
{
    struct ledger_entry entry = running(job_id, start, seconds);
    entry.ended = true;
    return entry;
}

bool try_write(struct ledger *ledger, struct ledger_entry entry, int64_t *added, GError **error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    g_ptr_array_add(entries, &entry);
    return ledger_write(ledger, entries, added, error);
}

int64_t write_one(struct ledger *ledger, struct ledger_entry entry)
{
    int64_t added;
    g_autoptr(GError) error = NULL;
    if (!try_write(ledger, entry, &added, &error))
        fail_msg("%s", error->message);
    return added;
}

void write_many(struct ledger *ledger, uint32_t first_id, int count)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < count; i++) {
        struct ledger_entry *entry = g_new(struct ledger_entry, 1);
        *entry = ended(first_id + (uint32_t)i, JANUARY + i, HOUR);
        g_ptr_array_add(entries, entry);
    }
    assert_true(ledger_write(ledger, entries, NULL, NULL));
}

struct ledger_total total_of(struct ledger *ledger, const char *when, struct period period)
{
    g_autofree char *text = g_strdup_printf("{\"version\": 1, \"rates\": [{\"factor\": 1%s%s}]}",
                                            when ? ", \"when\": " : "", when ? when : "");
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    struct policy *policy = policy_parse("test", text, strlen(text), errors);
    if (!policy)
        fail_msg("%s", (char *)errors->pdata[0]);
    const struct rate *rate = policy ? policy->rates->pdata[0] : NULL;

    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) totals =
        rate ? ledger_totals(ledger, &rate->selector, period, &error) : NULL;
    if (error)
        fail_msg("%s", error->message);
    struct ledger_total sum = {0};
    for (guint i = 0; totals && i < totals->len; i++) {
        const struct ledger_total *total = totals->pdata[i];
        for (int c = 0; c < UNITS_MAX; c++)
            sum.seconds.of[c] += total->seconds.of[c];
        sum.jobs += total->jobs;
    }
    policy_unref(policy);
    return sum;
}

double core_hours(struct ledger *ledger, struct period period)
{
    return total_of(ledger, NULL, period).seconds.of[UNIT_CORE_HOURS] / 3600;
}

static int keep_first(void *value, int count, char **values, G_GNUC_UNUSED char **names)
{
    *(int64_t *)value = count && values[0] ? g_ascii_strtoll(values[0], NULL, 10) : 0;
    return 0;
}

int64_t sql(const char *path, const char *script)
{
    sqlite3 *db;
    int64_t value = 0;
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    if (sqlite3_exec(db, script, keep_first, &value, NULL) != SQLITE_OK)
        fail_msg("%s", sqlite3_errmsg(db));
    sqlite3_close(db);
    return value;
}

GBytes *contents(const char *path)
{
    char *data;
    size_t size;
    assert_true(g_file_get_contents(path, &data, &size, NULL));
    return g_bytes_new_take(data, size);
}

void assert_contents(const char *path, GBytes *expected)
{
    g_autoptr(GBytes) now = contents(path);
    assert_true(g_bytes_equal(now, expected));
}

const struct units with_su = {.count = 3,
                              .of = {{.key = "core_hours"}, {.key = "gpu_hours"}, {.key = "su"}}};

struct ledger_entry in_su(struct ledger_entry entry, double per_hour, int32_t minimum)
{
    entry.units = &with_su;
    entry.price.per_hour.of[SU] = per_hour;
    entry.price.minimum[SU] = minimum;
    return entry;
}

struct ledger_total total_of_account(struct ledger *ledger, const char *account,
                                     struct period period)
{
    static const struct selector all = {.key = ""};
    g_autoptr(GPtrArray) totals = ledger_totals(ledger, &all, period, NULL);
    assert_non_null(totals);
    struct ledger_total sum = {0};
    for (guint i = 0; i < totals->len; i++) {
        const struct ledger_total *total = totals->pdata[i];
        if (!strcmp(total->account, account)) {
            amounts_add(&sum.seconds, &total->seconds, 1);
            sum.jobs += total->jobs;
        }
    }
    return sum;
}

double hours_of(struct ledger *ledger, const char *account, int unit, struct period period)
{
    return total_of_account(ledger, account, period).seconds.of[unit] / 3600;
}

static void describe_correction(const struct ledger_correction *correction, void *list)
{
    g_string_append_printf(list, "%s by %s (%s) of '%s' in %s", span_kind_names[correction->kind],
                           correction->by, correction->reason, correction->jobs,
                           correction->account);
    if (correction->to)
        g_string_append_printf(list, " to %s", correction->to);
    if (correction->id)
        g_string_append_printf(list, " as %s", correction->id);
    g_string_append_printf(list, ": %d runs, %g core-hours, %g SU\n", (int)correction->runs,
                           correction->hours.of[UNIT_CORE_HOURS], correction->hours.of[SU]);
}

void assert_corrections(struct ledger *ledger, struct period period, const char *expected)
{
    g_autoptr(GString) list = g_string_new(NULL);
    assert_true(ledger_corrections(ledger, period, describe_correction, list, NULL));
    assert_string_equal(list->str, expected);
}

void load_dump(struct fixture *fixture, const char *name)
{
    const char *top = g_getenv("srcdir");
    g_autofree char *source = g_build_filename(top ? top : ".", "test/unit", name, NULL);
    g_autofree char *script = NULL;
    assert_true(g_file_get_contents(source, &script, NULL, NULL));
    g_unlink(fixture->path);
    sql(fixture->path, script);
    reopen(fixture);
}
