/* Reads a file of past jobs, in sacct's form or in SWF, into a workload. A job that cannot be
 * simulated is left out, and kept on a list with the reason. */
#ifndef TOOLS_SITEPOLICY_SIMULATE_TRACE_H
#define TOOLS_SITEPOLICY_SIMULATE_TRACE_H

#include <stdio.h>

#include "lib/policy/policy.h"
#include "lib/simulate/workload.h"
#include "tools/common/progress.h"

/* A file with more bad lines than this, and more bad ones than good, is refused. */
#define UNREADABLE_MAX 1000

enum omission {
    OMISSION_UNREADABLE, /* each is named by a message with its line */
    OMISSION_NOT_RUN,    /* it never started, so nobody knows for how long it would have run */
    OMISSIONS,
};

struct trace {
    struct workload *workload;
    bool is_swf;
    bool lacks_memory;              /* no job says how much it needs */
    GPtrArray *left_out[OMISSIONS]; /* of char *: a name for each job */
    GPtrArray *caveats;             /* lines (char *) on what the file does not tell */
};

/* What a file is read with. All is borrowed. */
struct trace_source {
    FILE *file;
    const char *name;
    const struct policy *policy; /* for its time zone, and the rules that the file cannot serve */
    const struct cluster *cluster;
    struct progress_bar *progress;
};

/* NULL, with `error` set, if the file cannot be read to its end, or has no job to simulate. */
struct trace *trace_read(const struct trace_source *source, GError **error);
void trace_destroy(struct trace *trace);

typedef struct trace trace_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(trace_t, trace_destroy)

/* The rest is for the two readers. Each sets `error` if it has to stop. */
void trace_read_sacct(struct trace *trace, const struct trace_source *source, GError **error);
void trace_read_swf(struct trace *trace, const struct trace_source *source, GError **error);

/* Leaves out the job on that line, for a fault such as "the job has no user". */
void trace_reject(struct trace *trace, const struct trace_source *source, int64_t line,
                  const char *fault);

/* Leaves out the line that `error` is about, and clears it. */
void trace_pass_over(struct trace *trace, GError **error);

/* Whether so many lines are bad that there is no use in reading on. */
bool trace_is_hopeless(const struct trace *trace);

#endif
