/* Parses what rules, caps, allocations and rates have in common: conditions, names and modes. */
#include <inttypes.h>
#include <string.h>

#include "lib/policy/parse.h"

#define CONDITIONS_MAX 256

void field_names(enum field_use use, const char *names[FIELD_COUNT + 1])
{
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (fields[field].uses & use)
            *names++ = fields[field].name;
    *names = NULL;
}

static bool is_zero(const json_t *value)
{
    const char *text = json_string_value(value);
    if (text)
        return text[strspn(text, "0:- ")] == '\0';
    return json_number_value(value) == 0;
}

int64_t parse_amount(struct place place, enum field field, bool lower, int64_t fallback)
{
    if (fields[field].type == TYPE_SIZE)
        return place_size(place, fallback);
    if (fields[field].type != TYPE_TIME)
        return place_whole(place, 0, COUNT_MAX, fallback);
    int64_t minutes = place_time(place, UNSET);
    if (minutes == UNSET)
        return fallback;
    /* To sbatch a time of 0 is no limit, which nobody means by "at least 0". */
    if (lower && is_zero(place.value))
        return 0;
    return minutes;
}

int64_t parse_figure(struct place place, enum field field)
{
    if (fields[field].type == TYPE_FLAG)
        return place_flag(place, false);
    if (field == FIELD_NICE)
        return place_whole(place, INT32_MIN, INT32_MAX, 0);
    return parse_amount(place, field, false, UNSET);
}

static void add_gpu_name(GPtrArray *globs, const char *name)
{
    for (guint i = 0; i < globs->len; i++)
        if (!g_ascii_strcasecmp(globs->pdata[i], name))
            return;
    g_ptr_array_add(globs, g_strdup(name));
}

GStrv parse_globs(struct place place, enum field field, const struct policy *policy)
{
    if (!place.value || (field == FIELD_GPU_TYPE && json_is_array(place.value) &&
                         !place_list(place, GPU_NAMES_MAX)))
        return NULL;
    if (json_is_array(place.value) && !json_array_size(place.value))
        place_wrong(place, "one name or more");
    if (field == FIELD_GROUP)
        place.document->names_groups = true;
    bool free_text = fields[field].match & MATCH_COMMAS;
    GPtrArray *globs = g_ptr_array_new();
    for (struct place item = {0}; place_next_item(&place, &item);) {
        const char *glob = place_name(item, TEXT_SIZE_MAX);
        if (!glob)
            continue;
        if (!free_text && strchr(glob, ','))
            place_error(item, "\"%s\" holds a comma. Write a list, as in [\"a\", \"b\"].", glob);
        const struct gpu_type *type = NULL;
        if (field == FIELD_GPU_TYPE)
            type = gpu_type_find(policy->gpu_types, glob);
        if (!type) {
            g_ptr_array_add(globs, g_strdup(glob));
            continue;
        }
        add_gpu_name(globs, type->name);
        for (GStrv alias = type->aliases; *alias; alias++)
            add_gpu_name(globs, *alias);
    }
    g_ptr_array_add(globs, NULL);
    return (GStrv)g_ptr_array_free(globs, FALSE);
}

static void parse_range(struct place place, struct clause *clause)
{
    if (!json_is_object(place.value)) {
        clause->min = clause->max = parse_amount(place, clause->field, false, 0);
        return;
    }
    place_object(place, NAMES("min", "max"));
    struct place any = {0};
    if (!place_next_entry(&place, &any))
        place_error(place, "needs the key \"min\" or \"max\".");
    clause->min = parse_amount(place_member(&place, "min"), clause->field, true, 0);
    clause->max = parse_amount(place_member(&place, "max"), clause->field, false, UNLIMITED);
}

static void clause_clear(void *clause)
{
    g_strfreev(((struct clause *)clause)->globs);
}

static void append_to_key(GString *key, const struct clause *clause)
{
    g_string_append_printf(key, " %s", clause_key(clause));
    for (GStrv glob = clause->globs; glob && *glob; glob++)
        g_string_append_printf(key, "\t%s", *glob);
    if (!clause->globs)
        g_string_append_printf(key, "\t%" PRId64 "\t%" PRId64, clause->min, clause->max);
    g_string_append_c(key, '\n');
}

