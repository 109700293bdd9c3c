/* Judges past jobs under a candidate policy, and perhaps under the old one too. */
#include "tools/sitepolicy/replay/replay.h"

#include <string.h>

#include "lib/accounting/meter.h"
#include "lib/util/text.h"
#include "tools/formats/sacct_doubts.h"
#include "tools/sitepolicy/replay/charging.h"
#include "tools/sitepolicy/replay/effects.h"
#include "tools/sitepolicy/replay/exhausted.h"

enum {
    CANDIDATE,
    OLD,
    SIDES
};

#define HAS_STARTED (1U << SIDES) /* beside a job's bit for each side */

/* Numbers of jobs. With an old policy, those that the candidate treats otherwise. */
struct counts {
    int64_t refused, no_longer_refused, rewritten;
};

struct found_kinds {
    bool fault, rewrite;
};

/* The kinds of finding that were counted of one verdict. */
struct counted {
    struct found_kinds enforced, audited;
};

struct side {
    struct offline_judge judge;
    struct sacct_pricer *pricer;
    struct meter *meter;
    struct charging *charging;
};

struct replay {
    struct side sides[SIDES];
    int side_count; /* SIDES with an old policy, and otherwise 1 */
    GHashTable *effects;
    GHashTable *judged; /* the hash of a job's id -> a bit for each side on which it runs */
    struct sacct_doubts *doubts; /* of the candidate's prices; NULL if no hours are counted */
    int64_t jobs;
    struct counts enforced, audited;
    time_t first, last;
};

struct replay *replay_create(const struct site *candidate, const struct site *old,
                             const struct slurm_conf *conf)
{
    struct replay *replay = g_new0(struct replay, 1);
    const struct site *const sites[SIDES] = {[CANDIDATE] = candidate, [OLD] = old};
    replay->side_count = old ? SIDES : 1;
    const struct cluster *cluster = NULL;
    if (conf)
        cluster = conf->cluster;
    for (int i = 0; i < replay->side_count; i++) {
        const struct site *site = sites[i];
        struct side *side = &replay->sides[i];
        side->judge = offline_judge_begin(site, conf);
        side->pricer = sacct_pricer_create(site->policy, cluster);
        side->meter = meter_create(site->policy);
        usage_totals_keep_history(side->meter->totals);
        side->charging = charging_create(side->meter);
        side->judge.context.usage_source = &side->meter->usage_source;
        /* With nothing to say otherwise, a past job had a right to its account. */
        if (!conf && !site->policy->has_accounts)
            side->judge.context.associations = true;
    }
    replay->effects = effects_create();
    replay->judged = g_hash_table_new(row_key_hash, NULL);
    return replay;
}

void replay_destroy(struct replay *replay)
{
    for (int i = 0; i < replay->side_count; i++) {
        offline_judge_end(&replay->sides[i].judge);
        sacct_pricer_destroy(replay->sides[i].pricer);
        charging_destroy(replay->sides[i].charging);
        meter_destroy(replay->sides[i].meter);
    }
    g_hash_table_unref(replay->effects);
    g_hash_table_unref(replay->judged);
    sacct_doubts_destroy(replay->doubts);
    g_free(replay);
}

const struct cluster *replay_cluster(const struct replay *replay)
{
    return replay->sides[CANDIDATE].judge.context.cluster;
}

void replay_begin(struct replay *replay, const struct history *history)
{
    const struct policy *policy = replay->sides[CANDIDATE].judge.context.policy;
    const struct sacct_reader *sacct = history_sacct(history);
    if (sacct && sacct_has(sacct, SACCT_START) && policy->allocations->len)
        replay->doubts = sacct_doubts_create(policy, sacct);
}

static bool has_like(const struct verdict *verdict, const struct finding *finding)
{
    for (guint i = 0; i < verdict->findings->len; i++) {
        const struct finding *other = verdict->findings->pdata[i];
        if (other->kind == finding->kind && other->audit == finding->audit &&
            !g_strcmp0(other->rule, finding->rule) &&
            (finding->kind != FINDING_REWRITE || !strcmp(other->text, finding->text)))
            return true;
    }
    return false;
}

