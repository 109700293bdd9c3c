/* Parses a file of test cases. */
#include "tools/sitepolicy/test/cases.h"

#include <math.h>

#include "lib/policy/parse.h"
#include "tools/formats/sbatch_options.h"

#define CASES_MAX 10000
#define HOURS_LIMIT 1e12
#define TEST_UID 1000

#define CIRCUMSTANCES                                                                              \
    "interactive", "user", "groups", "now", "default_account", "default_qos", "usage", "running",  \
        "balance", "member_used"

const char *const outcome_names[] = {"accepted", "unchanged", "rewritten", "refused", NULL};

static void case_destroy(void *data)
{
    struct test_case *test = data;
    g_clear_pointer(&test->components, g_ptr_array_unref);
    g_strfreev(test->groups);
    g_strfreev(test->expected.rules);
    g_strfreev(test->expected.messages);
    g_strfreev(test->expected.warnings);
    g_strfreev(test->expected.audits);
    g_strfreev(test->expected.lua_errors);
    g_clear_pointer(&test->expected.fields, g_array_unref);
    g_free(test);
}

/* A case's own key, or else that of the file's defaults. */
static struct place circumstance(const struct place *test, const struct place *defaults,
                                 const char *key)
{
    struct place own = place_member(test, key);
    if (own.value)
        return own;
    return place_member(defaults, key);
}

/* Reads an object with an amount for each unit. It may also have `other_key`, unless NULL. */
static struct amounts parse_hours(const struct place *object, const struct units *units,
                                  const char *other_key, double least, double fallback)
{
    const char *keys[UNITS_MAX + 2] = {NULL};
    unit_keys(units, keys);
    keys[units->count] = other_key;
    place_object(*object, keys);
    struct amounts hours = amounts_all(fallback);
    for (int unit = 0; unit < units->count; unit++)
        hours.of[unit] =
            place_number(place_member(object, keys[unit]), least, HOURS_LIMIT, fallback);
    return hours;
}

static int64_t parse_count(const struct place *object, const char *key)
{
    return place_whole(place_member(object, key), 0, COUNT_MAX, 0);
}

/* Returns a job with nothing stated but who submits it, and how. */
static struct job *parse_circumstances(const struct place *item, const struct place *defaults,
                                       const struct policy *policy, struct test_case *test)
{
    struct place now = circumstance(item, defaults, "now");
    const char *moment = place_text(now, NAME_SIZE_MAX);
    if (!moment)
        moment = "2027-01-15T10:00:00";
    if (!parse_instant(policy->zone, moment, &test->now))
        place_wrong(now, "a time such as \"2027-01-15T10:00:00\"");
    test->submission.default_account =
        place_text(circumstance(item, defaults, "default_account"), NAME_SIZE_MAX);
    test->submission.default_qos =
        place_text(circumstance(item, defaults, "default_qos"), NAME_SIZE_MAX);

    struct place usage = circumstance(item, defaults, "usage");
    test->usage.used = parse_hours(&usage, &policy->units, "jobs", 0, 0);
    test->usage.jobs = parse_count(&usage, "jobs");
    struct place running = circumstance(item, defaults, "running");
    place_object(running, NAMES("jobs", "nodes", "cpus", "gpus"));
    test->running = (struct holding){parse_count(&running, "jobs"), parse_count(&running, "nodes"),
                                     parse_count(&running, "cpus"), parse_count(&running, "gpus")};
    struct place balance = circumstance(item, defaults, "balance");
    test->balance = parse_hours(&balance, &policy->units, NULL, -HOURS_LIMIT, NAN);
    struct place member_used = circumstance(item, defaults, "member_used");
    test->member_used = parse_hours(&member_used, &policy->units, NULL, 0, 0);

    struct job *job = job_create();
    job->user = place_text(circumstance(item, defaults, "user"), NAME_SIZE_MAX);
    if (!job->user)
        job->user = "alice";
    job->uid = TEST_UID;
    if (g_str_equal(job->user, "root"))
        job->uid = 0;
    test->groups = place_texts(circumstance(item, defaults, "groups"), NAME_SIZE_MAX);
    job->groups = (const char *const *)test->groups;
    job->work_dir = g_strconcat("/home/", job->user, NULL);
    job->interactive = place_flag(circumstance(item, defaults, "interactive"), false);
    return job;
}

static GPtrArray *parse_options(struct place place, const struct job *base, GTimeZone *zone,
                                time_t now)
{
    if (!json_is_string(place.value)) {
        if (place.value)
            place_wrong(place, "sbatch's options in one text, such as \"-n 4 --mem=8G\"");
        return NULL;
    }
    g_autofree char *error = NULL;
    GPtrArray *jobs = sbatch_options_read(json_string_value(place.value), base, zone, now, &error);
    if (!jobs)
        place_error(place, "%s", error);
    return jobs;
}

