/* How a run ended, by the names of Slurm's job states. */
#ifndef LIB_JOB_END_STATE_H
#define LIB_JOB_END_STATE_H

#include <stdbool.h>
#include <stdint.h>

/* The ledger stores these numbers, so new ones go at the end. */
enum end_state {
    END_UNKNOWN,
    END_COMPLETED,
    END_FAILED,
    END_CANCELLED,
    END_TIMEOUT,
    END_NODE_FAIL,
    END_PREEMPTED,
    END_BOOT_FAIL,
    END_DEADLINE,
    END_OUT_OF_MEMORY,
    END_REQUEUED,
    END_STATES,
};

/* "NODE_FAIL", as sacct has it; NULL-terminated. */
extern const char *const end_state_names[END_STATES + 1];

/* Goes by the first word, in any letter case, as in "CANCELLED by 1000". `name` may be NULL. */
enum end_state end_state_named(const char *name);

/* Whether a run that has ended ever ran. One of no seconds did if it ended by itself. */
bool end_state_ran(enum end_state state, int64_t seconds);

#endif