/* Counts the findings of `verdict` that `other`, which may be NULL, lacks. Of a job that either
 * refuses, only the faults matter. */
static struct counted count_findings(struct replay *replay, const struct past_job *job,
                                     const struct verdict *verdict, const struct verdict *other,
                                     enum change change, bool same_job)
{
    bool refused = verdict_refusal(verdict) || (other && verdict_refusal(other));
    struct counted counted = {0};
    for (guint i = 0; i < verdict->findings->len; i++) {
        const struct finding *finding = verdict->findings->pdata[i];
        bool rewrite = finding->kind == FINDING_REWRITE && !finding->audit;
        bool grave = finding->kind == FINDING_FAULT || finding->kind == FINDING_HOOK_ERROR;
        if (!effect_name(finding->kind) || (refused && !grave) || (rewrite && same_job) ||
            (other && has_like(other, finding)))
            continue;
        effects_add(replay->effects, finding, change, job);
        struct found_kinds *kinds = &counted.enforced;
        if (finding->audit)
            kinds = &counted.audited;
        if (finding->kind == FINDING_FAULT)
            kinds->fault = true;
        if (finding->kind == FINDING_REWRITE)
            kinds->rewrite = true;
    }
    return counted;
}

static void add_to_counts(struct counts *counts, struct found_kinds newly,
                          struct found_kinds no_longer)
{
    if (newly.fault)
        counts->refused++;
    if (no_longer.fault)
        counts->no_longer_refused++;
    if (newly.rewrite || no_longer.rewrite)
        counts->rewritten++;
}

static void count_verdicts(struct replay *replay, const struct past_job *job,
                           struct verdict *const verdicts[SIDES], struct job *const jobs[SIDES])
{
    const struct verdict *now = verdicts[CANDIDATE];
    const struct verdict *before = verdicts[OLD];
    struct counted newly = {0};
    struct counted no_longer = {0};
    if (!before) {
        newly = count_findings(replay, job, now, NULL, CHANGE_NONE, false);
    } else if (!verdict_refusal(now) || !verdict_refusal(before)) {
        bool same = job_equal(jobs[CANDIDATE], jobs[OLD]);
        newly = count_findings(replay, job, now, before, CHANGE_NEWLY, same);
        no_longer = count_findings(replay, job, before, now, CHANGE_NO_LONGER, same);
    }
    add_to_counts(&replay->enforced, newly.enforced, no_longer.enforced);
    add_to_counts(&replay->audited, newly.audited, no_longer.audited);
}

/* Whether the hours of the job count. They do if it is accepted, and also if it is refused only for
 * want of hours, to show how many its account wanted. */
static bool is_charged(const struct policy *policy, const struct verdict *verdict)
{
    for (guint i = 0; i < verdict->findings->len; i++) {
        const struct finding *fault = verdict->findings->pdata[i];
        bool excused = fault->kind != FINDING_FAULT || fault->audit;
        for (guint j = 0; !excused && fault->over_limit && j < policy->allocations->len; j++)
            excused =
                !g_strcmp0(((struct allocation *)policy->allocations->pdata[j])->name, fault->rule);
        if (!excused)
            return false;
    }
    return true;
}

/* Returns a bit for each side on which the job is charged. */
static unsigned judge_past_job(struct replay *replay, const struct past_job *job)
{
    replay->jobs++;
    if (job->submitted && (!replay->first || job->submitted < replay->first))
        replay->first = job->submitted;
    replay->last = MAX(replay->last, job->submitted);
    if (job->row)
        job->asked->groups = sacct_groups(replay->sides[CANDIDATE].pricer, job->asked->user);
    struct verdict *verdicts[SIDES] = {NULL};
    struct job *jobs[SIDES] = {NULL};
    unsigned charged = 0;
    for (int i = 0; i == CANDIDATE || i < replay->side_count; i++) {
        struct offline_judge *judge = &replay->sides[i].judge;
        judge->context.now = job->submitted;
        verdicts[i] = offline_judge_job(judge, &job->submission, NULL, job->asked, &jobs[i]);
        if (is_charged(judge->context.policy, verdicts[i]))
            charged |= 1U << i;
    }
    count_verdicts(replay, job, verdicts, jobs);
    for (int i = 0; i < SIDES; i++) {
        verdict_destroy(verdicts[i]);
        job_destroy(jobs[i]);
    }
    return charged;
}

