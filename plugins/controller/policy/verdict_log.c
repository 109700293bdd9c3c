/* What is kept of verdicts: lines in the log, counts, and refused updates. */
#include "plugins/controller/policy/verdict_log.h"

#include "lib/util/text.h"
#include "plugins/controller/policy/decision_log.h"
#include "plugins/controller/runtime/invalidate.h"
#include "plugins/controller/runtime/lock_check.h"
#include "plugins/controller/slurm/slurm.h"

#define REFUSED_UPDATES_KEPT 1024

/* Guarded by the state. */
static struct {
    struct verdict_counts counts;
    struct refused_update refused_updates[REFUSED_UPDATES_KEPT];
    size_t refused_count;
} kept;

const struct verdict_counts *verdict_log_counts(void)
{
    NEEDS_STATE();
    return &kept.counts;
}

/* OUTCOMES for a finding that is not counted. */
static enum outcome outcome_of(const struct finding *finding, bool refused)
{
    if (finding->kind == FINDING_HOOK_ERROR)
        return OUTCOME_FAILED;
    bool acts = finding->kind == FINDING_FAULT || finding->kind == FINDING_REWRITE ||
                finding->kind == FINDING_WARNING;
    if (!acts)
        return OUTCOMES;
    if (finding->audit)
        return OUTCOME_AUDITED;
    if (finding->kind == FINDING_FAULT)
        return OUTCOME_REFUSED;
    if (finding->kind == FINDING_WARNING)
        return OUTCOME_WARNED;
    if (refused)
        return OUTCOMES;
    return OUTCOME_REWRITTEN;
}

static void count(const char *rule, enum outcome outcome)
{
    if (!kept.counts.by_rule)
        kept.counts.by_rule = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    int64_t *counts = g_hash_table_lookup(kept.counts.by_rule, rule);
    if (!counts) {
        counts = g_new0(int64_t, OUTCOMES);
        g_hash_table_insert(kept.counts.by_rule, g_strdup(rule), counts);
    }
    counts[outcome]++;
}

static void log_line(const struct job *job, const char *what, const char *line, const char *rule,
                     bool is_error)
{
    char whose[sizeof "job 4294967295"] = "a job";
    if (job->id)
        g_snprintf(whose, sizeof whose, "job %u", job->id);
    g_autofree char *raw = g_strconcat("sitepolicy: ", what, " ", whose, " of ", job->user, ": ",
                                       line, " [", rule, "]", NULL);
    g_autofree char *text = printable(g_strdelimit(raw, "\t", ' '));
    if (is_error)
        error("%s", text);
    else
        info("%s", text);
}

static void log_finding(const struct job *job, const struct finding *finding, const char *rule,
                        const char *what)
{
    if (finding->kind != FINDING_HOOK_ERROR) {
        if (*finding->text)
            log_line(job, what, finding->text, rule, false);
        return;
    }
    /* A traceback has lines of its own. */
    g_auto(GStrv) lines = g_strsplit(finding->text, "\n", 0);
    for (char **line = lines; *line; line++)
        log_line(job, what, *line, rule, true);
}

void verdict_log_findings(const struct job *job, const struct verdict *verdict)
{
    NEEDS_STATE();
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
    struct refused_update *slot =
        &kept.refused_updates[kept.refused_count++ % REFUSED_UPDATES_KEPT];
    g_free(slot->text);
    *slot = (struct refused_update){job->id, context->now,
                                    verdict_message(verdict, context->policy, job)};
}

const struct refused_update *verdict_log_refused_update(uint32_t job_id)
{
    NEEDS_STATE();
    for (size_t back = 1; back <= MIN(kept.refused_count, REFUSED_UPDATES_KEPT); back++) {
        const struct refused_update *slot =
            &kept.refused_updates[(kept.refused_count - back) % REFUSED_UPDATES_KEPT];
        if (slot->job_id == job_id)
            return slot;
    }
    return NULL;
}

void verdict_log_request(const struct context *context, const struct job *asked,
                         const struct job *job, const struct verdict *verdict)
{
    NEEDS_STATE();
    bool refused = verdict_refusal(verdict) != NULL;
    if (refused)
        kept.counts.refused++;
    else
        kept.counts.accepted++;
    verdict_log_findings(job, verdict);
    if (job->id && refused)
        keep_refused_update(context, job, verdict);
    else if (job->id)
        invalidate((struct state_change){.kind = CHANGE_OWNER, .user = job->user});
    if (asked)
        decision_log_add(context, asked, job, verdict);
}
