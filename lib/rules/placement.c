/* Where a job can run: refuses one that never could, and names the partitions that would do. */
#include <inttypes.h>

#include "lib/rules/judging.h"
#include "lib/util/suggest.h"
#include "lib/util/text.h"

static bool is_whole_gpu_work(const struct estimate *estimate)
{
    return !job_gpu_type(estimate->job) && estimate->facts.gpus > 1;
}

bool placement_suits(const struct context *context, const struct job *job,
                     const struct partition *partition)
{
    struct estimate estimate;
    context_estimate(context, job, partition, &estimate);
    int64_t time = job->time;
    if (job->time_min != UNSET)
        time = job->time_min;
    return partition->nodes && !estimate.misfit.what &&
           (partition->max_time == UNSET || time == UNLIMITED || time <= partition->max_time) &&
           (partition->max_nodes == UNSET || estimate.least.nodes <= partition->max_nodes) &&
           !(estimate.facts.mig && is_whole_gpu_work(&estimate));
}

char *placement_options(const struct context *context, const struct job *job)
{
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < context->cluster->partitions->len; i++) {
        const struct partition *partition = context->cluster->partitions->pdata[i];
        if (!partition->hidden && placement_suits(context, job, partition))
            append_separated(names, ",", partition->name);
    }
    return g_string_free(names, !names->len);
}

static bool check_names(struct judging *judging)
{
    const struct cluster *cluster = judging->context->cluster;
    const char *list = judging->job->partition;
    if (!list && !cluster->default_partition) {
        judging_fault(judging, FIELD_PARTITION,
                      "This job names no partition, and there is no default. Add --partition.");
        return false;
    }
    /* Slurm itself refuses a list of which only some names are wrong. */
    if (!list || *judging_estimates(judging)->partition->name)
        return true;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < cluster->partitions->len; i++) {
        const struct partition *partition = cluster->partitions->pdata[i];
        if (!partition->hidden)
            g_ptr_array_add(names, partition->name);
    }
    g_ptr_array_add(names, NULL);
    const char *nearest = similar_name(list, (const char *const *)names->pdata);
    if (nearest)
        judging_fault(judging, FIELD_PARTITION, "There is no partition %.64s. Did you mean %s?",
                      list, nearest);
    else
        judging_fault(judging, FIELD_PARTITION, "There is no partition %.64s.", list);
    return false;
}

static bool check_types(struct judging *judging)
{
    const struct job *job = judging->job;
    for (int scope = 0; scope < GPU_SCOPES; scope++) {
        for (size_t i = 0; i < job->gpus[scope].length; i++) {
            const char *type = job->gpus[scope].of[i].type;
            if (*type && !gpus_spelling(judging->context, type)) {
                gpus_refuse_type(judging, type);
                return false;
            }
        }
    }
    return true;
}

/* "2 CPUs", or with a `type` that is not "", "2 a100 GPUs". */
static char *show_count(int64_t count, const char *type, const char *noun)
{
    const char *ending = plural((double)count);
    if (*type)
        return g_strdup_printf("%" PRId64 " %s %s%s", count, type, noun, ending);
    return g_strdup_printf("%" PRId64 " %s%s", count, noun, ending);
}

static char *show_amount(const struct misfit *misfit, int64_t amount)
{
    switch (misfit->what) {
    case MISFIT_GPUS:
        return show_count(amount, misfit->gpu_type, "GPU");
    case MISFIT_SHARDS:
        return show_count(amount, misfit->gpu_type, "GPU shard");
    case MISFIT_MPS:
        return show_count(amount, misfit->gpu_type, "MPS share");
    case MISFIT_CPUS:
        return show_count(amount, "", "CPU");
    case MISFIT_MEMORY:
        return g_strdup_printf("%s of memory", show_size(amount).text);
    case MISFIT_NODES:
    case MISFIT_NONE:
        break;
    }
    return show_count(amount, "", "node");
}

