/* What a Lua rule can read, edit and say, and how its mistakes are reported. */
#include "test/unit/lua_fixture.h"

#include <string.h>

#include "lib/rules/judge.h"

#define REFUSED                                                                                    \
    "A site rule failed while checking this job. Please tell the cluster's administrators."

static void assert_prints(struct fixture *fixture, const char *sections, const char *values,
                          const char *expected)
{
    g_autofree char *text = g_strdup_printf(HOOK("print(%s)"), values);
    g_autofree char *line = g_strdup_printf("log h: %s\n", expected);
    assert_string_equal(fixture_run(fixture, sections, text), line);
}

static void what_a_job_does_not_state_is_nil_and_its_totals_are_known(void **state)
{
    assert_prints(*state, "",
                  "job.time, job.memory, job.qos, job.gpu_type, job.id, job.previous, job.begin, "
                  "job.requeue, job.nodelist, job.cpus_per_gpu",
                  "nil nil nil nil nil nil nil nil nil nil");
    assert_prints(*state, "",
                  "job.user, job.uid, job.partition, job.nodes, job.cpus, job.gpus, job.array, "
                  "job.time_limit, job:states('cpus'), job:states('partition')",
                  "alice 1001 cpu 1 1 0 false inf false false");
}

static void totals_are_worked_out(void **state)
{
    struct fixture *fixture = *state;
    struct job *job = fixture->job;
    job->partition = g_strdup("gpu");
    job->min_nodes = job->max_nodes = 2;
    job->tasks_per_node = 4;
    job->cpus_per_task = 2;
    job->memory_per_cpu = 1024;
    job->nice = -1;
    gpu_list_add(&job->gpus[GPUS_PER_TASK], "a100", 1);
    assert_prints(fixture, "",
                  "job.tasks, job.cpus, job.gpus, job.gpus_by_type.a100, job.memory, "
                  "job.memory_per_gpu, job.time_limit, job.nice, job:states('cpus')",
                  "8 16 8 8 8192 2048 600 -1 true");
    job->time = UNLIMITED;
    assert_prints(fixture, "", "job.time * 60 > 1e18, job:states('time')", "true false");
}

static void naming_several_partitions_hides_nothing(void **state)
{
    struct fixture *fixture = *state;
    fixture->job->partition = g_strdup("cpu,big,gpu");
    fixture->job->exclusive = true;
    assert_prints(fixture, "",
                  "job.cpus, job.gpus, job.partitions[2], job:in_partition('g*'), "
                  "job:in_partition('gp'), job:in_group('staff'), job:in_group('bio')",
                  "64 8 big true false true false");
}

static void edits_reach_the_job_and_later_hooks(void **state)
{
    struct fixture *fixture = *state;
    fixture->job->comment = g_strdup("old");
    const char *report = fixture_run(
        fixture, "",
        PRELUDE "policy.on_submit('h', function(job) "
                "job.partition = 'gpu' job.time = '1:30:00' job.gpus = 4 / 2 job.comment = nil "
                "job.memory_per_gpu = '4G' job.requeue = false "
                "print(job.memory) end) "
                "policy.on_submit('next', function(job) print(job.gpus) end)");
    assert_contains(
        report, "match h\nrewrite h: Set the partition to gpu.\nrewrite h: Cleared the comment.\n");
    assert_contains(report, "rewrite h: Set the time limit to 1:30:00.\n");
    assert_contains(report, "log h: 8192\nlog next: 2\n");
    assert_string_equal(fixture->job->partition, "gpu");
    assert_int_equal(fixture->job->time, 90);
    assert_int_equal(fixture->job->requeue, 0);
    assert_null(fixture->job->comment);
}

static void setting_a_field_to_what_it_is_rewrites_nothing(void **state)
{
    struct fixture *fixture = *state;
    fixture->job->time = 60;
    assert_string_equal(fixture_run(fixture, "", HOOK("job.time = 60 job.qos = nil")), "");
}

