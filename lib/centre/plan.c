/* Makes one cluster's move in a round of sync. */
#include <math.h>

#include "lib/centre/tallies.h"
#include "lib/util/text.h"

/* A ledger that has less use than the centre by more than this has lost some. */
#define LOSS_HOURS 1e-3

/* The portion that a need is for; NULL if nothing limits it. */
static struct portion *portion_for(const struct tallies *tallies, const struct ledger_need *need)
{
    struct tally *tally = g_hash_table_lookup(tallies->by_id, &need->id);
    if (!tally || isinf(tally->portion.granted))
        return NULL;
    return &tally->portion;
}

/* A job gets all that it needs, from each of its figures, or nothing. */
static void serve_job(const struct tallies *tallies, const struct ledger_need *needs, guint count,
                      struct plan *plan)
{
    int64_t payable = needs->tasks;
    int64_t served = needs->tasks;
    for (guint i = 0; i < count; i++) {
        const struct portion *portion = portion_for(tallies, &needs[i]);
        if (portion) {
            payable = portion_could_pay(portion, needs[i].hours, payable);
            served = portion_can_reserve(portion, needs[i].hours, served);
        }
    }
    for (guint i = 0; i < count; i++) {
        struct portion *portion = portion_for(tallies, &needs[i]);
        if (portion) {
            portion->wanted += (double)payable * needs[i].hours;
            portion->reserved += (double)served * needs[i].hours;
        }
    }
    plan->jobs_served += served;
    plan->jobs_waiting += payable - served;
}

static void note_queued(const struct tallies *tallies, const struct ledger_need *needs, guint count)
{
    for (guint i = 0; i < count; i++) {
        struct portion *portion = portion_for(tallies, &needs[i]);
        if (portion)
            portion->queued = needs[i].hours;
    }
}

static void serve_jobs(const struct tallies *tallies, const GArray *list, struct plan *plan)
{
    for (guint first = 0, end = 0; first < list->len; first = end) {
        const struct ledger_need *needs = &g_array_index(list, struct ledger_need, 0);
        while (end < list->len && needs[end].job_id == needs[first].job_id)
            end++;
        if (needs[first].tasks)
            serve_job(tallies, &needs[first], end - first, plan);
        else
            note_queued(tallies, &needs[first], end - first);
    }
}

static bool stakes_are_alike(const struct stake *a, const struct stake *b)
{
    return a->id.period.end == b->id.period.end && a->first_day == b->first_day &&
           a->last_day == b->last_day && a->terms.stated == b->terms.stated &&
           a->terms.takes == b->terms.takes && a->terms.is_share == b->terms.is_share &&
           a->terms.figure == b->terms.figure && a->terms.above == b->terms.above &&
           a->terms.limits_members == b->terms.limits_members && a->held == b->held &&
           a->used == b->used && a->committed == b->committed && a->wanted == b->wanted;
}

/* Returns the slice's new size. */
static double settle(const struct plan_input *input, struct tally *tally, struct plan *plan)
{
    const struct portion *portion = &tally->portion;
    struct stake *own = &tally->own;
    own->held = fmax(portion->size, portion->drawn);
    if (!input->answer) {
        if (tally->before)
            own->held = fmax(own->held, tally->before->held);
        return portion->size;
    }
    double size = portion_next_size(portion);
    if (!input->may_grow)
        size = fmin(size, portion->size);
    if (input->keeps_sizes)
        size = portion->size;
    if (portion_is_missed(portion, own->held - fmax(size, portion->drawn)))
        plan->gives_back = true;
    own->held = fmax(own->held, size);
    own->wanted = portion->wanted;
    return size;
}

static void note_loss(const struct tally *tally, GPtrArray *losses)
{
    if (!tally->before || tally->before->used < tally->own.used + LOSS_HOURS)
        return;
    g_autofree char *name = tally_name(tally);
    add_line(losses, "%s: the centre knows of %s used here, and the ledger of %s.", name,
             show_hours(tally->before->used).text, show_hours(tally->own.used).text);
}

static void add_to_plan(const struct plan_input *input, struct tally *tally, struct plan *plan)
{
    struct ledger_slice slice = {tally->own.id, settle(input, tally, plan), tally->elsewhere};
    const struct stake *own = &tally->own;
    bool limited = own->terms.stated && isfinite(tally->portion.granted);
    if (limited || slice.size > 0 || slice.elsewhere.used + slice.elsewhere.committed > 0 ||
        slice.elsewhere.limits_members)
        g_array_append_val(plan->slices, slice);

    note_loss(tally, plan->losses);
    bool needs_row = limited || own->held > 0 || own->terms.limits_members;
    if (needs_row && !(tally->before && stakes_are_alike(tally->before, own)))
        g_array_append_val(plan->changed, *own);
    if (tally->before && (!needs_row || tally->before->last_day != own->last_day))
        g_array_append_val(plan->gone, *tally->before);
}

void plan_make(const struct plan_input *input, struct plan *plan)
{
    *plan = (struct plan){
        .slices = g_array_new(FALSE, FALSE, sizeof(struct ledger_slice)),
        .changed = g_array_new(FALSE, FALSE, sizeof(struct stake)),
        .gone = g_array_new(FALSE, FALSE, sizeof(struct stake)),
        .disagreements = g_ptr_array_new_with_free_func(g_free),
        .losses = g_ptr_array_new_with_free_func(g_free),
    };
    struct tallies tallies;
    tallies_gather(&tallies, input);
    tallies_find_unknown_units(&tallies, plan->disagreements);
    for (guint i = 0; i < tallies.all->len; i++) {
        struct tally *tally = tallies.all->pdata[i];
        if (!input->answer && tally->before) {
            tally->own.used = tally->before->used;
            tally->own.committed = tally->before->committed;
        }
        tally_pool(&tallies, tally, plan->disagreements);
    }
    if (input->answer)
        serve_jobs(&tallies, input->answer->needs, plan);
    for (guint i = 0; i < tallies.all->len; i++)
        add_to_plan(input, tallies.all->pdata[i], plan);
    tallies_clear(&tallies);
}

void plan_clear(struct plan *plan)
{
    g_clear_pointer(&plan->slices, g_array_unref);
    g_clear_pointer(&plan->changed, g_array_unref);
    g_clear_pointer(&plan->gone, g_array_unref);
    g_clear_pointer(&plan->disagreements, g_ptr_array_unref);
    g_clear_pointer(&plan->losses, g_ptr_array_unref);
}
