/* An award book: what one allocation gave each account, in each of its periods or awards.
 *
 * A period that is over has the figures that the ledger recorded, whatever the policy says today.
 * So a book also has accounts that the policy no longer names, and there are books for allocations
 * that it no longer has. */
#ifndef TOOLS_SITEPOLICY_USAGE_AWARD_BOOK_H
#define TOOLS_SITEPOLICY_USAGE_AWARD_BOOK_H

#include "lib/ledger/ledger.h"
#include "tools/sitepolicy/usage/query.h"

enum figure_source {
    FIGURE_PRESENT,  /* the policy's, for a period that is not over */
    FIGURE_RECORDED, /* the ledger's */
    FIGURE_ASSUMED,  /* the period is over, but the ledger has no record of it */
    FIGURE_NONE,     /* the account was given nothing */
};

/* One account in one period or award. Amounts are in hours. */
struct account_period {
    const struct award_book *book;
    const char *account;
    struct period period;
    enum figure_source source;
    bool start_moved;       /* its record has another start */
    bool only_if_used;      /* it is the default's, which the account may never have had */
    struct amounts figures; /* INFINITY in a unit with no limit */
    struct amounts grants, carried, used;
    float *use_by_step[UNITS_MAX]; /* for the charts; NULL if nothing was used */
};

struct book_account {
    char *name;
    GPtrArray *periods; /* of struct account_period, the earliest first; none overlap */
};

struct award_book {
    const struct report_query *query;
    char *name;                          /* NULL for the book of all jobs */
    const struct allocation *allocation; /* NULL for that, or if the policy no longer has it */
    struct cycle cycle;                  /* PERIOD_AWARD if it has only the periods that it lists */
    GHashTable *records;                 /* account -> GArray of struct award, the earliest first */
    GHashTable *recorded; /* the starts of the periods for which any account has a record */
    GHashTable *accounts; /* name -> struct book_account */
    struct period last_found;
};

/* The books (struct award_book) of the allocations that the query asks for, with their figures. */
GPtrArray *award_books_read(const struct report_query *query, struct ledger *ledger,
                            GError **error);

/* A book in which every account has that one period, with no limit. */
struct award_book *award_book_of_all_jobs(const struct report_query *query, struct period dates);

/* Whether grants and figures under that name belong in it. */
bool award_book_is_called(const struct award_book *book, const char *name);

/* The period of the book's cycle that holds `at`. It must have a cycle. */
struct period award_book_cycle_at(struct award_book *book, time_t at);

/* Adds the account if it is new, with its awards, its recorded periods and the present one. */
struct book_account *award_book_open(struct award_book *book, const char *name);

/* The index of the first of the account's periods that ends after `at`, or else their number. */
guint account_period_from(const struct book_account *account, time_t at);

/* The period that holds `at`. One of the book's cycle is added if need be. NULL outside awards. */
struct account_period *account_period_at(struct award_book *book, struct book_account *account,
                                         time_t at);

#endif
