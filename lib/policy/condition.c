/* Matching a job against `when` and `unless`. */
#include "lib/policy/condition.h"

#include <fnmatch.h>
#include <string.h>

#include "lib/policy/policy.h"

#define LISTED_NAME_SIZE 1025 /* Slurm takes no longer account, QOS or reservation */

const char *clause_key(const struct clause *clause)
{
    if (clause->tree)
        return ACCOUNT_UNDER;
    return fields[clause->field].name;
}

bool glob_is_literal(const char *glob)
{
    return !strpbrk(glob, "*?[\\");
}

static bool glob_matches(const char *glob, const char *text, bool ignore_case)
{
    if (!glob_is_literal(glob))
        return fnmatch(glob, text, ignore_case ? FNM_CASEFOLD : 0) == 0;
    if (ignore_case)
        return g_ascii_strcasecmp(glob, text) == 0;
    return strcmp(glob, text) == 0;
}

bool globs_match(GStrv globs, const char *text, bool ignore_case)
{
    for (; text && globs && *globs; globs++)
        if (glob_matches(*globs, text, ignore_case))
            return true;
    return false;
}

bool globs_match_group(GStrv globs, const char *const *groups)
{
    for (; groups && *groups; groups++)
        if (globs_match(globs, *groups, false))
            return true;
    return false;
}

/* Matches a comma list. An exemption needs `each` name to match, or adding one exempt GPU type or
 * QOS would exempt the others. */
static bool names_match(GStrv globs, const char *list, bool ignore_case, bool each)
{
    if (!list)
        return false;
    bool matched = false;
    for (list += strspn(list, ","); *list; list += strspn(list, ",")) {
        char name[LISTED_NAME_SIZE];
        size_t length = strcspn(list, ",");
        g_strlcpy(name, list, MIN(length + 1, sizeof name));
        matched = globs_match(globs, name, ignore_case);
        if (matched != each)
            break;
        list += length;
    }
    return matched;
}

static bool within(const struct clause *clause, int64_t number)
{
    return MAX(number, 0) >= clause->min && number <= clause->max;
}

static bool text_matches(const struct clause *clause, const void *fact, bool exempts)
{
    unsigned match = fields[clause->field].match;
    if (match & MATCH_GROUPS)
        return globs_match_group(clause->globs, *(const char *const *const *)fact);
    const char *text = fact;
    if (!(match & MATCH_IN_PLACE))
        text = *(const char *const *)fact;
    if (match & MATCH_LIST)
        return names_match(clause->globs, text, match & MATCH_ANY_CASE, exempts);
    return globs_match(clause->globs, text, match & MATCH_ANY_CASE);
}

static bool is_under(const struct clause *clause, const char *name)
{
    if (!name)
        return false;
    char lower[LISTED_NAME_SIZE];
    g_strlcpy(lower, name, sizeof lower);
    for (char *letter = lower; *letter; letter++)
        *letter = g_ascii_tolower(*letter);
    const struct account *account = g_hash_table_lookup(clause->tree, lower);
    if (!account)
        return globs_match(clause->globs, name, true);
    while (account && !globs_match(clause->globs, account->name, true))
        account = account->parent;
    return account != NULL;
}

static bool clause_matches(const struct clause *clause, const struct job_facts *facts, bool exempts)
{
    if (clause->tree)
        return is_under(clause, facts->account);
    const struct field_info *field = &fields[clause->field];
    const void *fact = G_STRUCT_MEMBER_P(facts, field->fact);
    if (field->type == TYPE_TEXT)
        return text_matches(clause, fact, exempts);
    if (field->type == TYPE_FLAG)
        return within(clause, *(const bool *)fact);
    return within(clause, *(const int64_t *)fact);
}

static bool any_matches(const GPtrArray *conditions, const struct job_facts *facts, bool exempts)
{
    for (guint i = 0; i < conditions->len; i++) {
        const GArray *clauses = conditions->pdata[i];
        guint met = 0;
        while (met < clauses->len &&
               clause_matches(&g_array_index(clauses, struct clause, met), facts, exempts))
            met++;
        if (met == clauses->len)
            return true;
    }
    return false;
}

bool selector_matches(const struct selector *selector, const struct job_facts *facts)
{
    return (!selector->when || any_matches(selector->when, facts, false)) &&
           !(selector->unless && any_matches(selector->unless, facts, true));
}

static bool is_about_owner(const struct clause *clause)
{
    return clause->field == FIELD_USER || clause->field == FIELD_GROUP ||
           clause->field == FIELD_ACCOUNT;
}

/* A clause on anything else could go either way. So it is taken to select a job, and not to exempt
 * it. */
static bool any_matches_owner(const GPtrArray *conditions, const struct job_facts *owner,
                              bool exempts)
{
    for (guint i = 0; i < conditions->len; i++) {
        const GArray *clauses = conditions->pdata[i];
        bool met = true;
        for (guint c = 0; met && c < clauses->len; c++) {
            const struct clause *clause = &g_array_index(clauses, struct clause, c);
            if (is_about_owner(clause))
                met = clause_matches(clause, owner, exempts);
            else
                met = !exempts;
        }
        if (met)
            return true;
    }
    return false;
}

bool selector_may_match_owner(const struct selector *selector, const struct job_facts *owner)
{
    return (!selector->when || any_matches_owner(selector->when, owner, false)) &&
           !(selector->unless && any_matches_owner(selector->unless, owner, true));
}

const struct clause *condition_clause(const GArray *condition, enum field field)
{
    for (guint i = 0; condition && i < condition->len; i++)
        if (g_array_index(condition, struct clause, i).field == field)
            return &g_array_index(condition, struct clause, i);
    return NULL;
}

bool selector_uses(const struct selector *selector, enum field field)
{
    const GPtrArray *lists[] = {selector->when, selector->unless};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (guint j = 0; lists[i] && j < lists[i]->len; j++)
            if (condition_clause(lists[i]->pdata[j], field))
                return true;
    return false;
}

void selector_clear(struct selector *selector)
{
    g_clear_pointer(&selector->when, g_ptr_array_unref);
    g_clear_pointer(&selector->unless, g_ptr_array_unref);
    g_clear_pointer(&selector->key, g_free);
}
