/* Reads the values of one line of slurm.conf or gres.conf. */
#include "tools/formats/conf_builder.h"

#include "lib/util/text.h"

const char *conf_value(const struct conf_builder *builder, const char *key)
{
    const char *value = g_hash_table_lookup(builder->line->values, key);
    if (!value && builder->defaults)
        value = g_hash_table_lookup(builder->defaults, key);
    return value;
}

bool conf_says(const struct conf_builder *builder, const char *key, const char *word)
{
    const char *value = conf_value(builder, key);
    return value && !g_ascii_strcasecmp(value, word);
}

bool conf_is_true(const struct conf_builder *builder, const char *key)
{
    return conf_says(builder, key, "yes") || conf_says(builder, key, "true") ||
           conf_says(builder, key, "up") || conf_says(builder, key, "1");
}

void conf_bad_value(struct conf_builder *builder, const char *key, const char *value)
{
    add_line(builder->errors, "%s: cannot read %s=%.60s.", builder->line->place, key, value);
}

/* Slurm takes 0 and UNLIMITED for no figure, and k for 1024. */
int64_t conf_to_figure(struct conf_builder *builder, const char *key, const char *value,
                       int64_t most)
{
    if (!value || !*value || !g_ascii_strcasecmp(value, "unlimited") ||
        !g_ascii_strcasecmp(value, "infinite"))
        return UNSET;
    char *end;
    int64_t number = g_ascii_strtoll(value, &end, 10);
    int64_t scale = 1;
    if (!g_ascii_strcasecmp(end, "k"))
        scale = 1024;
    if (end == value || (*end && scale == 1) || number < 0 || number > most / scale) {
        conf_bad_value(builder, key, value);
        return UNSET;
    }
    if (number == 0)
        return UNSET;
    return number * scale;
}

int64_t conf_figure(struct conf_builder *builder, const char *key, int64_t most, int64_t fallback)
{
    int64_t number = conf_to_figure(builder, key, conf_value(builder, key), most);
    if (number > 0)
        return number;
    return fallback;
}

GPtrArray *conf_hosts(struct conf_builder *builder, const char *key)
{
    const char *list = conf_value(builder, key);
    GPtrArray *hosts = expand_hosts(or_empty(list));
    if (hosts)
        return hosts;
    conf_bad_value(builder, key, list);
    return g_ptr_array_new();
}

static void copy_values(GHashTable *to, GHashTable *from)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, from);
    for (void *key, *value; g_hash_table_iter_next(&each, &key, &value);)
        g_hash_table_insert(to, g_strdup(key), g_strdup(value));
}

void conf_keep_entry(const struct conf_builder *builder, GPtrArray *entries, GPtrArray *nodes)
{
    struct conf_entry *entry = g_new(struct conf_entry, 1);
    entry->place = g_strdup(builder->line->place);
    entry->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    entry->nodes = nodes;
    copy_values(entry->values, builder->defaults);
    copy_values(entry->values, builder->line->values);
    g_ptr_array_add(entries, entry);
}

void conf_entry_destroy(void *entry)
{
    struct conf_entry *own = entry;
    g_free(own->place);
    g_hash_table_unref(own->values);
    g_ptr_array_unref(own->nodes);
    g_free(own);
}
