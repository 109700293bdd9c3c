/* The policy's `tables`. Their rows are added to its JSON before that is parsed, so that a row
 * means just what the same entry in the file would. The document keeps the cell that each added
 * value came from, and a mistake in the value is reported there. Private to lib/policy. */
#ifndef LIB_POLICY_TABLES_H
#define LIB_POLICY_TABLES_H

#include "lib/policy/sheet.h"

/* A table whose rows are being added. */
struct merge {
    struct document *document;
    json_t *root;
    const struct csv_sheet *sheet; /* NULL if the file is no table */
    GPtrArray *warnings;           /* the policy's */
};

/* Adds the tables that `top` names. The list that it returns holds their cells, so it must outlive
 * the reading of the document. */
GPtrArray *tables_merge(const struct place *top, const struct sources *sources,
                        GPtrArray *warnings);

void merge_accounts(const struct merge *merge);
void merge_budgets(const struct merge *merge);

/* Reports columns that are repeated or misspelt, and returns false if there are any. Warns of the
 * others that are not among `known`. */
bool merge_check_header(const struct merge *merge, const char *const *known);

/* The object under `key`. If there is none, one is added, as coming from `cell`, which may be NULL.
 * Returns NULL if `object` is, or if the policy file has something else there. */
json_t *merge_object(const struct merge *merge, json_t *object, const char *key,
                     const struct cell *cell);

/* The same for a list. A single value that is there becomes its first item. */
json_t *merge_list(const struct merge *merge, json_t *object, const char *key,
                   const struct cell *cell);

/* Adds `value`, which it takes, under a key that `object` does not have. Another value there is a
 * mistake, and so is the same one unless it `may_repeat`. Does nothing if either is NULL. */
void merge_value(const struct merge *merge, json_t *object, const char *key, json_t *value,
                 const struct cell *cell, bool may_repeat);

/* An object that has an entry for each account, whose names ignore letter case. */
struct account_entries {
    json_t *object;
    GHashTable *keys; /* name in lower case -> its key in the object */
};

struct account_entries *account_entries_create(json_t *object);
void account_entries_destroy(void *data);

/* As merge_object, for the account that `cell` names. */
json_t *merge_account(const struct merge *merge, struct account_entries *entries,
                      const struct cell *cell);

#endif
