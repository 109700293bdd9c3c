/* The answer to `myusage`: an account's balances, and what the caller's recent jobs cost. */
#include <string.h>

#include "lib/accounting/meter.h"
#include "lib/ledger/lists.h"
#include "lib/query/caps.h"
#include "lib/query/statement.h"
#include "lib/util/text.h"
#include "plugins/controller/gate/ledger_writer.h"
#include "plugins/controller/gate/sweep.h"
#include "plugins/controller/query/membership.h"
#include "plugins/controller/query/server.h"
#include "plugins/controller/runtime/names.h"
#include "plugins/controller/runtime/state.h"
#include "plugins/controller/slurm/client_identity.h"

#define RECENT_JOBS 50
#define RUNNING_JOBS_MAX 200

struct usage_request {
    const struct query *query;
    const struct caller *caller;
    const struct identity *identity;
    struct policy *policy;
    bool associations;
    char *account;       /* the one asked for, in lower case; or NULL */
    GPtrArray *accounts; /* the caller's own */
    bool known;          /* whether `account` exists */
    struct statement statement;
    json_t *jobs;
    struct ledger_filter wanted; /* which of them */
};

/* An account that the caller has charged is shown with their own, whatever the lists say by now.
 * Not so under PrivateData: anyone may be able to charge any account. */
static void add_charged_accounts(struct usage_request *request, const struct usage_table *table)
{
    if (request->statement.only_user)
        return;
    time_t at = request->statement.span.start;
    if (request->account) {
        if (usage_table_users(table, request->account, at))
            request->known = true;
        return;
    }
    g_autoptr(GList) accounts = usage_table_accounts(table);
    for (const GList *account = accounts; account; account = account->next) {
        GHashTable *users = usage_table_users(table, account->data, at);
        if (users && g_hash_table_contains(users, request->identity->name))
            accounts_add(request->accounts, account->data);
    }
}

/* The ledger applies the same filter to the runs that have ended. */
static bool is_wanted(const struct usage_request *request, const struct run *run)
{
    const struct ledger_filter *wanted = &request->wanted;
    const struct job_facts *facts = &run->spec->facts;
    if (strcmp(facts->user, wanted->user) != 0)
        return false;
    if (wanted->account && strcmp(facts->account, wanted->account) != 0)
        return false;
    return run->progress.until >= wanted->span.start && run->start < wanted->span.end;
}

static void add_job(struct usage_request *request, const struct ledger_run *run, bool running)
{
    GTimeZone *zone = request->policy->zone;
    g_autofree char *id = job_label(run->job_id, run->array_job_id, run->array_task_id);
    json_t *job = json_pack("{s:s, s:o, s:o, s:o, s:s, s:s?, s:I}", "job", id, "name",
                            json_text(run->name), "account", json_text(run->account), "partition",
                            json_text(run->partition), "start", show_instant(zone, run->start).text,
                            "end", running ? NULL : show_instant(zone, run->end).text, "seconds",
                            (json_int_t)run->seconds);
    g_autoptr(json_t) cost = cost_to_json(&request->policy->units, &run->cost);
    json_object_update(job, cost);
    json_array_append_new(request->jobs, job);
}

static void add_ended_job(const struct ledger_run *run, void *request)
{
    add_job(request, run, false);
}

static int by_start(const void *left, const void *right)
{
    const struct run *a = *(const struct run *const *)left;
    const struct run *b = *(const struct run *const *)right;
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return COMPARE(a->job_id, b->job_id);
}

static void add_running_jobs(const struct context *context, struct usage_request *request)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, context->meter->runs);
    for (struct run *run; own->len < RUNNING_JOBS_MAX && (run = meter_next_running(&each));)
        if (is_wanted(request, run))
            g_ptr_array_add(own, run);
    g_ptr_array_sort(own, by_start);
    for (guint i = 0; i < own->len; i++) {
        const struct run *run = own->pdata[i];
        const struct run_spec *spec = run->spec;
        struct ledger_run so_far = {
            run->job_id,         spec->array_job_id,    spec->array_task_id, spec->facts.user,
            spec->facts.account, spec->facts.partition, spec->facts.name,    run->start,
            run->progress.until, run->progress.seconds, run->cost,           END_UNKNOWN};
        add_job(request, &so_far, true);
    }
}

