/* Makes a workload of a trace in SWF. Its numbers become names: user7 runs on the account group2.
 */
#include <inttypes.h>

#include "lib/job/demand.h"
#include "lib/util/text.h"
#include "tools/formats/swf.h"
#include "tools/sitepolicy/simulate/trace.h"

#define PROCESSORS_MAX 100000000

struct reading {
    struct trace *trace;
    const struct trace_source *source;
    bool nodes_have_memory;
    int64_t without_limit, elsewhere;
};

/* A node with no RealMemory has one megabyte. */
static bool nodes_have_memory(const struct cluster *cluster)
{
    for (guint i = 0; i < cluster->kinds->len; i++)
        if (((const struct node_kind *)cluster->kinds->pdata[i])->memory > 1)
            return true;
    return false;
}

static struct shown name_for(const char *kind, int64_t number)
{
    struct shown name = {"unknown"};
    if (number != UNSET)
        g_snprintf(name.text, sizeof name.text, "%s%" PRId64, kind, number);
    return name;
}

/* NULL for the default one. */
static char *partition_of(struct reading *reading, const struct swf_row *row)
{
    const struct cluster *cluster = reading->source->cluster;
    struct shown name = name_for("partition", row->of[SWF_PARTITION]);
    if (cluster_partition(cluster, name.text))
        return g_strdup(name.text);
    reading->elsewhere++;
    if (cluster->default_partition)
        return NULL;
    return g_strdup(((const struct partition *)cluster->partitions->pdata[0])->name);
}

static void add_job(struct reading *reading, const struct swf_row *row, int64_t processors)
{
    const int64_t *of = row->of;
    struct shown id = name_for("", of[SWF_JOB]);
    struct shown user = name_for("user", of[SWF_USER]);
    struct shown group = name_for("group", of[SWF_GROUP]);
    const char *const groups[] = {group.text, NULL};
    g_autoptr(job_t) job = job_create();
    job->user = user.text;
    job->groups = groups;
    job->partition = partition_of(reading, row);
    job->tasks = processors;
    int64_t limit = of[SWF_REQUESTED_TIME];
    if (limit <= 0) {
        limit = MAX(of[SWF_RUN_TIME], 1);
        reading->without_limit++;
    }
    job->time = divide_up(MIN(limit, RUN_SECONDS_MAX), 60);
    if (of[SWF_REQUESTED_MEMORY] > 0 && reading->nodes_have_memory) {
        job->memory_per_cpu = MIN(divide_up(of[SWF_REQUESTED_MEMORY], 1024), INT32_MAX);
        reading->trace->lacks_memory = false;
    }
    struct workload_job record = {.id = id.text,
                                  .submit = of[SWF_SUBMIT],
                                  .eligible = of[SWF_SUBMIT],
                                  .seconds = (int32_t)of[SWF_RUN_TIME],
                                  .start = UNSET,
                                  .cpus = (int32_t)processors};
    if (of[SWF_WAIT] != UNSET)
        record.start = of[SWF_SUBMIT] + of[SWF_WAIT];
    const char *account = group.text;
    if (of[SWF_GROUP] == UNSET)
        account = user.text;
    workload_add(reading->trace->workload, &record, job, account, NULL);
}

static void take_row(struct reading *reading, const struct swf_row *row)
{
    struct trace *trace = reading->trace;
    if (swf_is_part(row))
        return;
    int64_t processors = row->of[SWF_REQUESTED_PROCESSORS];
    if (processors <= 0)
        processors = row->of[SWF_PROCESSORS];
    int64_t seconds = row->of[SWF_RUN_TIME];
    if (seconds == UNSET || (!seconds && row->of[SWF_PROCESSORS] <= 0))
        add_line(trace->left_out[OMISSION_NOT_RUN], "%s", name_for("", row->of[SWF_JOB]).text);
    else if (processors <= 0)
        trace_reject(trace, reading->source, row->line, "the job has no number of processors");
    else if (processors > PROCESSORS_MAX)
        trace_reject(trace, reading->source, row->line, "the job has over 100 million processors");
    else if (seconds > RUN_SECONDS_MAX)
        trace_reject(trace, reading->source, row->line, "the job ran for over ten years");
    else
        add_job(reading, row, processors);
}

static void add_caveats(const struct reading *reading)
{
    GPtrArray *lines = reading->trace->caveats;
    add_line(lines, "SWF has no GPUs, node counts, arrays or holds. Its queues and dependencies "
                    "are not used.");
    if (reading->trace->lacks_memory)
        add_line(lines, "The trace or the nodes give no memory, so no job waits for it.");
    if (reading->without_limit)
        add_line(lines, "Jobs with no time limit, which get their run time as one: %" PRId64 ".",
                 reading->without_limit);
    if (reading->elsewhere && reading->source->cluster->partitions->len > 1)
        add_line(lines,
                 "Jobs that go to the default partition, as slurm.conf has none named after their "
                 "own number, such as partition1: %" PRId64 ".",
                 reading->elsewhere);
}

void trace_read_swf(struct trace *trace, const struct trace_source *source, GError **error)
{
    struct reading reading = {
        .trace = trace, .source = source, .nodes_have_memory = nodes_have_memory(source->cluster)};
    struct swf_reader *reader = swf_reader_create(source->file, source->name);
    trace->lacks_memory = true;
    while (!trace_is_hopeless(trace)) {
        const struct swf_row *row = swf_next(reader, error);
        if (row)
            take_row(&reading, row);
        else if (*error && swf_can_go_on(reader))
            trace_pass_over(trace, error);
        else
            break;
        progress_show(source->progress, swf_progress(reader));
    }
    swf_reader_destroy(reader);
    add_caveats(&reading);
}
