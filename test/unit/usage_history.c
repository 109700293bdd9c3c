/* Usage totals that keep every period, as for a replay. */
#include <math.h>

#include "lib/accounting/exhaustion.h"
#include "test/unit/gate_fixture.h"

#define MONTHLY                                                                                    \
    "'allocations': [{'name': 'monthly', 'default': {'core_hours': 100, 'gpu_hours': 10}}]"

static const struct job_facts alice = {.user = "alice", .account = "physics"};

static struct meter *history_create(const struct policy *policy)
{
    struct meter *meter = meter_create(policy);
    usage_totals_keep_history(meter->totals);
    return meter;
}

static void charge(struct meter *history, const struct job_facts *facts, const struct price *price,
                   time_t from, time_t to)
{
    meter_charge_past(history, &(struct charged_run){facts, price, from},
                      (struct run_progress){.seconds = to - from, .until = to, .ended = true},
                      to - from, true);
}

static struct balance balance_at(const struct meter *meter, time_t at)
{
    struct balance balance;
    assert_true(allocation_balance(&meter->usage_source,
                                   meter->totals->policy->allocations->pdata[0], "physics", at,
                                   &balance));
    return balance;
}

static void
runs_in_any_order_give_the_totals_that_the_controller_would_have(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) live = context_create(MONTHLY);
    struct meter *history = history_create(live.policy);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (uint32_t id = 1; id <= 300; id++) {
        live.now = JANUARY + HOUR * g_rand_int_range(random, 0, 24 * 300);
        int64_t seconds = g_rand_int_range(random, 0, 40 * 24 * HOUR);
        struct run *run = start_run(&live, id, "account=physics tasks=3");
        charge(history, &run->spec->facts, &run->spec->price, live.now, live.now + seconds);
        end_run(&live, run, seconds);
    }
    for (time_t at = JANUARY; at < JANUARY + HOUR * 24 * 365; at += HOUR * 24 * 20) {
        assert_true(fabs(balance_at(history, at).used.of[UNIT_CORE_HOURS] -
                         balance_at(live.meter, at).used.of[UNIT_CORE_HOURS]) < 1e-6);
        assert_int_equal(history->usage_source.usage(history, "alice", at).jobs,
                         live.usage_source->usage(live.meter, "alice", at).jobs);
    }
    assert_true(balance_at(history, FEBRUARY).used.of[UNIT_CORE_HOURS] > 0);
    meter_destroy(history);
}

static void an_account_runs_out_when_its_first_unit_does_in_each_period(void **state G_GNUC_UNUSED)
{
    struct policy *policy = example_policy(MONTHLY);
    struct meter *history = history_create(policy);
    const struct price price = {.per_hour.of = {[UNIT_CORE_HOURS] = 10, [UNIT_GPU_HOURS] = 2}};
    time_t years_ago = JANUARY - HOUR * 24 * 365 * 3;
    charge(history, &alice, &price, FEBRUARY - 2 * HOUR, FEBRUARY + 20 * HOUR);
    charge(history, &alice, &price, years_ago, years_ago + 6 * HOUR);
    g_autoptr(GArray) found = exhaustions_find(history);
    assert_int_equal(found->len, 2);
    assert_int_equal(g_array_index(found, struct exhaustion, 0).at, years_ago + 5 * HOUR);
    const struct exhaustion *later = &g_array_index(found, struct exhaustion, 1);
    assert_int_equal(later->at, FEBRUARY + 5 * HOUR);
    assert_string_equal(later->unit->key, "gpu_hours");
    assert_true(later->used == 40 && later->granted == 10);
    meter_destroy(history);
    policy_unref(policy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_in_any_order_give_the_totals_that_the_controller_would_have),
        cmocka_unit_test(an_account_runs_out_when_its_first_unit_does_in_each_period),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