/* Past periods and ended jobs are only on the disk. */
static bool read_ledger(struct usage_request *request, GPtrArray *past, GError **failure)
{
    NEEDS_NO_LOCK();
    if (!past->len && !request->jobs)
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
    if (read && request->jobs)
        read = ledger_recent_of(ledger, &request->wanted, RECENT_JOBS, add_ended_job, request,
                                failure);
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

/* Adds those of the account that was asked for, or else of each of the caller's. */
static bool add_balances(struct usage_request *request, json_t *balances)
{
    if (request->account)
        return statement_add(&request->statement, request->account, balances);
    for (guint i = 0; i < request->accounts->len; i++)
        if (!statement_add(&request->statement, request->accounts->pdata[i], balances))
            return false;
    return true;
}

static json_t *build_answer(const struct context *context, struct usage_request *request)
{
    /* What was read from the ledger is in the units of the policy that was in force then. */
    if (!context->meter || context->meter->totals->policy != request->policy)
        return json_loads(QUERY_PENDING, 0, NULL);
    struct statement *statement = &request->statement;
    statement->meter = context->meter;
    if (!context->meter->totals->overall)
        return refuse_for_no_figures(context, request);
    add_charged_accounts(request, context->meter->totals->overall);
    for (guint i = 0; i < statement->past->len; i++)
        add_charged_accounts(request,
                             ((struct past_books *)statement->past->pdata[i])->books->table);

    const char *account = request->account;
    bool own = accounts_include(request->accounts, account);
    if (account && !own && statement->only_user)
        return refusal("you are not in an account named '%s', and this cluster keeps other "
                       "accounts' usage private",
                       account);
    if (account && !own && !request->known)
        return refusal("there is no account named '%s'. Leave --account out to see your own",
                       account);

    g_autoptr(json_t) balances = json_array();
    if (!add_balances(request, balances))
        return refuse_for_no_figures(context, request);
    if (request->jobs)
        add_running_jobs(context, request);
    return json_pack("{s:o, s:o, s:s, s:o, s:O, s:O*}", "cluster",
                     json_text(context->cluster->name), "user", json_text(request->identity->name),
                     "time", show_instant(request->policy->zone, statement->now).text, "labels",
                     labels_to_json(&request->policy->units), "balances", balances, "jobs",
                     request->jobs);
}

/* Adds what is held against each cap now, and what waits. */
static void add_waits(const struct context *context, const struct usage_request *request,
                      json_t *answer)
{
    json_t *balances = json_object_get(answer, "balances");
    if (!balances)
        return;
    balances_add_waiting(context, sweep_parked(), request->statement.only_user, balances);
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    const GPtrArray *accounts = request->accounts;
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
    request->wanted =
        (struct ledger_filter){request->identity->name, request->account, {0, INT64_MAX}};
    if (period)
        request->wanted.span = statement->span;
    g_autoptr(GPtrArray) accounts = accounts_of_member(request->policy, request->associations,
                                                       request->caller->uid, request->identity);
    request->accounts = accounts;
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
    add_waits(&context, request, answer);
    state_unlock();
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
    g_autoptr(json_t) jobs = NULL;
    if (query->jobs)
        jobs = json_array();
    struct usage_request request = {
        .query = query, .caller = caller, .identity = identity, .account = account, .jobs = jobs};
    if (is_kept_from(caller, PRIVATE_USAGE))
        request.statement.only_user = identity->name;

    struct context context;
    state_lock(TASK_QUERY, &context);
    request.policy = policy_ref(context.policy);
    request.associations = context.associations;
    request.statement.now = context.now;
    state_unlock();
    answer = answer_request(&request);
    policy_unref(request.policy);
    return answer;
}
