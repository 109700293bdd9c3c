/* The answer to `myusage`: whose balances and jobs the caller wants, and may see. */
#include <string.h>

#include "lib/accounting/meter.h"
#include "lib/query/caps.h"
#include "lib/query/managed.h"
#include "lib/query/statement.h"
#include "lib/util/text.h"
#include "plugins/controller/gate/ledger_writer.h"
#include "plugins/controller/gate/sweep.h"
#include "plugins/controller/query/membership.h"
#include "plugins/controller/query/server.h"
#include "plugins/controller/query/usage_jobs.h"
#include "plugins/controller/runtime/names.h"
#include "plugins/controller/runtime/state.h"
#include "plugins/controller/slurm/client_identity.h"

#define MANAGED_SHOWN_MAX 25                 /* accounts, beside the caller's own */
#define GROUP_JOBS_SECONDS (31 * 24 * 3600L) /* how far back they are looked for */

struct usage_request {
    const struct query *query;
    const struct caller *caller;
    const struct identity *identity;
    struct policy *policy;
    bool associations;
    char *account;       /* the one asked for, in lower case; or NULL */
    GPtrArray *accounts; /* the caller's own */
    GPtrArray *managed;  /* the highest first */
    bool known;          /* whether `account` exists */
    struct statement statement;
    struct job_listing own_jobs, group_jobs;
};

/* An account that the caller has charged is shown with their own, whatever the lists say by now.
 * Not so under PrivateData: anyone may be able to charge any account. */
static void add_charged_accounts(struct usage_request *request, const struct usage_table *table,
                                 time_t at)
{
    if (request->statement.only_user)
        return;
    if (request->account && usage_table_users(table, request->account, at))
        request->known = true;
    g_autoptr(GList) accounts =
        g_list_sort(usage_table_accounts_of(table, request->identity->name), (GCompareFunc)strcmp);
    for (const GList *account = accounts; account; account = account->next) {
        GHashTable *users = usage_table_users(table, account->data, at);
        if (users && g_hash_table_contains(users, request->identity->name))
            accounts_add(request->accounts, account->data);
    }
}

static void add_all_charged_accounts(struct usage_request *request, const struct meter *meter)
{
    const struct statement *statement = &request->statement;
    struct period period;
    time_t at = statement->span.start;
    for (guint i = 0; i < statement->past->len; i++) {
        const struct past_books *past = statement->past->pdata[i];
        if (past->allocation)
            continue;
        add_charged_accounts(request, past->books->table, past->period.start);
        at = past->period.end;
    }
    for (; at < statement->span.end && usage_table_period(meter->totals->overall, at, &period);
         at = period.end)
        add_charged_accounts(request, meter->totals->overall, at);
}

/* Past periods and ended jobs are only on the disk. */
static bool read_ledger(struct usage_request *request, GPtrArray *past, GError **failure)
{
    NEEDS_NO_LOCK();
    if (!past->len && !request->own_jobs.jobs)
        return true;
    struct ledger *ledger = ledger_open(ledger_writer_path(), false, failure);
    bool read = ledger != NULL;
    if (read)
        ledger_use_units(ledger, &request->policy->units);
    for (guint i = 0; read && i < past->len; i++) {
        struct past_books *each = past->pdata[i];
        each->books = books_read(ledger, request->policy, each->allocation, each->period.start,
                                 request->statement.now, failure);
        read = each->books != NULL;
    }
    read = read && job_listing_add_ended(&request->own_jobs, ledger, failure) &&
           job_listing_add_ended(&request->group_jobs, ledger, failure);
    g_clear_pointer(&ledger, ledger_close);
    return read;
}

static json_t *refuse_for_no_figures(const struct context *context,
                                     const struct usage_request *request)
{
    if (ledger_writer_status()->fault)
        return refusal("the controller cannot read its ledger: %s", ledger_writer_status()->fault);
    struct period last;
    const struct usage_table *table = context->meter->totals->overall;
    if (table && !usage_table_period(table, request->statement.span.end - 1, &last))
        return refusal("that period is too far ahead");
    return json_loads(QUERY_PENDING, 0, NULL);
}

