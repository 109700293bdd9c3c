/* Slurm's own reasons for a job to wait, in plain words. */
#ifndef TOOLS_SITEPOLICY_WHY_REASONS_H
#define TOOLS_SITEPOLICY_WHY_REASONS_H

/* `reason` is as squeue prints it. */
const char *explain_reason(const char *reason);

#endif
