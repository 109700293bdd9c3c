/* Whatever a Lua rule does, it is stopped, and the next job does not notice. */
#include "lib/rules/judge.h"
#include "test/unit/lua_fixture.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>

#define TIME "stopped at the limit of 20 ms of CPU time"
#define MEMORY "stopped at the limit of 8 MB of memory"
#define QUICK ""
#define SMALL "'lua': {'memory_limit': '8M', 'time_limit_ms': 5000}"
#define SLOW "'lua': {'time_limit_ms': 5000}"
#define BACKTRACK "('a'):rep(60), ('a*'):rep(30) .. 'b'"
#define ENDLESS_LENGTH "setmetatable({}, {__len = function() return math.maxinteger - 1 end})"

/* The body is on line 2. `line` is 0 where the report may give the hook's own line instead. */
static const struct runaway {
    const char *limits, *cause;
    int line;
    const char *body;
} runaways[] = {
    {QUICK, TIME, 2, "while true do end"},
    {QUICK, TIME, 2, "::again:: goto again"},
    {QUICK, TIME, 2, "local function f() return f() end f()"},
    {QUICK, TIME, 2, "while true do pcall(function() while true do end end) end"},
    {QUICK, TIME, 2, "local function f() while true do xpcall(f, f) end end f()"},
    {QUICK, TIME, 2, "xpcall(error, function() while true do end end)"},
    {QUICK, TIME, 2, "coroutine.wrap(function() while true do end end)()"},
    {QUICK, TIME, 2,
     "while true do coroutine.resume(coroutine.create(function() while true do end end)) end"},
    {QUICK, TIME, 2,
     "local x <close> = setmetatable({}, {__close = function() while true do end end})"},
    {QUICK, TIME, 2,
     "setmetatable({}, {__gc = function() while true do end end}) collectgarbage()"},
    {QUICK, TIME, 0,
     "setmetatable({}, {__gc = function() while true do end end}) while true do local _ = {} end"},
    {QUICK, TIME, 0,
     "setmetatable({}, {__gc = function() while true do job.qos = 'x' policy.date() end end}) "
     "collectgarbage()"},
    {QUICK, TIME, 2, "while true do job.qos = 'x' local _ = job.cpus, policy.date() end"},
    {QUICK, TIME, 2, "string.find(" BACKTRACK ")"},
    {QUICK, TIME, 2, "string.match(" BACKTRACK ")"},
    {QUICK, TIME, 2, "for _ in string.gmatch(" BACKTRACK ") do end"},
    {QUICK, TIME, 2, "pcall(string.gsub, " BACKTRACK ", '')"},
    {QUICK, TIME, 2, "coroutine.wrap(function() string.find(" BACKTRACK ") end)()"},
    {QUICK, TIME, 2, "('a'):rep(2e6):find(('a'):rep(1e6) .. 'b', 1, true)"},
    {QUICK, TIME, 2, "(''):rep(math.maxinteger)"},
    {QUICK, TIME, 2, "table.move({}, 1, math.maxinteger - 1, 2)"},
    {QUICK, TIME, 2, "table.insert(" ENDLESS_LENGTH ", 1, nil)"},
    {QUICK, TIME, 2, "table.remove(" ENDLESS_LENGTH ", 1)"},
    {QUICK, TIME, 2, "table.concat(setmetatable({}, {__index = table.concat}), '', 1, 1 << 60)"},
    {QUICK, TIME, 2,
     "table.sort(setmetatable({}, {__len = function() return 1 << 30 end, __index = rawlen, "
     "__newindex = rawlen}))"},
    {QUICK, TIME, 0, "local s = ('\\0'):rep(2e6) while s <= s do end"},
    {QUICK, TIME, 0, "local s = ('x'):rep(1e6) while true do local _ = utf8.len(s) end"},
    {QUICK, TIME, 0, "local s = ('x'):rep(1e6) while true do local _ = s .. s end"},
    {QUICK, TIME, 0, "load(function() return ' ' end)"},
    {QUICK, "stopped at the limit", 2, "local s = 'x' while true do s = s .. s end"},
    {QUICK, "stopped at the limit", 2, "local t = {} for i = 1, math.huge do t[i] = i end"},
    {QUICK, "", 2, "local function f() return 1 + f() end f()"},
    {SMALL, MEMORY, 2, "pcall(string.rep, 'x', 1 << 30)"},
    {SMALL, MEMORY, 2, "string.pack('c2000000000', '')"},
    {SMALL, MEMORY, 2, "local s = 'x' while true do s = s .. s end"},
    {SMALL, MEMORY, 2, "local t = {} for i = 1, math.huge do t[i] = i end"},
    {SMALL, MEMORY, 2, "local t while true do pcall(function() t = {t} end) end"},
    {SMALL, MEMORY, 2, "coroutine.wrap(function() local t while true do t = {t} end end)()"},
    {SMALL, MEMORY, 2, "local function f() return 1 + f() end f()"},
    {"'lua': {'time_limit_ms': 5000, 'memory_limit': '256M'}", "stack overflow", 2,
     "local function f() return 1 + f() end f()"},
    {SLOW, "stack overflow", 2, "local function f() ('x'):gsub('.', f) end f()"},
    {SLOW, "stack overflow", 2,
     "local t = setmetatable({}, {__index = function(t, k) return t[k] end}) return t.x"},
    {SLOW, "stack overflow", 2,
     "local m = {} m.__tostring = function(t) return ('%s'):format(t) end "
     "tostring(setmetatable({}, m))"},
    {SLOW, "stack overflow", 2,
     "local function f() error(select(2, coroutine.resume(coroutine.create(f))), 0) end f()"},
    {SLOW, "stack overflow", 2, "assert(load(('('):rep(1e5)))"},
    {SLOW, "stack overflow", 2,
     "local last for _ = 1, 1e4 do local previous = last last = coroutine.create(function() "
     "local _ <close> = setmetatable({}, {__close = function() "
     "if previous then assert(coroutine.close(previous)) end end}) coroutine.yield() end) "
     "coroutine.resume(last) end assert(coroutine.close(last))"},
    {SLOW, "xxxxxxxx", 2, "error(('x'):rep(1e7))"},
    {SLOW, "an error that is a table", 2,
     "error(setmetatable({}, {__tostring = function() while true do end end}))"},
    {SLOW, "yield from outside a coroutine", 2, "coroutine.yield()"},
};

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* As slurmctld does it: on a new thread, with a small stack and signals blocked. */
static void *submit_with_signals_blocked(void *fixture)
{
    sigset_t all, before, after;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    pthread_sigmask(SIG_SETMASK, NULL, &before);
    fixture_submit(fixture);
    pthread_sigmask(SIG_SETMASK, NULL, &after);
    sigset_t pending;
    sigpending(&pending);
    for (int number = 1; number <= SIGRTMAX; number++)
        if (sigismember(&before, number) != sigismember(&after, number) ||
            sigismember(&pending, number) == 1)
            return NULL;
    return fixture;
}

