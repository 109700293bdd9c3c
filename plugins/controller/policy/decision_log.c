/* Queues the lines of the decision log, and writes them. */
#include "plugins/controller/policy/decision_log.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "lib/policy/decision_log.h"
#include "plugins/controller/policy/reload.h"
#include "plugins/controller/runtime/state.h"
#include "plugins/controller/slurm/slurm.h"

#define DECISIONS_WAITING_MAX 20000
#define WRITER_REST_MS 2000

static struct {
    /* Guarded by the state. */
    GPtrArray *waiting; /* of json_t */
    int64_t lost;

    /* Only the writer's thread uses this. */
    bool failing; /* the last write failed, and the log has said so */
} lines;

static void queue_decision(json_t *decision)
{
    if (!lines.waiting)
        lines.waiting = g_ptr_array_new();
    if (lines.waiting->len >= DECISIONS_WAITING_MAX) {
        lines.lost++;
        json_decref(decision);
        return;
    }
    g_ptr_array_add(lines.waiting, decision);
    if (lines.waiting->len == 1)
        worker_wake(&decision_log_writer);
}

void decision_log_add(const struct context *context, const struct job *asked, const struct job *job,
                      const struct verdict *verdict)
{
    NEEDS_STATE();
    if (!context->policy->decision_log)
        return;
    json_t *decision = decision_to_json(asked, job, verdict, context->now);
    if (decision)
        queue_decision(decision);
}

void decision_log_add_wait(const struct context *context, const struct job *job, const char *name,
                           const char *reason)
{
    NEEDS_STATE();
    if (context->policy->decision_log)
        queue_decision(wait_to_json(job, name, reason, context->now));
}

int64_t decision_log_lost(void)
{
    NEEDS_STATE();
    return lines.lost;
}

/* The file is opened for each batch, so it can be rotated at any moment. */
static bool append_lines(const char *path, const GPtrArray *batch)
{
    NEEDS_NO_LOCK();
    FILE *file = fopen(path, "ae");
    if (!file)
        return false;
    for (guint i = 0; i < batch->len; i++) {
        json_dumpf(batch->pdata[i], file, JSON_COMPACT);
        fputc('\n', file);
    }
    bool written = !ferror(file);
    return fclose(file) == 0 && written;
}

static int write_decisions(bool last)
{
    (void)last;
    state_lock(TASK_UPKEEP, NULL);
    GPtrArray *batch = g_steal_pointer(&lines.waiting);
    g_autofree char *path = g_strdup(reload_in_force()->site->policy->decision_log);
    state_unlock();
    if (!batch)
        return WRITER_REST_MS;

    bool failed = path && !append_lines(path, batch);
    if (failed && !lines.failing)
        error("sitepolicy: cannot write the decision log %s: %s. Its lines are dropped until "
              "SlurmUser can write there.",
              path, strerror(errno));
    lines.failing = failed;
    state_lock(TASK_UPKEEP, NULL);
    if (failed)
        lines.lost += batch->len;
    state_unlock();
    for (guint i = 0; i < batch->len; i++)
        json_decref(batch->pdata[i]);
    g_ptr_array_unref(batch);
    return WRITER_REST_MS;
}

struct worker decision_log_writer = {.name = "sp-journal", .turn = write_decisions};
