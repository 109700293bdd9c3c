/* The rulings that the jobs of one update share. */
#include "plugins/controller/submit/ruling.h"

#include "plugins/controller/alike.h"
#include "plugins/controller/notes.h"

#define NOTE_UPDATE "UPDATE"
#define RULINGS_MAX 8 /* each job is compared with all of them */

struct rulings {
    char *mark;
    GPtrArray *list; /* the newest is last */
    struct ruling *overflow;
};

static void ruling_destroy(void *data)
{
    struct ruling *ruling = data;
    job_destroy(ruling->previous);
    job_destroy(ruling->asked);
    job_destroy(ruling->job);
    g_clear_pointer(&ruling->verdict, verdict_destroy);
    g_free(ruling->recheck);
    g_free(ruling);
}

static void rulings_destroy(void *data)
{
    struct rulings *rulings = data;
    g_free(rulings->mark);
    g_ptr_array_unref(rulings->list);
    g_clear_pointer(&rulings->overflow, ruling_destroy);
    g_free(rulings);
}

static GPrivate thread_rulings = G_PRIVATE_INIT(rulings_destroy);

static bool has_mark(const job_desc_msg_t *request, const char *mark)
{
    if (!request->spank_job_env || !request->spank_job_env_size)
        return false;
    const char *last = request->spank_job_env[request->spank_job_env_size - 1];
    return last && g_str_has_suffix(last, mark);
}

/* Slurm passes the same request for each job, but the next request may be at the same address. So
 * each is marked in its SPANK environment, which Slurm ignores in an update. */
bool rulings_open(job_desc_msg_t *request)
{
    struct rulings *rulings = g_private_get(&thread_rulings);
    if (rulings && has_mark(request, rulings->mark))
        return false;
    rulings = g_new0(struct rulings, 1);
    rulings->mark = g_uuid_string_random();
    rulings->list = g_ptr_array_new_with_free_func(ruling_destroy);
    g_private_replace(&thread_rulings, rulings);
    notes_add(request, NOTE_UPDATE, rulings->mark);
    return true;
}

struct ruling *ruling_find(const struct job *previous, const struct job *asked, time_t now)
{
    const struct rulings *rulings = g_private_get(&thread_rulings);
    for (guint i = rulings->list->len; i-- > 0;) {
        struct ruling *ruling = rulings->list->pdata[i];
        if (jobs_alike(ruling->previous, previous, now) && jobs_alike(ruling->asked, asked, now))
            return ruling;
    }
    return NULL;
}

static struct ruling *ruling_create(const struct job *asked)
{
    struct ruling *ruling = g_new0(struct ruling, 1);
    ruling->asked = job_copy(asked);
    ruling->job = job_copy(asked);
    return ruling;
}

struct ruling *ruling_add(const struct job *previous, const struct job *asked)
{
    const struct rulings *rulings = g_private_get(&thread_rulings);
    if (rulings->list->len == RULINGS_MAX)
        g_ptr_array_remove_index(rulings->list, 0);
    struct ruling *ruling = ruling_create(asked);
    ruling->previous = job_copy(previous);
    g_ptr_array_add(rulings->list, ruling);
    return ruling;
}

struct ruling *ruling_on_overflow(const struct job *asked)
{
    struct rulings *rulings = g_private_get(&thread_rulings);
    if (!rulings->overflow)
        rulings->overflow = ruling_create(asked);
    return rulings->overflow;
}
