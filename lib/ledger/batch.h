/* One transaction that adds to runs; private to this folder. */
#ifndef LIB_LEDGER_BATCH_H
#define LIB_LEDGER_BATCH_H

#include "lib/ledger/database.h"

/* The columns that `spans` and `open_spans` share. */
#define SPAN_COLUMNS                                                                               \
    "job_id, start, since, until, counted, profile, core_price, gpu_price, array_job_id, "         \
    "array_task_id, flags, time_limit, memory, nodes, cpus, gpus, cores, name, work_dir"

/* The bits of spans.flags. */
enum span_flag {
    SPAN_MIG = 1 << 0,
    SPAN_INTERACTIVE = 1 << 1,
    SPAN_EXCLUSIVE = 1 << 2,
    SPAN_ARRAY = 1 << 3,
};

#define GROUP_SEPARATOR ":" /* no group's name can hold one */

struct batch {
    struct ledger *ledger;
    int64_t last_span; /* before this batch */
};

struct batch batch_begin(struct ledger *ledger);
bool batch_end(struct batch *batch, GError **error);

/* Returns the seconds that were new. Leaves the run in `state`, unless it had ended. */
int64_t batch_add(struct batch *batch, const struct ledger_entry *entry, enum run_state state);

#endif
