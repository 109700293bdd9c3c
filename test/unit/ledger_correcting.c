/* Makes corrections for the ledger's tests. */
#include "test/unit/ledger_correcting.h"

#include <string.h>

#include "lib/accounting/price.h"

struct ledger_request test_request = {.made = MARCH, .by = "root", .reason = "Test"};

static GArray *runs_of(struct ledger *ledger, uint32_t id)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof id);
    g_array_append_val(ids, id);
    GArray *runs = ledger_find_runs(ledger, ids, NULL);
    assert_non_null(runs);
    return runs;
}

int64_t refund(struct ledger *ledger, uint32_t id, double percent)
{
    g_autoptr(GArray) runs = runs_of(ledger, id);
    g_auto(ledger_result_t) result = {0};
    assert_true(ledger_refund(ledger, &test_request, runs, percent, &result, NULL));
    return result.runs;
}

int64_t transfer(struct ledger *ledger, uint32_t id, const char *account)
{
    g_autoptr(GArray) runs = runs_of(ledger, id);
    g_auto(ledger_result_t) result = {0};
    assert_true(ledger_transfer(ledger, &test_request, runs, account, &result, NULL));
    return result.runs;
}

int64_t reprice(struct ledger *ledger, struct ledger_repricing *repricing)
{
    g_auto(ledger_result_t) result = {0};
    ledger_use_units(ledger, &repricing->policy->units);
    assert_true(ledger_reprice(ledger, &test_request, repricing, &result, NULL));
    return result.runs;
}

static struct price price_of_run(const struct policy *policy, const struct job_facts *facts,
                                 const struct job_size *size)
{
    return job_price(policy, facts, NULL, size);
}

struct ledger_repricing repricing_by(const char *keys, struct period period)
{
    g_autofree char *text = g_strdup_printf("{\"version\": 1, %s}", keys);
    g_strdelimit(text, "'", '"');
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    struct policy *policy = policy_parse("test", text, strlen(text), errors);
    if (!policy)
        fail_msg("%s", (char *)errors->pdata[0]);
    return (struct ledger_repricing){.period = period, .policy = policy, .price = price_of_run};
}

void repricing_clear(struct ledger_repricing *repricing)
{
    policy_unref((struct policy *)repricing->policy);
}
