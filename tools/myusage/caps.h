/* Prints the caller's caps, with what is held against each. */
#ifndef TOOLS_MYUSAGE_CAPS_H
#define TOOLS_MYUSAGE_CAPS_H

#include <jansson.h>

/* Prints nothing if the list is empty, or NULL. */
void print_caps(const json_t *caps);

#endif
