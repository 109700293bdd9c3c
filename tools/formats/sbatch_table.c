/* The table of sbatch's options: first those that set something in a job, then those that no
 * policy sees. */
#include "tools/formats/sbatch_table.h"

#include <getopt.h>

#define SETS(set, member) required_argument, set, offsetof(struct job, member)
#define MAY_SET(set, member) optional_argument, set, offsetof(struct job, member)

const struct sbatch_option sbatch_table[] = {
    {"account", 'A', SETS(sbatch_set_account, account)},
    {"array", 'a', SETS(sbatch_set_array, array_tasks)},
    {"begin", 'b', SETS(sbatch_set_begin, begin)},
    {"chdir", 'D', SETS(sbatch_set_folder, work_dir)},
    {"comment", 0, SETS(sbatch_set_text, comment)},
    {"constraint", 'C', SETS(sbatch_set_text, constraint)},
    {"core-spec", 'S', SETS(sbatch_set_core_spec, core_spec)},
    {"cpus-per-gpu", 0, SETS(sbatch_set_count, cpus_per_gpu)},
    {"cpus-per-task", 'c', SETS(sbatch_set_count, cpus_per_task)},
    {"exclude", 'x', SETS(sbatch_set_nodelist, excluded)},
    {"exclusive", 0, MAY_SET(sbatch_set_exclusive, exclusive)},
    {"exclusive-node", 0, MAY_SET(sbatch_set_flag, options.exclusive_node)},
    {"explain-policy", 0, no_argument, sbatch_set_flag, offsetof(struct job, options.explain)},
    {"extra-node-info", 'B', required_argument, sbatch_set_node_info, 0},
    {"gpu-mem", 0, SETS(sbatch_set_text, options.gpu_memory)},
    {"gpu-type", 0, SETS(sbatch_set_text, options.gpu_type)},
    {"gpus", 'G', SETS(sbatch_set_gpus, gpus[GPUS_PER_JOB])},
    {"gpus-per-node", 0, SETS(sbatch_set_gpus, gpus[GPUS_PER_NODE])},
    {"gpus-per-socket", 0, SETS(sbatch_set_gpus, gpus[GPUS_PER_SOCKET])},
    {"gpus-per-task", 0, SETS(sbatch_set_gpus, gpus[GPUS_PER_TASK])},
    {"gres", 0, SETS(sbatch_set_gres, gpus[GPUS_PER_NODE])},
    {"hint", 0, SETS(sbatch_set_hint, threads_per_core)},
    {"job-name", 'J', SETS(sbatch_set_text, name)},
    {"licenses", 'L', SETS(sbatch_set_text, licenses)},
    {"mem", 0, SETS(sbatch_set_memory, memory_per_node)},
    {"mem-per-cpu", 0, SETS(sbatch_set_memory, memory_per_cpu)},
    {"mem-per-gpu", 0, SETS(sbatch_set_memory, memory_per_gpu)},
    {"mincpus", 0, SETS(sbatch_set_count, min_cpus_per_node)},
    {"nice", 0, MAY_SET(sbatch_set_nice, nice)},
    {"no-requeue", 0, no_argument, sbatch_set_zero, offsetof(struct job, requeue)},
    {"nodelist", 'w', SETS(sbatch_set_nodelist, nodelist)},
    {"nodes", 'N', SETS(sbatch_set_nodes, node_counts)},
    {"ntasks", 'n', SETS(sbatch_set_count, tasks)},
    {"ntasks-per-core", 0, SETS(sbatch_set_count, tasks_per_core)},
    {"ntasks-per-gpu", 0, SETS(sbatch_set_count, tasks_per_gpu)},
    {"ntasks-per-node", 0, SETS(sbatch_set_count, tasks_per_node)},
    {"ntasks-per-socket", 0, SETS(sbatch_set_count, tasks_per_socket)},
    {"overcommit", 'O', no_argument, sbatch_set_flag, offsetof(struct job, overcommit)},
    {"partition", 'p', SETS(sbatch_set_text, partition)},
    {"prefer", 0, SETS(sbatch_set_text, prefer)},
    {"qos", 'q', SETS(sbatch_set_text, qos)},
    {"reboot", 0, no_argument, sbatch_set_flag, offsetof(struct job, exclusive)},
    {"requeue", 0, no_argument, sbatch_set_one, offsetof(struct job, requeue)},
    {"reservation", 0, SETS(sbatch_set_text, reservation)},
    {"sockets-per-node", 0, SETS(sbatch_set_count, sockets_per_node)},
    {"spread-job", 0, no_argument, sbatch_set_spread, 0},
    {"tasks-per-node", 0, SETS(sbatch_set_count, tasks_per_node)},
    {"thread-spec", 0, SETS(sbatch_set_core_spec, core_spec)},
    {"threads-per-core", 0, SETS(sbatch_set_count, threads_per_core)},
    {"time", 't', SETS(sbatch_set_time, time)},
    {"time-min", 0, SETS(sbatch_set_time, time_min)},
    {"tres-per-task", 0, SETS(sbatch_set_tres_per_task, gpus[GPUS_PER_TASK])},
    {"wrap", 0, SETS(sbatch_set_wrap, name)},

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
    if (option->set == sbatch_set_memory && parser->memory != member)
        return g_strdup("give only one of --mem, --mem-per-cpu and --mem-per-gpu.");
    const char *hint = "";
    if (option->set == sbatch_set_begin)
        hint = " Write it as now+2hours or 2027-01-15T10:00.";
    return g_strdup_printf("cannot read --%s=%.60s.%s", option->name, value, hint);
}

bool sbatch_option_asks_gpus(const struct sbatch_option *option)
{
    return option->set == sbatch_set_gres || option->set == sbatch_set_gpus;
}
