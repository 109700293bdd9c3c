/* Whether a job can be paid for: by its owner as a member, by its account, and by those above it.
 *
 * A job may start only if all of them can pay for its whole time limit, in each period that it
 * would touch. From then on that much is committed, and turns into use as the job runs. So under
 * `hold` and `reject`, use never passes what was granted, however many jobs start at once. */
#ifndef LIB_ACCOUNTING_SHORTFALL_H
#define LIB_ACCOUNTING_SHORTFALL_H

#include "lib/accounting/balance.h"
#include "lib/accounting/price.h"
#include "lib/policy/verdict.h"

#define COMPONENTS_MAX 128 /* of a heterogeneous job: Slurm's own limit */

/* What a job, or one component of it, will spend: `price` each hour from its start. */
struct spending {
    const struct job_facts *facts;
    struct price price;
    int64_t minutes;   /* or UNLIMITED */
    bool may_overdraw; /* it needs an award, but no hours */
    bool under_way;    /* it has started, so it needs no award, and has paid its minimum */
};

/* The most that a job that has yet to start will spend. */
struct spending spending_of(const struct context *context, const struct estimate *estimate);

/* What that comes to; INFINITY with no time limit. */
struct amounts spending_cost(const struct spending *spending);

enum cover {
    COVER_ENOUGH,
    COVER_SHORT,    /* the fields of struct shortfall say how */
    COVER_UNLISTED, /* the account has no part in the allocation */
    COVER_NO_AWARD, /* none of an account's awards holds the start */
    COVER_UNKNOWN,  /* the ledger has not been read */
    COVER_UNPLACED, /* the account is so new that its place in Slurm's tree has not been read */
};

/* Whose figure it is. */
struct figure_holder {
    const char *account;
    const char *member;  /* NULL for the whole account's */
    const char *charged; /* the job's own account, which may be under that one */
};

struct shortfall {
    enum cover cover;
    struct figure_holder holder;
    time_t start;
    int unit;
    double needed; /* in the balance's period */
    struct balance balance;
    bool later;   /* that period is after the one in which the jobs start */
    bool through; /* the jobs do not run in it, but take what it would get, or leave it a debt */
};

/* Whether jobs that start together at `start` can be paid for. Under `demote`, anything that is
 * left at the start is enough. */
struct shortfall allocation_shortfall(const struct context *context,
                                      const struct allocation *allocation,
                                      const struct spending *jobs, size_t count, time_t start);

/* Whether a run with those facts counts against the holder's figure in that unit. */
bool figure_holder_pays(const struct allocation *allocation, const struct figure_holder *holder,
                        int unit, const struct job_facts *facts);

/* What jobs that start at `start` can take of the holder's figure in one of its periods. */
struct amounts figure_holder_cost(const struct allocation *allocation,
                                  const struct figure_holder *holder, const struct spending *jobs,
                                  size_t count, time_t start, struct period period);

/* Whether the policy has yet to hear where the account is in Slurm's tree, and that may matter. */
bool account_is_unplaced(const struct policy *policy, const struct allocation *allocation,
                         const char *account);

/* The minutes that an account must be able to pay for, if the job is to start: its --time-min,
 * to which its limit can be cut. 0 if it needs its whole limit. */
int64_t job_least_time(const struct job *job, const struct job_facts *facts);

/* shortfall_text.c */

/* To begin a sentence with: "physics", "science, which physics is under,", or "alice, as a member
 * of physics,". `noun`, such as "account ", goes before the first two. */
char *figure_holder_name(const struct figure_holder *holder, const char *noun);

/* "its", or for a member "their". */
const char *figure_holder_pronoun(const struct figure_holder *holder);

/* "until 2027-02-01", or for a later period, "from 2027-02-01 to 2027-03-01". */
char *shortfall_span(const struct shortfall *shortfall, const struct allocation *allocation);

/* For COVER_NO_AWARD: "no award for 2027-01-15 (its next runs from 2027-01-21 to 2028-01-19)". */
char *shortfall_awards(const struct shortfall *shortfall, const struct allocation *allocation);

/* Adds a fault under the allocation's name. Its own message, if it has one, replaces `advice`. A
 * fault with no `subject` is a want of hours. */
void allocation_add_fault(const struct allocation *allocation, enum field subject, double excess,
                          const char *text, const char *advice, struct verdict *verdict);

#endif
