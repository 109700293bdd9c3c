/* What the parts of the review share. */
#ifndef LIB_CHECK_PARTS_H
#define LIB_CHECK_PARTS_H

#include "lib/check/check.h"
#include "lib/check/name_set.h"

struct review {
    const char *file;
    const struct policy *policy;
    const struct cluster_facts *facts;
    GPtrArray *errors, *warnings, *notes;
    GHashTable *counts;  /* a kind of finding -> how many there were */
    GHashTable *indexes; /* struct clause -> its globs, indexed by overlap.c */
    int64_t effort;      /* comparisons that may still be made; negative once they have run out */
};

struct review review_begin(const char *file, const struct policy *policy,
                           const struct cluster_facts *facts, struct check_findings *findings);
void review_end(struct review *review);

/* Adds "FILE: text" to `lines`, if it is among the first few with that format. */
void review_add(struct review *review, GPtrArray *lines, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Reports that `known` has no match for `glob`. `what` is as in "partition". */
void review_unknown(struct review *review, GPtrArray *lines, const char *path, const char *what,
                    const char *glob, const struct name_set *known, const char *advice);

/* Calls `visit` for each selector in the policy, with the path of its owner, as in "caps[0]". */
void review_selectors(struct review *review,
                      void (*visit)(struct review *, const char *path, const struct selector *));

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
};

typedef void mention_visitor(struct review *review, const struct mention *mention, void *user_data);
void review_mentions(struct review *review, mention_visitor *visit, void *user_data);

/* Whether each job that meets `narrow` is sure to meet `wide`. A NULL `narrow` is all jobs. */
bool conditions_cover(struct review *review, const GPtrArray *wide, const GPtrArray *narrow);
bool selector_covers(struct review *review, const struct selector *wide,
                     const struct selector *narrow);
void glob_index_destroy(void *data);

/* Whether the selector may match a job in that partition. */
bool may_match_in(const struct selector *selector, const char *partition);

/* The parts, each in the file of its name. */
void review_logic(struct review *review);
void review_names(struct review *review);
void review_accounts(struct review *review);
void review_partitions(struct review *review);
void review_settings(struct review *review);
void review_grants(struct review *review);

#endif