static void a_job_can_be_read_in_a_partition_that_does_not_exist(void **state)
{
    assert_contains(
        fixture_run(*state, "", HOOK("job.partition = 'x' print(job.cpus, #job.partitions)")),
        "log h: 1 0\n");
}

static void each_mistake_names_its_line_and_its_fix(void **state)
{
    static const char *const mistakes[][2] = {
        {"return job.tme", "a job has no field \"tme\". Did you mean \"time\"?"},
        {"job.patrition = 'x'", "a job has no field \"patrition\". Did you mean \"partition\"?"},
        {"return job[1]", "a job has no field that is a number."},
        {"job:states('memry')", "a job has no field \"memry\". Did you mean \"memory\"?"},
        {"policy.rejct('x')",
         "the module sitepolicy has no field \"rejct\". Did you mean \"reject\"?"},
        {"return policy.date().wekday",
         "a date has no field \"wekday\". Did you mean \"weekday\"?"},
        {"job.user = 'root'", "job.user can be read, and not set."},
        {"job.uid = 0", "job.uid can be read, and not set."},
        {"job.nodes = 0", "job.nodes must be a whole number from 1 to 65533, not the number 0."},
        {"job.nodes = 1.5", "job.nodes must be a whole number"},
        {"job.nodes = '2'", "job.nodes must be a whole number"},
        {"job.gpus = -1", "job.gpus must be a whole number from 0"},
        {"job.gpus = math.huge", "job.gpus must be a whole number from 0"},
        {"job.time = 'soon'", "job.time must be whole minutes, or a string such as \"4:00:00\""},
        {"job.time = 0 / 0", "job.time must be whole minutes"},
        {"job.time = 0", "job.time must be a time of a minute or more"},
        {"job.memory = -1", "job.memory must be whole megabytes"},
        {"job.exclusive = 1", "job.exclusive must be true or false, not the number 1."},
        {"job.qos = 5", "job.qos must be a string, not the number 5."},
        {"job.qos = 'a\\0b'", "job.qos must be a string"},
        {"job.name = 'a\\nb'", "job.name must be one line"},
        {"policy.reject()", "bad argument #1 to 'reject' (string expected, got no value)"},
        {"policy.reject('')", "bad argument #1 to 'reject' (the message is empty)"},
        {"policy.time('4h')", "\"4h\" is not a time."},
        {"policy.size(('1'):rep(1025))", "bad argument #1 to 'size' (string is too long)"},
        {"policy.timestamp('2027-02-30')", "\"2027-02-30\" is not a date."},
        {"policy.date(-1)", "bad argument #1 to 'date' (not between the years 1970 and 9000)"},
        {"policy.balance('x')", "the policy has no allocation named \"x\"."},
        {"policy.on_submit('x', print)", "a hook cannot add hooks."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autofree char *text = g_strdup_printf(HOOK("\n%s\n"), mistakes[i][0]);
        g_autofree char *line =
            g_strconcat("error h: sitepolicy.d/r.lua:2: ", mistakes[i][1], NULL);
        assert_contains(fixture_run(*state, "", text), line);
    }
}

static void a_returned_value_is_not_taken_for_consent(void **state)
{
    assert_contains(fixture_run(*state, "", HOOK("return false")),
                    "r.lua:1: the hook returned a boolean. Return nothing, and call policy.reject "
                    "to refuse a job.\nfault h: " REFUSED);
}

static void an_error_has_a_traceback_across_files(void **state)
{
    struct fixture *fixture = *state;
    assert_true(
        fixture_load(fixture, "",
                     FILES("lib/util.lua", "return {\nhalf = function(n)\nreturn n // 2 end}",
                           "r.lua", HOOK("\nlocal _ = require('lib.util').half(job.time)"))));
    assert_string_equal(fixture_submit(fixture),
                        "error h: sitepolicy.d/lib/util.lua:3: attempt to perform arithmetic on a "
                        "nil value (local 'n')\nstack traceback:\n"
                        "  sitepolicy.d/lib/util.lua:3: in half\n  sitepolicy.d/r.lua:2\n"
                        "fault h: " REFUSED "\n");
}

static void a_failed_hook_leaves_only_its_log_lines(void **state)
{
    struct fixture *fixture = *state;
    const char *report = fixture_run(
        fixture, "'lua': {'on_error': 'skip'}",
        PRELUDE "policy.on_submit('a', function(job) job.name = 'kept' end) "
                "policy.on_submit('b', function(job) job.name = 'lost' job.time = 5 "
                "  policy.reject('lost') policy.warn('lost') policy.log('seen') error('x') end) "
                "policy.on_submit('c', function(job) print(job.name, job.time) end)");
    assert_null(strstr(report, "lost"));
    assert_null(strstr(report, "fault"));
    assert_contains(report, "log b: seen\nerror b: ");
    assert_contains(report, "log c: kept nil\n");
    assert_string_equal(fixture->job->name, "kept");
}

static void an_audit_reports_and_changes_nothing(void **state)
{
    struct fixture *fixture = *state;
    const char *hooks =
        PRELUDE "policy.on_submit('a', function(job) job.qos = 'x' policy.reject('No.') end, {mode "
                "= 'audit'}) "
                "policy.on_submit('b', function(job) print(job.qos) job.name = 'y' end) "
                "policy.on_submit('c', error, {mode = 'audit'})";
    const char *report = fixture_run(fixture, "'mode': 'audit'", hooks);
    assert_contains(report, "audit match b\naudit rewrite b: ");
    assert_null(fixture->job->name);

    report = fixture_run(fixture, "", hooks);
    assert_contains(report, "audit match a\naudit rewrite a: ");
    assert_contains(report, "audit fault a: No.\nmatch b\nrewrite b: ");
    assert_contains(report, "log b: nil\n");
    assert_contains(report, "audit fault c: " REFUSED);
    assert_null(fixture->job->qos);
    assert_string_equal(fixture->job->name, "y");
}

static void an_update_shows_the_job_before_it(void **state)
{
    struct fixture *fixture = *state;
    fixture->job->id = 7;
    fixture->job->time = 60;
    fixture->previous = job_copy(fixture->job);
    fixture->job->time = 90;
    assert_prints(fixture, "", "job.id, job.time, job.previous.time, job.previous.previous",
                  "7 90 60 nil");
    assert_contains(fixture_run(fixture, "", HOOK("job.previous.time = 1")),
                    "job.previous cannot be changed.");
}

static bool update_is_refused(struct fixture *fixture, enum field field, char *text, int64_t number)
{
    g_autoptr(job_t) job = job_copy(fixture->job);
    field_set(job, &(struct field_value){field, text, number});
    g_autoptr(verdict_t) verdict = judge_update(&fixture->context, fixture->job, job);
    return verdict_refusal(verdict) != NULL;
}

static void a_job_that_a_hook_now_refuses_may_shrink_but_not_grow_or_move(void **state)
{
    struct fixture *fixture = *state;
    fixture->job->time = 60;
    fixture->job->account = g_strdup("alice");
    const char *hooks[] = {HOOK("policy.reject('No.')"), HOOK("error('x')")};
    for (size_t i = 0; i < G_N_ELEMENTS(hooks); i++) {
        assert_contains(fixture_run(fixture, "", hooks[i]), "fault");
        assert_false(update_is_refused(fixture, FIELD_NAME, "x", UNSET));
        assert_false(update_is_refused(fixture, FIELD_TIME, NULL, 59));
        assert_true(update_is_refused(fixture, FIELD_TIME, NULL, 61));
        assert_true(update_is_refused(fixture, FIELD_NODES, NULL, 2));
        assert_true(update_is_refused(fixture, FIELD_PARTITION, "big", UNSET));
    }
}

static void messages_stay_text_and_are_bounded(void **state)
{
    assert_string_equal(
        fixture_run(*state, "",
                    HOOK("policy.warn('100%s %n') policy.warn('%d GPUs', 3) "
                         "policy.reject('a\\nb\\0c\\27[2J\\xff\\n')")),
        "match h\nwarning h: 100%s %n\nwarning h: 3 GPUs\nfault h: a b c?[2J\xef\xbf\xbd\n");

    const char *report = fixture_run(*state, "",
                                     HOOK("for _ = 1, 100 do policy.warn('x' .. ('é'):rep(9999)) "
                                          "print(1) end policy.reject('No.')"));
    g_auto(GStrv) lines = g_strsplit(report, "\n", -1);
    assert_int_equal(g_strv_length(lines), 1 + 10 + 10 + 1 + 1);
    assert_int_equal(strlen(lines[1]), strlen("warning h: ...") + 999);
    assert_true(g_str_has_suffix(lines[1], "é..."));
    assert_true(g_str_has_suffix(report, "fault h: No.\n"));
}

static void priority_points_add_up(void **state)
{
    struct fixture *fixture = *state;
    assert_true(fixture_load(
        fixture, "",
        FILES("r.lua", PRELUDE "policy.on_priority('a', function(job) return 99.6 * job.cpus end) "
                               "policy.on_priority('b', function() return -30 end) "
                               "policy.on_priority('c', function() end) "
                               "policy.on_priority('d', function() return 5 end, {mode = 'audit'}) "
                               "policy.on_submit('a', error)")));
    assert_string_equal(fixture_prioritise(fixture),
                        "match a\nremark a: Priority points: +100.\n"
                        "match b\nremark b: Priority points: -30.\n"
                        "audit match d\naudit remark d: Priority points: +5.\n");
    assert_int_equal(fixture->points, 70);
    assert_int_equal(hooks_names(fixture->context.hooks, true)->len, 4);
    assert_int_equal(hooks_names(fixture->context.hooks, false)->len, 1);
}

static void a_failed_priority_hook_gives_nothing_and_refuses_nobody(void **state)
{
    struct fixture *fixture = *state;
    static const char *const mistakes[][2] = {
        {PRIORITY_HOOK("return 0 / 0"), "points from -1000000 to 100000000"},
        {PRIORITY_HOOK("return 100000001"), "points from"},
        {PRIORITY_HOOK("return '5'"), "points from"},
        {PRIORITY_HOOK("job.time = 5"), "an on_priority hook cannot change the job"},
        {PRIORITY_HOOK("policy.reject('No.')"), "an on_priority hook cannot reject or warn"},
        {PRIORITY_HOOK("while true do end"), "stopped at the limit of 20 ms"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        assert_true(fixture_load(fixture, "", FILES("r.lua", mistakes[i][0])));
        assert_contains(fixture_prioritise(fixture), mistakes[i][1]);
        assert_null(strstr(fixture->report, "fault"));
        assert_int_equal(fixture->points, 0);
    }
}

static void the_calendar_is_the_policys(void **state)
{
    assert_prints(
        *state, "'timezone': 'Asia/Tokyo'",
        "policy.date().date, policy.date().clock, policy.date().weekday, "
        "policy.date().hour, policy.timestamp('2027-01-16 00:30') - policy.date().timestamp, "
        "policy.date(policy.timestamp('2027-03-01')).month",
        "2027-01-16 00:30 Sat 0 0 3");
    assert_prints(*state, "",
                  "policy.time '1-0', policy.size '2G', policy.time 'UNLIMITED', "
                  "policy.format_time(90), policy.format_time(math.huge), policy.format_size(2048)",
                  "1440 2048 inf 1:30:00 UNLIMITED 2G");
}

static void the_cluster_can_be_read(void **state)
{
    assert_prints(*state, "'gpus': {'A100': {'memory': '80G', 'aliases': ['ampere'], 'weight': 2}}",
                  "#policy.partitions(), policy.partitions()[1].default, policy.partition('x'), "
                  "policy.partition('gpu').gpus_per_node, policy.partition('gpu').gpu_types[1], "
                  "policy.partition('big').memory_per_node, policy.partition('big').max_time, "
                  "policy.gpu_type('Ampere').name, policy.gpu_types()[1].memory, "
                  "policy.gpu_type('a100').weight, policy.gpu_type('h100')",
                  "3 true nil 8 a100 262144 inf a100 81920 2.0 nil");
}

static struct holding holding(const void *user_data, const char *user)
{
    (void)user_data;
    return (struct holding){.gpus = (int64_t)strlen(user)};
}

static struct usage usage(const void *user_data, const char *user, time_t at)
{
    (void)user_data;
    (void)user;
    return (struct usage){.used.of[UNIT_GPU_HOURS] = 1.5, .jobs = at};
}

static bool account_totals(const void *user_data, const struct allocation *allocation,
                           const char *account, const char *member G_GNUC_UNUSED, time_t at,
                           struct account_totals *account_totals)
{
    (void)user_data;
    (void)at;
    *account_totals =
        (struct account_totals){.used.of[UNIT_CORE_HOURS] = 30, .committed.of[UNIT_CORE_HOURS] = 5};
    return strcmp(account, "physics") == 0 && strcmp(allocation->name, "unread") != 0;
}

static void the_users_standing_can_be_read(void **state)
{
    struct fixture *fixture = *state;
    fixture->context.usage_source = &(struct usage_source){
        .holding = holding, .usage = usage, .account_totals = account_totals};
    fixture->job->account = g_strdup("Physics");
    assert_prints(fixture,
                  "'allocations': [{'name': 'gpu', 'when': {'partition': ['gpu']}, 'default': "
                  "{'core_hours': 50}}, {'name': 'all', 'default': {'core_hours': 100}}, "
                  "{'name': 'unread', 'default': {'core_hours': 1}}]",
                  "policy.running().gpus, policy.usage().gpu_hours, policy.usage().jobs, "
                  "policy.balance().allocation, policy.balance().core_hours.available, "
                  "policy.balance().gpu_hours.available, policy.balance('gpu').core_hours.granted, "
                  "policy.balance('unread')",
                  "5 1.5 1800027000 all 65.0 inf 50.0 nil");
    assert_prints(fixture, "", "policy.balance()", "nil");
    /* The totals still have an award that the policy has withdrawn. */
    assert_prints(fixture,
                  "'allocations': [{'name': 'a', 'period': 'award', 'default': {'awards': []}}]",
                  "policy.balance()", "nil");
}

static void random_numbers_differ_from_job_to_job(void **state)
{
    g_autofree char *first = g_strdup(fixture_run(
        *state, "",
        PRELUDE "math.random() policy.on_submit('h', function() print(math.random(0)) end)"));
    assert_contains(first, "log h: ");
    assert_string_not_equal(fixture_submit(*state), first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(what_a_job_does_not_state_is_nil_and_its_totals_are_known),
        TEST(totals_are_worked_out),
        TEST(naming_several_partitions_hides_nothing),
        TEST(edits_reach_the_job_and_later_hooks),
        TEST(setting_a_field_to_what_it_is_rewrites_nothing),
        TEST(a_job_can_be_read_in_a_partition_that_does_not_exist),
        TEST(each_mistake_names_its_line_and_its_fix),
        TEST(a_returned_value_is_not_taken_for_consent),
        TEST(an_error_has_a_traceback_across_files),
        TEST(a_failed_hook_leaves_only_its_log_lines),
        TEST(an_audit_reports_and_changes_nothing),
        TEST(an_update_shows_the_job_before_it),
        TEST(a_job_that_a_hook_now_refuses_may_shrink_but_not_grow_or_move),
        TEST(messages_stay_text_and_are_bounded),
        TEST(priority_points_add_up),
        TEST(a_failed_priority_hook_gives_nothing_and_refuses_nobody),
        TEST(the_calendar_is_the_policys),
        TEST(the_cluster_can_be_read),
        TEST(the_users_standing_can_be_read),
        TEST(random_numbers_differ_from_job_to_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
