/* One job on its way through the passes: its estimates, kept for as long as it does not change. */
#include "lib/rules/judging.h"

struct judging judging_begin(const struct context *context, const struct submission *submission,
                             struct job *job)
{
    static const struct submission plain;
    if (!submission)
        submission = &plain;
    struct judging judging = {
        .context = context,
        .submission = submission,
        .job = job,
        .verdict = verdict_create(),
        .placement = PLACED_BY_NOBODY,
    };
    if (job->partition)
        judging.placement = PLACED_BY_USER;
    return judging;
}

struct verdict *judging_end(struct judging *judging)
{
    estimates_clear(&judging->estimates);
    return judging->verdict;
}

const struct estimate *judging_estimates(struct judging *judging)
{
    const struct context *context = judging->context;
    estimates_refresh(&judging->estimates, judging->job, context->cluster,
                      context->policy->gpu_types);
    return judging->estimates.of;
}

void judging_set(struct judging *judging, const struct field_value *value)
{
    field_set(judging->job, value);
    judging->estimates.fresh = false;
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
