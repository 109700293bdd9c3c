/* sitepolicy grant: credits or debits an account's allocation for one period. */
#include <math.h>
#include <string.h>

#include "lib/accounting/balance.h"
#include "lib/accounting/books.h"
#include "lib/query/statement.h"
#include "lib/util/text.h"
#include "tools/common/answer.h"
#include "tools/common/command.h"
#include "tools/sitepolicy/correct/request.h"
#include "tools/sitepolicy/correct/result.h"
#include "tools/sitepolicy/grant_target.h"
#include "tools/sitepolicy/granted.h"
#include "tools/sitepolicy/inputs.h"
#include "tools/sitepolicy/ledger_file.h"
#include "tools/sitepolicy/subcommands.h"

static const struct command command = {
    .name = "sitepolicy grant",
    .arguments = "ACCOUNT",
    .least = 1,
    .most = 1,
    .summary = "Adds to an account's allocation for one period or award, or with a negative number "
               "takes from it.\nRun it on the controller, as root or SlurmUser.",
    .example = "sitepolicy grant physics --core-hours 5000 --reason 'A paper is due'\n"
               "sitepolicy grant physics --amount su=-200 --period 2027-02 --reason 'Lent'",
    .failure = "nothing was granted",
};

static struct {
    struct request_options request;
    GStrv amounts;
    char *hours[UNITS_BUILT_IN], *allocation, *period;
} given;

static const GOptionEntry options[] = {
    {"amount", 0, 0, G_OPTION_ARG_STRING_ARRAY, &given.amounts,
     "How much of a unit to add, as su=500; once for each unit", "UNIT=N"},
    {"core-hours", 0, 0, G_OPTION_ARG_STRING, &given.hours[UNIT_CORE_HOURS], "Core-hours to add",
     "N"},
    {"gpu-hours", 0, 0, G_OPTION_ARG_STRING, &given.hours[UNIT_GPU_HOURS], "GPU-hours to add", "N"},
    {"allocation", 0, 0, G_OPTION_ARG_STRING, &given.allocation,
     "Which allocation, if the account has several", "NAME"},
    {"period", 0, 0, G_OPTION_ARG_STRING, &given.period,
     "Which period, as 2027-01, 2027-Q1, 2027 or a day in it; the present one by default",
     "PERIOD"},
    REQUEST_OPTIONS(given.request),
    ID_OPTION(given.request),
    {0},
};

static int read_hours(const struct units *units, struct amounts *hours)
{
    *hours = amounts_all(NAN);
    for (int unit = 0; unit < UNITS_BUILT_IN; unit++)
        if (given.hours[unit] && read_amount(units, unit, given.hours[unit], hours))
            return EXIT_USAGE;
    if (read_amounts(units, given.amounts, hours))
        return EXIT_USAGE;
    if (amounts_are_zero(hours))
        return fail_usage("say how much, with --core-hours, --gpu-hours or --amount UNIT=N.");
    return EXIT_SUCCESS;
}

/* What the account is granted in the grant's period so far. */
static int read_granted(const struct policy *policy, struct ledger *ledger,
                        const struct allocation *allocation, const struct ledger_grant *grant,
                        struct amounts *granted)
{
    g_autoptr(GError) error = NULL;
    time_t at = ledger_grant_moment(grant);
    g_autoptr(books_t) books = books_read(ledger, policy, allocation, at, grant->made, &error);
    if (!books)
        return fail("%s", error->message);
    struct balance balance;
    if (!allocation_balance(&books->source, allocation, grant->account, at, &balance))
        return fail("the balance of '%s' cannot be worked out for that period. Name a nearer one.",
                    grant->account);
    *granted = balance.granted;
    return EXIT_SUCCESS;
}

static int check_hours(const struct units *units, const struct ledger_grant *grant,
                       const struct amounts *granted)
{
    for (int unit = 0; unit < units->count; unit++) {
        double hours = grant->hours.of[unit];
        const char *label = units->of[unit].label;
        if (hours != 0 && isinf(granted->of[unit]))
            return fail("the allocation '%s' sets no limit on %s for '%s', so a grant of them "
                        "would change nothing.",
                        grant->allocation, label, grant->account);
        if (hours < 0 && granted->of[unit] + hours < -TOLERANCE_HOURS)
            return fail("'%s' has been granted only %s %s in that period. Take no more than that.",
                        grant->account, show_number(granted->of[unit]).text, label);
    }
    return EXIT_SUCCESS;
}

static void print_unit(const struct policy *policy, const struct ledger_grant *grant, int unit,
                       double granted)
{
    static const char *const verbs[2][2] = {{"Took", "Added"}, {"Would take", "Would add"}};
    bool dry_run = given.request.dry_run;
    double hours = grant->hours.of[unit];
    const char *label = policy->units.of[unit].label;
    print_line("%s %s %s %s %s. Its allocation '%s' %s %s %s, from %s to %s.",
               verbs[dry_run][hours > 0], show_hours(fabs(hours)).text, label,
               hours > 0 ? "to" : "from", grant->account, grant->allocation,
               dry_run ? "would be" : "is now", show_hours(granted).text, label,
               show_date(policy->zone, grant->period_start).text,
               show_date(policy->zone, grant->period_end - 1).text);
}

