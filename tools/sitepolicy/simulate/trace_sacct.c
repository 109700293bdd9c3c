/* Makes a workload of sacct's output. Each run is a job of its own. */
#include <inttypes.h>
#include <string.h>

#include "lib/util/text.h"
#include "tools/formats/history.h"
#include "tools/formats/sacct_caveats.h"
#include "tools/formats/sacct_run.h"
#include "tools/sitepolicy/simulate/trace.h"

struct reading {
    struct trace *trace;
    const struct trace_source *source;
    const struct sacct_reader *sacct;
    struct sacct_pricer *pricer; /* it knows users' groups */
    GHashTable *runs;            /* an id and a start -> the job's place in the workload */
    char *cluster;               /* that of the first row which names one */
    int64_t repeated, unfinished, components, resized;
};

static bool has_columns(const struct reading *reading, GError **error)
{
    const struct sacct_reader *sacct = reading->sacct;
    const char *name = reading->source->name;
    if (!sacct) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s is in JSON. A simulation needs a table, as from: %s --format=%s", name,
                    SACCT_COMMAND, SACCT_FORMAT);
        return false;
    }
    const char *missing = NULL;
    if (!sacct_has(sacct, SACCT_SUBMIT))
        missing = "Submit";
    else if (!sacct_has(sacct, SACCT_ELAPSED) &&
             !(sacct_has(sacct, SACCT_START) && sacct_has(sacct, SACCT_END)))
        missing = "ElapsedRaw";
    if (missing)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s has no column %s. Make it with: %s --format=%s", name, missing,
                    SACCT_COMMAND, SACCT_FORMAT);
    return !missing;
}

/* Without a start, or without what it was given, a job is taken to have run if it took any time. */
static bool has_run(const struct sacct_reader *sacct, const struct sacct_row *row)
{
    if (!sacct_has(sacct, SACCT_START))
        return row->elapsed > 0;
    if (!sacct_has(sacct, SACCT_ALLOC_TRES) && !sacct_has(sacct, SACCT_ALLOC_CPUS))
        return row->seconds > 0;
    return sacct_ran(row);
}

/* sacct does not show --exclusive. But such a job has all the CPUs of its nodes, and more than
 * rounding its request up to whole cores would give. */
static bool had_whole_nodes(const struct sacct_row *row, const struct job *job,
                            const struct cluster *cluster)
{
    const struct sacct_resources *given = &row->allocated;
    int64_t nodes = MAX(given->nodes, 1);
    const struct partition *partition = job_first_partition(job, cluster);
    if (!partition || row->requested.cpus <= 0)
        return false;
    for (guint i = 0; i < partition->groups->len; i++) {
        const struct node_kind *kind = g_array_index(partition->groups, struct node_group, i).kind;
        int64_t threads = kind->cpus / MAX(kind->cores, 1);
        if (given->cpus == nodes * kind->cpus &&
            given->cpus - row->requested.cpus > nodes * (threads - 1))
            return true;
    }
    return false;
}

static struct workload_job record_of(const struct sacct_row *row)
{
    struct workload_job record = {
        .id = row->id,
        .submit = row->submit,
        .eligible = MAX(row->eligible, row->submit),
        .seconds = (int32_t)row->elapsed,
        .array = row->array_job_id,
        .start = UNSET,
        .cpus = (int32_t)MIN(MAX(row->allocated.cpus, row->requested.cpus), INT32_MAX),
        .gpus = (int32_t)MIN(gpu_list_total(&row->allocated.gpus), INT32_MAX),
        .state = end_state_named(row->text[SACCT_STATE]),
    };
    if (row->start) {
        record.start = row->start;
        record.seconds = (int32_t)row->seconds;
        record.eligible = MIN(record.eligible, row->start);
    }
    return record;
}

/* Files that were joined repeat the runs in which they overlap. The longer record is the later. */
static bool merge_repeat(struct reading *reading, const struct workload_job *record)
{
    GArray *jobs = reading->trace->workload->jobs;
    g_autofree char *key =
        g_strdup_printf("%s %" PRIx64, record->id, (uint64_t)MAX(record->start, record->submit));
    void *place;
    if (!g_hash_table_lookup_extended(reading->runs, key, NULL, &place)) {
        g_hash_table_insert(reading->runs, g_steal_pointer(&key), GUINT_TO_POINTER(jobs->len));
        return false;
    }
    struct workload_job *known = &g_array_index(jobs, struct workload_job, GPOINTER_TO_UINT(place));
    if (record->seconds > known->seconds) {
        known->seconds = record->seconds;
        known->state = record->state;
    }
    reading->repeated++;
    return true;
}

