/* Random awards, grants, corrections and runs, against a plain recount from the runs. */
#include "test/unit/meter_fixture.h"

#include "lib/ledger/correct.h"
#include "test/unit/recount.h"

#define SU UNITS_BUILT_IN
#define SEEDS 6
#define MEMBER_LIMIT 2500

static const char *const accounts[ACCOUNTS] = {"centre", "science", "physics", "biology", "art"};
static const char *const users[] = {"alice", "bob"};
static const int month_days[MONTHS] = {31, 28, 31, 30, 31, 30, 31, 31};

struct trial {
    GRand *random;
    struct scene *scene;
    struct known known;
    int now, month;
    bool may_overspend; /* figures are edited, and corrections add to an account's usage */
    int started, waited;
};

static int pick(struct trial *trial, int least, int most)
{
    return g_rand_int_range(trial->random, least, most + 1);
}

static time_t instant(int hour)
{
    return JANUARY + hour * HOUR;
}

static void make_periods(struct trial *trial, int account)
{
    int scale = account <= SCIENCE ? 2 : 1;
    int hour = 0;
    for (int month = 0; month < MONTHS; month++) {
        trial->known.months[account][month] = (struct known_period){
            hour, hour + month_days[month] * 24, pick(trial, 1000, 3000) * scale, 0};
        hour += month_days[month] * 24;
    }
    hour = 0;
    for (int award = 0; award < AWARDS; award++) {
        if (pick(trial, 0, 2) == 0)
            hour += pick(trial, 1, 4) * 24;
        int end = hour + pick(trial, 35, 55) * 24;
        trial->known.awards[account][award] =
            (struct known_period){hour, end, pick(trial, 2000, 6000) * scale, 0};
        hour = end;
    }
}

/* It has only this month's figures, so the past ones are only in the ledger. */
static char *policy_text(const struct trial *trial)
{
    const struct known *known = &trial->known;
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
    g_autoptr(GString) monthly = g_string_new(NULL);
    g_autoptr(GString) awarded = g_string_new(NULL);
    for (int account = 0; account < ACCOUNTS; account++) {
        const char *comma = account ? "," : "";
        g_string_append_printf(monthly, "%s'%s': {'su': %.0f}", comma, accounts[account],
                               known->months[account][trial->month].figure);
        g_string_append_printf(awarded, "%s'%s': {'members': {'b*': {'su': %d}}, 'awards': [",
                               comma, accounts[account], MEMBER_LIMIT);
        for (int i = 0; i < AWARDS; i++) {
            const struct known_period *award = &known->awards[account][i];
            g_string_append_printf(awarded, "%s{'start': '%s', 'end': '%s', 'su': %.0f}",
                                   i ? "," : "", show_date(zone, instant(award->start)).text,
                                   show_date(zone, instant(award->end - 1)).text, award->figure);
        }
        g_string_append(awarded, "]}");
    }
    return g_strdup_printf(
        "'units': {'su': {'charge': [{'per_hour': 'cores * 0.7', 'minimum_time': '%d:00:00'}]}}, "
        "'refund_states': ['NODE_FAIL'], 'accounts': {'centre': {}, 'science': {'parent': "
        "'centre'}, 'physics': {'parent': 'science'}, 'biology': {'parent': 'science'}, 'art': "
        "{'parent': 'centre'}}, 'allocations': [{'name': 'monthly', 'carry_over': %d, 'borrow': "
        "'%.0f%%', 'accounts': {%s}}, {'name': 'awards', 'period': 'award', 'accounts': {%s}}]",
        MINIMUM_HOURS, known->carry_over, known->borrow * 100, monthly->str, awarded->str);
}

static void advance_runs(struct trial *trial)
{
    static const enum end_state ends[] = {END_COMPLETED, END_CANCELLED, END_NODE_FAIL};
    bool refunded = false;
    for (int i = 0; i < trial->known.count; i++) {
        struct known_run *run = &trial->known.runs[i];
        if (!run->running)
            continue;
        run->hours = MIN(trial->now - run->start, run->limit);
        enum end_state state = END_UNKNOWN;
        if (run->hours == run->limit || pick(trial, 0, 3) == 0)
            state = ends[pick(trial, 0, 2)];
        advance_run(trial->scene, meter_run(trial->scene->meter, (uint32_t)i + 1),
                    instant(run->start + run->hours), state);
        run->running = state == END_UNKNOWN;
        run->refunded = state == END_NODE_FAIL;
        refunded |= state == END_NODE_FAIL;
    }
    if (refunded) {
        assert_true(write_ledger(trial->scene));
        read_totals(trial->scene, instant(trial->now));
    }
}

