/* sitepolicy grant: credits or debits an account's allocation for one period. */
#include <math.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/accounting/balance.h"
#include "lib/query/statement.h"
#include "lib/util/suggest.h"
#include "lib/util/text.h"
#include "tools/common/command.h"
#include "tools/sitepolicy/granted.h"
#include "tools/sitepolicy/inputs.h"
#include "tools/sitepolicy/ledger_file.h"
#include "tools/sitepolicy/subcommands.h"

#define HOURS_MAX 1e12
#define REASON_MAX 1000 /* bytes */
#define TOLERANCE 1e-7  /* hours */

static const struct command command = {
    .name = "sitepolicy grant",
    .arguments = "ACCOUNT",
    .least = 1,
    .most = 1,
    .summary = "Adds hours to an account's allocation for one period, or with a negative number "
               "takes them\naway. Run it on the controller, as root or SlurmUser.",
    .example = "sitepolicy grant physics --core-hours 5000 --reason 'Refund for the outage'\n"
               "sitepolicy grant physics --gpu-hours=-200 --period 2027-02 --reason 'Lent'",
    .failure = "nothing was granted",
};

static struct {
    char *allocation, *hours[UNIT_COUNT], *period, *reason;
    gboolean json;
} given;

/* The option that gives an amount of one unit. */
static struct {
    struct shown name, help; /* "core-hours", "Core-hours to add" */
} unit_options[UNIT_COUNT];

static const GOptionEntry other_options[] = {
    {"reason", 0, 0, G_OPTION_ARG_STRING, &given.reason, "Why; it is kept on record", "TEXT"},
    {"allocation", 0, 0, G_OPTION_ARG_STRING, &given.allocation,
     "Which allocation, if the account has several", "NAME"},
    {"period", 0, 0, G_OPTION_ARG_STRING, &given.period,
     "Which period, as 2027-01 or 2027-Q1; the present one by default", "PERIOD"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &given.json, "Print the grant as JSON", NULL},
    {0},
};

/* Returns an option for each unit, followed by the others. */
static const GOptionEntry *make_options(void)
{
    static GOptionEntry options[UNIT_COUNT + G_N_ELEMENTS(other_options)];
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        struct shown *name = &unit_options[unit].name;
        struct shown *help = &unit_options[unit].help;
        g_strlcpy(name->text, units[unit].key, sizeof name->text);
        g_strdelimit(name->text, "_", '-');
        g_snprintf(help->text, sizeof help->text, "%s to add", units[unit].heading);
        options[unit] = (GOptionEntry){name->text,         0,          0,  G_OPTION_ARG_STRING,
                                       &given.hours[unit], help->text, "N"};
    }
    memcpy(&options[UNIT_COUNT], other_options, sizeof other_options);
    return options;
}

static int check_some_hours(const struct amounts *hours)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        if (hours->of[unit] != 0)
            return EXIT_SUCCESS;
        if (names->len)
            g_string_append(names, " or ");
        g_string_append_printf(names, "--%s", unit_options[unit].name.text);
    }
    return fail_usage("say how much, with %s.", names->str);
}

static int read_options(struct ledger_grant *grant)
{
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        if (!given.hours[unit])
            continue;
        char *end;
        grant->hours.of[unit] = g_ascii_strtod(given.hours[unit], &end);
        if (end == given.hours[unit] || *end || !(fabs(grant->hours.of[unit]) <= HOURS_MAX))
            return fail_usage("'%s' is not a number of %s. Write it as 5000, 12.5 or -200, and "
                              "under 10^12.",
                              given.hours[unit], units[unit].label);
    }
    int status = check_some_hours(&grant->hours);
    if (status)
        return status;
    if (!given.reason || !*g_strstrip(given.reason))
        return fail_usage("say why, with --reason. It is kept on record.");
    if (strlen(given.reason) > REASON_MAX)
        return fail_usage("the reason is over the limit of %d bytes.", REASON_MAX);
    grant->reason = given.reason;
    return EXIT_SUCCESS;
}

/* The accounts that the policy names, NULL-terminated. */
static GPtrArray *named_accounts(const struct policy *policy)
{
    GPtrArray *names = policy_account_names(policy);
    g_ptr_array_add(names, NULL);
    return names;
}

static int fail_account(const struct policy *policy, const char *account, const char *fault)
{
    g_autoptr(GPtrArray) names = named_accounts(policy);
    const char *nearest = similar_name(account, (const char *const *)names->pdata);
    if (nearest && strcmp(nearest, account) != 0)
        return fail("the account '%s' %s. Did you mean '%s'?", account, fault, nearest);
    return fail("the account '%s' %s. Add it in the policy first.", account, fault);
}

static const struct allocation *choose_allocation(const struct policy *policy, const char *account)
{
    if (given.allocation) {
        const struct allocation *named = allocation_named(policy, given.allocation);
        if (!named || allocation_figures(named, account))
            return named;
        fail_account(policy, account, "has no part in that allocation");
        return NULL;
    }
    const struct allocation *chosen = NULL;
    g_autoptr(GString) names = g_string_new(NULL);
    int count = 0;
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        if (allocation_figures(allocation, account)) {
            chosen = allocation;
            count++;
            append_separated(names, ", ", allocation->name);
        }
    }
    if (count == 1)
        return chosen;
    if (!policy->allocations->len)
        notice("the policy has no allocations, so there is nothing to add hours to.");
    else if (count == 0)
        fail_account(policy, account, "has no allocation");
    else
        notice("the account '%s' has several allocations. Add --allocation with one of: %s.",
               account, names->str);
    return NULL;
}

