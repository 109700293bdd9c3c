/* A plain recount of balances, hour by hour, from a list of runs. It shares no code with the
 * library. Times are hours since the start of 2027. */
#ifndef TEST_UNIT_RECOUNT_H
#define TEST_UNIT_RECOUNT_H

#include <stdbool.h>

#define MONTHS 8
#define AWARDS 4
#define RUNS_MAX 200
#define MINIMUM_HOURS 30

/* Physics and biology are under science, which is under the centre, as art is. */
enum account_number {
    CENTRE,
    SCIENCE,
    PHYSICS,
    BIOLOGY,
    ART,
    ACCOUNTS,
};

/* A month or an award of one account. */
struct known_period {
    int start, end;
    double figure, grants;
};

/* A run; or with no hours, a charge of `extra`. */
struct known_run {
    int account, user;
    int start, hours, limit;
    bool running;
    double price, extra;
    double refunded; /* a fraction */
};

struct known {
    struct known_period months[ACCOUNTS][MONTHS], awards[ACCOUNTS][AWARDS];
    int carry_over;
    double borrow;
    struct known_run runs[RUNS_MAX];
    int count;
};

struct recounted {
    double used, committed;
};

#define EVERY_USER (-1)

struct recounted recount_month(const struct known *known, int account, int user, int month);
struct recounted recount_award(const struct known *known, int account, int user, int award);

/* What the account brings into that month. */
double recount_carried(const struct known *known, int account, int month);

/* Whether the account, and each above it, has an award that holds that hour. */
bool has_awards_at(const struct known *known, int account, int hour);

#endif
