/* The lines in which jobs wait for ordered caps and allocations. */
#include "lib/gate/lines.h"

#include <string.h>

static guint key_hash(const void *data)
{
    const struct line_key *key = data;
    guint hash = g_str_hash(key->holder) ^ g_direct_hash(key->cap) ^ g_direct_hash(key->allocation);
    if (key->member)
        hash = hash * 31 + g_str_hash(key->member);
    return hash;
}

static gboolean key_equal(const void *left, const void *right)
{
    const struct line_key *a = left;
    const struct line_key *b = right;
    return a->cap == b->cap && a->allocation == b->allocation && !strcmp(a->holder, b->holder) &&
           !g_strcmp0(a->member, b->member);
}

static void line_destroy(void *data)
{
    struct line *line = data;
    g_free((char *)line->key.holder);
    g_free((char *)line->key.member);
    g_sequence_free(line->waiting);
    g_sequence_free(line->keepers);
    timeline_clear(&line->timeline);
    g_free(line);
}

static void waiter_free(void *data)
{
    struct waiter *waiter = data;
    g_array_unref(waiter->stakes);
    g_ptr_array_unref(waiter->outlays);
    g_free(waiter);
}

void lines_init(struct order *order)
{
    order->lines = g_hash_table_new_full(key_hash, key_equal, NULL, line_destroy);
    order->waiters = g_hash_table_new_full(NULL, NULL, NULL, waiter_free);
}

void lines_clear(struct order *order)
{
    g_hash_table_unref(order->lines);
    g_hash_table_unref(order->waiters);
    dirty_clear(&order->dirty);
}

struct line *line_find(const struct order *order, const struct line_key *key)
{
    return g_hash_table_lookup(order->lines, key);
}

struct waiter *line_first(const struct line *line)
{
    if (g_sequence_is_empty(line->waiting))
        return NULL;
    return g_sequence_get(g_sequence_get_begin_iter(line->waiting));
}

bool line_is_ordered(const struct line *line)
{
    if (line->key.cap)
        return line->key.cap->ordered;
    return line->key.allocation->ordered;
}

int line_keys_of_figures(const struct allocation *allocation, const struct job_facts *facts,
                         struct line_key keys[FIGURE_KEYS_MAX])
{
    struct payer payers[TREE_DEPTH_MAX];
    int payer_count = allocation_payers(allocation, facts->account, payers);
    int count = 0;
    for (int i = 0; i < payer_count; i++) {
        if (payer_member(&payers[i], facts))
            keys[count++] = (struct line_key){NULL, allocation, payers[i].account, facts->user};
        keys[count++] = (struct line_key){NULL, allocation, payers[i].account, NULL};
    }
    return count;
}

static struct stake *stake_at(const struct waiter *waiter, guint index)
{
    return &g_array_index(waiter->stakes, struct stake, index);
}

struct waiter *waiter_create(uint32_t job_id, const struct rank *rank)
{
    struct waiter *waiter = g_new(struct waiter, 1);
    *waiter = (struct waiter){.job_id = job_id,
                              .rank = *rank,
                              .stakes = g_array_new(FALSE, FALSE, sizeof(struct stake)),
                              .outlays = g_ptr_array_new_with_free_func(outlay_destroy)};
    return waiter;
}

struct stake *waiter_stake(struct order *order, struct waiter *waiter, const struct line_key *key)
{
    struct line *line = line_find(order, key);
    for (guint i = 0; line && i < waiter->stakes->len; i++)
        if (stake_at(waiter, i)->line == line)
            return stake_at(waiter, i);
    if (!line) {
        line = g_new(struct line, 1);
        *line = (struct line){
            .key = *key, .waiting = g_sequence_new(NULL), .keepers = g_sequence_new(NULL)};
        line->key.holder = g_strdup(key->holder);
        line->key.member = g_strdup(key->member);
        if (key->cap)
            g_ptr_array_find(order->policy->caps, key->cap, &line->cap_number);
        g_hash_table_insert(order->lines, &line->key, line);
    }
    line->stakes++;
    g_array_append_vals(waiter->stakes, &(struct stake){.line = line}, 1);
    return stake_at(waiter, waiter->stakes->len - 1);
}

void waiter_destroy(struct waiter *waiter)
{
    for (guint i = 0; i < waiter->stakes->len; i++)
        stake_at(waiter, i)->line->stakes--;
    waiter_free(waiter);
}

static gboolean is_unused(void *key G_GNUC_UNUSED, void *line, void *user_data G_GNUC_UNUSED)
{
    return !((const struct line *)line)->stakes;
}

void lines_drop_unused(struct order *order)
{
    g_hash_table_foreach_remove(order->lines, is_unused, NULL);
}

static int by_rank(const void *left, const void *right, void *user_data G_GNUC_UNUSED)
{
    const struct waiter *a = left;
    const struct waiter *b = right;
    int order = rank_compare(&a->rank, &b->rank);
    if (order)
        return order;
    return COMPARE(a->job_id, b->job_id);
}

