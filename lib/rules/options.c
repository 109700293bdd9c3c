/* The submit options --gpu-type, --gpu-mem and --exclusive-node. They are the user's own wish, so
 * they work, and a bad value refuses the job, even under a whole-policy audit. */
#include <string.h>

#include "lib/job/usable.h"
#include "lib/rules/judging.h"

/* No GPU has under 1G, so a smaller number with no unit was probably meant in gigabytes. */
#define BARE_MEGABYTES_MIN 1024

static bool is_given(const char *value)
{
    return value && g_ascii_strcasecmp(value, "any") != 0;
}

static void enforce(struct finding *fault)
{
    fault->audit = false;
}

static void give_type(struct job *job, const char *type)
{
    if (!job_asks_gpus(job))
        field_set(job, &(struct field_value){FIELD_GPUS, NULL, 1});
    field_set(job, &(struct field_value){FIELD_GPU_TYPE, (char *)type, UNSET});
}

static int64_t memory_of(const struct policy *policy, const char *type)
{
    const struct gpu_type *entry = gpu_type_find(policy->gpu_types, type);
    if (!entry)
        return UNSET;
    return entry->memory;
}

/* Whether the job, with GPUs of `type`, could run in a partition that is open to it. */
static bool runs_with(const struct judging *judging, const char *type)
{
    const struct context *context = judging->context;
    struct job probe = *judging->job; /* shares the strings, and changes only the GPUs */
    give_type(&probe, type);
    if (!probe.partition) {
        g_autofree char *options = placement_options(context, &probe);
        return options != NULL;
    }
    g_autoptr(GPtrArray) named = job_partitions(&probe, context->cluster);
    for (guint i = 0; i < named->len; i++)
        if (placement_suits(context, &probe, named->pdata[i]))
            return true;
    return false;
}

static bool takes_one_gpu(const struct judging *judging)
{
    struct job probe = *judging->job;
    give_type(&probe, NULL);
    probe.partition = ""; /* so that it is taken at its word, whatever the nodes */
    struct judging alone = {.context = judging->context, .job = &probe};
    bool one = !probe.exclusive && judging_estimates(&alone)->facts.gpus == 1;
    judging_end(&alone);
    return one;
}

/* The smallest type with enough memory, among those that can run the job if any can. */
static const char *smallest_type(struct judging *judging, int64_t megabytes)
{
    const struct context *context = judging->context;
    const struct policy *policy = context->policy;
    bool slices = takes_one_gpu(judging);
    const char *best = NULL;
    bool best_runs = false;
    int64_t largest = UNSET;
    for (guint i = 0; i < policy->gpu_types->len; i++) {
        const struct gpu_type *entry = policy->gpu_types->pdata[i];
        const char *type = gpus_spelling(context, entry->name);
        if (!type || (!slices && gpu_type_is_slice(policy->gpu_types, type)))
            continue;
        largest = MAX(largest, entry->memory);
        if (entry->memory < megabytes)
            continue;
        bool runs = runs_with(judging, type);
        if (!best || (runs && !best_runs) ||
            (runs == best_runs && entry->memory < memory_of(policy, best))) {
            best = type;
            best_runs = runs;
        }
    }
    if (!best && largest == UNSET)
        enforce(judging_fault(judging, FIELD_GPU_TYPE,
                              "The site's policy does not say how much memory its GPUs have. Use "
                              "--gpu-type in place of --gpu-mem."));
    else if (!best)
        enforce(judging_fault(judging, FIELD_GPU_TYPE,
                              "No GPU here has %s of memory: the most is %s. Lower --gpu-mem.",
                              show_size(megabytes).text, show_size(largest).text));
    return best;
}

