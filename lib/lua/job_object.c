/* The `job` that hooks are given. It holds no values: each field is worked out when it is read. */
#include "lib/lua/host.h"

#define JOB_TYPE "job"

/* Which job an object shows. This is all that its userdata holds. */
enum job_role {
    ROLE_JOB,
    ROLE_PREVIOUS,
};

/* What a job has in Lua beyond the fields of the policy language. */
enum extra {
    EXTRA_ID = FIELD_COUNT,
    EXTRA_UID,
    EXTRA_GROUPS,
    EXTRA_PARTITIONS,
    EXTRA_NODELIST,
    EXTRA_GPUS_BY_TYPE,
    EXTRA_TIME_LIMIT,
    EXTRA_TIME_MIN,
    EXTRA_BEGIN,
    EXTRA_HET_OFFSET,
    EXTRA_STARTED,
    EXTRA_PREVIOUS,
    EXTRA_STATES,
    EXTRA_IN_GROUP,
    EXTRA_IN_PARTITION,
    KEYS,
};

static const char *const extra_names[KEYS] = {
    [EXTRA_ID] = "id",
    [EXTRA_UID] = "uid",
    [EXTRA_GROUPS] = "groups",
    [EXTRA_PARTITIONS] = "partitions",
    [EXTRA_NODELIST] = "nodelist",
    [EXTRA_GPUS_BY_TYPE] = "gpus_by_type",
    [EXTRA_TIME_LIMIT] = "time_limit",
    [EXTRA_TIME_MIN] = "time_min",
    [EXTRA_BEGIN] = "begin",
    [EXTRA_HET_OFFSET] = "het_offset",
    [EXTRA_STARTED] = "started",
    [EXTRA_PREVIOUS] = "previous",
    [EXTRA_STATES] = "states",
    [EXTRA_IN_GROUP] = "in_group",
    [EXTRA_IN_PARTITION] = "in_partition",
};

const char *job_key_name(int key)
{
    if (key >= KEYS)
        return NULL;
    if (key < FIELD_COUNT)
        return fields[key].name;
    return extra_names[key];
}

/* Raises the error for the name at index 2, which is none of the first `count` keys. */
static int raise_unknown_key(lua_State *L, int count)
{
    const char *names[KEYS + 1] = {0};
    for (int key = 0; key < count; key++)
        names[key] = job_key_name(key);
    return raise_unknown(L, "a job", names);
}

void lua_job_set(struct lua_job *lua_job, const struct job *job)
{
    lua_job->job = job;
    lua_job->estimates->fresh = false;
}

const struct estimate *lua_job_estimate(struct lua_job *lua_job, const struct context *context)
{
    estimates_refresh(lua_job->estimates, lua_job->job, context->cluster,
                      context->policy->gpu_types);
    return lua_job->estimates->of;
}

static enum job_role check_role(lua_State *L)
{
    return *(const enum job_role *)luaL_checkudata(L, 1, JOB_TYPE);
}

static struct lua_job *check_job(lua_State *L)
{
    enum job_role role = check_role(L);
    struct call *call = current_call(L);
    struct lua_job *lua_job = &call->job;
    if (role == ROLE_PREVIOUS)
        lua_job = &call->previous;
    sandbox_hold(L);
    lua_job_estimate(lua_job, call->context);
    sandbox_release(L);
    return lua_job;
}

static int64_t figure_in(const struct estimate *estimate, int key)
{
    if (key == EXTRA_TIME_LIMIT)
        return estimate->facts.time;
    return field_get(estimate, key).number;
}

/* The largest over the job's partitions, so that naming several is no way round a rule. */
static int64_t figure_of(const struct lua_job *lua_job, int key)
{
    int64_t figure = figure_in(lua_job->estimates->of, key);
    for (guint i = 1; i < lua_job->estimates->count; i++) {
        int64_t there = figure_in(&lua_job->estimates->of[i], key);
        figure = MAX(figure, there);
    }
    return figure;
}

static int job_states(lua_State *L)
{
    const struct lua_job *lua_job = check_job(L);
    enum field field = field_named(check_string(L, 2));
    if (field == FIELD_COUNT)
        return raise_unknown_key(L, FIELD_COUNT);
    lua_pushboolean(L, field_stated(lua_job->estimates->of, field));
    return 1;
}

static bool matches(lua_State *L, const char *text)
{
    const char *globs[] = {lua_tostring(L, 2), NULL};
    sandbox_hold(L);
    bool matched = globs_match((GStrv)globs, text, false);
    sandbox_release(L);
    return matched;
}

static int job_in_group(lua_State *L)
{
    const char *const *groups = check_job(L)->job->groups;
    check_string(L, 2);
    while (groups && *groups && !matches(L, *groups))
        groups++;
    lua_pushboolean(L, groups && *groups);
    return 1;
}

static const char *partition_name(const struct lua_job *lua_job, guint i)
{
    return lua_job->estimates->of[i].partition->name;
}

static int job_in_partition(lua_State *L)
{
    const struct lua_job *lua_job = check_job(L);
    check_string(L, 2);
    guint i = 0;
    while (i < estimates_partition_count(lua_job->estimates) &&
           !matches(L, partition_name(lua_job, i)))
        i++;
    lua_pushboolean(L, i < estimates_partition_count(lua_job->estimates));
    return 1;
}

static void push_unless_zero(lua_State *L, int64_t figure)
{
    if (figure)
        push_figure(L, figure);
    else
        lua_pushnil(L);
}

