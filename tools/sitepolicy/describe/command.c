/* sitepolicy describe: prints the policy in Markdown, for the site's users. */
#include <stdio.h>

#include "tools/common/command.h"
#include "tools/sitepolicy/describe/describe.h"
#include "tools/sitepolicy/inputs.h"
#include "tools/sitepolicy/subcommands.h"

static const struct command command = {
    .name = "sitepolicy describe",
    .arguments = "[FILE]",
    .most = 1,
    .summary =
        "Prints a policy, by default the cluster's, as a Markdown page for the site's users.",
    .example = "sitepolicy describe > docs/running-jobs.md",
    .failure = "the policy or slurm.conf has a mistake",
};

int describe_main(int argc, char **argv)
{
    g_autofree char *conf_option = NULL;
    const GOptionEntry options[] = {SLURM_CONF_OPTION(&conf_option), {0}};
    char **arguments = command_parse(&command, options, argc, argv);
    g_autofree char *path = choose_policy(arguments[0], conf_option);
    g_autofree char *conf_path = choose_slurm_conf(conf_option, path);

    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(conf_t) conf = load_slurm_conf(conf_path, errors);
    g_autoptr(site_t) site = load_site_on(conf, path, errors);
    if (errors->len)
        return fail_lines(errors);
    g_autofree char *markdown = describe_policy(site, conf);
    fputs(markdown, stdout);
    return EXIT_SUCCESS;
}
