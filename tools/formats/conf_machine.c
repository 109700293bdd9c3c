/* Reads the schedulers' parameters, multifactor's weights, and the order of nodes and partitions.
 */
#include "tools/formats/conf_machine.h"

#include <stddef.h>
#include <string.h>

#include "lib/util/text.h"

#define PARAMETER(name) #name, offsetof(struct scheduler_parameters, name)
#define DISABLED (-1)

/* The ranges are Slurm's. */
static const struct parameter {
    const char *name;
    size_t offset;
    int64_t least, most;
    int64_t scale; /* from slurm.conf's unit to ours */
} parameters[] = {
    {PARAMETER(batch_sched_delay), 0, INT32_MAX, 1},
    {PARAMETER(sched_interval), DISABLED, INT32_MAX, 1},
    {PARAMETER(default_queue_depth), 0, INT32_MAX, 1},
    {PARAMETER(partition_job_depth), 0, INT32_MAX, 1},
    {PARAMETER(sched_max_job_start), 0, INT32_MAX, 1},
    {PARAMETER(bf_interval), DISABLED, 10800, 1},
    {PARAMETER(bf_window), 1, 43200, 60},
    {PARAMETER(bf_resolution), 1, 3600, 1},
    {PARAMETER(bf_window_linear), 0, INT32_MAX, 1},
    {PARAMETER(bf_max_job_test), 1, 1000000, 1},
    {PARAMETER(bf_node_space_size), 2, 2000000, 1},
    {PARAMETER(bf_max_job_start), 0, 10000, 1},
    {PARAMETER(bf_max_job_array_resv), 0, 1000, 1},
    {PARAMETER(bf_max_job_user), 0, INT32_MAX, 1},
    {PARAMETER(bf_max_job_part), 0, INT32_MAX, 1},
    {PARAMETER(bf_max_job_user_part), 0, INT32_MAX, 1},
    {PARAMETER(bf_max_job_assoc), 0, INT32_MAX, 1},
    {PARAMETER(bf_job_part_count_reserve), 0, 100000, 1},
    {PARAMETER(bf_min_age_reserve), 0, 30 * 24 * 3600, 1},
    {PARAMETER(bf_min_prio_reserve), 0, UINT32_MAX, 1},
};

/* These only bound the controller's own time, or have no bearing on when a job starts. In the
 * model, a pass takes no time. */
static const char *const harmless_parameters[] = {
    "bf_continue",
    "bf_max_time",
    "bf_yield_interval",
    "bf_yield_sleep",
    "bf_yield_rpc_cnt",
    "build_queue_timeout",
    "defer",
    "defer_batch",
    "enable_user_top",
    "kill_invalid_depend",
    "max_array_tasks",
    "max_depend_depth",
    "max_rpc_cnt",
    "max_sched_time",
    "max_script_size",
    "no_env_cache",
    "nohold_on_prolog_fail",
    "permit_job_expansion",
    "requeue_setup_env_fail",
    "salloc_wait_nodes",
    "sbatch_wait_nodes",
    "sched_min_interval",
    NULL,
};

struct reading {
    const struct slurm_conf *conf;
    struct machine *machine;
    GPtrArray *unmodelled, *errors;
};

/* Leaves `figure` as it is if there is no `text`. */
static void read_figure(const struct reading *reading, const char *place, const char *key,
                        const char *text, int64_t *figure)
{
    if (!text || !*text)
        return;
    if (!g_ascii_strcasecmp(text, "infinite") || !g_ascii_strcasecmp(text, "unlimited"))
        *figure = UINT32_MAX;
    else if (!g_ascii_string_to_signed(text, 10, 0, UINT32_MAX, figure, NULL))
        add_line(reading->errors, "%s: cannot read %s=%.60s.", place, key, text);
}

static void read_weight(const struct reading *reading, const char *key, int64_t *weight)
{
    read_figure(reading, reading->conf->path, key, slurm_conf_setting(reading->conf, key), weight);
}

static void read_period(const struct reading *reading, const char *key, int64_t *seconds)
{
    const char *text = slurm_conf_setting(reading->conf, key);
    int64_t minutes;
    if (!*text)
        return;
    if (!parse_time(text, &minutes))
        add_line(reading->errors, "%s: cannot read %s=%.60s.", reading->conf->path, key, text);
    else if (minutes != UNLIMITED)
        *seconds = minutes * 60;
}

/* As in Slurm, a value that is out of range leaves the default. */
static void set_parameter(const struct reading *reading, const struct parameter *parameter,
                          const char *text)
{
    int64_t value;
    if (!g_ascii_string_to_signed(text, 10, parameter->least, parameter->most, &value, NULL)) {
        add_line(reading->unmodelled,
                 "SchedulerParameters: %s=%.60s is not a valid value, so the default is used.",
                 parameter->name, text);
        return;
    }
    /* For an interval, the model takes 0 for no passes at all. */
    if (value == DISABLED)
        value = 0;
    else if (parameter->least == DISABLED)
        value = MAX(value, 1);
    int64_t *member = (int64_t *)((char *)&reading->machine->scheduler + parameter->offset);
    *member = value * parameter->scale;
}

