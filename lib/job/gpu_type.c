/* What a site says of its types of GPU. */
#include "lib/job/gpu_type.h"

#include <string.h>

void gpu_type_destroy(void *data)
{
    struct gpu_type *type = data;
    g_free(type->name);
    g_strfreev(type->aliases);
    g_free(type->slice_of);
    g_free(type);
}

const struct gpu_type *gpu_type_find(const GPtrArray *types, const char *name)
{
    for (guint i = 0; name && i < types->len; i++) {
        const struct gpu_type *type = types->pdata[i];
        if (!g_ascii_strcasecmp(type->name, name))
            return type;
        for (GStrv alias = type->aliases; *alias; alias++)
            if (!g_ascii_strcasecmp(*alias, name))
                return type;
    }
    return NULL;
}

bool gpu_type_is_alias(const GPtrArray *types, const char *name)
{
    const struct gpu_type *type = gpu_type_find(types, name);
    return type && g_ascii_strcasecmp(type->name, name) != 0;
}

/* NVIDIA's profiles: 3g.71gb, and with a suffix for media engines, 1g.10gb+me. */
static bool is_mig_profile(const char *name)
{
    const char *dot = strrchr(name, '.');
    if (!dot || dot - name < 2 || g_ascii_tolower(dot[-1]) != 'g' || !g_ascii_isdigit(dot[-2]))
        return false;
    size_t digits = strspn(dot + 1, "0123456789");
    const char *unit = dot + 1 + digits;
    return digits && !g_ascii_strncasecmp(unit, "gb", 2) && strchr("+-_", unit[2]);
}

bool gpu_type_is_slice(const GPtrArray *types, const char *type)
{
    const struct gpu_type *known = gpu_type_find(types, type);
    if (known && (known->slice_of || is_mig_profile(known->name)))
        return true;
    return type && is_mig_profile(type);
}

double gpu_type_weight(const GPtrArray *types, const char *name)
{
    const struct gpu_type *type = gpu_type_find(types, name);
    if (!type)
        return 1;
    return type->weight;
}

double gpu_type_charge(const GPtrArray *types, const char *name)
{
    const struct gpu_type *type = gpu_type_find(types, name);
    if (!type)
        return 1;
    return type->charge;
}
