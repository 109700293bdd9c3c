/* GPU types as the cluster spells them, and what a change of GPUs does to an interactive job. */
#include <string.h>

#include "lib/rules/judging.h"

const char *gpus_spelling(const struct setting *setting, const char *type)
{
    const GPtrArray *types = setting->cluster->gpu_types;
    for (guint i = 0; i < types->len; i++)
        if (!strcmp(types->pdata[i], type))
            return types->pdata[i];
    for (guint i = 0; i < types->len; i++)
        if (!g_ascii_strcasecmp(types->pdata[i], type))
            return types->pdata[i];
    const struct gpu_type *entry = policy_gpu_type(setting->policy, type);
    for (guint i = 0; entry && i < types->len; i++)
        if (policy_gpu_type(setting->policy, types->pdata[i]) == entry)
            return types->pdata[i];
    /* Offline, the cluster may be unknown. */
    if (!setting->cluster->kinds->len)
        return entry ? entry->name : type;
    return NULL;
}

struct finding *gpus_refuse_type(struct judging *judging, const char *type)
{
    const GPtrArray *types = judging->setting->cluster->gpu_types;
    if (!types->len)
        return judging_fault(judging, FIELD_GPU_TYPE,
                             "This cluster has no GPU of type %.64s, nor of any other named type. "
                             "Ask for GPUs without a type.",
                             type);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < types->len; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", (const char *)types->pdata[i]);
    return judging_fault(judging, FIELD_GPU_TYPE,
                         "This cluster has no GPU of type %.64s. Choose one of: %s.", type,
                         names->str);
}

static void respell_list(struct judging *judging, struct gpu_list *gpus)
{
    bool audit = judging->setting->policy->audit;
    struct gpu_list respelled;
    respelled.length = 0;
    for (size_t i = 0; i < gpus->length; i++) {
        const char *type = gpus->of[i].type;
        const char *own = *type ? gpus_spelling(judging->setting, type) : type;
        if (own && strcmp(own, type) != 0)
            verdict_add(judging->verdict, FINDING_REWRITE, NULL, audit,
                        "Spelled the GPU type %s as %s.", type, own);
        if (!gpu_list_add(&respelled, own ? own : type, gpus->of[i].count))
            return;
    }
    if (!audit && !gpu_list_equal(gpus, &respelled)) {
        *gpus = respelled;
        judging->fresh = false;
    }
}

void gpus_respell(struct judging *judging)
{
    for (int scope = 0; scope < GPU_SCOPES; scope++)
        respell_list(judging, &judging->job->gpus[scope]);
}

/* Whether a step that asks for `asked` finds it among `given`. */
static bool step_finds(const struct gpu_count *asked, const struct gpu_list *given)
{
    if (!*asked->type)
        return asked->count <= gpu_list_total(given);
    for (size_t i = 0; i < given->length; i++)
        if (!strcmp(given->of[i].type, asked->type))
            return asked->count <= given->of[i].count;
    return false;
}

/* srun, and salloc through its environment, make their steps from what the user typed. A batch
 * job's environment can be mended; theirs cannot. */
void steps_check(struct judging *judging, const struct job *asked)
{
    const struct job *job = judging->job;
    for (int scope = 0; scope < GPU_SCOPES; scope++) {
        if (scope == GPUS_PER_NODE && judging->submission->steps_follow_gres)
            continue;
        for (size_t i = 0; i < asked->gpus[scope].length; i++) {
            if (step_finds(&asked->gpus[scope].of[i], &job->gpus[scope]))
                continue;
            const char *type = job_gpu_type(job);
            const char *typed = asked->gpus[scope].of[i].type;
            if (type && *typed && strcmp(type, typed) != 0)
                judging_fault(judging, FIELD_GPU_TYPE,
                              "srun and salloc need the GPU type exactly as the job gets it. Write "
                              "%s in place of %s.",
                              type, typed);
            else
                judging_fault(judging, FIELD_GPUS,
                              "The site's policy changes this job's GPU count, which srun and "
                              "salloc cannot follow. Remove the GPU request, or use sbatch.");
            return;
        }
    }
}
