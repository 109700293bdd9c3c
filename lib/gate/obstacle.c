/* Puts into words why a queued job waits. */
#include "lib/gate/obstacle.h"

#include <math.h>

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
    double most = cap_max(at->cap, at->holder)[at->resource];
    if (at->never)
        return g_strdup_printf("%s: this job needs %s and the cap is %s, so it can never start",
                               at->name, show_load(at->resource, at->needed).text,
                               show_amount(at->resource, most).text);
    const char *holder = at->holder;
    const char *verb = "holds";
    if (at->cap->per == PER_ALL) {
        holder = "the jobs under this cap";
        verb = "hold";
    }
    return g_strdup_printf("%s: %s %s %s of %s and this job needs %s", at->name, holder, verb,
                           show_amount(at->resource, at->held).text,
                           show_load(at->resource, most).text,
                           show_amount(at->resource, at->needed).text);
}

static char *describe_kept(const struct obstacle *at)
{
    g_autofree char *what = NULL;
    if (at->kind == OBSTACLE_CAP) {
        what = g_strdup("room is");
    } else {
        g_autofree char *holder = figure_holder_name(&at->shortfall.holder, "");
        what = g_strdup_printf("the %s that %s has left are",
                               at->allocation->units->of[at->shortfall.unit].label, holder);
    }
    if (!at->other_job)
        return g_strdup_printf("%s: %s kept for a job that ranks higher and that this job could "
                               "delay",
                               at->name, what);
    return g_strdup_printf("%s: %s kept for job %u, which ranks higher and which this job could "
                           "delay",
                           at->name, what, at->other_job);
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
    if (obstacle->kept)
        return describe_kept(obstacle);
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
