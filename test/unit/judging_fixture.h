/* What the tests of reading and judging share: a small cluster, and jobs written as text. */
#ifndef TEST_UNIT_JUDGING_FIXTURE_H
#define TEST_UNIT_JUDGING_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lib/rules/judge.h"

/* cpu (the default)  cpu1-3: 16 cores, 64G
 * smt                smt1-2: 8 cores of 2 threads, 64G
 * gpu                gpu1-2: 64 cores, 512G, 8 a100; gpu3: 48 cores, 256G, 4 L40
 * short              gpu3, for 4 hours at most
 * mig                mig1: 32 cores, 256G, 2 3g.71gb and 4 1g.35gb
 * Each has 500M for a CPU by default. */
struct cluster *example_cluster(void);

/* A job of alice's, from words such as "partition=gpu nodes=1-2 gres=gpu:2 mem=4G exclusive". */
struct job *example_job(const char *words);
void example_edit(struct job *job, const char *words);

/* `sections` is the policy but for its braces, its version and its GPUs, with ' for ". */
struct policy *example_policy(const char *sections);

#endif
