/* What an update means for the gate, whatever the rules say of it. */
#include "plugins/controller/gate/updates.h"

#include <math.h>

#include "lib/gate/gate.h"
#include "plugins/controller/gate/runs.h"
#include "plugins/controller/slurm/labels.h"
#include "plugins/controller/slurm/notes.h"
#include "plugins/controller/slurm/time_limit.h"

/* Slurm has yet to pick the nodes that stay, so each is taken to hold an even share. */
static struct job_size shrunk(const struct job_size *whole, int64_t nodes)
{
    double kept = (double)nodes / (double)whole->nodes;
    struct job_size size = *whole;
    size.nodes = nodes;
    size.cpus = (int64_t)ceil((double)whole->cpus * kept);
    size.cores = (int64_t)ceil((double)whole->cores * kept);
    for (size_t i = 0; i < size.gpus.length; i++) {
        size.gpus.of[i].count = (int64_t)ceil((double)whole->gpus.of[i].count * kept);
        size.gpus.of[i].part *= kept;
    }
    return size;
}

struct verdict *update_check_resize(const struct context *context, const job_record_t *record,
                                    const job_desc_msg_t *request, const struct job *asked)
{
    int64_t nodes = request->min_nodes;
    if (request->req_nodes && asked->nodelist)
        nodes = MIN(nodes, g_strv_length(asked->nodelist));
    struct run *run = asked->started && state.meter ? runs_find(record) : NULL;
    if (!run || !run->spec || nodes < 1 || nodes >= run->spec->size.nodes)
        return NULL;

    struct job_size size = shrunk(&run->spec->size, nodes);
    struct job_facts facts = run->spec->facts;
    facts.nodes = size.nodes;
    facts.cpus = size.cpus;
    facts.gpus = gpu_list_rounded(&size.gpus);
    struct claim claim = {.facts = &facts, .size = &size, .under_way = true};
    if (run->progress.limit != UNLIMITED)
        claim.minutes = MAX((run->progress.limit - run->progress.seconds) / 60, 1);
    struct obstacle obstacle;
    if (!gate_blocks_change(context, state.meter->holdings, &run->spec->facts, &claim, &obstacle)) {
        /* No hook tells of a resize, and the room must not be given away before the next sweep. */
        if (!gate_treats_alike(context->policy, &run->spec->facts, &facts)) {
            struct run_spec model = {.facts = facts, .size = size};
            meter_foresee(state.meter, run, run_spec_create(context->policy, &model));
        }
        return NULL;
    }

    g_autofree char *reason = obstacle_describe(&obstacle, context->policy);
    struct verdict *verdict = verdict_create();
    verdict_add(verdict, FINDING_FAULT, obstacle.name, false,
                "On fewer nodes, this job would come under a limit that has no room for it (%s). "
                "Keep its nodes, or try again later.",
                reason)
        ->over_limit = true;
    return verdict;
}

void update_note(job_record_t *record, const job_desc_msg_t *request, bool by_operator)
{
    time_limit_note_update(record, request, by_operator);
    if (!by_operator)
        return;
    if (!IS_JOB_PENDING(record)) {
        labels_release(record, request);
    } else if (request->account) {
        g_autofree char *account = g_ascii_strdown(request->account, -1);
        note_set(record, NOTE_ACCOUNT_GIVEN, account);
    }
}
