/* Moves queued jobs down when their allocation is used up, and back when it has hours again. */
#ifndef PLUGINS_CONTROLLER_GATE_DEMOTE_H
#define PLUGINS_CONTROLLER_GATE_DEMOTE_H

#include "plugins/controller/gate/waiting.h"

/* The move that a pending job is due, or NULL. Needs the job write lock and the state. */
struct move *move_plan(const struct context *context, job_record_t *record, const struct job *job);

/* Makes it through Slurm's own update, with the locks for that and without the state. */
void move_make(const struct move *move);

void move_destroy(struct move *move);

#endif
