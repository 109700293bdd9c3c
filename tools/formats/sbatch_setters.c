/* Reads the values of sbatch's options into a job. */
#include "tools/formats/sbatch_setters.h"

#include <inttypes.h>
#include <string.h>

#include "lib/job/array.h"
#include "lib/job/gres.h"
#include "lib/util/calendar.h"
#include "tools/formats/conf_file.h"

#define COUNT_LIMIT 0xfffffff0
#define LISTED_NODES_MAX 65536
#define NODE_COUNTS_TEXT_MAX 65536

bool sbatch_set_text(struct option_parser *parser G_GNUC_UNUSED, void *at, const char *value)
{
    char **text = at;
    g_clear_pointer(text, g_free);
    if (*value)
        *text = g_strdup(value);
    return true;
}

bool sbatch_set_account(struct option_parser *parser, void *at, const char *value)
{
    parser->job->account_implied = false;
    return sbatch_set_text(parser, at, value);
}

bool sbatch_set_folder(struct option_parser *parser, void *at, const char *value)
{
    if (!parser->folder || g_path_is_absolute(value))
        return sbatch_set_text(parser, at, value);
    g_autofree char *full = g_build_filename(parser->folder, value, NULL);
    return sbatch_set_text(parser, at, full);
}

bool sbatch_set_wrap(struct option_parser *parser, void *at, const char *value G_GNUC_UNUSED)
{
    if (*(char **)at)
        return true;
    return sbatch_set_text(parser, at, "wrap");
}

bool sbatch_set_flag(struct option_parser *parser G_GNUC_UNUSED, void *at, const char *value)
{
    *(bool *)at = !value || !g_ascii_strcasecmp(value, "yes");
    return *(bool *)at || !g_ascii_strcasecmp(value, "no");
}

bool sbatch_set_exclusive(struct option_parser *parser G_GNUC_UNUSED, void *at, const char *value)
{
    static const char *const sharing[] = {"user", "mcs", "topo", "oversubscribe", NULL};
    if (!value)
        value = "exclusive";
    g_autofree char *word = g_ascii_strdown(value, -1);
    *(bool *)at = !strcmp(word, "exclusive");
    return *(bool *)at || g_strv_contains(sharing, word);
}

bool sbatch_set_count(struct option_parser *parser G_GNUC_UNUSED, void *at, const char *value)
{
    return g_ascii_string_to_signed(value, 10, 1, COUNT_LIMIT, at, NULL);
}

bool sbatch_set_nice(struct option_parser *parser G_GNUC_UNUSED, void *at, const char *value)
{
    if (!value)
        value = "100";
    return g_ascii_string_to_signed(value, 10, -INT32_MAX, INT32_MAX, at, NULL);
}

bool sbatch_set_one(struct option_parser *parser G_GNUC_UNUSED, void *at,
                    const char *value G_GNUC_UNUSED)
{
    *(int64_t *)at = 1;
    return true;
}

bool sbatch_set_zero(struct option_parser *parser G_GNUC_UNUSED, void *at,
                     const char *value G_GNUC_UNUSED)
{
    *(int64_t *)at = 0;
    return true;
}

bool sbatch_set_hint(struct option_parser *parser, void *at, const char *value)
{
    if (!strcmp(value, "nomultithread") || !strcmp(value, "memory_bound"))
        return sbatch_set_one(parser, at, value);
    return true;
}

bool sbatch_set_time(struct option_parser *parser G_GNUC_UNUSED, void *at, const char *value)
{
    if (!strcmp(value, "-1"))
        value = "unlimited";
    return parse_time(value, at);
}

bool sbatch_set_array(struct option_parser *parser G_GNUC_UNUSED, void *at, const char *value)
{
    return array_count_tasks(value, at);
}

/* Appends to `counts` one part of a list: a count, a range, or a range with a step as in 2-8:2. */
static bool add_node_counts(struct option_parser *parser, const char *part, GString *counts)
{
    g_auto(GStrv) stepped = g_strsplit(part, ":", 2);
    if (!*stepped)
        return false;
    g_auto(GStrv) ends = g_strsplit(stepped[0], "-", 2);
    int64_t first;
    if (!*ends || !sbatch_set_count(parser, &first, ends[0]))
        return false;
    int64_t last = first;
    if (ends[1] && (!sbatch_set_count(parser, &last, ends[1]) || first > last))
        return false;
    int64_t step = 1;
    if (stepped[1] && (last > LISTED_NODES_MAX || !sbatch_set_count(parser, &step, stepped[1])))
        return false;
    last -= (last - first) % step;
    if (step == 1)
        g_string_append_printf(counts, ",%" PRId64 "-%" PRId64, first, last);
    for (int64_t count = first; step > 1 && count <= last; count += step)
        g_string_append_printf(counts, ",%" PRId64, count);
    parser->job->min_nodes = MIN(parser->job->min_nodes, first);
    parser->job->max_nodes = MAX(parser->job->max_nodes, last);
    return counts->len <= NODE_COUNTS_TEXT_MAX;
}

