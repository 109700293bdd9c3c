/* Loads a site's policy together with its Lua rules. */
#include "lib/rules/site.h"

#include "lib/lua/hooks.h"

struct site *site_create(const struct sources *sources, GPtrArray *errors)
{
    struct site *site = g_new0(struct site, 1);
    site->policy = policy_from_sources(sources, errors);
    if (site->policy && sources->lua->len)
        site->hooks = hooks_create(site->policy, sources->lua, errors);
    if (!site->policy || (sources->lua->len && !site->hooks))
        g_clear_pointer(&site, site_destroy);
    return site;
}

void site_destroy(struct site *site)
{
    if (!site)
        return;
    g_clear_pointer(&site->hooks, hooks_destroy);
    policy_unref(site->policy);
    g_free(site);
}