static void parse_account_under(struct place place, const struct policy *policy, GArray *clauses,
                                GString *key)
{
    if (!place.value)
        return;
    place.document->uses_account_under = true;
    struct clause clause = {.field = FIELD_ACCOUNT,
                            .globs = parse_globs(place, FIELD_ACCOUNT, policy),
                            .max = UNLIMITED,
                            .tree = policy->accounts_by_name};
    append_to_key(key, &clause);
    g_string_append_printf(key, " below\t%" PRIx64 "\n", policy_digest_under(policy, clause.globs));
    g_array_append_val(clauses, clause);
}

static GArray *parse_condition(struct place place, const struct policy *policy, GString *key)
{
    GArray *clauses = g_array_new(FALSE, FALSE, sizeof(struct clause));
    g_array_set_clear_func(clauses, clause_clear);
    const char *names[FIELD_COUNT + 2] = {NULL};
    field_names(USE_WHEN, names);
    const char **after_fields = names + g_strv_length((GStrv)names);
    *after_fields = ACCOUNT_UNDER;
    place_object(place, names);
    for (const char **name = names; name < after_fields; name++) {
        struct place value = place_member(&place, *name);
        if (!value.value)
            continue;
        struct clause clause = {.field = field_named(*name), .max = UNLIMITED};
        if (fields[clause.field].type == TYPE_TEXT)
            clause.globs = parse_globs(value, clause.field, policy);
        else if (fields[clause.field].type == TYPE_FLAG)
            clause.min = clause.max = place_flag(value, false);
        else
            parse_range(value, &clause);
        append_to_key(key, &clause);
        g_array_append_val(clauses, clause);
    }
    parse_account_under(place_member(&place, ACCOUNT_UNDER), policy, clauses, key);
    return clauses;
}

static GPtrArray *parse_conditions(struct place place, const struct policy *policy, GString *key)
{
    if (!place.value || (json_is_array(place.value) && !place_list(place, CONDITIONS_MAX)))
        return NULL;
    GPtrArray *conditions = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (struct place item = {0}; place_next_item(&place, &item);) {
        g_string_append_printf(key, "%s\n", place.key);
        g_ptr_array_add(conditions, parse_condition(item, policy, key));
    }
    if (!conditions->len)
        place_wrong(place, "one condition or more");
    return conditions;
}

void parse_selector(const struct place *object, const struct policy *policy,
                    struct selector *selector)
{
    GString *key = g_string_new(NULL);
    selector->when = parse_conditions(place_member(object, "when"), policy, key);
    if (!strcmp(key->str, "when\n")) {
        g_clear_pointer(&selector->when, g_ptr_array_unref);
        g_string_truncate(key, 0);
    }
    selector->unless = parse_conditions(place_member(object, "unless"), policy, key);
    selector->key = g_string_free(key, FALSE);
}

char *parse_name(const struct place *item)
{
    struct place place = place_required(item, "name");
    const char *name = place_name(place, NAME_SIZE_MAX);
    for (size_t i = 0; name && i < item->index; i++) {
        const json_t *earlier = json_array_get(item->parent->value, i);
        const char *taken = json_string_value(json_object_get(earlier, "name"));
        if (taken && !g_ascii_strcasecmp(taken, name)) {
            place_error(place, "%s[%zu] is also named \"%s\". Give each its own name.",
                        item->parent->key, i, taken);
            break;
        }
    }
    return g_strdup(name);
}

bool parse_audit(const struct place *object, const struct policy *policy)
{
    return place_choice(place_member(object, "mode"), NAMES("enforce", "audit"), 0) == 1 ||
           policy->audit;
}

enum period_kind parse_period_kind(const struct place *object)
{
    if (place_choice(place_member(object, "period"), NAMES("month", "quarter"), 0) == 1)
        return PERIOD_QUARTER;
    return PERIOD_MONTH;
}
