/* A row of `spans` or `open_spans`, and the texts and profiles that it refers to; private to this
 * folder. All of this works within a transaction. */
#ifndef LIB_LEDGER_SPAN_ROW_H
#define LIB_LEDGER_SPAN_ROW_H

#include "lib/ledger/keyed.h"
#include "lib/ledger/scan.h"

/* The columns that the two tables share. */
#define SPAN_COLUMNS                                                                               \
    "job_id, start, since, until, counted, profile, core_price, gpu_price, array_job_id, "         \
    "array_task_id, flags, time_limit, memory, nodes, cpus, gpus, cores, name, work_dir, prices, " \
    "kind, total_memory, gpu_list, correction, corrects"
#define SPAN_PARAMETERS                                                                            \
    "?1,?2,?3,?4,?5,?6,?7,?8,?9,?10,?11,?12,?13,?14,?15,?16,?17,?18,?19,?20,?21,?22,?23,?24,?25"
#define OF_RUN " WHERE job_id = ?1 AND start = ?2"

/* The bits of spans.flags. */
enum span_flag {
    SPAN_MIG = 1 << 0,
    SPAN_INTERACTIVE = 1 << 1,
    SPAN_EXCLUSIVE = 1 << 2,
    SPAN_ARRAY = 1 << 3,
    /* A transfer takes the seconds for which the job ran from this account, or gives them to it. */
    SPAN_TIME_OUT = 1 << 4,
    SPAN_TIME_IN = 1 << 5,
};

#define SIZE_NOT_KEPT (-1) /* the total_memory of a span from format 1, which has no gpu_list */

struct span_row {
    int64_t id; /* once it is in `spans` */
    int64_t job_id, start, since, until, counted, profile;
    double core_price, gpu_price;
    int64_t array_job_id, array_task_id, flags, time_limit, memory, nodes, cpus, gpus, cores;
    int64_t name, work_dir, prices; /* in `texts`, or 0 */
    int64_t kind, total_memory;
    int64_t gpu_list;   /* in `texts`, or 0 */
    int64_t correction; /* in `corrections`, or 0 */
    int64_t corrects;   /* the id of the span whose charge it changes, or 0 */
};

/* The row of an entry's job, with no times and no price yet. */
struct span_row span_row_of(struct ledger *ledger, const struct ledger_entry *entry);

void span_row_set_price(struct ledger *ledger, struct span_row *row, const struct keyed *price);
struct keyed span_row_price(struct ledger *ledger, const struct span_row *row);

/* Runs `sql` with the row as its parameters, in the order of SPAN_COLUMNS. */
void span_row_run(struct ledger *ledger, const char *sql, const struct span_row *row);

/* Appends it to `spans`, and sets its id. */
void span_row_append(struct ledger *ledger, struct span_row *row);

struct span_row span_row_from(sqlite3_stmt *found); /* which has SPAN_COLUMNS */
bool span_row_read(struct ledger *ledger, int64_t id, struct span_row *row);

/* Sets the flags and figures of `facts`, and the size. Leaves the GPUs out if SIZE_NOT_KEPT. */
void span_row_measure(struct ledger *ledger, const struct span_row *row, struct job_facts *facts,
                      struct job_size *size);

/* Each adds the row if there is none. NULL is the text 0. */
int64_t text_id(struct ledger *ledger, const char *text);
int64_t profile_id(struct ledger *ledger, const struct job_facts *facts);

/* NULL for the id 0. It lasts until the next call. */
const char *text_with_id(struct ledger *ledger, int64_t id);

#endif
