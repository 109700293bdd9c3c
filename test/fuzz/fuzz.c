/* What the fuzz targets share. */
#include "test/fuzz/fuzz.h"

#include <string.h>

#include "lib/policy/decision_log.h"
#include "lib/util/text.h"

char *fuzz_text(const uint8_t *data, size_t size)
{
    return memcpy(g_malloc0(size + 1), data, size);
}

GPtrArray *fuzz_errors(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

struct offline_judge fuzz_trial(void)
{
    static struct site *site;
    static struct slurm_conf *conf;
    if (!site) {
        g_autoptr(GPtrArray) errors = fuzz_errors();
        struct sources *sources = sources_read("site/" POLICY_FILE, errors);
        site = sources ? site_create(sources, errors) : NULL;
        conf = slurm_conf_load("site/slurm.conf", errors);
        for (guint i = 0; i < errors->len; i++)
            g_printerr("%s\n", (char *)errors->pdata[i]);
        EXPECT(site && conf);
        sources_destroy(sources);
    }
    struct offline_judge judge = offline_judge_begin(site, conf);
    judge.context.now = 1800000000;
    return judge;
}

struct job *fuzz_job(void)
{
    static const char *const groups[] = {"phys", NULL};
    struct job *job = job_create();
    job->user = "alice";
    job->groups = groups;
    return job;
}

struct job *fuzz_judge(struct offline_judge *judge, const struct job *previous,
                       const struct job *asked)
{
    g_autoptr(job_t) job = NULL;
    g_autoptr(verdict_t) verdict = offline_judge_job(judge, NULL, previous, asked, &job);
    bool refused = verdict_refusal(verdict) != NULL;

    g_autofree char *message = verdict_message(verdict, judge->context.policy, job);
    EXPECT(message || !refused);
    EXPECT(!message || (g_utf8_validate(message, -1, NULL) && !strpbrk(message, "\r\33")));

    g_autoptr(json_t) line = decision_to_json(asked, job, verdict, judge->context.now);
    EXPECT(line || !refused);
    return refused ? NULL : g_steal_pointer(&job);
}

/* libslurm leaks a few bytes on a list of hosts that it cannot read. */
const char *__lsan_default_suppressions(void)
{
    return "leak:slurm_hostlist_create";
}
