/* The names by which policies and Lua rules speak of a job, and where each may be used. */
#include "lib/job/field.h"

#include <string.h>

#define USE_PRESENCE (USE_REQUIRE | USE_FORBID)

const struct field_info fields[FIELD_COUNT] = {
    [FIELD_USER] = {"user", TYPE_TEXT, USE_WHEN},
    [FIELD_GROUP] = {"group", TYPE_TEXT, USE_WHEN},
    [FIELD_ACCOUNT] = {"account", TYPE_TEXT, USE_WHEN | USE_SET | USE_REQUIRE},
    [FIELD_PARTITION] = {"partition", TYPE_TEXT, USE_WHEN | USE_SET | USE_REQUIRE},
    [FIELD_QOS] = {"qos", TYPE_TEXT, USE_WHEN | USE_SET | USE_PRESENCE},
    [FIELD_RESERVATION] = {"reservation", TYPE_TEXT, USE_WHEN | USE_SET | USE_PRESENCE},
    [FIELD_NAME] = {"name", TYPE_TEXT, USE_WHEN | USE_SET},
    [FIELD_WORK_DIR] = {"work_dir", TYPE_TEXT, USE_WHEN},
    [FIELD_GPU_TYPE] = {"gpu_type", TYPE_TEXT, USE_WHEN | USE_SET | USE_PRESENCE},
    [FIELD_CONSTRAINT] = {"constraint", TYPE_TEXT, USE_SET | USE_APPEND | USE_PRESENCE},
    [FIELD_LICENSES] = {"licenses", TYPE_TEXT, USE_SET | USE_APPEND | USE_PRESENCE},
    /* In a policy, a key named "comment" is always a remark: only Lua can set this one. */
    [FIELD_COMMENT] = {"comment", TYPE_TEXT, USE_SET | USE_REQUIRE},
    [FIELD_MIG] = {"mig", TYPE_FLAG, USE_WHEN | USE_FORBID},
    [FIELD_INTERACTIVE] = {"interactive", TYPE_FLAG, USE_WHEN | USE_FORBID},
    [FIELD_EXCLUSIVE] = {"exclusive", TYPE_FLAG, USE_WHEN | USE_SET | USE_PRESENCE},
    [FIELD_ARRAY] = {"array", TYPE_FLAG, USE_WHEN | USE_FORBID},
    [FIELD_REQUEUE] = {"requeue", TYPE_FLAG, USE_SET},
    [FIELD_ALL_MEMORY] = {"all_memory", TYPE_FLAG, USE_SET | USE_FORBID},
    [FIELD_TIME] = {"time", TYPE_TIME, USE_WHEN | USE_SET | USE_REQUIRE | USE_BOUND},
    [FIELD_NODES] = {"nodes", TYPE_COUNT, USE_WHEN | USE_SET | USE_REQUIRE | USE_BOUND},
    [FIELD_TASKS] = {"tasks", TYPE_COUNT, USE_REQUIRE | USE_BOUND},
    [FIELD_CPUS] = {"cpus", TYPE_COUNT, USE_WHEN | USE_REQUIRE | USE_BOUND},
    [FIELD_GPUS] = {"gpus", TYPE_COUNT, USE_WHEN | USE_SET | USE_PRESENCE | USE_BOUND},
    [FIELD_MEMORY] = {"memory", TYPE_SIZE, USE_WHEN | USE_SET | USE_REQUIRE | USE_BOUND},
    [FIELD_CPUS_PER_TASK] = {"cpus_per_task", TYPE_COUNT, USE_SET | USE_BOUND},
    [FIELD_CPUS_PER_GPU] = {"cpus_per_gpu", TYPE_COUNT, USE_SET | USE_BOUND},
    [FIELD_MEMORY_PER_CPU] = {"memory_per_cpu", TYPE_SIZE, USE_SET | USE_BOUND},
    [FIELD_MEMORY_PER_GPU] = {"memory_per_gpu", TYPE_SIZE, USE_SET | USE_BOUND},
    [FIELD_ARRAY_TASKS] = {"array_tasks", TYPE_COUNT, USE_BOUND},
    [FIELD_NICE] = {"nice", TYPE_COUNT, USE_SET},
};

enum field field_named(const char *name)
{
    enum field field = 0;
    while (field < FIELD_COUNT && strcmp(fields[field].name, name) != 0)
        field++;
    return field;
}
