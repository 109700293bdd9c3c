/* The options of sbatch, and what each sets in the plain job. */
#include "tools/formats/sbatch_table.h"

#include <getopt.h>
#include <inttypes.h>
#include <string.h>

#include "lib/job/array.h"
#include "lib/job/gres.h"
#include "lib/util/calendar.h"
#include "lib/util/text.h"
#include "tools/formats/conf_file.h"

#define COUNT_LIMIT 0xfffffff0
#define LISTED_NODES_MAX 65536
#define NODE_COUNTS_TEXT_MAX 65536

static bool set_text(struct option_parser *parser G_GNUC_UNUSED, void *at, const char *value)
{
    g_free(*(char **)at);
    *(char **)at = *value ? g_strdup(value) : NULL;
    return true;
}

static bool set_account(struct option_parser *parser, void *at, const char *value)
{
    parser->job->account_implied = false;
    return set_text(parser, at, value);
}

static bool set_folder(struct option_parser *parser, void *at, const char *value)
{
    g_autofree char *full = parser->folder && !g_path_is_absolute(value)
                                ? g_build_filename(parser->folder, value, NULL)
                                : NULL;
    return set_text(parser, at, full ? full : value);
}

static bool set_wrap(struct option_parser *parser, void *at, const char *value G_GNUC_UNUSED)
{
    return *(char **)at || set_text(parser, at, "wrap");
}

static bool set_flag(struct option_parser *parser G_GNUC_UNUSED, void *at, const char *value)
{
    *(bool *)at = !value || !g_ascii_strcasecmp(value, "yes");
    return *(bool *)at || !g_ascii_strcasecmp(value, "no");
}

static bool set_exclusive(struct option_parser *parser G_GNUC_UNUSED, void *at, const char *value)
{
    static const char *const sharing[] = {"user", "mcs", "topo", "oversubscribe", NULL};
    g_autofree char *word = g_ascii_strdown(value ? value : "exclusive", -1);
    *(bool *)at = !strcmp(word, "exclusive");
    return *(bool *)at || g_strv_contains(sharing, word);
}

static bool set_count(struct option_parser *parser G_GNUC_UNUSED, void *at, const char *value)
{
    return g_ascii_string_to_signed(value, 10, 1, COUNT_LIMIT, at, NULL);
}

static bool set_nice(struct option_parser *parser G_GNUC_UNUSED, void *at, const char *value)
{
    return g_ascii_string_to_signed(value ? value : "100", 10, -INT32_MAX, INT32_MAX, at, NULL);
}

static bool set_one(struct option_parser *parser G_GNUC_UNUSED, void *at,
                    const char *value G_GNUC_UNUSED)
{
    *(int64_t *)at = 1;
    return true;
}

static bool set_zero(struct option_parser *parser G_GNUC_UNUSED, void *at,
                     const char *value G_GNUC_UNUSED)
{
    *(int64_t *)at = 0;
    return true;
}

static bool set_hint(struct option_parser *parser, void *at, const char *value)
{
    return (strcmp(value, "nomultithread") != 0 && strcmp(value, "memory_bound") != 0) ||
           set_one(parser, at, value);
}

static bool set_time(struct option_parser *parser G_GNUC_UNUSED, void *at, const char *value)
{
    return parse_time(strcmp(value, "-1") != 0 ? value : "unlimited", at);
}

static bool set_array(struct option_parser *parser G_GNUC_UNUSED, void *at, const char *value)
{
    return array_count_tasks(value, at);
}