static void push_extra(lua_State *L, const struct lua_job *lua_job, enum extra key)
{
    const struct job *job = lua_job->job;
    const struct gpu_list *gpus = &lua_job->estimates->of->most.gpus;
    const struct call *call = current_call(L);
    switch (key) {
    case EXTRA_ID:
        push_unless_zero(L, job->id);
        break;
    case EXTRA_UID:
        push_figure(L, job->uid);
        break;
    case EXTRA_GROUPS:
        push_texts(L, job->groups);
        break;
    case EXTRA_PARTITIONS:
        lua_newtable(L);
        for (guint i = 0; i < estimates_partition_count(lua_job->estimates); i++) {
            lua_pushstring(L, partition_name(lua_job, i));
            lua_rawseti(L, -2, i + 1);
        }
        break;
    case EXTRA_NODELIST:
        if (job->nodelist)
            push_texts(L, (const char *const *)job->nodelist);
        else
            lua_pushnil(L);
        break;
    case EXTRA_GPUS_BY_TYPE:
        lua_newtable(L);
        for (size_t i = 0; i < gpus->length; i++)
            put_figure(L, gpus->of[i].type, gpus->of[i].count);
        break;
    case EXTRA_TIME_LIMIT:
        push_figure(L, figure_of(lua_job, key));
        break;
    case EXTRA_TIME_MIN:
        push_figure(L, job->time_min);
        break;
    case EXTRA_BEGIN:
        push_unless_zero(L, job->begin);
        break;
    case EXTRA_HET_OFFSET:
        push_figure(L, job->het_offset);
        break;
    case EXTRA_STARTED:
        lua_pushboolean(L, job->started);
        break;
    case EXTRA_PREVIOUS:
        if (lua_job == &call->job && call->previous.job)
            lua_rawgeti(L, LUA_REGISTRYINDEX, host_of(L)->previous_object);
        else
            lua_pushnil(L);
        break;
    case EXTRA_STATES:
        lua_pushcfunction(L, job_states);
        break;
    case EXTRA_IN_GROUP:
        lua_pushcfunction(L, job_in_group);
        break;
    case EXTRA_IN_PARTITION:
        lua_pushcfunction(L, job_in_partition);
        break;
    case KEYS: /* not a key */
        break;
    }
}

/* Both metamethods have the table of keys, by name, as their upvalue. */
static int check_key(lua_State *L)
{
    lua_pushvalue(L, 2);
    if (lua_rawget(L, lua_upvalueindex(1)) == LUA_TNIL)
        raise_unknown_key(L, KEYS);
    return (int)lua_tointeger(L, -1);
}

static int job_index(lua_State *L)
{
    int key = check_key(L);
    const struct lua_job *lua_job = check_job(L);
    if (key >= FIELD_COUNT) {
        push_extra(L, lua_job, key);
    } else if (fields[key].type == TYPE_TEXT) {
        lua_pushstring(L, field_get(lua_job->estimates->of, key).text);
    } else if (key == FIELD_NICE) { /* -1 is a value here */
        lua_pushinteger(L, lua_job->job->nice);
    } else {
        int64_t figure = figure_of(lua_job, key);
        if (fields[key].type == TYPE_FLAG && figure != UNSET)
            lua_pushboolean(L, figure != 0);
        else
            push_figure(L, figure);
    }
    return 1;
}

static int job_newindex(lua_State *L)
{
    int key = check_key(L);
    struct call *call = current_call(L);
    if (check_role(L) == ROLE_PREVIOUS)
        return luaL_error(L, "job.previous cannot be changed.");
    if (call->hook->kind == HOOK_ON_PRIORITY)
        return luaL_error(L, "an on_priority hook cannot change the job. Use on_submit.");
    if (key >= FIELD_COUNT || !(fields[key].uses & USE_SET))
        return luaL_error(L, "job.%s can be read, and not set.", job_key_name(key));

    struct field_value value = {.field = key, .number = UNSET};
    const char *wanted = NULL;
    if (!lua_isnil(L, 3))
        wanted = to_field_value(L, 3, &value);
    if (wanted)
        return luaL_error(L, "job.%s must be %s, not the %s %s.", job_key_name(key), wanted,
                          luaL_typename(L, 3), luaL_tolstring(L, 3, NULL));
    sandbox_hold(L);
    if (!field_holds(call->job.job, &value)) {
        if (!call->draft)
            call->draft = job_copy(call->job.job);
        field_set(call->draft, &value);
        call->edited[key] = true;
        lua_job_set(&call->job, call->draft);
    }
    sandbox_release(L);
    return 0;
}

/* Returns the new object's place in Lua's registry. */
static int register_object(lua_State *L, enum job_role role)
{
    *(enum job_role *)lua_newuserdatauv(L, sizeof role, 0) = role;
    luaL_setmetatable(L, JOB_TYPE);
    return luaL_ref(L, LUA_REGISTRYINDEX);
}

void job_objects_open(lua_State *L)
{
    luaL_newmetatable(L, JOB_TYPE);
    put_flag(L, "__metatable", false);
    lua_createtable(L, 0, KEYS);
    for (int key = 0; key < KEYS; key++)
        put_figure(L, job_key_name(key), key);
    luaL_setfuncs(L, (luaL_Reg[]){{"__index", job_index}, {"__newindex", job_newindex}, {0}}, 1);
    lua_pop(L, 1);

    host_of(L)->job_object = register_object(L, ROLE_JOB);
    host_of(L)->previous_object = register_object(L, ROLE_PREVIOUS);
}
