/* What a site says of its types of GPU. `types` is always the policy's list of struct gpu_type, and
 * a type is found by its name or an alias, in any letter case. */
#ifndef LIB_JOB_GPU_TYPE_H
#define LIB_JOB_GPU_TYPE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct gpu_type {
    char *name;
    GStrv aliases;
    int64_t memory; /* megabytes, or UNSET */
    char *slice_of;
    double weight, charge;
};

/* Frees a struct gpu_type. */
void gpu_type_destroy(void *data);

/* NULL if the site says nothing of it. */
const struct gpu_type *gpu_type_find(const GPtrArray *types, const char *name);

/* Whether `name` is only an alias. In a list of globs, the parser puts each after its type. */
bool gpu_type_is_alias(const GPtrArray *types, const char *name);

/* Whether the type is a MIG slice: by its `slice_of`, or else by a name that ends as 3g.71gb. */
bool gpu_type_is_slice(const GPtrArray *types, const char *type);

/* What one such GPU counts for against a cap, and what an hour of it costs. The default is 1. */
double gpu_type_weight(const GPtrArray *types, const char *name);
double gpu_type_charge(const GPtrArray *types, const char *name);

#endif
