/* The answer to `sitepolicy metrics`: families of samples, which the command only prints. */
#include <math.h>

#include "lib/accounting/balance.h"
#include "lib/accounting/meter.h"
#include "lib/accounting/slices.h"
#include "lib/util/text.h"
#include "plugins/controller/gate/ledger_writer.h"
#include "plugins/controller/gate/sweep.h"
#include "plugins/controller/notice/notifier.h"
#include "plugins/controller/policy/decision_log.h"
#include "plugins/controller/policy/reload.h"
#include "plugins/controller/policy/verdict_log.h"
#include "plugins/controller/priority/refresh.h"
#include "plugins/controller/query/server.h"
#include "plugins/controller/runtime/walk.h"

#define ACCOUNTS_PER_SLICE 2000

static const char *const task_names[TASKS] = {"submit", "gate",    "run",   "priority",
                                              "sweep",  "refresh", "query", "upkeep"};
static const char *const outcome_names[] = {"refused", "rewritten", "warned", "audited"};

struct account_balance {
    const struct allocation *allocation;
    char *account;
    bool has_balance; /* it has none outside its awards */
    struct balance balance;
};

/* Returns its list of samples. A name that ends in _total is a counter's. */
static json_t *family(json_t *families, const char *name, const char *help)
{
    json_t *samples = json_array();
    g_autofree char *full = g_strconcat("sitepolicy_", name, NULL);
    json_array_append_new(families,
                          json_pack("{s:s, s:s, s:s, s:o}", "name", full, "type",
                                    g_str_has_suffix(name, "_total") ? "counter" : "gauge", "help",
                                    help, "samples", samples));
    return samples;
}

/* After the value come the labels' names and values, and a NULL. */
static G_GNUC_NULL_TERMINATED void sample(json_t *samples, double value, ...)
{
    json_t *labels = json_object();
    va_list arguments;
    va_start(arguments, value);
    for (const char *name; (name = va_arg(arguments, const char *));)
        json_object_set_new(labels, name, json_text(va_arg(arguments, const char *)));
    va_end(arguments);
    json_array_append_new(samples, json_pack("{s:o, s:f}", "labels", labels, "value", value));
}

static void single(json_t *families, const char *name, const char *help, double value)
{
    sample(family(families, name, help), value, NULL);
}

static void add_health(json_t *families, const struct meter *meter)
{
    const struct policy_in_force *in_force = reload_in_force();
    const struct ledger_status *ledger = ledger_writer_status();
    single(families, "policy_ok", "1 if the policy on disk is the one in force.", !in_force->fault);
    single(families, "policy_loaded_timestamp_seconds",
           "When the policy in force was loaded; 0 if there is none.", (double)in_force->loaded);
    single(families, "policy_audit", "1 if the whole policy is in audit mode.",
           in_force->site->policy->audit);
    g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
    site_missing_plugins(in_force->site, in_force->plugins, missing);
    single(families, "plugins_missing", "Plugins that the policy needs and slurm.conf lacks.",
           missing->len);
    single(families, "ledger_ok", "1 if the ledger can be read and written.", !ledger->fault);
    single(families, "ledger_written_timestamp_seconds",
           "When runs were last written; 0 if none since the start.", (double)ledger->written);
    single(families, "ledger_unwritten_entries", "Entries that wait to be written to the ledger.",
           meter->segments->len);
    single(families, "ledger_dropped_entries_total",
           "Entries left out because too many were waiting.", (double)meter->dropped);
    single(families, "decision_log_dropped_lines_total", "Decisions that could not be logged.",
           (double)decision_log_lost());
}

static void add_notices(json_t *families)
{
    struct notice_counts counts = notifier_counts();
    json_t *samples = family(families, "notices_total", "Notices that were handed to MailProg.");
    sample(samples, (double)counts.sent, "result", "sent", NULL);
    sample(samples, (double)counts.failed, "result", "failed", NULL);
    single(families, "notices_unsent", "Notices that are due, and have not been sent.",
           (double)counts.unsent);
}

static void add_units(json_t *families, const struct units *units)
{
    json_t *labels = family(families, "unit_info", "The key and label of each resource's unit.");
    json_t *prices = family(families, "unit_price", "What 3,600 of a unit's seconds cost.");
    for (int i = 0; i < units->count; i++) {
        const struct unit *unit = &units->of[i];
        sample(labels, 1, "resource", unit->resource, "unit", unit->key, "label", unit->label,
               NULL);
        if (unit->currency)
            sample(prices, unit->money, "resource", unit->resource, "currency", unit->currency,
                   NULL);
    }
}

static void add_centre(json_t *families, const struct ledger_sync *sync)
{
    json_t *synced = family(families, "centre_synced_timestamp_seconds",
                            "How fresh this cluster's knowledge of each is; 0 if it has none.");
    sample(synced, sync ? (double)sync->synced : 0, "cluster", slurm_conf.cluster_name, NULL);
    if (!sync)
        return;
    for (guint i = 0; i < sync->peers->len; i++) {
        const struct ledger_peer *peer = &g_array_index(sync->peers, struct ledger_peer, i);
        if (!peer->retired)
            sample(synced, (double)peer->synced, "cluster", peer->name, NULL);
    }
    single(families, "centre_disagreements", "Places in which the clusters' policies disagree.",
           sync->disagreements);
    single(families, "centre_needs_recovery",
           "1 if this cluster has no slices until sitepolicy sync --recover.", sync->copied);
}

