/* Where a Lua call had got to, in memory of our own, so that it outlasts the Lua state. */
#ifndef LIB_LUA_TRACE_H
#define LIB_LUA_TRACE_H

#include <lua.h>
#include <stdbool.h>

#define TRACE_FRAMES 10

struct frame {
    char file[LUA_IDSIZE];
    int line;      /* not above 0 in a C function */
    char name[40]; /* of the function; "" if not known */
};

/* The innermost frame comes first. */
struct trace {
    int length;
    bool cut; /* there were more frames */
    struct frame of[TRACE_FRAMES];
};

/* Takes the frames from level `first` outwards. Allocates nothing and raises no error. Finding the
 * functions' names is most of its cost. */
void trace_take(struct trace *trace, lua_State *L, int first, bool with_names);

/* "file:line: cause", then a line for each frame. `fallback` is the place if there is no frame.
 * Control characters in any of them are made harmless. */
char *trace_report(const struct trace *trace, const struct frame *fallback, const char *cause);

#endif
