/* Tests finding, writing and sending notices, with a real ledger and a script for a mail program.
 */
#include <glib/gstdio.h>

#include "lib/notice/letter.h"
#include "lib/notice/outbox.h"
#include "test/unit/gate_fixture.h"
#include "test/unit/policy_fixture.h"

#define DAY (24 * HOUR)
#define ACCOUNTS "'accounts': {'physics': {'users': ['alice'], 'managers': ['alice', 'bob']}}, "
#define NOTIFY "'notify': {'used': ['100%', '80%'], 'days_left': [7, 20]}"
#define MONTHLY(keys)                                                                              \
    ACCOUNTS "'allocations': [{" keys ", " NOTIFY ", 'default': {'core_hours': 10, "               \
             "'gpu_hours': 0}}]"
#define AWARD(end)                                                                                 \
    ACCOUNTS "'allocations': [{'name': 'a', 'period': 'award', " NOTIFY ", 'accounts': "           \
             "{'physics': {'awards': [{'start': '2027-01-01', 'end': '" end "'}]}}}]"

static int taken;
static char last_fault[300];

static void count(const char *to G_GNUC_UNUSED, const char *subject G_GNUC_UNUSED,
                  const char *fault)
{
    taken += fault == NULL;
    g_strlcpy(last_fault, or_empty(fault), sizeof last_fault);
}

static GArray *find(const struct context *context)
{
    GArray *notices = g_array_new(FALSE, FALSE, sizeof(struct notice));
    for (guint i = 0; i < context->policy->accounts->len; i++)
        notices_find(context, context->policy->allocations->pdata[0],
                     context->policy->accounts->pdata[i], notices);
    return notices;
}

static void assert_due(const struct context *context, const char *expected)
{
    g_autoptr(GArray) notices = find(context);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < notices->len; i++)
        append_separated(list, ", ",
                         notice_threshold(&g_array_index(notices, struct notice, i)).text);
    assert_string_equal(list->str, expected);
}

static void use(const struct context *context, uint32_t id, int64_t seconds)
{
    end_run(context, start_run(context, id, "account=physics tasks=1 time=20:00:00"), seconds);
}

/* Runs the script for all that is due and ready, and returns how many mails it took. */
static int deliver(struct outbox *outbox, const struct context *context, const char *script,
                   int limit_ms)
{
    g_autofree char *text = g_strconcat("#!/bin/sh\n", script, "\n", NULL);
    write_file("mail", text);
    assert_int_equal(g_chmod("mail", 0700), 0);
    struct ledger *ledger = ledger_open("ledger.db", true, NULL);
    g_autoptr(GArray) notices = find(context);
    outbox_fill(outbox, context->policy, notices);
    struct mail_settings settings = {"./mail", "test", NULL, limit_ms};
    for (taken = 0; outbox_has_ready(outbox, context->now) || outbox_running(outbox);) {
        if (outbox_has_ready(outbox, context->now))
            assert_true(outbox_send(outbox, ledger, &settings, context->now, NULL));
        g_usleep(1000);
        outbox_collect(outbox, ledger, context->now, false);
    }
    ledger_close(ledger);
    return taken;
}

static int deliver_after_restart(const struct context *context)
{
    struct outbox *outbox = outbox_create(count);
    int mails = deliver(outbox, context, "exit 0", 60000);
    assert_int_equal(outbox_unsent(outbox), 0);
    outbox_destroy(outbox);
    return mails;
}

static void a_threshold_is_due_from_the_second_that_it_is_reached(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(MONTHLY("'name': 'a'"));
    use(&context, 1, 8 * HOUR - 1);
    assert_due(&context, "");
    use(&context, 2, 1);
    assert_due(&context, "used 80%");
    use(&context, 3, 2 * HOUR);
    context.now = FEBRUARY - 20 * DAY - 1;
    assert_due(&context, "used 80%, used 100%");
    context.now++;
    assert_due(&context, "used 80%, used 100%, 20 days before 2027-01-31");
    context.now = FEBRUARY - 1;
    assert_due(&context, "used 80%, used 100%, 7 days before 2027-01-31");
    context.now++;
    assert_due(&context, "");
}

