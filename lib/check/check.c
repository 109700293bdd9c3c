/* Runs the parts of a review, walks the policy for them, and collects their findings. */
#include <string.h>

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

struct review review_begin(const char *file, const struct policy *policy,
                           const struct cluster_facts *facts, struct check_findings *findings)
{
    return (struct review){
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

void review_end(struct review *review)
{
    guint hidden = 0;
    g_autoptr(GList) counts = g_hash_table_get_values(review->counts);
    for (const GList *each = counts; each; each = each->next)
        hidden += MAX(*(guint *)each->data, SHOWN_PER_KIND) - SHOWN_PER_KIND;
    if (hidden)
        add_line(review->notes, "%s: only %d findings of each kind are shown. There are %u more.",
                 review->file, SHOWN_PER_KIND, hidden);
    if (review->effort < 0)
        add_line(review->notes, "%s: not checked in full: it has too many conditions to compare.",
                 review->file);
    g_hash_table_unref(review->counts);
    g_hash_table_unref(review->indexes);
}

static bool review_admit(struct review *review, const char *kind)
{
    guint *count = g_hash_table_lookup(review->counts, kind);
    if (!count) {
        count = g_new0(guint, 1);
        g_hash_table_insert(review->counts, g_strdup(kind), count);
    }
    return ++*count <= SHOWN_PER_KIND;
}

/* Errors are counted apart, so that a flood of warnings cannot hide one. */
static bool admit_to(struct review *review, const GPtrArray *lines, const char *kind)
{
    g_autofree char *key = g_strconcat(lines == review->errors ? "error: " : "", kind, NULL);
    return review_admit(review, key);
}

void review_add(struct review *review, GPtrArray *lines, const char *format, ...)
{
    if (!admit_to(review, lines, format))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    add_line(lines, "%s: %s", review->file, text);
}

void review_unknown(struct review *review, GPtrArray *lines, const char *path, const char *what,
                    const char *glob, const struct name_set *known, const char *advice)
{
    if (!admit_to(review, lines, what))
        return;
    g_autofree char *similar = did_you_mean(glob, known->names);
    add_line(lines, "%s: %s: there is no %s %s\"%s\".%s%s", review->file, path, what,
             glob_is_literal(glob) ? "" : "that matches ", glob, similar, advice);
}

static void visit_list(struct review *review, const char *key, const GPtrArray *list, size_t offset,
                       void (*visit)(struct review *, const char *, const struct selector *))
{
    for (guint i = 0; i < list->len; i++) {
        g_autofree char *path = g_strdup_printf("%s[%u]", key, i);
        visit(review, path, G_STRUCT_MEMBER_P(list->pdata[i], offset));
    }
}

void review_selectors(struct review *review,
                      void (*visit)(struct review *, const char *path, const struct selector *))
{
    const struct policy *policy = review->policy;
    visit_list(review, "rules", policy->rules, offsetof(struct rule, selector), visit);
    visit_list(review, "caps", policy->caps, offsetof(struct cap, selector), visit);
    visit_list(review, "allocations", policy->allocations, offsetof(struct allocation, selector),
               visit);
    visit_list(review, "rates", policy->rates, offsetof(struct rate, selector), visit);
}

void check_policy(const char *file, const struct policy *policy, const struct cluster_facts *facts,
                  struct check_findings *findings)
{
    struct review review = review_begin(file, policy, facts, findings);
    if (facts->cluster)
        review_names(&review);
    review_accounts(&review);
    review_logic(&review);
    if (policy->lua.time_limit_ms >= HOOKS_BUDGET_MS)
        review_add(
            &review, review.warnings,
            "lua.time_limit_ms: all the hooks of one request get %d ms together, whatever "
            "this says, and a job whose hooks use that up is refused. Lower it, so that one slow "
            "hook leaves time for the others.",
            HOOKS_BUDGET_MS);
    if (facts->cluster) {
        review_partitions(&review);
        review_settings(&review);
    }
    if (facts->grants)
        review_grants(&review);
    review_end(&review);
}
