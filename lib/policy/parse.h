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

void parse_rules(struct place list, struct policy *policy);
void parse_caps(struct place list, struct policy *policy);
void parse_allocations(struct place list, struct policy *policy);
void parse_rates(struct place list, struct policy *policy);
void parse_accounts(const struct place *top, struct policy *policy);
void parse_zone(struct place place, struct policy *policy);

#endif
