/* The host for a site's Lua rules: loading them, and running them on a job. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "lib/lua/host.h"
#include "lib/lua/library.h"

#define LOAD_MS 1000
#define POINTS_MIN (-1000000)
#define POINTS_MAX 100000000

/* One hook's garbage must not count against the next one's memory. */
#define LEFTOVER_MAX (64 * 1024)

static int load_files(lua_State *L)
{
    library_open(L, &host_of(L)->seed);
    job_objects_open(L);
    modules_run(L);
    lua_settop(L, 0);
    lua_gc(L, LUA_GCCOLLECT);
    return 0;
}

/* Returns what went wrong, apart from syntax errors, which are added to the host's own list. */
static char *load(struct hooks *host)
{
    if (!library_is_ours())
        return g_strdup("sitepolicy.d: another version of Lua is loaded in this program, and hides "
                        "Lua 5.4. Take job_submit/lua out, or build it with Lua 5.4.");
    host->sandbox = sandbox_create(host->policy->lua.memory_limit, host);
    if (host->sandbox) {
        sandbox_enter(host->sandbox, MAX(LOAD_MS, host->policy->lua.time_limit_ms));
        char *failure =
            sandbox_call(host->sandbox, load_files, &(struct frame){.file = "sitepolicy.d"});
        sandbox_leave(host->sandbox);
        if (failure || sandbox_save(host->sandbox))
            return failure;
    }
    return g_strdup_printf("sitepolicy.d: cannot set memory aside for Lua: %s. Lower "
                           "lua.memory_limit.",
                           g_strerror(errno));
}

static GPtrArray *names_of(const struct hooks *host, enum hook_kind kind)
{
    if (kind == HOOK_ON_PRIORITY)
        return host->priority_names;
    return host->submit_names;
}

struct hooks *hooks_create(const struct policy *policy, const GPtrArray *files, GPtrArray *errors)
{
    struct hooks *host = g_new0(struct hooks, 1);
    host->policy = policy_ref(policy);
    host->submit_names = g_ptr_array_new();
    host->priority_names = g_ptr_array_new();
    host->files = files;
    host->errors = errors;
    guint earlier_errors = errors->len;
    char *failure = load(host);
    host->files = host->errors = NULL;
    if (failure)
        g_ptr_array_add(errors, failure);
    if (errors->len > earlier_errors) {
        hooks_destroy(host);
        return NULL;
    }
    for (struct hook *hook = host->of; hook < host->of + host->count; hook++)
        g_ptr_array_add(names_of(host, hook->kind), hook->name);
    return host;
}

void hooks_destroy(struct hooks *hooks)
{
    if (!hooks)
        return;
    sandbox_destroy(hooks->sandbox);
    g_ptr_array_unref(hooks->submit_names);
    g_ptr_array_unref(hooks->priority_names);
    policy_unref(hooks->policy);
    g_free(hooks);
}

const GPtrArray *hooks_names(const struct hooks *hooks, bool priority)
{
    return names_of(hooks, priority ? HOOK_ON_PRIORITY : HOOK_ON_SUBMIT);
}

static int call_hook(lua_State *L)
{
    const struct hooks *host = host_of(L);
    struct call *call = host->call;
    lua_rawgeti(L, LUA_REGISTRYINDEX, call->hook->function);
    lua_rawgeti(L, LUA_REGISTRYINDEX, host->job_object);
    lua_call(L, 1, 1);
    if (lua_isnil(L, -1))
        return 0;
    /* `return false` or `return "too long"` must not pass for consent. */
    if (call->hook->kind == HOOK_ON_SUBMIT)
        return luaL_error(L,
                          "the hook returned a %s. Return nothing, and call policy.reject to "
                          "refuse a job.",
                          luaL_typename(L, -1));
    double points = NAN;
    if (lua_type(L, -1) == LUA_TNUMBER)
        points = lua_tonumber(L, -1);
    if (!(points >= POINTS_MIN && points <= POINTS_MAX))
        return luaL_error(L, "the hook must return nothing, or points from %d to %d.", POINTS_MIN,
                          POINTS_MAX);
    call->points = llround(points);
    return 0;
}

void hooks_set_deadline(struct hooks *hooks, int64_t deadline)
{
    hooks->deadline = deadline;
}

bool hooks_ran_out(const struct hooks *hooks)
{
    return hooks->ran_out;
}

void hooks_set_audit_time(struct hooks *hooks, int64_t microseconds)
{
    hooks->audit_time = microseconds;
}

int64_t hooks_audit_time(const struct hooks *hooks)
{
    return hooks->audit_time;
}

