/* What the parts of the check share. Private to lib/check.
 *
 * The controller checks its policy too, and a policy can be large, so both the work and the output
 * are bounded. Comparing globs and conditions uses up `effort`. Once that has run out, the costly
 * comparisons are skipped and report nothing, and a note says that the policy was not checked in
 * full. Only the first few findings of each kind are shown. */
#ifndef LIB_CHECK_PARTS_H
#define LIB_CHECK_PARTS_H

#include "lib/check/check.h"
#include "lib/check/name_set.h"

struct check {
    const char *file;
    const struct policy *policy;
    const struct cluster_facts *facts;
    GPtrArray *errors, *warnings, *notes;
    GHashTable *counts;  /* a kind of finding -> how many there were */
    GHashTable *indexes; /* struct clause -> its globs, indexed by overlap.c */
    int64_t effort;      /* comparisons that may still be made; negative once they have run out */
};

struct check check_begin(const char *file, const struct policy *policy,
                         const struct cluster_facts *facts, struct check_findings *findings);
void check_end(struct check *check);

/* Adds "FILE: text" to `lines`, if it is among the first few with that format. */
void check_add(struct check *check, GPtrArray *lines, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The list for a finding: the errors if it is `certain` to do harm, and otherwise the warnings. */
GPtrArray *check_lines(const struct check *check, bool certain);

/* Reports that `known` has no match for `glob`. `what` is as in "partition". */
void check_unknown(struct check *check, GPtrArray *lines, const char *path, const char *what,
                   const char *glob, const struct name_set *known, const char *advice);

/* Calls `visit` for each selector in the policy, with the path of its owner, as in "caps[0]". */
void check_each_selector(struct check *check,
                         void (*visit)(struct check *, const char *path, const struct selector *));

/* Calls `visit` for the allocation's `default` and then for each of its accounts, in the order of
 * their names, with a path as in "allocations[0].accounts.physics". */
typedef void budget_visitor(struct check *check, const char *path,
                            const struct allocation *allocation, const struct budget *budget,
                            const void *user_data);
void check_each_budget(struct check *check, guint index, budget_visitor *visit,
                       const void *user_data);

/* Whether the budget's `members` are those of `default`, which it has taken for want of its own. */
bool has_default_members(const struct allocation *allocation, const struct budget *budget);

/* A place where the policy gives names, or globs of them. */
enum mention_use {
    MENTION_WHEN,    /* they select jobs or members */
    MENTION_UNLESS,  /* they exempt jobs */
    MENTION_VALUE,   /* jobs are given them */
    MENTION_FIGURES, /* a key, which has figures or a default */
};

struct mention {
    const char *path;
    enum field field;
    enum mention_use use;
    GStrv globs;
    bool reaches_below; /* it takes in the accounts under those that it names */
};

typedef void mention_visitor(struct check *check, const struct mention *mention, void *user_data);
void check_each_mention(struct check *check, mention_visitor *visit, void *user_data);

/* Whether each job that meets `narrow` is sure to meet `wide`. A NULL `narrow` is all jobs. */
bool conditions_cover(struct check *check, const GPtrArray *wide, const GPtrArray *narrow);
bool selector_covers(struct check *check, const struct selector *wide,
                     const struct selector *narrow);
void glob_index_destroy(void *data);

/* Whether the selector may match a job in that partition. */
bool may_match_in(const struct selector *selector, const char *partition);

/* The parts, each in the file of its name. */
void check_logic(struct check *check);
void check_caps(struct check *check);
void check_names(struct check *check);
void check_accounts(struct check *check);
void check_notices(struct check *check);
void check_partitions(struct check *check);
void check_settings(struct check *check);
void check_units(struct check *check);
void check_budgets(struct check *check);
void check_grants(struct check *check);
void check_edits(struct check *check);

#endif
