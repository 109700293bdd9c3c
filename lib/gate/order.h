/* "order": "priority". Room under a cap, or in an allocation, is kept for the highest-ranked job
 * that waits for it.
 *
 * That job is a keeper. Going by the time limits of the running jobs, there is a first moment at
 * which all its caps have room for it. A job that ranks lower may start only if it will have ended
 * by then, or will fit beside the keeper. So that moment never moves later, and short jobs fill the
 * gap. A keeper holds back only jobs that rank below it, so no two jobs can wait for each other.
 * Once it has room it stays a keeper until it starts, or it would lose the room while it waits for
 * nodes. kept_hours.h says what all this means for hours.
 *
 * The order knows only the jobs that it is told of. Whoever runs the queue must:
 *
 *   - call order_consider for a job that could start but for room, when it is new, and again when
 *     the jobs of its holders change or order_take_dirty names them;
 *   - call order_rerank when its rank changes;
 *   - call order_withdraw when it starts, ends, is held, or has to wait for anything else.
 *
 * The decisions in queued.h then ask order_blocks by themselves. Each function that takes a context
 * needs one with a meter, and does nothing if it has no order. */
#ifndef LIB_GATE_ORDER_H
#define LIB_GATE_ORDER_H

#include "lib/gate/dirty.h"
#include "lib/gate/queued.h"

/* The policy must outlive it, and so must the meter's holdings. */
struct order *order_create(const struct policy *policy);
void order_destroy(struct order *order);

/* Puts the job in line wherever it lacks room, or takes it out. Of several choices, room is kept in
 * the one that will have it first. Nothing is kept in a partition that cannot run the job, or that
 * is named (char *) in `closed`, which may be NULL. This leaves `queued` with any of its choices.
 */
void order_consider(const struct context *context, struct queued_job *queued,
                    const struct choices *choices, GPtrArray *closed);

bool order_has(const struct order *order, uint32_t job_id);
void order_rerank(struct order *order, uint32_t job_id, const struct rank *rank);
void order_withdraw(struct order *order, uint32_t job_id);

/* Withdraws each job that has been neither new nor reranked since the last call. It is for a caller
 * who is not told of every job that goes. */
void order_drop_unseen(struct order *order);

/* Adds to `dirty` the holders for whom other room is now kept, and forgets them. */
void order_take_dirty(struct order *order, struct dirty *dirty);

/* Whether the job, as it is placed, could delay a keeper by starting now. */
bool order_blocks(const struct context *context, const struct queued_job *queued,
                  struct obstacle *obstacle);

struct line_standing {
    bool is_keeper;
    int64_t ahead;  /* the most jobs that rank higher and wait for any one of its ordered limits */
    uint32_t first; /* the highest of them, as its owner knows it */
};

/* Where the job stands in its lines. */
struct line_standing order_standing(const struct order *order, uint32_t job_id);

#endif
