/* Parses the sections that say who may use how much: caps, accounts, allocations and rates. */
#include <math.h>
#include <string.h>

#include "lib/policy/parse.h"
#include "lib/util/suggest.h"

#define CAPS_MAX 256
#define ALLOCATIONS_MAX 64
#define RATES_MAX 256
#define HOURS_MAX 1e12
#define FACTOR_MAX 1e6

static double parse_cap_figure(struct place figure, enum cap_resource resource)
{
    if (resource == CAP_GPUS)
        return place_number(figure, 0, COUNT_MAX, 0);
    if (resource == CAP_MEMORY)
        return (double)place_size(figure, 0);
    return (double)place_whole(figure, 0, COUNT_MAX, 0);
}

/* Lays the figures of `object` over `max`. A single holder's may be "unlimited". */
static void parse_cap_maxima(struct place object, struct cap *cap, double *max)
{
    const char *resources[CAP_RESOURCES + 1] = {NULL};
    for (enum cap_resource resource = 0; resource < CAP_RESOURCES; resource++)
        resources[resource] = cap_resources[resource].key;
    struct place any = {0};
    if (place_object(object, resources) && !place_next_entry(&object, &any))
        place_error(object,
                    "limits nothing. Give it one of: gpus, nodes, cpus, memory, jobs, queued.");
    for (enum cap_resource resource = 0; resource < CAP_RESOURCES; resource++) {
        struct place figure = place_member(&object, resources[resource]);
        const char *word = json_string_value(figure.value);
        if (max != cap->max && word && !g_ascii_strcasecmp(word, "unlimited")) {
            max[resource] = INFINITY;
        } else if (figure.value) {
            max[resource] = parse_cap_figure(figure, resource);
            cap->limits[resource] = true;
        }
    }
}

static void parse_max_for(struct place holders, struct cap *cap)
{
    if (!place_object(holders, NULL))
        return;
    if (cap->per == PER_ALL)
        place_error(holders, "means nothing with \"per\": \"all\", which has only one holder. "
                             "Give the others a cap of their own.");
    cap->max_for = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (struct place entry = {0}; place_next_entry(&holders, &entry);) {
        if (!place_key_is_name(entry, NAME_SIZE_MAX))
            continue;
        if (!glob_is_literal(entry.key))
            place_error(entry, "must be one holder's exact name. For several, add a cap with "
                               "\"when\", and exempt them from this one with \"unless\".");
        char *holder;
        if (cap->per == PER_ACCOUNT)
            holder = g_ascii_strdown(entry.key, -1);
        else
            holder = g_strdup(entry.key);
        double *max = g_new(double, CAP_RESOURCES);
        memcpy(max, cap->max, sizeof cap->max);
        parse_cap_maxima(entry, cap, max);
        if (!g_hash_table_replace(cap->max_for, holder, max))
            place_error(entry, "is listed twice: the names of accounts ignore letter case.");
    }
}

bool parse_order(const struct place *object)
{
    return place_choice(place_member(object, "order"), NAMES("any", "priority"), 0);
}

void parse_caps(struct place list, struct policy *policy)
{
    if (!place_list(list, CAPS_MAX))
        return;
    for (struct place item = {0}; place_next_item(&list, &item);) {
        if (!place_object(item, NAMES("name", "when", "unless", "mode", "message", "per", "order",
                                      "gpu_type", "max", "max_for")))
            continue;
        struct cap *cap = g_new0(struct cap, 1);
        g_ptr_array_add(policy->caps, cap);
        cap->name = parse_name(&item);
        parse_selector(&item, policy, &cap->selector);
        cap->audit = parse_audit(&item, policy);
        cap->message = g_strdup(place_text(place_member(&item, "message"), TEXT_SIZE_MAX));
        cap->per = place_choice(place_member(&item, "per"), cap_per_names, PER_USER);
        cap->ordered = parse_order(&item);
        for (enum cap_resource resource = 0; resource < CAP_RESOURCES; resource++)
            cap->max[resource] = INFINITY;
        parse_cap_maxima(place_required(&item, "max"), cap, cap->max);
        parse_max_for(place_member(&item, "max_for"), cap);
        struct place types = place_member(&item, "gpu_type");
        cap->gpu_types = parse_globs(types, FIELD_GPU_TYPE, policy);
        if (cap->gpu_types && !cap->limits[CAP_GPUS])
            place_error(types, "says which GPUs count, but \"max\" has no \"gpus\". To cap the "
                               "jobs that use a type, put it under \"when\".");
    }
}

/* The key of `entry` in lower case, or NULL if it is no name or `taken` has it. */
static char *parse_account_name(struct place entry, GHashTable *taken)
{
    if (!place_key_is_name(entry, NAME_SIZE_MAX))
        return NULL;
    g_autofree char *name = g_ascii_strdown(entry.key, -1);
    if (!g_hash_table_contains(taken, name))
        return g_steal_pointer(&name);
    place_error(entry, "is listed twice: the names of accounts ignore letter case.");
    return NULL;
}

static struct amounts *parse_hours(struct place place, const struct amounts *fallback)
{
    const char *keys[UNIT_COUNT + 1];
    unit_keys(keys);
    place_object(place, keys);
    struct amounts *hours = g_new(struct amounts, 1);
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        struct place figure = place_member(&place, units[unit].key);
        const char *word = json_string_value(figure.value);
        hours->of[unit] = INFINITY;
        if (word && !g_ascii_strcasecmp(word, "unlimited"))
            continue;
        if (fallback)
            hours->of[unit] = fallback->of[unit];
        hours->of[unit] = place_number(figure, 0, HOURS_MAX, hours->of[unit]);
    }
    return hours;
}