static const char *submit_on_a_thread(struct fixture *fixture)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 * 1024);
    pthread_t thread;
    void *undisturbed;
    assert_int_equal(pthread_create(&thread, &attributes, submit_with_signals_blocked, fixture), 0);
    pthread_join(thread, &undisturbed);
    pthread_attr_destroy(&attributes);
    assert_non_null(undisturbed);
    return fixture->report;
}

static void each_runaway_is_stopped_and_the_next_job_is_judged(void **state)
{
    struct fixture *fixture = *state;
    for (const struct runaway *it = runaways; it < runaways + G_N_ELEMENTS(runaways); it++) {
        g_autofree char *text = g_strdup_printf(
            HOOK("if not job.interactive then return policy.warn('fine') end job.name = 'x'\n%s\n"),
            it->body);
        assert_true(fixture_load(fixture, it->limits, FILES("r.lua", text)));
        fixture->job->interactive = true;
        const char *report = submit_on_a_thread(fixture);
        g_autofree char *place = g_strdup_printf("error h: sitepolicy.d/r.lua:%.0d", it->line);
        if (!strstr(report, it->cause) || !strstr(report, place) || strlen(report) > 3000)
            fail_msg("%s\ngave\n%.3000s", it->body, report);
        assert_contains(report, "fault h: A site rule failed");
        assert_null(fixture->job->name);

        fixture->job->interactive = false;
        assert_string_equal(submit_on_a_thread(fixture), "match h\nwarning h: fine\n");
    }
}