bool sbatch_set_nodes(struct option_parser *parser, void *at, const char *value)
{
    parser->job->min_nodes = UNLIMITED;
    parser->job->max_nodes = 0;
    g_autoptr(GString) counts = g_string_new(NULL);
    g_auto(GStrv) parts = g_strsplit(value, ",", -1);
    for (GStrv part = parts; *part; part++)
        if (!add_node_counts(parser, *part, counts))
            return false;
    if (!*parts)
        return false;
    /* A single count or range needs no list: min_nodes and max_nodes say it all. */
    if (!strpbrk(value, ",:"))
        return sbatch_set_text(parser, at, "");
    return sbatch_set_text(parser, at, counts->str + 1);
}

bool sbatch_set_spread(struct option_parser *parser, void *at G_GNUC_UNUSED,
                       const char *value G_GNUC_UNUSED)
{
    parser->spread = true;
    return true;
}

bool sbatch_set_core_spec(struct option_parser *parser G_GNUC_UNUSED, void *at, const char *value)
{
    *(bool *)at = true;
    return g_ascii_string_to_signed(value, 10, 0, COUNT_LIMIT, NULL, NULL);
}

/* SOCKETS[:CORES[:THREADS]], each of which may be a star. */
bool sbatch_set_node_info(struct option_parser *parser, void *at G_GNUC_UNUSED, const char *value)
{
    int64_t cores;
    int64_t *figures[] = {&parser->job->sockets_per_node, &cores, &parser->job->threads_per_core};
    g_auto(GStrv) parts = g_strsplit(value, ":", G_N_ELEMENTS(figures));
    for (size_t i = 0; i < G_N_ELEMENTS(figures) && parts[i]; i++)
        if (strcmp(parts[i], "*") != 0 && !sbatch_set_count(parser, figures[i], parts[i]))
            return false;
    return *parts != NULL;
}

bool sbatch_set_nodelist(struct option_parser *parser G_GNUC_UNUSED, void *at, const char *value)
{
    g_autoptr(GPtrArray) hosts = expand_hosts(value);
    if (!hosts || !hosts->len)
        return false;
    g_ptr_array_add(hosts, NULL);
    g_strfreev(*(GStrv *)at);
    *(GStrv *)at = g_strdupv((GStrv)hosts->pdata);
    return true;
}

bool sbatch_set_memory(struct option_parser *parser, void *at, const char *value)
{
    struct job *job = parser->job;
    if (parser->memory && parser->memory != at)
        return false;
    parser->memory = at;
    job->memory_per_node = job->memory_per_cpu = job->memory_per_gpu = UNSET;
    return parse_size(value, at);
}

/* As in the controller, an update's GPUs join those of other types that the job has. */
bool sbatch_set_gres(struct option_parser *parser, void *at, const char *value)
{
    struct job *job = parser->job;
    struct share_count *shares = job->shares[(struct gpu_list *)at - job->gpus];
    if (*value && g_ascii_strcasecmp(value, "none") != 0)
        return !gres_read(value, at) && !gres_read_shares(value, shares);
    if (job->id) {
        ((struct gpu_list *)at)->length = 0;
        memset(shares, 0, SHARINGS * sizeof *shares);
    }
    return true;
}

/* Besides generic resources, it may give cpu=COUNT. */
bool sbatch_set_tres_per_task(struct option_parser *parser, void *at, const char *value)
{
    g_auto(GStrv) entries = g_strsplit(value, ",", -1);
    for (GStrv entry = entries; *entry; entry++)
        if ((g_str_has_prefix(*entry, "cpu=") || g_str_has_prefix(*entry, "cpu:")) &&
            !sbatch_set_count(parser, &parser->job->cpus_per_task, *entry + strlen("cpu=")))
            return false;
    return *value && sbatch_set_gres(parser, at, value);
}

bool sbatch_set_gpus(struct option_parser *parser, void *at, const char *value)
{
    g_auto(GStrv) entries = g_strsplit(value, ",", -1);
    g_autofree char *joined = g_strjoinv(",gpu:", entries);
    g_autofree char *gres = g_strconcat("gpu:", joined, NULL);
    return *value && sbatch_set_gres(parser, at, gres);
}

bool sbatch_set_begin(struct option_parser *parser, void *at, const char *value)
{
    static const struct {
        const char *name;
        time_t seconds;
    } units[] = {
        {"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", 86400}, {"weeks", 604800}};
    if (!g_str_has_prefix(value, "now"))
        return parse_instant(parser->zone, value, at);
    char *unit;
    int64_t count = g_ascii_strtoll(value + strlen("now"), &unit, 10);
    for (size_t i = 0; count >= 0 && count <= COUNT_LIMIT && i < G_N_ELEMENTS(units); i++) {
        if (g_str_has_prefix(units[i].name, unit)) {
            *(time_t *)at = parser->now + count * units[i].seconds;
            return true;
        }
    }
    return false;
}
