/* The module "sitepolicy": adding hooks, and what a hook can say. */
#include <string.h>

#include "lib/lua/host.h"

#define NAME_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-"

static const struct record_type module_type = {
    .what = "the module sitepolicy",
    .fields = {"on_submit", "on_priority", "reject", "warn", "log", "time", "size", "format_time",
               "format_size", "date", "timestamp", "partitions", "partition", "gpu_types",
               "gpu_type", "running", "usage", "balance"}};

/* Whether a rule, a cap or an allocation has the name. In each, it is the first member. */
static bool policy_names(const struct policy *policy, const char *name)
{
    const GPtrArray *lists[] = {policy->rules, policy->caps, policy->allocations};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
        for (guint i = 0; i < lists[list]->len; i++)
            if (g_strcmp0(*(char **)lists[list]->pdata[i], name) == 0)
                return true;
    return false;
}

static const char *check_hook_name(lua_State *L, const struct hooks *host, enum hook_kind kind)
{
    const char *name = to_string(L, 1);
    if (!name || !*name || strlen(name) > HOOK_NAME_MAX || name[strspn(name, NAME_LETTERS)])
        luaL_error(L,
                   "the first argument must be the hook's name, such as \"short-interactive\": up "
                   "to %d letters, digits, dots, dashes and underscores.",
                   HOOK_NAME_MAX);
    if (policy_names(host->policy, name))
        luaL_error(L, "the policy already uses the name \"%s\". Rename one of the two.", name);
    for (const struct hook *other = host->of; other < host->of + host->count; other++)
        if (other->kind == kind && g_strcmp0(other->name, name) == 0)
            luaL_error(L, "there is already a hook named \"%s\", at %s:%d. Rename one of the two.",
                       name, other->place.file, other->place.line);
    return name;
}

static bool check_audit_option(lua_State *L)
{
    bool audit = false;
    if (lua_isnoneornil(L, 3))
        return audit;
    luaL_checktype(L, 3, LUA_TTABLE);
    for (lua_pushnil(L); lua_next(L, 3); lua_pop(L, 1)) {
        const char *mode = NULL;
        if (g_strcmp0(to_string(L, -2), "mode") == 0)
            mode = to_string(L, -1);
        audit = g_strcmp0(mode, "audit") == 0;
        if (!audit && g_strcmp0(mode, "enforce") != 0)
            luaL_error(L, "a hook's only option is mode = \"audit\" or mode = \"enforce\".");
    }
    return audit;
}

static int add_hook(lua_State *L, enum hook_kind kind)
{
    struct hooks *host = host_of(L);
    if (host->call)
        return luaL_error(L, "a hook cannot add hooks. Add them at the top level of a file.");
    const char *name = check_hook_name(L, host, kind);
    luaL_checktype(L, 2, LUA_TFUNCTION);
    struct hook hook = {.kind = kind, .audit = check_audit_option(L)};
    g_strlcpy(hook.name, name, sizeof hook.name);

    lua_Debug definition;
    lua_pushvalue(L, 2);
    lua_getinfo(L, ">S", &definition);
    memcpy(hook.place.file, definition.short_src, sizeof hook.place.file);
    hook.place.line = definition.linedefined;
    lua_pushvalue(L, 2);
    hook.function = luaL_ref(L, LUA_REGISTRYINDEX);

    if (host->count == HOOKS_MAX)
        return luaL_error(L, "there are more than %d hooks. Merge some.", HOOKS_MAX);
    host->of[host->count++] = hook;
    return 0;
}

static int api_on_submit(lua_State *L)
{
    return add_hook(L, HOOK_ON_SUBMIT);
}

static int api_on_priority(lua_State *L)
{
    return add_hook(L, HOOK_ON_PRIORITY);
}

/* Keeps the string on top of the stack as one line of bounded length. */
static void add_message(lua_State *L, struct call *call, enum finding_kind kind)
{
    struct message *messages = host_of(L)->messages;
    int alike = 0;
    for (int i = 0; i < call->messages; i++)
        if (messages[i].kind == kind)
            alike++;
    if (alike == MESSAGES_MAX)
        return;

    size_t length;
    const char *text = lua_tolstring(L, -1, &length);
    while (length > 0 && text[length - 1] == '\n')
        length--;
    size_t kept = MIN(length, MESSAGE_MAX);
    while (kept > 0 && kept < length && (text[kept] & 0xc0) == 0x80) /* inside a character */
        kept--;
    struct message *message = &messages[call->messages];
    message->kind = kind;
    for (size_t i = 0; i < kept; i++) {
        message->text[i] = text[i];
        if (!text[i] || g_ascii_isspace(text[i]))
            message->text[i] = ' ';
    }
    message->text[kept] = '\0';
    if (kept < length)
        g_strlcat(message->text, "...", sizeof message->text);
    call->messages++;
}

/* The upvalue is string.format. A lone argument is never taken for a format. */
static int say(lua_State *L, enum finding_kind kind)
{
    struct call *call = current_call(L);
    if (call->hook->kind == HOOK_ON_PRIORITY && kind != FINDING_LOG)
        return luaL_error(L, "an on_priority hook cannot reject or warn. Use on_submit.");
    luaL_checktype(L, 1, LUA_TSTRING);
    luaL_argcheck(L, lua_rawlen(L, 1) > 0, 1, "the message is empty");
    if (lua_gettop(L) > 1) {
        lua_pushvalue(L, lua_upvalueindex(1));
        lua_insert(L, 1);
        lua_call(L, lua_gettop(L) - 1, 1);
    }
    add_message(L, call, kind);
    return 0;
}

static int api_reject(lua_State *L)
{
    return say(L, FINDING_FAULT);
}

static int api_warn(lua_State *L)
{
    return say(L, FINDING_WARNING);
}

static int api_log(lua_State *L)
{
    if (!host_of(L)->call)
        return 0;
    return say(L, FINDING_LOG);
}

static int api_print(lua_State *L)
{
    int count = lua_gettop(L);
    lua_pushliteral(L, "");
    for (int i = 1; i <= count; i++) {
        lua_pushstring(L, i > 1 ? " " : "");
        luaL_tolstring(L, i, NULL);
        lua_concat(L, 3);
    }
    if (host_of(L)->call)
        add_message(L, host_of(L)->call, FINDING_LOG);
    return 0;
}

void api_open(lua_State *L)
{
    lua_register(L, "print", api_print);

    push_record(L, &module_type);
    luaL_setfuncs(
        L, (luaL_Reg[]){{"on_submit", api_on_submit}, {"on_priority", api_on_priority}, {0}}, 0);
    lua_getglobal(L, "string");
    lua_getfield(L, -1, "format");
    lua_remove(L, -2);
    luaL_setfuncs(
        L, (luaL_Reg[]){{"reject", api_reject}, {"warn", api_warn}, {"log", api_log}, {0}}, 1);
    luaL_setfuncs(L, api_site, 0);
    luaL_setfuncs(L, api_time, 0);
}
