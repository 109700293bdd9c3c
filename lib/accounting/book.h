/* The book: the figures that are enforced. It holds the grants, and a view for each allocation and
 * for priority; those that are alike share one. */
#ifndef LIB_ACCOUNTING_BOOK_H
#define LIB_ACCOUNTING_BOOK_H

#include "lib/accounting/view.h"

struct book {
    struct policy *policy;
    GPtrArray *views;
    struct view **of_allocation; /* in the policy's order; NULL until it is read */
    struct view *overall;        /* of all runs, in the priority's period; likewise */
    GHashTable *grants;          /* account -> GPtrArray of struct adjustment */
};

struct book *book_create(void);
void book_destroy(struct book *book);

/* Takes a new policy, keeping each view that still fits it. */
void book_follow(struct book *book, const struct policy *policy);

/* Empty views for those that are missing or start in another period than `now`; or for `all`. */
GPtrArray *book_wanted(const struct book *book, time_t now, bool all);

/* Takes the loaded views out of `views`, each in place of its like. One that the policy no longer
 * wants is dropped. */
void book_install(struct book *book, GPtrArray *views);

/* `grants` are struct ledger_grant. */
void book_set_grants(struct book *book, const GPtrArray *grants);

/* NULL if it has not been read. */
const struct view *book_view(const struct book *book, const struct allocation *allocation);

/* The account's figures from `view`, with the book's grants for the allocation. */
bool book_tally(const struct book *book, const struct view *view,
                const struct allocation *allocation, const char *account, time_t at,
                struct account_totals *account_totals);

#endif
