/* Checks each policy that is loaded: first against the cluster, and then against the directory. */
#include "plugins/controller/policy/check_thread.h"

#include "lib/check/check.h"
#include "lib/ledger/ledger.h"
#include "lib/util/text.h"
#include "plugins/controller/policy/check_facts.h"
#include "plugins/controller/runtime/worker.h"
#include "plugins/controller/slurm/client_identity.h"
#include "plugins/controller/slurm/slurm.h"

#define RETRY_MS 500

struct check_request {
    const char *policy_path, *ledger_path;
    struct policy *policy;
    struct sources *earlier;
    struct cluster_facts facts;
    guint errors, warnings; /* logged so far */
};

struct check_stage {
    const char *thread;
    void (*run)(struct check_request *request); /* takes the request */
    struct check_request *next;                 /* a newer one replaces it */
    bool running;
};

static void run_policy_stage(struct check_request *request);
static void run_people_stage(struct check_request *request);

static struct {
    pthread_mutex_t mutex; /* guards each stage's `next` and `running` */
    struct check_stage policy, people;
} stages = {
    .mutex = PTHREAD_MUTEX_INITIALIZER,
    .policy = {.thread = "sp-check", .run = run_policy_stage},
    .people = {.thread = "sp-check-names", .run = run_people_stage},
};

static void request_destroy(struct check_request *request)
{
    if (!request)
        return;
    policy_unref(request->policy);
    sources_destroy(request->earlier);
    g_free(request);
}

static void *run_stage(void *argument)
{
    struct check_stage *stage = argument;
    for (;;) {
        pthread_mutex_lock(&stages.mutex);
        struct check_request *request = g_steal_pointer(&stage->next);
        stage->running = request != NULL;
        pthread_mutex_unlock(&stages.mutex);
        if (!request)
            return NULL;
        stage->run(request);
    }
}

static void hand_over(struct check_stage *stage, struct check_request *request)
{
    pthread_mutex_lock(&stages.mutex);
    struct check_request *outdated = stage->next;
    stage->next = request;
    if (!stage->running)
        stage->running = thread_start(stage->thread, run_stage, stage);
    pthread_mutex_unlock(&stages.mutex);
    request_destroy(outdated);
}

static void log_findings(struct check_request *request, struct check_findings *findings)
{
    for (guint i = 0; i < findings->errors->len; i++)
        error("sitepolicy: check: %s", (const char *)findings->errors->pdata[i]);
    for (guint i = 0; i < findings->warnings->len; i++)
        info("sitepolicy: check: warning: %s", (const char *)findings->warnings->pdata[i]);
    for (guint i = 0; i < findings->notes->len; i++)
        info("sitepolicy: check: note: %s", (const char *)findings->notes->pdata[i]);
    request->errors += findings->errors->len;
    request->warnings += findings->warnings->len;
    check_findings_clear(findings);
}

static void run_people_stage(struct check_request *request)
{
    struct check_findings findings = check_findings_create();
    if (client_identities_are_used())
        add_line(findings.notes,
                 "%s: not checked: its users and groups, as under use_client_ids the controller "
                 "may have no directory. Run `sitepolicy check` on a login node.",
                 request->policy_path);
    else
        check_people(request->policy_path, request->policy, &request->facts, &findings);
    log_findings(request, &findings);
    info("sitepolicy: check: done, with %u error%s and %u warning%s", request->errors,
         plural(request->errors), request->warnings, plural(request->warnings));
    request_destroy(request);
}

/* A ledger that cannot be read is for sp-ledger to report. */
static void read_grants(struct check_request *request)
{
    g_autoptr(GError) failure = NULL;
    struct ledger *ledger = ledger_open(request->ledger_path, false, &failure);
    if (!ledger)
        return;
    ledger_use_units(ledger, &request->policy->units);
    request->facts.grants = ledger_grants(ledger, &failure);
    ledger_close(ledger);
    if (request->earlier)
        facts_read_earlier_policy(&request->facts, &request->earlier->policy);
}

static bool is_outdated(void)
{
    pthread_mutex_lock(&stages.mutex);
    bool outdated = stages.policy.next != NULL;
    pthread_mutex_unlock(&stages.mutex);
    return outdated;
}

static void run_policy_stage(struct check_request *request)
{
    while (!check_facts_gather(&request->facts)) {
        if (is_outdated() || layout_refused()) {
            request_destroy(request);
            return;
        }
        rest(RETRY_MS);
    }
    read_grants(request);
    struct check_findings findings = check_findings_create();
    check_policy(request->policy_path, request->policy, &request->facts, &findings);
    log_findings(request, &findings);
    check_facts_clear(&request->facts);
    hand_over(&stages.people, request);
}

void check_thread_ask(const char *policy_path, const char *ledger_path, const struct policy *policy,
                      struct sources *earlier)
{
    struct check_request *request = g_new0(struct check_request, 1);
    request->policy_path = policy_path;
    request->ledger_path = ledger_path;
    request->policy = policy_ref(policy);
    request->earlier = earlier;
    hand_over(&stages.policy, request);
}
