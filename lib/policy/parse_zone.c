/* Parses the policy's `timezone`. GLib takes an unknown zone for UTC, which would move every
 * period's boundary without a word, so the name is looked up first. */
#include <stdio.h>
#include <string.h>

#include "lib/policy/parse.h"
#include "lib/util/suggest.h"

static char *zone_file(const char *name)
{
    const char *folder = g_getenv("TZDIR");
    if (!folder)
        folder = "/usr/share/zoneinfo";
    return g_build_filename(folder, name, NULL);
}

static bool zone_exists(const char *name)
{
    if (!strcmp(name, "UTC"))
        return true;
    g_autofree char *path = zone_file(name);
    g_autofree char *data = NULL;
    return g_ascii_isalpha(*name) && !strchr(name, '.') &&
           g_file_get_contents(path, &data, NULL, NULL) && g_str_has_prefix(data, "TZif");
}

/* The names of this machine's zones, or NULL if it has no list of them. */
static GStrv list_zones(void)
{
    g_autofree char *path = zone_file("zone.tab");
    g_autofree char *table = NULL;
    if (!g_file_get_contents(path, &table, NULL, NULL))
        return NULL;
    g_auto(GStrv) lines = g_strsplit(table, "\n", -1);
    GPtrArray *zones = g_ptr_array_new();
    g_ptr_array_add(zones, g_strdup("UTC"));
    for (GStrv line = lines; *line; line++) {
        char zone[64];
        if (**line != '#' && sscanf(*line, "%*s %*s %63s", zone) == 1)
            g_ptr_array_add(zones, g_strdup(zone));
    }
    g_ptr_array_add(zones, NULL);
    return (GStrv)g_ptr_array_free(zones, FALSE);
}

void parse_zone(struct place place, struct policy *policy)
{
    const char *name = place_text(place, NAME_SIZE_MAX);
    if (!name || zone_exists(name)) {
        policy->zone_name = g_strdup(name);
        policy->zone = g_time_zone_new(name);
        return;
    }
    g_auto(GStrv) zones = list_zones();
    if (!zones) {
        place_error(place, "this machine has no time zone \"%s\". Install tzdata.", name);
        return;
    }
    g_autofree char *advice = did_you_mean(name, (const char *const *)zones);
    place_error(place, "there is no time zone \"%s\".%s", name,
                *advice ? advice : " Write it as in \"Europe/London\".");
}
