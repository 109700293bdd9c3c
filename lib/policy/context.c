/* The usage of a cluster on which nothing has happened yet. */
#include "lib/policy/context.h"

static struct holding no_holding(const void *user_data G_GNUC_UNUSED,
                                 const char *user G_GNUC_UNUSED)
{
    return (struct holding){0};
}

static struct usage no_usage(const void *user_data G_GNUC_UNUSED, const char *user G_GNUC_UNUSED,
                             time_t at G_GNUC_UNUSED)
{
    return (struct usage){0};
}

static bool no_account_totals(const void *user_data G_GNUC_UNUSED,
                              const struct allocation *allocation, const char *account,
                              const char *member G_GNUC_UNUSED, time_t at,
                              struct account_totals *account_totals)
{
    *account_totals = (struct account_totals){0};
    return allocation_period(allocation, account, at, &account_totals->period);
}

const struct usage_source no_usage_source = {
    .holding = no_holding, .usage = no_usage, .account_totals = no_account_totals};
