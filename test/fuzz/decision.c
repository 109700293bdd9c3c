/* Fuzzes the reader of the decision log, and judges each job that it accepts. */
#include "test/fuzz/fuzz.h"

#include "lib/policy/decision_log.h"
#include "lib/util/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(json_t) line = json_loadb((const char *)data, size, 0, NULL);
    if (!line)
        return 0;
    struct decision decision = {0};
    if (!decision_from_json(line, &decision)) {
        struct offline_judge judge = fuzz_trial();
        judge.context.now = decision.time;
        job_destroy(fuzz_judge(&judge, NULL, decision.asked));
        offline_judge_end(&judge);
    }
    decision_clear(&decision);
    return 0;
}
