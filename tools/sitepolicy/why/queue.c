/* Looks in Slurm's queue for the jobs that `sitepolicy why` is to explain. */
#include "tools/sitepolicy/why/queue.h"

#include <errno.h>
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <unistd.h>

#include "lib/util/quantity.h"
#include "lib/util/text.h"
#include "tools/common/command.h"
#include "tools/common/installation.h"

static bool is_pending(const slurm_job_info_t *job)
{
    return (job->job_state & JOB_STATE_BASE) == JOB_PENDING;
}

/* As squeue prints it. */
static char *name_of(const slurm_job_info_t *job)
{
    if (job->array_task_str)
        return g_strdup_printf("%u_[%s]", job->array_job_id, job->array_task_str);
    if (job->array_task_id != NO_VAL)
        return g_strdup_printf("%u_%u", job->array_job_id, job->array_task_id);
    if (job->het_job_id)
        return g_strdup_printf("%u+%u", job->het_job_id, job->het_job_offset);
    return g_strdup_printf("%u", job->job_id);
}

static int by_priority(const void *left, const void *right)
{
    const slurm_job_info_t *a = *(const slurm_job_info_t *const *)left;
    const slurm_job_info_t *b = *(const slurm_job_info_t *const *)right;
    if (a->priority != b->priority)
        return COMPARE(b->priority, a->priority);
    return COMPARE(a->job_id, b->job_id);
}

static void job_group_destroy(void *data)
{
    struct job_group *group = data;
    g_ptr_array_unref(group->names);
    g_free(group);
}

static GPtrArray *group_by_reason(const GPtrArray *jobs)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(job_group_destroy);
    g_autoptr(GHashTable) by_reason = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < jobs->len; i++) {
        const slurm_job_info_t *job = jobs->pdata[i];
        g_autofree char *reason =
            g_strdup_printf("%u %s %s", (unsigned)job->state_reason, or_empty(job->partition),
                            or_empty(job->state_desc));
        struct job_group *group = g_hash_table_lookup(by_reason, reason);
        if (!group) {
            group = g_new(struct job_group, 1);
            group->names = g_ptr_array_new_with_free_func(g_free);
            g_ptr_array_add(groups, group);
            g_hash_table_insert(by_reason, g_steal_pointer(&reason), group);
        }
        g_ptr_array_add(group->names, name_of(job));
    }
    return groups;
}

GPtrArray *queue_own_groups(void)
{
    installation_require();
    job_info_msg_t *queue = NULL;
    if (slurm_load_job_user(&queue, getuid(), SHOW_ALL) != SLURM_SUCCESS) {
        fail("the Slurm controller is down or out of reach (%s). Try again later; `scontrol ping` "
             "shows whether it is up.",
             slurm_strerror(errno));
        return NULL;
    }
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    for (uint32_t i = 0; i < queue->record_count; i++)
        if (is_pending(&queue->job_array[i]))
            g_ptr_array_add(pending, &queue->job_array[i]);
    g_ptr_array_sort(pending, by_priority);
    GPtrArray *groups = group_by_reason(pending);
    slurm_free_job_info_msg(queue);
    return groups;
}

static int64_t first_task_in(const slurm_job_info_t *job, const struct task_set *set)
{
    g_autofree char *name = NULL;
    if (job->array_task_str)
        name = name_of(job);
    else
        name = g_strdup_printf("%u_[%u]", job->array_job_id, job->array_task_id);
    struct task_set own;
    if (!task_set_parse(name, &own))
        return UNSET;
    int64_t task = task_set_first_shared(set, &own);
    task_set_clear(&own);
    return task;
}

int64_t queue_first_pending(const struct task_set *set)
{
    installation_require();
#if SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(26, 5, 0)
    uint32_t id = set->array;
#else
    slurm_step_id_t id = SLURM_STEP_ID_INITIALIZER;
    id.job_id = set->array;
#endif
    job_info_msg_t *array = NULL;
    /* Whatever is wrong, asking the controller about a task will say so. */
    if (slurm_load_job(&array, id, SHOW_ALL) != SLURM_SUCCESS)
        return task_set_first(set);
    int64_t first = UNSET;
    for (uint32_t i = 0; i < array->record_count; i++) {
        int64_t task = UNSET;
        if (is_pending(&array->job_array[i]))
            task = first_task_in(&array->job_array[i], set);
        if (task != UNSET && (first == UNSET || task < first))
            first = task;
    }
    slurm_free_job_info_msg(array);
    if (first == UNSET)
        return task_set_first(set);
    return first;
}
