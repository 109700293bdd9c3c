/* Values on their way between C and Lua. */
#include <math.h>
#include <string.h>

#include "lib/lua/host.h"
#include "lib/util/suggest.h"
#include "lib/util/text.h"

struct call *current_call(lua_State *L)
{
    struct call *call = host_of(L)->call;
    if (!call)
        luaL_error(L, "there is no job yet. Call this inside a hook.");
    return call;
}

const char *to_string(lua_State *L, int index)
{
    size_t length;
    const char *text = lua_type(L, index) == LUA_TSTRING ? lua_tolstring(L, index, &length) : NULL;
    return text && strlen(text) == length ? text : NULL;
}

const char *check_string(lua_State *L, int argument)
{
    luaL_checktype(L, argument, LUA_TSTRING);
    luaL_argcheck(L, lua_rawlen(L, argument) <= ARGUMENT_MAX, argument, "string is too long");
    luaL_argcheck(L, to_string(L, argument), argument, "string contains a NUL");
    return lua_tostring(L, argument);
}

void push_figure(lua_State *L, int64_t figure)
{
    if (figure == UNSET)
        lua_pushnil(L);
    else if (figure == UNLIMITED)
        lua_pushnumber(L, HUGE_VAL);
    else
        lua_pushinteger(L, figure);
}

bool to_figure(lua_State *L, int index, int64_t *figure)
{
    if (lua_type(L, index) != LUA_TNUMBER)
        return false;
    int whole = true;
    *figure = lua_tonumber(L, index) == HUGE_VAL ? UNLIMITED : lua_tointegerx(L, index, &whole);
    return whole && *figure >= 0;
}

void push_texts(lua_State *L, const char *const *texts)
{
    lua_newtable(L);
    for (int i = 0; texts && texts[i]; i++) {
        lua_pushstring(L, texts[i]);
        lua_rawseti(L, -2, i + 1);
    }
}

int raise_unknown(lua_State *L, const char *what, const char *const *names)
{
    const char *key = to_string(L, 2);
    if (!key)
        return luaL_error(L, "%s has no field that is a %s.", what, luaL_typename(L, 2));
    const char *similar = similar_name(key, names);
    if (!similar)
        return luaL_error(L, "%s has no field \"%s\".", what, key);
    return luaL_error(L, "%s has no field \"%s\". Did you mean \"%s\"?", what, key, similar);
}

static int record_index(lua_State *L)
{
    const struct record_type *type = lua_touserdata(L, lua_upvalueindex(1));
    const char *key = to_string(L, 2);
    if (key && g_strv_contains(type->fields, key))
        return 0;
    return raise_unknown(L, type->what, type->fields);
}

void push_record(lua_State *L, const struct record_type *type)
{
    lua_createtable(L, 0, (int)g_strv_length((GStrv)type->fields));
    if (luaL_newmetatable(L, type->what)) {
        lua_pushlightuserdata(L, (void *)type);
        lua_pushcclosure(L, record_index, 1);
        lua_setfield(L, -2, "__index");
        put_flag(L, "__metatable", false);
    }
    lua_setmetatable(L, -2);
}

void put_text(lua_State *L, const char *key, const char *text)
{
    lua_pushstring(L, text);
    lua_setfield(L, -2, key);
}

void put_figure(lua_State *L, const char *key, int64_t figure)
{
    push_figure(L, figure);
    lua_setfield(L, -2, key);
}

void put_number(lua_State *L, const char *key, double number)
{
    lua_pushnumber(L, number);
    lua_setfield(L, -2, key);
}

void put_flag(lua_State *L, const char *key, bool flag)
{
    lua_pushboolean(L, flag);
    lua_setfield(L, -2, key);
}