static void parse_figures(const struct place *item, struct allocation *allocation)
{
    struct place fallback = place_member(item, "default");
    struct place accounts = place_member(item, "accounts");
    if (!fallback.value && !accounts.value)
        place_error(*item, "needs the key \"default\" or \"accounts\".");
    if (fallback.value)
        allocation->fallback = parse_hours(fallback, NULL);
    allocation->accounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    place_object(accounts, NULL);
    for (struct place entry = {0}; place_next_entry(&accounts, &entry);) {
        char *name = parse_account_name(entry, allocation->accounts);
        if (name)
            g_hash_table_insert(allocation->accounts, name,
                                parse_hours(entry, allocation->fallback));
    }
}

static void parse_exhausted(const struct place *item, struct allocation *allocation)
{
    int exhausted =
        place_choice(place_member(item, "exhausted"), NAMES("hold", "reject", "demote"), -1);
    allocation->exhausted = MAX(exhausted, EXHAUSTED_HOLD);
    allocation->demote_to = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct place moves;
    if (exhausted == EXHAUSTED_DEMOTE)
        moves = place_required(item, "demote_to");
    else
        moves = place_member(item, "demote_to");
    if (!place_object(moves, NULL))
        return;
    if (exhausted != EXHAUSTED_DEMOTE)
        place_error(moves, "means nothing without \"exhausted\": \"demote\".");
    for (struct place entry = {0}; place_next_entry(&moves, &entry);) {
        const char *lower = place_name(entry, NAME_SIZE_MAX);
        if (!lower || !place_key_is_name(entry, NAME_SIZE_MAX))
            continue;
        if (json_object_get(moves.value, lower))
            place_error(entry, "\"%s\" is itself demoted. Name the partition where jobs end up.",
                        lower);
        g_hash_table_insert(allocation->demote_to, g_strdup(entry.key), g_strdup(lower));
    }
}

void parse_allocations(struct place list, struct policy *policy)
{
    if (!place_list(list, ALLOCATIONS_MAX))
        return;
    for (struct place item = {0}; place_next_item(&list, &item);) {
        if (!place_object(item, NAMES("name", "when", "unless", "mode", "message", "period",
                                      "exhausted", "demote_to", "default", "accounts")))
            continue;
        struct allocation *allocation = g_new0(struct allocation, 1);
        g_ptr_array_add(policy->allocations, allocation);
        allocation->name = parse_name(&item);
        parse_selector(&item, policy, &allocation->selector);
        allocation->audit = parse_audit(&item, policy);
        allocation->message = g_strdup(place_text(place_member(&item, "message"), TEXT_SIZE_MAX));
        allocation->period = parse_period_kind(&item);
        parse_exhausted(&item, allocation);
        parse_figures(&item, allocation);
    }
}

void parse_rates(struct place list, struct policy *policy)
{
    if (!place_list(list, RATES_MAX))
        return;
    for (struct place item = {0}; place_next_item(&list, &item);) {
        if (!place_object(item, NAMES("when", "unless", "factor")))
            continue;
        struct rate *rate = g_new0(struct rate, 1);
        g_ptr_array_add(policy->rates, rate);
        parse_selector(&item, policy, &rate->selector);
        rate->factor = place_number(place_required(&item, "factor"), 0, FACTOR_MAX, 1);
    }
}

/* An account may have no members yet. */
static GStrv parse_members(struct place list, const struct policy *policy)
{
    if (!list.value || (json_is_array(list.value) && !json_array_size(list.value)))
        return g_new0(char *, 1);
    return parse_globs(list, FIELD_USER, policy);
}

static void parse_default_accounts(struct place defaults, GHashTable *known, struct policy *policy)
{
    if (!place_object(defaults, NULL))
        return;
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(known, NULL);
    for (struct place entry = {0}; place_next_entry(&defaults, &entry);) {
        const char *account = place_text(entry, NAME_SIZE_MAX);
        if (!account || !place_key_is_name(entry, NAME_SIZE_MAX))
            continue;
        char *name = g_ascii_strdown(account, -1);
        g_hash_table_insert(policy->default_accounts, g_strdup(entry.key), name);
        if (g_hash_table_contains(known, name))
            continue;
        g_autofree char *advice = did_you_mean(name, names);
        place_error(entry, "\"accounts\" has no \"%s\".%s", account,
                    *advice ? advice : " Add it there.");
        if (defaults.document->mistakes > MISTAKES_SHOWN)
            return;
    }
}

void parse_accounts(const struct place *top, struct policy *policy)
{
    struct place accounts = place_member(top, "accounts");
    policy->has_accounts = place_object(accounts, NULL);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (struct place entry = {0}; place_next_entry(&accounts, &entry);) {
        char *name = parse_account_name(entry, known);
        if (!name)
            continue;
        g_hash_table_add(known, name);
        place_object(entry, NAMES("users", "groups"));
        struct account *account = g_new(struct account, 1);
        account->name = name;
        account->users = parse_members(place_member(&entry, "users"), policy);
        account->groups = parse_members(place_member(&entry, "groups"), policy);
        if (account->groups && *account->groups)
            top->document->names_groups = true;
        g_ptr_array_add(policy->accounts, account);
    }
    policy->account_index = account_index_create(policy->accounts);
    parse_default_accounts(place_member(top, "default_accounts"), known, policy);
}