/* `sides` has a bit for each side that pays. */
static void charge_run(struct replay *replay, const struct sacct_row *row, unsigned sides,
                       bool new_job)
{
    for (int i = 0; i < replay->side_count; i++) {
        struct side *side = &replay->sides[i];
        if (!(sides & 1U << i))
            continue;
        struct sacct_run run;
        sacct_price(side->pricer, row, &run);
        bool is_new = charging_add(side->charging, row, &run, new_job);
        /* With no slurm.conf, one caveat says that of all runs. */
        if (side->judge.stand_in)
            run.cores_unsure = false;
        if (is_new && i == CANDIDATE && replay->doubts)
            sacct_doubts_note(replay->doubts, row, &run);
    }
}

void replay_job(struct replay *replay, const struct past_job *job)
{
    const struct sacct_row *row = job->row;
    if (!row) {
        judge_past_job(replay, job);
        return;
    }
    /* A job that was requeued or resized has several rows. It was submitted once, and counts as
     * started once. */
    void *key = row_key(row, 0);
    void *known;
    unsigned bits;
    if (g_hash_table_lookup_extended(replay->judged, key, NULL, &known))
        bits = GPOINTER_TO_UINT(known);
    else
        bits = judge_past_job(replay, job);
    if (sacct_ran(row)) {
        charge_run(replay, row, bits, !(bits & HAS_STARTED));
        bits |= HAS_STARTED;
    }
    g_hash_table_insert(replay->judged, key, GUINT_TO_POINTER(bits));
}

static json_t *counts_to_json(const struct counts *counts)
{
    return json_pack("{s:I, s:I, s:I}", "refused", (json_int_t)counts->refused, "no_longer_refused",
                     (json_int_t)counts->no_longer_refused, "rewritten",
                     (json_int_t)counts->rewritten);
}

static void add_doubts(const struct sacct_doubts *doubts, const struct policy *policy,
                       GPtrArray *caveats)
{
    guint first = caveats->len;
    sacct_doubts_list(doubts, caveats);
    for (guint i = first; i < caveats->len; i++) {
        char *sentence = caveats->pdata[i];
        sentence[0] = g_ascii_toupper(sentence[0]);
    }
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        time_t start = sacct_doubts_first_start(doubts, i);
        if (start && allocation_carries(allocation))
            add_line(caveats,
                     "The allocation '%s' carries hours and debts over from the period of its "
                     "first run, on %s, as if the file had all of that period's jobs.",
                     allocation->name, show_date(policy->zone, start).text);
    }
}

json_t *replay_report(const struct replay *replay, const struct history *history)
{
    const struct offline_judge *judge = &replay->sides[CANDIDATE].judge;
    GTimeZone *zone = judge->context.policy->zone;
    g_autoptr(GPtrArray) caveats = g_ptr_array_new_with_free_func(g_free);
    history_caveats(history, judge->context.policy, caveats);
    if (replay->doubts)
        add_doubts(replay->doubts, judge->context.policy, caveats);
    if (judge->stand_in)
        add_line(caveats,
                 "With no slurm.conf to give the nodes, jobs are read as they ask, and each "
                 "CPU counts as a core.");
    json_t *report = json_pack("{s:s, s:I, s:o, s:o}", "source",
                               history_is_log(history) ? "decision_log" : "sacct", "jobs",
                               (json_int_t)replay->jobs, "first", time_to_json(zone, replay->first),
                               "last", time_to_json(zone, replay->last));
    g_autoptr(json_t) enforced = counts_to_json(&replay->enforced);
    json_object_update(report, enforced);
    json_object_set_new(report, "audit", counts_to_json(&replay->audited));
    json_object_set_new(report, "rules", effects_to_json(replay->effects, zone));
    const struct meter *old = NULL;
    if (replay->side_count == SIDES)
        old = replay->sides[OLD].meter;
    json_object_set_new(report, "exhausted",
                        exhausted_to_json(replay->sides[CANDIDATE].meter, old, zone));
    json_object_set_new(report, "caveats", lines_to_json(caveats));
    return report;
}
