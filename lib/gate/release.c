/* Which of the parked jobs that now fit are freed, and how many. */
#include "lib/gate/release.h"

#include "lib/util/quantity.h"

static int by_user_and_rank(const void *left, const void *right)
{
    const struct fitting_job *a = left;
    const struct fitting_job *b = right;
    if (a->uid != b->uid)
        return COMPARE(a->uid, b->uid);
    if (a->priority != b->priority)
        return COMPARE(b->priority, a->priority);
    return COMPARE(a->job_id, b->job_id);
}

void release_sort(GArray *jobs)
{
    g_array_sort(jobs, by_user_and_rank);
}

static guint quota_of(const struct release *release, uint32_t uid)
{
    guint quota = 0;
    if (release->quotas)
        quota = GPOINTER_TO_UINT(g_hash_table_lookup(release->quotas, GUINT_TO_POINTER(uid)));
    return MAX(quota, RELEASE_AT_FIRST);
}

GPtrArray *release_choose(struct release *release, GArray *jobs)
{
    GHashTable *next_quotas = g_hash_table_new(NULL, NULL);
    GPtrArray *held_back = g_ptr_array_new();
    guint kept = 0;
    guint seen_of_user = 0;
    uint32_t user = 0;
    for (guint i = 0; i < jobs->len; i++) {
        struct fitting_job job = g_array_index(jobs, struct fitting_job, i);
        if (job.uid != user)
            seen_of_user = 0;
        user = job.uid;
        if (!job.is_component)
            seen_of_user++;
        guint quota = quota_of(release, user);
        if (job.is_component || seen_of_user <= quota) {
            g_array_index(jobs, struct fitting_job, kept++) = job;
        } else if (seen_of_user == quota + 1) {
            g_hash_table_insert(next_quotas, GUINT_TO_POINTER(user),
                                GUINT_TO_POINTER(quota * RELEASE_GROWTH));
            g_ptr_array_add(held_back, (char *)job.user);
        }
    }
    g_array_set_size(jobs, kept);
    release_clear(release);
    release->quotas = next_quotas;
    return held_back;
}

void release_note_parked(struct release *release, uint32_t uid)
{
    if (release->quotas)
        g_hash_table_remove(release->quotas, GUINT_TO_POINTER(uid));
}

void release_clear(struct release *release)
{
    g_clear_pointer(&release->quotas, g_hash_table_unref);
}
