/* The memory of one Lua state, with a copy to go back to. */
#include "lib/lua/arena.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define GRAIN 16     /* the alignment of every block */
#define SMALL_BITS 8 /* up to this power of two, each multiple of GRAIN is a class */
#define SMALL_CLASSES ((1 << SMALL_BITS) / GRAIN)
#define SPLIT_BITS 2 /* above it, each doubling has four classes */
#define CLASSES (SMALL_CLASSES + ((64 - SMALL_BITS) << SPLIT_BITS))

/* The front is put back by copying, which is quickest for a heap of the usual size. The rest is
 * a private mapping, put back by dropping its pages, at a cost that does not grow with a site's
 * tables. A multiple of any page size. */
#define FRONT ((size_t)256 * 1024)

/* Lies at the start of the arena, so that it is saved and restored with the blocks. */
struct heap {
    size_t top; /* the offset of what was never handed out */
    size_t used;
    void *free[CLASSES]; /* a free block starts with the address of the next */
};

struct arena {
    struct heap *heap;
    size_t capacity;
    void *front; /* the copy */
    size_t front_size;
};

struct arena *arena_create(size_t capacity)
{
    void *base = mmap(NULL, capacity, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED)
        return NULL;
    /* Clearing a huge page whenever a hook passes the front would cost more than the hook. */
    madvise(base, capacity, MADV_NOHUGEPAGE);
    struct arena *arena = g_new(struct arena, 1);
    *arena = (struct arena){.heap = base, .capacity = capacity};
    arena->heap->top = (sizeof(struct heap) + GRAIN - 1) / GRAIN * GRAIN;
    return arena;
}

void arena_destroy(struct arena *arena)
{
    munmap(arena->heap, arena->capacity);
    g_free(arena->front);
    g_free(arena);
}

/* Rounds `size`, which is not 0, up to its class's. */
static size_t class_of(size_t *size)
{
    size_t last = *size - 1;
    if (last < 1 << SMALL_BITS) {
        *size = (last | (GRAIN - 1)) + 1;
        return last / GRAIN;
    }
    size_t power = g_bit_storage(last) - 1;
    size_t steps = last >> (power - SPLIT_BITS);
    *size = (steps + 1) << (power - SPLIT_BITS);
    return SMALL_CLASSES + ((power - SMALL_BITS) << SPLIT_BITS) + steps - (1 << SPLIT_BITS);
}

static void *take(struct arena *arena, size_t size)
{
    struct heap *heap = arena->heap;
    if (size > arena->capacity)
        return NULL;
    void **list = &heap->free[class_of(&size)];
    void *block = *list;
    if (block) {
        *list = *(void **)block;
        return block;
    }
    if (size > arena->capacity - heap->top)
        return NULL;
    heap->top += size;
    return (char *)heap + heap->top - size;
}

static void give_back(struct heap *heap, void *block, size_t size)
{
    void **list = &heap->free[class_of(&size)];
    *(void **)block = *list;
    *list = block;
}

void *arena_resize(struct arena *arena, void *block, size_t old_size, size_t size)
{
    void *moved = NULL;
    if (size) {
        moved = take(arena, size);
        if (!moved)
            return NULL;
    }
    if (block && moved)
        memcpy(moved, block, MIN(old_size, size));
    if (block)
        give_back(arena->heap, block, old_size);
    arena->heap->used += size - old_size;
    return moved;
}

size_t arena_used(const struct arena *arena)
{
    return arena->heap->used;
}

/* Moves what lies behind the front to a file in memory, and maps that privately in its place. */
static bool map_copy(char *rest, size_t size)
{
    int file = memfd_create("sitepolicy-lua", MFD_CLOEXEC);
    if (file < 0)
        return false;
    errno = ENOMEM; /* for a short write */
    bool mapped =
        write(file, rest, size) == (ssize_t)size &&
        mmap(rest, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, file, 0) != MAP_FAILED;
    close(file);
    return mapped;
}

bool arena_save(struct arena *arena)
{
    size_t top = arena->heap->top;
    arena->front_size = MIN(top, FRONT);
    arena->front = memcpy(g_malloc(arena->front_size), arena->heap, arena->front_size);
    return top <= FRONT || map_copy((char *)arena->heap + FRONT, top - FRONT);
}

void arena_restore(struct arena *arena)
{
    if (arena->heap->top > FRONT)
        madvise((char *)arena->heap + FRONT, arena->heap->top - FRONT, MADV_DONTNEED);
    memcpy(arena->heap, arena->front, arena->front_size);
}
