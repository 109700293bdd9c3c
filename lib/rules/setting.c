/* The standing of a cluster on which nothing has happened yet. */
#include "lib/rules/setting.h"

static struct holding no_holding(const void *context G_GNUC_UNUSED, const char *user G_GNUC_UNUSED)
{
    return (struct holding){0};
}

static struct usage no_usage(const void *context G_GNUC_UNUSED, const char *user G_GNUC_UNUSED,
                             time_t at G_GNUC_UNUSED)
{
    return (struct usage){0};
}

static bool no_tally(const void *context G_GNUC_UNUSED,
                     const struct allocation *allocation G_GNUC_UNUSED,
                     const char *account G_GNUC_UNUSED, time_t at G_GNUC_UNUSED,
                     struct tally *tally)
{
    *tally = (struct tally){0};
    return true;
}

const struct standing standing_clean = {no_holding, no_usage, no_tally, NULL};
