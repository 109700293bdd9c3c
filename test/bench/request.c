/* A batch job, from a line of numbers. */
#include "test/bench/request.h"

#include <glib.h>

#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 11, 0)
#define GPU_PREFIX "gres/gpu:"
#else
#define GPU_PREFIX "gres:gpu:"
#endif

#define GROUP 100

enum column {
    UID,
    MINUTES,
    NODES,
    CPUS,
    MEGABYTES,
    GPUS,
    NICE,
    COLUMNS
};

static bool read_columns(char *line, uint32_t columns[COLUMNS])
{
    for (int i = 0; i < COLUMNS; i++) {
        const char *start = line;
        columns[i] = (uint32_t)g_ascii_strtoull(start, &line, 10);
        if (line == start)
            return false;
    }
    return true;
}

bool request_from_line(char *line, job_desc_msg_t *request)
{
    static char *environment[] = {"PATH=/usr/bin:/bin", "LANG=C.UTF-8", "SHELL=/bin/bash", NULL};
    uint32_t columns[COLUMNS];
    if (!read_columns(line, columns))
        return false;
    g_autofree char *gpus = g_strdup_printf(GPU_PREFIX "%u", columns[GPUS]);
    slurm_init_job_desc_msg(request);
    request->name = "train";
    request->script = "#!/bin/sh\nexec sleep infinity\n";
    request->work_dir = "/";
    request->std_out = "/dev/null";
    request->environment = environment;
    request->env_size = G_N_ELEMENTS(environment) - 1;
    request->user_id = columns[UID];
    request->group_id = GROUP;
    request->time_limit = columns[MINUTES] ? columns[MINUTES] : NO_VAL;
    request->min_nodes = request->max_nodes = columns[NODES] ? columns[NODES] : NO_VAL;
    request->pn_min_memory = columns[MEGABYTES] ? columns[MEGABYTES] : NO_VAL64;
    request->tres_per_node = columns[GPUS] ? (char *)g_intern_string(gpus) : NULL;
    request->nice = NICE_OFFSET + columns[NICE];
    if (columns[CPUS]) {
        request->cpus_per_task = request->pn_min_cpus = (uint16_t)columns[CPUS];
        request->min_cpus = columns[CPUS] * MAX(columns[NODES], 1);
        request->bitflags |= JOB_CPUS_SET;
    }
    return true;
}
