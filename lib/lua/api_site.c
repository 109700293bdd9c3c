/* The part of the module "sitepolicy" that tells of the cluster, and of the user's usage. */
#include <string.h>

#include "lib/accounting/balance.h"
#include "lib/lua/host.h"

#define ACCOUNT_SIZE 1025

static const struct record_type partition_type = {
    .what = "a partition",
    .fields = {"name", "default", "hidden", "exclusive", "nodes", "max_nodes", "default_time",
               "max_time", "cpus_per_node", "cores_per_node", "memory_per_node", "gpus_per_node",
               "gpu_types"}};
static const struct record_type gpu_type_type = {
    .what = "a GPU type", .fields = {"name", "memory", "mig", "slice_of", "weight", "charge"}};
static const struct record_type running_type = {.what = "policy.running()",
                                                .fields = {"jobs", "nodes", "cpus", "gpus"}};
static const struct record_type usage_type = {
    .what = "policy.usage()", .fields = {"jobs"}, .has_units = true};
static const struct record_type balance_type = {
    .what = "a balance", .fields = {"allocation", "account"}, .has_units = true};
static const struct record_type hours_type = {
    .what = "a balance's hours",
    .fields = {"granted", "used", "committed", "available", "carried"}};

/* A limit that is not set is math.huge, so that a hook can compare with it. */
static void put_limit(lua_State *L, const char *key, int64_t limit)
{
    if (limit == UNSET)
        limit = UNLIMITED;
    put_figure(L, key, limit);
}

static bool has_gpu_type(const struct partition *partition, const char *type)
{
    for (guint i = 0; i < partition->groups->len; i++) {
        const struct gpu_list *gpus =
            &g_array_index(partition->groups, struct node_group, i).kind->gpus;
        for (size_t j = 0; j < gpus->length; j++)
            if (strcmp(gpus->of[j].type, type) == 0)
                return true;
    }
    return false;
}

static void push_partition(lua_State *L, const struct cluster *cluster,
                           const struct partition *partition)
{
    struct node_kind most = {0};
    int64_t gpus = 0;
    for (guint i = 0; i < partition->groups->len; i++) {
        const struct node_kind *kind = g_array_index(partition->groups, struct node_group, i).kind;
        most.cpus = MAX(most.cpus, kind->cpus);
        most.cores = MAX(most.cores, kind->cores);
        most.memory = MAX(most.memory, kind->memory);
        gpus = MAX(gpus, gpu_list_total(&kind->gpus));
    }
    push_record(L, &partition_type);
    put_text(L, "name", partition->name);
    put_flag(L, "default", partition == cluster->default_partition);
    put_flag(L, "hidden", partition->hidden);
    put_flag(L, "exclusive", partition->exclusive);
    put_figure(L, "nodes", partition->nodes);
    put_limit(L, "max_nodes", partition->max_nodes);
    put_figure(L, "default_time", partition->default_time);
    put_limit(L, "max_time", partition->max_time);
    put_figure(L, "cpus_per_node", most.cpus);
    put_figure(L, "cores_per_node", most.cores);
    put_figure(L, "memory_per_node", most.memory);
    put_figure(L, "gpus_per_node", gpus);
    lua_newtable(L);
    for (guint i = 0; i < cluster->gpu_types->len; i++)
        if (has_gpu_type(partition, cluster->gpu_types->pdata[i])) {
            lua_pushstring(L, cluster->gpu_types->pdata[i]);
            lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
        }
    lua_setfield(L, -2, "gpu_types");
}

