/* sitepolicy check: validates a policy and its Lua, and compares them with the cluster. */
#include <stdio.h>

#include "lib/util/text.h"
#include "tools/common/command.h"
#include "tools/sitepolicy/check/installation.h"
#include "tools/sitepolicy/check/live.h"
#include "tools/sitepolicy/inputs.h"
#include "tools/sitepolicy/subcommands.h"

static const struct command command = {
    .name = "sitepolicy check",
    .arguments = "[FILE]",
    .most = 1,
    .summary =
        "Checks a policy, by default the cluster's, and the Lua rules beside it. Where there\n"
        "is a slurm.conf, beside the policy or on this machine, also checks against that,\n"
        "and asks the running cluster for its accounts, QOSs, reservations and grants.",
    .example = "sitepolicy check new/sitepolicy.json",
    .failure = "there is an error, or with --strict a warning",
};

static void print_lines(const char *kind, const GPtrArray *lines)
{
    for (guint i = 0; i < lines->len; i++)
        fprintf(stderr, "%s: %s\n", kind, (const char *)lines->pdata[i]);
}

static void check_site(const char *path, const struct site *site, const struct slurm_conf *conf,
                       struct check_findings *findings)
{
    struct cluster_facts facts = facts_from_conf(conf);
    if (conf)
        check_ask_cluster(conf, site->policy, &facts, findings);
    check_policy(path, site->policy, &facts, findings);
    if (conf) {
        check_people(path, site->policy, &facts, findings);
        check_installation(site, conf, findings);
    }
    facts_clear(&facts);
}

int check_main(int argc, char **argv)
{
    g_autofree char *conf_option = NULL;
    gboolean strict = FALSE;
    gboolean json = FALSE;
    const GOptionEntry options[] = {
        SLURM_CONF_OPTION(&conf_option),
        {"strict", 0, 0, G_OPTION_ARG_NONE, &strict, "Fail on a warning too", NULL},
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print the result as JSON", NULL},
        {0},
    };
    char **arguments = command_parse(&command, options, argc, argv);
    g_autofree char *path = choose_policy(arguments[0], conf_option);
    g_autofree char *conf_path = choose_slurm_conf(conf_option, path);

    struct check_findings findings = check_findings_create();
    g_autoptr(GPtrArray) errors = findings.errors;
    g_autoptr(GPtrArray) warnings = findings.warnings;
    g_autoptr(GPtrArray) notes = findings.notes;
    g_autoptr(conf_t) conf = load_slurm_conf(conf_path, errors);
    g_autoptr(site_t) site = load_site_quietly_on(conf, path, errors);
    if (site)
        check_site(path, site, conf, &findings);

    bool passed = !errors->len && !(strict && warnings->len);
    int status = passed ? EXIT_SUCCESS : EXIT_FAILURE;
    if (json) {
        g_autoptr(json_t) result =
            json_pack("{s:o, s:o, s:b, s:b, s:o, s:o, s:o}", "policy", json_text(path),
                      "slurm_conf", json_text(conf_path), "loads", site != NULL, "ok", passed,
                      "errors", lines_to_json(errors), "warnings", lines_to_json(warnings), "notes",
                      lines_to_json(notes));
        print_json(result);
        return status;
    }
    print_lines("error", errors);
    print_lines("warning", warnings);
    print_lines("note", notes);
    if (passed && conf)
        printf("%s: OK, checked against %s\n", path, conf_path);
    else if (passed)
        printf("%s: OK, with no slurm.conf to check it against\n", path);
    return status;
}
