/* Values on their way between C and Lua. */
#include <math.h>
#include <string.h>

#include "lib/lua/host.h"
#include "lib/util/suggest.h"

struct call *current_call(lua_State *L)
{
    struct call *call = host_of(L)->call;
    if (!call)
        luaL_error(L, "there is no job yet. Call this inside a hook.");
    return call;
}

const char *to_string(lua_State *L, int index)
{
    if (lua_type(L, index) != LUA_TSTRING)
        return NULL;
    size_t length;
    const char *text = lua_tolstring(L, index, &length);
    if (strlen(text) != length)
        return NULL;
    return text;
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
    if (lua_tonumber(L, index) == HUGE_VAL) {
        *figure = UNLIMITED;
        return true;
    }
    int whole;
    *figure = lua_tointegerx(L, index, &whole);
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

/* Reads a time or a size, which is either a number or a string for `parse`. */
static bool to_amount(lua_State *L, int index, bool (*parse)(const char *, int64_t *),
                      int64_t *amount)
{
    const char *text = to_string(L, index);
    sandbox_hold(L);
    bool parsed = text && strlen(text) <= ARGUMENT_MAX && parse(text, amount);
    sandbox_release(L);
    return parsed || to_figure(L, index, amount);
}

const char *to_field_value(lua_State *L, int index, struct field_value *value)
{
    switch (fields[value->field].type) {
    case TYPE_TEXT:
        value->text = (char *)to_string(L, index);
        if (!value->text)
            return "a string";
        break;
    case TYPE_FLAG:
        value->number = lua_toboolean(L, index);
        if (!lua_isboolean(L, index))
            return "true or false";
        break;
    case TYPE_COUNT:
        if (!to_figure(L, index, &value->number))
            value->number = UNSET; /* field_check gives the range */
        break;
    case TYPE_TIME:
        if (!to_amount(L, index, parse_time, &value->number))
            return "whole minutes, or a string such as \"4:00:00\"";
        break;
    case TYPE_SIZE:
        if (!to_amount(L, index, parse_size, &value->number))
            return "whole megabytes, or a string such as \"4G\"";
        break;
    }
    return field_check(value);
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

#define RECORD_NAMES_SIZE (RECORD_FIELDS_MAX + UNITS_MAX + 1)

/* Fills `names` with all the record's fields and a NULL, and returns how many fields it has. */
static int list_fields(lua_State *L, const struct record_type *type,
                       const char *names[RECORD_NAMES_SIZE])
{
    int count = 0;
    for (; count < RECORD_FIELDS_MAX && type->fields[count]; count++)
        names[count] = type->fields[count];
    const struct units *units = &host_of(L)->policy->units;
    for (int unit = 0; type->has_units && unit < units->count; unit++)
        names[count++] = units->of[unit].key;
    names[count] = NULL;
    return count;
}

static int record_index(lua_State *L)
{
    const struct record_type *type = lua_touserdata(L, lua_upvalueindex(1));
    const char *names[RECORD_NAMES_SIZE];
    list_fields(L, type, names);
    const char *key = to_string(L, 2);
    if (key && g_strv_contains(names, key))
        return 0;
    return raise_unknown(L, type->what, names);
}

void push_record(lua_State *L, const struct record_type *type)
{
    const char *names[RECORD_NAMES_SIZE];
    lua_createtable(L, 0, list_fields(L, type, names));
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
