/* What the parts of the policy's parser share, with each other and with that of test cases. Each
 * part fills in what it can of the policy, and leaves it fit to be freed whatever mistakes it
 * finds. */
#ifndef LIB_POLICY_PARSE_H
#define LIB_POLICY_PARSE_H

#include "lib/policy/document.h"
#include "lib/policy/policy.h"

#define GPU_NAMES_MAX 1024
#define COUNT_MAX INT64_C(1000000000)

/* A policy with empty lists, for the parser to fill in. */
struct policy *policy_create(void);

/* Indexes the accounts (struct account) by their members. */
struct account_index *account_index_create(const GPtrArray *accounts);
void account_index_destroy(struct account_index *account_index);

/* Fills `names` with those of the fields that have `use`. */
void field_names(enum field_use use, const char *names[FIELD_COUNT + 1]);

/* A time, a size or a count, as the field's type has it. `lower` is for a lower bound. */
int64_t parse_amount(struct place place, enum field field, bool lower, int64_t fallback);

/* The value of any field that is not text. */
int64_t parse_figure(struct place place, enum field field);

/* A list of globs. Each name or alias of a GPU type brings the type's other names with it. */
GStrv parse_globs(struct place place, enum field field, const struct policy *policy);

/* Reads the `when` and `unless` of `object`. */
void parse_selector(const struct place *object, const struct policy *policy,
                    struct selector *selector);

/* Reads the `name` of an item of a list, which no earlier item may have. */
char *parse_name(const struct place *item);

/* Reads the `mode` of `object`: whether it, or the whole policy, is an audit. */
bool parse_audit(const struct place *object, const struct policy *policy);

/* Reads the `order` of `object`: whether it is by priority. */
bool parse_order(const struct place *object);

/* Reads the `period` of `object`. */
enum period_kind parse_period_kind(const struct place *object);

/* The key of `entry` in lower case, or NULL if it is no name or `taken` has it. */
char *parse_account_name(struct place entry, GHashTable *taken);

/* Reads an entry of an allocation's `accounts`, and takes `account`; or for NULL, its `default`. */
struct budget *parse_budget(struct place place, const struct allocation *allocation, char *account);

/* Reads a text such as "25%" as a fraction. NAN after a mistake. */
double parse_percent(struct place place, double most);

/* Comes before anything that has a condition. `slurm_tree` is NULL if it is not known. */
void parse_accounts(const struct place *top, const json_t *slurm_tree, struct policy *policy);

/* Adds an account that has nothing yet, and takes its name. */
struct account *policy_add_account(struct policy *policy, char *name);

/* Links each account to the parent that it states. It leaves no loop, even after a mistake. */
void parse_parents(const struct place *accounts, struct policy *policy);

/* Replaces the policy's own tree and members with Slurm's. Warnings name `file`. */
void policy_take_slurms_tree(struct policy *policy, const json_t *tree, const char *file);

/* Fills in each account's `digest_below`, once the tree is complete. */
void policy_digest_tree(struct policy *policy);

/* A number that changes when the accounts under those that match `globs` do. */
uint64_t policy_digest_under(const struct policy *policy, GStrv globs);

void parse_units(const struct place *top, struct policy *policy);
void parse_rules(struct place list, struct policy *policy);
void parse_caps(struct place list, struct policy *policy);
void parse_allocations(struct place list, struct policy *policy);
void parse_rates(struct place list, struct policy *policy);
void parse_zone(struct place place, struct policy *policy);

#endif
