/* Finds and loads what the offline commands work on: a policy, and a slurm.conf if there is one. */
#ifndef TOOLS_SITEPOLICY_INPUTS_H
#define TOOLS_SITEPOLICY_INPUTS_H

#include <stdio.h>

#include "lib/rules/site.h"
#include "tools/formats/slurm_conf.h"

#define SLURM_CONF_OPTION(variable)                                                                \
    {                                                                                              \
        "slurm-conf", 0, 0, G_OPTION_ARG_FILENAME, (variable),                                     \
            "Take the cluster from FILE, or from nowhere if that is 'none'", "FILE"                \
    }

/* Not true of a file in a folder that the caller may not look into. */
bool is_missing(const char *path);

/* `named`, or sitepolicy.json in it if it is a folder. If it is NULL, the policy beside the
 * slurm.conf that `conf_option` names, or else beside this machine's; if that is missing, says what
 * to do. */
char *choose_policy(const char *named, const char *conf_option);

/* What `option` names; else a slurm.conf beside `neighbour`; else this machine's. May be NULL. */
char *choose_slurm_conf(const char *option, const char *neighbour);

/* The policy as the files have it. On failure returns NULL, and adds lines (char *) to `errors`. */
struct site *load_site(const char *path, GPtrArray *errors);

/* The policy as the controller of `conf`, which may be NULL, would have it: with Slurm's tree, if
 * it takes that and the tree can be had. The second says so on stderr if it cannot. */
struct site *load_site_quietly_on(const struct slurm_conf *conf, const char *path,
                                  GPtrArray *errors);
struct site *load_site_on(const struct slurm_conf *conf, const char *path, GPtrArray *errors);

/* As load_site_on, from files that have been read. It leaves the tree in `sources`. */
struct site *site_create_on(const struct slurm_conf *conf, struct sources *sources,
                            GPtrArray *errors);

/* Takes `site`, and makes it again if its sources have been given Slurm's tree since. */
struct site *site_with_tree(struct site *site, const struct sources *sources, GPtrArray *errors);

/* For a site, which may be NULL, that was meant to get Slurm's tree. */
void warn_if_tree_is_missing(const struct site *site);

/* Fails as load_site does. A NULL path gives NULL, and is no failure. */
struct slurm_conf *load_slurm_conf(const char *path, GPtrArray *errors);

/* Opens a file that the command line names, where "-" means standard input. On failure returns
 * NULL, with errno set. */
FILE *open_input(const char *path);

/* What messages call that file. */
const char *input_name(const char *path);

typedef struct site site_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(site_t, site_destroy)

#endif
