/* The cache of users' names and groups, and the thread that fills it. */
#include "plugins/controller/runtime/names.h"

#include "plugins/controller/runtime/budget.h"
#include "plugins/controller/runtime/directory.h"
#include "plugins/controller/runtime/lock_check.h"
#include "plugins/controller/runtime/worker.h"
#include "plugins/controller/slurm/slurm.h"

/* How old an entry may be when its user submits, and when their jobs are merely in the queue. The
 * directory is spared a look-up of every such user each minute. */
#define FRESH_US G_TIME_SPAN_MINUTE
#define FRESH_IN_QUEUE_US (10 * G_TIME_SPAN_MINUTE)

/* The entry of a user who has submitted lately is renewed ahead of time, so that a slow directory
 * does not delay their next job. */
#define ACTIVE_US G_TIME_SPAN_HOUR
#define RENEW_US (50 * G_TIME_SPAN_SECOND)

/* A look-up that fails or finds nobody is repeated often at first, and then as for an active user.
 * The directory may only be late to start. */
#define RETRY_US (5 * G_TIME_SPAN_SECOND)
#define QUICK_RETRIES 120

#define HUNG_US G_TIME_SPAN_SECOND /* Slurm's clients try again after that long */
#define ROUND_US G_TIME_SPAN_SECOND

/* Times are by the monotonic clock, unless they say otherwise. */
struct name_entry {
    uint32_t uid;
    struct identity *identity;
    gint64 looked_up;
    gint64 looked_up_wall; /* the monotonic clock stands still while the machine is suspended */
    unsigned misses;       /* look-ups in a row that failed or found nobody */
    bool queued;
    GList link;           /* its place in the queue */
    gint64 awaited_since; /* 0 unless a request has waited for the look-up that is queued */
    gint64 active_until;  /* till then it is renewed without being asked for */
    uint32_t learnt_from; /* the job that brought the identity; 0 if the directory gave it */
};

/* Its own mutex guards all of this, and each entry. */
static struct {
    pthread_mutex_t mutex;
    pthread_cond_t asked, answered;
    GHashTable *entries; /* uid -> struct name_entry */
    GQueue queue;        /* of struct name_entry */
    GPtrArray *retired;  /* identities that jobs may still point to */
    gint64 busy_since;   /* 0 between look-ups */
    unsigned changes;
} names = {.mutex = PTHREAD_MUTEX_INITIALIZER};

/* The names are interned. Takes `groups`. */
static struct identity *identity_create(const char *name, GPtrArray *groups, bool named)
{
    struct identity *identity = g_new0(struct identity, 1);
    identity->name = name;
    identity->named = named;
    identity->digest = g_str_hash(name);
    for (guint i = 0; i < groups->len; i++)
        identity->digest += g_str_hash(groups->pdata[i]) * g_str_hash(groups->pdata[i]);
    g_ptr_array_add(groups, NULL);
    identity->groups = (const char *const *)g_ptr_array_free(groups, FALSE);
    return identity;
}

static bool same_identity(const struct identity *a, const struct identity *b)
{
    size_t i = 0;
    while (a->groups[i] && a->groups[i] == b->groups[i])
        i++;
    return a->name == b->name && a->groups[i] == b->groups[i];
}

/* Takes `identity`. */
static void set_identity(struct name_entry *entry, struct identity *identity)
{
    if (entry->identity && same_identity(identity, entry->identity)) {
        g_free((void *)identity->groups);
        g_free(identity);
        return;
    }
    if (entry->identity) {
        entry->identity->replaced = true;
        g_ptr_array_add(names.retired, entry->identity);
        identity->change = ++names.changes;
    }
    entry->identity = identity;
}

/* A user whom the directory fails to find, or finds only in part, keeps the identity that they had.
 */
static void remember(struct name_entry *entry, struct directory_answer answer)
{
    bool whole = answer.name && !answer.failure;
    bool was_named = entry->identity && entry->identity->named;
    if (entry->learnt_from || (was_named && !whole)) {
        g_ptr_array_unref(answer.groups);
    } else if (answer.name) {
        set_identity(entry, identity_create(answer.name, answer.groups, true));
    } else {
        g_autofree char *digits = g_strdup_printf("%u", entry->uid);
        set_identity(entry, identity_create(g_intern_string(digits), answer.groups, false));
    }
    if (whole)
        entry->misses = 0;
    else
        entry->misses++;
    entry->looked_up = g_get_monotonic_time();
    entry->looked_up_wall = g_get_real_time();
    entry->queued = false;
    entry->awaited_since = 0;
}

static void enqueue(struct name_entry *entry)
{
    if (entry->queued || entry->learnt_from)
        return;
    entry->queued = true;
    /* Jobs may be waiting for a new name; none for a fresher one. */
    if (entry->identity)
        g_queue_push_tail_link(&names.queue, &entry->link);
    else
        g_queue_push_head_link(&names.queue, &entry->link);
    pthread_cond_signal(&names.asked);
}

static void enqueue_those_due(gint64 now)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, names.entries);
    for (struct name_entry *entry; g_hash_table_iter_next(&each, NULL, (void **)&entry);) {
        gint64 interval = RENEW_US;
        if (entry->misses && entry->misses < QUICK_RETRIES)
            interval = RETRY_US;
        if (now < entry->active_until && now - entry->looked_up > interval)
            enqueue(entry);
    }
}

static void wait_until(pthread_cond_t *condition, gint64 deadline)
{
    struct timespec until = {deadline / G_USEC_PER_SEC, deadline % G_USEC_PER_SEC * 1000};
    pthread_cond_timedwait(condition, &names.mutex, &until);
}

