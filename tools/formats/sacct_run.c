/* What a run in sacct's output held. sacct counts threads as CPUs, and may not know a GPU's type;
 * the nodes in slurm.conf tell the rest. */
#include "tools/formats/sacct_run.h"

#include <grp.h>
#include <math.h>
#include <pwd.h>
#include <string.h>

#include "lib/accounting/price.h"
#include "tools/formats/conf_file.h"
#include "tools/formats/sacct_fields.h"

#define GROUPS_MAX 65536

struct sacct_pricer {
    const struct policy *policy;
    const struct cluster *cluster;
    GHashTable *groups;           /* user -> GStrv */
    GHashTable *default_accounts; /* user -> account, or NULL */
    GStringChunk *accounts;
};

/* What the nodes that a job had have in common; if those are not known, the nodes that it might
 * have had. */
struct node_summary {
    double cpus, cores;
    bool threads_differ, has_gpus;
    const char *gpu_type; /* one of theirs */
    bool types_differ, charges_differ;
    struct shared_gpu {
        const char *type;
        int64_t shares; /* 0 if none of the nodes has any */
        bool others_differ;
    } shared[SHARINGS]; /* one of their GPUs that has shares; of several, the one with the most */
};

struct sacct_pricer *sacct_pricer_create(const struct policy *policy, const struct cluster *cluster)
{
    struct sacct_pricer *pricer = g_new(struct sacct_pricer, 1);
    *pricer = (struct sacct_pricer){
        .policy = policy,
        .cluster = cluster,
        .groups =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev),
        .default_accounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .accounts = g_string_chunk_new(1024),
    };
    return pricer;
}

void sacct_pricer_destroy(struct sacct_pricer *pricer)
{
    g_hash_table_unref(pricer->groups);
    g_hash_table_unref(pricer->default_accounts);
    g_string_chunk_free(pricer->accounts);
    g_free(pricer);
}

