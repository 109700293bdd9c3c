/* Starts and stops the background threads as Slurm loads and unloads the plugins. Slurm calls all
 * of this from one thread at a time. */
#include "plugins/controller/names.h"
#include "plugins/controller/query/clerk.h"
#include "plugins/controller/reload.h"
#include "plugins/controller/report.h"
#include "plugins/controller/scribe.h"
#include "plugins/controller/state.h"
#include "plugins/controller/sweep.h"

static bool attached[SITEPOLICY_PARTS];

void sitepolicy_attach(enum sitepolicy_part part)
{
    if (!running_in_slurmctld())
        return;
    attached[part] = true;
    reload_start();
    worker_start(&journal);
}

/* A backup controller loads job_submit at its start, but gets here only when it takes over. */
void sitepolicy_jobs_loaded(void)
{
    if (!running_in_slurmctld() || sweeper.running)
        return;
    state_lock(TASK_UPKEEP, NULL);
    meter_destroy(state.meter);
    state.meter = meter_create(state.site->policy);
    state.primed = state.closing = false;
    state.stir.everyone = true;
    state_leave();
    scribe_prepare();
    worker_start(&scribe);
    worker_start(&sweeper);
    worker_start(&clerk);
}

void sitepolicy_reconfigured(void)
{
    if (!state.site)
        return;
    reload_note_plugins();
    names_refresh();
}

/* Slurm unloads priority before it saves its jobs for the last time, and the gate afterwards. */
static void stop_sweeping(enum sitepolicy_part part)
{
    if (!sweeper.running)
        return;
    worker_stop(&clerk);
    worker_stop(&sweeper);
    if (part == SITEPOLICY_PRIORITY)
        schedule_job_save();
    else if (sweep_left_unsaved() && !slurmctld_config.resume_backup)
        dump_all_job_state();
}

void sitepolicy_detach(enum sitepolicy_part part)
{
    if (!attached[part])
        return;
    attached[part] = false;
    if (part != SITEPOLICY_SUBMIT)
        stop_sweeping(part);
    if (!attached[SITEPOLICY_PRIORITY] && !attached[SITEPOLICY_GATE]) {
        worker_stop(&scribe);
        state_lock(TASK_UPKEEP, NULL);
        g_clear_pointer(&state.meter, meter_destroy);
        state.primed = false;
        state_leave();
    }
    /* From 23.11, a reconfigure ends the process without unloading job_submit. */
    worker_stop(&journal);
    if (attached[SITEPOLICY_SUBMIT] || attached[SITEPOLICY_PRIORITY] || attached[SITEPOLICY_GATE])
        worker_start(&journal);
    else
        reload_stop();
}
