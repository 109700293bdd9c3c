/* Slurm's strings of generic resources. Slurm looks for "gres" anywhere in an entry, so an entry
 * in which it might find a GPU, and we do not, is refused. */
#include "lib/job/gres.h"

#include <inttypes.h>
#include <string.h>

#include "lib/util/text.h"

#define FIGURE_MAX (INT64_C(1) << 40)

static const char malformed[] = "a GPU request has the form gpu:COUNT or gpu:TYPE:COUNT";

/* What follows `name`, such as "gpu", in an entry for that resource; NULL in any other entry. */
static const char *after_name(const char *entry, const char *name)
{
    if (g_str_has_prefix(entry, "gres:") || g_str_has_prefix(entry, "gres/"))
        entry += strlen("gres:");
    if (!g_str_has_prefix(entry, name) || !strchr(":=", entry[strlen(name)]))
        return NULL;
    return entry + strlen(name);
}

static bool hides_name(const char *entry, const char *name)
{
    for (const char *at = entry; (at = strstr(at, "gres")); at++)
        if (after_name(at, name) || after_name(at + strlen("gres"), name))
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
        if (decimal)
            base = 1000;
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
    if (strlen(*type) >= GPU_TYPE_SIZE)
        return "a GPU type has at most 63 characters";
    return NULL;
}

typedef const char *entry_taker(const char *type, int64_t count, void *user_data);

static const char *read_entries(const char *text, const char *name, entry_taker *take,
                                void *user_data)
{
    if (!text)
        return NULL;
    char copy[GRES_TEXT_MAX + 1];
    if (g_strlcpy(copy, text, sizeof copy) > GRES_TEXT_MAX)
        return "it is longer than 4096 characters";
    char *state;
    for (char *entry = strtok_r(copy, ",", &state); entry; entry = strtok_r(NULL, ",", &state)) {
        const char *rest = after_name(entry, name);
        if (!rest && hides_name(entry, name))
            return malformed;
        if (!rest)
            continue;
        const char *type;
        int64_t count;
        const char *wrong = read_entry(entry + (rest - entry), &type, &count);
        if (!wrong && count)
            wrong = take(type, count, user_data);
        if (wrong)
            return wrong;
    }
    return NULL;
}

static const char *take_gpus(const char *type, int64_t count, void *user_data)
{
    struct gpu_list *gpus = user_data;
    if (count > GRES_COUNT_MAX)
        return "a GPU count is at most 1000000";
    for (size_t i = 0; i < gpus->length; i++)
        if (!strcmp(gpus->of[i].type, type))
            gpus->of[i].count = 0;
    if (!gpu_list_add(gpus, type, count))
        return "a job can name at most 8 GPU types";
    return NULL;
}

const char *gres_read(const char *text, struct gpu_list *gpus)
{
    return read_entries(text, "gpu", take_gpus, gpus);
}

const char *gres_read_shares(const char *text, struct share_count *shares)
{
    for (enum sharing sharing = 0; sharing < SHARINGS; sharing++) {
        if (!text || !strstr(text, sharing_names[sharing]))
            continue;
        struct gpu_list named = {0};
        const char *wrong = read_entries(text, sharing_names[sharing], take_gpus, &named);
        if (wrong == malformed)
            return "a part of a GPU has the form shard:COUNT, shard:TYPE:COUNT or mps:COUNT";
        if (wrong)
            return wrong;
        if (!named.length)
            continue;
        shares[sharing] = (struct share_count){.count = gpu_list_total(&named)};
        if (named.length == 1)
            g_strlcpy(shares[sharing].type, named.of[0].type, GPU_TYPE_SIZE);
    }
    return NULL;
}

static const char *take_figure(const char *type G_GNUC_UNUSED, int64_t count, void *user_data)
{
    int64_t *largest = user_data;
    *largest = MAX(*largest, count);
    if (count > FIGURE_MAX)
        return "the figure is too large";
    return NULL;
}

const char *gres_read_figure(const char *text, int64_t *figure)
{
    int64_t largest = 0;
    const char *wrong = read_entries(text, "gpu", take_figure, &largest);
    if (!wrong && largest)
        *figure = largest;
    return wrong;
}

/* The entries of `text` that are for none of `names`, each followed by a comma. */
static GString *entries_without(const char *text, const char *const *names, size_t count)
{
    GString *kept = g_string_new(NULL);
    g_auto(GStrv) entries = g_strsplit(or_empty(text), ",", -1);
    for (char **entry = entries; *entry; entry++) {
        bool keep = **entry != '\0';
        for (size_t i = 0; keep && i < count; i++)
            keep = !after_name(*entry, names[i]);
        if (keep)
            g_string_append_printf(kept, "%s,", *entry);
    }
    return kept;
}

static char *without_last_comma(GString *entries)
{
    if (!entries->len)
        return g_string_free(entries, TRUE);
    return g_string_free(g_string_truncate(entries, entries->len - 1), FALSE);
}

char *gres_write(const char *text, const struct gpu_list *gpus, const char *prefix)
{
    GString *written = entries_without(text, (const char *[]){"gpu"}, 1);
    for (size_t i = 0; i < gpus->length; i++)
        g_string_append_printf(written, "%s%s%s%" PRId64 ",", prefix, gpus->of[i].type,
                               *gpus->of[i].type ? ":" : "", gpus->of[i].count);
    return without_last_comma(written);
}

char *gres_drop_shares(const char *text)
{
    return without_last_comma(entries_without(text, sharing_names, SHARINGS));
}
