/* Where questions wait for the clerk, and answers for their callers. Each topic has a desk of its
 * own, on which callers take turns, so that nobody's questions can keep another's waiting long. */
#ifndef PLUGINS_CONTROLLER_QUERY_DESK_H
#define PLUGINS_CONTROLLER_QUERY_DESK_H

#include "plugins/controller/query/clerk.h"

struct slip {
    char *question; /* NULL if the place is free */
    struct asker asker;
    uint64_t turn;
    char *answer; /* Slurm's to free */
    gint64 answered_at;
};

/* For a caller: takes the answer if it is there. Otherwise leaves the question, if there is room,
 * and returns NULL. Then `crowded` says whether there was no room, or many are waiting. */
char *desk_visit(enum topic topic, const char *question, struct asker asker, bool *crowded);

/* For the clerk: the unanswered slip whose turn it is, or NULL. Its question and asker may be read
 * until it is answered. */
struct slip *desk_next(enum topic topic);
void desk_answer(struct slip *slip, const char *answer);
void desks_clear(void);

#endif
