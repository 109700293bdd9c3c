/* What the policy found in a job, and how the user is told of it. */
#include "lib/policy/verdict.h"

#include <string.h>

#include "lib/util/text.h"

static void finding_destroy(void *data)
{
    struct finding *finding = data;
    g_free(finding->rule);
    g_free(finding->text);
    g_free(finding);
}

struct verdict *verdict_create(void)
{
    struct verdict *verdict = g_new0(struct verdict, 1);
    verdict->findings = g_ptr_array_new_with_free_func(finding_destroy);
    return verdict;
}

void verdict_destroy(struct verdict *verdict)
{
    if (!verdict)
        return;
    g_ptr_array_unref(verdict->findings);
    g_free(verdict->demoted_from);
    g_free(verdict);
}

struct finding *verdict_add(struct verdict *verdict, enum finding_kind kind, const char *rule,
                            bool audit, const char *format, ...)
{
    struct finding *finding = g_new(struct finding, 1);
    *finding = (struct finding){
        .kind = kind, .rule = g_strdup(rule), .audit = audit, .subject = FIELD_COUNT};
    va_list arguments;
    va_start(arguments, format);
    if (kind == FINDING_MATCH)
        finding->text = g_strdup("");
    else
        finding->text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(verdict->findings, finding);
    return finding;
}

static gboolean says_the_same(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;
    return a->kind == b->kind && a->audit == b->audit && !g_strcmp0(a->rule, b->rule) &&
           !strcmp(a->text, b->text);
}

void verdict_drop_repeats(struct verdict *verdict)
{
    GPtrArray *findings = verdict->findings;
    for (guint i = findings->len; i-- > 1;) {
        guint first;
        if (g_ptr_array_find_with_equal_func(findings, findings->pdata[i], says_the_same, &first) &&
            first < i)
            g_ptr_array_remove_index(findings, i);
    }
}

const struct finding *verdict_refusal(const struct verdict *verdict)
{
    for (guint i = 0; i < verdict->findings->len; i++) {
        const struct finding *finding = verdict->findings->pdata[i];
        if (finding->kind == FINDING_FAULT && !finding->audit)
            return finding;
    }
    return NULL;
}

static bool is_shown(const struct finding *finding, const struct job *job, bool refused)
{
    if (finding->kind == FINDING_LOG || finding->kind == FINDING_HOOK_ERROR)
        return false;
    if (job->options.explain)
        return true;
    if (finding->audit)
        return false;
    return finding->kind == FINDING_FAULT || finding->kind == FINDING_WARNING ||
           (finding->kind == FINDING_REWRITE && job->interactive && !refused);
}

char *finding_line(const struct finding *finding)
{
    const char *prefix = "";
    const char *text = finding->text;
    if (finding->kind == FINDING_MATCH)
        text = "This rule applies.";
    else if (finding->audit)
        prefix = "Not enforced yet: ";
    g_autofree char *line = NULL;
    if (finding->rule)
        line = g_strconcat(prefix, text, " [", finding->rule, "]", NULL);
    else
        line = g_strconcat(prefix, text, NULL);
    return printable(line);
}

char *verdict_message(const struct verdict *verdict, const struct policy *policy,
                      const struct job *job)
{
    bool refused = verdict_refusal(verdict) != NULL;
    GString *message = NULL;
    for (guint i = 0; i < verdict->findings->len; i++) {
        const struct finding *finding = verdict->findings->pdata[i];
        if (!is_shown(finding, job, refused))
            continue;
        if (!message)
            message = g_string_new(NULL);
        g_autofree char *line = finding_line(finding);
        g_string_append_printf(message, "%s\n", line);
    }
    if (!message)
        return NULL;
    if (refused && policy->help)
        g_string_append_printf(message, "See %s\n", policy->help);
    return g_string_free(g_string_truncate(message, message->len - 1), FALSE);
}
