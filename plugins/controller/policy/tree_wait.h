/* The policy's copy of Slurm's tree can be a second old. Those who cannot go by an old one wait
 * here, for a bounded time. Do not hold the state. */
#ifndef PLUGINS_CONTROLLER_POLICY_TREE_WAIT_H
#define PLUGINS_CONTROLLER_POLICY_TREE_WAIT_H

#include <stdbool.h>

/* Slurm has read its associations, and no job has started yet. Waits a few seconds at most. */
void tree_wait_at_start(void);

/* For a request on an account that Slurm has. False if the policy cannot judge it, as its tree
 * still lacks the account when the request's budget runs out. */
bool tree_wait_for_account(const char *account);

/* Each who waits takes a ticket. The thread that loads the policy notes the last one before it
 * looks at Slurm's tree, and releases all up to that one afterwards. */
unsigned tree_wait_last_ticket(void);
void tree_wait_release(unsigned ticket);

#endif