static void read_parameter(const struct reading *reading, const char *word)
{
    g_autofree char *name = g_ascii_strdown(word, (gssize)strcspn(word, "="));
    const char *value = word + strlen(name);
    if (*value)
        value++;
    for (size_t i = 0; i < G_N_ELEMENTS(parameters); i++) {
        if (!strcmp(name, parameters[i].name)) {
            set_parameter(reading, &parameters[i], value);
            return;
        }
    }
    if (*name && !g_strv_contains(harmless_parameters, name))
        add_line(reading->unmodelled, "SchedulerParameters=%.60s is left out.", word);
}

static void read_scheduler(const struct reading *reading)
{
    g_auto(GStrv) words =
        g_strsplit(slurm_conf_setting(reading->conf, "schedulerparameters"), ",", -1);
    for (GStrv word = words; *word; word++)
        read_parameter(reading, g_strstrip(*word));
    if (strcasestr(slurm_conf_setting(reading->conf, "schedulertype"), "builtin"))
        reading->machine->scheduler.bf_interval = 0;
}

/* These bear only on factors that are left out, and which are named if they have a weight. */
static bool is_harmless_flag(const char *flag)
{
    static const char *const flags[] = {"",
                                        "calculate_running",
                                        "depth_oblivious",
                                        "fair_tree",
                                        "max_tres",
                                        "max_tres_gres",
                                        "no_fair_tree",
                                        "no_normal_assoc",
                                        "no_normal_qos",
                                        "no_normal_tres",
                                        NULL};
    return g_strv_contains(flags, flag);
}

/* A part of a slurm.conf that says nothing of it is taken to have one. */
static bool lacks_slurmdbd(const struct slurm_conf *conf)
{
    return !conf->slurmdbd && (conf->whole || *slurm_conf_setting(conf, "accountingstoragetype"));
}

static void read_multifactor(const struct reading *reading)
{
    struct multifactor_parameters *multifactor = &reading->machine->multifactor;
    read_weight(reading, "priorityweightage", &multifactor->weight_age);
    if (multifactor->weight_age && lacks_slurmdbd(reading->conf)) {
        multifactor->weight_age = 0;
        add_line(reading->unmodelled,
                 "PriorityWeightAge counts as 0, as it does in Slurm with no slurmdbd.");
    }
    read_weight(reading, "priorityweightjobsize", &multifactor->weight_size);
    read_weight(reading, "priorityweightpartition", &multifactor->weight_partition);
    read_period(reading, "prioritymaxage", &multifactor->max_age);
    read_period(reading, "prioritycalcperiod", &multifactor->calc_period);
    const char *small = slurm_conf_setting(reading->conf, "priorityfavorsmall");
    multifactor->favour_small = *small && strchr("yYtT1", *small);
    g_auto(GStrv) flags = g_strsplit(slurm_conf_setting(reading->conf, "priorityflags"), ",", -1);
    for (GStrv each = flags; *each; each++) {
        g_autofree char *flag = g_ascii_strdown(*each, -1);
        if (!strcmp(flag, "small_relative_to_time"))
            multifactor->size_relative_to_time = true;
        else if (!strcmp(flag, "no_normal_all") || !strcmp(flag, "no_normal_part"))
            multifactor->raw_partition_factor = true;
        else if (!is_harmless_flag(flag))
            add_line(reading->unmodelled, "PriorityFlags=%.60s is left out.", *each);
    }
}

static void read_value(const struct reading *reading, const struct conf_entry *entry,
                       const char *key, int64_t *figure)
{
    read_figure(reading, entry->place, key, g_hash_table_lookup(entry->values, key), figure);
}

static void read_nodes(const struct reading *reading, const struct conf_entry *entry)
{
    int64_t weight = 1;
    read_value(reading, entry, "weight", &weight);
    for (guint i = 0; i < entry->nodes->len; i++) {
        size_t node;
        if (machine_find_node(reading->machine, entry->nodes->pdata[i], &node))
            reading->machine->nodes[node].weight = weight;
    }
}

static void read_partition(const struct reading *reading, const struct conf_entry *entry,
                           struct machine_partition *partition)
{
    /* The older Priority stands for both. */
    read_value(reading, entry, "priority", &partition->tier);
    partition->job_factor = partition->tier;
    read_value(reading, entry, "prioritytier", &partition->tier);
    read_value(reading, entry, "priorityjobfactor", &partition->job_factor);
    for (guint i = 0; i < entry->nodes->len; i++) {
        size_t node;
        if (machine_find_node(reading->machine, entry->nodes->pdata[i], &node))
            node_set_add(partition->nodes, node);
    }
}

struct machine *conf_machine(const struct slurm_conf *conf, GPtrArray *unmodelled,
                             GPtrArray *errors)
{
    if (!conf->partition_entries->len || !conf->node_entries->len) {
        add_line(errors, "%s needs a NodeName line and a PartitionName line, to run jobs on.",
                 conf->path);
        return NULL;
    }
    guint earlier = errors->len;
    struct machine *machine = machine_create(conf->cluster);
    const struct reading reading = {conf, machine, unmodelled, errors};
    conf_list_unmodelled(conf, unmodelled);
    read_scheduler(&reading);
    read_multifactor(&reading);
    for (guint i = 0; i < conf->node_entries->len; i++)
        read_nodes(&reading, conf->node_entries->pdata[i]);
    for (guint i = 0; i < conf->partition_entries->len; i++)
        read_partition(&reading, conf->partition_entries->pdata[i], &machine->partitions[i]);
    if (errors->len > earlier)
        g_clear_pointer(&machine, machine_destroy);
    return machine;
}
