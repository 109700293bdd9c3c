/* Converts the partitions' TRESBillingWeights into the unit `billing`.
 *
 * Slurm multiplies what a job holds of each TRES by its weight, takes the sum or the largest, and
 * drops the fraction. Its CPUs are a formula's `cpus`: threads, where a core has several. A
 * partition with no weights bills its CPUs. */
#include <math.h>
#include <string.h>

#include "tools/sitepolicy/convert/weights.h"

#define DECIMALS_MAX 40
#define CHARGE_MAX 1000 /* of a type of GPU */

/* Slurm bills 100 CPUs at 0.29 as 28, as the product falls just short of 29 in binary. A formula's
 * floor forgives so small a gap, unless the value is first scaled up by this power of 2. */
#define EXACT_SCALE "33554432"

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

static void note_rounding(struct terms *terms, double weight)
{
    terms->has_fraction |= weight != floor(weight);
    terms->is_inexact |= !is_binary_fraction(weight);
}

static void add_term(struct terms *terms, const char *total, double weight)
{
    if (weight == 0)
        return;
    GString *text = g_string_new(total);
    if (weight != 1)
        append_number(g_string_append(text, " * "), weight);
    g_ptr_array_add(terms->texts, g_string_free(text, FALSE));
    terms->has_fraction |= !strcmp(total, "memory_gb");
    note_rounding(terms, weight);
}

/* With charges, a formula's `gpus` has the weights in it already. */
static void add_gpu_terms(struct terms *terms, const struct weights *weights, double type_weight,
                          json_t *charges)
{
    if (!charges || !weighs_gpus(weights)) {
        add_term(terms, "gpus", weights->gpu);
        add_term(terms, "gpus", type_weight);
        return;
    }
    add_term(terms, "gpus", 1);
    const char *type;
    json_t *weight;
    json_object_foreach(weights->gpu_types, type, weight)
    {
        note_rounding(terms, weights->gpu + json_number_value(weight));
    }
}

static bool takes_largest_with_gpus(const struct slurm_conf *conf)
{
    return conf_lists(conf, "priorityflags", "MAX_TRES") &&
           !conf_lists(conf, "priorityflags", "MAX_TRES_GRES");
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
    if (conf_lists(conversion->conf, "priorityflags", "MAX_TRES_GRES"))
        take_largest(&terms);
    add_gpu_terms(&terms, weights, type_weight, json_object_get(conversion->policy, "gpus"));
    if (takes_largest_with_gpus(conversion->conf))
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

/* Adds the partition's types to a policy's `gpus`. False if they do not agree with those there. */
static bool add_charges(const struct weights *weights, json_t *charges)
{
    const char *type;
    json_t *weight;
    json_object_foreach(weights->gpu_types, type, weight)
    {
        double charge = weights->gpu + json_number_value(weight);
        const json_t *known = json_object_get(json_object_get(charges, type), "charge");
        if (!*type || charge > CHARGE_MAX || (known && json_number_value(known) != charge))
            return false;
        json_object_set_new(charges, type, json_pack("{s:o}", "charge", json_figure(charge)));
    }
    return true;
}

/* Only the types' charges can price a job that holds several types as Slurm's sum does. But they
 * hold in every partition, and for GPU-hours too. */
static void try_charges(struct conversion *conversion, const GPtrArray *partitions)
{
    if (conversion->limits_gpu_hours || takes_largest_with_gpus(conversion->conf))
        return;
    g_autoptr(json_t) charges = json_object();
    bool needed = false;
    for (guint i = 0; i < partitions->len; i++) {
        const struct weights *weights = partitions->pdata[i];
        needed |= type_weights_differ(weights);
        if (weighs_gpus(weights) && !add_charges(weights, charges))
            return;
    }
    if (!needed)
        return;
    json_object_set(conversion->policy, "gpus", charges);
    add_note(conversion, "each type of GPU has its billing weight as its \"charge\", which "
                         "multiplies its GPU-hours too.");
}

/* The dearest types come first, and so take a job that has several. */
static void add_tariffs_by_type(struct conversion *conversion, const struct weights *weights,
                                struct tariffs *tariffs)
{
    double weight = next_type_weight(weights, INFINITY);
    while (weight >= 0) {
        g_autoptr(json_t) names = types_with_weight(weights->gpu_types, weight);
        g_autofree char *formula = formula_of(conversion, weights, weight);
        if (json_array_size(names))
            json_array_append_new(tariffs->by_type,
                                  json_pack("{s:{s:[o], s:O}, s:s}", "when", "partition",
                                            json_text(weights->partition), "gpu_type", names,
                                            "per_hour", formula));
        weight = next_type_weight(weights, weight);
    }
    weight_changed(conversion, weights->partition, weights->text,
                   "a job that holds several types of GPU pays the dearest type's weight for all "
                   "of them.");
}

static void add_tariffs(struct conversion *conversion, const struct weights *weights,
                        struct tariffs *tariffs)
{
    if (type_weights_differ(weights) && !json_object_get(conversion->policy, "gpus"))
        add_tariffs_by_type(conversion, weights, tariffs);
    /* A job whose type is not yet known is priced at the dearest, so that it cannot overspend. */
    double type_weight = 0;
    if (!json_object_get(weights->gpu_types, ""))
        type_weight = fmax(next_type_weight(weights, INFINITY), 0);
    g_autofree char *formula = formula_of(conversion, weights, type_weight);
    json_array_append_new(open_list(tariffs->partitions, formula), json_text(weights->partition));
}

void convert_billing(struct conversion *conversion)
{
    g_autoptr(GPtrArray) all = read_weights(conversion);
    try_charges(conversion, all);
    g_autoptr(json_t) charge = json_array();
    g_autoptr(json_t) by_formula = json_object();
    struct tariffs tariffs = {charge, by_formula};
    for (guint i = 0; i < all->len; i++)
        add_tariffs(conversion, all->pdata[i], &tariffs);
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
