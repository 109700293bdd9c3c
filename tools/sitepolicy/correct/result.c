/* Prints what a correction did, for people and as JSON. */
#include "tools/sitepolicy/correct/result.h"

#include <inttypes.h>

#include "lib/query/statement.h"
#include "lib/util/text.h"
#include "tools/common/command.h"
#include "tools/common/table.h"

#define ACCOUNTS_SHOWN 30

struct amounts result_sum(const struct ledger_result *result, double times)
{
    struct amounts sum = {0};
    for (guint i = 0; i < result->changes->len; i++)
        amounts_add(&sum, &g_array_index(result->changes, struct ledger_change, i).hours, times);
    return sum;
}

char *amounts_phrase(const struct units *units, const struct amounts *amounts)
{
    struct units used = *units;
    for (int unit = 0; unit < used.count; unit++)
        used.of[unit].every_job = false;
    char *phrase = amounts_describe(&used, amounts);
    if (*phrase)
        return phrase;
    g_free(phrase);
    return g_strdup("nothing");
}

void result_json_add_account(json_t *object, const struct units *units,
                             const struct ledger_change *change)
{
    json_array_append_new(json_object_get(object, "accounts"),
                          json_pack("{so sI so}", "account", json_text(change->account), "runs",
                                    (json_int_t)change->runs, "amounts",
                                    cost_to_json(units, &change->hours)));
}

json_t *result_to_json(const struct policy *policy, const struct ledger_request *request,
                       enum span_kind kind, const struct ledger_result *result,
                       const struct amounts *amounts)
{
    json_t *object = json_pack(
        "{ss sb sb ss so so sI so s[]}", "kind", span_kind_names[kind], "dry_run", request->dry_run,
        "changed", result->changes->len > 0, "made", show_instant(policy->zone, request->made).text,
        "by", json_text(request->by), "reason", json_text(request->reason), "runs",
        (json_int_t)result->runs, "amounts", cost_to_json(&policy->units, amounts), "accounts");
    for (guint i = 0; i < result->changes->len; i++)
        result_json_add_account(object, &policy->units,
                                &g_array_index(result->changes, struct ledger_change, i));
    return object;
}

void result_print_accounts(const struct units *units, const struct ledger_result *result)
{
    struct table *table = table_create("lrl");
    table_add(table, "ACCOUNT");
    table_add(table, "RUNS");
    table_add(table, "CHANGE IN USAGE");
    for (guint i = 0; i < MIN(result->changes->len, ACCOUNTS_SHOWN); i++) {
        const struct ledger_change *change =
            &g_array_index(result->changes, struct ledger_change, i);
        g_autofree char *amounts = amounts_phrase(units, &change->hours);
        table_add(table, "%s", change->account);
        table_add(table, "%" PRId64, change->runs);
        table_add(table, "%s", amounts);
    }
    table_print(table, "", stdout);
    table_destroy(table);
    if (result->changes->len > ACCOUNTS_SHOWN)
        printf("and %u more, which --json lists\n", result->changes->len - ACCOUNTS_SHOWN);
}

int fail_midway(const GError *error, const struct ledger_request *request)
{
    if (request->dry_run)
        return fail("%s", error->message);
    return fail("%s Then repeat this command: what it has done already is not done twice.",
                error->message);
}
