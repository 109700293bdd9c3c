/* Puts caps, allocations and rates into words, in Markdown. */
#include "tools/sitepolicy/describe/limits.h"

#include <math.h>
#include <string.h>

#include "lib/accounting/load.h"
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

static void append_figures_heading(GString *out, const struct units *units)
{
    g_string_append(out, "\n| Account |");
    for (int unit = 0; unit < units->count; unit++)
        g_string_append_printf(out, " %s |", units->of[unit].heading);
    g_string_append(out, "\n|---|");
    for (int unit = 0; unit < units->count; unit++)
        g_string_append(out, "--:|");
    g_string_append_c(out, '\n');
}

static void append_figures(GString *out, const struct units *units, const struct amounts *hours)
{
    for (int unit = 0; unit < units->count; unit++) {
        if (isinf(hours->of[unit]))
            g_string_append(out, " | no limit");
        else
            g_string_append_printf(out, " | %s", show_hours(hours->of[unit]).text);
    }
    g_string_append(out, " |\n");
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
    g_string_append_printf(out, "hours each %s, for ", period_kind_name(allocation->cycle.kind));
    describe_selector(out, policy, &allocation->selector);
    g_string_append(out, ". ");
    if (allocation->ordered && allocation->exhausted != EXHAUSTED_DEMOTE)
        g_string_append(out, "Hours are kept for the highest-ranked job that waits for them. ");
    append_outcome(out, allocation);

    append_figures_heading(out, &policy->units);
    g_autoptr(GList) accounts = sorted_keys(allocation->accounts);
    for (const GList *account = accounts; account; account = account->next) {
        g_string_append(out, "| ");
        markdown_code(out, account->data);
        append_figures(out, &policy->units, &allocation_budget(allocation, account->data)->figures);
    }
    g_string_append(out, accounts ? "| any other" : "| each");
    struct amounts others = amounts_all(0);
    if (allocation->fallback)
        others = allocation->fallback->figures;
    append_figures(out, &policy->units, &others);
}

void describe_rate(GString *out, const struct policy *policy, const struct rate *rate)
{
    g_string_append_printf(out, "- %s%% for ", show_number(rate->factor * 100).text);
    describe_selector(out, policy, &rate->selector);
    end_sentence(out, NULL);
}
