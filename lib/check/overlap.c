/* Whether one condition takes in all the jobs of another. Each answer is "no" unless it is sure. */
#include <string.h>

#include "lib/check/parts.h"

struct pattern {
    char *glob;
    size_t prefix; /* its bytes before the first wildcard */
};

struct glob_index {
    GHashTable *all;  /* each glob as it is written */
    GArray *patterns; /* of struct pattern: those with a wildcard */
    /* The one that another clause last failed to cover. Rules often share most of their globs, so
     * trying this one first saves going through those again. */
    const char *uncovered;
};

void glob_index_destroy(void *data)
{
    struct glob_index *index = data;
    g_hash_table_unref(index->all);
    g_array_unref(index->patterns);
    g_free(index);
}

static struct glob_index *index_of(struct check *check, const struct clause *clause)
{
    struct glob_index *index = g_hash_table_lookup(check->indexes, clause);
    if (index)
        return index;
    index = g_new0(struct glob_index, 1);
    index->all = g_hash_table_new(g_str_hash, g_str_equal);
    index->patterns = g_array_new(FALSE, FALSE, sizeof(struct pattern));
    for (GStrv glob = clause->globs; *glob; glob++) {
        g_hash_table_add(index->all, *glob);
        struct pattern pattern = {*glob, glob_prefix_length(*glob)};
        if (!glob_is_literal(*glob))
            g_array_append_val(index->patterns, pattern);
    }
    g_hash_table_insert(check->indexes, (void *)clause, index);
    return index;
}

static bool index_covers(struct check *check, const struct glob_index *index, const char *glob)
{
    check->effort--;
    if (g_hash_table_contains(index->all, glob))
        return true;
    if (!glob_is_literal(glob))
        return false;
    for (guint i = 0; i < index->patterns->len; i++) {
        const struct pattern *pattern = &g_array_index(index->patterns, struct pattern, i);
        check->effort--;
        if (strncmp(pattern->glob, glob, pattern->prefix) != 0)
            continue;
        check->effort -= GLOB_EFFORT;
        if (globs_match((char *[]){pattern->glob, NULL}, glob, false))
            return true;
    }
    return false;
}

static bool clause_covers(struct check *check, const struct clause *wide,
                          const struct clause *narrow)
{
    if (!wide->globs)
        return wide->min <= narrow->min && wide->max >= narrow->max;
    if (narrow->tree && !wide->tree)
        return false;
    const struct glob_index *theirs = index_of(check, wide);
    struct glob_index *own = index_of(check, narrow);
    if (own->uncovered && !index_covers(check, theirs, own->uncovered))
        return false;
    for (GStrv glob = narrow->globs; *glob; glob++) {
        if (check->effort < 0 || !index_covers(check, theirs, *glob)) {
            own->uncovered = *glob;
            return false;
        }
    }
    return true;
}

static bool condition_covers(struct check *check, const GArray *wide, const GArray *narrow)
{
    check->effort--;
    for (guint i = 0; i < wide->len; i++) {
        const struct clause *clause = &g_array_index(wide, struct clause, i);
        const struct clause *other = condition_clause(narrow, clause->field);
        if (!other || !clause_covers(check, clause, other))
            return false;
    }
    return true;
}

/* `narrow` is one condition, or NULL for all jobs. */
static bool any_covers(struct check *check, const GPtrArray *wide, const GArray *narrow)
{
    for (guint i = 0; i < wide->len; i++)
        if (condition_covers(check, wide->pdata[i], narrow))
            return true;
    return false;
}

bool conditions_cover(struct check *check, const GPtrArray *wide, const GPtrArray *narrow)
{
    if (!wide || check->effort < 0)
        return false;
    if (!narrow)
        return any_covers(check, wide, NULL);
    for (guint i = 0; i < narrow->len; i++)
        if (!any_covers(check, wide, narrow->pdata[i]))
            return false;
    return true;
}

bool selector_covers(struct check *check, const struct selector *wide,
                     const struct selector *narrow)
{
    if (!strcmp(wide->key, narrow->key))
        return true;
    return !wide->unless && (!wide->when || conditions_cover(check, wide->when, narrow->when));
}

bool may_match_in(const struct selector *selector, const char *partition)
{
    for (guint i = 0; selector->unless && i < selector->unless->len; i++) {
        const GArray *condition = selector->unless->pdata[i];
        const struct clause *clause = condition_clause(condition, FIELD_PARTITION);
        if (clause && condition->len == 1 && globs_match(clause->globs, partition, false))
            return false;
    }
    for (guint i = 0; selector->when && i < selector->when->len; i++) {
        const struct clause *clause = condition_clause(selector->when->pdata[i], FIELD_PARTITION);
        if (!clause || globs_match(clause->globs, partition, false))
            return true;
    }
    return !selector->when;
}
