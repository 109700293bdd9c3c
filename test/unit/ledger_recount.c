/* Random runs and corrections, against a plain recount that knows each run minute by minute. */
#include "test/unit/ledger_correcting.h"

#define JOBS 12
#define MINUTES 40 /* around the end of January */
#define FIRST_MINUTE (FEBRUARY - MINUTES / 2 * INT64_C(60))

static const char *const accounts[] = {"physics", "biology", "art"};

struct known_run {
    int first, length;     /* minutes; it has not been written if `length` is 0 */
    double price[MINUTES]; /* SU for an hour */
    double top_up;         /* SU */
    double refunded;       /* percent */
    int account;
};

static time_t minute(int number)
{
    return FIRST_MINUTE + number * INT64_C(60);
}

static double top_up(const struct known_run *run, double price, int minimum)
{
    return price * MAX(minimum - run->length, 0) / 60;
}

static void add_run(struct ledger *ledger, GRand *random, uint32_t id, struct known_run *run)
{
    run->first = g_rand_int_range(random, 0, MINUTES - 10);
    run->length = g_rand_int_range(random, 1, 11);
    bool fails = g_rand_int_range(random, 0, 5) == 0;
    int minimum = g_rand_int_range(random, 0, 12);
    for (int done = 0; done < run->length;) {
        double price = g_rand_int_range(random, 0, 4) * 0.7;
        for (int until = g_rand_int_range(random, done, run->length); done <= until; done++)
            run->price[run->first + done] = price;
        struct ledger_entry entry =
            in_su(running(id, minute(run->first), done * INT64_C(60)), price, minimum * 60);
        entry.ended = done == run->length;
        entry.refunded = fails;
        write_one(ledger, entry);
        run->top_up = top_up(run, price, minimum);
    }
    run->refunded = fails ? 100 : 0;
}

static void reprice_at_random(struct ledger *ledger, GRand *random, struct known_run *runs)
{
    int from = g_rand_int_range(random, 0, MINUTES);
    int to = g_rand_int_range(random, from, MINUTES) + 1;
    int price = g_rand_int_range(random, 1, 6);
    int minimum = g_rand_int_range(random, 1, 12);
    g_autofree char *keys = g_strdup_printf(
        "'units': {'su': {'charge': [{'per_hour': '%d', 'minimum_time': '%d:00'}]}}", price,
        minimum);
    struct ledger_repricing repricing =
        repricing_by(keys, (struct period){minute(from), minute(to)});
    reprice(ledger, &repricing);
    assert_int_equal(reprice(ledger, &repricing), 0);
    repricing_clear(&repricing);
    for (struct known_run *run = runs; run < runs + JOBS; run++) {
        for (int at = MAX(from, run->first); at < MIN(to, run->first + run->length); at++)
            run->price[at] = price;
        if (run->length && run->first >= from && run->first < to)
            run->top_up = top_up(run, price, minimum);
    }
}

static double cost_within(const struct known_run *run, struct period period)
{
    double cost = 0;
    for (int at = 0; at < MINUTES; at++)
        if (period_holds(period, minute(at)))
            cost += run->price[at] / 60;
    if (period_holds(period, minute(run->first)))
        cost += run->top_up;
    return cost * (1 - run->refunded / 100);
}

static void assert_account(struct ledger *ledger, const struct known_run *runs, int account,
                           struct period period)
{
    double cost = 0;
    int64_t jobs = 0;
    for (const struct known_run *run = runs; run < runs + JOBS; run++) {
        if (!run->length || run->account != account)
            continue;
        cost += cost_within(run, period);
        jobs += period_holds(period, minute(run->first));
    }
    struct ledger_total total = total_of_account(ledger, accounts[account], period);
    assert_close(total.seconds.of[SU] / 3600, cost);
    assert_int_equal(total.jobs, jobs);
}

static void assert_run(const struct ledger_run *stored, void *runs)
{
    const struct known_run *run = &((const struct known_run *)runs)[stored->job_id - 1];
    assert_string_equal(stored->account, accounts[run->account]);
    assert_close(stored->cost.of[SU], cost_within(run, (struct period){JANUARY, MARCH}));
}

static void corrections_in_any_order_agree_with_a_recount(void **state)
{
    struct fixture *f = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(14);
    struct known_run runs[JOBS] = {0};
    ledger_use_units(f->ledger, &with_su);
    for (int step = 0; step < 120; step++) {
        uint32_t id = (uint32_t)g_rand_int_range(random, 1, JOBS + 1);
        struct known_run *run = &runs[id - 1];
        int choice = g_rand_int_range(random, 0, 4);
        if (!run->length) {
            add_run(f->ledger, random, id, run);
        } else if (choice == 0) {
            double percent = g_rand_int_range(random, 1, 101);
            refund(f->ledger, id, percent);
            run->refunded = MAX(run->refunded, percent);
        } else if (choice == 1) {
            run->account = g_rand_int_range(random, 0, G_N_ELEMENTS(accounts));
            transfer(f->ledger, id, accounts[run->account]);
        } else {
            reprice_at_random(f->ledger, random, runs);
        }
        for (int account = 0; account < (int)G_N_ELEMENTS(accounts); account++) {
            assert_account(f->ledger, runs, account, january);
            assert_account(f->ledger, runs, account, february);
        }
        assert_true(ledger_recent(f->ledger, "alice", JOBS, assert_run, runs, NULL));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LEDGER_TEST(corrections_in_any_order_agree_with_a_recount),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
