/* Whose a run is, what it holds and at what price. It never changes, and is reference-counted. */
#ifndef LIB_ACCOUNTING_RUN_SPEC_H
#define LIB_ACCOUNTING_RUN_SPEC_H

#include "lib/accounting/holdings.h"

struct run_spec {
    int references;
    uint32_t job_id, array_job_id, array_task_id;
    time_t start;
    bool restart;
    struct job_facts facts; /* `user` and `groups` must outlive it */
    struct job_size size;
    GStrv nodes;
    struct price price;
    struct policy *policy; /* the one that priced it */
};

/* Copies `model` and its strings, and prices it. Takes `model->nodes`. */
struct run_spec *run_spec_create(const struct policy *policy, const struct run_spec *model);
void run_spec_unref(struct run_spec *spec);
struct claim run_spec_claim(const struct run_spec *spec);

/* The same run, priced by another policy. */
struct run_spec *run_spec_reprice(const struct run_spec *spec, const struct policy *policy);

#endif