static int api_partitions(lua_State *L)
{
    const struct cluster *cluster = current_call(L)->context->cluster;
    lua_newtable(L);
    for (guint i = 0; i < cluster->partitions->len; i++) {
        push_partition(L, cluster, cluster->partitions->pdata[i]);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

static int api_partition(lua_State *L)
{
    const struct cluster *cluster = current_call(L)->context->cluster;
    const struct partition *partition = cluster_partition(cluster, check_string(L, 1));
    if (partition)
        push_partition(L, cluster, partition);
    else
        lua_pushnil(L);
    return 1;
}

static const struct gpu_type *find_gpu_type(lua_State *L, const char *name)
{
    sandbox_hold(L);
    const struct gpu_type *type = gpu_type_find(host_of(L)->policy->gpu_types, name);
    sandbox_release(L);
    return type;
}

static void push_gpu_type(lua_State *L, const char *name)
{
    static const struct gpu_type undescribed = {.memory = UNSET, .weight = 1, .charge = 1};
    const struct gpu_type *type = find_gpu_type(L, name);
    if (!type)
        type = &undescribed;
    sandbox_hold(L);
    bool slice = gpu_type_is_slice(host_of(L)->policy->gpu_types, name);
    sandbox_release(L);
    push_record(L, &gpu_type_type);
    put_text(L, "name", name);
    put_figure(L, "memory", type->memory);
    put_flag(L, "mig", slice);
    put_text(L, "slice_of", type->slice_of);
    put_number(L, "weight", type->weight);
    put_number(L, "charge", type->charge);
}

static int api_gpu_types(lua_State *L)
{
    const GPtrArray *names = current_call(L)->context->cluster->gpu_types;
    lua_newtable(L);
    for (guint i = 0; i < names->len; i++) {
        push_gpu_type(L, names->pdata[i]);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

static int api_gpu_type(lua_State *L)
{
    const GPtrArray *names = current_call(L)->context->cluster->gpu_types;
    const char *name = check_string(L, 1);
    const struct gpu_type *type = find_gpu_type(L, name);
    for (guint i = 0; i < names->len; i++) {
        const char *own = names->pdata[i];
        /* A type that the policy describes is also found by its aliases. */
        if (g_ascii_strcasecmp(name, own) == 0 || (type && type == find_gpu_type(L, own))) {
            push_gpu_type(L, own);
            return 1;
        }
    }
    lua_pushnil(L);
    return 1;
}

static int api_running(lua_State *L)
{
    const struct call *call = current_call(L);
    const struct usage_source *usage_source = call->context->usage_source;
    sandbox_hold(L);
    struct holding holding = usage_source->holding(usage_source->user_data, call->job.job->user);
    sandbox_release(L);
    push_record(L, &running_type);
    put_figure(L, "jobs", holding.jobs);
    put_figure(L, "nodes", holding.nodes);
    put_figure(L, "cpus", holding.cpus);
    put_figure(L, "gpus", holding.gpus);
    return 1;
}

static int api_usage(lua_State *L)
{
    const struct call *call = current_call(L);
    const struct usage_source *usage_source = call->context->usage_source;
    sandbox_hold(L);
    struct usage usage =
        usage_source->usage(usage_source->user_data, call->job.job->user, call->context->now);
    sandbox_release(L);
    push_record(L, &usage_type);
    put_figure(L, "jobs", usage.jobs);
    const struct units *units = &call->context->policy->units;
    for (int unit = 0; unit < units->count; unit++)
        put_number(L, units->of[unit].key, usage.used.of[unit]);
    return 1;
}

/* The one named, or else the first that the job draws on; NULL if there is none. */
static const struct allocation *find_allocation(struct call *call, const char *name)
{
    if (name)
        return policy_allocation(call->context->policy, name);
    const GPtrArray *allocations = call->context->policy->allocations;
    for (guint i = 0; i < allocations->len; i++) {
        const struct allocation *allocation = allocations->pdata[i];
        const struct estimate *estimate = lua_job_estimate(&call->job, call->context);
        if (selector_matches(&allocation->selector, &estimate->facts))
            return allocation;
    }
    return NULL;
}

static int api_balance(lua_State *L)
{
    struct call *call = current_call(L);
    const char *name = NULL;
    if (!lua_isnoneornil(L, 1))
        name = check_string(L, 1);
    const char *named = call->job.job->account;
    char account[ACCOUNT_SIZE] = "";
    for (size_t i = 0; named && named[i] && i + 1 < sizeof account; i++)
        account[i] = g_ascii_tolower(named[i]);

    struct balance balance;
    struct payer payers[TREE_DEPTH_MAX];
    sandbox_hold(L);
    const struct allocation *allocation = find_allocation(call, name);
    bool known = allocation && named && allocation_payers(allocation, account, payers) &&
                 payer_balance(call->context->usage_source, allocation, &payers[0],
                               call->context->now, &balance);
    sandbox_release(L);
    if (name && !allocation)
        return luaL_error(L, "the policy has no allocation named \"%s\".", name);
    if (!known) {
        lua_pushnil(L);
        return 1;
    }
    push_record(L, &balance_type);
    put_text(L, "allocation", allocation->name);
    put_text(L, "account", payers[0].account);
    for (int unit = 0; unit < allocation->units->count; unit++) {
        push_record(L, &hours_type);
        put_number(L, "granted", balance.granted.of[unit]);
        put_number(L, "used", balance.used.of[unit]);
        put_number(L, "committed", balance.committed.of[unit]);
        put_number(L, "available", balance.available.of[unit]);
        put_number(L, "carried", balance.carried.of[unit]);
        lua_setfield(L, -2, allocation->units->of[unit].key);
    }
    return 1;
}

const luaL_Reg api_site[] = {
    {"partitions", api_partitions}, {"partition", api_partition},
    {"gpu_types", api_gpu_types},   {"gpu_type", api_gpu_type},
    {"running", api_running},       {"usage", api_usage},
    {"balance", api_balance},       {0},
};
