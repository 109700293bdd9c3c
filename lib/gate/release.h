/* Which of the parked jobs that now fit are freed, and how many.
 *
 * Each of a user's thousand jobs may fit alone. Freeing them all would put them ahead of everyone
 * else in the scheduler's pass, only to be parked again. So a sweep frees a user's highest-ranked
 * few. If none of that user's jobs is parked again before the next sweep, the room is going unused,
 * and that sweep frees more. */
#ifndef LIB_GATE_RELEASE_H
#define LIB_GATE_RELEASE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define RELEASE_AT_FIRST 16
#define RELEASE_GROWTH 4

/* A parked job for which there is room. */
struct fitting_job {
    uint32_t job_id, uid, priority;
    const char *user;
    bool is_component; /* those of a heterogeneous job are freed together, so none is held back */
};

/* What one sweep tells the next. A zeroed one is ready for use. */
struct release {
    GHashTable *quotas; /* uid -> how many of the user's jobs the next sweep may free */
};

/* Puts jobs (struct fitting_job) in the order that release_choose needs. It needs no lock. */
void release_sort(GArray *jobs);

/* Leaves in `jobs` those to free now. Returns the users (const char *) who have others, which the
 * next sweep must look at again. */
GPtrArray *release_choose(struct release *release, GArray *jobs);

/* The gate has parked a job of this user, so their room is in use. */
void release_note_parked(struct release *release, uint32_t uid);

void release_clear(struct release *release);

#endif
