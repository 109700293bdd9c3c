/* A Lua state in which any call can be stopped, whatever it is doing.
 *
 * A call is stopped by a jump straight back to sandbox_call. Lua unwinds nothing, so no pcall,
 * coroutine, handler or finalizer has a say. The state is then unusable until sandbox_reset.
 *
 * A timer on the calling thread's CPU clock sends it SIGVTALRM at the limit. That sets a debug
 * hook, which stops the call at its next instruction, with a traceback. If a later tick finds the
 * call still going (in a pattern match, say, or a finalizer), the signal handler makes the jump
 * itself.
 *
 * So a C function that Lua calls may be abandoned anywhere. It must own nothing, and must put
 * sandbox_hold and sandbox_release around whatever allocates, locks or edits data that outlasts the
 * call. Between the two it must not call Lua. */
#ifndef LIB_LUA_SANDBOX_H
#define LIB_LUA_SANDBOX_H

#include <lauxlib.h>
#include <stdint.h>

#include "lib/lua/trace.h"

/* NULL, with errno, on failure. */
struct sandbox *sandbox_create(int64_t megabytes, void *owner);
void sandbox_destroy(struct sandbox *sandbox);
void *sandbox_owner(lua_State *L);

/* Make calls only between these two, and on one thread, whose signal mask is left as it was found.
 * Each call may take `milliseconds` of CPU time. */
void sandbox_enter(struct sandbox *sandbox, int milliseconds);
void sandbox_leave(struct sandbox *sandbox);

/* Gives the calls that follow another limit. */
void sandbox_set_limit(struct sandbox *sandbox, int milliseconds);

/* Whether the last call was stopped at its time limit. */
bool sandbox_timed_out(const struct sandbox *sandbox);

/* Runs `body`, with no arguments. If that raises an error or is stopped, returns the report, which
 * names `place` when no better one is known. Returns NULL if all went well. */
char *sandbox_call(struct sandbox *sandbox, lua_CFunction body, const struct frame *place);

/* Makes the present state the one to go back to. False, with errno, on failure. */
bool sandbox_save(struct sandbox *sandbox);
void sandbox_reset(struct sandbox *sandbox);

/* The bytes that calls have left behind since the last reset. */
int64_t sandbox_growth(const struct sandbox *sandbox);

void sandbox_hold(lua_State *L);
void sandbox_release(lua_State *L);

/* Calls a library function that may run for long or recurse through C. Its place is noted first,
 * as Lua's stack cannot be trusted once a signal has interrupted it. */
int sandbox_watch(lua_State *L, lua_CFunction function);

/* Calls a function that makes a coroutine, which then looks out for the limits by itself. */
int sandbox_spawn(lua_State *L, lua_CFunction function);

#endif
