/* Finds the thresholds that an account has reached. */
#include "lib/notice/notice.h"

#define DAY_SECONDS (24 * 3600L)

/* -1 if none has. */
static int first_unit_at(const struct allocation *allocation, const struct balance *balance,
                         double share)
{
    for (int unit = 0; unit < allocation->units->count; unit++) {
        double used = balance->used.of[unit];
        if (used > 0 && !balance_has_none(balance, unit) &&
            used >= share * balance->granted.of[unit] - TOLERANCE_HOURS)
            return unit;
    }
    return -1;
}

void notices_find(const struct context *context, const struct allocation *allocation,
                  const struct account *account, GArray *notices)
{
    struct notice notice = {.allocation = allocation, .account = account, .at = context->now};
    struct payer payer = {account->name, allocation_budget(allocation, account->name)};
    if (allocation->audit || !payer.budget ||
        !payer_balance(context->usage_source, allocation, &payer, context->now, &notice.balance))
        return;
    const struct notify *notify = &allocation->notify;
    for (guint i = 0; i < notify->used->len; i++) {
        notice.used = g_array_index(notify->used, double, i);
        notice.unit = first_unit_at(allocation, &notice.balance, notice.used);
        if (notice.unit >= 0)
            g_array_append_val(notices, notice);
    }
    notice.used = 0;
    for (guint i = 0; i < notify->days_left->len; i++) {
        notice.days_left = g_array_index(notify->days_left, int, i);
        if (notice.balance.period.end - context->now <= notice.days_left * DAY_SECONDS) {
            g_array_append_val(notices, notice);
            return;
        }
    }
}

struct shown notice_threshold(const struct notice *notice)
{
    struct shown shown;
    if (notice->days_left)
        g_snprintf(shown.text, sizeof shown.text, "%d days before %.10s", notice->days_left,
                   show_date(notice->allocation->zone, notice->balance.period.end - 1).text);
    else
        g_snprintf(shown.text, sizeof shown.text, "used %.20s%%",
                   show_number(100 * notice->used).text);
    return shown;
}
