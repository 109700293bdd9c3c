/* The stepped clock: the memory that the driver shares with the library preloaded in slurmctld. */
#ifndef TEST_ORACLE_CLOCK_H
#define TEST_ORACLE_CLOCK_H

#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define CLOCK_VARIABLE "ORACLE_CLOCK" /* names the file that holds a struct shared_clock */

struct shared_clock {
    _Atomic int64_t second; /* only the driver moves it */
    /* Each reading of the time takes a microsecond, as some of Slurm's loops wait for it to move.
     */
    _Atomic int64_t readings;
    atomic_int napping; /* threads in a short sleep of real time, which are not idle */

    /* The driver posts `request`. The library then wakes one thread that is due, fills in the two
     * members below, and posts `reply`. */
    sem_t request, reply;
    bool woke;
    int64_t backfill_due; /* the second at which the backfill scheduler's sleep ends */
};

#endif
