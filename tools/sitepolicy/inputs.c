/* Finds and loads a policy and a slurm.conf for the offline commands. */
#include "tools/sitepolicy/inputs.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "tools/common/command.h"
#include "tools/common/installation.h"

bool is_missing(const char *path)
{
    return access(path, F_OK) != 0 && errno == ENOENT;
}

char *choose_policy(const char *named, const char *conf_option)
{
    if (named)
        return g_file_test(named, G_FILE_TEST_IS_DIR) ? g_build_filename(named, POLICY_FILE, NULL)
                                                      : g_strdup(named);
    bool chosen = conf_option && strcmp(conf_option, "none") != 0;
    char *path = policy_path_beside(chosen ? conf_option : installation_local_conf());
    if (is_missing(path))
        notice("found no policy. Name its file, or run this on the controller.");
    return path;
}

char *choose_slurm_conf(const char *option, const char *neighbour)
{
    if (option)
        return strcmp(option, "none") != 0 ? g_strdup(option) : NULL;
    g_autofree char *folder = g_path_get_dirname(neighbour);
    g_autofree char *beside = g_build_filename(folder, "slurm.conf", NULL);
    return g_strdup(g_file_test(beside, G_FILE_TEST_EXISTS) ? beside : installation_local_conf());
}

struct site *load_site(const char *path, GPtrArray *errors)
{
    struct sources *sources = sources_read(path, errors);
    struct site *site = sources ? site_create(sources, errors) : NULL;
    sources_destroy(sources);
    return site;
}

FILE *open_input(const char *path)
{
    if (!strcmp(path, "-"))
        return stdin;
    return fopen(path, "re");
}

const char *input_name(const char *path)
{
    if (!strcmp(path, "-"))
        return "standard input";
    return path;
}
