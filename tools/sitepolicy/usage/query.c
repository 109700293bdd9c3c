/* Which accounts a report is about, and its title. */
#include "tools/sitepolicy/usage/query.h"

#include <string.h>

#include "lib/util/text.h"
#include "tools/sitepolicy/correct/job_names.h"

const char *query_parent_of(const struct report_query *query, const char *account)
{
    const struct account *entry = policy_account(query->policy, account);
    if (!entry || !entry->parent)
        return NULL;
    return entry->parent->name;
}

bool query_has_account(const struct report_query *query, const char *account)
{
    if (query->account && strcmp(query->account, account) != 0)
        return false;
    while (query->under && account && strcmp(query->under, account) != 0)
        account = query_parent_of(query, account);
    return account != NULL;
}

static bool is_midnight(GTimeZone *zone, time_t at)
{
    return strcmp(show_date(zone, at).text, show_date(zone, at - 1).text) != 0;
}

char *query_title(const struct report_query *query)
{
    GTimeZone *zone = query->policy->zone;
    g_autoptr(GString) title = g_string_new("Usage");
    if (query->user)
        g_string_append_printf(title, " by %s", query->user);
    if (query->account)
        g_string_append_printf(title, " of %s", query->account);
    else if (query->under)
        g_string_append_printf(title, " of %s and its sub-accounts", query->under);
    if (query->jobs) {
        g_autofree char *names = job_names_text(query->jobs);
        g_string_append_printf(title, " for job%s %s", plural(query->jobs->len), names);
    }
    if (query->allocation)
        g_string_append_printf(title, " under '%s'", query->allocation->name);
    if (query->cluster)
        g_string_append_printf(title, " on %s", query->cluster);
    struct period span = query->span;
    /* Whole days are shown as dates, up to and including the last. */
    if (is_midnight(zone, span.start) && is_midnight(zone, span.end))
        g_string_append_printf(title, ", %s to %s", show_date(zone, span.start).text,
                               show_date(zone, span.end - 1).text);
    else
        g_string_append_printf(title, ", %s to %s", show_instant(zone, span.start).text,
                               show_instant(zone, span.end).text);
    return printable(title->str);
}
