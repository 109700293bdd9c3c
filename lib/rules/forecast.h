/* Tells whoever submits a job that it will have to wait, for what, and until when. */
#ifndef LIB_RULES_FORECAST_H
#define LIB_RULES_FORECAST_H

#include "lib/rules/judge.h"

/* Adds that to the verdict on an accepted job, if it is interactive or has --explain-policy. sbatch
 * stays silent otherwise, as scripts read its output. The context must have a meter. */
void forecast_add(const struct context *context, const struct submission *submission,
                  const struct job *job, struct verdict *verdict);

#endif
