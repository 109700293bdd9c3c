/* myusage: the hours that the caller's accounts have used, and what is left of them. */
#include <math.h>
#include <string.h>

#include "lib/query/statement.h"
#include "lib/util/text.h"
#include "tools/common/ask.h"
#include "tools/common/command.h"
#include "tools/myusage/caps.h"
#include "tools/myusage/figures.h"
#include "tools/myusage/tables.h"

#define RULER "=================================================="

static const struct command command = {
    .name = "myusage",
    .summary = "Shows the hours that your accounts have used, and what is left of them.",
    .example = "myusage --jobs\nmyusage --account physics --period 2027-01 --json",
    .failure = "the controller did not answer, or refused",
};

/* Whether the account has no allocation, and some or all of its jobs need one. */
static bool lacks_allocation(const json_t *balance)
{
    return !text_at(balance, "allocation") &&
           json_array_size(json_object_get(balance, "refused_by"));
}

static bool is_award(const json_t *balance)
{
    return !g_strcmp0(text_at(balance, "period"), "award");
}

/* Whether another balance of the answer is that of a parent, which binds this one's account. */
static bool is_bound_above(const json_t *answer, const json_t *balance)
{
    const json_t *balances = json_object_get(answer, "balances");
    for (size_t i = 0; i < json_array_size(balances); i++) {
        const json_t *binds = json_object_get(json_array_get(balances, i), "binds");
        for (size_t j = 0; j < json_array_size(binds); j++)
            if (json_equal(json_array_get(binds, j), json_object_get(balance, "account")))
                return true;
    }
    return false;
}

static void print_used(const json_t *balance, int unit, bool bound_above)
{
    double used = figure(balance, unit, "used");
    double granted = figure(balance, unit, "granted");
    g_autofree char *rest = NULL;
    if (lacks_allocation(balance))
        rest = g_strdup("(no allocation)");
    else if (isinf(granted))
        rest = g_strdup(bound_above ? "(no limit of its own)" : "(no limit)");
    else if (granted > 0)
        rest = g_strdup_printf("of %s (%s%%)", show_hours(granted).text,
                               show_hours(100 * used / granted).text);
    else
        rest = g_strdup_printf("of %s", show_hours(granted).text);
    print_line("  %s Used:  %s%s %s", name_of(unit), show_hours(used).text, suffix_of(unit), rest);
}

static void print_carried(const json_t *balance, int unit)
{
    double carried = figure(balance, unit, "carried");
    if (isfinite(carried) && carried > 0)
        print_line("  %s Carried:    %s%s, left from earlier and counted above", name_of(unit),
                   show_hours(carried).text, suffix_of(unit));
    else if (carried < 0)
        print_line("  %s Repaying:   %s%s, borrowed earlier and taken off above", name_of(unit),
                   show_hours(-carried).text, suffix_of(unit));
}

static void print_outlook(const json_t *balance, int unit)
{
    const char *label = name_of(unit);
    double granted = figure(balance, unit, "granted");
    if (isinf(granted) || lacks_allocation(balance))
        return;
    print_line("  %s Committed:  %s%s, which running jobs may still use", label,
               show_hours(figure(balance, unit, "committed")).text, suffix_of(unit));
    double available = figure(balance, unit, "available");
    print_line("  %s Available:  %s%s", label, show_hours(available).text, suffix_of(unit));
    double borrowable = fmin(figure(balance, unit, "borrowable"), available);
    if (isfinite(figure(balance, unit, "borrowable")) && borrowable > 0)
        print_line("  %s May borrow: %s%s of that, which the next %s repays", label,
                   show_hours(borrowable).text, suffix_of(unit), text_at(balance, "period"));
    const char *runs_out = text_at(figures_of(balance, unit), "runs_out");
    if (figure(balance, unit, "used") >= granted)
        print_line("  %s Runs out:   used up", label);
    else if (balance_waiting_jobs(balance) && !runs_out)
        print_line("  %s Runs out:   hours are short already, as jobs wait for them", label);
    else if (runs_out)
        print_line("  %s Runs out:   %s, at the present rate", label, show_minute(runs_out).text);
    else
        print_line("  %s Runs out:   not before the %s, at the present rate", label,
                   is_award(balance) ? "award ends" : "reset");
}

static void print_own_limit(const json_t *balance)
{
    const json_t *member = json_object_get(balance, "member");
    for (int unit = 0; unit < units.count; unit++) {
        double limit = figure(member, unit, "granted");
        if (isinf(limit))
            continue;
        double available =
            fmin(figure(member, unit, "available"), figure(balance, unit, "available"));
        print_line("  Your limit:     %s %s: %s used, %s committed, %s available to you",
                   show_hours(limit).text, units.of[unit].label,
                   show_hours(figure(member, unit, "used")).text,
                   show_hours(figure(member, unit, "committed")).text, show_hours(available).text);
    }
}

/* Says which of the caller's accounts are under this one, and which of its figures bind them. */
static void print_binding(const json_t *balance)
{
    const json_t *binds = json_object_get(balance, "binds");
    g_autoptr(GString) accounts = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(binds); i++)
        append_separated(accounts, ", ", or_empty(json_string_value(json_array_get(binds, i))));
    g_autoptr(GString) labels = g_string_new(NULL);
    for (int unit = 0; unit < units.count; unit++)
        if (flag_at(figures_of(balance, unit), "binding"))
            append_separated(labels, " and ", units.of[unit].label);
    if (labels->len)
        print_line("  Parent of:      %s, whose jobs must also fit these %s", accounts->str,
                   labels->str);
    else if (accounts->len)
        print_line("  Parent of:      %s", accounts->str);
}

