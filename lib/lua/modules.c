/* A site's Lua files: compiling them, `require`, and running those at the top level.
 *
 * Running a top-level file is the same as requiring it, so each file runs once at most. */
#include <string.h>

#include "lib/lua/host.h"
#include "lib/util/text.h"

/* The upvalues of require: tables by the file's name, less its suffix. A chunk is false while it
 * runs. */
#define CHUNKS lua_upvalueindex(1)
#define RESULTS lua_upvalueindex(2)

/* How a syntax error begins to show a byte that Lua cannot print. */
#define UNPRINTABLE_BYTE "near '<\\"

/* Pushes the name of the module's file, and returns true, if there is one. */
static bool find_file(lua_State *L, const char *module)
{
    const char *path = luaL_gsub(L, module, ".", "/");
    const char *const tries[][2] = {{module, ""}, {path, ""}, {path, "/init"}};
    for (size_t i = 0; i < G_N_ELEMENTS(tries); i++) {
        const char *file = lua_pushfstring(L, "%s%s", tries[i][0], tries[i][1]);
        bool found = lua_getfield(L, CHUNKS, file) != LUA_TNIL;
        lua_pop(L, 1);
        if (found)
            return true;
    }
    return false;
}

static int require(lua_State *L)
{
    const char *module = check_string(L, 1);
    if (strcmp(module, "sitepolicy") == 0) {
        lua_pushvalue(L, lua_upvalueindex(3));
        return 1;
    }
    if (!find_file(L, module))
        return luaL_error(L,
                          "module \"%s\" not found: there is no sitepolicy.d/%s.lua. Rules can "
                          "require only \"sitepolicy\" and the Lua files in that folder.",
                          module, luaL_gsub(L, module, ".", "/"));
    const char *file = lua_tostring(L, -1);
    if (lua_getfield(L, RESULTS, file) != LUA_TNIL)
        return 1;
    if (lua_getfield(L, CHUNKS, file) != LUA_TFUNCTION)
        return luaL_error(L, "%s.lua is required in a circle, or has already failed.", file);
    lua_pushboolean(L, false);
    lua_setfield(L, CHUNKS, file);

    lua_pushvalue(L, 1);
    lua_call(L, 1, 1);
    if (lua_isnil(L, -1))
        lua_pushboolean(L, true);
    lua_pushvalue(L, -1);
    lua_setfield(L, RESULTS, file);
    return 1;
}

static const char *push_stem(lua_State *L, const struct source *file)
{
    return lua_pushlstring(L, file->name, strlen(file->name) - strlen(".lua"));
}

/* Pushes the file's chunk, or reports why there is none and pushes the reason. */
static void compile(lua_State *L, const struct source *file)
{
    /* As the lua command does, pass over a #! line, but keep its line break. */
    size_t start = 0;
    if (file->text[0] == '#')
        start = strcspn(file->text, "\r\n");
    const char *name = lua_pushfstring(L, "@sitepolicy.d/%s", file->name);
    if (luaL_loadbufferx(L, file->text + start, file->length - start, name, "t") != LUA_OK) {
        if (file->text[start] == LUA_SIGNATURE[0])
            lua_pushfstring(L, "%s: this is compiled Lua. Put its source here instead.", name + 1);
        else if (strstr(lua_tostring(L, -1), UNPRINTABLE_BYTE))
            lua_pushfstring(L,
                            "%s. Retype the line: it has a character that Lua does not take, such "
                            "as a curly quote or a no-break space.",
                            lua_tostring(L, -1));
        const char *error = lua_tostring(L, -1);
        sandbox_hold(L);
        g_ptr_array_add(host_of(L)->errors, printable(error));
        sandbox_release(L);
    }
}

void modules_run(lua_State *L)
{
    const struct hooks *host = host_of(L);
    guint errors = host->errors->len;
    lua_newtable(L);
    int chunks = lua_gettop(L);
    for (guint i = 0; i < host->files->len; i++) {
        const struct source *file = host->files->pdata[i];
        const char *stem = push_stem(L, file);
        if (lua_getfield(L, chunks, stem) != LUA_TNIL)
            luaL_error(L, "two files are named %s.lua, in different letter cases. Remove one.",
                       stem);
        compile(L, file);
        lua_setfield(L, chunks, stem);
        lua_settop(L, chunks);
        /* What the compiler leaves behind would be copied for every job. */
        lua_gc(L, LUA_GCSTEP, 0);
    }
    if (host->errors->len > errors)
        return;

    lua_newtable(L);
    api_open(L);
    lua_pushcclosure(L, require, 3);
    lua_pushvalue(L, -1);
    lua_setglobal(L, "require");

    for (guint i = 0; i < host->files->len; i++) {
        const struct source *file = host->files->pdata[i];
        if (strchr(file->name, '/'))
            continue;
        lua_pushvalue(L, -1);
        push_stem(L, file);
        lua_call(L, 1, 0);
        lua_pushglobaltable(L);
        lua_pushliteral(L, "slurm_job_submit");
        if (lua_rawget(L, -2) != LUA_TNIL)
            luaL_error(L,
                       "sitepolicy.d/%s defines slurm_job_submit, which only job_submit/lua calls. "
                       "Write its rules as policy.on_submit hooks.",
                       file->name);
        lua_pop(L, 2);
    }
}
