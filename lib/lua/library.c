/* The part of Lua's standard library that rules may use: no I/O, processes, native modules,
 * bytecode or debugging. */
#include "lib/lua/library.h"

#include <dlfcn.h>
#include <glib.h>
#include <lualib.h>

#include "lib/lua/sandbox.h"

bool library_is_ours(void)
{
    Dl_info in_any_lua, in_5_4;
    return dladdr((void *)lua_newstate, &in_any_lua) &&
           dladdr((void *)lua_newuserdatauv, &in_5_4) && in_any_lua.dli_fbase == in_5_4.dli_fbase;
}

/* Each wrapper has the library's function as its first upvalue. */
static lua_CFunction original(lua_State *L)
{
    return lua_tocfunction(L, lua_upvalueindex(1));
}

/* For an original that has upvalues of its own, and so cannot run in the wrapper's frame. */
static int call_closure(lua_State *L)
{
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
    return lua_gettop(L);
}

static int watched(lua_State *L)
{
    return sandbox_watch(L, original(L));
}

static int watched_closure(lua_State *L)
{
    return sandbox_watch(L, call_closure);
}

/* The work is done by the function that is returned. */
static int gmatch(lua_State *L)
{
    original(L)(L);
    lua_pushcclosure(L, watched_closure, 1);
    return 1;
}

static int spawn(lua_State *L)
{
    return sandbox_spawn(L, original(L));
}

static int load_text(lua_State *L)
{
    if (lua_gettop(L) < 3)
        lua_settop(L, 3);
    lua_pushliteral(L, "t");
    lua_replace(L, 3);
    return watched(L);
}

/* The other upvalues are math.randomseed, the job's seed, and the seed last used. */
static int seeded_random(lua_State *L)
{
    const lua_Integer *seed = lua_touserdata(L, lua_upvalueindex(3));
    if (lua_tointeger(L, lua_upvalueindex(4)) != *seed) {
        lua_pushinteger(L, *seed);
        lua_replace(L, lua_upvalueindex(4));
        lua_pushvalue(L, lua_upvalueindex(2));
        lua_pushinteger(L, *seed);
        lua_call(L, 1, 0);
    }
    return call_closure(L);
}

/* Rules cannot reseed it: without arguments, math.randomseed reads the clock. */
static void seed_random(lua_State *L, const lua_Integer *seed)
{
    lua_getglobal(L, LUA_MATHLIBNAME);
    lua_getfield(L, -1, "random");
    lua_getfield(L, -2, "randomseed");
    lua_pushlightuserdata(L, (void *)seed);
    lua_pushinteger(L, ~*seed);
    lua_pushcclosure(L, seeded_random, 4);
    lua_setfield(L, -2, "random");
    lua_pop(L, 1);
}

static const luaL_Reg libraries[] = {
    {LUA_GNAME, luaopen_base},       {LUA_COLIBNAME, luaopen_coroutine},
    {LUA_TABLIBNAME, luaopen_table}, {LUA_STRLIBNAME, luaopen_string},
    {LUA_MATHLIBNAME, luaopen_math}, {LUA_UTF8LIBNAME, luaopen_utf8},
};

static const struct {
    const char *library, *name;
    lua_CFunction wrapper; /* NULL to remove the function */
} changes[] = {
    {LUA_GNAME, "dofile", NULL},
    {LUA_GNAME, "loadfile", NULL},
    {LUA_GNAME, "warn", NULL},
    {LUA_STRLIBNAME, "dump", NULL},
    {LUA_MATHLIBNAME, "randomseed", NULL},
    {LUA_GNAME, "load", load_text},
    {LUA_GNAME, "collectgarbage", watched},
    {LUA_COLIBNAME, "create", spawn},
    {LUA_COLIBNAME, "wrap", spawn},
    {LUA_COLIBNAME, "close", watched},
    {LUA_STRLIBNAME, "find", watched},
    {LUA_STRLIBNAME, "match", watched},
    {LUA_STRLIBNAME, "gmatch", gmatch},
    {LUA_STRLIBNAME, "gsub", watched},
    {LUA_STRLIBNAME, "rep", watched},
    {LUA_STRLIBNAME, "format", watched},
    {LUA_STRLIBNAME, "pack", watched},
    {LUA_TABLIBNAME, "concat", watched},
    {LUA_TABLIBNAME, "insert", watched},
    {LUA_TABLIBNAME, "remove", watched},
    {LUA_TABLIBNAME, "move", watched},
    {LUA_TABLIBNAME, "sort", watched},
};

void library_open(lua_State *L, const lua_Integer *seed)
{
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) {
        luaL_requiref(L, libraries[i].name, libraries[i].func, true);
        lua_pop(L, 1);
    }
    seed_random(L, seed);
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        lua_getglobal(L, changes[i].library);
        if (changes[i].wrapper) {
            lua_getfield(L, -1, changes[i].name);
            lua_pushcclosure(L, changes[i].wrapper, 1);
        } else {
            lua_pushnil(L);
        }
        lua_setfield(L, -2, changes[i].name);
        lua_pop(L, 1);
    }
}
