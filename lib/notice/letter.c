/* Writes the mail for a notice. Some mail programs pass on only the subject, so that says all that
 * matters. */
#include "lib/notice/letter.h"

#include <math.h>
#include <string.h>

#include "lib/util/text.h"

#define DAY_SECONDS (24 * 3600.0)

static char *recipients_of(const struct account *account, const char *domain)
{
    g_auto(GStrv) names =
        account->email ? g_strsplit(account->email, ",", -1) : g_strdupv(account->managers);
    GString *list = g_string_new(NULL);
    for (GStrv name = names; *name; name++) {
        if (!can_be_mailed(*name))
            continue;
        append_separated(list, ",", *name);
        if (domain && *domain && !strchr(*name, '@'))
            g_string_append_printf(list, "@%s", domain);
    }
    return g_string_free(list, FALSE);
}

static char *subject_of(const struct notice *notice, const char *cluster)
{
    const struct allocation *allocation = notice->allocation;
    const struct balance *balance = &notice->balance;
    if (!notice->days_left)
        return g_strdup_printf("Account %s on %s has reached %s%% of its %s: %s of %s used [%s]",
                               notice->account->name, cluster, show_number(100 * notice->used).text,
                               allocation->units->of[notice->unit].label,
                               show_hours(balance->used.of[notice->unit]).text,
                               show_hours(balance->granted.of[notice->unit]).text,
                               allocation->name);
    double days = ceil((double)(balance->period.end - notice->at) / DAY_SECONDS);
    return g_strdup_printf(
        "Account %s on %s has %.0f day%s left: its %s ends on %s [%s]", notice->account->name,
        cluster, days, plural(days), period_kind_name(allocation->cycle.kind),
        show_date(allocation->zone, balance->period.end - 1).text, allocation->name);
}

static void add_figures(GPtrArray *lines, const struct notice *notice)
{
    const struct units *units = notice->allocation->units;
    const struct balance *balance = &notice->balance;
    for (int unit = 0; unit < units->count; unit++) {
        if (isinf(balance->granted.of[unit]))
            continue;
        add_line(lines, "  %s: %s granted, %s used, %s committed to running jobs, %s available",
                 units->of[unit].label, show_hours(balance->granted.of[unit]).text,
                 show_hours(balance->used.of[unit]).text,
                 show_hours(balance->committed.of[unit]).text,
                 show_hours(balance->available.of[unit]).text);
    }
}

static void add_what_follows(GPtrArray *lines, const struct notice *notice)
{
    const struct allocation *allocation = notice->allocation;
    time_t end = notice->balance.period.end;
    if (allocation->cycle.kind != PERIOD_AWARD) {
        add_line(lines, "The next %s begins on %s.", period_kind_name(allocation->cycle.kind),
                 show_date(allocation->zone, end).text);
        return;
    }
    const struct award *next =
        budget_award_from(allocation_budget(allocation, notice->account->name), end);
    if (next)
        add_line(lines, "The next award runs from %s to %s.",
                 show_date(allocation->zone, next->period.start).text,
                 show_date(allocation->zone, next->period.end - 1).text);
    else
        add_line(lines, "No award follows this one, so no job can start after its last day.");
}

/* A mail program may take a line that begins with ~ for a command, so each begins with our words or
 * with spaces. */
static char *body_of(const struct notice *notice, const struct policy *policy, const char *subject)
{
    const struct allocation *allocation = notice->allocation;
    struct period period = notice->balance.period;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    add_line(lines, "%s", subject);
    add_line(lines, "%s", "");
    add_line(lines, "For the %s from %s to %s, it has:", period_kind_name(allocation->cycle.kind),
             show_date(allocation->zone, period.start).text,
             show_date(allocation->zone, period.end - 1).text);
    add_figures(lines, notice);
    add_what_follows(lines, notice);
    add_line(lines, "%s", "");
    add_line(lines, "To see who has used what, run myusage --jobs on a login node.");
    if (policy->help)
        add_line(lines, "See %s", policy->help);
    add_line(lines, "%s", "");
    g_ptr_array_add(lines, NULL);
    return g_strjoinv("\n", (GStrv)lines->pdata);
}

static GStrv environment_of(const struct notice *notice, const char *cluster)
{
    GPtrArray *lines = g_ptr_array_new();
    add_line(lines, "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin");
    add_line(lines, "LANG=C.UTF-8");
    add_line(lines, "SLURM_CLUSTER_NAME=%s", cluster);
    add_line(lines, "SITEPOLICY_NOTICE=%s", notice_threshold(notice).text);
    add_line(lines, "SITEPOLICY_ALLOCATION=%s", notice->allocation->name);
    add_line(lines, "SITEPOLICY_ACCOUNT=%s", notice->account->name);
    g_ptr_array_add(lines, NULL);
    return (GStrv)g_ptr_array_free(lines, FALSE);
}

struct letter letter_write(const struct notice *notice, const struct policy *policy,
                           const char *cluster, const char *domain)
{
    g_autofree char *to = recipients_of(notice->account, domain);
    g_autofree char *subject = subject_of(notice, cluster);
    return (struct letter){printable(to), printable(subject), body_of(notice, policy, subject),
                           environment_of(notice, cluster)};
}

void letter_clear(struct letter *letter)
{
    g_free(letter->to);
    g_free(letter->subject);
    g_free(letter->body);
    g_strfreev(letter->environment);
}
