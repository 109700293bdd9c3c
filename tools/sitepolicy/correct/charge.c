/* sitepolicy charge: adds usage that is no job's, such as a booked reservation. */
#include <math.h>
#include <string.h>

#include "lib/ledger/named_charges.h"
#include "lib/util/text.h"
#include "tools/common/answer.h"
#include "tools/common/command.h"
#include "tools/formats/sacct_run.h"
#include "tools/sitepolicy/correct/request.h"
#include "tools/sitepolicy/correct/result.h"
#include "tools/sitepolicy/inputs.h"
#include "tools/sitepolicy/ledger_file.h"
#include "tools/sitepolicy/subcommands.h"

static const struct command command = {
    .name = "sitepolicy charge",
    .arguments = "ACCOUNT",
    .least = 1,
    .most = 1,
    .summary = "Adds usage that is no job's to an account, or with a negative amount takes some "
               "away. Run it on\nthe controller, as root or SlurmUser.",
    .example = "sitepolicy charge physics --amount su=1500 --id res-42 --reason 'A reservation'",
    .failure = "nothing was charged",
};

static struct {
    struct request_options request;
    GStrv amounts;
    char *partition, *qos, *user, *at;
} given;

static const GOptionEntry options[] = {
    {"amount", 0, 0, G_OPTION_ARG_STRING_ARRAY, &given.amounts,
     "How much of a unit, as su=500 or core_hours=20; once for each unit", "UNIT=N"},
    REQUEST_OPTIONS(given.request),
    ID_OPTION(given.request),
    {"partition", 0, 0, G_OPTION_ARG_STRING, &given.partition,
     "Count it as a job's in this partition, and not against every allocation", "NAME"},
    {"qos", 0, 0, G_OPTION_ARG_STRING, &given.qos, "Likewise, as a job's with this QOS", "NAME"},
    {"user", 0, 0, G_OPTION_ARG_STRING, &given.user, "Count it as this user's", "NAME"},
    {"at", 0, 0, G_OPTION_ARG_STRING, &given.at, "When it counts; now by default", "TIME"},
    {0},
};

static bool reaches(const struct payer *payer, const struct units *units,
                    const struct ledger_charge *charge)
{
    const struct amounts *figures = budget_figures(payer->budget, charge->at);
    const struct member_limit *member = NULL;
    if (*charge->facts.user)
        member = payer_member(payer, &charge->facts);
    for (int unit = 0; figures && unit < units->count; unit++) {
        bool limited =
            isfinite(figures->of[unit]) || (member && isfinite(member->figures.of[unit]));
        if (limited && charge->hours.of[unit] != 0 &&
            payer_counts_unit(payer, charge->facts.account, unit))
            return true;
    }
    return false;
}

static bool counts_against(const struct allocation *allocation, const struct ledger_charge *charge)
{
    struct ledger_span span = {.kind = SPAN_CHARGE, .facts = &charge->facts};
    if (!ledger_span_matches(&span, &allocation->selector))
        return false;
    struct payer payers[TREE_DEPTH_MAX];
    int count = allocation_payers(allocation, charge->facts.account, payers);
    for (int i = 0; i < count; i++)
        if (reaches(&payers[i], allocation->units, charge))
            return true;
    return false;
}

/* The names (const char *) of those that limit a unit of the charge, at its time. */
static GPtrArray *allocations_charged(const struct policy *policy,
                                      const struct ledger_charge *charge)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        if (counts_against(allocation, charge))
            g_ptr_array_add(names, allocation->name);
    }
    return names;
}

static void print_charge(const struct policy *policy, const struct ledger_request *request,
                         const struct ledger_charge *charge, const struct ledger_result *result,
                         bool repeated)
{
    g_autoptr(GPtrArray) allocations = allocations_charged(policy, charge);
    if (given.request.json) {
        g_autoptr(json_t) object =
            result_to_json(policy, request, SPAN_CHARGE, result, &charge->hours);
        json_object_set_new(object, "changed", json_boolean(!repeated));
        json_object_set_new(object, "id", json_text(request->id));
        json_object_set_new(object, "at", json_text(show_instant(policy->zone, charge->at).text));
        json_object_set_new(object, "allocations", lines_to_json(allocations));
        print_json(object);
        return;
    }
    g_autofree char *amounts = amounts_phrase(&policy->units, &charge->hours);
    if (repeated) {
        print_line("Nothing to change: %s was charged %s with the id '%s' already.",
                   charge->facts.account, amounts, request->id);
        return;
    }
    print_line("%s %s to %s, on %s.", request->dry_run ? "Would charge" : "Charged", amounts,
               charge->facts.account, show_date(policy->zone, charge->at).text);
    guint count = allocations->len;
    g_ptr_array_add(allocations, NULL);
    g_autofree char *names = g_strjoinv(", ", (char **)allocations->pdata);
    if (count)
        print_line("It counts against the allocation%s: %s.", plural(count), names);
    else
        puts("It counts against no allocation, and shows in reports.");
}