static void nothing_is_due_in_audit_mode_or_after_an_award(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) audited = context_create(MONTHLY("'name': 'a', 'mode': 'audit'"));
    use(&audited, 1, 10 * HOUR);
    assert_due(&audited, "");
    g_auto(context_t) awarded = context_create(AWARD("2027-01-05"));
    assert_due(&awarded, "7 days before 2027-01-05");
    awarded.now += 5 * DAY;
    assert_due(&awarded, "");
}

static void a_letter_keeps_names_as_text(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(AWARD("2027-01-05"));
    g_autoptr(GArray) notices = find(&context);
    struct notice notice = g_array_index(notices, struct notice, 0);
    notice.account = &(struct account){
        .name = "x\n~!id %s", .managers = (char *[]){"-oQ", "alice", "|sh", "b@c.edu", NULL}};
    g_auto(letter_t) letter = letter_write(&notice, context.policy, "test", "example.edu");
    assert_string_equal(letter.to, "alice@example.edu,b@c.edu");
    assert_string_equal(
        letter.subject,
        "Account x?~!id %s on test has 5 days left: its award ends on 2027-01-05 [a]");
    assert_null(strstr(letter.body, "\n~"));
}

static void a_notice_is_sent_once_in_a_period_whatever_is_edited(void **state G_GNUC_UNUSED)
{
    const char *edits[] = {MONTHLY("'name': 'a'"), MONTHLY("'name': 'a'"),
                           MONTHLY("'name': 'b', 'was': ['a']")};
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_auto(context_t) context = context_create(edits[i]);
        use(&context, 1, 10 * HOUR);
        assert_int_equal(deliver_after_restart(&context), i ? 0 : 2);
        context.now = FEBRUARY;
        use(&context, 2, 9 * HOUR);
        assert_int_equal(deliver_after_restart(&context), i ? 0 : 1);
    }
}

static void an_award_that_is_extended_gets_a_notice_of_its_new_end(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) first = context_create(AWARD("2027-01-05"));
    assert_int_equal(deliver_after_restart(&first), 1);
    g_auto(context_t) extended = context_create(AWARD("2027-01-06"));
    assert_int_equal(deliver_after_restart(&extended), 1);
}

static void more_notices_than_may_run_at_once_are_all_sent(void **state G_GNUC_UNUSED)
{
    g_autoptr(GString) policy = g_string_new("'allocations': [{'name': 'a', 'default': "
                                             "{'core_hours': 1}, 'notify': {'days_left': [40]}}],"
                                             "'accounts': {'p0': {'managers': ['alice']}");
    for (int i = 1; i < 40; i++)
        g_string_append_printf(policy, ", 'p%d': {'email': 'pi%d@example.edu'}", i, i);
    g_auto(context_t) context = context_create(g_string_append_c(policy, '}')->str);
    assert_int_equal(deliver_after_restart(&context), 40);
    assert_int_equal(deliver_after_restart(&context), 0);
}

static void a_failure_is_tried_again_after_pauses_that_grow(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(AWARD("2027-01-05"));
    struct outbox *outbox = outbox_create(count);
    assert_int_equal(deliver(outbox, &context, "echo refused; exit 2", 60000), 0);
    assert_string_equal(last_fault, "it ended with status 2: refused");
    context.now += 60;
    assert_int_equal(deliver(outbox, &context, "exec yes", 50), 0);
    assert_string_equal(last_fault, "it did not end in time, and was killed");
    context.now += 239;
    assert_int_equal(deliver(outbox, &context, "exit 0", 60000), 0);
    assert_int_equal(outbox_unsent(outbox), 1);
    context.now++;
    assert_int_equal(deliver(outbox, &context, "grep -q 'No award follows'", 60000), 1);
    outbox_destroy(outbox);
    assert_int_equal(deliver_after_restart(&context), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_threshold_is_due_from_the_second_that_it_is_reached),
        cmocka_unit_test(nothing_is_due_in_audit_mode_or_after_an_award),
        cmocka_unit_test(a_letter_keeps_names_as_text),
        scratch_test(a_notice_is_sent_once_in_a_period_whatever_is_edited),
        scratch_test(an_award_that_is_extended_gets_a_notice_of_its_new_end),
        scratch_test(more_notices_than_may_run_at_once_are_all_sent),
        scratch_test(a_failure_is_tried_again_after_pauses_that_grow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
