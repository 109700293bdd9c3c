/* The report on a simulation, as JSON. Times are in seconds. */
#include "tools/sitepolicy/simulate/report.h"

#include <inttypes.h>
#include <math.h>

#include "lib/simulate/statistics.h"
#include "lib/util/text.h"
#include "tools/sitepolicy/simulate/groups.h"

const char *const view_keys[VIEWS] = {"candidate", "against", "recorded"};
const char *const view_labels[VIEWS] = {"Candidate", "Current", "Recorded"};

static json_t *seconds_to_json(double seconds)
{
    return json_real(round(seconds * 10) / 10);
}

static json_t *share_to_json(double part, int64_t whole)
{
    if (!whole)
        return json_null();
    return json_real(round(part / (double)whole * 1e4) / 1e4);
}

static json_t *instant_to_json(const struct study *study, time_t at)
{
    return json_string(show_instant(study_zone(study), MIN(at, INSTANT_MAX)).text);
}

static json_t *waits_to_json(const struct study *study, enum view view, const GArray *members)
{
    if (!study->results[view])
        return json_null();
    struct wait_summary waits =
        summarise_waits(study->trace->workload, study->results[view], members);
    return json_pack("{s:I, s:I, s:I, s:o, s:o, s:o}", "jobs", (json_int_t)waits.jobs, "refused",
                     (json_int_t)waits.refused, "never_started", (json_int_t)waits.never_started,
                     "mean_wait", seconds_to_json(waits.mean), "median_wait",
                     seconds_to_json(waits.median), "p90_wait", seconds_to_json(waits.p90));
}

static json_t *setbacks_to_json(const struct workload *workload, const GPtrArray *setbacks)
{
    json_t *list = json_array();
    for (guint i = 0; i < setbacks->len; i++) {
        const struct setback *setback = setbacks->pdata[i];
        json_t *ids = json_array();
        for (guint j = 0; j < setback->jobs->len; j++)
            json_array_append_new(
                ids, json_text(workload_job(workload, g_array_index(setback->jobs, guint, j))->id));
        json_array_append_new(list,
                              json_pack("{s:s, s:o, s:o, s:o}", "fate",
                                        setback->fate == FATE_REFUSED ? "refused" : "never_started",
                                        "rule", json_text(setback->rule), "text",
                                        json_text(setback->text), "jobs", ids));
    }
    return list;
}

static json_t *delays_to_json(const GPtrArray *delays)
{
    json_t *list = json_array();
    for (guint i = 0; i < delays->len; i++) {
        const struct delay *delay = delays->pdata[i];
        if (delay->seconds)
            json_array_append_new(list,
                                  json_pack("{s:o, s:s, s:I, s:I}", "name", json_text(delay->name),
                                            "kind", delay->kind, "jobs", (json_int_t)delay->jobs,
                                            "seconds", (json_int_t)delay->seconds));
    }
    return list;
}

static json_t *shortages_to_json(const struct study *study, const GPtrArray *shortages)
{
    json_t *list = json_array();
    for (guint i = 0; i < shortages->len; i++) {
        const struct shortage *shortage = shortages->pdata[i];
        json_array_append_new(list, json_pack("{s:o, s:o, s:o, s:o, s:o}", "allocation",
                                              json_text(shortage->allocation), "account",
                                              json_text(shortage->account), "member",
                                              json_text(shortage->member), "at",
                                              instant_to_json(study, shortage->at), "period_end",
                                              instant_to_json(study, shortage->period_end)));
    }
    return list;
}

static void add_simulated(const struct study *study, enum side side, json_t *object)
{
    const struct results *results = study->results[side];
    double lowest, highest;
    comparison_noise(study->comparison, side, &lowest, &highest);
    json_object_set_new(object, "mean_wait_range",
                        json_pack("[o, o]", seconds_to_json(lowest), seconds_to_json(highest)));
    json_object_set_new(object, "policy", json_text(study->policy_names[side]));
    json_object_set_new(object, "cut_short", json_integer(results->cut_short));
    json_object_set_new(object, "time_lost", delays_to_json(results->delays));
    json_object_set_new(object, "runs_out", shortages_to_json(study, results->shortages));
    json_object_set_new(object, "not_run",
                        setbacks_to_json(study->trace->workload, results->setbacks));
}

static json_t *view_to_json(const struct study *study, enum view view)
{
    json_t *object = waits_to_json(study, view, NULL);
    if (!study->results[view])
        return object;
    struct activity use;
    summarise_activity(study->trace->workload, study->results[view], &use, 1);
    json_object_set_new(object, "utilisation", share_to_json(use.cpus, study->machine->cpus));
    json_object_set_new(object, "gpu_utilisation",
                        share_to_json(use.gpus, study->machine->cluster->gpus));
    if (view != VIEW_RECORDED)
        add_simulated(study, (enum side)view, object);
    return object;
}

