/* Users' names and groups, from a cache that a thread of its own fills. That thread is never
 * stopped, as it may be stuck in a directory server. The cache's mutex is the innermost lock. */
#include "plugins/controller/names.h"

#include <errno.h>
#include <glib.h>
#include <grp.h>
#include <pwd.h>

#include "plugins/controller/worker.h"

#define AWAIT_US (250 * G_TIME_SPAN_MILLISECOND)
/* How old an entry may be when its user submits, and when their jobs are merely in the queue. The
 * directory is spared a look-up of every such user each minute. */
#define FRESH_US G_TIME_SPAN_MINUTE
#define FRESH_IN_QUEUE_US (10 * G_TIME_SPAN_MINUTE)
#define FRESH_NAMELESS_US (5 * G_TIME_SPAN_SECOND) /* the directory may only be late to start */
#define ENTRY_SIZE_MAX (16 << 20)                  /* a group's entry lists all its members */
#define GROUPS_MAX 65536

struct entry {
    uint32_t uid;
    bool queued, named;
    gint64 looked_up;
    const struct identity *identity;
};

static struct {
    pthread_mutex_t mutex;
    pthread_cond_t asked, answered;
    GHashTable *entries; /* uid -> struct entry */
    GQueue queue;        /* of struct entry */
    GPtrArray *retired;  /* identities that jobs may still point to */
    gint64 busy_since;   /* 0 between look-ups */
    unsigned changes;
} names = {.mutex = PTHREAD_MUTEX_INITIALIZER, .asked = PTHREAD_COND_INITIALIZER};

static const char *group_name(gid_t gid)
{
    struct group group;
    struct group *found = NULL;
    g_autofree char *buffer = NULL;
    int failure = ERANGE;
    for (size_t size = 16384; failure == ERANGE && size <= ENTRY_SIZE_MAX; size *= 4) {
        buffer = g_realloc(buffer, size);
        failure = getgrgid_r(gid, &group, buffer, size, &found);
    }
    return found ? g_intern_string(found->gr_name) : NULL;
}

/* NULL if there is no passwd entry, or the directory did not answer. */
static struct identity *look_up(uint32_t uid)
{
    struct passwd user;
    struct passwd *found = NULL;
    char buffer[16384];
    if (getpwuid_r(uid, &user, buffer, sizeof buffer, &found) != 0 || !found)
        return NULL;
    int count = GROUPS_MAX;
    g_autofree gid_t *gids = g_new(gid_t, GROUPS_MAX);
    if (getgrouplist(user.pw_name, user.pw_gid, gids, &count) < 0)
        count = GROUPS_MAX;

    GPtrArray *groups = g_ptr_array_new();
    for (int i = 0; i < count; i++) {
        const char *name = group_name(gids[i]);
        if (name)
            g_ptr_array_add(groups, (char *)name);
    }
    g_ptr_array_add(groups, NULL);
    struct identity *identity = g_new(struct identity, 1);
    *identity = (struct identity){g_intern_string(user.pw_name),
                                  (const char *const *)g_ptr_array_free(groups, FALSE), 0};
    return identity;
}

static struct identity *nameless(uint32_t uid)
{
    g_autofree char *digits = g_strdup_printf("%u", uid);
    struct identity *identity = g_new(struct identity, 1);
    *identity = (struct identity){g_intern_string(digits), g_new0(const char *, 1), 0};
    return identity;
}

/* The names are interned. */
static bool same(const struct identity *a, const struct identity *b)
{
    size_t i = 0;
    while (a->groups[i] && a->groups[i] == b->groups[i])
        i++;
    return a->name == b->name && a->groups[i] == b->groups[i];
}

/* A user whom the directory fails to find keeps the name that they had. */
static void remember(struct entry *entry, struct identity *found)
{
    entry->named |= found != NULL;
    if (!entry->identity) {
        entry->identity = found ? found : nameless(entry->uid);
    } else if (found && !same(found, entry->identity)) {
        g_ptr_array_add(names.retired, (void *)entry->identity);
        found->change = ++names.changes;
        entry->identity = found;
    } else if (found) {
        g_free((void *)found->groups);
        g_free(found);
    }
    entry->looked_up = g_get_monotonic_time();
    entry->queued = false;
}

static void *resolve(void *unused)
{
    pthread_mutex_lock(&names.mutex);
    for (;;) {
        struct entry *entry = g_queue_pop_head(&names.queue);
        if (!entry) {
            pthread_cond_wait(&names.asked, &names.mutex);
            continue;
        }
        names.busy_since = g_get_monotonic_time();
        pthread_mutex_unlock(&names.mutex);
        struct identity *found = look_up(entry->uid);
        pthread_mutex_lock(&names.mutex);
        names.busy_since = 0;
        remember(entry, found);
        pthread_cond_broadcast(&names.answered);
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
    pthread_cond_init(&names.answered, &monotonic);
    pthread_condattr_destroy(&monotonic);
    thread_start("sp-names", resolve, NULL);
}

static void enqueue(struct entry *entry)
{
    if (entry->queued)
        return;
    entry->queued = true;
    /* Someone is waiting for a new name; nobody for a fresher one. */
    (entry->identity ? g_queue_push_tail : g_queue_push_head)(&names.queue, entry);
    pthread_cond_signal(&names.asked);
}

static struct entry *ask(uint32_t uid, gint64 now, gint64 fresh)
{
    struct entry *entry = g_hash_table_lookup(names.entries, GUINT_TO_POINTER(uid));
    if (!entry) {
        entry = g_new0(struct entry, 1);
        entry->uid = uid;
        g_hash_table_insert(names.entries, GUINT_TO_POINTER(uid), entry);
    }
    if (!entry->identity || now - entry->looked_up > (entry->named ? fresh : FRESH_NAMELESS_US))
        enqueue(entry);
    return entry;
}

const struct identity *names_peek(uint32_t uid)
{
    lock();
    const struct identity *identity = ask(uid, g_get_monotonic_time(), FRESH_IN_QUEUE_US)->identity;
    pthread_mutex_unlock(&names.mutex);
    return identity;
}

const struct identity *names_await(uint32_t uid)
{
    lock();
    gint64 now = g_get_monotonic_time();
    struct entry *entry = ask(uid, now, FRESH_US);
    /* Counted from when the present look-up began: one that hangs costs the controller one wait. */
    gint64 deadline = (names.busy_since ? names.busy_since : now) + AWAIT_US;
    struct timespec until = {deadline / G_USEC_PER_SEC, deadline % G_USEC_PER_SEC * 1000};
    while (!entry->identity && g_get_monotonic_time() < deadline)
        pthread_cond_timedwait(&names.answered, &names.mutex, &until);
    const struct identity *identity = entry->identity;
    pthread_mutex_unlock(&names.mutex);
    return identity;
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
    for (struct entry *entry; g_hash_table_iter_next(&each, NULL, (void **)&entry);)
        enqueue(entry);
    pthread_mutex_unlock(&names.mutex);
}