static GStrv parse_parts(const struct place *expect, const char *key)
{
    struct place parts = place_member(expect, key);
    if (json_is_false(parts.value))
        return g_new0(char *, 1);
    return place_texts(parts, TEXT_SIZE_MAX);
}

static struct field_value parse_field(struct place place, enum field field)
{
    struct field_value value = {field, NULL, UNSET};
    if (json_is_null(place.value))
        return value;
    if (fields[field].type == TYPE_TEXT)
        value.text = (char *)place_text(place, TEXT_SIZE_MAX);
    else
        value.number = parse_figure(place, field);
    return value;
}

static void parse_expectation(struct place expect, const struct units *units,
                              struct expectation *expected)
{
    place_object(expect, NAMES("verdict", "rule", "message", "warning", "audit", "job", "priority",
                               "lua_error", "cost"));
    struct place cost = place_member(&expect, "cost");
    expected->cost = parse_hours(&cost, units, NULL, 0, NAN);
    expected->outcome = place_choice(place_member(&expect, "verdict"), outcome_names, 0);
    expected->rules = parse_parts(&expect, "rule");
    expected->messages = parse_parts(&expect, "message");
    expected->warnings = parse_parts(&expect, "warning");
    expected->audits = parse_parts(&expect, "audit");
    expected->lua_errors = parse_parts(&expect, "lua_error");
    if (!expected->lua_errors)
        expected->lua_errors = g_new0(char *, 1);
    struct place priority = place_member(&expect, "priority");
    expected->has_priority = priority.value != NULL;
    expected->priority = place_whole(priority, -4 * COUNT_MAX, 4 * COUNT_MAX, 0);

    /* Here alone, "comment" is the job's and not a remark. */
    struct place job = place_member(&expect, "job");
    struct place comment = place_member(&job, "comment");
    g_autoptr(json_t) others = json_copy(job.value);
    json_object_del(others, "comment");
    const char *names[FIELD_COUNT + 1];
    field_names(~0U, names);
    place_object((struct place){job.document, others, job.parent, job.key, 0}, names);
    expected->fields = g_array_new(FALSE, FALSE, sizeof(struct field_value));
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        struct place place = comment;
        if (field != FIELD_COMMENT)
            place = place_member(&job, names[field]);
        if (!place.value)
            continue;
        struct field_value value = parse_field(place, field);
        g_array_append_val(expected->fields, value);
    }
}

static void parse_case(const struct place *item, const struct place *defaults,
                       const struct policy *policy, struct test_case *test)
{
    test->name = place_text(place_required(item, "name"), TEXT_SIZE_MAX);
    g_autoptr(job_t) base = parse_circumstances(item, defaults, policy, test);
    struct place options = place_required(item, "options");
    test->options = json_string_value(options.value);
    test->components = parse_options(options, base, policy->zone, test->now);

    struct place update = place_member(item, "update");
    test->update = json_string_value(update.value);
    g_autoptr(GPtrArray) changed = parse_options(update, base, policy->zone, test->now);
    if (changed && (changed->len > 1 || (test->components && test->components->len > 1)))
        place_error(update, "cannot be tested on a heterogeneous job.");
    parse_expectation(place_required(item, "expect"), &policy->units, &test->expected);
}

struct cases *cases_parse(const struct source *file, const struct policy *policy, GPtrArray *errors)
{
    struct document document = {.file = file->path, .errors = errors};
    struct cases *cases = g_new(struct cases, 1);
    cases->json = document_parse(&document, file->text, file->length);
    cases->list = g_ptr_array_new_with_free_func(case_destroy);
    struct place top = {.document = &document, .value = cases->json};
    struct place list = {0};
    if (place_object(top, NAMES("defaults", "cases")))
        list = place_required(&top, "cases");
    /* A mistake in the defaults is reported once, and not for each case. */
    struct place defaults = place_member(&top, "defaults");
    unsigned earlier = document.mistakes;
    place_object(defaults, NAMES(CIRCUMSTANCES));
    struct test_case *blank = g_new0(struct test_case, 1);
    job_destroy(parse_circumstances(&defaults, &defaults, policy, blank));
    case_destroy(blank);
    if (document.mistakes > earlier)
        defaults.value = NULL;

    bool listed = place_list(list, CASES_MAX);
    if (listed && !json_array_size(list.value))
        place_wrong(list, "one case or more");
    for (struct place item = {0}; listed && place_next_item(&list, &item);) {
        if (!place_object(item, NAMES("name", "options", "update", "expect", CIRCUMSTANCES)))
            continue;
        struct test_case *test = g_new0(struct test_case, 1);
        g_ptr_array_add(cases->list, test);
        parse_case(&item, &defaults, policy, test);
    }
    if (document.mistakes)
        g_clear_pointer(&cases, cases_destroy);
    return cases;
}

void cases_destroy(struct cases *cases)
{
    if (!cases)
        return;
    g_ptr_array_unref(cases->list);
    json_decref(cases->json);
    g_free(cases);
}
