/* Finds partitions, GPU types, QOSs and reservations that a policy names in vain. */
#include "lib/check/parts.h"

struct known_names {
    struct name_set partitions, gpu_types, qos, reservations;
    bool untyped_gpus;
    bool unchecked_qos, unchecked_reservations; /* the policy names some, and there is no list */
};

static void check_partition(struct check *check, const struct known_names *known, const char *path,
                            const char *glob)
{
    if (known->partitions.count && !name_set_match(&known->partitions, glob, &check->effort))
        check_unknown(check, check_lines(check, glob_is_literal(glob)), path, "partition", glob,
                      &known->partitions, "");
}

static bool check_ignored_type(struct check *check, const char *path, const char *glob)
{
    if (!check->facts->ignored_gpu_types)
        return false;
    const struct gpu_type *entry = gpu_type_find(check->policy->gpu_types, glob);
    GHashTableIter each;
    char *type;
    char *node;
    g_hash_table_iter_init(&each, check->facts->ignored_gpu_types);
    while (g_hash_table_iter_next(&each, (void **)&type, (void **)&node)) {
        if (!globs_match((char *[]){(char *)glob, NULL}, type, true) &&
            !(entry && gpu_type_find(check->policy->gpu_types, type) == entry))
            continue;
        check_add(check, check->warnings,
                  "%s: Slurm ignores the type \"%s\" on the node %s, as only gres.conf gives it. "
                  "Put it in slurm.conf too, as in Gres=gpu:%s:COUNT.",
                  path, type, node, type);
        return true;
    }
    return false;
}

/* `used` is false for a type that is only described, under "gpus". */
static void check_gpu_type(struct check *check, const struct known_names *known, const char *path,
                           const char *glob, bool used)
{
    const struct cluster_facts *facts = check->facts;
    if (check_ignored_type(check, path, glob))
        return;
    const struct gpu_type *type = gpu_type_find(check->policy->gpu_types, glob);
    for (guint i = 0; type && i < known->gpu_types.count; i++)
        if (gpu_type_find(check->policy->gpu_types, known->gpu_types.names[i]) == type)
            return;
    if (!facts->cluster->kinds->len || name_set_match(&known->gpu_types, glob, &check->effort))
        return;
    const char *advice = "";
    if (known->untyped_gpus)
        advice = " Some GPUs have no type in slurm.conf, and Slurm ignores one that only gres.conf "
                 "gives.";
    else if (facts->dynamic_nodes)
        advice = " That is fine if dynamic nodes will bring it.";
    bool sure = used && glob_is_literal(glob) && !*advice;
    check_unknown(check, check_lines(check, sure), path, "GPU type", glob, &known->gpu_types,
                  advice);
}

static void check_qos(struct check *check, struct known_names *known, const struct mention *mention,
                      const char *glob)
{
    const struct cluster_facts *facts = check->facts;
    if (facts->accounting_known && !facts->slurmdbd)
        check_add(check, check->warnings,
                  "%s: there is no QOS \"%s\": without slurmdbd, Slurm has none.", mention->path,
                  glob);
    else if (!facts->qos)
        known->unchecked_qos = true;
    else if (!name_set_match(&known->qos, glob, &check->effort))
        check_unknown(check, check->warnings, mention->path, "QOS", glob, &known->qos, "");
    if (mention->use == MENTION_UNLESS && facts->accounting_known && facts->slurmdbd &&
        !facts->qos_enforced)
        check_add(check, check->warnings,
                  "%s: any user may ask for the QOS \"%s\", and so be exempt. Add qos to "
                  "AccountingStorageEnforce.",
                  mention->path, glob);
}

/* Reservations come and go, so a glob that matches none today is no mistake. */
static void check_reservation(struct check *check, struct known_names *known, const char *path,
                              const char *glob)
{
    if (!glob_is_literal(glob))
        return;
    if (!check->facts->reservations)
        known->unchecked_reservations = true;
    else if (!name_set_match(&known->reservations, glob, &check->effort))
        check_unknown(check, check->warnings, path, "reservation", glob, &known->reservations, "");
}

static void check_mention(struct check *check, const struct mention *mention, void *known)
{
    for (GStrv glob = mention->globs; *glob; glob++) {
        if (mention->field == FIELD_PARTITION)
            check_partition(check, known, mention->path, *glob);
        else if (mention->field == FIELD_QOS)
            check_qos(check, known, mention, *glob);
        else if (mention->field == FIELD_RESERVATION)
            check_reservation(check, known, mention->path, *glob);
        else if (mention->field == FIELD_GPU_TYPE &&
                 (mention->use == MENTION_VALUE ||
                  !gpu_type_is_alias(check->policy->gpu_types, *glob)))
            check_gpu_type(check, known, mention->path, *glob, true);
    }
}

static void check_gpu_caps(struct check *check)
{
    const struct cluster_facts *facts = check->facts;
    if (!facts->cluster->kinds->len || facts->cluster->gpus || facts->dynamic_nodes)
        return;
    for (guint i = 0; i < check->policy->caps->len; i++)
        if (((const struct cap *)check->policy->caps->pdata[i])->limits[CAP_GPUS])
            check_add(check, check->warnings,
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
            if (!*gpus->of[j].type)
                known.untyped_gpus = true;
    }
    if (facts->qos)
        known.qos = name_set_create(facts->qos, true);
    if (facts->reservations)
        known.reservations = name_set_create(facts->reservations, false);
    return known;
}

void check_names(struct check *check)
{
    const struct policy *policy = check->policy;
    struct known_names known = list_known(check->facts);
    for (guint i = 0; i < policy->gpu_types->len; i++)
        check_gpu_type(check, &known, "gpus",
                       ((struct gpu_type *)policy->gpu_types->pdata[i])->name, false);
    check_each_mention(check, check_mention, &known);
    check_gpu_caps(check);
    if (known.unchecked_qos)
        check_add(check, check->notes,
                  "not checked: its QOSs, which only the running controller can list.");
    if (known.unchecked_reservations)
        check_add(check, check->notes,
                  "not checked: its reservations, which only the running controller can list.");
    name_set_clear(&known.partitions);
    name_set_clear(&known.gpu_types);
    name_set_clear(&known.qos);
    name_set_clear(&known.reservations);
}
