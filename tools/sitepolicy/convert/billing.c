/* Converts the partitions' TRESBillingWeights into the unit `billing`.
 *
 * Slurm multiplies what a job holds of each TRES by its weight, takes the sum or the largest, and
 * drops the fraction. Its CPUs are a formula's `cpus`: threads, where a core has several. A
 * partition with no weights bills its CPUs. */
#include <math.h>
#include <string.h>

#include "tools/sitepolicy/convert/parts.h"

#define WEIGHT_MAX 1e9
#define DECIMALS_MAX 40

/* Slurm bills 100 CPUs at 0.29 as 28, as the product falls just short of 29 in binary. A formula's
 * floor forgives so small a gap, unless the value is first scaled up by this power of 2. */
#define EXACT_SCALE "33554432"

struct weights {
    double cpu, memory_gb, node, gpu;
    json_t *gpu_types; /* type in lower case -> weight */
};

/* The product of any job's size and such a weight is exact. */
static bool is_binary_fraction(double weight)
{
    return weight * 4096 == floor(weight * 4096);
}

/* A formula takes no exponent. This has the fewest decimals that give the same number. */
static void append_number(GString *text, double number)
{
    char digits[64];
    for (int decimals = 0; decimals <= DECIMALS_MAX; decimals++) {
        char format[8];
        g_snprintf(format, sizeof format, "%%.%df", decimals);
        if (g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, format, number), NULL) == number)
            break;
    }
    g_string_append(text, digits);
}

struct terms {
    GPtrArray *texts;
    bool has_fraction, is_inexact;
};

static void add_term(struct terms *terms, const char *total, double weight)
{
    if (weight == 0)
        return;
    GString *text = g_string_new(total);
    if (weight != 1)
        append_number(g_string_append(text, " * "), weight);
    g_ptr_array_add(terms->texts, g_string_free(text, FALSE));
    terms->has_fraction |= weight != floor(weight) || !strcmp(total, "memory_gb");
    terms->is_inexact |= !is_binary_fraction(weight);
}

static char *join_terms(const struct terms *terms, const char *separator)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < terms->texts->len; i++)
        append_separated(text, separator, terms->texts->pdata[i]);
    return g_string_free(text, FALSE);
}

static void take_largest(struct terms *terms)
{
    if (terms->texts->len < 2)
        return;
    g_autofree char *list = join_terms(terms, ", ");
    g_ptr_array_set_size(terms->texts, 0);
    g_ptr_array_add(terms->texts, g_strdup_printf("max(%s)", list));
}

/* The terms are in Slurm's order, so that a sum is rounded as Slurm's is. */
static char *formula_of(struct conversion *conversion, const struct weights *weights,
                        double type_weight)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    struct terms terms = {.texts = texts};
    add_term(&terms, "cpus", weights->cpu);
    add_term(&terms, "memory_gb", weights->memory_gb);
    add_term(&terms, "nodes", weights->node);
    bool adds_gpus = conf_lists(conversion->conf, "priorityflags", "MAX_TRES_GRES");
    if (adds_gpus)
        take_largest(&terms);
    add_term(&terms, "gpus", weights->gpu);
    add_term(&terms, "gpus", type_weight);
    if (!adds_gpus && conf_lists(conversion->conf, "priorityflags", "MAX_TRES"))
        take_largest(&terms);

    g_autofree char *value = join_terms(&terms, " + ");
    if (!*value)
        return g_strdup("0");
    if (!terms.has_fraction)
        return g_steal_pointer(&value);
    if (!terms.is_inexact)
        return g_strdup_printf("floor(%s)", value);
    add_note(conversion, "a formula that scales by " EXACT_SCALE " copies Slurm's rounding, which "
                         "bills 100 CPUs at 0.29 as 28. Without the scaling, they cost 29.");
    return g_strdup_printf("floor(floor((%s) * " EXACT_SCALE ") / " EXACT_SCALE ")", value);
}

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

