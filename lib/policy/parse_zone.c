/* Parses the policy's `timezone`. GLib takes an unknown zone for UTC, which would move every
 * period's boundary without a word, so the name is looked up first. */
#include <stdio.h>
#include <string.h>

#include "lib/policy/parse.h"
#include "lib/util/suggest.h"

static char *zone_file(const char *name)
{
    const char *folder = g_getenv("TZDIR");
    return g_build_filename(folder ? folder : "/usr/share/zoneinfo", name, NULL);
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

static char *nearest_zone(const char *name)
{
    g_autofree char *path = zone_file("zone.tab");
    g_autofree char *table = NULL;
    if (!g_file_get_contents(path, &table, NULL, NULL))
        return NULL;
    g_auto(GStrv) lines = g_strsplit(table, "\n", -1);
    char *nearest = g_strdup("UTC");
    for (GStrv line = lines; *line; line++) {
        char zone[64];
        if (**line != '#' && sscanf(*line, "%*s %*s %63s", zone) == 1 &&
            nearest_name(name, NAMES(nearest, zone)) == zone) {
            g_free(nearest);
            nearest = g_strdup(zone);
        }
    }
    return nearest;
}

void parse_zone(struct place place, struct policy *policy)
{
    const char *name = place_text(place, NAME_SIZE_MAX);
    if (!name || zone_exists(name)) {
        policy->zone_name = g_strdup(name);
        policy->zone = g_time_zone_new(name);
        return;
    }
    g_autofree char *nearest = nearest_zone(name);
    if (nearest)
        place_error(place, "there is no time zone \"%s\". Did you mean \"%s\"?", name, nearest);
    else
        place_error(place, "this machine has no time zone \"%s\". Install tzdata.", name);
}