/* The controller reads the ledger again when a period begins. */
static void pass_time(struct trial *trial)
{
    int next_month = trial->known.months[0][trial->month].end;
    int hours = pick(trial, 1, 60);
    trial->now = MIN(trial->now + hours, next_month);
    advance_runs(trial);
    if (trial->now < next_month)
        return;
    trial->month++;
    g_autofree char *text = policy_text(trial);
    scene_reload(trial->scene, text, instant(trial->now));
}

static struct job_facts facts_of(const struct known_run *run)
{
    return (struct job_facts){
        .user = users[run->user], .account = accounts[run->account], .partition = "cpu"};
}

static bool gate_allows(const struct trial *trial, const struct known_run *run, int cores)
{
    const struct policy *policy = trial->scene->policy;
    struct context context = scene_context(trial->scene, instant(trial->now));
    struct job_facts facts = facts_of(run);
    struct spending job = {.facts = &facts,
                           .price =
                               job_price(policy, &facts, NULL, &(struct job_size){.cores = cores}),
                           .minutes = run->limit * INT64_C(60)};
    for (guint i = 0; i < policy->allocations->len; i++)
        if (allocation_shortfall(&context, policy->allocations->pdata[i], &job, 1, context.now)
                .cover != COVER_ENOUGH)
            return false;
    return true;
}

static double available_in_month(const struct known *known, int account, int month)
{
    const struct known_period *period = &known->months[account][month];
    struct recounted spent = recount_month(known, account, EVERY_USER, month);
    return period->figure * (1 + known->borrow) + period->grants +
           recount_carried(known, account, month) - spent.used - spent.committed;
}

static bool is_overspent(const struct trial *trial)
{
    const struct known *known = &trial->known;
    double least = 0;
    for (int account = 0; account < ACCOUNTS; account++) {
        least = fmin(least, available_in_month(known, account, trial->month));
        least = fmin(least, available_in_month(known, account, trial->month + 1));
        for (int i = 0; i < AWARDS; i++) {
            const struct known_period *award = &known->awards[account][i];
            struct recounted all = recount_award(known, account, EVERY_USER, i);
            struct recounted bobs = recount_award(known, account, 1, i);
            least = fmin(least, award->figure + award->grants - all.used - all.committed);
            least = fmin(least, MEMBER_LIMIT - bobs.used - bobs.committed);
        }
    }
    return least < -1e-6;
}

/* The gate lets in just those jobs with which the recount shows nobody overspent. */
static void try_job(struct trial *trial)
{
    struct known *known = &trial->known;
    int cores = pick(trial, 1, 16);
    struct known_run *run = &known->runs[known->count++];
    *run = (struct known_run){.start = trial->now, .running = true, .price = cores * 0.7};
    run->account = pick(trial, SCIENCE, ART);
    run->user = pick(trial, 0, 1);
    run->limit = pick(trial, 1, 150);
    bool allowed = gate_allows(trial, run, cores);
    if (!trial->may_overspend)
        assert_int_equal(allowed,
                         has_awards_at(known, run->account, trial->now) && !is_overspent(trial));
    if (!allowed) {
        known->count--;
        trial->waited++;
        return;
    }
    trial->started++;
    begin_run(trial->scene, (uint32_t)known->count, facts_of(run), cores, instant(trial->now),
              run->limit * HOUR);
}

static void make_grant(struct trial *trial)
{
    int account = pick(trial, 0, ACCOUNTS - 1);
    struct known_period *period = &trial->known.months[account][pick(trial, 0, trial->month)];
    struct ledger_grant grant = {
        .account = (char *)accounts[account], .allocation = "monthly", .by = "root", .reason = "-"};
    if (pick(trial, 0, 1)) {
        period = &trial->known.awards[account][pick(trial, 0, AWARDS - 1)];
        grant.allocation = "awards";
    }
    grant.period_start = instant(period->start);
    grant.period_end = instant(period->end);
    grant.hours.of[SU] = pick(trial, 1, 300);
    period->grants += grant.hours.of[SU];
    assert_true(ledger_grant(trial->scene->ledger, &grant, NULL));
}

