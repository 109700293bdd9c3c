/* One job on its way through the passes: its readings, kept for as long as it does not change. */
#include "lib/rules/judging.h"

struct judging judging_begin(const struct context *context, const struct submission *submission,
                             struct job *job)
{
    static const struct submission plain;
    return (struct judging){
        .context = context,
        .submission = submission ? submission : &plain,
        .job = job,
        .verdict = verdict_create(),
        .placement = job->partition ? PLACED_BY_USER : PLACED_BY_NOBODY,
    };
}

struct verdict *judging_end(struct judging *judging)
{
    g_clear_pointer(&judging->estimates, g_free);
    return judging->verdict;
}

const struct estimate *judging_estimates(struct judging *judging)
{
    /* A job that has no partition yet is read as it asks, so that a rule can route it. */
    static GArray no_groups;
    static const struct partition nowhere = {
        .name = "",
        .groups = &no_groups,
        .default_time = UNSET,
        .max_time = UNSET,
    };
    if (judging->fresh)
        return judging->estimates;
    const struct context *context = judging->context;
    g_autoptr(GPtrArray) partitions = job_partitions(judging->job, context->cluster);
    judging->partitions = MAX(partitions->len, 1);
    judging->estimates = g_renew(struct estimate, judging->estimates, judging->partitions);
    for (guint i = 0; i < judging->partitions; i++)
        context_estimate(context, judging->job, partitions->len ? partitions->pdata[i] : &nowhere,
                         &judging->estimates[i]);
    judging->fresh = true;
    return judging->estimates;
}

void judging_set(struct judging *judging, const struct field_value *value)
{
    field_set(judging->job, value);
    judging->fresh = false;
}

struct finding *judging_fault(struct judging *judging, enum field subject, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    struct finding *fault = verdict_add(judging->verdict, FINDING_FAULT, NULL,
                                        judging->context->policy->audit, "%s", text);
    fault->subject = subject;
    return fault;
}
