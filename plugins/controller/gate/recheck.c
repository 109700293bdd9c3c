/* Checks an updated job again, as it now is. */
#include "plugins/controller/gate/recheck.h"

#include <string.h>

#include "lib/rules/judge.h"
#include "plugins/controller/slurm/notes.h"

/* The note lists each forgiven fault as this, followed by its excess. */
static char *fault_key(const struct finding *fault)
{
    return g_strdup_printf("\n%s\t%s%s=", fault->rule, fault->too_little ? "too little " : "",
                           fault->subject < FIELD_COUNT ? fields[fault->subject].name : "");
}

static bool is_enforced(const struct finding *finding)
{
    return finding->kind == FINDING_FAULT && !finding->audit;
}

bool recheck_is_due(const job_record_t *record)
{
    return note_get(record, NOTE_RECHECK) != NULL;
}

void recheck_order(const struct context *context, job_record_t *record, const struct job *previous)
{
    if (recheck_is_due(record) || !context->policy->rules->len)
        return;
    g_autoptr(job_t) job = job_copy(previous);
    g_autoptr(verdict_t) verdict = judge_by_rules(context, job);
    g_autoptr(GString) forgiven = g_string_new(NULL);
    for (guint i = 0; i < verdict->findings->len; i++) {
        const struct finding *fault = verdict->findings->pdata[i];
        g_autofree char *key = is_enforced(fault) ? fault_key(fault) : NULL;
        char excess[G_ASCII_DTOSTR_BUF_SIZE];
        if (key)
            g_string_append_printf(forgiven, "%s%s", key,
                                   g_ascii_dtostr(excess, sizeof excess, fault->excess));
    }
    note_set(record, NOTE_RECHECK, forgiven->str);
}

void recheck_waive(job_record_t *record)
{
    note_set(record, NOTE_RECHECK, NULL);
}

static bool is_forgiven(const char *forgiven, const struct finding *fault)
{
    g_autofree char *key = fault_key(fault);
    for (const char *at = forgiven; (at = strstr(at, key)); at++)
        if (g_ascii_strtod(at + strlen(key), NULL) >= fault->excess)
            return true;
    return false;
}

char *recheck_run(const struct context *context, job_record_t *record, struct job *job)
{
    const char *forgiven = note_get(record, NOTE_RECHECK);
    if (!forgiven)
        return NULL;
    g_autoptr(verdict_t) verdict = judge_by_rules(context, job);
    for (guint i = 0; i < verdict->findings->len; i++) {
        const struct finding *fault = verdict->findings->pdata[i];
        if (is_enforced(fault) && !is_forgiven(forgiven, fault))
            return g_strdup_printf("%s: Slurm applied only part of an update. %s", fault->rule,
                                   fault->text);
    }
    recheck_waive(record);
    return NULL;
}
