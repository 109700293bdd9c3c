/* The table of units: what jobs are charged in. Each policy has its own, which starts with the two
 * that are built in. Prices, balances, messages and reports all go through it, and name no unit
 * themselves. */
#ifndef LIB_POLICY_UNIT_H
#define LIB_POLICY_UNIT_H

#include "lib/policy/condition.h"

#define UNITS_MAX 8 /* with the built-in ones */

/* The first rows of every table. */
enum {
    UNIT_CORE_HOURS,
    UNIT_GPU_HOURS,
    UNITS_BUILT_IN,
};

/* An entry of a unit's `charge`. */
struct tariff {
    struct selector selector;
    struct formula *per_hour;
    int32_t minimum; /* seconds */
};

struct unit {
    const char *key;      /* in the policy, JSON, CSV and Lua: "core_hours" */
    const char *label;    /* in a sentence: "core-hours" */
    const char *heading;  /* of a column: "Core-hours" */
    const char *resource; /* the label of its metrics: "core" */
    const char *device;   /* what myusage calls the resource: "CPU"; NULL for a site's unit */
    bool every_job;       /* all jobs use some, so it is shown even where its figure is 0 */
    const char *currency; /* NULL if it has no price in money */
    double money;         /* what one of it costs in that currency */
    GPtrArray *tariffs;   /* of struct tariff; NULL for a built-in unit */
};

struct units {
    int count;
    struct unit of[UNITS_MAX];
};

extern const struct units built_in_units;

/* The unit's row, or -1 if there is none with that key. */
int unit_with_key(const struct units *units, const char *key);

/* Fills `keys` with the units' keys and a NULL. */
void unit_keys(const struct units *units, const char *keys[UNITS_MAX + 1]);

/* Whether both have the same keys in the same rows, so that amounts mean the same in both. */
bool units_alike(const struct units *a, const struct units *b);

/* An amount of each unit of one table. The rows that the table does not have mean nothing. */
struct amounts {
    double of[UNITS_MAX];
};

/* The same amount of each unit. */
struct amounts amounts_all(double amount);

/* Adds `amounts`, so many times, to `sum`. */
static inline void amounts_add(struct amounts *sum, const struct amounts *amounts, double times)
{
    for (int unit = 0; unit < UNITS_MAX; unit++)
        sum->of[unit] += amounts->of[unit] * times;
}

/* The same amounts in the rows of another table. A unit that `from` lacks gets 0. */
struct amounts amounts_convert(const struct amounts *amounts, const struct units *from,
                               const struct units *to);

/* "120.0 core-hours and 4.0 GPU-hours". A unit that is not used is left out, unless every job uses
 * it. */
char *amounts_describe(const struct units *units, const struct amounts *amounts);

/* What a job pays. `per_hour` times a number of seconds is a cost in seconds of each unit, of which
 * 3,600 make one. */
struct price {
    struct amounts per_hour;
    int32_t minimum[UNITS_MAX]; /* a shorter run pays for so many seconds */
};

struct price price_convert(const struct price *price, const struct units *from,
                           const struct units *to);

/* What a run of that length pays on top of its own seconds, to make up the minimum. It is in
 * seconds of each unit, and counts in the period in which the run started. */
struct amounts price_top_up(const struct price *price, int64_t seconds);

/* The whole cost of a run of that length, which may be INFINITY, with the minimum. */
struct amounts price_cost(const struct price *price, double seconds);

#endif
