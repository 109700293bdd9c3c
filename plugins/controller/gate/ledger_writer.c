/* The thread that keeps the ledger and the usage totals in step. */
#include "plugins/controller/gate/ledger_writer.h"

#include "lib/accounting/books.h"
#include "plugins/controller/gate/metering.h"
#include "plugins/controller/gate/sweep.h"
#include "plugins/controller/runtime/invalidate.h"
#include "plugins/controller/runtime/state.h"
#include "plugins/controller/slurm/slurm.h"

#define REST_MS 500
#define BATCH_MS 50 /* between writes, however many jobs end */
#define LAST_TRIES 5
/* The totals are read again this often, which leaves the next start little to add up. */
#define REREAD_US G_TIME_SPAN_HOUR
/* However often the ledger changes, reading it takes only a part of the thread's time. */
#define PAUSE_PER_READ 3
#define PAUSE_US_MAX (2 * G_TIME_SPAN_SECOND)

/* Running jobs are written every so often: less often, the more there are. */
#define CUT_US_MIN (2 * G_TIME_SPAN_SECOND)
#define CUT_US_MAX (60 * G_TIME_SPAN_SECOND)
#define CUT_US_PER_RUN (2 * G_TIME_SPAN_MILLISECOND)

static struct {
    /* Set by the first ledger_writer_prepare, and never changed. */
    char *path;

    /* Guarded by the state. */
    struct ledger_status status;

    /* Only the writer's thread uses these. */
    struct ledger *ledger;
    bool unusable; /* it is damaged or newer, so an admin may move it away to start afresh */
    bool settled;  /* the runs that Slurm has forgotten are ended */
    bool stale;    /* the usage totals should be read again */
    bool behind;   /* the last write failed */
    gint64 cut_at, read_at; /* when runs were last cut, and the totals last read */
    gint64 read_took;
    struct policy *recorded;    /* the policy whose figures the ledger has; or NULL */
    struct period recorded_for; /* until another period or award begins or ends */
    int64_t dropped;            /* the meter's count of dropped entries, at the last report */
    bool dropping; /* the log has said that entries are dropped, during the present fault */
} writer;

const struct ledger_status *ledger_writer_status(void)
{
    NEEDS_STATE();
    return &writer.status;
}

void ledger_writer_prepare(void)
{
    if (!writer.path)
        writer.path = g_build_filename(slurm_conf.state_save_location, LEDGER_FILE, NULL);
}

const char *ledger_writer_path(void)
{
    return writer.path;
}

static bool open_ledger(GError **failure)
{
    if (writer.ledger)
        return true;
    bool existed = g_file_test(writer.path, G_FILE_TEST_EXISTS);
    writer.ledger = ledger_open(writer.path, true, failure);
    if (writer.ledger && !existed)
        info("sitepolicy: ledger: there was none, so a new one is started at %s", writer.path);
    writer.stale = true;
    writer.unusable = false;
    writer.settled = false;
    g_clear_pointer(&writer.recorded, policy_unref);
    return writer.ledger != NULL;
}

static bool write_segments(bool last, GError **failure)
{
    gint64 now = g_get_monotonic_time();
    state_lock(TASK_UPKEEP, NULL);
    gint64 pause = g_hash_table_size(metering_meter()->runs) * CUT_US_PER_RUN;
    if (last || (!writer.behind && now - writer.cut_at > CLAMP(pause, CUT_US_MIN, CUT_US_MAX))) {
        meter_cut(metering_meter());
        writer.cut_at = now;
    }
    GPtrArray *batch = meter_take(metering_meter());
    state_unlock();

    writer.behind = batch->len && !segments_write(batch, writer.ledger, &writer.stale, failure);
    state_lock(TASK_UPKEEP, NULL);
    if (writer.behind)
        meter_put_back(metering_meter(), g_steal_pointer(&batch));
    else if (batch->len)
        writer.status.written = time(NULL);
    state_unlock();
    g_clear_pointer(&batch, g_ptr_array_unref);

    if (!writer.behind && !writer.settled)
        writer.settled = ledger_end_forgotten(writer.ledger, failure);
    return !writer.behind && writer.settled;
}

static bool notice_changes(GError **failure)
{
    bool changed = false;
    if (!ledger_changed(writer.ledger, &changed, failure))
        return false;
    /* A backup that was put in its place has runs open that have since ended, and older figures. */
    if (changed) {
        writer.settled = false;
        g_clear_pointer(&writer.recorded, policy_unref);
    }
    if (changed || g_get_monotonic_time() - writer.read_at > REREAD_US)
        writer.stale = true;
    return true;
}

static void record_figures(GError **failure)
{
    state_lock(TASK_UPKEEP, NULL);
    struct policy *policy = policy_ref(metering_meter()->totals->policy);
    state_unlock();
    time_t now = time(NULL);
    bool turned = !period_holds(writer.recorded_for, now);
    /* An award that has begun may free jobs, and one that has ended now has recorded figures. */
    if (turned && writer.recorded)
        writer.stale = true;
    if (turned || policy != writer.recorded) {
        g_clear_pointer(&writer.recorded, policy_unref);
        writer.recorded_for.start = now;
        if (books_record_figures(writer.ledger, policy, now, &writer.recorded_for.end, failure))
            writer.recorded = policy_ref(policy);
    }
    policy_unref(policy);
}

