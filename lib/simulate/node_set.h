/* Sets of nodes, as bits. A node is known by its place in the machine, and each of a machine's sets
 * has the same number of `words`. */
#ifndef LIB_SIMULATE_NODE_SET_H
#define LIB_SIMULATE_NODE_SET_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define NODES_PER_WORD 64

typedef uint64_t node_word;

/* An empty set. Free it with g_free. */
static inline node_word *node_set_create(size_t words)
{
    return g_new0(node_word, words);
}

static inline void node_set_empty(node_word *set, size_t words)
{
    memset(set, 0, words * sizeof *set);
}

static inline void node_set_copy(node_word *set, const node_word *other, size_t words)
{
    memcpy(set, other, words * sizeof *set);
}

static inline bool node_set_has(const node_word *set, size_t node)
{
    return set[node / NODES_PER_WORD] >> node % NODES_PER_WORD & 1;
}

static inline void node_set_add(node_word *set, size_t node)
{
    set[node / NODES_PER_WORD] |= UINT64_C(1) << node % NODES_PER_WORD;
}

static inline void node_set_remove(node_word *set, size_t node)
{
    set[node / NODES_PER_WORD] &= ~(UINT64_C(1) << node % NODES_PER_WORD);
}

static inline void node_set_unite(node_word *set, const node_word *other, size_t words)
{
    for (size_t i = 0; i < words; i++)
        set[i] |= other[i];
}

/* False if that leaves it empty. */
static inline bool node_set_intersect(node_word *set, const node_word *other, size_t words)
{
    node_word any = 0;
    for (size_t i = 0; i < words; i++) {
        set[i] &= other[i];
        any |= set[i];
    }
    return any != 0;
}

static inline void node_set_subtract(node_word *set, const node_word *other, size_t words)
{
    for (size_t i = 0; i < words; i++)
        set[i] &= ~other[i];
}

static inline bool node_set_includes(const node_word *set, const node_word *part, size_t words)
{
    for (size_t i = 0; i < words; i++)
        if (part[i] & ~set[i])
            return false;
    return true;
}

/* How many nodes are in both. */
static inline int64_t node_set_overlap(const node_word *a, const node_word *b, size_t words)
{
    int64_t count = 0;
    for (size_t i = 0; i < words; i++)
        if (a[i] & b[i])
            count += __builtin_popcountll(a[i] & b[i]);
    return count;
}

static inline int64_t node_set_count(const node_word *set, size_t words)
{
    return node_set_overlap(set, set, words);
}

/* Steps through the nodes that are in both of two sets, in order:
 *
 *     struct node_walk walk = node_walk_start(a, b, words);
 *     for (size_t node; node_walk_next(&walk, &node);)
 */
struct node_walk {
    const node_word *a, *b;
    size_t words, word;
    node_word left;
};

static inline struct node_walk node_walk_start(const node_word *a, const node_word *b, size_t words)
{
    return (struct node_walk){a, b, words, 0, a[0] & b[0]};
}

static inline bool node_walk_next(struct node_walk *walk, size_t *node)
{
    while (!walk->left) {
        if (++walk->word >= walk->words)
            return false;
        walk->left = walk->a[walk->word] & walk->b[walk->word];
    }
    *node = walk->word * NODES_PER_WORD + (size_t)__builtin_ctzll(walk->left);
    walk->left &= walk->left - 1;
    return true;
}

#endif
