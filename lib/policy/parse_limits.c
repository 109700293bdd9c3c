/* Parses the section caps. */
#include <math.h>
#include <string.h>

#include "lib/policy/parse.h"

#define CAPS_MAX 256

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
