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

static struct glob_index *index_of(struct review *review, const struct clause *clause)
{
    struct glob_index *index = g_hash_table_lookup(review->indexes, clause);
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
    g_hash_table_insert(review->indexes, (void *)clause, index);
    return index;
}

static bool index_covers(struct review *review, const struct glob_index *index, const char *glob)
{
    review->effort--;
    if (g_hash_table_contains(index->all, glob))
        return true;
    if (!glob_is_literal(glob))
        return false;
    for (guint i = 0; i < index->patterns->len; i++) {
        const struct pattern *pattern = &g_array_index(index->patterns, struct pattern, i);
        review->effort--;
        if (strncmp(pattern->glob, glob, pattern->prefix) != 0)
            continue;
        review->effort -= GLOB_EFFORT;
        if (globs_match((char *[]){pattern->glob, NULL}, glob, false))
            return true;
    }
    return false;
}

static bool clause_covers(struct review *review, const struct clause *wide,
                          const struct clause *narrow)
{
    if (!wide->globs)
        return wide->min <= narrow->min && wide->max >= narrow->max;
    const struct glob_index *theirs = index_of(review, wide);
    struct glob_index *own = index_of(review, narrow);
    if (own->uncovered && !index_covers(review, theirs, own->uncovered))
        return false;
    for (GStrv glob = narrow->globs; *glob; glob++) {
        if (review->effort < 0 || !index_covers(review, theirs, *glob)) {
            own->uncovered = *glob;
            return false;
        }
    }
    return true;
}

static bool condition_covers(struct review *review, const GArray *wide, const GArray *narrow)
{
    review->effort--;
    for (guint i = 0; i < wide->len; i++) {
        const struct clause *clause = &g_array_index(wide, struct clause, i);
        const struct clause *other = condition_clause(narrow, clause->field);
        if (!other || !clause_covers(review, clause, other))
            return false;
    }
    return true;
}

bool conditions_cover(struct review *review, const GPtrArray *wide, const GPtrArray *narrow)
{
    if (!wide || review->effort < 0)
        return false;
    for (guint i = 0; i < (narrow ? narrow->len : 1); i++) {
        bool covered = false;
        for (guint j = 0; !covered && j < wide->len; j++)
            covered = condition_covers(review, wide->pdata[j], narrow ? narrow->pdata[i] : NULL);
        if (!covered)
            return false;
    }
    return true;
}

bool selector_covers(struct review *review, const struct selector *wide,
                     const struct selector *narrow)
{
    if (!strcmp(wide->key, narrow->key))
        return true;
    return !wide->unless && (!wide->when || conditions_cover(review, wide->when, narrow->when));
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
