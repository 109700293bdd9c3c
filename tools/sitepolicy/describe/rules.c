/* Puts conditions and rules into words, in Markdown. */
#include "tools/sitepolicy/describe/rules.h"

#include <string.h>

#include "lib/job/wording.h"
#include "lib/util/text.h"
#include "tools/sitepolicy/describe/markdown.h"

void describe_item(GString *out, const char *name, bool audit)
{
    g_string_append(out, "- **");
    markdown_text(out, name);
    g_string_append(out, "**");
    if (audit)
        g_string_append(out, " (not enforced yet)");
    g_string_append(out, ": ");
}

/* What comes before an item in "a, b or c". */
static const char *separator(guint index, guint count)
{
    if (!index)
        return "";
    if (index + 1 == count)
        return " or ";
    return ", ";
}

void describe_globs(GString *out, const struct policy *policy, enum field field, GStrv globs)
{
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (; *globs; globs++)
        if (field != FIELD_GPU_TYPE || !gpu_type_is_alias(policy->gpu_types, *globs))
            g_ptr_array_add(shown, *globs);
    for (guint i = 0; i < shown->len; i++) {
        g_string_append(out, separator(i, shown->len));
        markdown_code(out, shown->pdata[i]);
    }
}

static void append_range(GString *out, const struct clause *clause)
{
    struct shown min = show_figure(clause->field, (double)clause->min);
    struct shown max = show_figure(clause->field, (double)clause->max);
    if (clause->min == clause->max)
        g_string_append(out, min.text);
    else if (clause->max == UNLIMITED)
        g_string_append_printf(out, "at least %s", min.text);
    else if (!clause->min)
        g_string_append_printf(out, "at most %s", max.text);
    else
        g_string_append_printf(out, "%s to %s", min.text, max.text);
    g_string_append(out, or_empty(fields[clause->field].phrase_end));
    if (fields[clause->field].type != TYPE_COUNT)
        return;
    int64_t last = clause->max;
    if (last == UNLIMITED)
        last = clause->min;
    g_string_append(out, plural((double)last));
}

static void append_clause(GString *out, const struct policy *policy, const struct clause *clause)
{
    const struct field_info *field = &fields[clause->field];
    if (field->type == TYPE_FLAG) {
        g_string_append_printf(out, " %s", clause->min ? field->phrase : field->opposite);
        return;
    }
    g_string_append_printf(out, " %s ", field->phrase);
    if (clause->globs)
        describe_globs(out, policy, clause->field, clause->globs);
    else
        append_range(out, clause);
    if (clause->tree)
        g_string_append(out, " or one below it");
}

static void append_conditions(GString *out, const struct policy *policy,
                              const GPtrArray *conditions)
{
    for (guint i = 0; i < conditions->len; i++) {
        const GArray *clauses = conditions->pdata[i];
        if (i)
            g_string_append(out, ", and ");
        g_string_append(out, "jobs");
        for (guint j = 0; j < clauses->len; j++) {
            if (j)
                g_string_append(out, " and");
            append_clause(out, policy, &g_array_index(clauses, struct clause, j));
        }
    }
}

void describe_selector(GString *out, const struct policy *policy, const struct selector *selector)
{
    if (selector->when)
        append_conditions(out, policy, selector->when);
    else
        g_string_append(out, "all jobs");
    if (selector->unless) {
        g_string_append(out, ", except ");
        append_conditions(out, policy, selector->unless);
    }
}

static void append_value(GString *out, const struct field_value *value)
{
    if (value->text)
        markdown_code(out, value->text);
    else if (fields[value->field].type == TYPE_FLAG)
        g_string_append(out, value->number ? "on" : "off");
    else if (value->field == FIELD_MEMORY && !value->number)
        g_string_append(out, "all of it");
    else
        g_string_append(out, show_figure(value->field, (double)value->number).text);
}

static void append_values(GString *out, const GArray *values, const char *before,
                          const char *between)
{
    for (guint i = 0; i < values->len; i++) {
        const struct field_value *value = &g_array_index(values, struct field_value, i);
        g_string_append_printf(out, "  - %s %s %s ", before, fields[value->field].noun, between);
        append_value(out, value);
        g_string_append(out, ".\n");
    }
}

static void append_bounds(GString *out, const GArray *bounds, const char *relation)
{
    for (guint i = 0; i < bounds->len; i++) {
        const struct bound *bound = &g_array_index(bounds, struct bound, i);
        g_string_append_printf(out, "  - The %s must be %s %s.\n", fields[bound->field].noun,
                               relation, show_figure(bound->field, bound->limit).text);
    }
}

static void append_requirement(GString *out, enum field field)
{
    const char *noun = fields[field].noun;
    const char *option = fields[field].option;
    if (field == FIELD_MEMORY) {
        noun = "memory";
        option = "--mem or --mem-per-cpu or --mem-per-gpu";
    }
    if (field == FIELD_EXCLUSIVE)
        g_string_append(out, "  - They must take whole nodes, with ");
    else if (field == FIELD_GPUS)
        g_string_append(out, "  - They must ask for a GPU, with ");
    else
        g_string_append_printf(out, "  - They must state their %s, with ", noun);
    g_auto(GStrv) options = g_strsplit(option, " or ", -1);
    describe_globs(out, NULL, FIELD_NAME, options);
    g_string_append(out, ".\n");
}

static void append_quote(GString *out, const char *before, const char *text)
{
    if (!text)
        return;
    g_string_append_printf(out, "  - %s", before);
    text += strspn(text, " "); /* leading spaces could begin a block of code */
    if (*before)
        markdown_text(out, text);
    else
        markdown_item_text(out, text);
    g_string_append_c(out, '\n');
}

void describe_rule(GString *out, const struct policy *policy, const struct rule *rule)
{
    describe_item(out, rule->name, rule->audit);
    g_string_append(out, "for ");
    describe_selector(out, policy, &rule->selector);
    g_string_append(out, ".\n");

    append_values(out, rule->defaults, "If not given, the", "is");
    append_values(out, rule->sets, "The", "is always");
    append_values(out, rule->appends, "The", "will also include");
    if (rule->route) {
        g_string_append(out, "  - They go to the partition ");
        markdown_code(out, rule->route);
        g_string_append_printf(out, ", %s you name another.\n",
                               rule->override ? "even if" : "unless");
    }
    for (guint i = 0; i < rule->required->len; i++)
        append_requirement(out, g_array_index(rule->required, enum field, i));
    if (rule->forbid_all)
        g_string_append(out, "  - They are refused.\n");
    for (guint i = 0; i < rule->forbidden->len; i++) {
        enum field field = g_array_index(rule->forbidden, enum field, i);
        g_string_append_printf(out, "  - They may not %s.\n", fields[field].forbidden);
    }
    append_bounds(out, rule->minima, "at least");
    append_bounds(out, rule->maxima, "at most");
    append_quote(out, "They get the warning: ", rule->warn);
    append_quote(out, "", rule->message);
}
