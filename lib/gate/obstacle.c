/* Puts into words why a queued job waits. */
#include "lib/gate/obstacle.h"

#include <math.h>
#include <string.h>

bool obstacle_is_lack_of_room(const struct obstacle *obstacle)
{
    switch (obstacle->kind) {
    case OBSTACLE_CAP:
    case OBSTACLE_ALLOCATION:
        return true;
    case OBSTACLE_PARTIAL_UPDATE:
    case OBSTACLE_NOT_A_MEMBER:
    case OBSTACLE_NO_ACCOUNT:
    case OBSTACLE_EXPANSION:
        break;
    }
    return false;
}

static char *describe_cap(const struct obstacle *at)
{
    double most = at->cap->max[at->resource];
    if (at->never)
        return g_strdup_printf("%s: this job needs %s and the cap is %s, so it can never start",
                               at->name, show_load(at->resource, at->needed).text,
                               show_number(most).text);
    return g_strdup_printf("%s: %s holds %s of %s and this job needs %s", at->name, at->holder,
                           show_number(at->held).text, show_load(at->resource, most).text,
                           show_number(at->needed).text);
}

static char *describe_want_of_hours(const struct obstacle *at, const char *holder)
{
    const struct shortfall *lack = &at->shortfall;
    const char *unit = at->allocation->units->of[lack->unit].label;
    g_autofree char *span = shortfall_span(lack, at->allocation);
    if (at->allocation->exhausted == EXHAUSTED_DEMOTE)
        return g_strdup_printf("%s: %s has no %s left %s and this job has not been moved to a "
                               "lower partition",
                               at->name, holder, unit, span);
    const char *because = "";
    if (lack->through)
        because = " of them, as it would leave less for that period";
    else if (lack->later)
        because = " of them, as it would run into that period";
    return g_strdup_printf("%s: %s has %s %s available %s and this job needs %s%s", at->name,
                           holder, show_hours(fmax(0, lack->balance.available.of[lack->unit])).text,
                           unit, span, show_hours(lack->needed).text, because);
}

static char *describe_allocation(const struct obstacle *at)
{
    g_autofree char *holder = figure_holder_name(&at->shortfall.holder, "");
    g_autofree char *awards = NULL;
    switch (at->shortfall.cover) {
    case COVER_UNKNOWN:
        return g_strdup_printf("%s: waiting for the ledger to be read", at->name);
    case COVER_UNPLACED:
        return g_strdup_printf("%s: waiting for the place of account %s in Slurm's tree to be read",
                               at->name, holder);
    case COVER_UNLISTED:
        return g_strdup_printf("%s: account %s has no allocation", at->name, holder);
    case COVER_NO_AWARD:
        awards = shortfall_awards(&at->shortfall, at->allocation);
        return g_strdup_printf("%s: %s has %s", at->name, holder, awards);
    case COVER_SHORT:
    case COVER_ENOUGH:
        break;
    }
    return describe_want_of_hours(at, holder);
}

char *obstacle_describe(const struct obstacle *obstacle, const struct policy *policy G_GNUC_UNUSED)
{
    const char *name = obstacle->name;
    switch (obstacle->kind) {
    case OBSTACLE_CAP:
        return describe_cap(obstacle);
    case OBSTACLE_ALLOCATION:
        return describe_allocation(obstacle);
    case OBSTACLE_PARTIAL_UPDATE:
        return g_strdup_printf("%s: Slurm applied only part of an update. %s", name,
                               obstacle->fault);
    case OBSTACLE_NOT_A_MEMBER:
        return g_strdup_printf("%s: %s does not belong to account %.64s. Change the job's "
                               "Account, or ask to be added to it",
                               name, obstacle->holder, obstacle->account);
    case OBSTACLE_NO_ACCOUNT:
        return g_strdup_printf("%s: %s belongs to no account. Ask to be added to one", name,
                               obstacle->holder);
    case OBSTACLE_EXPANSION:
        return g_strdup_printf("%s: job %u has another account, cap, allocation or rate than this "
                               "job. Give both the same options",
                               name, obstacle->other_job);
    }
    return g_strdup(name);
}

char *obstacle_describe_privately(const struct obstacle *obstacle, const struct policy *policy)
{
    if (obstacle->kind != OBSTACLE_ALLOCATION || obstacle->shortfall.cover != COVER_SHORT)
        return obstacle_describe(obstacle, policy);
    g_autofree char *holder = figure_holder_name(&obstacle->shortfall.holder, "");
    return g_strdup_printf("%s: %s has too few hours available for this job", obstacle->name,
                           holder);
}

static bool starts_with_name(const char *reason, const char *name)
{
    return g_str_has_prefix(reason, name) && reason[strlen(name)] == ':';
}

const char *obstacle_name_in(const char *reason, const struct policy *policy)
{
    for (guint i = 0; reason && i < policy->caps->len; i++) {
        const struct cap *cap = policy->caps->pdata[i];
        if (starts_with_name(reason, cap->name))
            return cap->name;
    }
    for (guint i = 0; reason && i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        if (starts_with_name(reason, allocation->name))
            return allocation->name;
    }
    return NULL;
}
