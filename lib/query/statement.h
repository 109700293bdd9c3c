/* An account's statement: the balances that `myusage` shows, from the totals that are enforced. */
#ifndef LIB_QUERY_STATEMENT_H
#define LIB_QUERY_STATEMENT_H

#include <jansson.h>

#include "lib/accounting/balance.h"
#include "lib/accounting/books.h"
#include "lib/accounting/meter.h"

struct statement {
    const struct context *context; /* with a meter */
    const GPtrArray *past;         /* of struct past_books */
    struct period span;            /* a balance is given for each period that overlaps it */
    bool of_present;               /* no period was asked for */
    time_t now;
    const char *caller;
    const GPtrArray *own; /* the names of the accounts that the caller may charge, or has */
    GHashTable *managed;  /* the set of those that the caller manages */
    /* Whose line alone is shown, in an account that they do not manage; NULL for everyone's. */
    const char *only_user;
    GPtrArray *members; /* of struct members, from statement_add to statement_finish */
};

/* A calendar period that the totals have left behind. */
struct past_books {
    const struct allocation *allocation; /* NULL for those of all runs */
    struct period period;
    struct books *books; /* NULL until they are read */
};

/* Those (struct past_books) of the span's periods that are over, for the caller to read. */
GPtrArray *statement_past_books(const struct policy *policy, struct period span, time_t now);

/* Adds to `balances` one for each allocation in which each of the accounts has a figure, or else
 * one of all its usage. Then come those of the accounts above them. False if there are no figures
 * for a period. */
bool statement_add(struct statement *statement, const GPtrArray *accounts, json_t *balances);

/* Gives those balances their members' lines. It needs only the policy, so no lock need be held. */
void statement_finish(struct statement *statement);

/* `granted`, `used`, `committed` and `available`, in one unit. */
json_t *balance_figures_to_json(const struct balance *balance, int unit);

/* 123, or 123_4 for an array's task. */
char *job_label(uint32_t job_id, uint32_t array_job_id, uint32_t array_task_id);

/* Rounded to a millionth of an hour; null for no limit. */
json_t *hours_to_json(double hours);

/* {"core_hours": ..., "gpu_hours": ...} */
json_t *cost_to_json(const struct units *units, const struct amounts *cost);

/* {"su": "SU"}: the labels of the site's own units, for a command that does not have the policy. */
json_t *labels_to_json(const struct units *units);

#endif
