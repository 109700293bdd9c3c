/* Fuzzes the reading of tables. The input is the accounts table, a form feed, and the budgets. */
#include <string.h>

#include "test/fuzz/fuzz.h"

static char policy_text[] =
    "{\"timezone\": \"UTC\", \"tables\": {\"accounts\": \"a\", \"budgets\": \"b\"},"
    " \"units\": {\"su\": {\"charge\": {\"per_hour\": \"cores\"}}},"
    " \"accounts\": {\"staff\": {\"users\": \"alice\"}},"
    " \"allocations\": [{\"name\": \"projects\", \"period\": \"award\"},"
    "  {\"name\": \"monthly\", \"default\": {\"su\": 9}, \"when\": {\"account_under\": \"s*\"}}]}";

static void check_tree(const struct policy *policy)
{
    for (guint i = 0; i < policy->accounts->len; i++) {
        int depth = 0;
        for (const struct account *at = policy->accounts->pdata[i]; at; at = at->parent)
            EXPECT(++depth <= TREE_DEPTH_MAX);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *feed = memchr(data, '\f', size);
    size_t first = feed ? (size_t)(feed - data) : size;
    size_t second = feed ? size - first - 1 : size;
    g_autofree char *accounts = fuzz_text(data, first);
    g_autofree char *budgets = fuzz_text(data + size - second, second);
    struct source files[] = {{"a.csv", "a", accounts, first}, {"b.csv", "b", budgets, second}};
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    g_ptr_array_add(tables, &files[0]);
    g_ptr_array_add(tables, &files[1]);
    struct sources sources = {.policy = {"p.json", NULL, policy_text, strlen(policy_text)},
                              .tables = tables};
    g_autoptr(GPtrArray) errors = fuzz_errors();
    struct policy *policy = policy_from_sources(&sources, errors);
    EXPECT(!policy == (errors->len > 0));
    for (guint i = 0; i < errors->len; i++)
        EXPECT(g_utf8_validate(errors->pdata[i], -1, NULL) &&
               !strpbrk(errors->pdata[i], "\r\n\33"));
    /* The policy's own file has no mistake, so a table must be named for the first. */
    EXPECT(policy || !g_str_has_prefix(errors->pdata[0], "p.json"));
    if (!policy)
        return 0;

    check_tree(policy);
    struct offline_judge judge = fuzz_trial();
    judge.context.policy = policy;
    judge.context.hooks = NULL;
    g_autoptr(job_t) job = fuzz_job();
    job->account = g_strdup("physics");
    job->time = 90;
    job->options.explain = true;
    job_destroy(fuzz_judge(&judge, NULL, job));
    offline_judge_end(&judge);
    policy_unref(policy);
    return 0;
}
