/* Fuzzes the parser of the questions that anyone can send to the controller, and of what they hold.
 */
#include "test/fuzz/fuzz.h"

#include "lib/query/query.h"
#include "lib/util/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    struct query query, again;
    g_autoptr(json_t) document = query_parse(text, &query);
    if (!document)
        return 0;

    struct job_name name;
    if (query.job && parse_job_name(query.job, &name))
        EXPECT(name.id > 0 && (name.task == UNSET || name.component == UNSET));
    struct offline_judge judge = fuzz_trial();
    struct period period;
    if (query.period && parse_period(judge.context.policy->zone, query.period, &period))
        EXPECT(period.start < period.end);
    offline_judge_end(&judge);

    g_autofree char *written = query_format(&query);
    g_autoptr(json_t) copy = written ? query_parse(written, &again) : NULL;
    EXPECT(!written || (copy && again.topic == query.topic && again.uid == query.uid &&
                        g_strcmp0(again.account, query.account) == 0));
    return 0;
}