static void add_waiting(json_t *samples, const char *kind, const char *name)
{
    struct parked_jobs jobs = parked_count(sweep_parked(), &(struct parked_key){.name = name});
    sample(samples, (double)jobs.tasks, "kind", kind, "name", name, NULL);
}

static void add_verdicts(json_t *families, const struct policy *policy)
{
    json_t *samples =
        family(families, "waiting_jobs", "Jobs and array tasks that wait for a cap or allocation.");
    for (guint i = 0; i < policy->caps->len; i++)
        add_waiting(samples, "cap", ((struct cap *)policy->caps->pdata[i])->name);
    for (guint i = 0; i < policy->allocations->len; i++)
        add_waiting(samples, "allocation",
                    ((struct allocation *)policy->allocations->pdata[i])->name);

    const struct verdict_counts *verdicts = verdict_log_counts();
    samples = family(families, "requests_total", "Submissions and updates that were judged.");
    sample(samples, (double)verdicts->accepted, "verdict", "accepted", NULL);
    sample(samples, (double)verdicts->refused, "verdict", "refused", NULL);

    samples = family(families, "verdicts_total", "What each rule, hook, cap or allocation found.");
    json_t *errors = family(families, "lua_errors_total", "Calls of each Lua hook that failed.");
    g_autoptr(GList) rules = NULL;
    if (verdicts->by_rule)
        rules = g_list_sort(g_hash_table_get_keys(verdicts->by_rule), (GCompareFunc)g_strcmp0);
    for (const GList *rule = rules; rule; rule = rule->next) {
        const int64_t *counts = g_hash_table_lookup(verdicts->by_rule, rule->data);
        for (size_t i = 0; i < G_N_ELEMENTS(outcome_names); i++)
            sample(samples, (double)counts[i], "rule", rule->data, "verdict", outcome_names[i],
                   NULL);
        if (counts[OUTCOME_FAILED])
            sample(errors, (double)counts[OUTCOME_FAILED], "rule", rule->data, NULL);
    }
}

static void add_timings(json_t *families)
{
    json_t *calls = family(families, "hook_calls_total", "Calls of each hook or background task.");
    json_t *total = family(families, "hook_seconds_total", "Time spent in them.");
    json_t *longest = family(families, "hook_longest_seconds", "The longest call since the start.");
    for (enum task t = 0; t < TASKS; t++) {
        struct timing timing = state_timing(t);
        sample(calls, (double)timing.calls, "hook", task_names[t], NULL);
        sample(total, (double)timing.total_ns / 1e9, "hook", task_names[t], NULL);
        sample(longest, (double)timing.longest_ns / 1e9, "hook", task_names[t], NULL);
    }
    single(families, "priority_refresh_seconds",
           "How long the last refresh of all priorities held the job lock, in all its slices.",
           refresh_seconds());
}

/* The accounts that the allocation may have figures for, some more than once. */
static GPtrArray *list_accounts(const struct policy *policy, const struct allocation *allocation)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < policy->accounts->len; i++)
        g_ptr_array_add(names, g_strdup(((struct account *)policy->accounts->pdata[i])->name));
    g_autoptr(GList) listed = g_hash_table_get_keys(allocation->accounts);
    for (const GList *name = listed; name; name = name->next)
        g_ptr_array_add(names, g_strdup(name->data));

    struct context context;
    state_lock(TASK_QUERY, &context);
    const struct usage_table *table = NULL;
    if (context.meter && context.meter->totals->policy == policy)
        table = usage_totals_table(context.meter->totals, allocation);
    g_autoptr(GList) charged = NULL;
    if (table)
        charged = usage_table_accounts(table);
    for (const GList *name = charged; name; name = name->next)
        g_ptr_array_add(names, g_strdup(name->data));
    state_unlock();
    return names;
}

/* Only copies, and a few accounts at a time, so that the state is never held for long. False if
 * another policy has come into force meanwhile. */
static bool gather_balances(const struct policy *policy, const struct allocation *allocation,
                            GArray *balances)
{
    g_autoptr(GPtrArray) names = list_accounts(policy, allocation);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint first = 0; first < names->len; first += ACCOUNTS_PER_SLICE) {
        if (first)
            rest(PAUSE_MS);
        struct context context;
        state_lock(TASK_QUERY, &context);
        bool current = context.policy == policy;
        for (guint i = first; current && i < MIN(first + ACCOUNTS_PER_SLICE, names->len); i++) {
            char *name = names->pdata[i];
            struct account_balance entry = {.allocation = allocation};
            const struct budget *budget = allocation_budget(allocation, name);
            if (!g_hash_table_add(seen, name) || !budget)
                continue;
            entry.has_balance = budget_figures(budget, context.now) != NULL;
            if (entry.has_balance && !allocation_balance(context.usage_source, allocation, name,
                                                         context.now, &entry.balance))
                continue;
            entry.account = g_strdup(name);
            g_array_append_val(balances, entry);
        }
        state_unlock();
        if (!current)
            return false;
    }
    return true;
}

