/* The verdicts that the jobs of one update share. */
#include "plugins/controller/submit/shared_verdict.h"

#include "lib/job/alike.h"
#include "plugins/controller/slurm/notes.h"

#define NOTE_UPDATE "UPDATE"
#define VERDICTS_MAX 8 /* each job is compared with all of them */

struct shared_verdicts {
    char *mark;
    GPtrArray *list; /* the newest is last */
    struct shared_verdict *overflow;
    unsigned refusals;
};

static void shared_verdict_destroy(void *data)
{
    struct shared_verdict *shared = data;
    job_destroy(shared->previous);
    job_destroy(shared->asked);
    job_destroy(shared->job);
    g_clear_pointer(&shared->verdict, verdict_destroy);
    g_free(shared->forgiven);
    g_free(shared);
}

static void shared_verdicts_destroy(void *data)
{
    struct shared_verdicts *verdicts = data;
    g_free(verdicts->mark);
    g_ptr_array_unref(verdicts->list);
    g_clear_pointer(&verdicts->overflow, shared_verdict_destroy);
    g_free(verdicts);
}

static GPrivate thread_verdicts = G_PRIVATE_INIT(shared_verdicts_destroy);

static bool has_mark(const job_desc_msg_t *request, const char *mark)
{
    if (!request->spank_job_env || !request->spank_job_env_size)
        return false;
    const char *last = request->spank_job_env[request->spank_job_env_size - 1];
    return last && g_str_has_suffix(last, mark);
}

/* Slurm passes the same request for each job, but the next request may be at the same address. So
 * each is marked in its SPANK environment, which Slurm ignores in an update. */
bool shared_verdicts_open(job_desc_msg_t *request)
{
    struct shared_verdicts *verdicts = g_private_get(&thread_verdicts);
    if (verdicts && has_mark(request, verdicts->mark))
        return false;
    verdicts = g_new0(struct shared_verdicts, 1);
    verdicts->mark = g_uuid_string_random();
    verdicts->list = g_ptr_array_new_with_free_func(shared_verdict_destroy);
    g_private_replace(&thread_verdicts, verdicts);
    notes_add(request, NOTE_UPDATE, verdicts->mark);
    return true;
}

struct shared_verdict *shared_verdict_find(const struct job *previous, const struct job *asked,
                                           time_t now)
{
    const struct shared_verdicts *verdicts = g_private_get(&thread_verdicts);
    for (guint i = verdicts->list->len; i-- > 0;) {
        struct shared_verdict *shared = verdicts->list->pdata[i];
        if (jobs_alike(shared->previous, previous, now) && jobs_alike(shared->asked, asked, now))
            return shared;
    }
    return NULL;
}

static struct shared_verdict *shared_verdict_create(const struct job *asked)
{
    struct shared_verdict *shared = g_new0(struct shared_verdict, 1);
    shared->asked = job_copy(asked);
    shared->job = job_copy(asked);
    return shared;
}

struct shared_verdict *shared_verdict_add(const struct job *previous, const struct job *asked)
{
    const struct shared_verdicts *verdicts = g_private_get(&thread_verdicts);
    if (verdicts->list->len == VERDICTS_MAX)
        g_ptr_array_remove_index(verdicts->list, 0);
    struct shared_verdict *shared = shared_verdict_create(asked);
    shared->previous = job_copy(previous);
    g_ptr_array_add(verdicts->list, shared);
    return shared;
}

struct shared_verdict *shared_verdict_on_overflow(const struct job *asked)
{
    struct shared_verdicts *verdicts = g_private_get(&thread_verdicts);
    if (!verdicts->overflow)
        verdicts->overflow = shared_verdict_create(asked);
    return verdicts->overflow;
}

unsigned shared_verdicts_count_refusal(void)
{
    struct shared_verdicts *verdicts = g_private_get(&thread_verdicts);
    return ++verdicts->refusals;
}
