/* GPU types as the cluster spells them. */
#include <string.h>

#include "lib/rules/judging.h"
#include "lib/util/text.h"

const char *gpus_spelling(const struct context *context, const char *type)
{
    const GPtrArray *types = context->cluster->gpu_types;
    for (guint i = 0; i < types->len; i++)
        if (!strcmp(types->pdata[i], type))
            return types->pdata[i];
    for (guint i = 0; i < types->len; i++)
        if (!g_ascii_strcasecmp(types->pdata[i], type))
            return types->pdata[i];
    const struct gpu_type *entry = gpu_type_find(context->policy->gpu_types, type);
    for (guint i = 0; entry && i < types->len; i++)
        if (gpu_type_find(context->policy->gpu_types, types->pdata[i]) == entry)
            return types->pdata[i];
    /* Offline, the cluster may be unknown. It then has no nodes, and any type passes. */
    if (context->cluster->kinds->len)
        return NULL;
    if (entry)
        return entry->name;
    return type;
}

struct finding *gpus_refuse_type(struct judging *judging, const char *type)
{
    const GPtrArray *types = judging->context->cluster->gpu_types;
    if (!types->len)
        return judging_fault(judging, FIELD_GPU_TYPE,
                             "This cluster has no GPU of type %.64s, nor of any other named type. "
                             "Ask for GPUs without a type.",
                             type);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < types->len; i++)
        append_separated(names, ", ", types->pdata[i]);
    return judging_fault(judging, FIELD_GPU_TYPE,
                         "This cluster has no GPU of type %.64s. Choose one of: %s.", type,
                         names->str);
}

static void respell_list(struct judging *judging, struct gpu_list *gpus)
{
    bool audit = judging->context->policy->audit;
    struct gpu_list respelled;
    respelled.length = 0;
    for (size_t i = 0; i < gpus->length; i++) {
        const char *type = gpus->of[i].type;
        const char *own = NULL;
        if (*type)
            own = gpus_spelling(judging->context, type);
        if (!own)
            own = type;
        else if (strcmp(own, type) != 0)
            verdict_add(judging->verdict, FINDING_REWRITE, NULL, audit,
                        "Spelled the GPU type %s as %s.", type, own);
        if (!gpu_list_add(&respelled, own, gpus->of[i].count))
            return;
    }
    if (!audit && !gpu_list_equal(gpus, &respelled)) {
        *gpus = respelled;
        judging->estimates.fresh = false;
    }
}

void gpus_respell(struct judging *judging)
{
    for (int scope = 0; scope < GPU_SCOPES; scope++)
        respell_list(judging, &judging->job->gpus[scope]);
}
