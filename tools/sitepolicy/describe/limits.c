/* Puts caps, allocations and rates into words, in Markdown. */
#include "tools/sitepolicy/describe/limits.h"

#include <math.h>
#include <string.h>

#include "lib/accounting/load.h"
#include "lib/util/text.h"
#include "tools/sitepolicy/describe/markdown.h"
#include "tools/sitepolicy/describe/rules.h"

static void end_sentence(GString *out, const char *message)
{
    g_string_append_c(out, '.');
    if (message) {
        g_string_append_c(out, ' ');
        markdown_text(out, message);
    }
    g_string_append_c(out, '\n');
}

static GList *sorted_keys(GHashTable *table)
{
    return g_list_sort(g_hash_table_get_keys(table), (GCompareFunc)strcmp);
}

static void append_maxima(GString *out, const struct policy *policy, const struct cap *cap,
                          const double *max)
{
    const char *before = " ";
    for (enum cap_resource resource = 0; resource < CAP_RESOURCES; resource++) {
        if (isinf(max[resource]))
            continue;
        g_string_append_printf(out, "%s%s", before, show_load(resource, max[resource]).text);
        before = " and ";
        if (resource == CAP_QUEUED)
            g_string_append(out, " queued or running");
        if (resource == CAP_GPUS && cap->gpu_types) {
            g_string_append(out, " of the type ");
            describe_globs(out, policy, FIELD_GPU_TYPE, cap->gpu_types);
        }
    }
    if (!strcmp(before, " "))
        g_string_append(out, " any amount");
}

void describe_cap(GString *out, const struct policy *policy, const struct cap *cap)
{
    describe_item(out, cap->name, cap->audit);
    if (cap->per == PER_ALL)
        g_string_append(out, "all users together may hold");
    else
        g_string_append_printf(out, "each %s may hold", cap_per_names[cap->per]);
    append_maxima(out, policy, cap, cap->max);
    g_string_append(out, " at once, in ");
    describe_selector(out, policy, &cap->selector);
    if (cap->ordered)
        g_string_append(out, ". Room is kept for the highest-ranked job that waits, and others go "
                             "first only if their time limits show that they cannot delay it");
    end_sentence(out, cap->message);
    g_autoptr(GList) holders = NULL;
    if (cap->max_for)
        holders = sorted_keys(cap->max_for);
    for (const GList *holder = holders; holder; holder = holder->next) {
        g_string_append(out, "  - ");
        markdown_code(out, holder->data);
        g_string_append(out, " may hold");
        append_maxima(out, policy, cap, cap_max(cap, holder->data));
        end_sentence(out, NULL);
    }
}

/* The columns of an allocation's table. */
struct columns {
    const struct units *units;
    bool shown[UNITS_MAX];
    bool dates;
};

static struct columns columns_of(const struct allocation *allocation)
{
    const struct units *units = allocation->units;
    struct columns columns = {.units = units, .dates = allocation->cycle.kind == PERIOD_AWARD};
    for (int unit = 0; unit < units->count; unit++)
        columns.shown[unit] = units->count == UNITS_BUILT_IN || allocation_limits(allocation, unit);
    return columns;
}

static void append_figures_heading(GString *out, const struct columns *columns)
{
    g_autoptr(GString) rule = g_string_new("|---|");
    g_string_append(out, "\n| Account |");
    if (columns->dates) {
        g_string_append(out, " Award |");
        g_string_append(rule, "---|");
    }
    for (int unit = 0; unit < columns->units->count; unit++) {
        if (!columns->shown[unit])
            continue;
        g_string_append_c(out, ' ');
        markdown_text(out, columns->units->of[unit].heading);
        g_string_append(out, " |");
        g_string_append(rule, "--:|");
    }
    g_string_append_printf(out, "\n%s\n", rule->str);
}

static void append_row(GString *out, const struct columns *columns, const char *holder,
                       const char *dates, const struct amounts *hours)
{
    g_string_append_printf(out, "| %s", holder);
    if (columns->dates)
        g_string_append_printf(out, " | %s", dates);
    for (int unit = 0; unit < columns->units->count; unit++) {
        if (!columns->shown[unit])
            continue;
        if (isinf(hours->of[unit]))
            g_string_append(out, " | no limit");
        else
            g_string_append_printf(out, " | %s", show_hours(hours->of[unit]).text);
    }
    g_string_append(out, " |\n");
}

/* `holder` is Markdown. `budget` is NULL for those who have none. */
static void append_budget(GString *out, const struct allocation *allocation,
                          const struct columns *columns, const char *holder,
                          const struct budget *budget)
{
    if (!budget || (budget->awards && !budget->awards->len)) {
        append_row(out, columns, holder, "none", &(struct amounts){0});
        return;
    }
    if (!budget->awards)
        append_row(out, columns, holder, "", &budget->figures);
    for (guint i = 0; budget->awards && i < budget->awards->len; i++) {
        const struct award *award = &g_array_index(budget->awards, struct award, i);
        g_autofree char *dates =
            g_strdup_printf("%s to %s", show_date(allocation->zone, award->period.start).text,
                            show_date(allocation->zone, award->period.end - 1).text);
        append_row(out, columns, holder, dates, &award->figures);
    }
}