/* With a limit of 1 ms, the stop lands on a different instruction each time. */
static void a_stop_at_any_point_leaves_the_state_sound(void **state)
{
    struct fixture *fixture = *state;
    const char *text =
        PRELUDE "local kept = {} for i = 1, 20000 do kept[i] = 'v' .. i end "
                "local function deep(n) return n > 0 and 1 + deep(n - 1) or 0 end "
                "local function churn() while true do "
                "  kept[math.random(20000)] = ('%5.2f'):format(deep(math.random(3000))) "
                "  coroutine.wrap(function() kept[{}] = policy.partitions() end)() end end "
                "policy.on_submit('h', function(job) "
                "  if not job.interactive then "
                "    for i = 1, 20000, 997 do assert(kept[i] == 'v' .. i) end return end "
                "  if math.random(2) == 1 then churn() end "
                "  setmetatable({}, {__gc = churn}) while true do local _ = {} end end)";
    assert_true(fixture_load(fixture, "'lua': {'time_limit_ms': 5}", FILES("r.lua", text)));
    for (int round = 0; round < 60; round++) {
        fixture->job->interactive = true;
        assert_contains(fixture_submit(fixture), "stopped at the limit of 5 ms");
        fixture->job->interactive = false;
        assert_string_equal(fixture_submit(fixture), "");
    }
}

static void each_hook_has_the_whole_limit_and_is_never_stopped_early(void **state)
{
    double start = cpu_seconds();
    const char *report = fixture_run(*state, "'lua': {'time_limit_ms': 50, 'on_error': 'skip'}",
                                     PRELUDE "local function spin() while true do end end "
                                             "policy.on_submit('a', spin) "
                                             "policy.on_submit('b', spin) "
                                             "policy.on_submit('c', function() print(1) end)");
    assert_true(cpu_seconds() - start >= 0.1);
    assert_contains(report, "error a: ");
    assert_contains(report, "error b: ");
    assert_contains(report, "log c: 1\n");
    assert_null(strstr(report, "fault"));
}

static struct holding holding_after_a_nap(const void *user_data, const char *user)
{
    (void)user_data;
    (void)user;
    g_usleep(100000);
    return (struct holding){.jobs = 7};
}

static void hooks_that_outlast_the_budget_refuse_the_job_even_under_skip(void **state)
{
    struct fixture *fixture = *state;
    assert_true(fixture_load(
        fixture, "'lua': {'time_limit_ms': 5000, 'on_error': 'skip'}",
        FILES("r.lua", PRELUDE "policy.on_submit('a', function(job) while not job.name do end end) "
                               "policy.on_submit('b', function() print('ran') end)")));
    hooks_set_deadline(fixture->context.hooks, 0);
    const char *report = fixture_submit(fixture);
    assert_contains(report, "fault a: " HOOKS_OVERRUN_TEXT);
    assert_contains(report, "sitepolicy.d/r.lua:1: stopped");
    assert_true(hooks_ran_out(fixture->context.hooks));

    fixture->job->name = g_strdup("quick");
    assert_string_equal(fixture_submit(fixture), "log b: ran\n");
    assert_false(hooks_ran_out(fixture->context.hooks));

    hooks_set_deadline(fixture->context.hooks, cpu_clock());
    assert_contains(fixture_submit(fixture), "fault b: " HOOKS_OVERRUN_TEXT);
}

static void an_update_is_not_forgiven_for_running_out_of_time(void **state)
{
    struct fixture *fixture = *state;
    fixture_run(fixture, "", HOOK(""));
    hooks_set_deadline(fixture->context.hooks, cpu_clock());
    fixture->previous = job_copy(fixture->job);
    fixture->job->name = g_strdup("renamed");
    g_autoptr(verdict_t) verdict = judge_update(&fixture->context, fixture->previous, fixture->job);
    assert_non_null(verdict_refusal(verdict));
    assert_string_equal(verdict_refusal(verdict)->text, HOOKS_OVERRUN_TEXT);
}

static void time_off_the_cpu_does_not_count(void **state)
{
    struct fixture *fixture = *state;
    fixture->context.usage_source = &(struct usage_source){.holding = holding_after_a_nap};
    assert_string_equal(fixture_run(fixture, "", HOOK("print(policy.running().jobs)")),
                        "log h: 7\n");
}

