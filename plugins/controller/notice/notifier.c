/* The thread that looks for notices that are due, and hands them to the mail program. */
#include "plugins/controller/notice/notifier.h"

#include "lib/accounting/meter.h"
#include "lib/notice/outbox.h"
#include "lib/util/text.h"
#include "plugins/controller/gate/ledger_writer.h"
#include "plugins/controller/runtime/walk.h"

#define REST_MS 500
#define POLL_MS 20 /* while the mail program runs */
#define MAIL_LIMIT_MS 60000
#define STOP_GRACE_MS 1000 /* for the programs to end, and again for those that are then killed */
#define ACCOUNTS_PER_SLICE 500
#define REST_PER_SCAN 100 /* looking for notices takes a hundredth of the time at most... */
#define SCAN_REST_US_MAX (30 * G_TIME_SPAN_SECOND) /* ...unless they would then be this late */

static struct {
    atomic_llong sent, failed, unsent;

    /* Only the thread uses these. */
    struct outbox *outbox;
    struct ledger *ledger; /* open only while there is mail */
    bool ledger_fails;
    gint64 next_scan; /* by the monotonic clock */
} mail;

struct notice_counts notifier_counts(void)
{
    return (struct notice_counts){mail.sent, mail.failed, mail.unsent};
}

static void report(const char *to, const char *subject, const char *fault)
{
    if (fault) {
        error("sitepolicy: notice: MailProg failed for %s: %s. It will be tried again: %s", to,
              fault, subject);
        mail.failed++;
    } else {
        info("sitepolicy: notice: mailed to %s: %s", to, subject);
        mail.sent++;
    }
}

/* A few accounts at a time, so that the state is never held for long. False if the figures are not
 * known, or another policy has come into force. */
static bool scan_allocation(const struct policy *policy, const struct allocation *allocation,
                            GArray *notices)
{
    const GPtrArray *accounts = policy->accounts;
    bool known = true;
    for (guint first = 0; known && first < accounts->len; first += ACCOUNTS_PER_SLICE) {
        if (first)
            rest(PAUSE_MS);
        struct context context;
        state_lock(TASK_UPKEEP, &context);
        known = context.meter && context.meter->totals->policy == policy &&
                usage_totals_table(context.meter->totals, allocation);
        for (guint i = first; known && i < MIN(first + ACCOUNTS_PER_SLICE, accounts->len); i++)
            if (account_has_recipient(accounts->pdata[i]))
                notices_find(&context, allocation, accounts->pdata[i], notices);
        state_unlock();
    }
    return known;
}

static void scan(void)
{
    gint64 began = g_get_monotonic_time();
    if (began < mail.next_scan)
        return;
    struct context context;
    state_lock(TASK_UPKEEP, &context);
    struct policy *policy = policy_ref(context.policy);
    state_unlock();
    g_autoptr(GArray) notices = g_array_new(FALSE, FALSE, sizeof(struct notice));
    bool whole = true;
    for (guint i = 0; whole && i < policy->allocations->len; i++)
        if (allocation_notifies(policy->allocations->pdata[i]))
            whole = scan_allocation(policy, policy->allocations->pdata[i], notices);
    if (whole)
        outbox_fill(mail.outbox, policy, notices);
    policy_unref(policy);
    gint64 now = g_get_monotonic_time();
    mail.next_scan = now + MIN((now - began) * REST_PER_SCAN, SCAN_REST_US_MAX);
}

static void send_ready(void)
{
    const slurm_conf_t *conf = slurm_conf_lock();
    g_autofree char *program = g_strdup(or_empty(conf->mail_prog));
    g_autofree char *cluster = g_strdup(or_empty(conf->cluster_name));
    g_autofree char *domain = g_strdup(conf->mail_domain);
    slurm_conf_unlock();

    g_autoptr(GError) failure = NULL;
    if (!mail.ledger)
        mail.ledger = ledger_open(ledger_writer_path(), false, &failure);
    if (mail.ledger)
        outbox_send(mail.outbox, mail.ledger,
                    &(struct mail_settings){program, cluster, domain, MAIL_LIMIT_MS}, time(NULL),
                    &failure);
    if (failure && !mail.ledger_fails)
        error("sitepolicy: notice: mail waits until the ledger can record it: %s",
              failure->message);
    mail.ledger_fails = failure != NULL;
}

static void wait_for_programs(bool cut_short)
{
    gint64 deadline = g_get_monotonic_time() + STOP_GRACE_MS * G_TIME_SPAN_MILLISECOND;
    while (outbox_running(mail.outbox) && g_get_monotonic_time() < deadline) {
        outbox_collect(mail.outbox, mail.ledger, time(NULL), cut_short);
        rest(POLL_MS);
    }
}

static int take_turn(bool last)
{
    NEEDS_NO_LOCK();
    if (!mail.outbox)
        mail.outbox = outbox_create(report);
    outbox_collect(mail.outbox, mail.ledger, time(NULL), false);
    if (last) {
        wait_for_programs(false);
        wait_for_programs(true);
    } else {
        scan();
        if (outbox_has_ready(mail.outbox, time(NULL)))
            send_ready();
    }
    mail.unsent = outbox_unsent(mail.outbox);
    if (outbox_running(mail.outbox))
        return POLL_MS;
    g_clear_pointer(&mail.ledger, ledger_close);
    if (last)
        g_clear_pointer(&mail.outbox, outbox_destroy);
    return REST_MS;
}

struct worker notifier = {.name = "sp-notice", .turn = take_turn};
