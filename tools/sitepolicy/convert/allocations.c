/* Converts GrpTRESMins into allocations. Most figures go into one. A figure that covers only some
 * of an account's jobs goes into another, which selects those. */
#include <string.h>

#include "lib/policy/parse.h"
#include "tools/sitepolicy/convert/parts.h"

struct budgets {
    struct conversion *conversion;
    const char *period;     /* NULL if Slurm's is one that no allocation has */
    json_t *allocations;    /* by their struct scope's key */
    GHashTable *qos_owners; /* see find_qos_owners */
};

/* The jobs that count against a figure. What is NULL selects all. */
struct scope {
    const struct dump_record *qos;
    const struct dump_record *account; /* without those under it */
    const char *partition;
    const char *gpu_type;
};

static const struct tres_unit {
    const char *tres, *key;
    double per_hour;             /* Slurm's figure for one of the unit */
    const char *label, *formula; /* NULL if the unit is built in */
} tres_units[] = {
    {"billing", "billing", 60, NULL, NULL}, /* convert_billing fills it in */
    {"cpu", "cpu_hours", 60, "CPU-hours", "cpus"},
    {"mem", "memory_gb_hours", 60 * 1024, "GB-hours", "memory_gb"},
    {"node", "node_hours", 60, "node-hours", "nodes"},
    {"gres/gpu", "gpu_hours", 60, NULL, NULL},
};

static bool cpus_are_cores(const struct slurm_conf *conf)
{
    if (!conf || !conf->cluster->kinds->len || conf->cluster->takes_new_nodes)
        return false;
    for (guint i = 0; i < conf->cluster->kinds->len; i++) {
        const struct node_kind *kind = conf->cluster->kinds->pdata[i];
        if (kind->cpus != kind->cores)
            return false;
    }
    return true;
}

static const struct tres_unit *unit_of(const struct conversion *conversion, const char *tres)
{
    static const struct tres_unit core_hours = {"cpu", "core_hours", 60, NULL, NULL};
    if (!strcmp(tres, "cpu") && cpus_are_cores(conversion->conf))
        return &core_hours;
    if (tres_gpu_type(tres))
        tres = "gres/gpu";
    for (size_t i = 0; i < G_N_ELEMENTS(tres_units); i++)
        if (!strcmp(tres, tres_units[i].tres))
            return &tres_units[i];
    return NULL;
}

static void add_unit(struct conversion *conversion, const struct tres_unit *unit)
{
    json_t *units = open_object(conversion->policy, "units");
    if (!strcmp(unit->key, "billing"))
        open_object(units, unit->key);
    else if (unit->formula)
        json_object_set_new(units, unit->key,
                            json_pack("{s:s, s:[{s:s}]}", "label", unit->label, "charge",
                                      "per_hour", unit->formula));
}

static const char *choose_period(const struct convert_request *request)
{
    static const char *const periods[][2] = {
        {"monthly", "month"}, {"quarterly", "quarter"}, {"daily", NULL}, {"weekly", NULL}};
    if (request->period)
        return request->period;
    for (size_t i = 0; i < G_N_ELEMENTS(periods); i++)
        if (conf_lists(request->conf, "priorityusageresetperiod", periods[i][0]))
            return periods[i][1];
    return "year";
}

static void note_differences(struct conversion *conversion, const char *period)
{
    const struct slurm_conf *conf = conversion->conf;
    if (!conversion->request->period && !strcmp(period, "year") &&
        !conf_lists(conf, "priorityusageresetperiod", "yearly"))
        add_note(conversion,
                 "no PriorityUsageResetPeriod says when usage starts again, so each GrpTRESMins is "
                 "taken to be for a calendar year. To choose, give --period, --year-starts, or "
                 "--start and --end.");
    if (!conf_lists(conf, "accountingstorageenforce", "safe"))
        add_note(conversion, "under an allocation, a job needs a time limit, and starts only if "
                             "all of that fits the balance.");
    if (!conf)
        return;
    const char *half_life = slurm_conf_setting(conf, "prioritydecayhalflife");
    if (!*half_life || half_life[strspn(half_life, "0:-")])
        add_note(conversion, "PriorityDecayHalfLife is not 0, so Slurm's usage fades and an "
                             "allocation's does not. The same figures will run out sooner.");
}

