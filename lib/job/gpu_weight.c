/* The most that a job's GPUs can weigh, against a cap or in a price. */
#include <math.h>

#include "lib/job/demand.h"

static double weigh_list(const struct gpu_list *list, double untyped, gpu_weigher *weigh,
                         const void *user_data)
{
    double weight = 0;
    for (size_t i = 0; i < list->length; i++) {
        const struct gpu_count *gpus = &list->of[i];
        double each = untyped;
        if (*gpus->type)
            each = weigh(gpus->type, user_data);
        weight += ((double)gpus->count + gpus->part) * each;
    }
    return weight;
}

double job_weigh_gpus(const struct estimate *estimate, const struct job_size *size,
                      gpu_weigher *weigh, const void *user_data)
{
    const struct gpu_list *gpus = &size->gpus;
    bool untyped = false;
    for (size_t i = 0; i < gpus->length; i++)
        untyped = untyped || !*gpus->of[i].type;
    /* At its least, a whole-node job has the GPUs of the smallest kind of node. */
    bool whole = estimate && estimate->facts.exclusive && size != &estimate->least;
    if (!untyped && !whole)
        return weigh_list(gpus, 0, weigh, user_data);
    if (!estimate)
        return weigh_list(gpus, weigh("", user_data), weigh, user_data);
    /* Where all the nodes that fit have one type, the estimate has found it already. */
    if (gpus->length == 1 && *estimate->facts.gpu_types && !estimate->facts.exclusive &&
        !estimate->job->nodelist)
        return gpu_list_amount(gpus) * weigh(estimate->facts.gpu_types, user_data);

    struct demand demand;
    demand_read(estimate->job, estimate->cluster, estimate->partition, &demand);
    double plain = weigh("", user_data);
    double heaviest_gpu = -1;
    double heaviest_node = 0;
    bool any_explicit = false;
    const struct node_kind *kind;
    for (guint at = 0; (kind = fit_next_kind(&demand, estimate->most.nodes, &at));) {
        for (size_t i = 0; i < kind->gpus.length; i++) {
            double weight = weigh(kind->gpus.of[i].type, user_data);
            heaviest_gpu = MAX(heaviest_gpu, weight);
        }
        if (kind->explicit_gpus)
            any_explicit = true;
        else
            heaviest_node = fmax(heaviest_node, weigh_list(&kind->gpus, plain, weigh, user_data));
    }
    if (heaviest_gpu < 0)
        return weigh_list(gpus, plain, weigh, user_data);
    double as_asked = weigh_list(gpus, heaviest_gpu, weigh, user_data);
    if (!whole)
        return as_asked;
    double as_whole_nodes = heaviest_node * (double)size->nodes;
    if (any_explicit)
        return fmax(as_whole_nodes, as_asked);
    return as_whole_nodes;
}
