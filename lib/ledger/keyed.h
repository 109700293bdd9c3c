/* Amounts as the file has them; private to this folder. The built-in units have a column each. A
 * site's units are a JSON object by key, so that a policy may add, drop and reorder them. */
#ifndef LIB_LEDGER_KEYED_H
#define LIB_LEDGER_KEYED_H

#include "lib/ledger/database.h"

#define KEYED_MAX (4 * UNITS_MAX) /* all the units that one run or correction has ever had */

/* It also holds the units that the policy no longer has, so a correction does not lose them. */
struct keyed {
    double core, gpu;
    int count;
    const char *keys[KEYED_MAX]; /* interned */
    double of[KEYED_MAX];
};

/* An amount that is not finite becomes 0. SQLite has no NaN, and one refused entry would hold up
 * its whole batch for ever. */
struct keyed keyed_from(const struct amounts *amounts, const struct units *units);

/* In the rows of the handle's units. */
struct amounts keyed_amounts(struct ledger *ledger, const struct keyed *keyed);

/* The same, of amounts that are in seconds. */
struct amounts keyed_hours(struct ledger *ledger, const struct keyed *seconds);

/* Adds `keyed`, so many times, to `sum`. What cancels out but for rounding becomes 0. */
void keyed_add(struct ledger *ledger, struct keyed *sum, const struct keyed *keyed, double times);
bool keyed_is_zero(const struct keyed *keyed);

/* The JSON of the site's units that are not 0, or NULL if there are none. */
char *keyed_json(const struct keyed *keyed);

/* Adds the site's units in `json`, which may be "". */
void keyed_parse(struct ledger *ledger, const char *json, struct keyed *keyed);

/* Both read three columns: the two built-in units, and the JSON. */
struct keyed db_keyed(struct ledger *ledger, sqlite3_stmt *row, int column);
struct amounts db_amounts(struct ledger *ledger, sqlite3_stmt *row, int column);

#endif
