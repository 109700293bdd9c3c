/* The words that refusals and reasons to wait share, for a job that cannot be paid for. */
#include <string.h>

#include "lib/accounting/shortfall.h"
#include "lib/util/text.h"

char *figure_holder_name(const struct figure_holder *holder, const char *noun)
{
    if (holder->member)
        return g_strdup_printf("%s, as a member of %s,", holder->member, holder->account);
    if (strcmp(holder->account, holder->charged) != 0)
        return g_strdup_printf("%s%s, which %s is under,", noun, holder->account, holder->charged);
    return g_strconcat(noun, holder->account, NULL);
}

const char *figure_holder_pronoun(const struct figure_holder *holder)
{
    if (holder->member)
        return "their";
    return "its";
}

char *shortfall_span(const struct shortfall *shortfall, const struct allocation *allocation)
{
    GTimeZone *zone = allocation->zone;
    struct period period = shortfall->balance.period;
    g_autofree char *end = NULL;
    /* An award is known by its last day. */
    if (allocation->cycle.kind == PERIOD_AWARD)
        end = g_strconcat("the end of ", show_date(zone, period.end - 1).text, NULL);
    else
        end = g_strdup(show_date(zone, period.end).text);
    if (shortfall->later)
        return g_strdup_printf("from %s to %s", show_date(zone, period.start).text, end);
    return g_strdup_printf("until %s", end);
}

static void append_award(GString *text, const char *words, const struct award *award,
                         GTimeZone *zone)
{
    g_autofree char *dates =
        g_strdup_printf("%s from %s to %s", words, show_date(zone, award->period.start).text,
                        show_date(zone, award->period.end - 1).text);
    append_separated(text, ", and ", dates);
}

char *shortfall_awards(const struct shortfall *shortfall, const struct allocation *allocation)
{
    const struct budget *budget = allocation_budget(allocation, shortfall->holder.account);
    const struct award *next = budget_award_from(budget, shortfall->start);
    guint ended = budget->awards->len;
    if (next)
        ended = (guint)(next - &g_array_index(budget->awards, struct award, 0));
    g_autoptr(GString) others = g_string_new(NULL);
    if (ended > 0)
        append_award(others, "its last ran",
                     &g_array_index(budget->awards, struct award, ended - 1), allocation->zone);
    if (next)
        append_award(others, "its next runs", next, allocation->zone);
    if (!others->len)
        return g_strdup("no award");
    return g_strdup_printf("no award for %s (%s)",
                           show_date(allocation->zone, shortfall->start).text, others->str);
}

void allocation_add_fault(const struct allocation *allocation, enum field subject, double excess,
                          const char *text, const char *advice, struct verdict *verdict)
{
    if (allocation->message)
        advice = allocation->message;
    struct finding *fault = verdict_add(verdict, FINDING_FAULT, allocation->name, allocation->audit,
                                        "%s %s", text, advice);
    fault->subject = subject;
    fault->excess = excess;
    fault->over_limit = subject == FIELD_COUNT;
}
