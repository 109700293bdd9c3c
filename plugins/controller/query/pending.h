/* Where questions wait for the query server, and answers for their callers. Each topic has a list
 * of its own, on which callers take turns, so that nobody's questions can keep another's waiting
 * long. */
#ifndef PLUGINS_CONTROLLER_QUERY_PENDING_H
#define PLUGINS_CONTROLLER_QUERY_PENDING_H

#include "plugins/controller/query/server.h"

struct pending_request {
    char *question; /* NULL if the place is free */
    struct caller caller;
    uint64_t turn;
    char *answer; /* Slurm's to free */
    gint64 answered_at;
};

/* For a caller: takes the answer if it is there. Otherwise leaves the question, if there is room,
 * and returns NULL. Then `crowded` says whether there was no room, or many are waiting. */
char *pending_request_poll(enum topic topic, const char *question, struct caller caller,
                           bool *crowded);

/* For the server: the unanswered request whose turn it is, or NULL. Its question and caller may be
 * read until it is answered. */
struct pending_request *pending_request_next(enum topic topic);
void pending_request_answer(struct pending_request *request, const char *answer);
void pending_requests_clear(void);

#endif