static void print_grant(const struct policy *policy, const struct ledger_grant *grant,
                        const struct amounts *granted, bool repeated)
{
    if (given.request.json) {
        g_autoptr(json_t) object = grant_json(policy, grant);
        json_object_set_new(object, "granted", cost_to_json(&policy->units, granted));
        json_object_set_new(object, "dry_run", json_boolean(given.request.dry_run));
        json_object_set_new(object, "changed", json_boolean(!repeated));
        print_json(object);
        return;
    }
    if (repeated) {
        print_line("Nothing to change: the grant with the id '%s' was made on %s.", grant->id,
                   show_date(policy->zone, grant->made).text);
        return;
    }
    for (int unit = 0; unit < policy->units.count; unit++)
        if (grant->hours.of[unit] != 0)
            print_unit(policy, grant, unit, granted->of[unit]);
}

static const struct ledger_grant *grant_with_id(const GPtrArray *grants, const char *id)
{
    for (guint i = 0; id && i < grants->len; i++)
        if (!g_strcmp0(((const struct ledger_grant *)grants->pdata[i])->id, id))
            return grants->pdata[i];
    return NULL;
}

/* A repeat that names no period is one still, although it may come in a later period. */
static int repeat(const struct policy *policy, struct ledger *ledger,
                  const struct allocation *allocation, const struct ledger_grant *grant,
                  const struct ledger_grant *earlier)
{
    struct period period = {grant->period_start, grant->period_end};
    if (strcmp(earlier->account, grant->account) != 0 ||
        !allocation_is_called(allocation, earlier->allocation) ||
        !amounts_are_alike(&earlier->hours, &grant->hours) ||
        (given.period && !period_holds(period, ledger_grant_moment(earlier)))) {
        g_autofree char *amounts = amounts_phrase(&policy->units, &earlier->hours);
        return fail("the id '%s' belongs to another grant, of %s to %s in '%s' from %s. Give this "
                    "one an id of its own.",
                    grant->id, amounts, earlier->account, earlier->allocation,
                    show_date(policy->zone, earlier->period_start).text);
    }
    struct ledger_grant again = *earlier;
    again.made = grant->made;
    struct amounts granted = {0};
    if (read_granted(policy, ledger, allocation, &again, &granted))
        return EXIT_FAILURE;
    print_grant(policy, earlier, &granted, true);
    return EXIT_SUCCESS;
}

static int record(const struct policy *policy, const struct allocation *allocation,
                  const struct ledger_grant *grant)
{
    enum if_missing if_missing = MISSING_IS_MADE;
    if (given.request.dry_run)
        if_missing = MISSING_FAILS;
    g_autoptr(ledger_t) ledger = NULL;
    if (!ledger_file_open_to_write(given.request.dry_run, if_missing, &ledger))
        return EXIT_FAILURE;
    ledger_use_units(ledger, &policy->units);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) grants = ledger_grants(ledger, &error);
    if (!grants)
        return fail("%s", error->message);
    const struct ledger_grant *earlier = grant_with_id(grants, grant->id);
    if (earlier)
        return repeat(policy, ledger, allocation, grant, earlier);

    struct amounts granted = {0};
    if (read_granted(policy, ledger, allocation, grant, &granted) ||
        check_hours(&policy->units, grant, &granted) ||
        check_account(policy, ledger, grant->account, "undo this with a debit"))
        return EXIT_FAILURE;
    if (!given.request.dry_run && !ledger_grant(ledger, grant, &error))
        return fail("%s", error->message);
    amounts_add(&granted, &grant->hours, 1);
    print_grant(policy, grant, &granted, false);
    if (grant->period_end <= grant->made && !allocation_carries(allocation))
        notice("that period is over and nothing rolls over, so this changes only its reports.");
    return EXIT_SUCCESS;
}

int grant_main(int argc, char **argv)
{
    char **arguments = command_parse(&command, options, argc, argv);
    g_autofree char *account = g_ascii_strdown(arguments[0], -1);
    struct ledger_request request;
    if (request_read(&given.request, &request))
        return EXIT_USAGE;
    g_autoptr(site_t) site = site_in_force();
    if (!site)
        return EXIT_FAILURE;
    const struct policy *policy = site->policy;

    struct ledger_grant grant = {.account = account,
                                 .made = request.made,
                                 .by = (char *)request.by,
                                 .reason = given.request.reason,
                                 .id = given.request.id};
    if (read_hours(&policy->units, &grant.hours))
        return EXIT_USAGE;
    const struct allocation *allocation = choose_allocation(policy, given.allocation, account);
    if (!allocation)
        return EXIT_FAILURE;
    struct period period = {0};
    int status = choose_period(allocation, account, given.period, grant.made, &period);
    if (status)
        return status;
    grant.allocation = allocation->name;
    grant.period_start = period.start;
    grant.period_end = period.end;
    return record(policy, allocation, &grant);
}