static void take_weight(struct conversion *conversion, const char *partition, const char *item,
                        struct weights *weights)
{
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

/* The types of GPU that the partition's jobs can get, each with the weight that it has beside that
 * of gres/gpu. "" stands for GPUs with no type. */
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

/* The largest weight that is less than `limit`, or -1. */
static double next_weight(json_t *types, double limit)
{
    double found = -1;
    const char *type;
    json_t *weight;
    json_object_foreach(types, type, weight) if (json_number_value(weight) < limit) found =
        fmax(found, json_number_value(weight));
    return found;
}

static json_t *types_with_weight(json_t *types, double wanted)
{
    json_t *names = json_array();
    const char *type;
    json_t *weight;
    json_object_foreach(types, type, weight) if (*type && json_number_value(weight) == wanted)
        json_array_append_new(names, json_string(type));
    return names;
}

struct tariffs {
    json_t *by_type;    /* the entries of `charge` that name types of GPU, which come first */
    json_t *partitions; /* formula -> the partitions whose other jobs it prices */
};

/* The dearest types come first, and take a job that has several. A job whose type is not yet known
 * is priced at the dearest too, so that it cannot overspend. */
static void add_tariffs(struct conversion *conversion, const char *partition,
                        const struct weights *weights, json_t *types, struct tariffs *tariffs)
{
    double dearest = fmax(next_weight(types, INFINITY), 0);
    bool types_differ = next_weight(types, dearest) >= 0;
    for (double weight = dearest; types_differ && weight >= 0;
         weight = next_weight(types, weight)) {
        g_autoptr(json_t) names = types_with_weight(types, weight);
        g_autofree char *formula = formula_of(conversion, weights, weight);
        if (json_array_size(names))
            json_array_append_new(tariffs->by_type,
                                  json_pack("{s:{s:[o], s:O}, s:s}", "when", "partition",
                                            json_text(partition), "gpu_type", names, "per_hour",
                                            formula));
    }
    if (types_differ)
        weight_changed(conversion, partition,
                       g_hash_table_lookup(conversion->conf->billing_weights, partition),
                       "a job that holds several types of GPU pays the dearest type's weight for "
                       "all of them.");
    g_autofree char *formula =
        formula_of(conversion, weights, json_object_get(types, "") ? 0 : dearest);
    json_array_append_new(open_list(tariffs->partitions, formula), json_text(partition));
}

static void convert_partition(struct conversion *conversion, const struct partition *partition,
                              const char *list, struct tariffs *tariffs)
{
    g_autoptr(json_t) gpu_types = json_object();
    struct weights weights = {.gpu_types = gpu_types};
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    for (GStrv item = items; *item; item++)
        if (*g_strstrip(*item))
            take_weight(conversion, partition->name, *item, &weights);
    bool has_shares = false;
    g_autoptr(json_t) types = types_in(partition, &weights, &has_shares);
    if (has_shares && (weights.gpu > 0 || next_weight(types, INFINITY) > 0))
        weight_changed(conversion, partition->name, list,
                       "a shard or an MPS share pays its part of a GPU's weight, which it does not "
                       "in Slurm.");
    add_tariffs(conversion, partition->name, &weights, types, tariffs);
}

void convert_billing(struct conversion *conversion)
{
    const struct slurm_conf *conf = conversion->conf;
    g_autoptr(json_t) charge = json_array();
    g_autoptr(json_t) by_formula = json_object();
    struct tariffs tariffs = {charge, by_formula};
    for (guint i = 0; conf && i < conf->cluster->partitions->len; i++) {
        const struct partition *partition = conf->cluster->partitions->pdata[i];
        const char *list = g_hash_table_lookup(conf->billing_weights, partition->name);
        if (list)
            convert_partition(conversion, partition, list, &tariffs);
    }
    json_t *units = open_object(conversion->policy, "units");
    if (!json_object_size(by_formula) && !json_object_get(units, "billing"))
        return;
    const char *formula;
    json_t *partitions;
    json_object_foreach(by_formula, formula, partitions) json_array_append_new(
        charge, json_pack("{s:{s:O}, s:s}", "when", "partition", partitions, "per_hour", formula));
    json_array_append_new(charge, json_pack("{s:s}", "per_hour", "cpus"));
    json_object_set_new(units, "billing",
                        json_pack("{s:s, s:O}", "label", "billing-hours", "charge", charge));
}
