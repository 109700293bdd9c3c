/* The answer to `myusage`: an account's balances, and what the asker's recent jobs cost. */
#include <string.h>

#include "lib/ledger/lists.h"
#include "lib/query/statement.h"
#include "lib/util/text.h"
#include "plugins/controller/carried.h"
#include "plugins/controller/query/clerk.h"
#include "plugins/controller/query/membership.h"
#include "plugins/controller/scribe.h"
#include "plugins/controller/state.h"

#define RECENT_JOBS 50
#define RUNNING_JOBS_MAX 200

struct enquiry {
    const struct query *query;
    const struct asker *asker;
    const struct identity *who;
    struct policy *policy;
    bool associations;
    char *account;       /* the one asked for, in lower case; or NULL */
    GPtrArray *accounts; /* the asker's own */
    bool known;          /* whether `account` exists */
    struct statement statement;
    json_t *jobs;
    struct ledger_filter wanted; /* which of them */
};

/* An account that the asker has charged is shown with their own, whatever the lists say by now.
 * Not so under PrivateData: anyone may be able to charge any account. */
static void add_charged_accounts(struct enquiry *enquiry, const struct view *view)
{
    if (enquiry->statement.only_user)
        return;
    time_t at = enquiry->statement.span.start;
    if (enquiry->account) {
        if (view_users(view, enquiry->account, at))
            enquiry->known = true;
        return;
    }
    g_autoptr(GList) accounts = view_accounts(view);
    for (const GList *account = accounts; account; account = account->next) {
        GHashTable *users = view_users(view, account->data, at);
        if (users && g_hash_table_contains(users, enquiry->who->name))
            accounts_add(enquiry->accounts, account->data);
    }
}

/* The ledger applies the same filter to the runs that have ended. */
static bool is_wanted(const struct enquiry *enquiry, const struct run *run)
{
    const struct ledger_filter *wanted = &enquiry->wanted;
    const struct job_facts *facts = &run->shape->facts;
    if (strcmp(facts->user, wanted->user) != 0)
        return false;
    if (wanted->account && strcmp(facts->account, wanted->account) != 0)
        return false;
    return run->progress.until >= wanted->span.start && run->start < wanted->span.end;
}

static void add_job(struct enquiry *enquiry, const struct ledger_run *run, bool running)
{
    GTimeZone *zone = enquiry->policy->zone;
    g_autofree char *id = job_label(run->job_id, run->array_job_id, run->array_task_id);
    json_t *job = json_pack("{s:s, s:o, s:o, s:o, s:s, s:s?, s:I}", "job", id, "name",
                            json_text(run->name), "account", json_text(run->account), "partition",
                            json_text(run->partition), "start", show_instant(zone, run->start).text,
                            "end", running ? NULL : show_instant(zone, run->end).text, "seconds",
                            (json_int_t)run->seconds);
    g_autoptr(json_t) cost = cost_to_json(&run->cost);
    json_object_update(job, cost);
    json_array_append_new(enquiry->jobs, job);
}

static void add_ended_job(const struct ledger_run *run, void *enquiry)
{
    add_job(enquiry, run, false);
}

static int by_start(const void *left, const void *right)
{
    const struct run *a = *(const struct run *const *)left;
    const struct run *b = *(const struct run *const *)right;
    return a->start != b->start ? (a->start < b->start ? -1 : 1) : (a->job_id < b->job_id ? -1 : 1);
}

static void add_running_jobs(struct enquiry *enquiry)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, state.meter->runs);
    for (struct run *run; own->len < RUNNING_JOBS_MAX && (run = meter_next_running(&each));)
        if (is_wanted(enquiry, run))
            g_ptr_array_add(own, run);
    g_ptr_array_sort(own, by_start);
    for (guint i = 0; i < own->len; i++) {
        const struct run *run = own->pdata[i];
        const struct shape *shape = run->shape;
        struct ledger_run so_far = {run->job_id,
                                    shape->array_job_id,
                                    shape->array_task_id,
                                    shape->facts.user,
                                    shape->facts.account,
                                    shape->facts.partition,
                                    shape->facts.name,
                                    run->start,
                                    run->progress.until,
                                    run->progress.seconds,
                                    run->cost};
        add_job(enquiry, &so_far, true);
    }
}

/* Past periods and ended jobs are only on the disk. */
static bool read_ledger(struct enquiry *enquiry, GPtrArray *past, GError **failure)
{
    if (!past->len && !enquiry->jobs)
        return true;
    struct ledger *ledger = ledger_open(scribe_ledger_path(), false, failure);
    bool read = ledger != NULL;
    for (guint i = 0; read && i < past->len; i++)
        read = view_load(past->pdata[i], ledger, 1, failure);
    if (read && enquiry->jobs)
        read = ledger_recent_of(ledger, &enquiry->wanted, RECENT_JOBS, add_ended_job, enquiry,
                                failure);
    g_clear_pointer(&ledger, ledger_close);
    return read;
}

