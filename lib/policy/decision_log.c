/* Writes and reads a line of the decision log. */
#include "lib/policy/decision_log.h"

#include "lib/util/text.h"

/* What the log calls the finding; NULL if it is not logged. */
static const char *logged_kind(const struct finding *finding)
{
    if (finding->kind == FINDING_FAULT)
        return "refusal";
    if (finding->kind == FINDING_REWRITE)
        return "rewrite";
    if (finding->kind == FINDING_WARNING && finding->audit)
        return "warning";
    return NULL;
}

/* NULL if none of them is logged. */
static json_t *findings_to_json(const struct verdict *verdict)
{
    json_t *list = NULL;
    for (guint i = 0; i < verdict->findings->len; i++) {
        const struct finding *finding = verdict->findings->pdata[i];
        const char *kind = logged_kind(finding);
        if (!kind)
            continue;
        if (!list)
            list = json_array();
        json_array_append_new(list, json_pack("{s:s, s:o, s:b, s:o}", "kind", kind, "rule",
                                              json_text(finding->rule), "audit", finding->audit,
                                              "text", json_text(finding->text)));
    }
    return list;
}

json_t *decision_to_json(const struct job *asked, const struct job *job,
                         const struct verdict *verdict, time_t now)
{
    json_t *findings = findings_to_json(verdict);
    if (!findings)
        return NULL;
    bool refused = verdict_refusal(verdict) != NULL;
    json_t *request = job_to_json(asked);
    g_autoptr(json_t) changes = job_changes_to_json(request, job);
    bool rewritten = !refused && json_object_size(changes);

    const char *outcome = "unchanged";
    if (refused)
        outcome = "refused";
    else if (rewritten)
        outcome = "rewritten";
    json_t *line = json_pack("{s:I, s:s, s:o, s:I}", "time", (json_int_t)now, "verdict", outcome,
                             "user", json_text(asked->user), "uid", (json_int_t)asked->uid);
    json_object_set_new(line, "groups", strings_to_json(asked->groups));
    if (asked->id)
        json_object_set_new(line, "update_of", json_integer(asked->id));
    if (job->account && job->account_implied)
        json_object_set_new(line, "default_account", json_text(job->account));
    if (job->implied_qos)
        json_object_set_new(line, "default_qos", json_text(job->implied_qos));
    json_object_set_new(line, "asked", request);
    if (rewritten)
        json_object_set(line, "changed", changes);
    json_object_set_new(line, "findings", findings);
    return line;
}

json_t *wait_to_json(const struct job *job, const char *name, const char *reason, time_t now)
{
    json_t *finding = json_pack("{s:s, s:o, s:b, s:o}", "kind", "wait", "rule", json_text(name),
                                "audit", true, "text", json_text(reason));
    return json_pack("{s:I, s:s, s:o, s:I, s:I, s:{}, s:[o]}", "time", (json_int_t)now, "verdict",
                     "unchanged", "user", json_text(job->user), "uid", (json_int_t)job->uid,
                     "start_of", (json_int_t)job->id, "asked", "findings", finding);
}

const char *decision_from_json(const json_t *line, struct decision *decision)
{
    struct job *job = job_create();
    const json_t *groups = json_object_get(line, "groups");
    *decision = (struct decision){
        .asked = job,
        .default_account = json_string_value(json_object_get(line, "default_account")),
        .default_qos = json_string_value(json_object_get(line, "default_qos")),
        .groups = strings_from_json(groups),
        .is_start = json_object_get(line, "start_of") != NULL,
    };
    job->user = json_string_value(json_object_get(line, "user"));
    job->uid = (uint32_t)json_integer_value(json_object_get(line, "uid"));
    job->id = (uint32_t)json_integer_value(json_object_get(line, "update_of"));
    job->groups = decision->groups;
    const json_t *asked = json_object_get(line, "asked");
    int64_t time;
    if (!figure_from_json(json_object_get(line, "time"), 0, &time))
        return "time";
    decision->time = (time_t)time;
    if (!job->user)
        return "user";
    if (groups && !job->groups)
        return "groups";
    if (!json_is_object(asked))
        return "asked";
    return job_from_json(asked, job);
}

void decision_clear(struct decision *decision)
{
    job_destroy(decision->asked);
    g_free(decision->groups);
}