static const char *fault_in(const struct sacct_row *row)
{
    if (!row->submit)
        return "the job has no time of submission";
    if (row->eligible == UNSET)
        return "Eligible is not a time";
    if (MAX(row->seconds, row->elapsed) > RUN_SECONDS_MAX)
        return "the job ran for over ten years";
    return NULL;
}

static void take_job(struct reading *reading, const struct past_job *past)
{
    const struct sacct_row *row = past->row;
    struct trace *trace = reading->trace;
    if (!has_run(reading->sacct, row)) {
        add_line(trace->left_out[OMISSION_NOT_RUN], "%s", row->id);
        return;
    }
    const char *fault = fault_in(row);
    if (fault) {
        trace_reject(trace, reading->source, row->line, fault);
        return;
    }
    struct workload_job record = record_of(row);
    if (merge_repeat(reading, &record))
        return;
    if (row->start && !row->end && sacct_has(reading->sacct, SACCT_END))
        reading->unfinished++;
    if (row->het_offset != UNSET)
        reading->components++;
    if (row->resized)
        reading->resized++;
    struct job *job = past->asked;
    job->groups = sacct_groups(reading->pricer, job->user);
    job->exclusive = had_whole_nodes(row, job, reading->source->cluster);
    workload_add(trace->workload, &record, job, past->submission.default_account,
                 past->submission.default_qos);
}

static void add_count(GPtrArray *lines, int64_t count, const char *text)
{
    if (count)
        add_line(lines, "%s: %" PRId64 ".", text, count);
}

static void add_caveats(const struct reading *reading)
{
    GPtrArray *lines = reading->trace->caveats;
    add_count(lines, reading->repeated, "Rows that repeat an earlier one, and count once");
    add_count(lines, reading->unfinished, "Jobs that were still running, and end early here");
    add_count(lines, reading->components,
              "Components of heterogeneous jobs, each of which starts by itself here");
    add_count(lines, reading->resized, "Resized jobs, each part of which is a job of its own here");
    if (!sacct_has(reading->sacct, SACCT_ELIGIBLE))
        add_line(lines, "The file has no column Eligible, so jobs that were held, or depended on "
                        "others, are queued from their submission.");
    if (!sacct_has(reading->sacct, SACCT_TIME_LIMIT) &&
        !sacct_has(reading->sacct, SACCT_TIME_LIMIT_RAW))
        add_line(lines, "The file has no column Timelimit, so backfill goes by each partition's "
                        "default limit.");
    add_line(lines, "sacct does not tell a value that the user gave from Slurm's default. Nor does "
                    "it show refused jobs, interactive ones, --nice, our submit options, or GPUs "
                    "missing from AccountingStorageTRES. Groups are today's.");
    sacct_unsure_rules(reading->sacct, reading->source->policy, lines);
}

/* Two clusters' jobs would share one cluster's nodes, and their ids would clash. */
static bool is_of_one_cluster(struct reading *reading, const struct sacct_row *row, GError **error)
{
    const char *cluster = row->text[SACCT_CLUSTER];
    if (!reading->cluster)
        reading->cluster = g_strdup(cluster);
    if (!cluster || !g_ascii_strcasecmp(cluster, reading->cluster))
        return true;
    g_autofree char *first = printable(reading->cluster);
    g_autofree char *second = printable(cluster);
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                "%s:%" PRId64 ": this job is of the cluster %s, and earlier ones are of %s. "
                "Simulate one cluster at a time: run sacct with --clusters=NAME.",
                reading->source->name, row->line, second, first);
    return false;
}

static void read_jobs(struct reading *reading, struct history *history, GError **error)
{
    while (!trace_is_hopeless(reading->trace)) {
        const struct past_job *job = history_next(history, error);
        if (job && !is_of_one_cluster(reading, job->row, error))
            return;
        if (job)
            take_job(reading, job);
        else if (*error && sacct_can_go_on(reading->sacct))
            trace_pass_over(reading->trace, error);
        else
            return;
        progress_show(reading->source->progress, history_progress(history));
    }
}

void trace_read_sacct(struct trace *trace, const struct trace_source *source, GError **error)
{
    struct history *history =
        history_open(source->file, source->name, source->policy->zone, source->cluster, error);
    if (!history)
        return;
    g_autoptr(GHashTable) runs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct reading reading = {.trace = trace,
                              .source = source,
                              .sacct = history_sacct(history),
                              .pricer = sacct_pricer_create(source->policy, source->cluster),
                              .runs = runs};
    if (has_columns(&reading, error)) {
        read_jobs(&reading, history, error);
        add_caveats(&reading);
    }
    g_free(reading.cluster);
    sacct_pricer_destroy(reading.pricer);
    history_close(history);
}
