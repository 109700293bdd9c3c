/* A question from a login node to the controller. It travels as JSON, in the second argument of
 * Slurm's request for the burst buffer's status, and anyone can send one.
 *
 * The controller never keeps Slurm waiting for an answer: it replies QUERY_PENDING, and has the
 * answer when the same text is sent again. An answer is a JSON object; one with "error" is a
 * refusal. */
#ifndef LIB_QUERY_QUERY_H
#define LIB_QUERY_QUERY_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#define QUERY_GREETING "sitepolicy" /* the first argument */
#define QUERY_SIZE_MAX 1024
#define QUERY_PENDING "{\"pending\":true}"
/* The same, when many are asking. The caller should wait about a second before it asks again, since
 * each of its requests takes one of the controller's threads. */
#define QUERY_CROWDED "{\"pending\":true,\"crowded\":true}"

/* 123, 123_4 or 123+1. What is not given is UNSET. */
struct job_name {
    uint32_t id;
    int64_t task, component;
};

bool parse_job_name(const char *text, struct job_name *name);

enum topic {
    TOPIC_USAGE,
    TOPIC_WHY,
    TOPIC_METRICS,
    TOPICS,
};

/* Strings are NULL where not given. */
struct query {
    enum topic topic;
    uint32_t uid;     /* only the caller's word */
    const char *user; /* likewise, for a controller that has no directory */
    const char *account, *period;
    bool jobs;
    const char *job;
};

/* Each call gives another text, so that two callers never take each other's answer. NULL if a
 * string is not UTF-8, or too long. */
char *query_format(const struct query *query);

/* Returns the document from which `query` borrows its strings; NULL if `text` is not a query. */
json_t *query_parse(const char *text, struct query *query);

#endif