static void a_hook_is_not_run_without_a_timer(void **state)
{
    struct fixture *fixture = *state;
    fixture_run(fixture, "", HOOK("print('ran')"));
    struct rlimit limit;
    getrlimit(RLIMIT_SIGPENDING, &limit);
    setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){0, limit.rlim_max});
    const char *report = fixture_submit(fixture);
    setrlimit(RLIMIT_SIGPENDING, &limit);
    assert_contains(report, "not run, as there is no timer");
    assert_string_equal(fixture_submit(fixture), "log h: ran\n");
}

static void nothing_lasts_from_one_job_to_the_next(void **state)
{
    struct fixture *fixture = *state;
    /* With a small heap, and with one that is put back by another means. */
    for (int size = 1; size <= 100001; size += 100000) {
        g_autofree char *text = g_strdup_printf(
            PRELUDE "local seen = {} for i = 1, %d do seen[i] = false end "
                    "policy.on_submit('h', function(job) "
                    "  print(seen[#seen], kept, last, type(string.rep)) "
                    "  seen[#seen], kept, last, string.rep = job.user, job, job.user, nil end)",
            size);
        const char *fresh = "log h: false nil nil function\n";
        assert_string_equal(fixture_run(fixture, "", text), fresh);
        assert_string_equal(fixture_submit(fixture), fresh);
    }
}

static void hoarding_and_garbage_do_not_use_up_the_memory(void **state)
{
    struct fixture *fixture = *state;
    fixture_run(fixture, SMALL,
                PRELUDE "local hoard = {} "
                        "local function keep() hoard[#hoard + 1] = ('x'):rep(3e6) end "
                        "policy.on_submit('a', keep) policy.on_submit('b', keep) "
                        "policy.on_submit('c', keep) "
                        "policy.on_submit('d', function() "
                        "  for i = 1, 2000 do local _ = ('x'):rep(10 * i) end end)");
    for (int i = 0; i < 5; i++)
        assert_string_equal(fixture_submit(fixture), "");
}

static void loading_is_limited_too(void **state)
{
    struct fixture *fixture = *state;
    assert_false(fixture_load(fixture, "", FILES("r.lua", "\nstring.find(" BACKTRACK ")")));
    assert_contains(fixture->report, "sitepolicy.d/r.lua:2: stopped at the limit of 1000 ms");
    assert_false(fixture_load(fixture, SMALL, FILES("r.lua", "\nx = ('x'):rep(1e8)")));
    assert_contains(fixture->report, "sitepolicy.d/r.lua:2: " MEMORY);
}

static void a_finalizer_does_not_run_when_the_rules_are_unloaded(void **state)
{
    assert_string_equal(
        fixture_run(*state, "", "x = setmetatable({}, {__gc = function() while true do end end})"),
        "");
}

static void there_is_no_way_out(void **state)
{
    assert_string_equal(
        fixture_run(*state, "",
                    HOOK("print(io, os, debug, package, dofile, loadfile, string.dump, ('').dump) "
                         "print(load('\\27Lua', 'x', 'b')) print(load('return io')()) "
                         "print(load('return x', 'x', 't', {x = 1})(), getmetatable(job)) "
                         "print((pcall(require, 'os')), (pcall(require, '../../etc/passwd')))")),
        "log h: nil nil nil nil nil nil nil nil\n"
        "log h: nil attempt to load a binary chunk (mode is 't')\n"
        "log h: nil\nlog h: 1 false\nlog h: false false\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_runaway_is_stopped_and_the_next_job_is_judged),
        TEST(a_stop_at_any_point_leaves_the_state_sound),
        TEST(each_hook_has_the_whole_limit_and_is_never_stopped_early),
        TEST(hooks_that_outlast_the_budget_refuse_the_job_even_under_skip),
        TEST(an_update_is_not_forgiven_for_running_out_of_time),
        TEST(time_off_the_cpu_does_not_count),
        TEST(a_hook_is_not_run_without_a_timer),
        TEST(nothing_lasts_from_one_job_to_the_next),
        TEST(hoarding_and_garbage_do_not_use_up_the_memory),
        TEST(loading_is_limited_too),
        TEST(a_finalizer_does_not_run_when_the_rules_are_unloaded),
        TEST(there_is_no_way_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