/* `type` is the one that the job has named, or NULL. Returns NULL after a fault. */
static const char *type_for_memory(struct judging *judging, const char *type)
{
    const char *text = judging->job->options.gpu_memory;
    int64_t megabytes;
    if (!parse_size(text, &megabytes) || !megabytes) {
        enforce(judging_fault(judging, FIELD_GPU_TYPE,
                              "--gpu-mem=%.64s is not a size. Give one such as --gpu-mem=40G.",
                              text));
        return NULL;
    }
    if (megabytes < BARE_MEGABYTES_MIN && !text[strspn(text, "0123456789")]) {
        enforce(judging_fault(judging, FIELD_GPU_TYPE,
                              "--gpu-mem=%s has no unit, and would mean megabytes. Did you mean "
                              "--gpu-mem=%sG?",
                              text, text));
        return NULL;
    }
    if (!type)
        return smallest_type(judging, megabytes);
    int64_t has = memory_of(judging->context->policy, type);
    if (has == UNSET || has >= megabytes)
        return type;
    enforce(judging_fault(judging, FIELD_GPU_TYPE,
                          "A GPU of type %s has %s of memory, less than --gpu-mem=%s. Leave out "
                          "the type, or --gpu-mem.",
                          type, show_size(has).text, text));
    return NULL;
}

/* A type in the job's own request other than `type`, or NULL. */
static const char *other_type(const struct job *job, const char *type)
{
    for (int scope = 0; scope < GPU_SCOPES; scope++)
        for (size_t i = 0; i < job->gpus[scope].length; i++)
            if (*job->gpus[scope].of[i].type &&
                g_ascii_strcasecmp(job->gpus[scope].of[i].type, type) != 0)
                return job->gpus[scope].of[i].type;
    return NULL;
}

static const char *chosen_type(struct judging *judging)
{
    const struct job *job = judging->job;
    if (job_asks_shares(job)) {
        enforce(
            judging_fault(judging, FIELD_GPU_TYPE,
                          "--gpu-type and --gpu-mem are for whole GPUs and MIG slices, and this "
                          "job asks for a part of a GPU. Write --gres=shard:TYPE:COUNT."));
        return NULL;
    }
    const char *type = job_gpu_type(job);
    if (is_given(job->options.gpu_type)) {
        type = gpus_spelling(judging->context, job->options.gpu_type);
        if (!type) {
            enforce(gpus_refuse_type(judging, job->options.gpu_type));
            return NULL;
        }
    }
    const char *other = NULL;
    if (type)
        other = other_type(job, type);
    if (other) {
        enforce(judging_fault(judging, FIELD_GPU_TYPE,
                              "This job asks for GPUs of type %.64s and of type %s, but --gpu-type "
                              "and --gpu-mem are for one type. Name only one.",
                              type, other));
        return NULL;
    }
    if (is_given(job->options.gpu_memory))
        return type_for_memory(judging, type);
    return type;
}

static void apply_type(struct judging *judging, const char *type)
{
    struct job *job = judging->job;
    if (!job_asks_gpus(job))
        verdict_add(judging->verdict, FINDING_REWRITE, NULL, false, "Added a GPU of type %s%s.",
                    type, job->min_nodes > 1 ? " for each node" : "");
    else if (!job_gpu_type(job))
        verdict_add(judging->verdict, FINDING_REWRITE, NULL, false, "Set the GPU type to %s.",
                    type);
    give_type(job, type);
    if (job->partition)
        return;
    job->partition = placement_options(judging->context, job);
    if (job->partition)
        judging->placement = PLACED_BY_OPTION;
}

void options_apply(struct judging *judging)
{
    struct job *job = judging->job;
    if (job->options.exclusive_node) {
        judging_set(judging, &(struct field_value){FIELD_EXCLUSIVE, NULL, 1});
        judging_set(judging, &(struct field_value){FIELD_ALL_MEMORY, NULL, 1});
        verdict_add(judging->verdict, FINDING_REWRITE, NULL, false,
                    "Gave the job whole nodes, with all their memory.");
    }
    if (!is_given(job->options.gpu_type) && !is_given(job->options.gpu_memory))
        return;
    /* The type and the partitions are chosen among the nodes that the job may get. */
    const struct context *context = judging->context;
    struct context among_usable = *context;
    struct cluster *usable = cluster_usable_by(context->cluster, job);
    if (usable) {
        among_usable.cluster = usable;
        judging->context = &among_usable;
    }
    g_autofree char *type = g_strdup(chosen_type(judging));
    if (type)
        apply_type(judging, type);
    judging->context = context;
    cluster_destroy(usable);
    judging->estimates.fresh = false;
}
