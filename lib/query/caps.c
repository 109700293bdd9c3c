/* What the caller of `myusage` holds against each cap, and how many jobs wait. */
#include "lib/query/caps.h"

#include <math.h>

#include "lib/accounting/meter.h"
#include "lib/gate/census.h"
#include "lib/util/text.h"

static json_t *figures_to_json(const struct context *context, guint number, const char *holder)
{
    const double *max = cap_max(context->policy->caps->pdata[number], holder);
    struct load held = holdings_held(context->meter->holdings, number, holder);
    held.of[CAP_QUEUED] = (double)census_total(context, number, holder);
    json_t *figures = json_object();
    for (enum cap_resource r = 0; r < CAP_RESOURCES; r++)
        if (isfinite(max[r]))
            json_object_set_new(figures, cap_resources[r].key,
                                json_pack("{s:o, s:o}", "held", hours_to_json(held.of[r]), "max",
                                          hours_to_json(max[r])));
    return figures;
}

static void add_holder(const struct context *context, const struct parked *parked, guint number,
                       const struct job_facts *owner, json_t *list)
{
    const struct cap *cap = context->policy->caps->pdata[number];
    const char *holder = census_holder(cap, owner->user, owner->account);
    struct parked_key own = {.name = cap->name, .user = owner->user};
    if (cap->per == PER_ACCOUNT)
        own.account = owner->account;
    g_autoptr(json_t) figures = figures_to_json(context, number, holder);
    if (!json_object_size(figures))
        return;
    json_array_append_new(
        list, json_pack("{s:o, s:s, s:o, s:b, s:b, s:O, s:I}", "name", json_text(cap->name), "per",
                        cap_per_names[cap->per], "holder", json_text(holder), "enforced",
                        !cap->audit, "ordered", cap->ordered, "resources", figures, "waiting_jobs",
                        (json_int_t)parked_count(parked, &own).tasks));
}

json_t *caps_to_json(const struct context *context, const struct parked *parked,
                     const struct identity *user, const GPtrArray *accounts)
{
    json_t *list = json_array();
    for (guint i = 0; i < context->policy->caps->len; i++) {
        const struct cap *cap = context->policy->caps->pdata[i];
        /* A user who is in no account can still be under a cap. */
        for (guint a = 0; a < MAX(accounts->len, 1); a++) {
            struct job_facts owner = {.user = user->name, .groups = user->groups};
            if (accounts->len)
                owner.account = accounts->pdata[a];
            if ((cap->per == PER_ACCOUNT && !owner.account) ||
                !selector_may_match_owner(&cap->selector, &owner))
                continue;
            add_holder(context, parked, i, &owner, list);
            if (cap->per != PER_ACCOUNT)
                break;
        }
    }
    return list;
}

static const char *text_of(const json_t *balance, const char *key)
{
    return json_string_value(json_object_get(balance, key));
}

static void add_waiting_for(const struct allocation *allocation, const struct parked *parked,
                            const struct statement *statement, json_t *balances)
{
    g_autoptr(GHashTable) own = NULL;
    g_autoptr(GHashTable) everyones = NULL;
    for (size_t i = 0; i < json_array_size(balances); i++) {
        json_t *balance = json_array_get(balances, i);
        /* Between two awards, the present is shown by those before and after it. */
        bool is_present = statement->of_present || !g_strcmp0(text_of(balance, "state"), "current");
        if (!is_present || g_strcmp0(text_of(balance, "allocation"), allocation->name) != 0)
            continue;
        if (!own) {
            own = parked_by_account(parked, allocation, statement->only_user);
            everyones = parked_by_account(parked, allocation, NULL);
        }
        GHashTable *counts = own;
        if (json_is_true(json_object_get(balance, "managed")))
            counts = everyones;
        const int64_t *count = g_hash_table_lookup(counts, or_empty(text_of(balance, "account")));
        if (count)
            json_object_set_new(balance, "waiting_jobs", json_integer(*count));
    }
}

void balances_add_waiting(const struct context *context, const struct parked *parked,
                          const struct statement *statement, json_t *balances)
{
    for (size_t i = 0; i < json_array_size(balances); i++)
        json_object_set_new(json_array_get(balances, i), "waiting_jobs", json_integer(0));
    for (guint i = 0; i < context->policy->allocations->len; i++)
        add_waiting_for(context->policy->allocations->pdata[i], parked, statement, balances);
}