/* The jobs that count in this line need another look. */
static void mark_dirty(struct order *order, const struct line *line)
{
    if (line->key.cap && line->key.cap->per == PER_USER)
        dirty_mark(&order->dirty, line->key.holder, NULL);
    else
        dirty_mark(&order->dirty, NULL, line->key.holder);
}

/* Lists the waiter among the keepers of its lines, or takes it off, as it now deserves. */
static void update_keeper(struct order *order, struct waiter *waiter)
{
    bool is_keeper = waiter->leads || waiter->promised;
    if (is_keeper == waiter->is_keeper)
        return;
    waiter->is_keeper = is_keeper;
    if (is_keeper)
        order->keepers++;
    else
        order->keepers--;
    for (guint i = 0; i < waiter->stakes->len; i++) {
        struct stake *stake = stake_at(waiter, i);
        if (!line_is_ordered(stake->line))
            continue;
        mark_dirty(order, stake->line);
        if (is_keeper)
            stake->in_keepers =
                g_sequence_insert_sorted(stake->line->keepers, waiter, by_rank, NULL);
        else
            g_clear_pointer(&stake->in_keepers, g_sequence_remove);
    }
}

/* Call it after a change to a line in which `before`, which may be NULL, was the first. */
static void hand_over(struct order *order, const struct line *line, struct waiter *before)
{
    struct waiter *first = line_first(line);
    if (first == before)
        return;
    if (before) {
        before->leads--;
        update_keeper(order, before);
    }
    if (first) {
        first->leads++;
        update_keeper(order, first);
    }
}

static bool waiters_alike(const struct waiter *a, const struct waiter *b)
{
    if (a->promised != b->promised || a->stakes->len != b->stakes->len)
        return false;
    for (guint i = 0; i < a->stakes->len; i++)
        if (stake_at(a, i)->line != stake_at(b, i)->line ||
            stake_at(a, i)->waits != stake_at(b, i)->waits)
            return false;
    return true;
}

/* Gives `waiter` the figures of `model`, which is alike, and leaves it where it is in its lines. */
static void copy_figures(struct waiter *waiter, const struct waiter *model)
{
    waiter->choice = model->choice;
    waiter->not_before = model->not_before;
    g_ptr_array_unref(waiter->outlays);
    waiter->outlays = g_ptr_array_ref(model->outlays);
    for (guint i = 0; i < waiter->stakes->len; i++)
        stake_at(waiter, i)->load = stake_at(model, i)->load;
}

void lines_add(struct order *order, struct waiter *waiter)
{
    struct waiter *earlier = g_hash_table_lookup(order->waiters, GUINT_TO_POINTER(waiter->job_id));
    /* Most decisions change nothing, and must then mark nobody for another. */
    if (earlier && waiters_alike(earlier, waiter)) {
        copy_figures(earlier, waiter);
        lines_rerank(order, earlier, &waiter->rank);
        waiter_destroy(waiter);
        return;
    }
    if (earlier)
        lines_remove(order, earlier);
    waiter->seen = order->pass;
    g_hash_table_insert(order->waiters, GUINT_TO_POINTER(waiter->job_id), waiter);
    for (guint i = 0; i < waiter->stakes->len; i++) {
        struct stake *stake = stake_at(waiter, i);
        if (!stake->waits)
            continue;
        struct waiter *before = line_first(stake->line);
        stake->in_waiting = g_sequence_insert_sorted(stake->line->waiting, waiter, by_rank, NULL);
        hand_over(order, stake->line, before);
    }
    update_keeper(order, waiter);
}

void lines_remove(struct order *order, struct waiter *waiter)
{
    waiter->promised = false;
    for (guint i = 0; i < waiter->stakes->len; i++) {
        struct stake *stake = stake_at(waiter, i);
        struct waiter *before = line_first(stake->line);
        g_clear_pointer(&stake->in_waiting, g_sequence_remove);
        hand_over(order, stake->line, before);
    }
    update_keeper(order, waiter);
    g_hash_table_steal(order->waiters, GUINT_TO_POINTER(waiter->job_id));
    waiter_destroy(waiter);
}

void lines_rerank(struct order *order, struct waiter *waiter, const struct rank *rank)
{
    if (!rank_compare(&waiter->rank, rank))
        return;
    waiter->rank = *rank;
    for (guint i = 0; i < waiter->stakes->len; i++) {
        struct stake *stake = stake_at(waiter, i);
        if (stake->in_keepers) {
            g_sequence_sort_changed(stake->in_keepers, by_rank, NULL);
            mark_dirty(order, stake->line);
        }
    }
    for (guint i = 0; i < waiter->stakes->len; i++) {
        struct stake *stake = stake_at(waiter, i);
        if (!stake->in_waiting)
            continue;
        struct waiter *before = line_first(stake->line);
        g_sequence_sort_changed(stake->in_waiting, by_rank, NULL);
        hand_over(order, stake->line, before);
    }
}
