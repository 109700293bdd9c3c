/* Checks that each function has the locks that it needs, and none that it must not have. The checks
 * are made only with configure's --enable-lock-checks, as in the tests. One that fails writes a
 * line to the standard error, which fails the test. It never stops the controller.
 *
 * A production slurmctld cannot be asked which locks a thread holds. So a thread of Slurm's is
 * taken to have the job lock, as it has in every hook that touches a job. */
#ifndef PLUGINS_CONTROLLER_RUNTIME_LOCK_CHECK_H
#define PLUGINS_CONTROLLER_RUNTIME_LOCK_CHECK_H

#include <stdbool.h>

/* In the order in which they are taken. */
enum lock {
    LOCK_SLURM = 1 << 0, /* any of slurmctld's, taken by a thread of ours */
    LOCK_STATE = 1 << 1,
};

/* Call it first in each thread of ours. */
void lock_check_own_thread(void);

/* Each returns false, and says so, if the check fails. `function` is the caller's name. */
bool lock_check_taken(enum lock lock, const char *function);
bool lock_check_released(enum lock lock, const char *function);
bool lock_check_held(enum lock lock, const char *function);
bool lock_check_free(unsigned locks, const char *function);

#ifdef LOCK_CHECKS
#define LOCK_CHECK(check, locks) ((void)check(locks, __func__))
#else
#define LOCK_CHECK(check, locks) ((void)0)
#endif

#define LOCK_TAKEN(lock) LOCK_CHECK(lock_check_taken, lock)
#define LOCK_RELEASED(lock) LOCK_CHECK(lock_check_released, lock)

#define NEEDS_STATE() LOCK_CHECK(lock_check_held, LOCK_STATE)
#define NEEDS_SLURM_LOCK() LOCK_CHECK(lock_check_held, LOCK_SLURM)
#define NEEDS_NO_STATE() LOCK_CHECK(lock_check_free, LOCK_STATE)
#define NEEDS_NO_LOCK() LOCK_CHECK(lock_check_free, LOCK_SLURM | LOCK_STATE)

#endif
