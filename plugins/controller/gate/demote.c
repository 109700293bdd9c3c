/* Moves queued jobs down when their allocation is used up, and back when it has hours again. */
#include "plugins/controller/gate/demote.h"

#include "lib/rules/judge.h"
#include "plugins/controller/slurm/notes.h"

struct move {
    uint32_t job_id;
    char *from, *to;
    char *home;   /* NULL if `to` is its home */
    int64_t time; /* UNSET unless it must be spelled out */
};

/* Slurm reorders a list of partitions as it sees fit. */
static bool partitions_alike(const char *left, const char *right)
{
    g_auto(GStrv) a = g_strsplit(left, ",", 0);
    g_auto(GStrv) b = g_strsplit(right, ",", 0);
    bool alike = g_strv_length(a) == g_strv_length(b);
    for (char **name = a; alike && *name; name++)
        alike = g_strv_contains((const char *const *)b, *name);
    return alike;
}

/* Where a demoted job came from; NULL also if someone has moved it since. */
static const char *home_of(job_record_t *record)
{
    if (!note_get(record, NOTE_HOME) || !record->partition)
        return NULL;
    if (!note_get(record, NOTE_LOWER))
        note_set(record, NOTE_LOWER, record->partition);
    if (!partitions_alike(note_get(record, NOTE_LOWER), record->partition)) {
        note_set(record, NOTE_HOME, NULL);
        note_set(record, NOTE_LOWER, NULL);
    }
    return note_get(record, NOTE_HOME);
}

/* Until the ledger has been read, nobody knows where a job belongs. */
static bool balances_known(const struct context *context, const struct job *job)
{
    struct balance balance;
    for (guint i = 0; i < context->policy->allocations->len; i++)
        if (!allocation_balance(context->usage_source, context->policy->allocations->pdata[i],
                                job->account, context->now, &balance))
            return false;
    return true;
}

/* A demoted job has been checked only where it is, and our move would skip the rules. */
static bool may_return(const struct context *context, const struct job *job,
                       const struct job *placed)
{
    struct context without_hooks = *context;
    without_hooks.hooks = NULL;
    g_autoptr(job_t) probe = job_copy(placed);
    g_autoptr(verdict_t) verdict = judge_update(&without_hooks, job, probe);
    return !verdict_refusal(verdict);
}

struct move *move_plan(const struct context *context, job_record_t *record, const struct job *job)
{
    const char *home = home_of(record);
    if ((!home && !allocations_can_demote(context->policy)) || !record->partition ||
        !balances_known(context, job))
        return NULL;
    g_autoptr(job_t) placed = job_copy(job);
    g_free(placed->partition);
    placed->partition = g_strdup(home ? home : record->partition);
    struct verdict *verdict = verdict_create();
    allocations_demote(context, placed, verdict);

    struct move *move = NULL;
    if (!partitions_alike(placed->partition, record->partition) &&
        (!home || may_return(context, job, placed))) {
        move = g_new(struct move, 1);
        *move = (struct move){record->job_id, g_strdup(record->partition),
                              g_strdup(placed->partition), g_strdup(verdict->demoted_from),
                              placed->time == job->time ? UNSET : placed->time};
    }
    verdict_destroy(verdict);
    return move;
}

void move_make(const struct move *move)
{
    job_record_t *record = find_job_record(move->job_id);
    if (!record || !IS_JOB_PENDING(record) || xstrcmp(record->partition, move->from) != 0 ||
        slurmctld_config.shutdown_time)
        return;
    job_desc_msg_t *request = xmalloc(sizeof *request);
    slurm_init_job_desc_msg(request);
    REQUEST_JOB_ID(request) = move->job_id;
    request->user_id = record->user_id;
    request->partition = xstrdup(move->to);
    if (move->time != UNSET)
        request->time_limit = move->time == UNLIMITED ? INFINITE : (uint32_t)move->time;
    slurm_msg_t message;
    slurm_msg_t_init(&message);
    message.data = request;
    /* Slurm lets nobody update a crontab's job. */
    uint64_t cron = record->bit_flags & CRON_JOB;
    record->bit_flags &= ~cron;
    update_job(&message, slurm_conf.slurm_user_id, false);
    record->bit_flags |= cron;
    slurm_free_job_desc_msg(request);

    /* Slurm may report a fault, such as a partition that is down, and move the job all the same. */
    if (!xstrcmp(record->partition, move->from)) {
        debug("sitepolicy: Slurm will not move job %u to %s", move->job_id, move->to);
        return;
    }
    note_set(record, NOTE_HOME, move->home);
    note_set(record, NOTE_LOWER, move->home ? record->partition : NULL);
    if (is_parked(record))
        unpark(record);
    info("sitepolicy: moved job %u from %s to %s: its account has %s", move->job_id, move->from,
         move->to, move->home ? "used up its hours" : "hours again");
}

void move_destroy(struct move *move)
{
    g_free(move->from);
    g_free(move->to);
    g_free(move->home);
    g_free(move);
}
