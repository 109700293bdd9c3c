/* What one holder will have against one cap from now on, going by time limits. */
#include "lib/gate/timeline.h"

#include "lib/gate/in_the_way.h"

/* The steps run backwards in time, so that each holds more than the one before it. */
struct step {
    time_t from;
    struct load held;
};

static int last_to_end_first(const void *left, const void *right)
{
    const struct held_share *a = left;
    const struct held_share *b = right;
    return COMPARE(run_latest_end(b->run), run_latest_end(a->run));
}

void timeline_refresh(struct timeline *timeline, const struct context *context, guint cap,
                      const char *holder)
{
    const struct holdings *holdings = context->meter->holdings;
    uint64_t version = holdings_version(holdings, cap, holder);
    if (timeline->steps && timeline->version == version && timeline->made == context->now)
        return;
    timeline_clear(timeline);
    *timeline =
        (struct timeline){g_array_new(FALSE, FALSE, sizeof(struct step)), version, context->now};

    bool counts_nodes = ((struct cap *)context->policy->caps->pdata[cap])->limits[CAP_NODES];
    g_autoptr(GHashTable) nodes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) shares = holdings_shares(holdings, cap, holder);
    g_array_sort(shares, last_to_end_first);
    struct step step = {.from = UNLIMITED};
    for (guint i = 0; i < shares->len; i++) {
        const struct held_share *share = &g_array_index(shares, struct held_share, i);
        if (run_latest_end(share->run) < step.from) {
            step.from = run_latest_end(share->run);
            g_array_append_val(timeline->steps, step);
        }
        load_add(&step.held, &share->load, 1);
        for (GStrv node = share->nodes; counts_nodes && node && *node; node++)
            g_hash_table_add(nodes, *node);
        step.held.of[CAP_NODES] = g_hash_table_size(nodes);
    }
    step.from = 0;
    g_array_append_val(timeline->steps, step);
}

void timeline_clear(struct timeline *timeline)
{
    g_clear_pointer(&timeline->steps, g_array_unref);
}

static const struct step *step_at(const struct timeline *timeline, guint index)
{
    return &g_array_index(timeline->steps, struct step, index);
}

time_t timeline_room_at(const struct timeline *timeline, const double *max, const struct load *load)
{
    guint fitting = 0; /* the steps before this one have room */
    guint full = timeline->steps->len;
    while (fitting < full) {
        guint middle = fitting + (full - fitting) / 2;
        if (cap_exceeded(max, &step_at(timeline, middle)->held, load) == CAP_RESOURCES)
            fitting = middle + 1;
        else
            full = middle;
    }
    if (!fitting)
        return UNLIMITED;
    return step_at(timeline, fitting - 1)->from;
}

struct load timeline_held_at(const struct timeline *timeline, time_t at)
{
    guint later = 0; /* the steps before this one begin after `at` */
    guint begun = timeline->steps->len - 1;
    while (later < begun) {
        guint middle = later + (begun - later) / 2;
        if (step_at(timeline, middle)->from > at)
            later = middle + 1;
        else
            begun = middle;
    }
    return step_at(timeline, begun)->held;
}
