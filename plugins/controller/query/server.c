/* The query hook, and the thread that answers the questions that it leaves. */
#include "plugins/controller/query/server.h"

#include <string.h>

#include "lib/util/text.h"
#include "plugins/controller/query/membership.h"
#include "plugins/controller/query/pending.h"
#include "plugins/controller/runtime/state.h"
#include "plugins/controller/slurm/slurm.h"

#define REST_MS 5000
/* Each topic has the state, or one of Slurm's locks, for a twentieth of the time at most... */
#define REST_PER_BUSY 19
#define FORCED_REST_US_MAX (2 * G_TIME_SPAN_SECOND) /* ...unless its callers would then give up */
#define CREDIT_US (20 * G_TIME_SPAN_MILLISECOND)    /* a few quick questions need no rest between */

/* When each topic's rest ends, by the monotonic clock. Only the server's thread uses this. */
static gint64 rests_until[TOPICS];

json_t *refusal(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return json_pack("{s:o}", "error", json_text(text));
}

bool is_kept_from(const struct caller *caller, uint16_t flags)
{
    return (slurm_conf.private_data & flags) && !caller->is_operator;
}

json_t *refuse_unproven(const struct caller *caller, uint16_t flags)
{
    if (caller->proven || !is_kept_from(caller, flags))
        return NULL;
    return refusal("this cluster keeps such data private (PrivateData), and before Slurm 23.02 the "
                   "controller cannot tell who is asking. An admin can run `sitepolicy usage` on "
                   "the controller");
}

static json_t *answer(const char *question, struct caller caller)
{
    struct query query;
    g_autoptr(json_t) document = query_parse(question, &query);
    if (!document)
        return refusal("the controller does not understand the question. Use the commands of its "
                       "own version, " PACKAGE_VERSION);
    if (layout_refused())
        return refusal("the plugins were not built for this slurmctld, and are doing nothing");
    if (caller.proven)
        caller.is_operator = validate_operator(caller.uid);
    if (query.topic == TOPIC_USAGE)
        return answer_usage(&query, &caller);
    if (query.topic == TOPIC_WHY)
        return answer_why(&query, &caller);
    return answer_metrics(&caller);
}

/* How long answers have held locks in all. Only this thread adds to it. */
static int64_t held_us(void)
{
    return state_timing(TASK_QUERY).total_ns / 1000 + membership_held_us();
}

static void serve_request(enum topic topic, struct pending_request *request)
{
    int64_t held_before = held_us();
    json_t *document = answer(request->question, request->caller);
    char *text = json_dumps(document, JSON_COMPACT);
    /* malloc tidies small freed blocks at the next large request, which takes up to 30 ms after a
     * long answer. The document is freed first, so that the copy of the answer pays for that,
     * and not some later allocation under the state. */
    json_decref(document);
    if (text)
        pending_request_answer(request, text);
    else
        pending_request_answer(request, "{\"error\":\"the controller has no answer\"}");
    free(text);
    int64_t rest_us = MIN((held_us() - held_before) * REST_PER_BUSY, FORCED_REST_US_MAX);
    rests_until[topic] = MAX(rests_until[topic], g_get_monotonic_time()) + rest_us;
}

/* Answers one question of each topic that has had its rest. */
static int serve(bool last)
{
    if (last) {
        pending_requests_clear();
        return 0;
    }
    /* Slurm skips its last save of the jobs if it finds a lock taken. */
    if (slurmctld_config.shutdown_time)
        return REST_MS;
    int next_turn_ms = REST_MS;
    for (enum topic topic = 0; topic < TOPICS; topic++) {
        gint64 rest_left = rests_until[topic] - CREDIT_US - g_get_monotonic_time();
        if (rest_left > 0) {
            next_turn_ms = MIN(next_turn_ms, (int)(rest_left / 1000) + 1);
            continue;
        }
        struct pending_request *request = pending_request_next(topic);
        if (request) {
            serve_request(topic, request);
            next_turn_ms = 0;
        }
    }
    return next_turn_ms;
}

struct worker query_server = {.name = "sp-query", .turn = serve};

char *sitepolicy_query(uint32_t argc, char **argv, const uint32_t *caller_uid)
{
    if (argc != 2 || xstrcmp(argv[0], QUERY_GREETING) != 0 || !argv[1] ||
        strnlen(argv[1], QUERY_SIZE_MAX + 1) > QUERY_SIZE_MAX)
        return xstrdup("This is the site policy's gate, which has no buffers. Try myusage, or "
                       "sitepolicy why JOBID.\n");
    /* A question that cannot be read gets its refusal in turn, like any other answer. */
    struct query query;
    g_autoptr(json_t) document = query_parse(argv[1], &query);
    if (!document)
        query = (struct query){.topic = TOPIC_METRICS};
    struct caller caller = {.uid = query.uid};
    if (caller_uid)
        caller = (struct caller){.uid = *caller_uid, .proven = true};
    bool crowded;
    char *found = pending_request_poll(query.topic, argv[1], caller, &crowded);
    if (found)
        return found;
    worker_wake(&query_server);
    if (crowded)
        return xstrdup(QUERY_CROWDED);
    return xstrdup(QUERY_PENDING);
}