static int choose_period(const struct policy *policy, const struct allocation *allocation,
                         time_t now, struct period *period)
{
    struct period named = {now, now};
    if (given.period && !parse_period(policy->zone, given.period, &named))
        return fail_usage("'%s' is not a period. Write it as 2027-01 or 2027-Q1.", given.period);
    *period = period_at(policy->zone, allocation->period, named.start);
    if (named.end > period->end)
        return fail("the allocation '%s' is monthly. Name a month, such as --period %.7s.",
                    allocation->name, show_date(policy->zone, named.start).text);
    return EXIT_SUCCESS;
}

/* Where an allocation has a default, any word passes for an account, and so would a typo. */
static int check_account(const struct policy *policy, struct ledger *ledger, const char *account)
{
    g_autoptr(GPtrArray) names = policy_account_names(policy);
    g_autoptr(GError) error = NULL;
    bool known = g_ptr_array_find_with_equal_func(names, account, g_str_equal, NULL);
    if (!known && !ledger_knows_account(ledger, account, &known, &error))
        return fail("%s", error->message);
    if (!known && policy->has_accounts)
        return fail_account(policy, account, "is not in the policy");
    if (!known)
        notice("no job has been charged to '%s' yet. If that is a mistake, undo this with a debit.",
               account);
    return EXIT_SUCCESS;
}

/* Works out what the account will have been granted in all. */
static int check_hours(struct ledger *ledger, const struct allocation *allocation,
                       const struct ledger_grant *grant, struct period period,
                       struct amounts *granted)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) earlier = ledger_grants(ledger, &error);
    if (!earlier)
        return fail("%s", error->message);
    struct grants *grants = grants_create(earlier);
    *granted = allocation_granted(allocation, grant->account, period, grants);
    grants_destroy(grants);
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        double hours = grant->hours.of[unit];
        if (hours != 0 && isinf(granted->of[unit]))
            return fail("the allocation '%s' sets no limit on %s for '%s', so a grant of them "
                        "would change nothing.",
                        allocation->name, units[unit].label, grant->account);
        if (hours < 0 && granted->of[unit] + hours < -TOLERANCE)
            return fail("'%s' has been granted only %s %s in that period. Take no more than that.",
                        grant->account, show_number(granted->of[unit]).text, units[unit].label);
        granted->of[unit] += hours;
    }
    return EXIT_SUCCESS;
}

static char *own_user_name(void)
{
    const struct passwd *entry = getpwuid(getuid());
    if (entry)
        return g_strdup(entry->pw_name);
    return g_strdup_printf("%u", (unsigned)getuid());
}

static char *who_runs_this(void)
{
    g_autofree char *user = own_user_name();
    const char *person = g_getenv("SUDO_USER");
    if (person && *person && strcmp(person, user) != 0)
        return g_strdup_printf("%s (as %s)", person, user);
    return g_steal_pointer(&user);
}

static void print_grant(const struct policy *policy, const struct ledger_grant *grant,
                        struct period period, const struct amounts *granted)
{
    if (given.json) {
        g_autoptr(json_t) object = grant_json(policy, grant);
        json_object_set_new(object, "granted", cost_to_json(granted));
        print_json(object);
        return;
    }
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        double hours = grant->hours.of[unit];
        if (hours != 0)
            printf("%s %s %s %s %s. Its allocation '%s' is now %s %s, from %s to %s.\n",
                   hours > 0 ? "Added" : "Took", show_hours(fabs(hours)).text, units[unit].label,
                   hours > 0 ? "to" : "from", grant->account, grant->allocation,
                   show_hours(granted->of[unit]).text, units[unit].label,
                   show_date(policy->zone, period.start).text,
                   show_date(policy->zone, period.end - 1).text);
    }
}

static int record(const struct policy *policy, struct ledger_grant *grant)
{
    const struct allocation *allocation = choose_allocation(policy, grant->account);
    if (!allocation)
        return EXIT_FAILURE;
    struct period period = {0};
    int status = choose_period(policy, allocation, grant->made, &period);
    if (status)
        return status;
    grant->allocation = allocation->name;
    grant->period_start = period.start;

    g_autoptr(ledger_t) ledger = NULL;
    struct amounts granted = {0};
    if (!ledger_file_open(NULL, MISSING_IS_MADE, &ledger) ||
        check_hours(ledger, allocation, grant, period, &granted) ||
        check_account(policy, ledger, grant->account))
        return EXIT_FAILURE;
    g_autoptr(GError) error = NULL;
    if (!ledger_grant(ledger, grant, &error))
        return fail("%s", error->message);
    print_grant(policy, grant, period, &granted);
    if (period.end <= grant->made)
        notice("that period is over and nothing rolls over, so this changes only its reports.");
    return EXIT_SUCCESS;
}

int grant_main(int argc, char **argv)
{
    char **arguments = command_parse(&command, make_options(), argc, argv);
    g_autofree char *account = g_ascii_strdown(arguments[0], -1);
    g_autofree char *by = who_runs_this();
    struct ledger_grant grant = {.account = account, .made = time(NULL), .by = by};
    int status = read_options(&grant);
    if (status)
        return status;

    g_autoptr(site_t) site = site_in_force();
    if (!site)
        return EXIT_FAILURE;
    return record(site->policy, &grant);
}
