/* Slurm applies an update field by field, and tells no plugin when it stops at one that it rejects.
 * An update that was judged as a whole can so leave a job that breaks a rule. The gate therefore
 * checks an updated job again, as it now is. What the job broke before the update stays forgiven,
 * since the policy may have changed since it was submitted. */
#ifndef LIB_GATE_RECHECK_H
#define LIB_GATE_RECHECK_H

#include "lib/policy/context.h"
#include "lib/policy/verdict.h"

/* The faults of the job before its update, as a text to keep with it until it is checked. NULL if
 * the policy has no rules, so that no check is needed. */
char *recheck_forgive(const struct context *context, const struct job *previous);

/* A verdict whose refusal is the job's first fault that is not forgiven. */
struct verdict *recheck_job(const struct context *context, const struct job *job,
                            const char *forgiven);

#endif
