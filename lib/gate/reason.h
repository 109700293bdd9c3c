/* A parked job's reason, as squeue shows it:
 *
 *     eight-gpus:CapIsFull alice holds 8 of 8 GPUs and this job needs 4
 *
 * `squeue --Format Reason` cuts it at 20 characters, and workflow tools split squeue's columns on
 * whitespace. So the name, the colon and a code make one word, padded with dots to that width. */
#ifndef LIB_GATE_REASON_H
#define LIB_GATE_REASON_H

#include "lib/gate/obstacle.h"

#define REASON_WORD_WIDTH 20

/* `is_private` leaves out the figures of a balance. The text is printable. */
char *reason_format(const struct obstacle *obstacle, const struct policy *policy, bool is_private);

/* The cap that a reason names, or NULL. `reason` may be NULL. */
const struct cap *reason_cap(const char *reason, const struct policy *policy);

/* The name of the cap or allocation that it names, or NULL. */
const char *reason_name_in(const char *reason, const struct policy *policy);

/* The name of the allocation that a cap's reason says is short too, or NULL. */
const char *reason_second_name_in(const char *reason, const struct policy *policy);

/* Whether it says that the job waits only for a sync. `name` is from reason_name_in. */
bool reason_is_for_sync(const char *reason, const char *name);

/* Whether it says that the job may not start, whatever room there is. */
bool reason_is_bar(const char *reason);

/* Whether a reason cannot start with this name as it is: whitespace in the first word becomes _. */
bool reason_changes_name(const char *name);

#endif
