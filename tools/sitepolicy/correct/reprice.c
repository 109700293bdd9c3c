/* sitepolicy reprice: prices past runs by today's policy. */
#include <inttypes.h>

#include "lib/accounting/price.h"
#include "lib/policy/formula.h"
#include "lib/util/text.h"
#include "tools/common/answer.h"
#include "tools/common/command.h"
#include "tools/sitepolicy/correct/request.h"
#include "tools/sitepolicy/correct/result.h"
#include "tools/sitepolicy/inputs.h"
#include "tools/sitepolicy/ledger_file.h"
#include "tools/sitepolicy/subcommands.h"

static const struct command command = {
    .name = "sitepolicy reprice",
    .summary = "Prices past runs by today's policy, for a new unit or a wrong rate. Repeating it "
               "changes\nnothing. Run it on the controller, as root or SlurmUser.",
    .example = "sitepolicy reprice --start 2027-01-01 --reason 'SU replace core-hours' --dry-run",
    .failure = "the ledger failed",
};

static struct {
    struct request_options request;
    char *start, *end, *account;
} given;

static const GOptionEntry options[] = {
    {"start", 0, 0, G_OPTION_ARG_STRING, &given.start, "Price what was used from then on", "TIME"},
    {"end", 0, 0, G_OPTION_ARG_STRING, &given.end, "And only what was used before then", "TIME"},
    {"account", 0, 0, G_OPTION_ARG_STRING, &given.account, "Only this account's runs", "NAME"},
    REQUEST_OPTIONS(given.request),
    {0},
};

static struct price price_of_run(const struct policy *policy, const struct job_facts *facts,
                                 const struct job_size *size)
{
    return job_price(policy, facts, NULL, size);
}

static GPtrArray *list_doubts(const struct ledger_repricing *repricing)
{
    GPtrArray *doubts = g_ptr_array_new_with_free_func(g_free);
    if (repricing->still_running)
        add_line(doubts,
                 "the latest seconds of %" PRId64 " running job%s are still at another price. "
                 "Repeat this once the controller has had today's policy for a minute.",
                 repricing->still_running, plural((double)repricing->still_running));
    if (repricing->memory_assumed && units_use_total(&repricing->policy->units, TOTAL_MEMORY_GB))
        add_line(doubts,
                 "the ledger has only one node's memory for %" PRId64 " run%s from an earlier "
                 "release, so each node is taken to have had as much.",
                 repricing->memory_assumed, plural((double)repricing->memory_assumed));
    if (repricing->gpus_as_charged)
        add_line(doubts,
                 "the ledger does not have the GPUs by type, or the shards, of %" PRId64 " run%s "
                 "from an earlier release, so those GPUs count for what they did then.",
                 repricing->gpus_as_charged, plural((double)repricing->gpus_as_charged));
    return doubts;
}

static void print_result(const struct ledger_request *request,
                         const struct ledger_repricing *repricing,
                         const struct ledger_result *result)
{
    const struct policy *policy = repricing->policy;
    g_autoptr(GPtrArray) doubts = list_doubts(repricing);
    struct amounts added = result_sum(result, 1);
    if (given.request.json) {
        g_autoptr(json_t) object = result_to_json(policy, request, SPAN_REPRICE, result, &added);
        json_object_set_new(object, "warnings", lines_to_json(doubts));
        print_json(object);
        return;
    }
    if (result->runs) {
        g_autofree char *amounts = amounts_phrase(&policy->units, &added);
        result_print_accounts(&policy->units, result);
        print_line("%s %" PRId64 " run%s, which adds %s.",
                   request->dry_run ? "Would reprice" : "Repriced", result->runs,
                   plural((double)result->runs), amounts);
    } else {
        puts("Nothing to change: no run in that time has another price than today's.");
    }
    for (guint i = 0; i < doubts->len; i++)
        notice("warning: %s", (const char *)doubts->pdata[i]);
}

static int reprice(struct ledger_request *request, struct ledger_repricing *repricing)
{
    g_autoptr(ledger_t) ledger = NULL;
    if (!ledger_file_open_to_write(request->dry_run, MISSING_FAILS, &ledger))
        return EXIT_FAILURE;
    ledger_use_units(ledger, &repricing->policy->units);
    if (repricing->account &&
        check_account(repricing->policy, ledger, repricing->account, "check its spelling"))
        return EXIT_FAILURE;
    g_autoptr(GError) error = NULL;
    g_auto(ledger_result_t) result = {0};
    request_show_progress(request, "Repricing");
    ledger_reprice(ledger, request, repricing, &result, &error);
    request_hide_progress();
    if (error)
        return fail_midway(error, request);
    print_result(request, repricing, &result);
    return EXIT_SUCCESS;
}

int reprice_main(int argc, char **argv)
{
    command_parse(&command, options, argc, argv);
    if (!given.start)
        return fail_usage("say from when, as with --start 2027-01-01.");
    struct ledger_request request;
    if (request_read(&given.request, &request))
        return EXIT_USAGE;
    g_autoptr(site_t) site = site_in_force();
    if (!site)
        return EXIT_FAILURE;
    g_autofree char *account = NULL;
    if (given.account)
        account = g_ascii_strdown(given.account, -1);
    struct ledger_repricing repricing = {
        .account = account, .policy = site->policy, .price = price_of_run};
    if (read_window(site->policy, given.start, given.end, &repricing.period))
        return EXIT_USAGE;
    return reprice(&request, &repricing);
}
