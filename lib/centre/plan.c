/* Makes one cluster's move in a round of sync. */
#include <math.h>

#include "lib/centre/lines.h"
#include "lib/util/text.h"

/* A ledger that has less use than the centre by more than this has lost some. */
#define LOSS_HOURS 1e-3

/* The portion that a need is for; NULL if nothing limits it. */
static struct portion *portion_for(const struct lines *lines, const struct ledger_need *need)
{
    struct line *line = g_hash_table_lookup(lines->by_id, &need->id);
    if (!line || isinf(line->portion.granted))
        return NULL;
    return &line->portion;
}

/* A job gets all that it needs, from each of its figures, or nothing. */
static void serve_job(const struct lines *lines, const struct ledger_need *needs, guint count,
                      struct plan *plan)
{
    int64_t payable = needs->tasks;
    int64_t served = needs->tasks;
    for (guint i = 0; i < count; i++) {
        const struct portion *portion = portion_for(lines, &needs[i]);
        if (portion) {
            payable = portion_could_pay(portion, needs[i].hours, payable);
            served = portion_can_reserve(portion, needs[i].hours, served);
        }
    }
    for (guint i = 0; i < count; i++) {
        struct portion *portion = portion_for(lines, &needs[i]);
        if (portion) {
            portion->wanted += (double)payable * needs[i].hours;
            portion->reserved += (double)served * needs[i].hours;
        }
    }
    plan->jobs_served += served;
    plan->jobs_waiting += payable - served;
}

static void serve_jobs(const struct lines *lines, const GArray *list, struct plan *plan)
{
    for (guint first = 0, end = 0; first < list->len; first = end) {
        const struct ledger_need *needs = &g_array_index(list, struct ledger_need, 0);
        while (end < list->len && needs[end].job_id == needs[first].job_id)
            end++;
        serve_job(lines, &needs[first], end - first, plan);
    }
}

static bool stakes_are_alike(const struct stake *a, const struct stake *b)
{
    return a->id.period.end == b->id.period.end && a->first_day == b->first_day &&
           a->last_day == b->last_day && a->terms.stated == b->terms.stated &&
           a->terms.takes == b->terms.takes && a->terms.is_share == b->terms.is_share &&
           a->terms.figure == b->terms.figure && a->terms.above == b->terms.above &&
           a->held == b->held && a->used == b->used && a->committed == b->committed &&
           a->wanted == b->wanted;
}

/* Returns the slice's new size. */
static double settle(const struct plan_input *input, struct line *line, struct plan *plan)
{
    const struct portion *portion = &line->portion;
    struct stake *own = &line->own;
    own->held = fmax(portion->size, portion->drawn);
    if (!input->answer) {
        if (line->before)
            own->held = fmax(own->held, line->before->held);
        return portion->size;
    }
    double size = portion_next_size(portion);
    if (!input->may_grow)
        size = fmin(size, portion->size);
    if (own->held > fmax(size, portion->drawn))
        plan->gives_back = true;
    own->held = fmax(own->held, size);
    own->wanted = portion->wanted;
    return size;
}

static void note_loss(const struct line *line, GPtrArray *losses)
{
    if (!line->before || line->before->used < line->own.used + LOSS_HOURS)
        return;
    g_autofree char *name = line_name(line);
    add_line(losses, "%s: the centre knows of %s used here, and the ledger of %s.", name,
             show_number(line->before->used).text, show_number(line->own.used).text);
}

static void add_line_to_plan(const struct plan_input *input, struct line *line, struct plan *plan)
{
    struct ledger_slice slice = {line->own.id, settle(input, line, plan), line->elsewhere};
    const struct stake *own = &line->own;
    bool limited = own->terms.stated && isfinite(line->portion.granted);
    if (limited || slice.size > 0 || slice.elsewhere.used + slice.elsewhere.committed > 0)
        g_array_append_val(plan->slices, slice);

    note_loss(line, plan->losses);
    bool needs_row = limited || own->held > 0;
    if (needs_row && !(line->before && stakes_are_alike(line->before, own)))
        g_array_append_val(plan->changed, *own);
    else if (!needs_row && line->before)
        g_array_append_val(plan->gone, *line->before);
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
    struct lines lines;
    lines_gather(&lines, input);
    for (guint i = 0; i < lines.all->len; i++) {
        struct line *line = lines.all->pdata[i];
        if (!input->answer && line->before) {
            line->own.used = line->before->used;
            line->own.committed = line->before->committed;
        }
        line_pool(&lines, line, plan->disagreements);
    }
    if (input->answer)
        serve_jobs(&lines, input->answer->needs, plan);
    for (guint i = 0; i < lines.all->len; i++)
        add_line_to_plan(input, lines.all->pdata[i], plan);
    lines_clear(&lines);
}

void plan_clear(struct plan *plan)
{
    g_clear_pointer(&plan->slices, g_array_unref);
    g_clear_pointer(&plan->changed, g_array_unref);
    g_clear_pointer(&plan->gone, g_array_unref);
    g_clear_pointer(&plan->disagreements, g_ptr_array_unref);
    g_clear_pointer(&plan->losses, g_ptr_array_unref);
}