static json_t *refuse_for_no_figures(const struct enquiry *enquiry)
{
    if (state.ledger_fault)
        return refusal("the controller cannot read its ledger: %s", state.ledger_fault);
    struct period last;
    const struct view *view = state.meter->book->overall;
    if (view && !view_period(view, enquiry->statement.span.end - 1, &last))
        return refusal("that period is too far ahead");
    return json_loads(QUERY_PENDING, 0, NULL);
}

/* Needs the state. */
static json_t *draw_up(struct enquiry *enquiry)
{
    struct statement *statement = &enquiry->statement;
    statement->book = state.meter->book;
    if (!statement->book->overall)
        return refuse_for_no_figures(enquiry);
    add_charged_accounts(enquiry, statement->book->overall);
    for (guint i = 0; i < statement->past->len; i++)
        add_charged_accounts(enquiry, statement->past->pdata[i]);

    const char *account = enquiry->account;
    bool own = accounts_include(enquiry->accounts, account);
    if (account && !own && statement->only_user)
        return refusal("you are not in an account named '%s', and this cluster keeps other "
                       "accounts' usage private",
                       account);
    if (account && !own && !enquiry->known)
        return refusal("there is no account named '%s'. Leave --account out to see your own",
                       account);

    g_autoptr(json_t) balances = json_array();
    for (guint i = 0; i < (account ? 1 : enquiry->accounts->len); i++)
        if (!statement_add(statement, account ? account : enquiry->accounts->pdata[i], balances))
            return refuse_for_no_figures(enquiry);
    if (enquiry->jobs)
        add_running_jobs(enquiry);
    return json_pack("{s:o, s:o, s:s, s:O, s:O*}", "cluster", json_text(state.cluster->name),
                     "user", json_text(enquiry->who->name), "time",
                     show_instant(enquiry->policy->zone, statement->now).text, "balances", balances,
                     "jobs", enquiry->jobs);
}

static json_t *enquire(struct enquiry *enquiry)
{
    struct statement *statement = &enquiry->statement;
    const char *period = enquiry->query->period;
    statement->span = (struct period){statement->now, statement->now + 1};
    if (period && !parse_period(enquiry->policy->zone, period, &statement->span))
        return refusal("'%s' is not a period. Write a month as 2027-01, or a quarter as 2027-Q1",
                       period);
    enquiry->wanted = (struct ledger_filter){enquiry->who->name, enquiry->account, {0, INT64_MAX}};
    if (period)
        enquiry->wanted.span = statement->span;
    g_autoptr(GPtrArray) accounts = accounts_of_member(enquiry->policy, enquiry->associations,
                                                       enquiry->asker->uid, enquiry->who);
    enquiry->accounts = accounts;
    enquiry->known = enquiry->account &&
                     account_is_listed(enquiry->policy, enquiry->associations, enquiry->account);
    g_autoptr(GPtrArray) past =
        statement_past_views(enquiry->policy, statement->span, statement->now);
    g_autoptr(GError) failure = NULL;
    if (!read_ledger(enquiry, past, &failure))
        return refusal("the controller cannot read its ledger: %s", failure->message);
    statement->past = past;

    state_lock(TASK_QUERY, NULL);
    json_t *answer = state.meter ? draw_up(enquiry) : json_loads(QUERY_PENDING, 0, NULL);
    state_leave();
    return answer;
}

json_t *answer_usage(const struct query *query, const struct asker *asker)
{
    json_t *answer = refuse_unproven(asker, PRIVATE_USAGE | (query->jobs ? PRIVATE_DATA_JOBS : 0));
    if (answer)
        return answer;
    const struct identity *who = names_await(asker->uid);
    if (!who)
        return json_loads(QUERY_PENDING, 0, NULL);
    /* With no directory here, and no job of theirs, the asker's word is all there is to go by. */
    struct identity claimed = {.name = query->user, .groups = who->groups};
    if (!who->named && query->user && identities_are_carried() &&
        !is_kept_from(asker, PRIVATE_USAGE | PRIVATE_DATA_JOBS))
        who = &claimed;
    g_autofree char *account = query->account ? g_ascii_strdown(query->account, -1) : NULL;
    g_autoptr(json_t) jobs = query->jobs ? json_array() : NULL;
    struct enquiry enquiry = {
        .query = query, .asker = asker, .who = who, .account = account, .jobs = jobs};
    enquiry.statement.only_user = is_kept_from(asker, PRIVATE_USAGE) ? who->name : NULL;

    struct setting setting;
    state_lock(TASK_QUERY, &setting);
    enquiry.policy = policy_ref(setting.policy);
    enquiry.associations = setting.associations;
    enquiry.statement.now = setting.now;
    state_leave();
    answer = enquire(&enquiry);
    policy_unref(enquiry.policy);
    return answer;
}
