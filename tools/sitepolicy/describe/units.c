/* Says what a job is charged, in Markdown. */
#include "tools/sitepolicy/describe/units.h"

#include "lib/policy/formula.h"
#include "lib/util/text.h"
#include "tools/sitepolicy/describe/markdown.h"
#include "tools/sitepolicy/describe/rules.h"

static void append_tariff(GString *out, const struct policy *policy, const struct tariff *tariff)
{
    g_string_append(out, "- ");
    markdown_code(out, formula_text(tariff->per_hour));
    g_string_append(out, " for ");
    describe_selector(out, policy, &tariff->selector);
    if (tariff->minimum)
        g_string_append_printf(out, ". A run pays for at least %s",
                               show_time(tariff->minimum / 60).text);
    g_string_append(out, ".\n");
}

static void append_unit(GString *out, const struct policy *policy, const struct unit *unit)
{
    g_string_append(out, "\n### ");
    markdown_text(out, unit->label);
    g_string_append(out, "\n\n");
    if (unit->currency) {
        char amount[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append_printf(out, "One costs %s ",
                               g_ascii_formatd(amount, sizeof amount, "%.12g", unit->money));
        markdown_text(out, unit->currency);
        g_string_append(out, ". ");
    }
    g_string_append(out, "For each hour, a job uses the first of these amounts that fits it, and "
                         "none if none does:\n\n");
    for (guint i = 0; i < unit->tariffs->len; i++)
        append_tariff(out, policy, unit->tariffs->pdata[i]);
}

void describe_units(GString *out, const struct policy *policy)
{
    if (policy->units.count == UNITS_BUILT_IN)
        return;
    g_string_append(out, "\n## Units\n\nThe formulas go by what the whole job holds: its `nodes`, "
                         "physical `cores`, `cpus`, `memory_gb` and `gpus`.\n");
    for (int unit = UNITS_BUILT_IN; unit < policy->units.count; unit++)
        append_unit(out, policy, &policy->units.of[unit]);
}

void describe_refunds(GString *out, const struct policy *policy)
{
    g_autoptr(GString) states = g_string_new(NULL);
    for (enum end_state state = 0; state < END_STATES; state++)
        if (policy->refunds[state])
            append_separated(states, "` or `", end_state_names[state]);
    if (states->len)
        g_string_append_printf(out, "\nA run that ends as `%s` is refunded.\n", states->str);
}
