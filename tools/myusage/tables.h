/* The tables of myusage: an account's users, and recent jobs. */
#ifndef TOOLS_MYUSAGE_TABLES_H
#define TOOLS_MYUSAGE_TABLES_H

#include <jansson.h>

/* What each has used. A manager also sees what they have committed, and their limits. */
void print_users(const json_t *balance);

/* The caller's own, and those of the accounts that they manage, if the answer has them. */
void print_jobs(const json_t *answer);

#endif