static GStrv look_up_groups(const char *user)
{
    g_autofree gid_t *ids = g_new(gid_t, GROUPS_MAX);
    int count = GROUPS_MAX;
    const struct passwd *entry = getpwnam(user);
    if (!entry || getgrouplist(user, entry->pw_gid, ids, &count) < 0)
        count = 0;
    GPtrArray *names = g_ptr_array_new();
    for (int i = 0; i < count; i++) {
        const struct group *group = getgrgid(ids[i]);
        if (group)
            g_ptr_array_add(names, g_strdup(group->gr_name));
    }
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

const char *const *sacct_groups(struct sacct_pricer *pricer, const char *user)
{
    GStrv groups = g_hash_table_lookup(pricer->groups, user);
    if (!groups) {
        groups = look_up_groups(user);
        g_hash_table_insert(pricer->groups, g_strdup(user), groups);
    }
    return (const char *const *)groups;
}

static const char *account_of(struct sacct_pricer *pricer, const struct sacct_row *row)
{
    const char *user = row->text[SACCT_USER];
    if (row->text[SACCT_ACCOUNT]) {
        g_autofree char *lower = g_ascii_strdown(row->text[SACCT_ACCOUNT], -1);
        return g_string_chunk_insert_const(pricer->accounts, lower);
    }
    if (!g_hash_table_contains(pricer->default_accounts, user))
        g_hash_table_insert(
            pricer->default_accounts, g_strdup(user),
            policy_default_account(pricer->policy, user, sacct_groups(pricer, user)));
    return g_hash_table_lookup(pricer->default_accounts, user);
}

static bool charged_alike(const struct policy *policy, const char *type, const char *other)
{
    return gpu_type_charge(policy->gpu_types, type) == gpu_type_charge(policy->gpu_types, other);
}

static void add_shared_gpu(struct shared_gpu *known, const struct policy *policy, const char *type,
                           int64_t shares)
{
    if (!shares)
        return;
    if (known->shares && (known->shares != shares || !charged_alike(policy, known->type, type)))
        known->others_differ = true;
    if (shares > known->shares) {
        known->type = type;
        known->shares = shares;
    }
}

static void add_nodes(struct node_summary *nodes, const struct policy *policy,
                      const struct node_kind *kind, int64_t count)
{
    if (nodes->cpus * (double)kind->cores != nodes->cores * (double)kind->cpus)
        nodes->threads_differ = true;
    nodes->cpus += (double)(kind->cpus * count);
    nodes->cores += (double)(kind->cores * count);
    for (size_t i = 0; i < kind->gpus.length; i++) {
        const char *type = kind->gpus.of[i].type;
        if (nodes->has_gpus && strcmp(nodes->gpu_type, type) != 0) {
            nodes->types_differ = true;
            if (!charged_alike(policy, nodes->gpu_type, type))
                nodes->charges_differ = true;
        }
        nodes->has_gpus = true;
        nodes->gpu_type = type;
        for (enum sharing sharing = 0; sharing < SHARINGS; sharing++)
            add_shared_gpu(&nodes->shared[sharing], policy, type, kind->shares[sharing][i].per_gpu);
    }
}

static struct node_summary nodes_of(const struct sacct_pricer *pricer, const struct sacct_row *row,
                                    const struct partition *partition)
{
    struct node_summary nodes = {0};
    for (guint i = 0; partition && i < partition->groups->len; i++) {
        const struct node_group *group = &g_array_index(partition->groups, struct node_group, i);
        add_nodes(&nodes, pricer->policy, group->kind, group->count);
    }
    /* Most partitions are of one kind of node, which spares expanding the list. */
    if (!pricer->cluster || !row->text[SACCT_NODE_LIST] ||
        (partition && partition->groups->len == 1))
        return nodes;

    struct node_summary named = {0};
    g_autoptr(GPtrArray) hosts = expand_hosts(row->text[SACCT_NODE_LIST]);
    for (guint i = 0; hosts && i < hosts->len; i++) {
        const struct node_kind *kind = g_hash_table_lookup(pricer->cluster->nodes, hosts->pdata[i]);
        if (kind)
            add_nodes(&named, pricer->policy, kind, 1);
    }
    if (named.cpus > 0)
        return named;
    return nodes;
}

const char *sacct_gpu_type(const struct cluster *cluster, const char *type)
{
    for (guint i = 0; cluster && i < cluster->gpu_types->len; i++)
        if (!g_ascii_strcasecmp(cluster->gpu_types->pdata[i], type))
            return cluster->gpu_types->pdata[i];
    return type;
}

/* Shares count only for a job that shows no GPU. A job that had a whole node shows both, and its
 * shares are those same GPUs. */
static void read_shares(const struct sacct_resources *given, const struct node_summary *nodes,
                        struct sacct_run *run)
{
    for (enum sharing sharing = 0; sharing < SHARINGS && !given->gpus.length; sharing++) {
        const struct shared_gpu *gpu = &nodes->shared[sharing];
        if (!given->shares[sharing])
            continue;
        run->shares_unsure |= !gpu->shares || gpu->others_differ;
        if (gpu->shares)
            gpu_list_add_part(&run->size.gpus, gpu->type,
                              (double)given->shares[sharing] / (double)gpu->shares);
    }
}

/* The type to charge for a GPU that sacct gives none; "" to leave it without. Of several types that
 * are charged alike, any gives the right price, and so does none if their charge is 1. */
static const char *guess_gpu_type(const struct policy *policy, const struct node_summary *nodes)
{
    if (!nodes->has_gpus || nodes->charges_differ)
        return "";
    if (nodes->types_differ && gpu_type_charge(policy->gpu_types, nodes->gpu_type) == 1)
        return "";
    return nodes->gpu_type;
}

static void read_gpus(const struct sacct_pricer *pricer, const struct sacct_resources *given,
                      const struct node_summary *nodes, struct sacct_run *run)
{
    const struct gpu_list *listed = &given->gpus;
    struct gpu_list *gpus = &run->size.gpus;
    for (size_t i = 0; i < listed->length; i++) {
        const char *type = sacct_gpu_type(pricer->cluster, listed->of[i].type);
        if (!*type) {
            run->types_unknown |= !nodes->has_gpus || nodes->types_differ;
            type = guess_gpu_type(pricer->policy, nodes);
        }
        run->types_unsure |= !*type && nodes->charges_differ;
        gpu_list_add(gpus, type, listed->of[i].count);
    }
    read_shares(given, nodes, run);
    struct job_facts *facts = &run->facts;
    facts_set_size(facts, &run->size, pricer->policy->gpu_types);
    run->gpus_unseen = nodes->has_gpus && !facts->gpus;
    run->shares_seen = given->shares[SHARING_SHARD] || given->shares[SHARING_MPS];
    run->shares_unseen =
        !facts->gpus && (nodes->shared[SHARING_SHARD].shares || nodes->shared[SHARING_MPS].shares);
}

bool sacct_ran(const struct sacct_row *row)
{
    /* A job that is cancelled in the queue gets a start, and sometimes the CPUs it asked for. */
    const char *nodes = row->text[SACCT_NODE_LIST];
    return row->start && row->allocated.cpus > 0 && !(nodes && !strcmp(nodes, "None assigned"));
}

bool sacct_ended(const struct sacct_row *row)
{
    return row->end && !row->resized;
}

static int64_t time_limit_of(const struct sacct_row *row, const struct partition *partition)
{
    if (row->time_limit != UNSET)
        return row->time_limit;
    if (partition && partition->max_time != UNSET)
        return partition->max_time;
    return UNLIMITED;
}

void sacct_price(struct sacct_pricer *pricer, const struct sacct_row *row, struct sacct_run *run)
{
    const char *const *text = row->text;
    const struct partition *partition = NULL;
    if (pricer->cluster && text[SACCT_PARTITION])
        partition = cluster_partition(pricer->cluster, text[SACCT_PARTITION]);
    struct node_summary nodes = nodes_of(pricer, row, partition);
    *run = (struct sacct_run){.cores_unsure = nodes.threads_differ || nodes.cpus == 0};
    if (sacct_ended(row))
        run->state = end_state_named(text[SACCT_STATE]);

    struct job_size *size = &run->size;
    size->nodes = MAX(row->allocated.nodes, 1);
    size->cpus = row->allocated.cpus;
    size->cores = size->cpus;
    if (nodes.cpus > 0)
        size->cores = (int64_t)ceil((double)size->cpus * nodes.cores / nodes.cpus);
    size->total_memory = MAX(row->allocated.memory, 0);
    size->memory = size->total_memory / size->nodes;

    run->facts = (struct job_facts){
        .user = text[SACCT_USER],
        .groups = sacct_groups(pricer, text[SACCT_USER]),
        .exclusive = partition && partition->exclusive,
        .array = row->array_job_id != 0,
        .time = time_limit_of(row, partition),
        .memory = size->memory,
    };
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const char **fact = field_in_facts(&run->facts, field);
        if (fact)
            *fact = sacct_field_text(row, field);
    }
    run->facts.account = account_of(pricer, row);
    read_gpus(pricer, &row->allocated, &nodes, run);
    run->price = job_price(pricer->policy, &run->facts, NULL, size);
}
