/* Fuzzes the Lua host. The input is the body of a hook, which must not affect the next job. */
#include "test/fuzz/fuzz.h"

#include <string.h>

#include "lib/lua/hooks.h"

#define RULE                                                                                       \
    "local policy = require 'sitepolicy' local body = assert(load(\"%s\")) "                       \
    "policy.on_submit('h', function(job) "                                                         \
    "  if job.interactive then body(policy, job) else job.name = ('x'):rep(2) end end)"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) body = g_string_new("local policy, job = ... ");
    for (size_t i = 0; i < size; i++)
        g_string_append_printf(body, "\\%03d", data[i]);
    g_autofree char *text = g_strdup_printf(RULE, body->str);
    struct source file = {.name = "r.lua", .text = text, .length = strlen(text)};
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_ptr_array_add(files, &file);

    struct offline_judge judge = fuzz_trial();
    g_autoptr(GPtrArray) errors = fuzz_errors();
    judge.context.hooks = hooks_create(judge.context.policy, files, errors);
    EXPECT(!judge.context.hooks == (errors->len > 0));
    if (judge.context.hooks) {
        g_autoptr(job_t) job = fuzz_job();
        job->interactive = job->options.explain = true;
        job_destroy(fuzz_judge(&judge, NULL, job));
        job->interactive = false;
        g_autoptr(job_t) next = fuzz_judge(&judge, NULL, job);
        EXPECT(next && g_strcmp0(next->name, "xx") == 0);
    }
    hooks_destroy(judge.context.hooks);
    offline_judge_end(&judge);
    return 0;
}
