/* Reads the partitions' TRESBillingWeights. */
#include "tools/sitepolicy/convert/weights.h"

#include <math.h>
#include <string.h>

#define WEIGHT_MAX 1e9

/* Reads an item such as Mem=0.25G. The weight is for one of the TRES, or for a megabyte. */
static bool read_weight(const char *item, char **tres, double *weight)
{
    const char *equals = strchr(item, '=');
    if (!equals)
        return false;
    *tres = g_strstrip(g_ascii_strdown(item, equals - item));
    char *suffix;
    double number = g_ascii_strtod(equals + 1, &suffix);
    double scale = tres_suffix_scale(*tres, suffix);
    if (suffix == equals + 1 || !isfinite(number) || scale == 0)
        return false;
    *weight = number / scale;
    return true;
}

static void take_weight(struct conversion *conversion, const char *item, struct weights *weights)
{
    const char *partition = weights->partition;
    g_autofree char *tres = NULL;
    double weight;
    if (!read_weight(item, &tres, &weight))
        add_line(conversion->errors,
                 "%s: cannot read \"%.40s\" in the TRESBillingWeights of the partition %s. Give "
                 "each TRES a number, as in CPU=1.0,Mem=0.25G.",
                 conversion->conf->path, item, partition);
    else if (weight < 0 || weight > WEIGHT_MAX)
        weight_left_out(conversion, partition, item, "a weight must be from 0 to 1,000,000,000.");
    else if (!strcmp(tres, "cpu"))
        weights->cpu = weight;
    else if (!strcmp(tres, "mem") && !counts_memory(conversion->conf))
        weight_left_out(conversion, partition, item, MEMORY_IS_NOT_COUNTED);
    else if (!strcmp(tres, "mem"))
        weights->memory_gb = weight * 1024;
    else if (!strcmp(tres, "node"))
        weights->node = weight;
    else if (!strcmp(tres, "gres/gpu"))
        weights->gpu = weight;
    else if (tres_gpu_type(tres))
        json_object_set_new(weights->gpu_types, tres_gpu_type(tres), json_real(weight));
    else if (weight > 0)
        weight_left_out(conversion, partition, item,
                        "a formula counts only CPUs, memory, nodes and GPUs, so a job that uses "
                        "this costs less than in Slurm.");
}

/* Takes the types that the weights name, and gives those that the partition has. */
static json_t *types_in(const struct partition *partition, const struct weights *weights,
                        bool *has_shares)
{
    json_t *types = json_object();
    for (guint i = 0; i < partition->groups->len; i++) {
        const struct node_kind *kind = g_array_index(partition->groups, struct node_group, i).kind;
        for (size_t j = 0; j < kind->gpus.length; j++) {
            g_autofree char *type = g_ascii_strdown(kind->gpus.of[j].type, -1);
            json_object_set_new(
                types, type,
                json_real(json_number_value(json_object_get(weights->gpu_types, type))));
            for (enum sharing sharing = 0; sharing < SHARINGS; sharing++)
                *has_shares |= kind->shares[sharing][j].total > 0;
        }
    }
    /* Its nodes are not known, or slurm.conf does not say which type their GPUs are. */
    if (!partition->groups->len || json_object_get(types, "")) {
        json_object_update(types, weights->gpu_types);
        json_object_set_new(types, "", json_real(0));
    }
    return types;
}

double next_type_weight(const struct weights *weights, double limit)
{
    double found = -1;
    const char *type;
    json_t *weight;
    json_object_foreach(weights->gpu_types, type, weight)
    {
        if (json_number_value(weight) < limit)
            found = fmax(found, json_number_value(weight));
    }
    return found;
}

bool type_weights_differ(const struct weights *weights)
{
    return next_type_weight(weights, next_type_weight(weights, INFINITY)) >= 0;
}

bool weighs_gpus(const struct weights *weights)
{
    return weights->gpu > 0 || next_type_weight(weights, INFINITY) > 0;
}

static struct weights *read_partition(struct conversion *conversion,
                                      const struct partition *partition, const char *text)
{
    g_autoptr(json_t) named_types = json_object();
    struct weights *weights = g_new(struct weights, 1);
    *weights =
        (struct weights){.partition = partition->name, .text = text, .gpu_types = named_types};
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    for (GStrv item = items; *item; item++)
        if (*g_strstrip(*item))
            take_weight(conversion, *item, weights);
    bool has_shares = false;
    weights->gpu_types = types_in(partition, weights, &has_shares);
    if (has_shares && weighs_gpus(weights))
        weight_changed(conversion, partition->name, text,
                       "a shard or an MPS share pays its part of a GPU's weight, which it does not "
                       "in Slurm.");
    return weights;
}

static void weights_destroy(void *weights)
{
    json_decref(((struct weights *)weights)->gpu_types);
    g_free(weights);
}

GPtrArray *read_weights(struct conversion *conversion)
{
    const struct slurm_conf *conf = conversion->conf;
    GPtrArray *all = g_ptr_array_new_with_free_func(weights_destroy);
    for (guint i = 0; conf && i < conf->cluster->partitions->len; i++) {
        const struct partition *partition = conf->cluster->partitions->pdata[i];
        const char *text = g_hash_table_lookup(conf->billing_weights, partition->name);
        if (text)
            g_ptr_array_add(all, read_partition(conversion, partition, text));
    }
    return all;
}
