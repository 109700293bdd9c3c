/* Notes that we keep on a job. They ride in its SPANK environment, which Slurm saves with the job,
 * copies to array tasks, shows to nobody and lets no update change. */
#ifndef PLUGINS_CONTROLLER_SLURM_NOTES_H
#define PLUGINS_CONTROLLER_SLURM_NOTES_H

#include "plugins/controller/slurm/slurm.h"

/* What the policy made of the job. */
#define NOTE_REWRITES "REWRITES" /* a line for each; "" on a job that was judged and left alone */
#define NOTE_RECHECK "RECHECK"   /* a check is due, and what it forgives: see lib/gate/recheck.h */
#define NOTE_POINTS "POINTS"     /* what the on_priority hooks gave; then a line for each */

/* Its account. */
#define NOTE_ACCOUNT "ACCOUNT"     /* see account_needs_note */
#define NOTE_ACCOUNT_GIVEN "GIVEN" /* the account that an operator moved it to */

/* The partitions of a demoted job. */
#define NOTE_HOME "HOME"   /* those before it was demoted */
#define NOTE_LOWER "LOWER" /* those that it was demoted to */

/* Its time limit: see time_limit.h. */
#define NOTE_TIME "TIME"             /* the true limit, which backfill lowers for a moment */
#define NOTE_FIRST_TIME "FIRST_TIME" /* the limit that it was submitted with, under --time-min */
#define NOTE_PAID_TIME "PAID_TIME"   /* the limit that the gate granted, until that is set */

/* Its upper node count. */
#define NOTE_NODE_LIMIT "NODES" /* the count that it is to get once Slurm has made the job */
#define NOTE_RANGE "RANGE"      /* the true count, while the gate has lowered it */
#define NOTE_PINNED "PINNED"    /* the count that the gate has lowered it to */

/* A start that the gate turned back, because the nodes picked for the job were over a limit. */
#define NOTE_TURNED_BACK "BACK"  /* when that last happened */
#define NOTE_PRIORITY "PRIORITY" /* its priority then, until the hold that follows is lifted */

/* Its place in the queue. */
#define NOTE_QUEUED "QUEUED"     /* the caps that count it, until it is made: see admission.h */
#define NOTE_NO_NODES "NO_NODES" /* when it was parked while its nodes were out of service */

/* Its run. */
#define NOTE_BOOTING "BOOTING" /* the start for which it waited for nodes to boot */
#define NOTE_READY "READY"     /* when it was last seen waiting for its nodes to be set up */
#define NOTE_RUN "RUN"         /* which of its runs the notes of labels.h are for */

/* Drops any note that came with the submission: a client can send what it likes. */
void notes_clear(job_desc_msg_t *request);
void notes_add(job_desc_msg_t *request, const char *key, const char *value);

const char *note_get(const job_record_t *record, const char *key);
/* Needs the job write lock. A NULL value removes the note. */
void note_set(job_record_t *record, const char *key, const char *value);

/* The same for numbers, with UNSET for no note. */
int64_t note_get_number(const job_record_t *record, const char *key);
void note_set_number(job_record_t *record, const char *key, int64_t value);

#endif
