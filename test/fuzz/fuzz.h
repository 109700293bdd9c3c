/* What the fuzz targets share. Each runs in test/fuzz, where it finds the folder `site`. */
#ifndef TEST_FUZZ_FUZZ_H
#define TEST_FUZZ_FUZZ_H

#include <stdlib.h>

#include "tools/common/offline_judge.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* What must hold whatever the input. */
#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0                                                                         \
                 : (g_printerr("%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), abort()))

/* The input with a NUL after it. It may hold others. */
char *fuzz_text(const uint8_t *data, size_t size);
GPtrArray *fuzz_errors(void);

/* The site's policy, Lua rules and cluster, at a fixed time. They are loaded once. */
struct offline_judge fuzz_trial(void);

/* A job of alice's, with nothing stated. */
struct job *fuzz_job(void);

/* Judges the job, as an update if there is a `previous`, and checks what the user and the decision
 * log would be told. Returns the rewritten job, or NULL if it is refused. */
struct job *fuzz_judge(struct offline_judge *judge, const struct job *previous,
                       const struct job *asked);

#endif
