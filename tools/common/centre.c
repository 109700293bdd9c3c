/* Prints what an answer says of the centre's clusters. */
#include "tools/common/centre.h"

#include <math.h>
#include <stdio.h>

#include "tools/common/answer.h"

/* "40 seconds", "2 hours" */
static struct shown show_age(double seconds)
{
    static const struct {
        const char *noun;
        double seconds;
    } steps[] = {{"day", 86400}, {"hour", 3600}, {"minute", 60}, {"second", 1}};
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(steps) && seconds < 2 * steps[i].seconds)
        i++;
    double count = floor(seconds / steps[i].seconds);
    struct shown shown;
    g_snprintf(shown.text, sizeof shown.text, "%.0f %s%s", count, steps[i].noun, plural(count));
    return shown;
}

char *centre_describe_sync(const json_t *cluster)
{
    if (!text_at(cluster, "synced"))
        return g_strdup("never");
    return g_strdup_printf("%s, %s ago%s", show_minute(text_at(cluster, "synced")).text,
                           show_age(number_at(cluster, "age_seconds")).text,
                           flag_at(cluster, "needs_recovery") ? "; an admin must recover it" : "");
}

static void print_age(const char *name, const json_t *cluster)
{
    if (text_at(cluster, "synced"))
        print_line("%s last synced %s ago.", name,
                   show_age(number_at(cluster, "age_seconds")).text);
    else
        print_line("%s has never been synced.", name);
}

void centre_print_wait(const json_t *wait)
{
    const json_t *centre = json_object_get(wait, "centre");
    if (flag_at(wait, "for_sync"))
        print_line(
            "It waits only for a sync: it needs %s %s. The centre has %s available, and this "
            "cluster %s of that.",
            show_hours(number_at(wait, "needed")).text, text_at(wait, "label"),
            show_hours(number_at(wait, "available")).text,
            show_hours(number_at(wait, "available_here")).text);
    else
        puts("Those figures are for all the centre's clusters.");
    print_age("This cluster", centre);
    const json_t *others = json_object_get(centre, "others");
    for (size_t i = 0; i < json_array_size(others); i++)
        print_age(text_at(json_array_get(others, i), "cluster"), json_array_get(others, i));
    if (flag_at(centre, "needs_recovery"))
        puts("This cluster gets no hours until an admin runs 'sitepolicy sync --recover'.");
    else if (flag_at(wait, "for_sync"))
        puts("That takes up to three rounds. If a cluster has stopped syncing, tell an admin.");
}
