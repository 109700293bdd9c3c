/* What reading sacct's output and reading SWF have in common. */
#include "tools/sitepolicy/simulate/trace.h"

#include <inttypes.h>

#include "lib/util/text.h"
#include "tools/formats/swf.h"

void trace_reject(struct trace *trace, const struct trace_source *source, int64_t line,
                  const char *fault)
{
    add_line(trace->left_out[OMISSION_UNREADABLE], "%s:%" PRId64 ": %s.", source->name, line,
             fault);
}

void trace_pass_over(struct trace *trace, GError **error)
{
    add_line(trace->left_out[OMISSION_UNREADABLE], "%s", (*error)->message);
    g_clear_error(error);
}

bool trace_is_hopeless(const struct trace *trace)
{
    guint bad = trace->left_out[OMISSION_UNREADABLE]->len;
    return bad > UNREADABLE_MAX && bad > trace->workload->jobs->len;
}

static void check_jobs(const struct trace *trace, const char *name, GError **error)
{
    const GPtrArray *unreadable = trace->left_out[OMISSION_UNREADABLE];
    guint jobs = trace->workload->jobs->len;
    if (trace_is_hopeless(trace) || (!jobs && unreadable->len))
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s job in %s can be read. The first mistake is:\n%s",
                    jobs ? "hardly any" : "no", name, (char *)unreadable->pdata[0]);
    else if (!jobs)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s has no job that ran, so there is nothing to simulate.", name);
}

struct trace *trace_read(const struct trace_source *source, GError **error)
{
    g_autoptr(trace_t) trace = g_new0(struct trace, 1);
    trace->workload = workload_create();
    for (enum omission omission = 0; omission < OMISSIONS; omission++)
        trace->left_out[omission] = g_ptr_array_new_with_free_func(g_free);
    trace->caveats = g_ptr_array_new_with_free_func(g_free);
    trace->is_swf = swf_is_next(source->file);
    if (trace->is_swf)
        trace_read_swf(trace, source, error);
    else
        trace_read_sacct(trace, source, error);
    if (!*error)
        check_jobs(trace, source->name, error);
    if (*error)
        return NULL;
    workload_finish(trace->workload);
    return g_steal_pointer(&trace);
}

void trace_destroy(struct trace *trace)
{
    workload_destroy(trace->workload);
    for (enum omission omission = 0; omission < OMISSIONS; omission++)
        g_ptr_array_unref(trace->left_out[omission]);
    g_ptr_array_unref(trace->caveats);
    g_free(trace);
}
