/* Adds to a job's constraint or licenses, for a rule's `append`. */
#include "lib/rules/append.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static bool has_feature(const char *constraint, const char *feature)
{
    size_t length = strlen(feature);
    /* Slurm reads from left to right, so only what follows the last alternative must hold. */
    const char *from = strrchr(constraint, '|');
    if (!from || (g_str_has_suffix(constraint, feature) && strchr(feature, '|')))
        from = constraint;
    for (const char *at = from; (at = strstr(at, feature)); at++)
        if ((at == constraint || strchr("&,", at[-1])) && strchr("&,", at[length]))
            return true;
    return false;
}

/* A copy that can be joined to another with &: bare alternatives are put in parentheses. */
static char *grouped(const char *constraint)
{
    if (strchr(constraint, '|') && !strpbrk(constraint, "(["))
        return g_strdup_printf("(%s)", constraint);
    return g_strdup(constraint);
}

char *constraint_with(const char *constraint, const char *wanted)
{
    if (!constraint)
        return g_strdup(wanted);
    g_autofree char *added = grouped(wanted);
    if (!strcmp(constraint, wanted) || has_feature(constraint, added))
        return NULL;
    g_autofree char *own = grouped(constraint);
    return g_strconcat(own, "&", added, NULL);
}

/* The count that follows a license's name, as in ":2"; 1 if there is none. */
static int64_t license_count(const char *after_name)
{
    if (*after_name != ':')
        return 1;
    return g_ascii_strtoll(after_name + 1, NULL, 10);
}

static bool has_license(const char *licenses, const char *license)
{
    size_t length = strcspn(license, ":");
    int64_t wanted = license_count(license + length);
    for (const char *at = licenses; at; at = strchr(at, ',')) {
        if (*at == ',')
            at++;
        if (!strncmp(at, license, length) && strchr(":,", at[length]) &&
            license_count(at + length) >= wanted)
            return true;
    }
    return false;
}

char *licenses_with(const char *licenses, const char *wanted)
{
    if (!licenses)
        return g_strdup(wanted);
    GString *all = g_string_new(licenses);
    g_auto(GStrv) each = g_strsplit(wanted, ",", -1);
    for (char **license = each; *license; license++)
        if (!has_license(licenses, *license))
            g_string_append_printf(all, ",%s", *license);
    return g_string_free(all, all->len == strlen(licenses));
}