/* A user who clearly wins or loses. */
struct affected {
    const struct group *user;
    struct group_change change;
};

static int by_effect(const void *left, const void *right)
{
    const struct group_change *a = &((const struct affected *)left)->change;
    const struct group_change *b = &((const struct affected *)right)->change;
    int jobs = COMPARE(imaxabs(b->not_run_after - b->not_run_before),
                       imaxabs(a->not_run_after - a->not_run_before));
    if (jobs)
        return jobs;
    return COMPARE(fabs(b->mean_after - b->mean_before), fabs(a->mean_after - a->mean_before));
}

/* The most affected come first. */
static json_t *affected_to_json(const struct study *study, const GPtrArray *users,
                                enum fortune fortune)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct affected));
    for (guint i = 0; study->results[VIEW_AGAINST] && i < users->len; i++) {
        const struct group *user = users->pdata[i];
        struct affected affected = {user, comparison_change(study->comparison, user->members)};
        if (affected.change.fortune == fortune)
            g_array_append_val(found, affected);
    }
    g_array_sort(found, by_effect);
    json_t *list = json_array();
    for (guint i = 0; i < found->len; i++) {
        const struct affected *each = &g_array_index(found, struct affected, i);
        json_array_append_new(
            list, json_pack("{s:o, s:I, s:o, s:o, s:I, s:I}", "user", json_text(each->user->name),
                            "jobs", (json_int_t)each->user->members->len, "mean_wait_before",
                            seconds_to_json(each->change.mean_before), "mean_wait_after",
                            seconds_to_json(each->change.mean_after), "not_run_before",
                            (json_int_t)each->change.not_run_before, "not_run_after",
                            (json_int_t)each->change.not_run_after));
    }
    return list;
}

static json_t *groups_to_json(const struct study *study, const GPtrArray *groups)
{
    static const char *const changes[] = {
        [FORTUNE_UNCLEAR] = NULL, [FORTUNE_WINS] = "wins", [FORTUNE_LOSES] = "loses"};
    json_t *list = json_array();
    for (guint i = 0; i < groups->len; i++) {
        const struct group *group = groups->pdata[i];
        enum fortune fortune = FORTUNE_UNCLEAR;
        if (study->results[VIEW_AGAINST])
            fortune = comparison_change(study->comparison, group->members).fortune;
        json_t *row = json_pack("{s:o, s:o}", "name", json_text(group->name), "change",
                                json_text(changes[fortune]));
        for (enum view view = 0; view < VIEWS; view++)
            json_object_set_new(row, view_keys[view], waits_to_json(study, view, group->members));
        json_array_append_new(list, row);
    }
    return list;
}

static void add_groups(const struct study *study, json_t *report)
{
    json_t *by = json_object();
    for (enum division division = 0; division < DIVISIONS; division++) {
        g_autoptr(GPtrArray) groups =
            groups_of(study->trace->workload, study->machine->cluster, division);
        json_object_set_new(by, division_names[division], groups_to_json(study, groups));
        if (division != DIVISION_USER)
            continue;
        json_object_set_new(report, "winners", affected_to_json(study, groups, FORTUNE_WINS));
        json_object_set_new(report, "losers", affected_to_json(study, groups, FORTUNE_LOSES));
    }
    json_object_set_new(report, "by", by);
}

json_t *study_report(const struct study *study)
{
    const struct trace *trace = study->trace;
    json_t *report = json_pack("{s:s, s:o, s:o, s:i}", "source", trace->is_swf ? "swf" : "sacct",
                               "first", instant_to_json(study, trace->workload->first), "last",
                               instant_to_json(study, trace->workload->last), "seeds",
                               (int)study->comparison->runs - 1);
    for (enum view view = 0; view < VIEWS; view++)
        json_object_set_new(report, view_keys[view], view_to_json(study, view));
    add_groups(study, report);
    json_object_set_new(report, "left_out",
                        json_pack("{s:o, s:o}", "unreadable",
                                  lines_to_json(trace->left_out[OMISSION_UNREADABLE]), "never_ran",
                                  lines_to_json(trace->left_out[OMISSION_NOT_RUN])));
    json_object_set_new(report, "not_modelled", lines_to_json(study->unmodelled));
    g_autoptr(GPtrArray) caveats = study_caveats(study);
    json_object_set_new(report, "caveats", lines_to_json(caveats));
    return report;
}
