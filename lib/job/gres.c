/* Slurm's strings of generic resources. Slurm looks for "gres" anywhere in an entry, so an entry
 * in which it might find a GPU, and we do not, is refused. */
#include "lib/job/gres.h"

#include <inttypes.h>
#include <string.h>

#define FIGURE_MAX (INT64_C(1) << 40)

static const char malformed[] = "a GPU request has the form gpu:COUNT or gpu:TYPE:COUNT";

/* What follows "gpu" in an entry for GPUs; NULL in any other entry. */
static const char *after_gpu(const char *entry)
{
    if (g_str_has_prefix(entry, "gres:") || g_str_has_prefix(entry, "gres/"))
        entry += strlen("gres:");
    return g_str_has_prefix(entry, "gpu") && strchr(":=", entry[3]) ? entry + 3 : NULL;
}

static bool hides_gpu(const char *entry)
{
    for (const char *at = entry; (at = strstr(at, "gres")); at++)
        if (after_gpu(at) || after_gpu(at + strlen("gres")))
            return true;
    return false;
}

/* A number as Slurm reads one, with k, KB, MiB and the like. What is too large stays too large. */
static bool read_number(const char *text, int64_t *number)
{
    char *unit;
    guint64 digits = g_ascii_strtoull(text, &unit, 10);
    int64_t base = 1024;
    int power = 0;
    if (*unit) {
        const char *units = "kmgtp";
        const char *found = strchr(units, g_ascii_tolower(*unit));
        bool decimal = !g_ascii_strcasecmp(unit + 1, "b");
        if (!found || !(decimal || !unit[1] || !g_ascii_strcasecmp(unit + 1, "ib")))
            return false;
        base = decimal ? 1000 : 1024;
        power = (int)(found - units) + 1;
    }
    *number = (int64_t)MIN(digits, (guint64)FIGURE_MAX + 1);
    for (; power > 0 && *number <= FIGURE_MAX; power--)
        *number *= base;
    return *text != '\0';
}

/* Reads "", ":2", ":a100", ":a100:2" or ":a100=2", cutting `rest` up. */
static const char *read_entry(char *rest, const char **type, int64_t *count)
{
    *type = "";
    *count = 1;
    if (!*rest)
        return NULL;
    char *last = rest + strlen(rest) - 1;
    while (*last != ':' && *last != '=')
        last--;
    if (read_number(last + 1, count))
        *last = '\0';
    else if (last != rest || *last == '=' || !last[1])
        return malformed;
    if (!*rest)
        return NULL;
    *type = rest + 1;
    if (*rest != ':' || !**type || strpbrk(*type, ":="))
        return malformed;
    return strlen(*type) < GPU_TYPE_SIZE ? NULL : "a GPU type has at most 63 characters";
}

typedef const char *entry_taker(const char *type, int64_t count, void *context);

static const char *read_entries(const char *text, entry_taker *take, void *context)
{
    if (!text)
        return NULL;
    char copy[GRES_TEXT_MAX + 1];
    if (g_strlcpy(copy, text, sizeof copy) > GRES_TEXT_MAX)
        return "it is longer than 4096 characters";
    char *state;
    for (char *entry = strtok_r(copy, ",", &state); entry; entry = strtok_r(NULL, ",", &state)) {
        const char *rest = after_gpu(entry);
        if (!rest && hides_gpu(entry))
            return malformed;
        if (!rest)
            continue;
        const char *type;
        int64_t count;
        const char *wrong = read_entry(entry + (rest - entry), &type, &count);
        if (wrong || (count && (wrong = take(type, count, context))))
            return wrong;
    }
    return NULL;
}

static const char *take_gpus(const char *type, int64_t count, void *context)
{
    struct gpu_list *gpus = context;
    if (count > GRES_COUNT_MAX)
        return "a GPU count is at most 1000000";
    for (size_t i = 0; i < gpus->length; i++)
        if (!strcmp(gpus->of[i].type, type))
            gpus->of[i].count = 0;
    return gpu_list_add(gpus, type, count) ? NULL : "a job can name at most 8 GPU types";
}

const char *gres_read(const char *text, struct gpu_list *gpus)
{
    return read_entries(text, take_gpus, gpus);
}

static const char *take_figure(const char *type G_GNUC_UNUSED, int64_t count, void *context)
{
    int64_t *largest = context;
    *largest = MAX(*largest, count);
    return count > FIGURE_MAX ? "the figure is too large" : NULL;
}

const char *gres_read_figure(const char *text, int64_t *figure)
{
    int64_t largest = 0;
    const char *wrong = read_entries(text, take_figure, &largest);
    if (!wrong && largest)
        *figure = largest;
    return wrong;
}

char *gres_write(const char *text, const struct gpu_list *gpus, const char *prefix)
{
    GString *written = g_string_new(NULL);
    g_auto(GStrv) entries = g_strsplit(text ? text : "", ",", -1);
    for (char **entry = entries; *entry; entry++)
        if (**entry && !after_gpu(*entry))
            g_string_append_printf(written, "%s,", *entry);
    for (size_t i = 0; i < gpus->length; i++)
        g_string_append_printf(written, "%s%s%s%" PRId64 ",", prefix, gpus->of[i].type,
                               *gpus->of[i].type ? ":" : "", gpus->of[i].count);
    if (!written->len)
        return g_string_free(written, TRUE);
    return g_string_free(g_string_truncate(written, written->len - 1), FALSE);
}
