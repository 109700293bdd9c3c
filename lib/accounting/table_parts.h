/* The insides of a usage table; private to the files that make, fill and load one. */
#ifndef LIB_ACCOUNTING_TABLE_PARTS_H
#define LIB_ACCOUNTING_TABLE_PARTS_H

#include "lib/accounting/usage_table.h"

struct account_entry {
    /* Of struct account_usage. Calendar periods are added as they are needed. Awards are all there
     * from the start, the earliest first. */
    GArray *periods;
    int64_t commitments; /* how many runs have committed something */
};

/* An account at the start of a table that has carry-over. */
struct opening {
    struct amounts figures; /* for the table's first period */
    time_t recorded_for;    /* the start of the last period for which the ledger has those */
    struct carry carry;     /* last, as it is stored short */
};

struct usage_table {
    struct policy *policy;               /* keeps the allocation alive */
    const struct allocation *allocation; /* or NULL */
    const struct selector *selector;
    struct cycle cycle;
    GArray *periods; /* of struct period; working one out takes far longer than finding it here */
    /* The index of the period that it was made for. With carry-over the one before is kept too, as
     * a run's last seconds in it may not have reached the ledger. */
    guint present;
    bool keeps_all_periods, keeps_charges;
    bool only_accounts; /* it leaves out what each user has used */
    time_t earliest_charge;
    GHashTable *accounts; /* name -> struct account_entry */
    GHashTable *users;    /* name -> GArray of struct user_usage */
    GHashTable *charged;  /* user -> the set of accounts that they have charged */
    GHashTable *openings; /* name -> struct opening; NULL unless it was loaded with carry-over */
    GHashTable *recorded; /* the start of a past period -> the figures of ANY_ACCOUNT; or NULL */
};

struct user_usage {
    time_t period_start;
    struct usage seconds;
};

static inline struct period table_period(const struct usage_table *table, guint index)
{
    return g_array_index(table->periods, struct period, index);
}

static inline bool table_has_awards(const struct usage_table *table)
{
    return table->cycle.kind == PERIOD_AWARD;
}

/* usage_table.c. The first makes a table with `only_accounts`. */
struct usage_table *table_of_one_period(const struct usage_table *model, struct period period);
struct account_entry *table_open_account(struct usage_table *table, const char *account);
struct account_usage *entry_open_period(struct account_entry *entry, struct period period);
struct usage *table_open_user(struct usage_table *table, const char *user, struct period period);

/* The index of the first of the account's awards that ends after `at`, or else their number. */
guint entry_award_from(const struct account_entry *entry, time_t at);

/* table_charge.c: adds a total from the ledger, as used in the second at `since`. */
void table_add_total(struct usage_table *table, const struct ledger_total *total, time_t start,
                     time_t since);

/* table_load.c: adds the ledger's totals for one of the table's calendar periods. */
bool table_load_period(struct usage_table *table, struct ledger *ledger, struct period period,
                       GError **error);

/* The calendar period that a recorded figure is for; false if periods were others then. */
bool table_period_of_figure(const struct usage_table *table, struct period recorded,
                            struct period *period);

/* table_opening.c: works out the openings from all periods before the table's. */
bool table_load_openings(struct usage_table *table, struct ledger *ledger,
                         const struct grants *grants, GError **error);

#endif