/* The account that was asked for, or else the caller's own and the first that they manage. */
static GPtrArray *accounts_to_show(const struct usage_request *request, json_int_t *left_out)
{
    GPtrArray *shown = g_ptr_array_new();
    if (request->account) {
        g_ptr_array_add(shown, request->account);
        return shown;
    }
    *left_out = g_hash_table_size(request->statement.managed);
    for (guint i = 0; i < request->accounts->len; i++) {
        g_ptr_array_add(shown, request->accounts->pdata[i]);
        if (g_hash_table_contains(request->statement.managed, request->accounts->pdata[i]))
            --*left_out;
    }
    guint most = shown->len + MANAGED_SHOWN_MAX;
    for (guint i = 0; i < request->managed->len && shown->len < most; i++) {
        if (accounts_include(shown, request->managed->pdata[i]))
            continue;
        g_ptr_array_add(shown, request->managed->pdata[i]);
        --*left_out;
    }
    return shown;
}

static json_t *build_answer(const struct context *context, struct usage_request *request)
{
    /* What was read from the ledger is in the units of the policy that was in force then. */
    if (!context->meter || context->meter->totals->policy != request->policy)
        return json_loads(QUERY_PENDING, 0, NULL);
    struct statement *statement = &request->statement;
    statement->context = context;
    if (!context->meter->totals->overall)
        return refuse_for_no_figures(context, request);
    add_all_charged_accounts(request, context->meter);

    const char *account = request->account;
    bool own = account && (accounts_include(request->accounts, account) ||
                           g_hash_table_contains(statement->managed, account));
    if (account && !own && statement->only_user)
        return refusal("you are not in an account named '%s', and this cluster keeps other "
                       "accounts' usage private",
                       account);
    if (account && !own && !request->known)
        return refusal("there is no account named '%s'. Leave --account out to see your own",
                       account);

    g_autoptr(json_t) balances = json_array();
    json_int_t left_out = 0;
    g_autoptr(GPtrArray) shown = accounts_to_show(request, &left_out);
    if (!statement_add(statement, shown, balances))
        return refuse_for_no_figures(context, request);
    job_listing_add_running(&request->own_jobs, context);
    job_listing_add_running(&request->group_jobs, context);
    return json_pack("{s:o, s:o, s:s, s:o, s:O, s:O*, s:O*, s:{s:I, s:I, s:I}}", "cluster",
                     json_text(context->cluster->name), "user", json_text(request->identity->name),
                     "time", show_instant(request->policy->zone, statement->now).text, "labels",
                     labels_to_json(&request->policy->units), "balances", balances, "jobs",
                     request->own_jobs.jobs, "group_jobs", request->group_jobs.jobs, "left_out",
                     "accounts", left_out, "jobs", (json_int_t)request->own_jobs.left_out,
                     "group_jobs", (json_int_t)request->group_jobs.left_out);
}

/* Those of the managed accounts that are within `top`, or for NULL all. It borrows their names. */
static GHashTable *managed_set(const struct usage_request *request, const char *top)
{
    GHashTable *set = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < request->managed->len; i++)
        if (!top || account_is_within(request->policy, request->managed->pdata[i], top))
            g_hash_table_add(set, request->managed->pdata[i]);
    return set;
}

static void start_job_listings(struct usage_request *request)
{
    const struct statement *statement = &request->statement;
    struct ledger_filter wanted = {request->identity->name, request->account, statement->span};
    if (statement->of_present)
        wanted.span = (struct period){0, INT64_MAX};
    request->own_jobs =
        (struct job_listing){.policy = request->policy, .wanted = wanted, .jobs = json_array()};
    if (statement->of_present)
        wanted.span.start = statement->now - GROUP_JOBS_SECONDS;
    request->group_jobs = (struct job_listing){.policy = request->policy,
                                               .wanted = wanted,
                                               .group = managed_set(request, request->account)};
    if (g_hash_table_size(request->group_jobs.group))
        request->group_jobs.jobs = json_array();
}

