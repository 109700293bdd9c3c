/* A question from a login node to the controller. */
#include "lib/query/query.h"

#include <string.h>

#include "lib/util/quantity.h"
#include "lib/util/text.h"

#define JOB_ID_MAX 0xfffffff0

static const char *const topics[] = {
    [TOPIC_USAGE] = "usage", [TOPIC_WHY] = "why", [TOPIC_METRICS] = "metrics"};

bool parse_job_name(const char *text, struct job_name *name)
{
    size_t digits = strspn(text, "0123456789");
    g_autofree char *first = g_strndup(text, digits);
    char mark = text[digits];
    guint64 id;
    guint64 part = 0;
    if (!g_ascii_string_to_unsigned(first, 10, 1, JOB_ID_MAX, &id, NULL) ||
        (mark && (!strchr("_+", mark) ||
                  !g_ascii_string_to_unsigned(text + digits + 1, 10, 0, JOB_ID_MAX, &part, NULL))))
        return false;
    *name = (struct job_name){(uint32_t)id, UNSET, UNSET};
    if (mark == '_')
        name->task = (int64_t)part;
    else if (mark == '+')
        name->component = (int64_t)part;
    return true;
}

/* jansson leaves an optional string out if it is not UTF-8. */
static bool was_left_out(const json_t *document, const char *key, const char *text)
{
    return text && !json_object_get(document, key);
}

char *query_format(const struct query *query)
{
    g_autofree char *ticket = g_uuid_string_random();
    g_autoptr(json_t) document = json_pack(
        "{s:s, s:s, s:I, s:s*, s:s*, s:b, s:s*, s:s*}", "ticket", ticket, "topic",
        topics[query->topic], "uid", (json_int_t)query->uid, "account", query->account, "period",
        query->period, "jobs", query->jobs, "job", query->job, "user", query->user);
    if (!document || was_left_out(document, "account", query->account) ||
        was_left_out(document, "period", query->period) ||
        was_left_out(document, "job", query->job) || was_left_out(document, "user", query->user))
        return NULL;
    char text[QUERY_SIZE_MAX];
    size_t length = json_dumpb(document, text, sizeof text, JSON_COMPACT);
    if (length > sizeof text)
        return NULL;
    return g_strndup(text, length);
}

json_t *query_parse(const char *text, struct query *query)
{
    if (strnlen(text, QUERY_SIZE_MAX + 1) > QUERY_SIZE_MAX)
        return NULL;
    g_autoptr(json_t) document = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    const char *topic = NULL;
    json_int_t uid = -1;
    int jobs = 0;
    *query = (struct query){0};
    if (!document ||
        json_unpack(document, "{s:s, s:I, s?s, s?s, s?b, s?s, s?s}", "topic", &topic, "uid", &uid,
                    "account", &query->account, "period", &query->period, "jobs", &jobs, "job",
                    &query->job, "user", &query->user) != 0 ||
        uid < 0 || uid > UINT32_MAX)
        return NULL;
    query->uid = (uint32_t)uid;
    query->jobs = jobs;
    for (query->topic = 0; query->topic < G_N_ELEMENTS(topics); query->topic++)
        if (!strcmp(topic, topics[query->topic]))
            return g_steal_pointer(&document);
    return NULL;
}
