/* Counts what sacct's records lack, and says which of that a policy's prices depend on. */
#include "tools/formats/sacct_doubts.h"

#include <inttypes.h>

#include "lib/accounting/balance.h"
#include "lib/policy/formula.h"
#include "lib/util/text.h"
#include "tools/formats/sacct_fields.h"

/* The runs that one allocation covers. */
struct covered {
    time_t first_start;
    int64_t outside_awards;
};

/* The numbers are of records. */
struct sacct_doubts {
    const struct policy *policy;
    bool has[SACCT_COLUMNS]; /* the file has the column, and prices go by it */
    int64_t cores_unsure, nodes_unseen, memory_unseen, states_unknown;
    int64_t types_unsure, types_unknown, gpus_unseen, gpus_seen;
    int64_t shares_unsure, shares_unseen, shares_seen;
    struct covered *covered; /* for each allocation */
};

struct sacct_doubts *sacct_doubts_create(const struct policy *policy,
                                         const struct sacct_reader *reader)
{
    struct sacct_doubts *doubts = g_new0(struct sacct_doubts, 1);
    doubts->policy = policy;
    doubts->covered = g_new0(struct covered, policy->allocations->len);
    for (int i = 0; i < SACCT_COLUMNS; i++)
        doubts->has[i] = sacct_has(reader, i);
    doubts->has[SACCT_REQ_TRES] = false; /* a run pays for what it was given */
    return doubts;
}

void sacct_doubts_destroy(struct sacct_doubts *doubts)
{
    if (doubts)
        g_free(doubts->covered);
    g_free(doubts);
}

static void note_allocations(struct sacct_doubts *doubts, const struct job_facts *facts,
                             time_t start)
{
    for (guint i = 0; i < doubts->policy->allocations->len; i++) {
        const struct allocation *allocation = doubts->policy->allocations->pdata[i];
        struct covered *covered = &doubts->covered[i];
        if (!allocation_applies(allocation, facts))
            continue;
        if (!covered->first_start || start < covered->first_start)
            covered->first_start = start;
        if (allocation_lacks_award(allocation, facts->account, start))
            covered->outside_awards++;
    }
}

time_t sacct_doubts_first_start(const struct sacct_doubts *doubts, guint allocation)
{
    return doubts->covered[allocation].first_start;
}

void sacct_doubts_note(struct sacct_doubts *doubts, const struct sacct_row *row,
                       const struct sacct_run *run)
{
    note_allocations(doubts, &run->facts, row->start);
    doubts->states_unknown += sacct_ended(row) && run->state == END_UNKNOWN;
    doubts->cores_unsure += run->cores_unsure;
    doubts->nodes_unseen += row->allocated.nodes == UNSET;
    doubts->memory_unseen += row->allocated.memory <= 0;
    doubts->types_unsure += run->types_unsure;
    doubts->types_unknown += run->types_unknown;
    doubts->gpus_unseen += run->gpus_unseen;
    doubts->gpus_seen += run->facts.gpus > 0;
    doubts->shares_unsure += run->shares_unsure;
    doubts->shares_unseen += run->shares_unseen;
    doubts->shares_seen += run->shares_seen;
}

/* Whether a condition of an allocation, a rate or a unit's charge tests the field. */
static bool prices_depend_on(const struct policy *policy, enum field field)
{
    for (guint i = 0; i < policy->allocations->len; i++)
        if (selector_uses(&((struct allocation *)policy->allocations->pdata[i])->selector, field))
            return true;
    for (guint i = 0; i < policy->rates->len; i++)
        if (selector_uses(&((struct rate *)policy->rates->pdata[i])->selector, field))
            return true;
    for (int unit = UNITS_BUILT_IN; unit < policy->units.count; unit++) {
        const GPtrArray *tariffs = policy->units.of[unit].tariffs;
        for (guint i = 0; i < tariffs->len; i++)
            if (selector_uses(&((struct tariff *)tariffs->pdata[i])->selector, field))
                return true;
    }
    return false;
}

static bool refunds_any(const struct policy *policy)
{
    for (enum end_state state = 0; state < END_STATES; state++)
        if (policy->refunds[state])
            return true;
    return false;
}

/* "1 record has", "2 records have" */
static struct shown records_have(int64_t count)
{
    struct shown shown = {"1 record has"};
    if (count != 1)
        g_snprintf(shown.text, sizeof shown.text, "%" PRId64 " records have", count);
    return shown;
}