static void make_correction(struct trial *trial)
{
    struct known *known = &trial->known;
    struct ledger *ledger = trial->scene->ledger;
    struct ledger_request request = {.made = instant(trial->now), .by = "root", .reason = "-"};
    g_auto(ledger_result_t) result = {0};
    uint32_t id = (uint32_t)pick(trial, 1, known->count);
    struct known_run *run = &known->runs[id - 1];
    g_autoptr(GArray) ids = g_array_append_val(g_array_new(FALSE, FALSE, sizeof id), id);
    g_autoptr(GArray) targets = ledger_find_runs(ledger, ids, NULL);
    int account = pick(trial, SCIENCE, ART);
    int choice = pick(trial, 0, trial->may_overspend ? 2 : 0);
    if (choice == 0 && !run->running && run->hours) {
        int percent = pick(trial, 1, 100);
        assert_true(ledger_refund(ledger, &request, targets, percent, &result, NULL));
        run->refunded = fmax(run->refunded, percent / 100.0);
    } else if (choice == 1 && !run->running && run->hours &&
               has_awards_at(known, account, run->start)) {
        assert_true(ledger_transfer(ledger, &request, targets, accounts[account], &result, NULL));
        run->account = account;
    } else if (choice == 2 && has_awards_at(known, account, run->start)) {
        struct known_run *added = &known->runs[known->count++];
        *added = (struct known_run){account, 1, run->start, .extra = pick(trial, 1, 900)};
        struct ledger_charge charge = {facts_of(added), .hours.of[SU] = added->extra,
                                       .at = instant(added->start)};
        bool repeated;
        assert_true(ledger_charge(ledger, &request, &charge, &repeated, &result, NULL));
    }
}

static void assert_period(const struct trial *trial, guint allocation_index, int account,
                          const struct known_period *period, double carried,
                          const struct recounted all_and_bobs[2])
{
    const struct usage_source *source = &trial->scene->meter->usage_source;
    const struct allocation *allocation =
        trial->scene->policy->allocations->pdata[allocation_index];
    struct balance balances[2];
    assert_true(allocation_balance(source, allocation, accounts[account], instant(period->start),
                                   &balances[0]));
    assert_true(member_balance(source, allocation, accounts[account], "bob", NULL, &balances[0],
                               &balances[1]));
    assert_hours(balances[0].granted.of[SU], period->figure + period->grants + carried);
    for (int i = 0; i < 2; i++) {
        assert_hours(balances[i].used.of[SU], all_and_bobs[i].used);
        assert_hours(balances[i].committed.of[SU], all_and_bobs[i].committed);
    }
}

static void assert_balances(const struct trial *trial)
{
    const struct known *known = &trial->known;
    int month = trial->month;
    for (int account = 0; account < ACCOUNTS; account++) {
        assert_period(trial, 0, account, &known->months[account][month],
                      recount_carried(known, account, month),
                      (struct recounted[]){recount_month(known, account, EVERY_USER, month),
                                           recount_month(known, account, 1, month)});
        for (int award = 0; award < AWARDS; award++)
            assert_period(trial, 1, account, &known->awards[account][award], 0,
                          (struct recounted[]){recount_award(known, account, EVERY_USER, award),
                                               recount_award(known, account, 1, award)});
    }
}

static void take_step(struct trial *trial)
{
    pass_time(trial);
    try_job(trial);
    int chore = pick(trial, 0, 11);
    if (chore == 0)
        meter_cut(trial->scene->meter);
    if (chore <= 3)
        write_ledger(trial->scene);
    if (chore == 1)
        make_grant(trial);
    if ((chore == 2 || chore == 3) && trial->known.count)
        make_correction(trial);
    if (chore >= 1 && chore <= 4)
        read_totals(trial->scene, instant(trial->now));
    assert_balances(trial);
}

static void run_trial(guint32 seed)
{
    g_autofree struct trial *trial = g_new0(struct trial, 1);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    trial->random = random;
    trial->may_overspend = seed % 2;
    trial->known.carry_over = (int)seed % 3;
    trial->known.borrow = pick(trial, 0, 2) * 0.5;
    for (int account = 0; account < ACCOUNTS; account++)
        make_periods(trial, account);
    for (int account = 0; !trial->may_overspend && account < ACCOUNTS; account++)
        for (int month = 1; month < MONTHS; month++)
            trial->known.months[account][month].figure = trial->known.months[account][0].figure;
    g_autofree char *text = policy_text(trial);
    g_autoptr(scene_t) scene = scene_create(text, JANUARY);
    trial->scene = scene;
    while (trial->month < MONTHS - 3 && trial->known.count < RUNS_MAX - 2)
        take_step(trial);
    assert_true(trial->started > 20 && trial->waited > 10);
}

static void balances_and_the_gate_agree_with_a_recount(void **state G_GNUC_UNUSED)
{
    for (guint32 seed = 0; seed < SEEDS; seed++)
        run_trial(seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(balances_and_the_gate_agree_with_a_recount),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
