/* The time that we may add to one request while Slurm holds its locks, however many jobs the
 * request touches. Slurm serves a request in one thread, so each thread has a budget of its own.
 *
 * Work is counted in CPU time, so that a busy machine gets no job refused. All times are in
 * microseconds. */
#ifndef PLUGINS_CONTROLLER_RUNTIME_BUDGET_H
#define PLUGINS_CONTROLLER_RUNTIME_BUDGET_H

#include "lib/policy/context.h"

enum expense {
    EXPENSE_NAMES,    /* waiting for the directory */
    EXPENSE_JUDGING,  /* rules and on_submit hooks */
    EXPENSE_PRIORITY, /* points and on_priority hooks */
    EXPENSE_AUDIT,    /* hooks in audit mode, which are a part of neither */
    EXPENSES,
};

/* A new request begins in this thread. */
void budget_begin(void);

/* For a call from Slurm that does not show where its request began. It is taken for a part of this
 * thread's last request, unless that was a while ago. */
void budget_resume(void);

/* What the request may still spend on this. It is never negative. */
int64_t budget_left(enum expense expense);
int64_t budget_used(enum expense expense);
void budget_spend(enum expense expense, int64_t microseconds);

/* Work stands between these two, with the state held. The Lua hooks are stopped when the budget
 * runs out. */
void budget_start_work(enum expense expense, const struct context *context);
void budget_end_work(enum expense expense, const struct context *context);

#endif
