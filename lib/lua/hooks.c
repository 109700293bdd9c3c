/* The host for a site's Lua rules: loading them, running them on a job, and reporting what they
 * did.
 */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "lib/lua/host.h"
#include "lib/lua/library.h"
#include "lib/rules/wording.h"
#include "lib/util/text.h"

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

struct hooks *hooks_create(const struct policy *policy, const GPtrArray *files, GPtrArray *errors)
{
    struct hooks *host = g_new0(struct hooks, 1);
    host->policy = policy_ref(policy);
    host->names[false] = g_ptr_array_new();
    host->names[true] = g_ptr_array_new();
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
        g_ptr_array_add(host->names[hook->priority], hook->name);
    return host;
}

void hooks_destroy(struct hooks *hooks)
{
    if (!hooks)
        return;
    sandbox_destroy(hooks->sandbox);
    g_ptr_array_unref(hooks->names[false]);
    g_ptr_array_unref(hooks->names[true]);
    policy_unref(hooks->policy);
    g_free(hooks);
}

const GPtrArray *hooks_names(const struct hooks *hooks, bool priority)
{
    return hooks->names[priority];
}

static int call_hook(lua_State *L)
{
    const struct hooks *host = host_of(L);
    struct call *call = host->call;
    lua_rawgeti(L, LUA_REGISTRYINDEX, call->hook->function);
    lua_rawgeti(L, LUA_REGISTRYINDEX, host->job_objects[0]);
    lua_call(L, 1, 1);
    if (lua_isnil(L, -1))
        return 0;
    /* `return false` or `return "too long"` must not pass for consent. */
    if (!call->hook->priority)
        return luaL_error(L,
                          "the hook returned a %s. Return nothing, and call policy.reject to "
                          "refuse a job.",
                          luaL_typename(L, -1));
    double points = lua_type(L, -1) == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
    if (!(points >= POINTS_MIN && points <= POINTS_MAX))
        return luaL_error(L, "the hook must return nothing, or points from %d to %d.", POINTS_MIN,
                          POINTS_MAX);
    call->points = llround(points);
    return 0;
}

/* Whether an update moves the job, or asks for more of anything. */
static bool moves_or_grows(struct call *call)
{
    static const enum field places[] = {FIELD_ACCOUNT, FIELD_PARTITION, FIELD_QOS,
                                        FIELD_RESERVATION, FIELD_GPU_TYPE};
    static const enum field sizes[] = {FIELD_TIME, FIELD_NODES, FIELD_CPUS, FIELD_GPUS,
                                       FIELD_MEMORY};
    const struct reading *was = view_read(&call->previous, call->setting);
    const struct reading *is = view_read(&call->job, call->setting);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        if (g_strcmp0(field_get(was, places[i]).text, field_get(is, places[i]).text) != 0)
            return true;
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        if (field_measure(is, &is->most, sizes[i]) > field_measure(was, &was->most, sizes[i]))
            return true;
    return false;
}

/* A hook does not say by how much a job is wrong, so any move or growth counts as worse. */
static void report_fault(struct call *call, const char *text, bool audit, struct verdict *verdict)
{
    verdict_add(verdict, FINDING_FAULT, call->hook->name, audit, "%s", text)->excess =
        call->previous.job && moves_or_grows(call);
}

static void report_failure(struct call *call, const char *failure, bool audit,
                           struct verdict *verdict)
{
    verdict_add(verdict, FINDING_HOOK_ERROR, call->hook->name, audit, "%s", failure);
    if (!call->hook->priority && !call->setting->policy->lua.skip_on_error)
        report_fault(
            call,
            "A site rule failed while checking this job. Please tell the cluster's administrators.",
            audit, verdict);
}

static void report_edits(struct call *call, bool audit, struct verdict *verdict)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (!call->edited[field])
            continue;
        struct field_value value = field_get(view_read(&call->job, call->setting), field);
        bool set = fields[field].type == TYPE_FLAG ? value.number != UNSET
                                                   : field_given(call->draft, field);
        g_autofree char *text = set ? describe_setting(&value)
                                    : g_strdup_printf("Cleared the %s.", wordings[field].noun);
        verdict_add(verdict, FINDING_REWRITE, call->hook->name, audit, "%s", text);
    }
}

static void report_messages(const struct hooks *host, bool failed, bool audit,
                            struct verdict *verdict)
{
    for (int i = 0; i < host->call->messages; i++) {
        const struct message *message = &host->messages[i];
        if (failed && message->kind != FINDING_LOG)
            continue;
        g_autofree char *text = printable(message->text);
        if (message->kind == FINDING_FAULT)
            report_fault(host->call, text, audit, verdict);
        else
            verdict_add(verdict, message->kind, host->call->hook->name,
                        audit && message->kind != FINDING_LOG, "%s", text);
    }
}

static bool has_acted(const struct hooks *host)
{
    const struct call *call = host->call;
    for (int i = 0; i < call->messages; i++)
        if (host->messages[i].kind != FINDING_LOG)
            return true;
    return call->draft || call->points;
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

    g_autofree char *failure = sandbox_call(host->sandbox, call_hook, &hook->place);
    if (failure || sandbox_growth(host->sandbox) > LEFTOVER_MAX)
        sandbox_reset(host->sandbox);

    if (!failure && has_acted(host))
        verdict_add(verdict, FINDING_MATCH, hook->name, audit, "%s", "");
    if (!failure && call->draft)
        report_edits(call, audit, verdict);
    report_messages(host, failure != NULL, audit, verdict);
    if (failure) {
        report_failure(call, failure, audit, verdict);
        call->points = 0;
    } else if (call->points) {
        verdict_add(verdict, FINDING_REMARK, hook->name, audit,
                    "Priority points: %+" G_GINT64_FORMAT ".", call->points);
    }

    if (!call->draft)
        return;
    if (job && !failure && !audit) {
        struct job old = *job;
        *job = *call->draft;
        *call->draft = old;
    }
    view_set(&call->job, before);
    g_clear_pointer(&call->draft, job_destroy);
}

static int64_t run_hooks(const struct setting *setting, const struct job *previous,
                         const struct job *job, struct job *editable, struct verdict *verdict)
{
    struct hooks *host = setting->hooks;
    bool priority = !editable;
    if (!host || host->names[priority]->len == 0)
        return 0;
    struct call call = {.setting = setting, .job.job = job, .previous.job = previous};
    host->call = &call;
    host->seed = MAX(host->seed + 1, (lua_Integer)setting->now << 20);
    int64_t points = 0;

    sandbox_reset(host->sandbox);
    sandbox_enter(host->sandbox, host->policy->lua.time_limit_ms);
    for (const struct hook *hook = host->of; hook < host->of + host->count; hook++) {
        if (hook->priority != priority)
            continue;
        run_hook(host, hook, editable, verdict);
        points += hook->audit ? 0 : call.points;
    }
    sandbox_leave(host->sandbox);

    view_set(&call.job, NULL);
    view_set(&call.previous, NULL);
    host->call = NULL;
    return points;
}

void hooks_on_submit(const struct setting *setting, const struct job *previous, struct job *job,
                     struct verdict *verdict)
{
    run_hooks(setting, previous, job, job, verdict);
}

int64_t hooks_on_priority(const struct setting *setting, const struct job *job,
                          struct verdict *verdict)
{
    return run_hooks(setting, NULL, job, NULL, verdict);
}
