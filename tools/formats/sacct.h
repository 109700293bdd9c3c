/* Reads the output of `sacct --parsable2` a job at a time, in constant memory.
 *
 * A row is returned only if all the values in it could be read. Any other row, unless it is
 * of a step, gives an error that names its line, so no job is left out unnoticed. */
#ifndef TOOLS_FORMATS_SACCT_H
#define TOOLS_FORMATS_SACCT_H

#include <stdio.h>
#include <time.h>

#include "lib/job/cluster.h"

#define SACCT_LINE_MAX (1 << 20) /* bytes */
#define SACCT_COLUMNS_MAX 256

/* What to ask sacct for. The job's name goes last, where a '|' in it can do no harm. */
#define SACCT_COMMAND "SLURM_TIME_FORMAT=%s sacct --allusers --allocations --duplicates --parsable2"
#define SACCT_FORMAT                                                                               \
    "JobID,JobIDRaw,Cluster,User,Account,Partition,QOS,Reservation,State,Submit,Eligible,Start,"   \
    "End,ElapsedRaw,Timelimit,ReqTRES,AllocTRES,NodeList,WorkDir,JobName"
#define SACCT_NOT_JSON                                                                             \
    "Run sacct with --parsable2 instead of --json, and with --format=" SACCT_FORMAT

/* The columns that are read, in any order and letter case. Others are passed over. */
enum sacct_column {
    SACCT_JOB_ID,
    SACCT_JOB_ID_RAW,
    SACCT_CLUSTER,
    SACCT_USER,
    SACCT_GROUP,
    SACCT_ACCOUNT,
    SACCT_PARTITION,
    SACCT_QOS,
    SACCT_RESERVATION,
    SACCT_JOB_NAME,
    SACCT_WORK_DIR,
    SACCT_CONSTRAINTS,
    SACCT_NODE_LIST,
    SACCT_STATE,
    SACCT_SUBMIT,
    SACCT_ELIGIBLE,
    SACCT_START,
    SACCT_END,
    SACCT_ELAPSED, /* or ElapsedRaw */
    SACCT_SUSPENDED,
    SACCT_TIME_LIMIT,
    SACCT_TIME_LIMIT_RAW,
    SACCT_REQ_TRES,
    SACCT_REQ_CPUS,
    SACCT_REQ_NODES,
    SACCT_ALLOC_TRES,
    SACCT_ALLOC_CPUS,  /* or NCPUS */
    SACCT_ALLOC_NODES, /* or NNodes */
    SACCT_COLUMNS,
};

/* Totals for the job. A figure that the file does not give is UNSET. */
struct sacct_resources {
    int64_t nodes, cpus;
    int64_t memory;           /* megabytes, on all its nodes together */
    struct gpu_list gpus;     /* untyped where Slurm's accounting does not track the type */
    int64_t shares[SHARINGS]; /* shards and MPS shares; 0 if there are none */
};

/* One record: a run of a job, the part of one between resizes, or a job that has not started. */
struct sacct_row {
    int64_t line;
    const char *text[SACCT_COLUMNS]; /* as written; NULL if empty or not in the file */

    const char *id;  /* 123, 123_4, 123_[5-9] or 123+1: JobID, or else JobIDRaw */
    uint32_t job_id; /* 0 for an array's task or a component, if there is no JobIDRaw */
    uint32_t array_job_id, array_task_id; /* 0 and 0 unless it is of an array */
    int64_t het_offset;                   /* UNSET unless it is a component */

    time_t submit, start, end; /* 0 where unknown: `end` is, while a job runs */
    time_t other_start;        /* if the clocks went back and `start` may as well be this; else 0 */
    time_t eligible;           /* 0 where unknown, and UNSET if it is no time */
    int64_t elapsed;           /* as written, whether or not the row has a start */
    int64_t seconds;           /* that it ran, without suspended time */
    int64_t time_limit;        /* minutes, UNLIMITED, or UNSET for the partition's */
    bool resized;              /* the run goes on in another record */
    struct sacct_resources requested, allocated;
};

/* Reads the header. Times with no zone of their own are taken to be in `zone`. Messages start with
 * `name`. The reader borrows all three arguments. */
struct sacct_reader *sacct_reader_create(FILE *file, const char *name, GTimeZone *zone,
                                         GError **error);
void sacct_reader_destroy(struct sacct_reader *reader);

bool sacct_has(const struct sacct_reader *reader, enum sacct_column column);
const char *sacct_column_name(enum sacct_column column);

/* From now on the column reads as empty, so no value in it can be a mistake. */
void sacct_ignore(struct sacct_reader *reader, enum sacct_column column);

/* The next job's row, which lasts until the next call; steps are passed over. NULL at the end,
 * or with `error` set. */
const struct sacct_row *sacct_next(struct sacct_reader *reader, GError **error);

/* After an error: whether it was in one row only, so that the rows after it can still be read. */
bool sacct_can_go_on(const struct sacct_reader *reader);

/* How much of the file has been read, from 0 to 1; negative for a pipe. */
double sacct_progress(const struct sacct_reader *reader);

#endif
