/* The jobs that `sitepolicy why` is asked about, as people type them and as squeue prints them. */
#ifndef TOOLS_SITEPOLICY_WHY_NAMES_H
#define TOOLS_SITEPOLICY_WHY_NAMES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Adds each name (char *) in a list with commas or whitespace between them. The commas within
 * 3_[1,5-9] do not part it. */
void names_split(const char *text, GPtrArray *names);

/* Some of an array's tasks: 3_[90-500], 3_[1,5-9:2%4], or one that squeue has cut short. */
struct task_set {
    uint32_t array;
    GArray *ranges;
};

/* False if `name` is not of that form. If it is, the set must be cleared. */
bool task_set_parse(const char *name, struct task_set *set);
void task_set_clear(struct task_set *set);

/* The first task that it names. */
int64_t task_set_first(const struct task_set *set);

/* The lowest task that both have; UNSET if there is none. */
int64_t task_set_first_shared(const struct task_set *a, const struct task_set *b);

#endif
