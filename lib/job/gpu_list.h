/* A short list of GPU counts by type. It has a fixed size, so it is copied without allocating. */
#ifndef LIB_JOB_GPU_LIST_H
#define LIB_JOB_GPU_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GPU_TYPES_MAX 8  /* in one request, or on one node */
#define GPU_TYPE_SIZE 64 /* bytes in a type's name, with its NUL */

struct gpu_count {
    char type[GPU_TYPE_SIZE]; /* "" if untyped */
    int64_t count;
    double part; /* in a job's size: the GPUs that its shards or MPS shares amount to */
};

struct gpu_list {
    size_t length;
    struct gpu_count of[GPU_TYPES_MAX];
};

/* Adds to the entry for `type` (NULL or "" if untyped). False if that would pass a limit above. */
bool gpu_list_add(struct gpu_list *list, const char *type, int64_t count);
/* Adds a part of a GPU. One whose type the list has no room for joins the first entry. */
void gpu_list_add_part(struct gpu_list *list, const char *type, double part);
/* The place of the entry for `type`, or the list's length if there is none. */
size_t gpu_list_find(const struct gpu_list *list, const char *type);

int64_t gpu_list_total(const struct gpu_list *list);   /* the whole GPUs */
double gpu_list_amount(const struct gpu_list *list);   /* those, and the parts of GPUs */
int64_t gpu_list_rounded(const struct gpu_list *list); /* the amount, rounded up */
bool gpu_list_equal(const struct gpu_list *a, const struct gpu_list *b);

#endif
