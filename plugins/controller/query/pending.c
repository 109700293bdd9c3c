/* Where questions wait for the query server, and answers for their callers. */
#include "plugins/controller/query/pending.h"

#include <string.h>

#include "plugins/controller/slurm/slurm.h"

#define PLACES 256
/* A caller may have one place for every so many that are free. One caller then gets at most 16, and
 * a list fills up only when there are about as many callers as places. */
#define FREE_PER_OWN 16
#define CROWDED_FROM 48 /* places taken */
#define UNCLAIMED_US (5 * G_TIME_SPAN_SECOND)

struct pending_list {
    struct pending_request requests[PLACES];
    uint64_t turn; /* of the last request that the server took */
};

static struct {
    pthread_mutex_t mutex; /* guards the lists; no other lock is taken while it is held */
    struct pending_list lists[TOPICS];
} pending = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static void request_clear(struct pending_request *request)
{
    g_clear_pointer(&request->question, g_free);
    xfree(request->answer);
}

static char *take_answer_or_place(struct pending_list *list, const char *question,
                                  struct caller caller, bool *crowded)
{
    struct pending_request *free_place = NULL;
    int free_places = 0;
    int own_places = 0;
    uint64_t last_turn = list->turn;
    for (struct pending_request *request = list->requests; request < list->requests + PLACES;
         request++) {
        if (!request->question) {
            free_place = request;
            free_places++;
        } else if (request->caller.uid == caller.uid && !strcmp(request->question, question)) {
            char *answer = g_steal_pointer(&request->answer);
            if (answer)
                request_clear(request);
            return answer;
        } else if (request->caller.uid == caller.uid) {
            own_places++;
            last_turn = MAX(last_turn, request->turn);
        }
    }
    /* A question goes behind its caller's own, and so ahead of what others have piled up. */
    bool has_room = own_places * FREE_PER_OWN < free_places;
    *crowded = !has_room || PLACES - free_places >= CROWDED_FROM;
    if (has_room)
        *free_place = (struct pending_request){g_strdup(question), caller, last_turn + 1, NULL, 0};
    return NULL;
}

char *pending_request_poll(enum topic topic, const char *question, struct caller caller,
                           bool *crowded)
{
    *crowded = false;
    pthread_mutex_lock(&pending.mutex);
    char *answer = take_answer_or_place(&pending.lists[topic], question, caller, crowded);
    pthread_mutex_unlock(&pending.mutex);
    return answer;
}

struct pending_request *pending_request_next(enum topic topic)
{
    struct pending_list *list = &pending.lists[topic];
    struct pending_request *next = NULL;
    gint64 now = g_get_monotonic_time();
    pthread_mutex_lock(&pending.mutex);
    for (struct pending_request *request = list->requests; request < list->requests + PLACES;
         request++) {
        if (request->answer && now - request->answered_at > UNCLAIMED_US)
            request_clear(request);
        if (request->question && !request->answer && (!next || request->turn < next->turn))
            next = request;
    }
    if (next)
        list->turn = next->turn;
    pthread_mutex_unlock(&pending.mutex);
    return next;
}

void pending_request_answer(struct pending_request *request, const char *answer)
{
    char *copy = xstrdup(answer);
    pthread_mutex_lock(&pending.mutex);
    request->answer = copy;
    request->answered_at = g_get_monotonic_time();
    pthread_mutex_unlock(&pending.mutex);
}

void pending_requests_clear(void)
{
    pthread_mutex_lock(&pending.mutex);
    for (enum topic topic = 0; topic < TOPICS; topic++)
        for (int place = 0; place < PLACES; place++)
            request_clear(&pending.lists[topic].requests[place]);
    pthread_mutex_unlock(&pending.mutex);
}
