/* The jobs that `sitepolicy why` is asked about, as people type them and as squeue prints them. */
#include "tools/sitepolicy/why/names.h"

#include <string.h>

#include "lib/util/quantity.h"

#define TASK_MAX 4000000 /* the most that Slurm's MaxArraySize allows */

struct range {
    int64_t first, last, step;
};

void names_split(const char *text, GPtrArray *names)
{
    static const char separators[] = ", \t\r\n";
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        size_t length = strcspn(text, ", \t\r\n[");
        if (text[length] == '[') {
            length += strcspn(text + length, "] \t\r\n");
            length += strcspn(text + length, separators);
        }
        g_ptr_array_add(names, g_strndup(text, length));
        text += length;
    }
}

static int64_t figure_in(const GMatchInfo *match, int group, int64_t fallback)
{
    g_autofree char *digits = g_match_info_fetch(match, group);
    if (!digits || !*digits)
        return fallback;
    return g_ascii_strtoll(digits, NULL, 10);
}

/* squeue cuts a long name at its column's width, or ends it with dots. A range that has lost its
 * end stands for its first task. */
static bool add_range(const char *text, bool may_be_cut, GArray *ranges)
{
    g_autoptr(GRegex) form =
        g_regex_new("^(\\d{1,7})(?:-(\\d{0,7})(?::(\\d{0,7}))?)?$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, text, 0, &match))
        return may_be_cut && !*text && ranges->len;
    struct range range = {figure_in(match, 1, 0), 0, figure_in(match, 3, 1)};
    range.last = figure_in(match, 2, range.first);
    if (may_be_cut)
        range.last = MAX(range.last, range.first);
    g_array_append_val(ranges, range);
    return range.first <= range.last && range.last <= TASK_MAX && range.step > 0;
}

bool task_set_parse(const char *name, struct task_set *set)
{
    g_autoptr(GRegex) form =
        g_regex_new("^([1-9]\\d{0,8})_\\[([0-9,:-]+)(\\.*)(?:%\\d*)?(\\]?)$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, name, 0, &match))
        return false;
    g_autofree char *list = g_match_info_fetch(match, 2);
    bool is_cut = !g_str_has_suffix(name, "]") || strchr(name, '.');
    *set = (struct task_set){(uint32_t)figure_in(match, 1, 0),
                             g_array_new(FALSE, FALSE, sizeof(struct range))};
    g_auto(GStrv) ranges = g_strsplit(list, ",", -1);
    for (GStrv range = ranges; *range; range++) {
        if (!add_range(*range, is_cut && !range[1], set->ranges)) {
            task_set_clear(set);
            return false;
        }
    }
    return true;
}

void task_set_clear(struct task_set *set)
{
    g_clear_pointer(&set->ranges, g_array_unref);
}

int64_t task_set_first(const struct task_set *set)
{
    return g_array_index(set->ranges, struct range, 0).first;
}

static int64_t first_in_both(const struct range *a, const struct range *b)
{
    int64_t skipped = MAX(b->first - a->first + a->step - 1, 0) / a->step;
    for (int64_t task = a->first + skipped * a->step; task <= MIN(a->last, b->last);
         task += a->step)
        if ((task - b->first) % b->step == 0)
            return task;
    return UNSET;
}

int64_t task_set_first_shared(const struct task_set *a, const struct task_set *b)
{
    int64_t lowest = UNSET;
    for (guint i = 0; i < a->ranges->len; i++) {
        for (guint j = 0; j < b->ranges->len; j++) {
            int64_t task = first_in_both(&g_array_index(a->ranges, struct range, i),
                                         &g_array_index(b->ranges, struct range, j));
            if (task != UNSET && (lowest == UNSET || task < lowest))
                lowest = task;
        }
    }
    return lowest;
}