/* Where a budget keeps its figures. */
static json_t *figures_of(const struct budgets *budgets, json_t *budget)
{
    const struct convert_request *request = budgets->conversion->request;
    if (!request->start)
        return budget;
    json_t *awards = open_list(budget, "awards");
    if (!json_array_size(awards))
        json_array_append_new(
            awards, json_pack("{s:s, s:s}", "start", request->start, "end", request->end));
    return json_array_get(awards, 0);
}

static void add_selector(const struct conversion *conversion, const struct scope *scope,
                         json_t *allocation)
{
    g_autoptr(json_t) when = NULL;
    if (scope->qos)
        when = qos_conditions(conversion, scope->qos);
    else
        when = json_pack("[{}]");
    for (size_t i = 0; i < json_array_size(when); i++) {
        json_t *condition = json_array_get(when, i);
        if (scope->account)
            json_object_set_new(condition, "account", json_pack("[s]", scope->account->name));
        if (scope->partition)
            json_object_set_new(condition, "partition", json_pack("[s]", scope->partition));
        if (scope->gpu_type)
            json_object_set_new(condition, "gpu_type", json_pack("[s]", scope->gpu_type));
    }
    if (json_object_size(json_array_get(when, 0)))
        json_object_set_new(allocation, "when", json_conditions(when));
    if (!scope->account || scope->partition)
        return;
    g_autoptr(json_t) unless = partition_conditions(conversion, &scope->account, 1);
    if (json_array_size(unless))
        json_object_set_new(allocation, "unless", json_conditions(unless));
}

/* NULL if the policy has no room for another. */
static json_t *allocation_for(struct budgets *budgets, const struct scope *scope)
{
    struct conversion *conversion = budgets->conversion;
    const char *parts[] = {scope->qos ? scope->qos->name : NULL,
                           scope->account ? scope->account->name : NULL, scope->partition,
                           scope->gpu_type};
    g_autoptr(GString) key = g_string_new(NULL);
    g_autoptr(GString) name = g_string_new(scope->qos ? "budget-qos" : "budget");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_string_append_printf(key, "%s,", or_empty(parts[i]));
        if (parts[i])
            append_separated(name, "-", parts[i]);
    }
    json_t *allocation = json_object_get(budgets->allocations, key->str);
    json_t *list = open_list(conversion->policy, "allocations");
    if (allocation || json_array_size(list) == ALLOCATIONS_MAX)
        return allocation;

    allocation = json_pack("{s:o, s:s, s:s*}", "name", unique_name(conversion, name->str), "period",
                           budgets->period, "year_starts", conversion->request->year_starts);
    add_selector(conversion, scope, allocation);
    /* As in Slurm, an account with no figure has no limit. */
    figures_of(budgets, open_object(allocation, "default"));
    json_object_set(budgets->allocations, key->str, allocation);
    json_array_append_new(list, allocation);
    note_differences(conversion, budgets->period);
    return allocation;
}

static bool is_below(const struct dump_record *record, const struct dump_record *account)
{
    while (record && record->parent != account)
        record = record->parent;
    return record != NULL;
}

/* A member's figure covers the user's jobs in all partitions, and in the accounts below. Slurm's
 * leaves out those that another of the user's associations takes. */
static bool overlaps_another(const struct conversion *conversion, const struct dump_record *user)
{
    const GPtrArray *own = g_hash_table_lookup(conversion->associations, user->name);
    for (guint i = 0; i < own->len; i++) {
        const struct dump_record *other = own->pdata[i];
        if (is_below(other->parent, user->parent) ||
            (other->parent == user->parent && other->partition && !user->partition))
            return true;
    }
    return false;
}

