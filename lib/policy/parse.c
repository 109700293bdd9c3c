/* Parses the policy file: its top level, and the sections gpus, priority and lua. */
#include "lib/policy/parse.h"

#include <string.h>

#include "lib/policy/tables.h"

#define VERSION_KNOWN 1
#define SCALE_MAX 1e6
#define SCALE_MIN 1e-3
#define WEIGHT_MAX 1e8
#define HALF_MAX 1e12

/* `names` has those that are taken, in lower case. */
static bool claim_gpu_name(struct place place, const char *name, GHashTable *names)
{
    if (g_hash_table_size(names) == GPU_NAMES_MAX)
        place_error(place, "GPU types may have %d names and aliases in all.", GPU_NAMES_MAX);
    else if (strpbrk(name, ":,= "))
        place_error(place, "\"%s\" must be a type alone, such as \"a100\".", name);
    else if (!g_hash_table_add(names, g_ascii_strdown(name, -1)))
        place_error(place, "\"%s\" already names a GPU type, letter case aside.", name);
    else
        return true;
    return false;
}

static GStrv parse_aliases(struct place list, const char *type, GHashTable *names)
{
    GPtrArray *aliases = g_ptr_array_new();
    for (struct place item = {0}; place_next_item(&list, &item);) {
        const char *alias = place_name(item, GPU_TYPE_SIZE - 1);
        if (alias && g_ascii_strcasecmp(alias, type) != 0 && claim_gpu_name(item, alias, names))
            g_ptr_array_add(aliases, g_strdup(alias));
    }
    g_ptr_array_add(aliases, NULL);
    return (GStrv)g_ptr_array_free(aliases, FALSE);
}

static void parse_gpus(struct place gpus, struct policy *policy)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    place_object(gpus, NULL);
    for (struct place entry = {0}; place_next_entry(&gpus, &entry);) {
        if (!place_key_is_name(entry, GPU_TYPE_SIZE - 1) ||
            !claim_gpu_name(entry, entry.key, names) ||
            !place_object(entry, NAMES("memory", "aliases", "slice_of", "weight", "charge")))
            continue;
        struct gpu_type *type = g_new(struct gpu_type, 1);
        type->name = g_strdup(entry.key);
        type->aliases = parse_aliases(place_member(&entry, "aliases"), entry.key, names);
        type->memory = place_size(place_member(&entry, "memory"), UNSET);
        type->slice_of = g_strdup(place_text(place_member(&entry, "slice_of"), GPU_TYPE_SIZE - 1));
        type->weight = place_number(place_member(&entry, "weight"), 0, SCALE_MAX, 1);
        type->charge = place_number(place_member(&entry, "charge"), 0, SCALE_MAX, type->weight);
        g_ptr_array_add(policy->gpu_types, type);
    }
}

static void parse_worth(const struct place *place, const struct units *units,
                        struct priority_policy *priority)
{
    const char *keys[UNITS_MAX + 1];
    unit_keys(units, keys);
    struct place unit = place_member(place, "unit");
    struct place cores_per_gpu = place_member(place, "cores_per_gpu");
    priority->unit = place_choice(unit, keys, UNIT_CORE_HOURS);
    priority->worth.of[priority->unit] = 1;
    if (!unit.value)
        priority->worth.of[UNIT_GPU_HOURS] = place_number(cores_per_gpu, 0, SCALE_MAX, 1);
    else if (cores_per_gpu.value)
        place_error(cores_per_gpu, "means nothing beside \"unit\". Remove one of the two.");
}

static void parse_priority(struct place place, const struct units *units,
                           struct priority_policy *priority)
{
    priority->present =
        place_object(place, NAMES("period", "weights", "shares", "cores_per_gpu", "half_usage",
                                  "half_jobs", "max_age", "favour", "interval", "unit"));
    priority->period = parse_period_kind(&place);

    struct place weights = place_member(&place, "weights");
    place_object(weights, factor_names);
    for (enum factor factor = 0; factor < FACTORS; factor++)
        priority->weights[factor] =
            place_number(place_member(&weights, factor_names[factor]), 0, WEIGHT_MAX, 0);

    struct place shares = place_member(&place, "shares");
    place_object(shares, NULL);
    for (struct place entry = {0}; place_next_entry(&shares, &entry);) {
        place_key_is_name(entry, NAME_SIZE_MAX);
        double *share = g_new(double, 1);
        *share = place_number(entry, SCALE_MIN, SCALE_MAX, 1);
        g_hash_table_insert(priority->shares, g_strdup(entry.key), share);
    }