static void list_columns(const bool *has, const struct policy *policy, GPtrArray *lines)
{
    if (!has[SACCT_ELAPSED] && !has[SACCT_SUSPENDED])
        add_line(lines, "with no Elapsed column, suspended time counts.");
    if (!has[SACCT_ACCOUNT])
        add_line(lines, "with no Account column, each user's default account pays.");
    if (!has[SACCT_ALLOC_TRES])
        add_line(lines, "with no AllocTRES column, no run has a GPU.");
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        /* These two have warnings of their own. */
        if (field == FIELD_ACCOUNT || field == FIELD_MEMORY || !prices_depend_on(policy, field))
            continue;
        struct sacct_source source = sacct_source_of(field);
        if (source.kind == SOURCE_NONE)
            add_line(
                lines,
                "an allocation, a rate or a unit depends on \"%s\", which sacct does not tell.",
                fields[field].name);
        else if (source.kind == SOURCE_COLUMN && !has[source.column] && !has[source.alternative])
            add_line(
                lines,
                "an allocation, a rate or a unit depends on \"%s\", which needs the column %s.",
                fields[field].name, sacct_column_name(source.column));
    }
}

static void list_states(const struct sacct_doubts *doubts, GPtrArray *lines)
{
    if (!refunds_any(doubts->policy))
        return;
    if (!doubts->has[SACCT_STATE])
        add_line(lines, "with no State column, no run is refunded for the policy's refund_states.");
    else if (doubts->states_unknown)
        add_line(lines, "%s a State in which no run ends, so refund_states does not apply.",
                 records_have(doubts->states_unknown).text);
}

static void list_awards(const struct sacct_doubts *doubts, GPtrArray *lines)
{
    for (guint i = 0; i < doubts->policy->allocations->len; i++) {
        const struct allocation *allocation = doubts->policy->allocations->pdata[i];
        int64_t count = doubts->covered[i].outside_awards;
        if (count)
            add_line(lines,
                     "%" PRId64 " record%s started outside any award of the account in '%s'. Only "
                     "the time that falls in a later award counts against that allocation.",
                     count, plural((double)count), allocation->name);
    }
}

static void list_sizes(const struct sacct_doubts *doubts, const struct policy *policy,
                       GPtrArray *lines)
{
    if (doubts->cores_unsure)
        add_line(lines,
                 "the cores of %" PRId64 " record%s are estimated from their CPUs: their nodes are "
                 "not in slurm.conf, or may differ in threads to a core. The Partition and "
                 "NodeList columns settle that.",
                 doubts->cores_unsure, plural((double)doubts->cores_unsure));
    if (doubts->nodes_unseen &&
        (units_use_total(&policy->units, TOTAL_NODES) || prices_depend_on(policy, FIELD_NODES)))
        add_line(lines,
                 "%s no number of nodes, which a formula or a condition needs, so that is taken to "
                 "be 1. It shows in AllocTRES, or in NNodes.",
                 records_have(doubts->nodes_unseen).text);
    if (doubts->memory_unseen && (units_use_total(&policy->units, TOTAL_MEMORY_GB) ||
                                  prices_depend_on(policy, FIELD_MEMORY)))
        add_line(lines,
                 "%s no memory, which a formula or a condition needs, so that is taken to be 0. It "
                 "shows in AllocTRES, as mem=.",
                 records_have(doubts->memory_unseen).text);
}

static void list_gpus(const struct sacct_doubts *doubts, const struct policy *policy,
                      GPtrArray *lines)
{
    if (doubts->has[SACCT_ALLOC_TRES] && doubts->gpus_unseen && !doubts->gpus_seen)
        add_line(lines, "no job shows a GPU, though some ran on nodes that have them. GPUs show in "
                        "AllocTRES, where AccountingStorageTRES has gres/gpu.");
    if (doubts->shares_unseen && !doubts->shares_seen)
        add_line(lines, "no job shows a shard or an MPS share, though some ran on nodes that have "
                        "them. They show in AllocTRES, where AccountingStorageTRES has gres/shard "
                        "or gres/mps.");
    if (doubts->shares_unsure)
        add_line(lines,
                 "%s shards or MPS shares of unsure worth. They are charged at the least that "
                 "slurm.conf and gres.conf allow, which is nothing if those give their nodes none.",
                 records_have(doubts->shares_unsure).text);
    if (doubts->types_unsure)
        add_line(lines, "%s GPUs of no known type, which are charged at 1.",
                 records_have(doubts->types_unsure).text);
    if (doubts->types_unknown &&
        (prices_depend_on(policy, FIELD_GPU_TYPE) || prices_depend_on(policy, FIELD_MIG)))
        add_line(lines,
                 "%s GPUs whose type a condition needs, and neither sacct nor slurm.conf tells. "
                 "NodeList settles that where a node has one type. Types show in AllocTRES where "
                 "AccountingStorageTRES names them, as in gres/gpu:a100.",
                 records_have(doubts->types_unknown).text);
}

void sacct_doubts_list(const struct sacct_doubts *doubts, GPtrArray *lines)
{
    list_columns(doubts->has, doubts->policy, lines);
    list_states(doubts, lines);
    list_sizes(doubts, doubts->policy, lines);
    list_gpus(doubts, doubts->policy, lines);
    list_awards(doubts, lines);
}
