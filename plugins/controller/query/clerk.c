/* The query channel. Slurm holds its burst buffer mutex around the hook, so a slow answer there
 * would stall the scheduler, and taking a lock of Slurm's would deadlock. The hook therefore only
 * leaves the question on a desk, or picks up the answer that the clerk has put there. */
#include "plugins/controller/query/clerk.h"

#include <string.h>

#include "lib/util/text.h"
#include "plugins/controller/slurm.h"

#define DESK_SIZE 128
#define DESK_SHARE 16 /* for one user, where Slurm says who asks */
#define UNCLAIMED_US (5 * G_TIME_SPAN_SECOND)
#define REST_MS 5000

struct slip {
    char *question; /* NULL if the place is free */
    struct asker asker;
    uint64_t number;
    char *answer; /* Slurm's to free */
    gint64 answered_at;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* nothing is locked inside it */
static struct slip desk[DESK_SIZE];
static uint64_t slips;

json_t *refusal(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return json_pack("{s:o}", "error", json_text(text));
}

bool is_kept_from(const struct asker *asker, uint16_t flags)
{
    return (slurm_conf.private_data & flags) && !asker->is_operator;
}

json_t *refuse_unproven(const struct asker *asker, uint16_t flags)
{
    if (asker->proven || !is_kept_from(asker, flags))
        return NULL;
    return refusal("this cluster keeps such data private (PrivateData), and before Slurm 23.02 the "
                   "controller cannot tell who is asking. An admin can run `sitepolicy usage` on "
                   "the controller");
}

static json_t *answer(const char *question, struct asker asker)
{
    struct query query;
    g_autoptr(json_t) document = query_parse(question, &query);
    if (!document)
        return refusal("the controller does not understand the question. Use the commands of its "
                       "own version, " PACKAGE_VERSION);
    if (layout_refused())
        return refusal("the plugins were not built for this slurmctld, and are doing nothing");
    if (asker.proven)
        asker.is_operator = validate_operator(asker.uid);
    else
        asker.uid = query.uid;
    if (query.topic == TOPIC_USAGE)
        return answer_usage(&query, &asker);
    return query.topic == TOPIC_WHY ? answer_why(&query, &asker) : answer_metrics(&asker);
}

static void slip_clear(struct slip *slip)
{
    g_clear_pointer(&slip->question, g_free);
    xfree(slip->answer);
}

/* The oldest unanswered slip. Only the clerk clears one of those, so it may be read unlocked. */
static struct slip *next_slip(bool last)
{
    struct slip *oldest = NULL;
    gint64 now = g_get_monotonic_time();
    pthread_mutex_lock(&mutex);
    for (struct slip *slip = desk; slip < desk + DESK_SIZE; slip++) {
        if (last || (slip->answer && now - slip->answered_at > UNCLAIMED_US))
            slip_clear(slip);
        if (slip->question && !slip->answer && (!oldest || slip->number < oldest->number))
            oldest = slip;
    }
    pthread_mutex_unlock(&mutex);
    return oldest;
}

static int serve(bool last)
{
    struct slip *slip = next_slip(last);
    if (!slip)
        return REST_MS;
    json_t *document = answer(slip->question, slip->asker);
    char *text = json_dumps(document, JSON_COMPACT);
    /* malloc tidies small freed blocks at the next large request, which takes up to 30 ms after a
     * long answer. So that request is the copy, and not one made under the state. */
    json_decref(document);
    char *copy = xstrdup(text ? text : "{\"error\":\"the controller has no answer\"}");
    free(text);
    pthread_mutex_lock(&mutex);
    slip->answer = copy;
    slip->answered_at = g_get_monotonic_time();
    pthread_mutex_unlock(&mutex);
    return 0;
}

struct worker clerk = {.name = "sp-query", .turn = serve};

/* On a full desk the question is not taken yet, which the caller cannot tell from a slow answer. */
static char *visit_desk(const char *question, struct asker asker)
{
    struct slip *free_place = NULL;
    int own = 0;
    for (struct slip *slip = desk; slip < desk + DESK_SIZE; slip++) {
        if (!slip->question) {
            free_place = slip;
        } else if (slip->asker.uid == asker.uid && !strcmp(slip->question, question)) {
            char *found = g_steal_pointer(&slip->answer);
            if (found)
                slip_clear(slip);
            return found;
        } else {
            own += asker.proven && slip->asker.uid == asker.uid;
        }
    }
    if (free_place && own < DESK_SHARE)
        *free_place = (struct slip){g_strdup(question), asker, ++slips, NULL, 0};
    worker_wake(&clerk);
    return NULL;
}

char *sitepolicy_query(uint32_t argc, char **argv, const uint32_t *caller)
{
    if (argc != 2 || xstrcmp(argv[0], QUERY_GREETING) != 0 || !argv[1] ||
        strnlen(argv[1], QUERY_SIZE_MAX + 1) > QUERY_SIZE_MAX)
        return xstrdup("This is the site policy's gate, which has no buffers. Try myusage, or "
                       "sitepolicy why JOBID.\n");
    pthread_mutex_lock(&mutex);
    char *found = visit_desk(argv[1], (struct asker){caller ? *caller : 0, caller != NULL, false});
    pthread_mutex_unlock(&mutex);
    return found ? found : xstrdup(QUERY_PENDING);
}
