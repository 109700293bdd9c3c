/* What the parts of the reader of slurm.conf share: its state, and the values of the line in hand.
 * Keys are given in lower case. */
#ifndef TOOLS_FORMATS_CONF_BUILDER_H
#define TOOLS_FORMATS_CONF_BUILDER_H

#include "tools/formats/conf_file.h"
#include "tools/formats/slurm_conf.h"

#define FIGURE_MAX (INT64_C(1) << 40)
#define CPUS_MAX 65535

struct conf_builder {
    struct slurm_conf *conf;
    GPtrArray *errors;
    const struct conf_line *line;
    GHashTable *defaults; /* from NodeName=DEFAULT or PartitionName=DEFAULT; may be NULL */
    GHashTable *gres;     /* node, or "" for any, -> GPtrArray of gres.conf's struct conf_line */
    GHashTable *sets;     /* NodeSet -> struct conf_line */
    GPtrArray *nodes;     /* names, in the file's order */
};

/* The line's value, or else that of its DEFAULT line, or NULL. */
const char *conf_value(const struct conf_builder *builder, const char *key);
bool conf_says(const struct conf_builder *builder, const char *key, const char *word);
bool conf_is_true(const struct conf_builder *builder, const char *key);

/* These report a value that cannot be read. */
void conf_bad_value(struct conf_builder *builder, const char *key, const char *value);
int64_t conf_to_figure(struct conf_builder *builder, const char *key, const char *value,
                       int64_t most);
int64_t conf_figure(struct conf_builder *builder, const char *key, int64_t most, int64_t fallback);
GPtrArray *conf_hosts(struct conf_builder *builder, const char *key); /* never NULL */

/* Adds the line in hand to `entries`, and takes `nodes`. */
void conf_keep_entry(const struct conf_builder *builder, GPtrArray *entries, GPtrArray *nodes);
void conf_entry_destroy(void *entry);

/* In slurm_conf_nodes.c: a line of gres.conf, a NodeName line, and a partition's Nodes. */
void conf_read_gres_line(struct conf_builder *builder);
void conf_read_node_line(struct conf_builder *builder);
void conf_read_members(struct conf_builder *builder, struct partition *partition);

#endif
