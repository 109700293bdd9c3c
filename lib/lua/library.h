/* The part of Lua's standard library that rules may use. */
#ifndef LIB_LUA_LIBRARY_H
#define LIB_LUA_LIBRARY_H

#include <lua.h>
#include <stdbool.h>

/* False if another Lua in this process hides some of the functions of the one we were built for. */
bool library_is_ours(void);

/* Sets the globals, all but `print` and `require`. math.random takes its seed from `seed`, which
 * must differ from job to job: the state does not. */
void library_open(lua_State *L, const lua_Integer *seed);

#endif
