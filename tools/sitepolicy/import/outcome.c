/* Tells what `sitepolicy import` did with a file, and what it could not tell from it. */
#include "tools/sitepolicy/import/outcome.h"

#include <inttypes.h>

#include "lib/accounting/balance.h"
#include "lib/ledger/scan.h"
#include "lib/query/statement.h"
#include "lib/util/text.h"
#include "tools/common/command.h"
#include "tools/sitepolicy/granted.h"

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

/* The column that tells each field of a condition; SACCT_COLUMNS if none does. */
static const struct {
    enum field field;
    enum sacct_column column;
} sources[] = {
    {FIELD_PARTITION, SACCT_PARTITION},     {FIELD_QOS, SACCT_QOS},
    {FIELD_RESERVATION, SACCT_RESERVATION}, {FIELD_NAME, SACCT_JOB_NAME},
    {FIELD_WORK_DIR, SACCT_WORK_DIR},       {FIELD_TIME, SACCT_TIME_LIMIT},
    {FIELD_MEMORY, SACCT_ALLOC_TRES},       {FIELD_INTERACTIVE, SACCT_COLUMNS},
    {FIELD_EXCLUSIVE, SACCT_COLUMNS},
};

void outcome_note_doubts(struct import_outcome *outcome, const struct sacct_run *run)
{
    outcome->cores_unsure += run->cores_unsure;
    outcome->types_unsure += run->types_unsure;
    outcome->gpus_unseen += run->gpus_unseen;
    outcome->shares_unsure += run->shares_unsure;
    outcome->shares_unseen += run->shares_unseen;
    outcome->shares_seen += run->shares_seen;
    outcome->gpus_seen += run->facts.gpus > 0;
}

static bool prices_depend_on(const struct policy *policy, enum field field)
{
    for (guint i = 0; i < policy->allocations->len; i++)
        if (selector_uses(&((struct allocation *)policy->allocations->pdata[i])->selector, field))
            return true;
    for (guint i = 0; i < policy->rates->len; i++)
        if (selector_uses(&((struct rate *)policy->rates->pdata[i])->selector, field))
            return true;
    return false;
}

static json_t *list_doubts(const struct import_outcome *outcome, const struct policy *policy)
{
    json_t *doubts = json_array();
    const bool *has = outcome->has;
    if (!has[SACCT_ELAPSED] && !has[SACCT_SUSPENDED])
        json_array_append_new(doubts,
                              json_string("with no Elapsed column, suspended time counts."));
    if (!has[SACCT_ACCOUNT])
        json_array_append_new(
            doubts, json_string("with no Account column, each user's default account pays."));
    if (outcome->gpus_unseen && !outcome->gpus_seen)
        json_array_append_new(
            doubts, json_string("no job shows a GPU, though some ran on nodes that have them. GPUs "
                                "show in AllocTRES, where AccountingStorageTRES has gres/gpu."));
    if (outcome->shares_unseen && !outcome->shares_seen)
        json_array_append_new(
            doubts,
            json_string("no job shows a shard or an MPS share, though some ran on nodes that "
                        "have them. They show in AllocTRES, where AccountingStorageTRES has "
                        "gres/shard or gres/mps."));
    if (outcome->shares_unsure)
        json_array_append_new(
            doubts,
            json_sprintf("%" PRId64 " records have shards or MPS shares of unsure worth. They "
                         "are charged at the least that slurm.conf and gres.conf allow, "
                         "which is nothing if those give their nodes none.",
                         outcome->shares_unsure));
    if (outcome->cores_unsure)
        json_array_append_new(
            doubts, json_sprintf("the cores of %" PRId64 " records are estimated from their CPUs: "
                                 "their nodes are not in slurm.conf, or may differ in threads to a "
                                 "core. The Partition and NodeList columns settle that.",
                                 outcome->cores_unsure));
    if (outcome->types_unsure)
        json_array_append_new(doubts,
                              json_sprintf("%" PRId64 " records have GPUs of no known type, "
                                           "which are charged at 1.",
                                           outcome->types_unsure));
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        enum sacct_column column = sources[i].column;
        bool told = column != SACCT_COLUMNS &&
                    (has[column] || (column == SACCT_TIME_LIMIT && has[SACCT_TIME_LIMIT_RAW]));
        if (!told && prices_depend_on(policy, sources[i].field))
            json_array_append_new(
                doubts,
                json_sprintf("an allocation or a rate depends on \"%s\", which %s%s.",
                             fields[sources[i].field].name,
                             column == SACCT_COLUMNS ? "sacct does not tell" : "needs the column ",
                             column == SACCT_COLUMNS ? "" : sacct_column_name(column)));
    }
    return doubts;
}

void outcome_print(const struct import_outcome *outcome, const struct policy *policy, bool dry_run,
                   bool json)
{
    g_autoptr(json_t) doubts = list_doubts(outcome, policy);
    if (json) {
        g_autoptr(json_t) object = json_pack("{sb}", "dry_run", dry_run);
        for (int i = 0; i < RECORD_KINDS; i++)
            json_object_set_new(object, kinds[i].key, json_integer(outcome->counts[i]));
        for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
            json_object_set_new(object, units[unit].key, hours_to_json(outcome->added.of[unit]));
        json_object_set(object, "warnings", doubts);
        print_json(object);
        return;
    }
    g_autofree char *hours = amounts_describe(&outcome->added);
    int64_t added = outcome->counts[RECORDS_ADDED];
    printf("%s %" PRId64 " record%s: %s.\n", dry_run ? "Would add" : "Added", added,
           plural((double)added), hours);
    for (int i = RECORDS_KNOWN; i < RECORD_KINDS; i++)
        if (outcome->counts[i])
            printf("Passed over %" PRId64 " %s.\n", outcome->counts[i], kinds[i].text);
    for (size_t i = 0; i < json_array_size(doubts); i++)
        notice("warning: %s", json_string_value(json_array_get(doubts, i)));
}
