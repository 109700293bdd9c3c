/* Runs the parts of a check, walks the policy for them, and collects their findings. */
#include "lib/check/parts.h"
#include "lib/lua/hooks.h"
#include "lib/util/suggest.h"
#include "lib/util/text.h"

#define SHOWN_PER_KIND 20
#define EFFORT_MAX 100000000

struct check_findings check_findings_create(void)
{
    return (struct check_findings){g_ptr_array_new_with_free_func(g_free),
                                   g_ptr_array_new_with_free_func(g_free),
                                   g_ptr_array_new_with_free_func(g_free)};
}

void check_findings_clear(struct check_findings *findings)
{
    g_ptr_array_unref(findings->errors);
    g_ptr_array_unref(findings->warnings);
    g_ptr_array_unref(findings->notes);
}

struct check check_begin(const char *file, const struct policy *policy,
                         const struct cluster_facts *facts, struct check_findings *findings)
{
    return (struct check){
        .file = file,
        .policy = policy,
        .facts = facts,
        .errors = findings->errors,
        .warnings = findings->warnings,
        .notes = findings->notes,
        .counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .indexes = g_hash_table_new_full(NULL, NULL, NULL, glob_index_destroy),
        .effort = EFFORT_MAX,
    };
}

void check_end(struct check *check)
{
    guint hidden = 0;
    g_autoptr(GList) counts = g_hash_table_get_values(check->counts);
    for (const GList *each = counts; each; each = each->next)
        hidden += MAX(*(guint *)each->data, SHOWN_PER_KIND) - SHOWN_PER_KIND;
    if (hidden)
        add_line(check->notes, "%s: only %d findings of each kind are shown. There are %u more.",
                 check->file, SHOWN_PER_KIND, hidden);
    if (check->effort < 0)
        add_line(check->notes, "%s: not checked in full: it has too many conditions to compare.",
                 check->file);
    g_hash_table_unref(check->counts);
    g_hash_table_unref(check->indexes);
}

static bool count_finding(struct check *check, const char *kind)
{
    guint *count = g_hash_table_lookup(check->counts, kind);
    if (!count) {
        count = g_new0(guint, 1);
        g_hash_table_insert(check->counts, g_strdup(kind), count);
    }
    return ++*count <= SHOWN_PER_KIND;
}

/* Errors are counted apart, so that a flood of warnings cannot hide one. */
static bool admit_to(struct check *check, const GPtrArray *lines, const char *kind)
{
    g_autofree char *key = g_strconcat(lines == check->errors ? "error: " : "", kind, NULL);
    return count_finding(check, key);
}

void check_add(struct check *check, GPtrArray *lines, const char *format, ...)
{
    if (!admit_to(check, lines, format))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    add_line(lines, "%s: %s", check->file, text);
}

GPtrArray *check_lines(const struct check *check, bool certain)
{
    if (certain)
        return check->errors;
    return check->warnings;
}

void check_unknown(struct check *check, GPtrArray *lines, const char *path, const char *what,
                   const char *glob, const struct name_set *known, const char *advice)
{
    if (!admit_to(check, lines, what))
        return;
    g_autofree char *similar = did_you_mean(glob, known->names);
    add_line(lines, "%s: %s: there is no %s %s\"%s\".%s%s", check->file, path, what,
             glob_is_literal(glob) ? "" : "that matches ", glob, similar, advice);
}

static void visit_list(struct check *check, const char *key, const GPtrArray *list, size_t offset,
                       void (*visit)(struct check *, const char *, const struct selector *))
{
    for (guint i = 0; i < list->len; i++) {
        g_autofree char *path = g_strdup_printf("%s[%u]", key, i);
        visit(check, path, G_STRUCT_MEMBER_P(list->pdata[i], offset));
    }
}

void check_each_selector(struct check *check,
                         void (*visit)(struct check *, const char *path, const struct selector *))
{
    const struct policy *policy = check->policy;
    visit_list(check, "rules", policy->rules, offsetof(struct rule, selector), visit);
    visit_list(check, "caps", policy->caps, offsetof(struct cap, selector), visit);
    visit_list(check, "allocations", policy->allocations, offsetof(struct allocation, selector),
               visit);
    visit_list(check, "rates", policy->rates, offsetof(struct rate, selector), visit);
    for (int unit = UNITS_BUILT_IN; unit < policy->units.count; unit++) {
        g_autofree char *key = g_strdup_printf("units.%s.charge", policy->units.of[unit].key);
        visit_list(check, key, policy->units.of[unit].tariffs, offsetof(struct tariff, selector),
                   visit);
    }
}

void check_policy(const char *file, const struct policy *policy, const struct cluster_facts *facts,
                  struct check_findings *findings)
{
    struct check check = check_begin(file, policy, facts, findings);
    for (guint i = 0; i < policy->warnings->len; i++)
        g_ptr_array_add(check.warnings, g_strdup(policy->warnings->pdata[i]));
    if (facts->cluster)
        check_names(&check);
    check_accounts(&check);
    check_units(&check);
    check_budgets(&check);
    check_logic(&check);
    check_caps(&check);
    check_notices(&check);
    if (policy->lua.time_limit_ms >= HOOKS_BUDGET_MS)
        check_add(
            &check, check.warnings,
            "lua.time_limit_ms: all the hooks of one request get %d ms together, whatever "
            "this says, and a job whose hooks use that up is refused. Lower it, so that one slow "
            "hook leaves time for the others.",
            HOOKS_BUDGET_MS);
    if (facts->cluster) {
        check_partitions(&check);
        check_settings(&check);
    }
    if (facts->grants)
        check_grants(&check);
    if (facts->earlier)
        check_edits(&check);
    check_end(&check);
}