/* Each family that an account's balance has a sample in. */
struct balance_families {
    json_t *granted, *used, *committed, *available, *available_here, *carried, *borrowable;
    json_t *active, *start, *end, *parent;
};

static void add_amounts(json_t *samples, const struct account_balance *entry,
                        const struct amounts *hours)
{
    const struct units *units = entry->allocation->units;
    for (int unit = 0; unit < units->count; unit++)
        if (isfinite(hours->of[unit]))
            sample(samples, round(hours->of[unit] * 3600 * 1000) / 1000, "allocation",
                   entry->allocation->name, "account", entry->account, "resource",
                   units->of[unit].resource, NULL);
}

static void add_of_account(json_t *samples, const struct account_balance *entry, double value)
{
    sample(samples, value, "allocation", entry->allocation->name, "account", entry->account, NULL);
}

static void add_balance(const struct balance_families *lists, const struct account_balance *entry)
{
    const struct allocation *allocation = entry->allocation;
    const struct balance *balance = &entry->balance;
    const struct budget *above = allocation_budget_above(allocation, entry->account);
    if (above)
        sample(lists->parent, 1, "allocation", allocation->name, "account", entry->account,
               "parent", above->account, NULL);
    if (allocation->cycle.kind == PERIOD_AWARD)
        add_of_account(lists->active, entry, entry->has_balance);
    if (!entry->has_balance)
        return;
    if (allocation->cycle.kind == PERIOD_AWARD) {
        add_of_account(lists->start, entry, (double)balance->period.start);
        add_of_account(lists->end, entry, (double)balance->period.end);
    }
    add_amounts(lists->granted, entry, &balance->granted);
    add_amounts(lists->used, entry, &balance->used);
    add_amounts(lists->committed, entry, &balance->committed);
    add_amounts(lists->available, entry, &balance->available);
    if (balance->shared)
        add_amounts(lists->available_here, entry, &balance->available_here);
    if (allocation_carries(allocation))
        add_amounts(lists->carried, entry, &balance->carried);
    if (allocation->borrow > 0)
        add_amounts(lists->borrowable, entry, &balance->borrowable);
}

static void add_balances(json_t *families, const GArray *balances)
{
    struct balance_families lists;
    lists.granted = family(families, "granted_seconds", "What the account is granted this period.");
    lists.used = family(families, "used_seconds", "What it has used.");
    lists.committed = family(families, "committed_seconds", "What its running jobs may still use.");
    lists.available =
        family(families, "available_seconds", "Granted and borrowable, less used and committed.");
    lists.available_here =
        family(families, "available_here_seconds",
               "Of a shared allocation: what this cluster can start without a sync.");
    lists.carried =
        family(families, "carried_seconds",
               "The part of granted that is from earlier periods; negative for a debt.");
    lists.borrowable = family(families, "borrowable_seconds", "How far it may overdraw.");
    lists.active = family(families, "award_active", "1 if one of its awards holds the present.");
    lists.start = family(families, "award_start_timestamp_seconds", "When that award began.");
    lists.end = family(families, "award_end_timestamp_seconds", "When it ends.");
    lists.parent =
        family(families, "parent_info", "The nearest account above it whose figures include its.");
    for (guint i = 0; i < balances->len; i++) {
        const struct account_balance *entry = &g_array_index(balances, struct account_balance, i);
        add_balance(&lists, entry);
        g_free(entry->account);
    }
}

json_t *answer_metrics(const struct caller *caller)
{
    NEEDS_NO_LOCK();
    json_t *families = json_array();
    g_autoptr(GArray) balances = g_array_new(FALSE, FALSE, sizeof(struct account_balance));
    bool hidden = is_kept_from(caller, PRIVATE_USAGE);
    struct context context;
    state_lock(TASK_QUERY, &context);
    struct policy *policy = policy_ref(context.policy);
    bool metering = context.meter != NULL;
    if (metering) {
        add_health(families, context.meter);
        add_verdicts(families, policy);
        add_timings(families);
        add_notices(families);
        if (policy->centre)
            add_centre(families, slices_source(context.meter->totals->slices));
        add_units(families, &policy->units);
    }
    state_unlock();
    bool whole = true;
    for (guint i = 0; metering && !hidden && whole && i < policy->allocations->len; i++)
        whole = gather_balances(policy, policy->allocations->pdata[i], balances);
    add_balances(families, balances);
    policy_unref(policy);
    if (!whole) {
        json_decref(families);
        return json_loads(QUERY_PENDING, 0, NULL);
    }
    return json_pack("{s:o, s:b}", "metrics", families, "balances_hidden", hidden);
}
