/* Looks usage up in a meter, for the decisions that take a struct usage_source. */
#include "lib/accounting/meter.h"

static const struct usage_totals *totals_of(const void *meter)
{
    return ((const struct meter *)meter)->totals;
}

static struct holding meter_holding(const void *meter, const char *user)
{
    return holdings_of_user(((const struct meter *)meter)->holdings, user);
}

static struct usage meter_usage(const void *meter, const char *user, time_t at)
{
    struct usage usage = {0};
    if (totals_of(meter)->overall)
        usage_table_of_user(totals_of(meter)->overall, user, at, &usage);
    return usage;
}

static struct amounts meter_account_usage(const void *meter, const char *account, time_t at)
{
    struct account_totals totals = {0};
    if (totals_of(meter)->overall)
        usage_table_of_account(totals_of(meter)->overall, account, NULL, at, &totals);
    return totals.used;
}

static bool meter_account_totals(const void *meter, const struct allocation *allocation,
                                 const char *account, const char *member, time_t at,
                                 struct account_totals *account_totals)
{
    const struct usage_totals *totals = totals_of(meter);
    return account_totals_in(usage_totals_table(totals, allocation), totals->grants, allocation,
                             account, member, at, account_totals);
}

static time_t meter_opening(const void *meter, const struct allocation *allocation,
                            const char *account, time_t at, const struct carry **carry)
{
    const struct usage_table *table = usage_totals_table(totals_of(meter), allocation);
    if (!table)
        return at;
    return usage_table_opening(table, account, at, carry);
}

struct usage_source meter_usage_source(const struct meter *meter)
{
    return (struct usage_source){.holding = meter_holding,
                                 .usage = meter_usage,
                                 .account_totals = meter_account_totals,
                                 .opening = meter_opening,
                                 .account_usage = meter_account_usage,
                                 .user_data = meter};
}
