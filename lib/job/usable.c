/* The part of a cluster that a job's --exclude and --constraint leave to it. */
#include "lib/job/usable.h"

#include <string.h>

#define OPERATORS "&,|()"

/* It is worked out for each different list of features, under Slurm's locks. */
#define CONSTRAINT_LENGTH_MAX 256

static bool has_feature(const char *features, const char *name, size_t length)
{
    for (const char *at = features; at; at = strchr(at, ',')) {
        if (*at == ',')
            at++;
        if (!strncmp(at, name, length) && (!at[length] || at[length] == ','))
            return true;
    }
    return false;
}

/* Slurm reads a constraint from left to right, and allows one level of parentheses. */
struct term {
    bool holds;
    char joiner; /* the operator before the next value */
};

static void join(struct term *term, bool value)
{
    if (term->joiner == '|')
        term->holds = term->holds || value;
    else
        term->holds = term->holds && value;
}

bool constraint_allows(const char *constraint, const char *features)
{
    if (!constraint || strpbrk(constraint, "*[") || strlen(constraint) > CONSTRAINT_LENGTH_MAX)
        return true;
    struct term outer = {true, '&'};
    struct term inner = {true, '&'};
    struct term *term = &outer;
    for (const char *at = constraint; *at;) {
        size_t length = strcspn(at, OPERATORS);
        if (length) {
            join(term, has_feature(features, at, length));
        } else if (*at == '(') {
            inner = (struct term){true, '&'};
            term = &inner;
        } else if (*at == ')') {
            join(&outer, inner.holds);
            term = &outer;
        } else {
            term->joiner = *at;
        }
        at += MAX(length, 1);
    }
    return outer.holds;
}

/* struct node_kind -> how many nodes of it the job may get. */
static GHashTable *count_usable(const struct cluster *cluster, const struct job *job)
{
    g_autoptr(GHashTable) excluded = g_hash_table_new(g_str_hash, g_str_equal);
    for (GStrv name = job->excluded; name && *name; name++)
        g_hash_table_add(excluded, *name);
    g_autoptr(GHashTable) allowed = g_hash_table_new(g_str_hash, g_str_equal); /* by features */
    GHashTable *counts = g_hash_table_new(NULL, NULL);

    GHashTableIter each;
    g_hash_table_iter_init(&each, cluster->nodes);
    for (void *name, *kind; g_hash_table_iter_next(&each, &name, &kind);) {
        char *features = g_hash_table_lookup(cluster->features, name);
        if (!features)
            features = "";
        if (!g_hash_table_contains(allowed, features))
            g_hash_table_insert(allowed, features,
                                GINT_TO_POINTER(constraint_allows(job->constraint, features)));
        if (!g_hash_table_lookup(allowed, features) || g_hash_table_contains(excluded, name))
            continue;
        int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, kind));
        g_hash_table_insert(counts, kind, GINT_TO_POINTER(count + 1));
    }
    return counts;
}

static void add_partition(struct cluster *usable, const struct partition *whole, GHashTable *counts)
{
    struct partition *partition = cluster_add_partition(usable, whole->name);
    struct partition own = *partition;
    *partition = *whole;
    partition->name = own.name;
    partition->groups = own.groups;
    partition->nodes = 0;
    for (guint i = 0; i < whole->groups->len; i++) {
        struct node_group group = g_array_index(whole->groups, struct node_group, i);
        group.count = MIN(group.count, GPOINTER_TO_INT(g_hash_table_lookup(counts, group.kind)));
        if (group.count)
            g_array_append_val(partition->groups, group);
        partition->nodes += group.count;
    }
    if (usable->default_partition == whole)
        usable->default_partition = partition;
}

struct cluster *cluster_usable_by(const struct cluster *cluster, const struct job *job)
{
    if (!job->excluded && !job->constraint)
        return NULL;
    struct cluster *usable = cluster_share(cluster);
    g_autoptr(GHashTable) counts = count_usable(cluster, job);
    for (guint i = 0; i < cluster->partitions->len; i++)
        add_partition(usable, cluster->partitions->pdata[i], counts);
    return usable;
}
