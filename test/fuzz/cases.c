/* Fuzzes the parser of `sitepolicy test`'s cases, and runs those that it accepts. */
#include "test/fuzz/fuzz.h"

#include "tools/sitepolicy/test/cases.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_autoptr(GPtrArray) errors = fuzz_errors();
    struct offline_judge judge = fuzz_trial();
    struct cases *cases =
        cases_parse(&(struct source){.path = "cases.json", .text = text, .length = size},
                    judge.context.policy, errors);
    EXPECT(!cases == (errors->len > 0));
    for (guint i = 0; cases && i < cases->list->len; i++) {
        struct case_result result = case_run(cases->list->pdata[i], &judge);
        EXPECT(result.message || result.outcome != OUTCOME_REFUSED);
        case_result_clear(&result);
    }
    g_clear_pointer(&cases, cases_destroy);
    offline_judge_end(&judge);
    return 0;
}
