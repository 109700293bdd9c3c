/* Starts and stops the background threads as Slurm loads and unloads the plugins. Slurm calls all
 * of this from one thread at a time. */
#include "plugins/controller/gate/ledger_writer.h"
#include "plugins/controller/gate/metering.h"
#include "plugins/controller/gate/sweep.h"
#include "plugins/controller/notice/notifier.h"
#include "plugins/controller/policy/decision_log.h"
#include "plugins/controller/policy/reload.h"
#include "plugins/controller/policy/tree_wait.h"
#include "plugins/controller/query/server.h"
#include "plugins/controller/runtime/names.h"
#include "plugins/controller/runtime/state.h"
#include "plugins/controller/slurm/slurm.h"

/* No lock guards this, as Slurm loads and unloads plugins from one thread at a time. */
static struct {
    bool attached[SITEPOLICY_PARTS];
    bool metering;
    bool gate_left_primary; /* it was unloaded, and not to hand over to another controller */
} lifecycle;

void sitepolicy_attach(enum sitepolicy_part part)
{
    if (!running_in_slurmctld() || !layout_fits_controller())
        return;
    lifecycle.attached[part] = true;
    reload_start();
    if (part == SITEPOLICY_SUBMIT)
        reload_note_submit(true);
    worker_start(&decision_log_writer);
}

/* A backup controller loads job_submit at its start, but gets here only when it takes over. */
void sitepolicy_jobs_loaded(void)
{
    if (!running_in_slurmctld() || lifecycle.metering)
        return;
    if (layout_refused()) {
        worker_start(&query_server); /* to say so */
        return;
    }
    lifecycle.metering = true;
    tree_wait_at_start();
    state_lock(TASK_UPKEEP, NULL);
    metering_start(reload_in_force()->site->policy);
    sweep_prepare();
    state_unlock();
    ledger_writer_prepare();
    worker_start(&ledger_writer);
    worker_start(&sweeper);
    worker_start(&notifier);
    worker_start(&query_server);
}

/* From 23.11, when a reconfigure fails, the old process loads its plugins again. It keeps its jobs,
 * and so does not tell the gate that they are loaded. */
void sitepolicy_gate_reloaded(void)
{
    if (!SLURM_SINCE(23, 11) || !lifecycle.gate_left_primary)
        return;
    sitepolicy_attach(SITEPOLICY_GATE);
    sitepolicy_jobs_loaded();
}

void sitepolicy_reconfigured(void)
{
    if (running_in_slurmctld())
        names_refresh();
}

/* Slurm unloads priority before it saves its jobs for the last time, and the gate afterwards. */
static void stop_sweeping(enum sitepolicy_part part)
{
    if (!sweeper.running)
        return;
    worker_stop(&query_server);
    worker_stop(&sweeper);
    if (part == SITEPOLICY_PRIORITY)
        schedule_job_save();
    else if (sweep_left_unsaved() && !slurmctld_config.resume_backup)
        dump_all_job_state();
}

static void stop_metering(void)
{
    lifecycle.metering = false;
    worker_stop(&notifier);
    worker_stop(&ledger_writer);
    state_lock(TASK_UPKEEP, NULL);
    metering_stop(ledger_writer.running || sweeper.running || query_server.running ||
                  notifier.running);
    state_unlock();
}

void sitepolicy_detach(enum sitepolicy_part part)
{
    if (!lifecycle.attached[part])
        return;
    lifecycle.attached[part] = false;
    if (part != SITEPOLICY_SUBMIT) {
        stop_sweeping(part);
        lifecycle.gate_left_primary = part == SITEPOLICY_GATE && !slurmctld_config.resume_backup;
        if (!lifecycle.attached[SITEPOLICY_GATE])
            stop_metering();
    }
    /* From 23.11, a reconfigure ends the process without unloading job_submit. */
    worker_stop(&decision_log_writer);
    if (lifecycle.attached[SITEPOLICY_SUBMIT] || lifecycle.attached[SITEPOLICY_PRIORITY] ||
        lifecycle.attached[SITEPOLICY_GATE])
        worker_start(&decision_log_writer);
    else
        reload_stop();
    if (part == SITEPOLICY_SUBMIT)
        reload_note_submit(false);
}
