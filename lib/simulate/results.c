/* What became of each job of a workload in one simulation. */
#include "lib/simulate/results.h"

#include <inttypes.h>
#include <string.h>

#include "lib/util/text.h"

#define NAMES_BLOCK 1024

static void setback_destroy(void *data)
{
    struct setback *setback = data;
    g_free(setback->rule);
    g_free(setback->text);
    g_array_unref(setback->jobs);
    g_free(setback);
}

static void delay_destroy(void *data)
{
    struct delay *delay = data;
    g_free(delay->name);
    g_free(delay);
}

struct results *results_create(const struct workload *workload)
{
    struct results *results = g_new0(struct results, 1);
    results->jobs = g_new0(struct job_result, workload->jobs->len);
    results->setbacks = g_ptr_array_new_with_free_func(setback_destroy);
    results->delays = g_ptr_array_new_with_free_func(delay_destroy);
    results->shortages = g_ptr_array_new_with_free_func(g_free);
    results->names = g_string_chunk_new(NAMES_BLOCK);
    results->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return results;
}

struct results *results_recorded(const struct workload *workload)
{
    struct results *results = results_create(workload);
    for (guint i = 0; i < workload->jobs->len; i++) {
        const struct workload_job *job = workload_job(workload, i);
        if (job->start == UNSET) {
            results_destroy(results);
            return NULL;
        }
        results->jobs[i] =
            (struct job_result){job->start, job->seconds, job->cpus, job->gpus, FATE_STARTED};
    }
    return results;
}

void results_destroy(struct results *results)
{
    if (!results)
        return;
    g_free(results->jobs);
    g_ptr_array_unref(results->setbacks);
    g_ptr_array_unref(results->delays);
    g_ptr_array_unref(results->shortages);
    g_hash_table_unref(results->known);
    g_string_chunk_free(results->names);
    g_free(results);
}

static char *setback_key(enum fate fate, const char *rule, const char *text)
{
    if (rule)
        return g_strdup_printf("setback %d by %s", fate, rule);
    GString *key = g_string_new(NULL);
    g_string_printf(key, "setback %d: ", fate);
    for (; *text; text++)
        if (!g_ascii_isdigit(*text))
            g_string_append_c(key, *text);
    return g_string_free(key, FALSE);
}

void results_add_setback(struct results *results, enum fate fate, const char *rule,
                         const char *text, guint first, guint end)
{
    g_autofree char *key = setback_key(fate, rule, text);
    struct setback *setback = g_hash_table_lookup(results->known, key);
    if (!setback) {
        setback = g_new(struct setback, 1);
        *setback = (struct setback){fate, g_strdup(rule), g_strdup(text),
                                    g_array_new(FALSE, FALSE, sizeof(guint))};
        g_ptr_array_add(results->setbacks, setback);
        g_hash_table_insert(results->known, g_steal_pointer(&key), setback);
    }
    for (guint job = first; job < end; job++) {
        results->jobs[job].fate = fate;
        g_array_append_val(setback->jobs, job);
    }
}

struct delay *results_delay(struct results *results, const char *name, const char *kind)
{
    for (guint i = 0; i < results->delays->len; i++) {
        struct delay *delay = results->delays->pdata[i];
        if (!strcmp(delay->name, name) && !strcmp(delay->kind, kind))
            return delay;
    }
    struct delay *delay = g_new(struct delay, 1);
    *delay = (struct delay){.name = g_strdup(name), .kind = kind};
    g_ptr_array_add(results->delays, delay);
    return delay;
}

void results_add_shortage(struct results *results, const struct shortage *shortage)
{
    char *key =
        g_strdup_printf("shortage %" PRId64 " %s\n%s\n%s", (int64_t)shortage->period_end,
                        shortage->allocation, shortage->account, or_empty(shortage->member));
    if (!g_hash_table_add(results->known, key))
        return;
    struct shortage *copy = g_new(struct shortage, 1);
    *copy = *shortage;
    copy->allocation = g_string_chunk_insert_const(results->names, shortage->allocation);
    copy->account = g_string_chunk_insert_const(results->names, shortage->account);
    if (shortage->member)
        copy->member = g_string_chunk_insert_const(results->names, shortage->member);
    g_ptr_array_add(results->shortages, copy);
}