/* Fills in the scope, and returns the account whose entry gets the figure. */
static const struct dump_record *place_figure(const struct budgets *budgets,
                                              const struct dump_setting *limit, struct scope *scope)
{
    const struct dump_record *record = limit->record;
    *scope = (struct scope){.partition = partition_named(budgets->conversion, record->partition),
                            .gpu_type = tres_gpu_type(limit->tres)};
    if (record->kind == RECORD_ACCOUNT)
        return record;
    if (record->kind == RECORD_USER) {
        if (overlaps_another(budgets->conversion, record))
            scope->account = record->parent;
        return record->parent;
    }
    const struct dump_record *owner = g_hash_table_lookup(budgets->qos_owners, record->name);
    if (owner && !dump_setting(owner, limit->key, limit->tres))
        return owner;
    scope->qos = record;
    return budgets->conversion->dump->root;
}

static bool can_convert(const struct budgets *budgets, const struct dump_setting *limit,
                        const struct tres_unit *unit)
{
    const char *why = NULL;
    if (!unit)
        why = "a unit counts only billing, CPUs, memory, nodes and GPUs. Keep it in Slurm.";
    else if (!strcmp(unit->tres, "mem") && !counts_memory(budgets->conversion->conf))
        why = MEMORY_IS_NOT_COUNTED;
    else if (!budgets->period)
        why = "Slurm resets usage every day or week, and an allocation's period is a month or "
              "more. Keep it in Slurm, or give --period and then scale the figure.";
    else if (limit->number / unit->per_hour > HOURS_MAX)
        why = "it is too large to limit anything.";
    if (why) {
        mark_left_out(budgets->conversion, limit, why);
        return false;
    }
    return strcmp(unit->tres, "gres/gpu") != 0 || can_limit_gpus(budgets->conversion, limit);
}

static void convert_figure(struct budgets *budgets, const struct dump_setting *limit)
{
    struct conversion *conversion = budgets->conversion;
    const struct tres_unit *unit = unit_of(conversion, limit->tres);
    if (is_for_lost_partition(conversion, limit) || !can_convert(budgets, limit, unit))
        return;
    struct scope scope;
    const struct dump_record *account = place_figure(budgets, limit, &scope);
    json_t *allocation = allocation_for(budgets, &scope);
    if (!allocation) {
        mark_left_out(conversion, limit,
                      "it needs more allocations than the " G_STRINGIFY(
                          ALLOCATIONS_MAX) " that a "
                                           "policy may have. Keep it in Slurm, or give the figure "
                                           "to an account.");
        return;
    }
    add_unit(conversion, unit);
    conversion->limits_gpu_hours |= !strcmp(unit->key, "gpu_hours");
    json_t *figures = open_object(open_object(allocation, "accounts"), account->name);
    if (limit->record->kind == RECORD_USER)
        figures = open_object(open_object(figures, "members"), limit->record->name);
    else
        figures = figures_of(budgets, figures);
    json_object_set_new(figures, unit->key, json_figure(limit->number / unit->per_hour));

    mark_converted(conversion, limit);
    g_autoptr(json_t) overridden = overriding_conditions(conversion, limit);
    if (json_array_size(overridden))
        mark_changed(conversion, limit,
                     "a job must fit this figure as well as its QOS's. In Slurm, a QOS's figure "
                     "overrides it.");
    if (scope.gpu_type)
        add_note(conversion, "under a GrpTRESMins for one type of GPU, a job that holds several "
                             "types is charged for all of its GPUs.");
}

void convert_allocations(struct conversion *conversion)
{
    g_autoptr(json_t) allocations = json_object();
    g_autoptr(GHashTable) owners = find_qos_owners(conversion);
    struct budgets budgets = {conversion, choose_period(conversion->request), allocations, owners};
    /* Accounts come first, so that theirs are not the figures for which there is no room. */
    for (enum record_kind kind = RECORD_ACCOUNT; kind <= RECORD_QOS; kind++) {
        for (guint i = 0; i < conversion->dump->records->len; i++) {
            const struct dump_record *record = conversion->dump->records->pdata[i];
            for (guint j = 0; record->kind == kind && j < record->settings->len; j++) {
                const struct dump_setting *limit = record->settings->pdata[j];
                if (limit->key == SETTING_GRP_TRES_MINS && !limit->replaced)
                    convert_figure(&budgets, limit);
            }
        }
    }
}