static void print_priority(const json_t *balance)
{
    json_t *factors = json_object_get(balance, "priority");
    g_autoptr(GString) list = g_string_new(NULL);
    for (void *at = json_object_iter(factors); at; at = json_object_iter_next(factors, at)) {
        append_separated(list, ", ", json_object_iter_key(at));
        g_string_append_printf(list, " %.2f", json_number_value(json_object_iter_value(at)));
    }
    if (list->len)
        print_line("  Priority:       %s (from 0 to 1; it falls with use)", list->str);
}

static void print_award(const json_t *balance)
{
    const char *state = or_empty(text_at(balance, "state"));
    const char *remark = "";
    if (!strcmp(state, "past"))
        remark = "; it has ended, and no job can start on it";
    else if (!strcmp(state, "future"))
        remark = "; it has not begun, and no job can start on it yet";
    print_line("  Award:          %.10s to %s%s", text_at(balance, "start"),
               text_at(balance, "last_day"), remark);
    const json_t *next = json_object_get(balance, "next_award");
    if (json_is_object(next))
        print_line("  Next award:     %s to %s", text_at(next, "first_day"),
                   text_at(next, "last_day"));
}

static void print_balance(const json_t *answer, const json_t *balance)
{
    const char *end = text_at(balance, "end");
    print_line("Usage for Account %s on the %s cluster for start=%.19s end=%.19s",
               text_at(balance, "account"), text_at(answer, "cluster"), text_at(balance, "start"),
               end);
    puts(RULER);
    for (int unit = 0; unit < units.count; unit++)
        if (is_shown(balance, unit))
            print_used(balance, unit, is_bound_above(answer, balance));
    puts(RULER);
    /* A parent comes with only the caller's own line, and an empty table would say that nobody has
     * used it. */
    if (json_array_size(json_object_get(balance, "users")) ||
        !json_array_size(json_object_get(balance, "binds"))) {
        print_users(balance);
        puts(RULER);
    }
    if (text_at(balance, "allocation"))
        print_line("  Allocation:     %s%s", text_at(balance, "allocation"),
                   flag_at(balance, "enforced") ? "" : " (not enforced yet)");
    if (is_award(balance))
        print_award(balance);
    print_binding(balance);
    for (int unit = 0; unit < units.count; unit++)
        print_carried(balance, unit);
    if (json_is_false(json_object_get(balance, "recorded")))
        puts("  Granted:        as in today's policy, since the ledger has no figure from then");
    if (g_strcmp0(text_at(answer, "time"), end) >= 0)
        return;
    const json_t *refusers = json_object_get(balance, "refused_by");
    for (size_t i = 0; i < json_array_size(refusers); i++)
        print_line("  Refused:        any job under the allocation %s, which this account lacks",
                   json_string_value(json_array_get(refusers, i)));
    if (is_award(balance) && g_strcmp0(text_at(balance, "state"), "current") != 0)
        return;
    for (int unit = 0; unit < units.count; unit++)
        if (is_shown(balance, unit))
            print_outlook(balance, unit);
    print_own_limit(balance);
    print_priority(balance);
    print_waiting_jobs(balance);
    if (!is_award(balance))
        printf("  Resets:         %s\n", show_minute(end).text);
}

static void print_answer(const json_t *answer)
{
    units = units_from_answer(answer);
    const json_t *balances = json_object_get(answer, "balances");
    if (!json_array_size(balances))
        print_line("%s is in no account on the %s cluster. Ask an admin to add you to one.",
                   text_at(answer, "user"), text_at(answer, "cluster"));
    for (size_t i = 0; i < json_array_size(balances); i++) {
        if (i)
            putchar('\n');
        print_balance(answer, json_array_get(balances, i));
    }
    json_int_t left_out =
        json_integer_value(json_object_get(json_object_get(answer, "left_out"), "accounts"));
    if (left_out)
        printf("\nYou manage %" JSON_INTEGER_FORMAT " more account%s. Name one with --account.\n",
               left_out, plural((double)left_out));
    print_caps(json_object_get(answer, "caps"));
    print_jobs(answer);
}

int main(int argc, char **argv)
{
    g_autofree char *account = NULL;
    g_autofree char *period = NULL;
    gboolean jobs = FALSE;
    gboolean json = FALSE;
    const GOptionEntry options[] = {
        {"account", 'A', 0, G_OPTION_ARG_STRING, &account, "Show this account, not your own",
         "ACCOUNT"},
        {"period", 0, 0, G_OPTION_ARG_STRING, &period, "Show a month, quarter, year or day",
         "2027-01|2027-Q1|2027"},
        {"jobs", 0, 0, G_OPTION_ARG_NONE, &jobs, "Also list the recent jobs of you and your group",
         NULL},
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print JSON", NULL},
        {0},
    };
    command_start(command.name);
    command_parse(&command, options, argc, argv);
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
    if (period && !parse_period(zone, period, &(struct period){0}))
        return fail_usage("'%s' is not a period. Write a month as 2027-01, a quarter as 2027-Q1, "
                          "a year as 2027, or a day as 2027-01-15",
                          period);

    g_autoptr(json_t) answer = ask_controller(
        (struct query){.topic = TOPIC_USAGE, .account = account, .period = period, .jobs = jobs});
    if (!answer)
        return EXIT_FAILURE;
    if (json)
        print_json(answer);
    else
        print_answer(answer);
    return EXIT_SUCCESS;
}
