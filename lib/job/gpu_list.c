/* A short list of GPU counts by type. */
#include "lib/job/gpu_list.h"

#include <math.h>
#include <string.h>

#include "lib/util/text.h"

bool gpu_list_add(struct gpu_list *list, const char *type, int64_t count)
{
    type = or_empty(type);
    for (size_t i = 0; i < list->length; i++) {
        if (!strcmp(list->of[i].type, type)) {
            list->of[i].count += count;
            return true;
        }
    }
    size_t size = strlen(type) + 1;
    if (list->length == GPU_TYPES_MAX || size > GPU_TYPE_SIZE)
        return false;
    struct gpu_count *added = &list->of[list->length++];
    memmove(added->type, type, size);
    added->count = count;
    added->part = 0;
    return true;
}

size_t gpu_list_find(const struct gpu_list *list, const char *type)
{
    size_t i = 0;
    while (i < list->length && strcmp(list->of[i].type, or_empty(type)) != 0)
        i++;
    return i;
}

void gpu_list_add_part(struct gpu_list *list, const char *type, double part)
{
    if (gpu_list_add(list, type, 0))
        list->of[gpu_list_find(list, type)].part += part;
    else if (list->length || gpu_list_add(list, NULL, 0))
        list->of[0].part += part;
}

int64_t gpu_list_total(const struct gpu_list *list)
{
    int64_t total = 0;
    for (size_t i = 0; i < list->length; i++)
        total += list->of[i].count;
    return total;
}

double gpu_list_amount(const struct gpu_list *list)
{
    double amount = 0;
    for (size_t i = 0; i < list->length; i++)
        amount += (double)list->of[i].count + list->of[i].part;
    return amount;
}

int64_t gpu_list_rounded(const struct gpu_list *list)
{
    double parts = 0;
    for (size_t i = 0; i < list->length; i++)
        parts += list->of[i].part;
    /* Three thirds of a GPU may add up to a little over one. */
    return gpu_list_total(list) + (int64_t)ceil(parts * (1 - 1e-12));
}

bool gpu_list_equal(const struct gpu_list *a, const struct gpu_list *b)
{
    bool equal = a->length == b->length;
    for (size_t i = 0; equal && i < a->length; i++)
        equal = a->of[i].count == b->of[i].count && !strcmp(a->of[i].type, b->of[i].type);
    return equal;
}
