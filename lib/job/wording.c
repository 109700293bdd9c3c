/* How a job's fields are named to the people who submit jobs. */
#include "lib/job/wording.h"

#include <inttypes.h>
#include <math.h>

const struct wording wordings[FIELD_COUNT] = {
    [FIELD_ACCOUNT] = {"account", "--account", "This job names no account. Add --account."},
    [FIELD_PARTITION] = {"partition", "--partition",
                         "This job names no partition. Add --partition."},
    [FIELD_QOS] = {"QOS", "--qos", "This job names no QOS. Add --qos.",
                   "This job may not choose its QOS. Remove --qos."},
    [FIELD_RESERVATION] = {"reservation", "--reservation",
                           "This job names no reservation. Add --reservation.",
                           "This job may not use a reservation. Remove --reservation."},
    [FIELD_NAME] = {"name", "--job-name"},
    [FIELD_GPU_TYPE] = {"GPU type", "--gpu-type",
                        "This job names no GPU type. Add --gpu-type, or put the type in --gres or "
                        "--gpus.",
                        "This job may not choose its GPU type. Ask for GPUs without a type."},
    [FIELD_CONSTRAINT] = {"constraint", "--constraint",
                          "This job has no constraint. Add --constraint.",
                          "This job may not have a constraint. Remove --constraint and --prefer."},
    [FIELD_LICENSES] = {"licenses", "--licenses", "This job asks for no license. Add --licenses.",
                        "This job may not use licenses. Remove --licenses."},
    [FIELD_COMMENT] = {"comment", "--comment", "This job has no comment. Add --comment."},
    [FIELD_MIG] = {.present = "This job may not use a MIG slice. Ask for a whole GPU."},
    [FIELD_INTERACTIVE] = {.present = "This job may not be interactive. Submit it with sbatch."},
    [FIELD_EXCLUSIVE] = {"use of whole nodes", "--exclusive",
                         "This job must take whole nodes. Add --exclusive-node.",
                         "This job may not take whole nodes. Remove --exclusive and "
                         "--exclusive-node."},
    [FIELD_ARRAY] = {.present = "This job may not be an array. Remove --array."},
    [FIELD_REQUEUE] = {"requeuing", "--requeue"},
    [FIELD_ALL_MEMORY] = {"use of all of a node's memory", "--mem=0", NULL,
                          "This job may not take all of a node's memory. Replace --mem=0 or "
                          "--exclusive-node with what it needs, for example --mem=16G."},
    [FIELD_TIME] = {"time limit", "--time",
                    "This job has no time limit. Add --time, for example --time=4:00:00."},
    [FIELD_NODES] = {"node count", "--nodes",
                     "This job has no node count. Add --nodes, for example --nodes=1."},
    [FIELD_TASKS] = {"task count", "--ntasks",
                     "This job has no task count. Add --ntasks or --ntasks-per-node."},
    [FIELD_CPUS] = {"CPU count", "--ntasks or --cpus-per-task",
                    "This job has no CPU request. Add --cpus-per-task or --ntasks."},
    [FIELD_GPUS] = {"GPU count", "--gpus or --gres",
                    "This job asks for no GPU. Add --gpus, for example --gpus=1.",
                    "This job may not use GPUs. Remove its GPU request."},
    [FIELD_MEMORY] = {"memory per node", "--mem",
                      "This job has no memory request. Add --mem, --mem-per-cpu or --mem-per-gpu."},
    [FIELD_CPUS_PER_TASK] = {"CPU count per task", "--cpus-per-task"},
    [FIELD_CPUS_PER_GPU] = {"CPU count per GPU", "--cpus-per-gpu or --cpus-per-task"},
    [FIELD_MEMORY_PER_CPU] = {"memory per CPU", "--mem-per-cpu or --mem"},
    [FIELD_MEMORY_PER_GPU] = {"memory per GPU", "--mem-per-gpu or --mem"},
    [FIELD_ARRAY_TASKS] = {"array size", "the range in --array"},
    [FIELD_NICE] = {"nice value", "--nice"},
};

struct shown show_figure(enum field field, double figure)
{
    if (fields[field].type == TYPE_TIME)
        return show_time(figure < (double)UNLIMITED ? (int64_t)figure : UNLIMITED);
    return fields[field].type == TYPE_SIZE ? show_size((int64_t)ceil(figure)) : show_number(figure);
}

char *describe_rewrite(const struct field_value *value)
{
    const char *noun = wordings[value->field].noun;
    if (fields[value->field].type == TYPE_FLAG)
        return g_strdup_printf("Turned %s %s%s.", value->number ? "on" : "off",
                               value->field == FIELD_REQUEUE ? "" : "the ", noun);
    if (value->field == FIELD_MEMORY && !value->number)
        return g_strdup_printf("Set the %s to all of it.", noun);
    if (fields[value->field].type == TYPE_TEXT)
        return g_strdup_printf("Set the %s to %s.", noun, value->text);
    return g_strdup_printf("Set the %s to %s.", noun,
                           show_figure(value->field, (double)value->number).text);
}

static void append_range(GString *text, const struct estimate *estimate, enum field field)
{
    double least = field_measure(estimate, &estimate->least, field);
    double most = field_measure(estimate, &estimate->most, field);
    g_string_append_printf(text, " %s=", fields[field].name);
    if (least < most)
        g_string_append_printf(text, "%s-", show_figure(field, least).text);
    g_string_append(text, show_figure(field, most).text);
}

char *describe_estimate(const struct estimate *estimate)
{
    static const enum field shown[] = {FIELD_NODES,  FIELD_TASKS, FIELD_CPUS,
                                       FIELD_MEMORY, FIELD_GPUS,  FIELD_TIME};
    GString *text = g_string_new(NULL);
    g_string_printf(text, "In partition %s it counts as", estimate->partition->name);
    for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
        append_range(text, estimate, shown[i]);
    g_string_append(text, estimate->bounded ? "." : ", or more if Slurm spreads it.");
    return g_string_free(text, FALSE);
}