/* Under a whole-policy audit, running out of time refuses nothing, so all hooks share a budget. */
static bool has_audit_budget(const struct hooks *host, const struct hook *hook)
{
    return hook->audit && !host->policy->audit;
}

static int64_t time_left_ms(const struct hooks *host, int64_t now)
{
    if (has_audit_budget(host, host->call->hook))
        return HOOKS_AUDIT_BUDGET_MS - host->audit_time / 1000;
    return (host->call->deadline - (now - host->call->audit_time)) / 1000;
}

static void report_overrun(struct hooks *host, const char *failure, struct verdict *verdict)
{
    if (has_audit_budget(host, host->call->hook)) {
        findings_of_audit_overrun(host, verdict);
    } else {
        host->ran_out = true;
        findings_of_overrun(host, failure, verdict);
    }
}

/* `job` is NULL for an on_priority hook, which cannot edit it. */
static void run_hook(struct hooks *host, const struct hook *hook, struct job *job,
                     struct verdict *verdict)
{
    struct call *call = host->call;
    const struct job *before = call->job.job;
    bool audit = hook->audit || host->policy->audit;
    call->hook = hook;
    call->messages = 0;
    call->points = 0;
    memset(call->edited, 0, sizeof call->edited);

    int64_t start = cpu_clock();
    int64_t left_ms = time_left_ms(host, start);
    if (left_ms <= 0) {
        report_overrun(host, NULL, verdict);
        return;
    }
    int own_limit_ms = host->policy->lua.time_limit_ms;
    sandbox_set_limit(host->sandbox, (int)MIN(left_ms, own_limit_ms));
    g_autofree char *failure = sandbox_call(host->sandbox, call_hook, &hook->place);
    if (failure && sandbox_timed_out(host->sandbox) && left_ms < own_limit_ms)
        report_overrun(host, failure, verdict);
    else
        findings_of_call(host, failure, verdict);
    if (failure)
        call->points = 0;
    if (failure || sandbox_growth(host->sandbox) > LEFTOVER_MAX)
        sandbox_reset(host->sandbox);
    if (has_audit_budget(host, hook)) {
        int64_t end = cpu_clock();
        int64_t taken = MAX(end - start, 0);
        host->audit_time += taken;
        call->audit_time += taken;
    }

    if (!call->draft)
        return;
    if (job && !failure && !audit) {
        struct job old = *job;
        *job = *call->draft;
        *call->draft = old;
    }
    lua_job_set(&call->job, before);
    g_clear_pointer(&call->draft, job_destroy);
}

/* `editable` is the job itself for on_submit hooks, and NULL for on_priority ones. */
static int64_t run_hooks(const struct context *context, enum hook_kind kind,
                         const struct job *previous, const struct job *job, struct job *editable,
                         struct estimates *estimates, struct verdict *verdict)
{
    struct hooks *host = context->hooks;
    if (!host || names_of(host, kind)->len == 0)
        return 0;

    struct call call = {.context = context,
                        .job = {job, estimates},
                        .previous = {previous, &host->previous_estimates}};
    call.deadline = host->deadline;
    if (!call.deadline) {
        call.deadline = cpu_clock() + HOOKS_BUDGET_MS * G_TIME_SPAN_MILLISECOND;
        host->audit_time = 0;
    }
    host->call = &call;
    host->ran_out = false;
    host->seed = MAX(host->seed + 1, (lua_Integer)context->now << 20);
    int64_t points = 0;

    sandbox_reset(host->sandbox);
    sandbox_enter(host->sandbox, host->policy->lua.time_limit_ms);
    for (const struct hook *hook = host->of; hook < host->of + host->count; hook++) {
        if (hook->kind != kind)
            continue;
        run_hook(host, hook, editable, verdict);
        if (!hook->audit)
            points += call.points;
    }
    sandbox_leave(host->sandbox);

    estimates_clear(&host->previous_estimates);
    host->call = NULL;
    return points;
}

void hooks_on_submit(const struct context *context, const struct job *previous, struct job *job,
                     struct estimates *estimates, struct verdict *verdict)
{
    run_hooks(context, HOOK_ON_SUBMIT, previous, job, job, estimates, verdict);
}

int64_t hooks_on_priority(const struct context *context, const struct job *job,
                          struct verdict *verdict)
{
    struct estimates estimates = {0};
    int64_t points = run_hooks(context, HOOK_ON_PRIORITY, NULL, job, NULL, &estimates, verdict);
    estimates_clear(&estimates);
    return points;
}