static void append_budgets(GString *out, const struct allocation *allocation)
{
    struct columns columns = columns_of(allocation);
    append_figures_heading(out, &columns);
    bool has_members = allocation->fallback && allocation->fallback->members;
    bool has_parents = false;
    g_autoptr(GList) accounts = sorted_keys(allocation->accounts);
    for (const GList *account = accounts; account; account = account->next) {
        const struct budget *budget = allocation_budget(allocation, account->data);
        g_autoptr(GString) holder = g_string_new(NULL);
        markdown_code(holder, account->data);
        bool binds_below = budget->is_parent && !budget->awards_from_default;
        if (binds_below)
            g_string_append(holder, " and all below it");
        append_budget(out, allocation, &columns, holder->str, budget);
        has_members = has_members || budget->members;
        has_parents = has_parents || binds_below;
    }
    append_budget(out, allocation, &columns, accounts ? "any other" : "each", allocation->fallback);
    if (has_parents)
        g_string_append(out, "\nA job must also fit the figure of each account above its own.\n");
    if (has_members)
        g_string_append(out, "\nSome members have a limit of their own within their account's "
                             "figure, and a job must fit both.\n");
}

static void append_period(GString *out, const struct allocation *allocation)
{
    struct cycle cycle = allocation->cycle;
    if (cycle.kind == PERIOD_AWARD)
        g_string_append(out, "hours between each award's dates");
    else
        g_string_append_printf(out, "hours each %s", period_kind_name(cycle.kind));
    if (cycle.kind != PERIOD_YEAR)
        return;
    g_autoptr(GDateTime) start =
        g_date_time_new_utc(2027, cycle.months + 1, cycle.days + 1, 0, 0, 0);
    g_autofree char *day = g_date_time_format(start, "%-d %B");
    g_string_append_printf(out, " from %s", day);
}

static void append_carrying(GString *out, const struct allocation *allocation)
{
    const char *period = period_kind_name(allocation->cycle.kind);
    if (allocation->shared)
        g_string_append(out, "The hours are for all the centre's clusters together. ");
    if (allocation->carry_over)
        g_string_append_printf(out, "Unused hours are kept for %d more %s%s. ",
                               allocation->carry_over, period, plural(allocation->carry_over));
    else
        g_string_append(out, "Unused hours do not roll over. ");
    if (allocation->borrow > 0)
        g_string_append_printf(out,
                               "An account may overdraw by %s%% of its figure, which the next %s "
                               "repays. ",
                               show_number(allocation->borrow * 100).text, period);
}

static void append_notices(GString *out, const struct notify *notify)
{
    g_autoptr(GString) when = g_string_new(NULL);
    for (guint i = 0; i < notify->used->len; i++) {
        append_separated(when, ", ", "at ");
        g_string_append_printf(when, "%s%% used",
                               show_number(g_array_index(notify->used, double, i) * 100).text);
    }
    for (guint i = 0; i < notify->days_left->len; i++) {
        int days = g_array_index(notify->days_left, int, i);
        append_separated(when, ", ", "with ");
        g_string_append_printf(when, "%d day%s left", days, plural(days));
    }
    if (when->len)
        g_string_append_printf(out, "The account's contact is mailed %s. ", when->str);
}

static void append_outcome(GString *out, const struct allocation *allocation)
{
    static const char *const outcomes[] = {
        [EXHAUSTED_HOLD] = "A job waits until the account has the hours to cover its time limit",
        [EXHAUSTED_REJECT] =
            "A job is refused unless the account has the hours to cover its time limit",
        [EXHAUSTED_DEMOTE] = "When the hours are used up, jobs move",
    };
    if (allocation->audit) {
        g_string_append(out, "The hours are counted, but jobs still run when they are used up.\n");
        return;
    }
    g_string_append(out, outcomes[allocation->exhausted]);
    g_autoptr(GList) moved = sorted_keys(allocation->demote_to);
    for (const GList *from = moved; from; from = from->next) {
        if (from != moved)
            g_string_append(out, ", and");
        g_string_append(out, " from ");
        markdown_code(out, from->data);
        g_string_append(out, " to ");
        markdown_code(out, g_hash_table_lookup(allocation->demote_to, from->data));
    }
    end_sentence(out, allocation->message);
}

void describe_allocation(GString *out, const struct policy *policy,
                         const struct allocation *allocation)
{
    g_string_append_c(out, '\n');
    describe_item(out, allocation->name, allocation->audit);
    append_period(out, allocation);
    g_string_append(out, ", for ");
    describe_selector(out, policy, &allocation->selector);
    g_string_append(out, ". ");
    if (allocation->ordered && allocation->exhausted != EXHAUSTED_DEMOTE)
        g_string_append(out, "Hours are kept for the highest-ranked job that waits for them. ");
    append_carrying(out, allocation);
    append_notices(out, &allocation->notify);
    append_outcome(out, allocation);
    append_budgets(out, allocation);
}

void describe_rate(GString *out, const struct policy *policy, const struct rate *rate)
{
    g_string_append_printf(out, "- %s%% for ", show_number(rate->factor * 100).text);
    describe_selector(out, policy, &rate->selector);
    end_sentence(out, NULL);
}
