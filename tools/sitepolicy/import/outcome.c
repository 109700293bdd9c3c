/* Tells what `sitepolicy import` did with a file, and what it could not tell from it. */
#include "tools/sitepolicy/import/outcome.h"

#include <inttypes.h>

#include "lib/query/statement.h"
#include "lib/util/text.h"
#include "tools/common/command.h"
#include "tools/formats/sacct_fields.h"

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

void outcome_note_doubts(struct import_outcome *outcome, const struct sacct_run *run)
{
    if (run->cores_unsure)
        outcome->cores_unsure++;
    if (run->types_unsure)
        outcome->types_unsure++;
    if (run->gpus_unseen)
        outcome->gpus_unseen++;
    if (run->shares_unsure)
        outcome->shares_unsure++;
    if (run->shares_unseen)
        outcome->shares_unseen++;
    if (run->shares_seen)
        outcome->shares_seen++;
    if (run->facts.gpus > 0)
        outcome->gpus_seen++;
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

static void add_missing_columns(json_t *doubts, const bool *has, const struct policy *policy)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        /* These two have warnings of their own, whatever the policy. */
        if (field == FIELD_ACCOUNT || field == FIELD_GPUS)
            continue;
        struct sacct_source source = sacct_source_of(field);
        if (source.kind == SOURCE_COLUMN && !has[source.column] && !has[source.alternative] &&
            prices_depend_on(policy, field))
            json_array_append_new(
                doubts, json_sprintf(
                            "an allocation or a rate depends on \"%s\", which needs the column %s.",
                            fields[field].name, sacct_column_name(source.column)));
    }
}

static void add_untold_fields(json_t *doubts, const struct policy *policy)
{
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (sacct_source_of(field).kind == SOURCE_NONE && prices_depend_on(policy, field))
            json_array_append_new(
                doubts, json_sprintf(
                            "an allocation or a rate depends on \"%s\", which sacct does not tell.",
                            fields[field].name));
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
    add_missing_columns(doubts, has, policy);
    add_untold_fields(doubts, policy);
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
        for (int unit = 0; unit < policy->units.count; unit++)
            json_object_set_new(object, policy->units.of[unit].key,
                                hours_to_json(outcome->added.of[unit]));
        json_object_set(object, "warnings", doubts);
        print_json(object);
        return;
    }
    g_autofree char *hours = amounts_describe(&policy->units, &outcome->added);
    int64_t added = outcome->counts[RECORDS_ADDED];
    printf("%s %" PRId64 " record%s: %s.\n", dry_run ? "Would add" : "Added", added,
           plural((double)added), hours);
    for (int i = RECORDS_KNOWN; i < RECORD_KINDS; i++)
        if (outcome->counts[i])
            printf("Passed over %" PRId64 " %s.\n", outcome->counts[i], kinds[i].text);
    for (size_t i = 0; i < json_array_size(doubts); i++)
        notice("warning: %s", json_string_value(json_array_get(doubts, i)));
}