/* Adds what is held against each cap now, and what waits. `accounts` are those that the caller may
 * use, without any that they have left. */
static void add_waits(const struct context *context, const struct usage_request *request,
                      const GPtrArray *accounts, json_t *answer)
{
    json_t *balances = json_object_get(answer, "balances");
    if (!balances)
        return;
    balances_add_waiting(context, sweep_parked(), &request->statement, balances);
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    if (request->account) {
        g_ptr_array_add(named, request->account);
        accounts = named;
    }
    json_object_set_new(answer, "caps",
                        caps_to_json(context, sweep_parked(), request->identity, accounts));
}

static json_t *answer_request(struct usage_request *request)
{
    struct statement *statement = &request->statement;
    const char *period = request->query->period;
    statement->span = (struct period){statement->now, statement->now + 1};
    if (period && !parse_period(request->policy->zone, period, &statement->span))
        return refusal("'%s' is not a period. Write a month as 2027-01, a quarter as 2027-Q1, "
                       "a year as 2027, or a day as 2027-01-15",
                       period);
    statement->of_present = !period;
    g_autoptr(GPtrArray) accounts = accounts_of_member(request->policy, request->associations,
                                                       request->caller->uid, request->identity);
    request->accounts = accounts;
    g_autoptr(GPtrArray) usable = g_ptr_array_new();
    for (guint i = 0; i < accounts->len; i++)
        g_ptr_array_add(usable, accounts->pdata[i]);
    g_autoptr(GPtrArray) managed = accounts_of_manager(request->policy, request->associations,
                                                       request->caller->uid, request->identity);
    request->managed = managed;
    g_autoptr(GHashTable) all_managed = managed_set(request, NULL);
    statement->managed = all_managed;
    statement->own = accounts;
    statement->caller = request->identity->name;
    if (request->query->jobs)
        start_job_listings(request);
    request->known = request->account &&
                     account_is_listed(request->policy, request->associations, request->account);
    g_autoptr(GPtrArray) past =
        statement_past_books(request->policy, statement->span, statement->now);
    g_autoptr(GError) failure = NULL;
    if (!read_ledger(request, past, &failure))
        return refusal("the controller cannot read its ledger: %s", failure->message);
    statement->past = past;

    struct context context;
    state_lock(TASK_QUERY, &context);
    json_t *answer = build_answer(&context, request);
    add_waits(&context, request, usable, answer);
    state_unlock();
    statement_finish(statement);
    return answer;
}

json_t *answer_usage(const struct query *query, const struct caller *caller)
{
    NEEDS_NO_LOCK();
    uint16_t private_flags = PRIVATE_USAGE;
    if (query->jobs)
        private_flags |= PRIVATE_DATA_JOBS;
    json_t *answer = refuse_unproven(caller, private_flags);
    if (answer)
        return answer;
    const struct identity *identity = names_await(caller->uid);
    if (!identity)
        return json_loads(QUERY_PENDING, 0, NULL);
    /* With no directory here, and no job of theirs, the caller's word is all there is to go by. */
    struct identity claimed = {.name = query->user, .groups = identity->groups};
    if (!identity->named && query->user && client_identities_are_used() &&
        !is_kept_from(caller, PRIVATE_USAGE | PRIVATE_DATA_JOBS))
        identity = &claimed;
    g_autofree char *account = NULL;
    if (query->account)
        account = g_ascii_strdown(query->account, -1);
    struct usage_request request = {
        .query = query, .caller = caller, .identity = identity, .account = account};
    if (is_kept_from(caller, PRIVATE_USAGE))
        request.statement.only_user = identity->name;

    struct context context;
    state_lock(TASK_QUERY, &context);
    request.policy = policy_ref(context.policy);
    request.associations = context.associations;
    request.statement.now = context.now;
    state_unlock();
    answer = answer_request(&request);
    json_decref(request.own_jobs.jobs);
    json_decref(request.group_jobs.jobs);
    g_clear_pointer(&request.group_jobs.group, g_hash_table_unref);
    policy_unref(request.policy);
    return answer;
}
