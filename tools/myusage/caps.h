/* Prints the caller's caps, with what is held against each, and how many jobs wait for hours. */
#ifndef TOOLS_MYUSAGE_CAPS_H
#define TOOLS_MYUSAGE_CAPS_H

#include <jansson.h>
#include <stdint.h>

/* Prints nothing if the list is empty, or NULL. */
void print_caps(const json_t *caps);

/* How many of the account's jobs wait for the hours of this balance. */
int64_t balance_waiting_jobs(const json_t *balance);

/* A line of the balance's outlook that says so, if any do. */
void print_waiting_jobs(const json_t *balance);

#endif
