/* What `usage --centre` can and cannot report. */
#include "tools/sitepolicy/usage/all_clusters.h"

#include <string.h>

#include "tools/common/answer.h"
#include "tools/common/command.h"
#include "tools/sitepolicy/centre/clusters.h"

/* A field that the centre's totals lack, and the allocation goes by; FIELD_COUNT if none. */
static enum field unknown_field_of(const struct allocation *allocation)
{
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (field != FIELD_ACCOUNT && field != FIELD_USER && field != FIELD_PARTITION &&
            field != FIELD_QOS && selector_uses(&allocation->selector, field))
            return field;
    return FIELD_COUNT;
}

static bool needs_jobs_of(const struct report_query *query, const struct allocation *allocation)
{
    if (query->allocation)
        return query->allocation == allocation;
    return groupings_have(&query->by, BY_ALLOCATION) ||
           ((query->parts & PART_AWARDS) && allocation->shared);
}

static bool is_start_of_day(GTimeZone *zone, time_t at)
{
    return !at || strcmp(show_date(zone, at).text, show_date(zone, at - 1).text) != 0;
}

static int check_query(const struct report_query *query)
{
    const struct policy *policy = query->policy;
    if (query->jobs || groupings_have(&query->by, BY_JOB))
        return fail_usage("the centre has totals by the day, and no jobs. For those, leave out "
                          "--centre, on the cluster where they ran.");
    if ((query->parts & PART_CORRECTIONS) && !(query->parts & PART_ROWS))
        return fail_usage(
            "the centre's totals include the corrections, but it has no list of them. "
            "For that, leave out --centre, on each cluster.");
    if (!is_start_of_day(policy->zone, query->span.start) ||
        !is_start_of_day(policy->zone, query->span.end))
        return fail_usage("the centre has totals by the day. Give --start and --end as dates.");
    if (!policy->centre)
        return fail("the policy has no centre, so there is only this cluster. Leave out --centre.");
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        enum field field = unknown_field_of(allocation);
        if (field != FIELD_COUNT && needs_jobs_of(query, allocation))
            return fail(
                "the allocation '%s' goes by a job's %s, and the centre keeps only the "
                "account, user, partition and QOS. Report by those, as a table, CSV or JSON.",
                allocation->name, fields[field].name);
    }
    return EXIT_SUCCESS;
}

static void tell_ages(const GArray *clusters, GTimeZone *zone)
{
    for (guint i = 0; i < clusters->len; i++) {
        const struct centre_cluster *cluster = &g_array_index(clusters, struct centre_cluster, i);
        if (!cluster->synced)
            notice("%s has yet to sync, so its usage may be missing.", cluster->name);
        else
            notice("%s last synced at %s%s.", cluster->name,
                   show_minute(show_instant(zone, cluster->synced).text).text,
                   cluster->retired ? ", and is retired" : "");
    }
}

int all_clusters_open(struct report_query *query, struct centre **centre)
{
    int status = check_query(query);
    if (status)
        return status;
    g_autoptr(GError) error = NULL;
    *centre = centre_open(query->policy->centre, &error);
    if (!*centre)
        return fail("%s", error->message);
    centre_begin(*centre, CENTRE_READ);
    g_autoptr(GArray) clusters = clusters_read(*centre);
    if ((*centre)->error)
        return fail("%s", (*centre)->error->message);
    tell_ages(clusters, query->policy->zone);
    query->centre = *centre;
    query->cluster = NULL;
    query->parts &= ~(unsigned)PART_CORRECTIONS;
    return EXIT_SUCCESS;
}

void all_clusters_note_lack(const struct report_query *query)
{
    const GPtrArray *allocations = query->policy->allocations;
    for (guint i = 0; (query->parts & PART_AWARDS) && i < allocations->len; i++) {
        const struct allocation *allocation = allocations->pdata[i];
        if (allocation->shared && (!query->allocation || query->allocation == allocation))
            notice("'%s' is shared, and this report has only this cluster's use and grants. For "
                   "all, add --centre.",
                   allocation->name);
    }
}
