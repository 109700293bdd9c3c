/* What is kept of verdicts: lines in the log, counts, the decision log, and refused updates. */
#include "plugins/controller/policy/verdict_log.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "lib/policy/decision_log.h"
#include "lib/util/text.h"
#include "plugins/controller/runtime/state.h"

#define REFUSED_UPDATES_KEPT 1024
#define DECISIONS_WAITING_MAX 20000
#define WRITER_REST_MS 2000

struct report_counts report_counts;

static struct refused_update refused_updates[REFUSED_UPDATES_KEPT];
static size_t refused_count;
static GPtrArray *decisions; /* of json_t, waiting for the journal */

static enum outcome outcome_of(const struct finding *finding, bool refused)
{
    switch (finding->kind) {
    case FINDING_FAULT:
        return finding->audit ? OUTCOME_AUDITED : OUTCOME_REFUSED;
    case FINDING_REWRITE:
        if (finding->audit)
            return OUTCOME_AUDITED;
        return refused ? OUTCOMES : OUTCOME_REWRITTEN;
    case FINDING_WARNING:
        return finding->audit ? OUTCOME_AUDITED : OUTCOME_WARNED;
    case FINDING_HOOK_ERROR:
        return OUTCOME_FAILED;
    default:
        return OUTCOMES;
    }
}

static void count(const char *rule, enum outcome outcome)
{
    if (!report_counts.by_rule)
        report_counts.by_rule = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    int64_t *counts = g_hash_table_lookup(report_counts.by_rule, rule);
    if (!counts) {
        counts = g_new0(int64_t, OUTCOMES);
        g_hash_table_insert(report_counts.by_rule, g_strdup(rule), counts);
    }
    counts[outcome]++;
}

static void log_finding(const struct job *job, const struct finding *finding, const char *rule,
                        const char *what)
{
    g_autofree char *whose = job->id ? g_strdup_printf("job %u of %s", job->id, job->user)
                                     : g_strdup_printf("a job of %s", job->user);
    /* Only a traceback has lines of its own. */
    bool failed = finding->kind == FINDING_HOOK_ERROR;
    g_auto(GStrv) lines = g_strsplit(finding->text, "\n", failed ? 0 : 1);
    for (char **line = lines; *line; line++) {
        g_autofree char *raw = g_strdup_printf("%s %s: %s [%s]", what, whose, *line, rule);
        g_autofree char *text = printable(g_strdelimit(raw, "\t", ' '));
        if (failed)
            error("sitepolicy: %s", text);
        else
            info("sitepolicy: %s", text);
    }
}

void report_findings(const struct job *job, const struct verdict *verdict)
{
    bool refused = verdict_refusal(verdict) != NULL;
    for (guint i = 0; i < verdict->findings->len; i++) {
        const struct finding *finding = verdict->findings->pdata[i];
        const char *rule = finding->rule ? finding->rule : "built-in";
        enum outcome outcome = outcome_of(finding, refused);
        if (outcome != OUTCOMES)
            count(rule, outcome);
        if (outcome == OUTCOME_REFUSED)
            log_finding(job, finding, rule, job->id ? "refused an update of" : "refused");
        else if (outcome == OUTCOME_AUDITED)
            log_finding(job, finding, rule, "audit of");
        else if (outcome == OUTCOME_FAILED)
            log_finding(job, finding, rule, "a Lua hook failed on");
        else if (finding->kind == FINDING_LOG)
            log_finding(job, finding, rule, "about");
    }
}

static void keep_refused_update(const struct context *context, const struct job *job,
                                const struct verdict *verdict)
{
    struct refused_update *slot = &refused_updates[refused_count++ % REFUSED_UPDATES_KEPT];
    g_free(slot->text);
    *slot = (struct refused_update){job->id, context->now,
                                    verdict_message(verdict, context->policy, job)};
}

const struct refused_update *report_refused_update(uint32_t job_id)
{
    for (size_t back = 1; back <= MIN(refused_count, REFUSED_UPDATES_KEPT); back++) {
        const struct refused_update *slot =
            &refused_updates[(refused_count - back) % REFUSED_UPDATES_KEPT];
        if (slot->job_id == job_id)
            return slot;
    }
    return NULL;
}

static void queue_decision(json_t *decision)
{
    if (!decisions)
        decisions = g_ptr_array_new();
    if (decisions->len >= DECISIONS_WAITING_MAX) {
        report_counts.decisions_lost++;
        json_decref(decision);
        return;
    }
    g_ptr_array_add(decisions, decision);
    if (decisions->len == 1)
        worker_wake(&decision_log_writer);
}

void state_report(const struct context *context, const struct job *asked, const struct job *job,
                  const struct verdict *verdict)
{
    bool refused = verdict_refusal(verdict) != NULL;
    *(refused ? &report_counts.refused : &report_counts.accepted) += 1;
    report_findings(job, verdict);
    if (job->id && refused)
        keep_refused_update(context, job, verdict);
    else if (job->id)
        state_stir(job->user, NULL);
    json_t *decision = context->policy->decision_log && asked
                           ? decision_to_json(asked, job, verdict, context->now)
                           : NULL;
    if (decision)
        queue_decision(decision);
}

void report_audited_wait(const struct context *context, const struct job *job, const char *name,
                         const char *reason)
{
    if (context->policy->decision_log)
        queue_decision(wait_to_json(job, name, reason, context->now));
}

/* The file is opened for each batch, so it can be rotated at any moment. */
static bool append_lines(const char *path, const GPtrArray *batch)
{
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
    static bool failing;
    (void)last;
    state_lock(TASK_UPKEEP, NULL);
    GPtrArray *batch = g_steal_pointer(&decisions);
    g_autofree char *path = g_strdup(state.site->policy->decision_log);
    state_leave();
    if (!batch)
        return WRITER_REST_MS;

    bool failed = path && !append_lines(path, batch);
    if (failed && !failing)
        error("sitepolicy: cannot write the decision log %s: %s. Its lines are dropped until "
              "SlurmUser can write there.",
              path, strerror(errno));
    failing = failed;
    state_lock(TASK_UPKEEP, NULL);
    report_counts.decisions_lost += failed ? batch->len : 0;
    state_leave();
    for (guint i = 0; i < batch->len; i++)
        json_decref(batch->pdata[i]);
    g_ptr_array_unref(batch);
    return WRITER_REST_MS;
}

struct worker decision_log_writer = {.name = "sp-journal", .turn = write_decisions};