static bool load_tables(const struct policy *policy, GPtrArray *tables, GError **failure)
{
    struct grants *grants = grants_read(writer.ledger, &policy->units, failure);
    if (!grants)
        return false;
    for (guint i = 0; i < tables->len; i++) {
        if (!usage_table_load(tables->pdata[i], writer.ledger, grants, time(NULL), TABLE_PERIODS,
                              failure)) {
            grants_destroy(grants);
            return false;
        }
    }
    state_lock(TASK_UPKEEP, NULL);
    struct meter *meter = metering_meter();
    meter_install(meter, tables);
    /* A policy with other units has dropped all the tables, so the grants are read again too. */
    if (units_alike(&policy->units, &meter->totals->policy->units))
        usage_totals_set_grants(meter->totals, g_steal_pointer(&grants));
    invalidate((struct state_change){.kind = CHANGE_EVERYONE});
    state_unlock();
    g_clear_pointer(&grants, grants_destroy);
    return true;
}

/* While writes fail, reads only the tables that are missing, so as not to start afresh at each try.
 */
static void read_totals(bool written, GError **failure)
{
    gint64 began = g_get_monotonic_time();
    gint64 pause = MIN(writer.read_took * PAUSE_PER_READ, PAUSE_US_MAX);
    bool all = writer.stale && written && began - writer.read_at >= pause;
    state_lock(TASK_UPKEEP, NULL);
    struct policy *policy = policy_ref(metering_meter()->totals->policy);
    g_autoptr(GPtrArray) tables = usage_totals_wanted(metering_meter()->totals, time(NULL), all);
    state_unlock();
    if (tables->len && load_tables(policy, tables, failure)) {
        if (all)
            writer.stale = false;
        writer.read_at = g_get_monotonic_time();
        writer.read_took = writer.read_at - began;
        worker_wake(&sweeper);
    }
    policy_unref(policy);
}

static bool failed_with(const GError *failure, int code)
{
    return failure && failure->code == code;
}

static void report(const GError *failure)
{
    const char *fault = NULL;
    if (failure)
        fault = failure->message;
    state_lock(TASK_UPKEEP, NULL);
    bool changed = g_strcmp0(writer.status.fault, fault) != 0;
    g_free(writer.status.fault);
    writer.status.fault = g_strdup(fault);
    int64_t dropped = metering_meter()->dropped;
    state_unlock();

    const char *advice = "";
    if (failed_with(failure, LEDGER_ERROR_MISSING))
        advice = " Put it back, or restart slurmctld to start a new one.";
    if (changed && fault)
        error("sitepolicy: ledger: %s%s Usage is kept in memory, and written when that is fixed.",
              fault, advice);
    else if (changed)
        info("sitepolicy: ledger: in order again, and up to date");
    bool dropping = dropped > writer.dropped;
    if (dropping && !writer.dropping)
        error("sitepolicy: ledger: too much usage is waiting to be written, so runs are left out "
              "from now on. Once it is fixed, add them with `sitepolicy import`.");
    writer.dropped = dropped;
    writer.dropping = failure && (writer.dropping || dropping);
}

static bool write_and_read(bool last)
{
    NEEDS_NO_LOCK();
    g_autoptr(GError) failure = NULL;
    bool written = open_ledger(&failure) && write_segments(last, &failure);
    /* Only the first failure is reported. */
    if (writer.ledger && !last && notice_changes(failure ? NULL : &failure)) {
        if (written)
            record_figures(&failure);
        read_totals(written, failure ? NULL : &failure);
    }

    /* The handle is kept, as it remembers damage that opening the file again would not find. A new
     * ledger is started only in place of an unusable one: a good one that goes missing is a loss,
     * which the admin must hear of. */
    if (failed_with(failure, LEDGER_ERROR_MISSING) && writer.unusable) {
        g_clear_pointer(&writer.ledger, ledger_close);
        writer.unusable = false;
        return false;
    }
    writer.unusable =
        failed_with(failure, LEDGER_ERROR_DAMAGED) || failed_with(failure, LEDGER_ERROR_NEWER);
    report(failure);
    return written;
}

static int take_turn(bool last)
{
    state_lock(TASK_UPKEEP, NULL);
    bool recovered = metering_has_recovered();
    state_unlock();
    if (!recovered)
        return REST_MS;
    if (!last) {
        write_and_read(false);
        rest(BATCH_MS);
        return REST_MS;
    }
    bool written = write_and_read(true);
    for (int tries = 1; !written && tries < LAST_TRIES; tries++) {
        rest(BATCH_MS);
        written = write_and_read(true);
    }
    g_clear_pointer(&writer.ledger, ledger_close);
    g_clear_pointer(&writer.recorded, policy_unref);
    if (!written)
        error("sitepolicy: ledger: stopping with usage unwritten. The next start recovers the runs "
              "that Slurm still has; add any others with `sitepolicy import`.");
    return 0;
}

struct worker ledger_writer = {.name = "sp-ledger", .turn = take_turn};