static char *describe_misfit(const struct estimate *estimate)
{
    const struct misfit *misfit = &estimate->misfit;
    const char *name = estimate->partition->name;
    g_autofree char *needed = show_amount(misfit, misfit->needed);
    struct shown offered = show_number((double)misfit->offered);
    if (misfit->what == MISFIT_MEMORY)
        offered = show_size(misfit->offered);
    if (!misfit->offered)
        return g_strdup_printf("This job needs %s, and partition %s has none.", needed, name);
    if (misfit->per_node)
        return g_strdup_printf("This job needs %s on a node, and the most in partition %s is %s.",
                               needed, name, offered.text);
    if (misfit->what == MISFIT_NODES && misfit->offered == estimate->job->max_nodes)
        return g_strdup_printf("This job needs %s of partition %s, and --nodes allows it %s.",
                               needed, name, offered.text);
    return g_strdup_printf("This job needs %s, and partition %s has %s that it can use.", needed,
                           name, offered.text);
}

static char *advise(const struct judging *judging, const struct estimate *estimate)
{
    const struct context *context = judging->context;
    if (judging->route)
        return g_strdup_printf("Use --partition=%s.", judging->route->route);
    g_autofree char *options = placement_options(context, judging->job);
    if (!options && estimate->misfit.what == MISFIT_NODES &&
        estimate->misfit.offered == estimate->job->max_nodes)
        return g_strdup("Raise --nodes, or ask for less.");
    if (!options)
        return g_strdup("No partition can run it: ask for less.");
    g_auto(GStrv) names = g_strsplit(options, ",", -1);
    g_autofree char *choice = g_strjoinv(" or ", names);
    return g_strdup_printf("Use --partition=%s.", choice);
}

/* A job with several partitions can run if any one of them can run it. */
static void check_fit(struct judging *judging)
{
    static const enum field subjects[] = {
        [MISFIT_GPUS] = FIELD_GPUS, [MISFIT_SHARDS] = FIELD_GPUS,   [MISFIT_MPS] = FIELD_GPUS,
        [MISFIT_CPUS] = FIELD_CPUS, [MISFIT_MEMORY] = FIELD_MEMORY, [MISFIT_NODES] = FIELD_NODES};
    const struct estimate *estimates = judging_estimates(judging);
    const struct estimate *nearest = estimates;
    for (guint i = 0; i < judging->estimates.count; i++) {
        if (!estimates[i].misfit.what)
            return;
        if (estimates[i].misfit.what > nearest->misfit.what)
            nearest = &estimates[i];
    }
    g_autofree char *trouble = describe_misfit(nearest);
    g_autofree char *advice = advise(judging, nearest);
    judging_fault(judging, subjects[nearest->misfit.what], "%s %s", trouble, advice)->excess =
        (double)(nearest->misfit.needed - nearest->misfit.offered);

    const struct partition *usual = judging->context->cluster->default_partition;
    if (judging->route && usual && !g_strcmp0(judging->job->partition, usual->name))
        verdict_add(
            judging->verdict, FINDING_LOG, judging->route->name, false,
            "It names the default partition, as workflow tools do, so it was not routed. "
            "To route such jobs, see \"Jobs that name the default partition\" in rules.md.");
}

/* Slurm queues a job that only lacks more nodes of the kinds there are, and those may yet join. */
static bool may_wait_for_new_nodes(struct judging *judging)
{
    if (!judging->context->cluster->takes_new_nodes)
        return false;
    enum misfit_kind what = judging_estimates(judging)->misfit.what;
    return what == MISFIT_NODES ||
           (what != MISFIT_NONE && !judging_estimates(judging)->misfit.per_node);
}

void placement_check(struct judging *judging)
{
    if (check_names(judging) && check_types(judging) && !judging->job->started &&
        !may_wait_for_new_nodes(judging))
        check_fit(judging);
}
