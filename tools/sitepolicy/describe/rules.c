/* Puts conditions and rules into words, in Markdown. */
#include <string.h>

#include "lib/job/wording.h"
#include "lib/util/text.h"
#include "tools/sitepolicy/describe/describe.h"

void markdown_text(GString *page, const char *text)
{
    for (; *text; text++) {
        if (strchr("\\`*_[]<>|&~#!$", *text))
            g_string_append_c(page, '\\');
        g_string_append_c(page, *text);
    }
}

void markdown_code(GString *page, const char *text)
{
    /* Inside backticks there is no way to escape these. */
    if (strpbrk(text, "`|"))
        markdown_text(page, text);
    else
        g_string_append_printf(page, "`%s`", text);
}

void describe_item(GString *page, const char *name, bool audit)
{
    g_string_append(page, "- **");
    markdown_text(page, name);
    g_string_append(page, audit ? "** (not enforced yet): " : "**: ");
}

static const char *separator(guint index, guint count, const char *last)
{
    if (!index)
        return "";
    return index + 1 == count ? last : ", ";
}

void describe_globs(GString *page, const struct policy *policy, enum field field, GStrv globs)
{
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (; *globs; globs++)
        if (field != FIELD_GPU_TYPE || !gpu_type_is_alias(policy->gpu_types, *globs))
            g_ptr_array_add(shown, *globs);
    for (guint i = 0; i < shown->len; i++) {
        g_string_append(page, separator(i, shown->len, " or "));
        markdown_code(page, shown->pdata[i]);
    }
}

static void append_range(GString *page, const struct clause *clause)
{
    struct shown min = show_figure(clause->field, (double)clause->min);
    struct shown max = show_figure(clause->field, (double)clause->max);
    if (clause->min == clause->max)
        g_string_append(page, min.text);
    else if (clause->max == UNLIMITED)
        g_string_append_printf(page, "at least %s", min.text);
    else if (!clause->min)
        g_string_append_printf(page, "at most %s", max.text);
    else
        g_string_append_printf(page, "%s to %s", min.text, max.text);
    int64_t last = clause->max == UNLIMITED ? clause->min : clause->max;
    g_string_append_printf(page, "%s%s",
                           fields[clause->field].phrase_end ? fields[clause->field].phrase_end : "",
                           fields[clause->field].type == TYPE_COUNT ? plural((double)last) : "");
}

static void append_conditions(GString *page, const struct policy *policy,
                              const GPtrArray *conditions)
{
    for (guint i = 0; i < conditions->len; i++) {
        const GArray *clauses = conditions->pdata[i];
        g_string_append(page, i ? ", and jobs" : "jobs");
        for (guint j = 0; j < clauses->len; j++) {
            const struct clause *clause = &g_array_index(clauses, struct clause, j);
            const struct field_info *field = &fields[clause->field];
            bool flag = fields[clause->field].type == TYPE_FLAG;
            g_string_append_printf(page, "%s %s%s", j ? " and" : "",
                                   flag && !clause->min ? field->opposite : field->phrase,
                                   flag ? "" : " ");
            if (clause->globs)
                describe_globs(page, policy, clause->field, clause->globs);
            else if (!flag)
                append_range(page, clause);
        }
    }
}

void describe_selector(GString *page, const struct policy *policy, const struct selector *selector)
{
    if (selector->when)
        append_conditions(page, policy, selector->when);
    else
        g_string_append(page, "all jobs");
    if (selector->unless) {
        g_string_append(page, ", except ");
        append_conditions(page, policy, selector->unless);
    }
}

static void append_value(GString *page, const struct field_value *value)
{
    if (value->text)
        markdown_code(page, value->text);
    else if (fields[value->field].type == TYPE_FLAG)
        g_string_append(page, value->number ? "on" : "off");
    else if (value->field == FIELD_MEMORY && !value->number)
        g_string_append(page, "all of it");
    else
        g_string_append(page, show_figure(value->field, (double)value->number).text);
}

static void append_values(GString *page, const GArray *values, const char *before,
                          const char *between)
{
    for (guint i = 0; i < values->len; i++) {
        const struct field_value *value = &g_array_index(values, struct field_value, i);
        g_string_append_printf(page, "  - %s %s %s ", before, fields[value->field].noun, between);
        append_value(page, value);
        g_string_append(page, ".\n");
    }
}

static void append_bounds(GString *page, const GArray *bounds, const char *relation)
{
    for (guint i = 0; i < bounds->len; i++) {
        const struct bound *bound = &g_array_index(bounds, struct bound, i);
        g_string_append_printf(page, "  - The %s must be %s %s.\n", fields[bound->field].noun,
                               relation, show_figure(bound->field, bound->limit).text);
    }
}

static void append_requirement(GString *page, enum field field)
{
    if (field == FIELD_EXCLUSIVE)
        g_string_append(page, "  - They must take whole nodes, with ");
    else if (field == FIELD_GPUS)
        g_string_append(page, "  - They must ask for a GPU, with ");
    else
        g_string_append_printf(page, "  - They must state their %s, with ",
                               field == FIELD_MEMORY ? "memory" : fields[field].noun);
    g_auto(GStrv) options = g_strsplit(
        field == FIELD_MEMORY ? "--mem or --mem-per-cpu or --mem-per-gpu" : fields[field].option,
        " or ", -1);
    describe_globs(page, NULL, FIELD_NAME, options);
    g_string_append(page, ".\n");
}

static void append_quote(GString *page, const char *before, const char *text)
{
    if (!text)
        return;
    g_string_append_printf(page, "  - %s", before);
    /* At the start of an item, these would begin another list, a block of code or a line. */
    text += strspn(text, " ");
    size_t digits = strspn(text, "0123456789");
    if (!*before && text[digits] && strchr(digits ? ".)" : "-+", text[digits])) {
        g_string_append_printf(page, "%.*s\\", (int)digits, text);
        text += digits;
    }
    markdown_text(page, text);
    g_string_append_c(page, '\n');
}

void describe_rule(GString *page, const struct policy *policy, const struct rule *rule)
{
    describe_item(page, rule->name, rule->audit);
    g_string_append(page, "for ");
    describe_selector(page, policy, &rule->selector);
    g_string_append(page, ".\n");

    append_values(page, rule->defaults, "If not given, the", "is");
    append_values(page, rule->sets, "The", "is always");
    append_values(page, rule->appends, "The", "will also include");
    if (rule->route) {
        g_string_append(page, "  - They go to the partition ");
        markdown_code(page, rule->route);
        g_string_append(page, rule->override ? ", even if you name another.\n"
                                             : ", unless you name another.\n");
    }
    for (guint i = 0; i < rule->required->len; i++)
        append_requirement(page, g_array_index(rule->required, enum field, i));
    if (rule->forbid_all)
        g_string_append(page, "  - They are refused.\n");
    for (guint i = 0; i < rule->forbidden->len; i++) {
        enum field field = g_array_index(rule->forbidden, enum field, i);
        g_string_append_printf(page, "  - They may not %s.\n", fields[field].forbidden);
    }
    append_bounds(page, rule->minima, "at least");
    append_bounds(page, rule->maxima, "at most");
    append_quote(page, "They get the warning: ", rule->warn);
    append_quote(page, "", rule->message);
}
