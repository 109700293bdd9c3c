/* The memory of one Lua state, in one stretch of address space, with a copy to go back to.
 *
 * Lua keeps nothing outside its heap. So putting the copy back gives a sound state again, at
 * whichever instruction the interpreter was abandoned. */
#ifndef LIB_LUA_ARENA_H
#define LIB_LUA_ARENA_H

#include <stdbool.h>
#include <stddef.h>

/* Reserves address space; a page costs nothing until it is used. NULL, with errno, on failure. */
struct arena *arena_create(size_t capacity);
void arena_destroy(struct arena *arena);

/* As realloc, but told the old size, which is 0 for a new block. NULL if there is no room. */
void *arena_resize(struct arena *arena, void *block, size_t old_size, size_t size);

/* The bytes in blocks that have not been freed. */
size_t arena_used(const struct arena *arena);

/* Takes the copy, once. False, with errno, on failure. */
bool arena_save(struct arena *arena);
void arena_restore(struct arena *arena);

#endif
