/* Reads past outages and reservations from the output of sacctmgr --parsable2. */
#ifndef TOOLS_FORMATS_CLOSURE_LIST_H
#define TOOLS_FORMATS_CLOSURE_LIST_H

#include "lib/simulate/machine.h"

#define OUTAGES_COMMAND                                                                            \
    "sacctmgr --parsable2 show event event=node start=DATE format=NodeName,Start,End"
#define RESERVATIONS_COMMAND                                                                       \
    "sacctmgr --parsable2 show reservation start=DATE format=Name,NodeName,Start,End"

#define CLOSURE_LIST_MAX (64 << 20) /* bytes */

enum closure_kind {
    CLOSURE_OUTAGE,
    CLOSURE_RESERVATION,
};

/* Closes the machine's nodes for each row of the file. Times with no zone are taken to be in
 * `zone`. Adds a line (char *) to `unmodelled` if nodes are named that the machine lacks. On a
 * mistake returns false, and adds a line to `errors`. */
bool closure_list_read(const char *path, enum closure_kind kind, GTimeZone *zone,
                       struct machine *machine, GPtrArray *unmodelled, GPtrArray *errors);

#endif
