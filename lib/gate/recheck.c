/* Checks an updated job again, as it now is. */
#include "lib/gate/recheck.h"

#include <string.h>

#include "lib/policy/rule_check.h"

/* The text lists each forgiven fault as this, followed by its excess. */
static char *fault_key(const struct finding *fault)
{
    const char *subject = "";
    if (fault->subject < FIELD_COUNT)
        subject = fields[fault->subject].name;
    return g_strdup_printf("\n%s\t%s%s=", fault->rule, fault->too_little ? "too little " : "",
                           subject);
}

static bool is_enforced(const struct finding *finding)
{
    return finding->kind == FINDING_FAULT && !finding->audit;
}

static struct verdict *check_in_each_partition(const struct context *context, const struct job *job)
{
    struct verdict *verdict = verdict_create();
    g_autoptr(GPtrArray) partitions = job_partitions(job, context->cluster);
    for (guint i = 0; i < partitions->len; i++) {
        struct estimate estimate;
        context_estimate(context, job, partitions->pdata[i], &estimate);
        rules_check(context->policy, &estimate, verdict);
    }
    return verdict;
}

char *recheck_forgive(const struct context *context, const struct job *previous)
{
    if (!context->policy->rules->len)
        return NULL;
    g_autoptr(verdict_t) verdict = check_in_each_partition(context, previous);
    GString *forgiven = g_string_new(NULL);
    for (guint i = 0; i < verdict->findings->len; i++) {
        const struct finding *fault = verdict->findings->pdata[i];
        if (!is_enforced(fault))
            continue;
        g_autofree char *key = fault_key(fault);
        char excess[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append_printf(forgiven, "%s%s", key,
                               g_ascii_dtostr(excess, sizeof excess, fault->excess));
    }
    return g_string_free(forgiven, FALSE);
}

static bool is_forgiven(const char *forgiven, const struct finding *fault)
{
    g_autofree char *key = fault_key(fault);
    for (const char *at = forgiven; (at = strstr(at, key)); at++)
        if (g_ascii_strtod(at + strlen(key), NULL) >= fault->excess)
            return true;
    return false;
}

struct verdict *recheck_job(const struct context *context, const struct job *job,
                            const char *forgiven)
{
    struct verdict *verdict = check_in_each_partition(context, job);
    for (guint i = verdict->findings->len; i-- > 0;) {
        const struct finding *fault = verdict->findings->pdata[i];
        if (is_enforced(fault) && is_forgiven(forgiven, fault))
            g_ptr_array_remove_index(verdict->findings, i);
    }
    return verdict;
}
