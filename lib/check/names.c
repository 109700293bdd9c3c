/* Finds partitions, GPU types, QOSs and reservations that a policy names in vain. */
#include <math.h>
#include <string.h>

#include "lib/check/parts.h"

struct known_names {
    struct name_set partitions, gpu_types, qos, reservations;
    bool untyped_gpus;
    bool unchecked_qos, unchecked_reservations; /* the policy names some, and there is no list */
};

static void review_partition(struct review *review, const struct known_names *known,
                             const char *path, const char *glob)
{
    if (known->partitions.count && !name_set_match(&known->partitions, glob, &review->effort))
        review_unknown(review, glob_is_literal(glob) ? review->errors : review->warnings, path,
                       "partition", glob, &known->partitions, "");
}

static bool review_ignored_type(struct review *review, const char *path, const char *glob)
{
    if (!review->facts->ignored_gpu_types)
        return false;
    const struct gpu_type *entry = gpu_type_find(review->policy->gpu_types, glob);
    GHashTableIter each;
    char *type;
    char *node;
    g_hash_table_iter_init(&each, review->facts->ignored_gpu_types);
    while (g_hash_table_iter_next(&each, (void **)&type, (void **)&node)) {
        if (!globs_match((char *[]){(char *)glob, NULL}, type, true) &&
            !(entry && gpu_type_find(review->policy->gpu_types, type) == entry))
            continue;
        review_add(review, review->warnings,
                   "%s: Slurm ignores the type \"%s\" on the node %s, as only gres.conf gives it. "
                   "Put it in slurm.conf too, as in Gres=gpu:%s:COUNT.",
                   path, type, node, type);
        return true;
    }
    return false;
}

/* `used` is false for a type that is only described, under "gpus". */
static void review_gpu_type(struct review *review, const struct known_names *known,
                            const char *path, const char *glob, bool used)
{
    const struct cluster_facts *facts = review->facts;
    if (review_ignored_type(review, path, glob))
        return;
    const struct gpu_type *type = gpu_type_find(review->policy->gpu_types, glob);
    for (guint i = 0; type && i < known->gpu_types.count; i++)
        if (gpu_type_find(review->policy->gpu_types, known->gpu_types.names[i]) == type)
            return;
    if (!facts->cluster->kinds->len || name_set_match(&known->gpu_types, glob, &review->effort))
        return;
    const char *advice = "";
    if (known->untyped_gpus)
        advice = " Some GPUs have no type in slurm.conf, and Slurm ignores one that only gres.conf "
                 "gives.";
    else if (facts->dynamic_nodes)
        advice = " That is fine if dynamic nodes will bring it.";
    bool sure = used && glob_is_literal(glob) && !*advice;
    review_unknown(review, sure ? review->errors : review->warnings, path, "GPU type", glob,
                   &known->gpu_types, advice);
}

static void review_qos(struct review *review, struct known_names *known,
                       const struct mention *mention, const char *glob)
{
    const struct cluster_facts *facts = review->facts;
    if (facts->accounting_known && !facts->slurmdbd)
        review_add(review, review->warnings,
                   "%s: there is no QOS \"%s\": without slurmdbd, Slurm has none.", mention->path,
                   glob);
    else if (!facts->qos)
        known->unchecked_qos = true;
    else if (!name_set_match(&known->qos, glob, &review->effort))
        review_unknown(review, review->warnings, mention->path, "QOS", glob, &known->qos, "");
    if (mention->use == MENTION_UNLESS && facts->accounting_known && facts->slurmdbd &&
        !facts->qos_enforced)
        review_add(review, review->warnings,
                   "%s: any user may ask for the QOS \"%s\", and so be exempt. Add qos to "
                   "AccountingStorageEnforce.",
                   mention->path, glob);
}

/* Reservations come and go, so a glob that matches none today is no mistake. */
static void review_reservation(struct review *review, struct known_names *known, const char *path,
                               const char *glob)
{
    if (!glob_is_literal(glob))
        return;
    if (!review->facts->reservations)
        known->unchecked_reservations = true;
    else if (!name_set_match(&known->reservations, glob, &review->effort))
        review_unknown(review, review->warnings, path, "reservation", glob, &known->reservations,
                       "");
}

static void review_mention(struct review *review, const struct mention *mention, void *known)
{
    for (GStrv glob = mention->globs; *glob; glob++) {
        if (mention->field == FIELD_PARTITION)
            review_partition(review, known, mention->path, *glob);
        else if (mention->field == FIELD_QOS)
            review_qos(review, known, mention, *glob);
        else if (mention->field == FIELD_RESERVATION)
            review_reservation(review, known, mention->path, *glob);
        else if (mention->field == FIELD_GPU_TYPE &&
                 (mention->use == MENTION_VALUE ||
                  !gpu_type_is_alias(review->policy->gpu_types, *glob)))
            review_gpu_type(review, known, mention->path, *glob, true);
    }
}

static void review_gpu_caps(struct review *review)
{
    const struct cluster_facts *facts = review->facts;
    if (!facts->cluster->kinds->len || facts->cluster->gpus || facts->dynamic_nodes)
        return;
    for (guint i = 0; i < review->policy->caps->len; i++)
        if (!isinf(((const struct cap *)review->policy->caps->pdata[i])->max[CAP_GPUS]))
            review_add(review, review->warnings,
                       "caps[%u].max.gpus: limits nothing, as no node has a GRES named gpu.", i);
}

static struct known_names list_known(const struct cluster_facts *facts)
{
    const struct cluster *cluster = facts->cluster;
    struct known_names known = {0};
    g_autoptr(GPtrArray) partitions = g_ptr_array_new();
    for (guint i = 0; i < cluster->partitions->len; i++)
        g_ptr_array_add(partitions, ((struct partition *)cluster->partitions->pdata[i])->name);
    known.partitions = name_set_create(partitions, false);

    g_autoptr(GPtrArray) types = g_ptr_array_new();
    for (guint i = 0; i < cluster->gpu_types->len; i++)
        g_ptr_array_add(types, cluster->gpu_types->pdata[i]);
    for (guint i = 0; facts->live_gpu_types && i < facts->live_gpu_types->len; i++)
        g_ptr_array_add(types, facts->live_gpu_types->pdata[i]);
    known.gpu_types = name_set_create(types, true);
    for (guint i = 0; i < cluster->kinds->len; i++) {
        const struct gpu_list *gpus = &((struct node_kind *)cluster->kinds->pdata[i])->gpus;
        for (size_t j = 0; j < gpus->length; j++)
            known.untyped_gpus |= !*gpus->of[j].type;
    }
    if (facts->qos)
        known.qos = name_set_create(facts->qos, true);
    if (facts->reservations)
        known.reservations = name_set_create(facts->reservations, false);
    return known;
}

void review_names(struct review *review)
{
    const struct policy *policy = review->policy;
    struct known_names known = list_known(review->facts);
    for (guint i = 0; i < policy->gpu_types->len; i++)
        review_gpu_type(review, &known, "gpus",
                        ((struct gpu_type *)policy->gpu_types->pdata[i])->name, false);
    review_mentions(review, review_mention, &known);
    review_gpu_caps(review);
    if (known.unchecked_qos)
        review_add(review, review->notes,
                   "not checked: its QOSs, which only the running controller can list.");
    if (known.unchecked_reservations)
        review_add(review, review->notes,
                   "not checked: its reservations, which only the running controller can list.");
    name_set_clear(&known.partitions);
    name_set_clear(&known.gpu_types);
    name_set_clear(&known.qos);
    name_set_clear(&known.reservations);
}