/* Appends to `counts` one part of a list: a count, a range, or a range with a step as in 2-8:2. */
static bool add_node_counts(struct option_parser *parser, const char *part, GString *counts)
{
    g_auto(GStrv) stepped = g_strsplit(part, ":", 2);
    g_auto(GStrv) ends = g_strsplit(*stepped ? stepped[0] : "", "-", 2);
    int64_t first;
    int64_t last;
    int64_t step = 1;
    if (!*ends || !set_count(parser, &first, ends[0]) ||
        !set_count(parser, &last, ends[ends[1] != NULL]) || first > last ||
        (stepped[1] && (last > LISTED_NODES_MAX || !set_count(parser, &step, stepped[1]))))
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

static bool set_nodes(struct option_parser *parser, void *at, const char *value)
{
    parser->job->min_nodes = UNLIMITED;
    parser->job->max_nodes = 0;
    g_autoptr(GString) counts = g_string_new(NULL);
    g_auto(GStrv) parts = g_strsplit(value, ",", -1);
    for (GStrv part = parts; *part; part++)
        if (!add_node_counts(parser, *part, counts))
            return false;
    return *parts && set_text(parser, at, strpbrk(value, ",:") ? counts->str + 1 : "");
}

static bool set_spread(struct option_parser *parser, void *at G_GNUC_UNUSED,
                       const char *value G_GNUC_UNUSED)
{
    parser->spread = true;
    return true;
}

static bool set_core_spec(struct option_parser *parser G_GNUC_UNUSED, void *at, const char *value)
{
    *(bool *)at = true;
    return g_ascii_string_to_signed(value, 10, 0, COUNT_LIMIT, NULL, NULL);
}

/* SOCKETS[:CORES[:THREADS]], each of which may be a star. */
static bool set_node_info(struct option_parser *parser, void *at G_GNUC_UNUSED, const char *value)
{
    int64_t cores;
    int64_t *figures[] = {&parser->job->sockets_per_node, &cores, &parser->job->threads_per_core};
    g_auto(GStrv) parts = g_strsplit(value, ":", G_N_ELEMENTS(figures));
    for (size_t i = 0; i < G_N_ELEMENTS(figures) && parts[i]; i++)
        if (strcmp(parts[i], "*") != 0 && !set_count(parser, figures[i], parts[i]))
            return false;
    return *parts != NULL;
}

static bool set_nodelist(struct option_parser *parser G_GNUC_UNUSED, void *at, const char *value)
{
    g_autoptr(GPtrArray) hosts = expand_hosts(value);
    if (!hosts || !hosts->len)
        return false;
    g_ptr_array_add(hosts, NULL);
    g_strfreev(*(GStrv *)at);
    *(GStrv *)at = g_strdupv((GStrv)hosts->pdata);
    return true;
}

static bool set_memory(struct option_parser *parser, void *at, const char *value)
{
    struct job *job = parser->job;
    if (parser->memory && parser->memory != at)
        return false;
    parser->memory = at;
    job->memory_per_node = job->memory_per_cpu = job->memory_per_gpu = UNSET;
    return parse_size(value, at);
}

/* As in the controller, an update's GPUs join those of other types that the job has. */
static bool set_gres(struct option_parser *parser, void *at, const char *value)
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
static bool set_tres_per_task(struct option_parser *parser, void *at, const char *value)
{
    g_auto(GStrv) entries = g_strsplit(value, ",", -1);
    for (GStrv entry = entries; *entry; entry++)
        if ((g_str_has_prefix(*entry, "cpu=") || g_str_has_prefix(*entry, "cpu:")) &&
            !set_count(parser, &parser->job->cpus_per_task, *entry + strlen("cpu=")))
            return false;
    return *value && set_gres(parser, at, value);
}

static bool set_gpus(struct option_parser *parser, void *at, const char *value)
{
    g_auto(GStrv) entries = g_strsplit(value, ",", -1);
    g_autofree char *joined = g_strjoinv(",gpu:", entries);
    g_autofree char *gres = g_strconcat("gpu:", joined, NULL);
    return *value && set_gres(parser, at, gres);
}

static bool set_begin(struct option_parser *parser, void *at, const char *value)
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

#define SETS(set, member) required_argument, set, offsetof(struct job, member)
#define MAY_SET(set, member) optional_argument, set, offsetof(struct job, member)

const struct sbatch_option sbatch_table[] = {
    {"account", 'A', SETS(set_account, account)},
    {"array", 'a', SETS(set_array, array_tasks)},
    {"begin", 'b', SETS(set_begin, begin)},
    {"chdir", 'D', SETS(set_folder, work_dir)},
    {"comment", 0, SETS(set_text, comment)},
    {"constraint", 'C', SETS(set_text, constraint)},
    {"core-spec", 'S', SETS(set_core_spec, core_spec)},
    {"cpus-per-gpu", 0, SETS(set_count, cpus_per_gpu)},
    {"cpus-per-task", 'c', SETS(set_count, cpus_per_task)},
    {"exclude", 'x', SETS(set_nodelist, excluded)},
    {"exclusive", 0, MAY_SET(set_exclusive, exclusive)},
    {"exclusive-node", 0, MAY_SET(set_flag, options.exclusive_node)},
    {"explain-policy", 0, no_argument, set_flag, offsetof(struct job, options.explain)},
    {"extra-node-info", 'B', required_argument, set_node_info, 0},
    {"gpu-mem", 0, SETS(set_text, options.gpu_memory)},
    {"gpu-type", 0, SETS(set_text, options.gpu_type)},
    {"gpus", 'G', SETS(set_gpus, gpus[GPUS_PER_JOB])},
    {"gpus-per-node", 0, SETS(set_gpus, gpus[GPUS_PER_NODE])},
    {"gpus-per-socket", 0, SETS(set_gpus, gpus[GPUS_PER_SOCKET])},
    {"gpus-per-task", 0, SETS(set_gpus, gpus[GPUS_PER_TASK])},
    {"gres", 0, SETS(set_gres, gpus[GPUS_PER_NODE])},
    {"hint", 0, SETS(set_hint, threads_per_core)},
    {"job-name", 'J', SETS(set_text, name)},
    {"licenses", 'L', SETS(set_text, licenses)},
    {"mem", 0, SETS(set_memory, memory_per_node)},
    {"mem-per-cpu", 0, SETS(set_memory, memory_per_cpu)},
    {"mem-per-gpu", 0, SETS(set_memory, memory_per_gpu)},
    {"mincpus", 0, SETS(set_count, min_cpus_per_node)},
    {"nice", 0, MAY_SET(set_nice, nice)},
    {"no-requeue", 0, no_argument, set_zero, offsetof(struct job, requeue)},
    {"nodelist", 'w', SETS(set_nodelist, nodelist)},
    {"nodes", 'N', SETS(set_nodes, node_counts)},
    {"ntasks", 'n', SETS(set_count, tasks)},
    {"ntasks-per-core", 0, SETS(set_count, tasks_per_core)},
    {"ntasks-per-gpu", 0, SETS(set_count, tasks_per_gpu)},
    {"ntasks-per-node", 0, SETS(set_count, tasks_per_node)},
    {"ntasks-per-socket", 0, SETS(set_count, tasks_per_socket)},
    {"overcommit", 'O', no_argument, set_flag, offsetof(struct job, overcommit)},
    {"partition", 'p', SETS(set_text, partition)},
    {"prefer", 0, SETS(set_text, prefer)},
    {"qos", 'q', SETS(set_text, qos)},
    {"reboot", 0, no_argument, set_flag, offsetof(struct job, exclusive)},
    {"requeue", 0, no_argument, set_one, offsetof(struct job, requeue)},
    {"reservation", 0, SETS(set_text, reservation)},
    {"sockets-per-node", 0, SETS(set_count, sockets_per_node)},
    {"spread-job", 0, no_argument, set_spread, 0},
    {"tasks-per-node", 0, SETS(set_count, tasks_per_node)},
    {"thread-spec", 0, SETS(set_core_spec, core_spec)},
    {"threads-per-core", 0, SETS(set_count, threads_per_core)},
    {"time", 't', SETS(set_time, time)},
    {"time-min", 0, SETS(set_time, time_min)},
    {"tres-per-task", 0, SETS(set_tres_per_task, gpus[GPUS_PER_TASK])},
    {"wrap", 0, SETS(set_wrap, name)},

    {"acctg-freq", 0, required_argument, NULL, 0},
    {"batch", 0, required_argument, NULL, 0},
    {"cluster-constraint", 0, required_argument, NULL, 0},
    {"clusters", 'M', required_argument, NULL, 0},
    {"consolidate-segments", 0, no_argument, NULL, 0},
    {"container", 0, required_argument, NULL, 0},
    {"container-id", 0, required_argument, NULL, 0},
    {"contiguous", 0, no_argument, NULL, 0},
    {"cores-per-socket", 0, required_argument, NULL, 0},
    {"cpu-bind", 0, required_argument, NULL, 0},
    {"cpu-freq", 0, required_argument, NULL, 0},
    {"deadline", 0, required_argument, NULL, 0},
    {"delay-boot", 0, required_argument, NULL, 0},
    {"dependency", 'd', required_argument, NULL, 0},
    {"distribution", 'm', required_argument, NULL, 0},
    {"error", 'e', required_argument, NULL, 0},
    {"export", 0, required_argument, NULL, 0},
    {"export-file", 0, required_argument, NULL, 0},
    {"extra", 0, required_argument, NULL, 0},
    {"get-user-env", 0, optional_argument, NULL, 0},
    {"gid", 0, required_argument, NULL, 0},
    {"gpu-bind", 0, required_argument, NULL, 0},
    {"gpu-freq", 0, required_argument, NULL, 0},
    {"gres-flags", 0, required_argument, NULL, 0},
    {"hold", 'H', no_argument, NULL, 0},
    {"ignore-pbs", 0, no_argument, NULL, 0},
    {"input", 'i', required_argument, NULL, 0},
    {"kill-on-invalid-dep", 0, required_argument, NULL, 0},
    {"mail-type", 0, required_argument, NULL, 0},
    {"mail-user", 0, required_argument, NULL, 0},
    {"mcs-label", 0, required_argument, NULL, 0},
    {"mem-bind", 0, required_argument, NULL, 0},
    {"network", 0, required_argument, NULL, 0},
    {"no-kill", 'k', optional_argument, NULL, 0},
    {"oom-kill-step", 0, optional_argument, NULL, 0},
    {"open-mode", 0, required_argument, NULL, 0},
    {"output", 'o', required_argument, NULL, 0},
    {"oversubscribe", 's', no_argument, NULL, 0},
    {"parsable", 0, no_argument, NULL, 0},
    {"priority", 0, required_argument, NULL, 0},
    {"profile", 0, required_argument, NULL, 0},
    {"propagate", 0, optional_argument, NULL, 0},
    {"pty", 0, no_argument, NULL, 0},
    {"quiet", 'Q', no_argument, NULL, 0},
    {"resv-ports", 0, optional_argument, NULL, 0},
    {"segment", 0, required_argument, NULL, 0},
    {"signal", 0, required_argument, NULL, 0},
    {"spread-segments", 0, no_argument, NULL, 0},
    {"stepmgr", 0, no_argument, NULL, 0},
    {"switches", 0, required_argument, NULL, 0},
    {"test-only", 0, no_argument, NULL, 0},
    {"tmp", 0, required_argument, NULL, 0},
    {"tres-bind", 0, required_argument, NULL, 0},
    {"uid", 0, required_argument, NULL, 0},
    {"use-min-nodes", 0, no_argument, NULL, 0},
    {"verbose", 'v', no_argument, NULL, 0},
    {"wait", 'W', no_argument, NULL, 0},
    {"wait-all-nodes", 0, required_argument, NULL, 0},
    {"wckey", 0, required_argument, NULL, 0},
};

const size_t sbatch_table_length = G_N_ELEMENTS(sbatch_table);

char *sbatch_option_apply(struct option_parser *parser, const struct sbatch_option *option,
                          const char *value)
{
    void *member = (char *)parser->job + option->offset;
    if (!option->set || option->set(parser, member, value))
        return NULL;
    if (option->set == set_memory && parser->memory != member)
        return g_strdup("give only one of --mem, --mem-per-cpu and --mem-per-gpu.");
    return g_strdup_printf("cannot read --%s=%.60s.%s", option->name, value,
                           option->set == set_begin ? " Write it as now+2hours or 2027-01-15T10:00."
                                                    : "");
}

bool sbatch_option_asks_gpus(const struct sbatch_option *option)
{
    return option->set == set_gres || option->set == set_gpus;
}