/* Lets go of the mutex meanwhile. */
static void look_up(struct name_entry *entry)
{
    const char *const *old_groups = NULL;
    if (entry->identity)
        old_groups = entry->identity->groups;
    bool failed_before = entry->misses > 0;
    names.busy_since = g_get_monotonic_time();
    pthread_mutex_unlock(&names.mutex);
    struct directory_answer answer = directory_look_up(entry->uid, old_groups);
    if (answer.failure && !failed_before)
        error("sitepolicy: cannot look up uid %u or their groups: %s. What was last known of "
              "them is used until the directory answers.",
              entry->uid, g_strerror(answer.failure));
    pthread_mutex_lock(&names.mutex);
    names.busy_since = 0;
    remember(entry, answer);
    pthread_cond_broadcast(&names.answered);
}

static void *resolve(void *unused)
{
    gint64 next_round = 0;
    pthread_mutex_lock(&names.mutex);
    for (;;) {
        gint64 now = g_get_monotonic_time();
        if (now >= next_round) {
            enqueue_those_due(now);
            next_round = now + ROUND_US;
        }
        GList *link = g_queue_pop_head_link(&names.queue);
        if (link)
            look_up(link->data);
        else
            wait_until(&names.asked, next_round);
    }
    return unused;
}

static void lock(void)
{
    pthread_mutex_lock(&names.mutex);
    if (names.entries)
        return;
    names.entries = g_hash_table_new(NULL, NULL);
    names.retired = g_ptr_array_new();
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&names.asked, &monotonic);
    pthread_cond_init(&names.answered, &monotonic);
    pthread_condattr_destroy(&monotonic);
    thread_start("sp-names", resolve, NULL);
}

static struct name_entry *entry_of(uint32_t uid)
{
    struct name_entry *entry = g_hash_table_lookup(names.entries, GUINT_TO_POINTER(uid));
    if (!entry) {
        entry = g_new0(struct name_entry, 1);
        entry->uid = uid;
        entry->link.data = entry;
        g_hash_table_insert(names.entries, GUINT_TO_POINTER(uid), entry);
    }
    return entry;
}

const struct identity *names_peek(uint32_t uid)
{
    lock();
    struct name_entry *entry = entry_of(uid);
    gint64 now = g_get_monotonic_time();
    if (!entry->identity || now - entry->looked_up > FRESH_IN_QUEUE_US)
        enqueue(entry);
    if (!entry->identity || entry->misses)
        entry->active_until = now + ACTIVE_US;
    const struct identity *identity = entry->identity;
    pthread_mutex_unlock(&names.mutex);
    return identity;
}

static bool is_fresh(const struct name_entry *entry, gint64 now)
{
    if (entry->learnt_from)
        return true;
    return entry->identity && now - entry->looked_up <= FRESH_US &&
           g_get_real_time() - entry->looked_up_wall <= FRESH_US;
}

static const struct identity *await_look_up(struct name_entry *entry, gint64 now)
{
    enqueue(entry);
    /* It goes first, unless it has left the queue and is being looked up. */
    if (entry->link.prev) {
        g_queue_unlink(&names.queue, &entry->link);
        g_queue_push_head_link(&names.queue, &entry->link);
    }
    if (!entry->awaited_since)
        entry->awaited_since = now;
    if (now - entry->awaited_since >= HUNG_US ||
        (names.busy_since && now - names.busy_since >= HUNG_US))
        return entry->identity;

    /* Counted from the first wait: a slow look-up costs the controller only one. */
    budget_resume();
    gint64 deadline = entry->awaited_since + budget_left(EXPENSE_NAMES);
    while (entry->queued && g_get_monotonic_time() < deadline)
        wait_until(&names.answered, deadline);
    budget_spend(EXPENSE_NAMES, g_get_monotonic_time() - now);
    if (entry->queued)
        return NULL;
    return entry->identity;
}

const struct identity *names_await(uint32_t uid)
{
    NEEDS_NO_STATE();
    lock();
    gint64 now = g_get_monotonic_time();
    struct name_entry *entry = entry_of(uid);
    entry->active_until = now + ACTIVE_US;
    const struct identity *identity = entry->identity;
    if (!is_fresh(entry, now))
        identity = await_look_up(entry, now);
    pthread_mutex_unlock(&names.mutex);
    return identity;
}

void names_learn(uint32_t uid, const char *name, char *const *groups, size_t group_count,
                 uint32_t job_id)
{
    lock();
    struct name_entry *entry = entry_of(uid);
    if (job_id == NAMES_NEW_JOB || job_id > entry->learnt_from) {
        GPtrArray *interned = g_ptr_array_new();
        for (size_t i = 0; i < group_count; i++)
            if (groups[i])
                g_ptr_array_add(interned, (char *)g_intern_string(groups[i]));
        set_identity(entry, identity_create(g_intern_string(name), interned, true));
        entry->learnt_from = job_id;
    }
    pthread_mutex_unlock(&names.mutex);
}

unsigned names_changes(void)
{
    lock();
    unsigned changes = names.changes;
    pthread_mutex_unlock(&names.mutex);
    return changes;
}

void names_refresh(void)
{
    lock();
    GHashTableIter each;
    g_hash_table_iter_init(&each, names.entries);
    for (struct name_entry *entry; g_hash_table_iter_next(&each, NULL, (void **)&entry);)
        enqueue(entry);
    pthread_mutex_unlock(&names.mutex);
}
