/* Tells what `sitepolicy import` did with a file, and what it could not tell from it. */
#include "tools/sitepolicy/import/outcome.h"

#include <inttypes.h>

#include "lib/query/statement.h"
#include "lib/util/text.h"
#include "tools/common/command.h"

static const struct {
    const char *key, *text;
} kinds[RECORD_KINDS] = {
    [RECORDS_ADDED] = {"added", NULL},
    [RECORDS_KNOWN] = {"known", "already in the ledger"},
    [RECORDS_REPEATED] = {"repeated", "repeated in the file"},
    [RECORDS_RUNNING] = {"running", "still running: the controller meters those from their start"},
    [RECORDS_NOT_STARTED] = {"not_started", "not started"},
    [RECORDS_ELSEWHERE] = {"other_clusters", "of other clusters"},
};

void outcome_print(const struct import_outcome *outcome, const struct policy *policy, bool dry_run,
                   bool json)
{
    if (json) {
        g_autoptr(json_t) object = json_pack("{sb}", "dry_run", dry_run);
        for (int i = 0; i < RECORD_KINDS; i++)
            json_object_set_new(object, kinds[i].key, json_integer(outcome->counts[i]));
        json_object_set_new(object, "refunded", json_integer(outcome->refunded));
        for (int unit = 0; unit < policy->units.count; unit++)
            json_object_set_new(object, policy->units.of[unit].key,
                                hours_to_json(outcome->added.of[unit]));
        json_object_set_new(object, "warnings", lines_to_json(outcome->warnings));
        print_json(object);
        return;
    }
    g_autofree char *hours = amounts_describe(&policy->units, &outcome->added);
    int64_t added = outcome->counts[RECORDS_ADDED];
    printf("%s %" PRId64 " record%s: %s.\n", dry_run ? "Would add" : "Added", added,
           plural((double)added), hours);
    if (outcome->refunded)
        printf("%s %" PRId64 " of them, for the policy's refund_states; that is taken off above.\n",
               dry_run ? "Would refund" : "Refunded", outcome->refunded);
    for (int i = RECORDS_KNOWN; i < RECORD_KINDS; i++)
        if (outcome->counts[i])
            printf("Passed over %" PRId64 " %s.\n", outcome->counts[i], kinds[i].text);
    for (guint i = 0; i < outcome->warnings->len; i++)
        notice("warning: %s", (const char *)outcome->warnings->pdata[i]);
}
