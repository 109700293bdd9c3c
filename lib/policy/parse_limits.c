/* Parses the section caps. */
#include <math.h>

#include "lib/policy/parse.h"

#define CAPS_MAX 256

static void parse_cap_maxima(struct place max, struct cap *cap)
{
    const char *resources[CAP_RESOURCES + 1] = {NULL};
    for (enum cap_resource resource = 0; resource < CAP_RESOURCES; resource++)
        resources[resource] = cap_resources[resource].key;
    struct place any = {0};
    if (place_object(max, resources) && !place_next_entry(&max, &any))
        place_error(max, "limits nothing. Give it one of: gpus, nodes, cpus, jobs.");
    for (enum cap_resource resource = 0; resource < CAP_RESOURCES; resource++) {
        struct place figure = place_member(&max, resources[resource]);
        if (!figure.value)
            cap->max[resource] = INFINITY;
        else if (resource == CAP_GPUS)
            cap->max[resource] = place_number(figure, 0, COUNT_MAX, 0);
        else
            cap->max[resource] = place_whole(figure, 0, COUNT_MAX, 0);
    }
}

void parse_caps(struct place list, struct policy *policy)
{
    if (!place_list(list, CAPS_MAX))
        return;
    for (struct place item = {0}; place_next_item(&list, &item);) {
        if (!place_object(
                item, NAMES("name", "when", "unless", "mode", "message", "per", "gpu_type", "max")))
            continue;
        struct cap *cap = g_new0(struct cap, 1);
        g_ptr_array_add(policy->caps, cap);
        cap->name = parse_name(&item);
        parse_selector(&item, policy, &cap->selector);
        cap->audit = parse_audit(&item, policy);
        cap->message = g_strdup(place_text(place_member(&item, "message"), TEXT_SIZE_MAX));
        cap->per_account = place_choice(place_member(&item, "per"), NAMES("user", "account"), 0);
        parse_cap_maxima(place_required(&item, "max"), cap);
        struct place types = place_member(&item, "gpu_type");
        cap->gpu_types = parse_globs(types, FIELD_GPU_TYPE, policy);
        if (cap->gpu_types && isinf(cap->max[CAP_GPUS]))
            place_error(types, "says which GPUs count, but \"max\" has no \"gpus\". To cap the "
                               "jobs that use a type, put it under \"when\".");
    }
}
