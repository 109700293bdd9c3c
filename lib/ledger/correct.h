/* Makes corrections: refunds, transfers, charges and new prices.
 *
 * Each only appends to the ledger, and appends only what is still to be done, so repeating one
 * changes nothing. A large one takes many short transactions, between which the controller can
 * write. Each run is corrected within one of them. So if the process is killed, every run is either
 * corrected or untouched, and repeating the correction finishes it. */
#ifndef LIB_LEDGER_CORRECT_H
#define LIB_LEDGER_CORRECT_H

#include "lib/ledger/corrections.h"

/* Who asks for a correction, and why. */
struct ledger_request {
    time_t made;
    const char *by, *reason;
    const char *jobs; /* as they were named, or NULL */
    const char *id;   /* the admin's own, for a charge; or NULL */
    bool dry_run;     /* works out the result, and writes nothing */
    void (*progress)(double fraction, void *user_data); /* may be NULL */
    void *user_data;
};

/* What a correction added to an account's usage. A transfer has one for each account that it took
 * from, and none for the account that it gave to. */
struct ledger_change {
    char *account;
    int64_t runs;
    struct amounts hours;
};

/* After a failure, it is only fit to be cleared. */
struct ledger_result {
    int64_t runs;    /* that were changed */
    GArray *changes; /* of struct ledger_change, by account */
};

void ledger_result_clear(struct ledger_result *result);
typedef struct ledger_result ledger_result_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ledger_result_t, ledger_result_clear)

/* A run that is to be refunded or transferred. */
struct ledger_target {
    uint32_t job_id, array_job_id, array_task_id;
    const char *user, *account; /* interned */
    time_t start, until;
    bool restart, running;
    enum end_state state;
    double refunded; /* percent, before the correction */

    /* The correction sets these. It leaves a run that is still running as it is. */
    bool changed;
    struct amounts hours; /* added to its account's usage */
};

/* The runs (struct ledger_target) of the jobs that have any of the ids (uint32_t), as their own or
 * as their array's, in order of start. */
GArray *ledger_find_runs(struct ledger *ledger, const GArray *ids, GError **error);

/* Brings what has been refunded of each run up to `percent` of its price. Never lowers it. */
bool ledger_refund(struct ledger *ledger, const struct ledger_request *request, GArray *targets,
                   double percent, struct ledger_result *result, GError **error);

/* Moves what each run costs now to `account`, with its time and its count as a job. */
bool ledger_transfer(struct ledger *ledger, const struct ledger_request *request, GArray *targets,
                     const char *account, struct ledger_result *result, GError **error);

struct ledger_charge {
    struct job_facts facts; /* the account, and any of the user, groups, partition and QOS */
    struct amounts hours;
    time_t at;
};

/* If an earlier charge has the request's id, this one is not made: `repeated` is set, and the
 * result is that of the earlier one. */
bool ledger_charge(struct ledger *ledger, const struct ledger_request *request,
                   const struct ledger_charge *charge, bool *repeated, struct ledger_result *result,
                   GError **error);

struct ledger_repricing {
    struct period period; /* only these seconds, and the minimums of runs that started in it */
    const char *account;  /* if not NULL, only its runs */
    const struct policy *policy; /* whose units the handle uses */
    struct price (*price)(const struct policy *policy, const struct job_facts *facts,
                          const struct job_size *size);

    /* These are counted. */
    int64_t still_running;   /* runs whose latest seconds are at another price, and still grow */
    int64_t memory_assumed;  /* runs from format 1 on several nodes, each taken to have as much */
    int64_t gpus_as_charged; /* runs from format 1 whose GPUs count for what they did then */
};

/* Prices the runs again, in the policy's units; amounts in any other unit stay. A run keeps its
 * account, and the share of its price that was refunded. */
bool ledger_reprice(struct ledger *ledger, const struct ledger_request *request,
                    struct ledger_repricing *repricing, struct ledger_result *result,
                    GError **error);

#endif
