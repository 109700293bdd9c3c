/* Where questions wait for the clerk, and answers for their callers. */
#include "plugins/controller/query/desk.h"

#include <string.h>

#include "plugins/controller/slurm.h"

#define PLACES 256
/* A caller may have one place for every so many that are free. One caller then gets at most 16, and
 * a desk fills up only when there are about as many callers as places. */
#define FREE_PER_OWN 16
#define CROWDED_FROM 48 /* places taken */
#define UNCLAIMED_US (5 * G_TIME_SPAN_SECOND)

struct desk {
    struct slip slips[PLACES];
    uint64_t turn; /* of the last slip that the clerk took */
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* nothing is locked inside it */
static struct desk desks[TOPICS];

static void slip_clear(struct slip *slip)
{
    g_clear_pointer(&slip->question, g_free);
    xfree(slip->answer);
}

static char *visit(struct desk *desk, const char *question, struct asker asker, bool *crowded)
{
    struct slip *free_place = NULL;
    int free_places = 0;
    int own_places = 0;
    uint64_t last_turn = desk->turn;
    for (struct slip *slip = desk->slips; slip < desk->slips + PLACES; slip++) {
        if (!slip->question) {
            free_place = slip;
            free_places++;
        } else if (slip->asker.uid == asker.uid && !strcmp(slip->question, question)) {
            char *answer = g_steal_pointer(&slip->answer);
            if (answer)
                slip_clear(slip);
            return answer;
        } else if (slip->asker.uid == asker.uid) {
            own_places++;
            last_turn = MAX(last_turn, slip->turn);
        }
    }
    /* A question goes behind its caller's own, and so ahead of what others have piled up. */
    bool has_room = own_places * FREE_PER_OWN < free_places;
    *crowded = !has_room || PLACES - free_places >= CROWDED_FROM;
    if (has_room)
        *free_place = (struct slip){g_strdup(question), asker, last_turn + 1, NULL, 0};
    return NULL;
}

char *desk_visit(enum topic topic, const char *question, struct asker asker, bool *crowded)
{
    *crowded = false;
    pthread_mutex_lock(&mutex);
    char *answer = visit(&desks[topic], question, asker, crowded);
    pthread_mutex_unlock(&mutex);
    return answer;
}

struct slip *desk_next(enum topic topic)
{
    struct desk *desk = &desks[topic];
    struct slip *next = NULL;
    gint64 now = g_get_monotonic_time();
    pthread_mutex_lock(&mutex);
    for (struct slip *slip = desk->slips; slip < desk->slips + PLACES; slip++) {
        if (slip->answer && now - slip->answered_at > UNCLAIMED_US)
            slip_clear(slip);
        if (slip->question && !slip->answer && (!next || slip->turn < next->turn))
            next = slip;
    }
    if (next)
        desk->turn = next->turn;
    pthread_mutex_unlock(&mutex);
    return next;
}

void desk_answer(struct slip *slip, const char *answer)
{
    char *copy = xstrdup(answer);
    pthread_mutex_lock(&mutex);
    slip->answer = copy;
    slip->answered_at = g_get_monotonic_time();
    pthread_mutex_unlock(&mutex);
}

void desks_clear(void)
{
    pthread_mutex_lock(&mutex);
    for (enum topic topic = 0; topic < TOPICS; topic++)
        for (int place = 0; place < PLACES; place++)
            slip_clear(&desks[topic].slips[place]);
    pthread_mutex_unlock(&mutex);
}
