/* Between Slurm's request, for a new job or for an update, and the plain job. It declares what is
 * in read.c, write.c, environment.c and answer.c. */
#ifndef PLUGINS_CONTROLLER_SUBMIT_REQUEST_H
#define PLUGINS_CONTROLLER_SUBMIT_REQUEST_H

#include "lib/policy/context.h"
#include "lib/policy/verdict.h"
#include "plugins/controller/slurm/slurm.h"

/* Lays what the request states over `job`: a new one, or the job that it updates. Returns NULL, or
 * a verdict that says what cannot be read. */
struct verdict *request_read(const job_desc_msg_t *request, struct job *job,
                             const struct policy *policy);

/* Our own submit options, from the request's SPANK environment. */
void request_read_options(const job_desc_msg_t *request, struct submit_options *options);

/* Writes into the request whatever differs between `asked` and `job`. */
void request_write(job_desc_msg_t *request, const struct job *asked, const struct job *job);

/* sbatch puts the request into the job's environment, where srun finds it. Brings that up to date
 * after request_write. `holder` is the request that has the environment: the first component's. */
void environment_update(job_desc_msg_t *holder, const job_desc_msg_t *request,
                        const struct job *asked, const struct job *job);

/* Adds what the user is told to `message`, which may be NULL, and returns Slurm's error code. */
int answer_verdict(const struct verdict *verdict, const struct policy *policy,
                   const struct job *job, char **message);
int answer_no_policy(char **message);
int answer_no_name(char **message);
int answer_not_counted(char **message);
int answer_new_account(char **message);

/* Whether a request must wait for the directory, rather than be judged by its owner's old groups.
 */
bool needs_fresh_groups(const struct context *context);

/* The verdict on a job that its request's budget leaves no time to judge. */
struct verdict *verdict_out_of_time(const struct policy *policy);

#endif
