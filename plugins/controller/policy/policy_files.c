/* Reads and compares the policy's files, and logs their mistakes. */
#include "plugins/controller/policy/policy_files.h"

#include <string.h>

#include "plugins/controller/runtime/lock_check.h"
#include "plugins/controller/slurm/slurm.h"

struct policy_files policy_files_read(const char *policy_path)
{
    NEEDS_NO_LOCK();
    GPtrArray *errors = g_ptr_array_new_with_free_func(g_free);
    return (struct policy_files){sources_read(policy_path, errors), errors};
}

void policy_files_clear(struct policy_files *files)
{
    g_clear_pointer(&files->sources, sources_destroy);
    g_clear_pointer(&files->errors, g_ptr_array_unref);
}

bool policy_files_equal(const struct policy_files *a, const struct policy_files *b)
{
    if (a->sources || b->sources)
        return sources_equal(a->sources, b->sources);
    return a->errors && b->errors && !strcmp(a->errors->pdata[0], b->errors->pdata[0]);
}

void log_errors(const GPtrArray *errors)
{
    for (guint i = 0; i < errors->len; i++) {
        g_auto(GStrv) lines = g_strsplit(errors->pdata[i], "\n", 0);
        for (char **line = lines; *line; line++) {
            g_autofree char *text = printable(g_strdelimit(*line, "\t", ' '));
            error("sitepolicy: %s", text);
        }
    }
}