/* A repeat that names no time is one still, although it comes later. */
static bool is_repeat(const struct ledger_charge *charge, const struct ledger_charge *earlier)
{
    return !g_strcmp0(charge->facts.account, earlier->facts.account) &&
           !g_strcmp0(charge->facts.user, earlier->facts.user) &&
           !g_strcmp0(charge->facts.partition, earlier->facts.partition) &&
           !g_strcmp0(charge->facts.qos, earlier->facts.qos) &&
           amounts_are_alike(&charge->hours, &earlier->hours) &&
           (!given.at || charge->at == earlier->at);
}

static void append_option(GString *text, const char *option, const char *value)
{
    if (value && *value)
        g_string_append_printf(text, " %s %s", option, value);
}

static int refuse_id(const struct policy *policy, const char *id,
                     const struct ledger_charge *earlier)
{
    g_autofree char *amounts = amounts_phrase(&policy->units, &earlier->hours);
    g_autoptr(GString) with = g_string_new(NULL);
    append_option(with, "--at", show_instant(policy->zone, earlier->at).text);
    append_option(with, "--user", earlier->facts.user);
    append_option(with, "--partition", earlier->facts.partition);
    append_option(with, "--qos", earlier->facts.qos);
    return fail("the id '%s' belongs to another charge, of %s to %s, with%s. Give this one an id "
                "of its own.",
                id, amounts, or_empty(earlier->facts.account), with->str);
}

static int record(const struct policy *policy, const struct ledger_request *request,
                  const struct ledger_charge *charge)
{
    enum if_missing if_missing = MISSING_IS_MADE;
    if (request->dry_run)
        if_missing = MISSING_FAILS;
    g_autoptr(ledger_t) ledger = NULL;
    if (!ledger_file_open_to_write(request->dry_run, if_missing, &ledger))
        return EXIT_FAILURE;
    ledger_use_units(ledger, &policy->units);
    int status = check_account(policy, ledger, charge->facts.account, "charge the opposite amount");
    if (status)
        return status;

    g_autoptr(GError) error = NULL;
    g_auto(ledger_result_t) result = {0};
    bool repeated;
    if (!ledger_charge(ledger, request, charge, &repeated, &result, &error))
        return fail("%s", error->message);
    struct ledger_charge made = *charge;
    if (repeated) {
        struct ledger_charge earlier;
        if (!ledger_read_charge(ledger, request->id, &earlier, &error))
            return fail("%s", error->message);
        if (!is_repeat(charge, &earlier))
            return refuse_id(policy, request->id, &earlier);
        made.at = earlier.at;
    }
    print_charge(policy, request, &made, &result, repeated);
    return EXIT_SUCCESS;
}

static const char *unless_empty(const char *text)
{
    if (!text || !*text)
        return NULL;
    return text;
}

int charge_main(int argc, char **argv)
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

    struct ledger_charge charge = {.facts = {.account = account,
                                             .user = or_empty(given.user),
                                             .partition = unless_empty(given.partition),
                                             .qos = unless_empty(given.qos)},
                                   .hours = amounts_all(NAN),
                                   .at = request.made};
    if (read_amounts(&policy->units, given.amounts, &charge.hours) ||
        read_instant_option(policy, "--at", given.at, &charge.at))
        return EXIT_USAGE;
    if (amounts_are_zero(&charge.hours))
        return fail_usage("say how much, as with --amount core_hours=500.");
    struct sacct_pricer *people = sacct_pricer_create(policy, NULL);
    charge.facts.groups = sacct_groups(people, charge.facts.user);
    int status = record(policy, &request, &charge);
    sacct_pricer_destroy(people);
    return status;
}