    parse_worth(&place, units, priority);
    priority->half_usage = place_number(place_member(&place, "half_usage"), SCALE_MIN, HALF_MAX, 0);
    priority->half_jobs = place_number(place_member(&place, "half_jobs"), SCALE_MIN, HALF_MAX, 100);
    priority->max_age = place_time(place_member(&place, "max_age"), 7 * 24 * 60);
    if (priority->max_age == UNLIMITED)
        place_wrong(place_member(&place, "max_age"), "a time with an end, such as \"7-00:00:00\"");
    priority->favour_large =
        place_choice(place_member(&place, "favour"), NAMES("small", "large"), 0);
    priority->interval = (int)place_whole(place_member(&place, "interval"), 1, 86400, 60);
}

static void parse_lua(struct place place, struct lua_policy *lua)
{
    place_object(place, NAMES("on_error", "time_limit_ms", "memory_limit"));
    lua->skip_on_error = place_choice(place_member(&place, "on_error"), NAMES("reject", "skip"), 0);
    lua->time_limit_ms = (int)place_whole(place_member(&place, "time_limit_ms"), 1, 10000, 20);
    lua->memory_limit = place_size(place_member(&place, "memory_limit"), 64);
    if (lua->memory_limit < 1 || lua->memory_limit > 4096)
        place_wrong(place_member(&place, "memory_limit"), "from \"1M\" to \"4G\"");
}

static void parse_top(struct place top, const struct sources *sources, struct policy *policy)
{
    struct place version = place_member(&top, "version");
    if (version.value && json_number_value(version.value) != VERSION_KNOWN)
        place_wrong(version, "1, the only version that this release reads");
    place_object(top,
                 NAMES("version", "timezone", "help", "mode", "decision_log", "gpus", "rules",
                       "caps", "accounts", "default_accounts", "allocations", "rates", "units",
                       "refund_states", "priority", "lua", "accounts_from", "tables", "$schema"));
    place_text(place_member(&top, "$schema"), TEXT_SIZE_MAX);
    parse_zone(place_member(&top, "timezone"), policy);
    policy->help = g_strdup(place_text(place_member(&top, "help"), TEXT_SIZE_MAX));
    policy->audit = parse_audit(&top, policy);
    struct place log = place_member(&top, "decision_log");
    policy->decision_log = g_strdup(place_text(log, TEXT_SIZE_MAX));
    if (policy->decision_log && !g_path_is_absolute(policy->decision_log))
        place_wrong(log, "an absolute path");

    GPtrArray *sheets = tables_merge(&top, sources, policy->warnings);
    parse_accounts(&top, sources->slurm_tree, policy);
    parse_gpus(place_member(&top, "gpus"), policy);
    parse_rules(place_member(&top, "rules"), policy);
    parse_caps(place_member(&top, "caps"), policy);
    parse_units(&top, policy);
    parse_allocations(place_member(&top, "allocations"), policy);
    parse_rates(place_member(&top, "rates"), policy);
    parse_priority(place_member(&top, "priority"), &policy->units, &policy->priority);
    parse_lua(place_member(&top, "lua"), &policy->lua);
    g_ptr_array_unref(sheets);
}

struct policy *policy_from_sources(const struct sources *sources, GPtrArray *errors)
{
    const struct source *file = &sources->policy;
    g_autoptr(GHashTable) origins = g_hash_table_new(NULL, NULL);
    struct document document = {.file = file->path, .errors = errors, .origins = origins};
    g_autoptr(json_t) root = document_parse(&document, file->text, file->length);
    if (!root)
        return NULL;
    struct policy *policy = policy_create();
    parse_top((struct place){.document = &document, .value = root}, sources, policy);
    policy->names_groups = document.names_groups;
    policy->uses_account_under = document.uses_account_under;
    if (document.mistakes)
        g_clear_pointer(&policy, policy_unref);
    return policy;
}

struct policy *policy_parse(const char *file, const char *text, size_t length, GPtrArray *errors)
{
    struct source source = {.path = (char *)file, .text = (char *)text, .length = length};
    return policy_from_sources(&(struct sources){.policy = source}, errors);
}
