/* The allocator under the Lua state, against a record of what each block should hold. */
#include "test/unit/lua_fixture.h"

#include <string.h>

#include "lib/lua/arena.h"

#define BLOCKS 200

struct block {
    unsigned char *at;
    size_t size;
};

static void assert_intact(const struct arena *arena, const struct block *blocks)
{
    size_t used = 0;
    for (int i = 0; i < BLOCKS; i++) {
        for (size_t j = 0; j < blocks[i].size; j++)
            if (blocks[i].at[j] != i)
                fail_msg("byte %zu of block %d was overwritten", j, i);
        assert_int_equal((uintptr_t)blocks[i].at % 16, 0);
        used += blocks[i].size;
    }
    assert_int_equal(arena_used(arena), used);
}

static void shuffle(struct arena *arena, struct block *blocks, GRand *random, int bits)
{
    for (int step = 0; step < 2000; step++) {
        int i = g_rand_int_range(random, 0, BLOCKS);
        size_t size = g_rand_int_range(random, 0, 2 + (1 << g_rand_int_range(random, 0, bits)));
        unsigned char *at = arena_resize(arena, blocks[i].at, blocks[i].size, size);
        assert_true((at != NULL) == (size > 0));
        if (at && size > blocks[i].size)
            memset(at + blocks[i].size, i, size - blocks[i].size);
        blocks[i] = (struct block){at, size};
    }
    assert_intact(arena, blocks);
}

static void blocks_never_overlap_and_come_back_as_they_were_saved(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int bits = 4; bits <= 18; bits += 2) {
        struct arena *arena = arena_create(64 << 20);
        struct block saved[BLOCKS] = {0}, blocks[BLOCKS];
        shuffle(arena, saved, random, bits);
        assert_true(arena_save(arena));
        for (int round = 0; round < 3; round++) {
            memcpy(blocks, saved, sizeof blocks);
            shuffle(arena, blocks, random, 16);
            arena_restore(arena);
            assert_intact(arena, saved);
        }
        arena_destroy(arena);
    }
}

static void a_full_arena_refuses_and_keeps_the_block(void **state)
{
    (void)state;
    struct arena *arena = arena_create(1 << 20);
    char *block = arena_resize(arena, NULL, 0, 600000);
    block[599999] = 'x';
    assert_null(arena_resize(arena, block, 600000, 700000));
    assert_null(arena_resize(arena, NULL, 0, SIZE_MAX));
    assert_int_equal(block[599999], 'x');
    assert_int_equal(arena_used(arena), 600000);
    arena_destroy(arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_never_overlap_and_come_back_as_they_were_saved),
        cmocka_unit_test(a_full_arena_refuses_and_keeps_the_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
