/* The size of a job array. Slurm hands the text to plugins before it has checked it. */
#include "lib/job/array.h"

#include <glib.h>
#include <string.h>

#define INDEX_MAX INT32_MAX

static bool take_index(const char **text, int64_t *index)
{
    char *end;
    *index = g_ascii_strtoll(*text, &end, 10);
    bool taken = end != *text && *index >= 0 && *index <= INDEX_MAX;
    if (*end == ']')
        end++;
    *text = end;
    return taken;
}

/* Takes `mark` and the index after it, if they come next. */
static bool take_marked(const char **text, char mark, int64_t *index)
{
    if (**text != mark)
        return true;
    (*text)++;
    return take_index(text, index);
}

bool array_count_tasks(const char *text, int64_t *tasks)
{
    *tasks = 0;
    for (text += strspn(text, ","); *text; text += strspn(text, ",")) {
        int64_t first;
        int64_t step = 1;
        if (*text == '[')
            text++;
        if (!take_index(&text, &first))
            return false;
        int64_t last = first;
        if (!take_marked(&text, '-', &last) || !take_marked(&text, ':', &step) || last < first ||
            !step || !strchr(",%", *text))
            return false;
        *tasks += (last - first) / step + 1;
        text += strcspn(text, ",");
    }
    return *tasks > 0;
}
