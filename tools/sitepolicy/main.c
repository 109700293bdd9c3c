/* sitepolicy: picks the subcommand. */
#include <stdio.h>
#include <string.h>

#include "lib/util/suggest.h"
#include "lib/util/text.h"
#include "tools/common/command.h"
#include "tools/sitepolicy/subcommands.h"

static const struct subcommand {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} subcommands[] = {
    /* About a policy: these need no cluster. */
    {"check", check_main, "Check a policy and its Lua rules, and compare them with slurm.conf"},
    {"test", test_main, "Run example jobs through a policy, and compare the verdicts"},
    {"replay", replay_main, "Show what a policy would have done to past jobs"},
    {"simulate", simulate_main, "Show who would wait more, and who less, under a policy"},
    {"describe", describe_main, "Write the policy as a page for the site's users"},
    {"convert", convert_main, "Make a policy from sacctmgr's limits and Slurm's billing weights"},

    /* About the running cluster: these work on any login node. */
    {"why", why_main, "Say why a job waits, with its priority and its cost"},
    {"metrics", metrics_main, "Print balances, verdicts and health for Prometheus"},

    /* About the ledger: these run on the controller. */
    {"usage", usage_main, "Report usage, awards, money and corrections"},
    {"grant", grant_main, "Add hours to an account's allocation, or take some away"},
    {"refund", refund_main, "Give back what jobs cost"},
    {"transfer", transfer_main, "Move what jobs cost to another account"},
    {"charge", charge_main, "Add usage that is no job's, such as a reservation"},
    {"reprice", reprice_main, "Price past runs by today's policy"},
    {"import", import_main, "Load past usage from sacct's output"},
    {"sync", sync_main, "Share allocations with the centre's other clusters"},

    {0},
};

static void print_help(FILE *out)
{
    fputs("Usage:\n  sitepolicy COMMAND [OPTION…] [ARGUMENT…]\n\n"
          "Checks, explains and reports on a Slurm cluster's site policy.\n\nCommands:\n",
          out);
    for (const struct subcommand *each = subcommands; each->name; each++)
        fprintf(out, "  %-10s%s\n", each->name, each->summary);
    fputs("\nExample:\n  sitepolicy check new-policy.json\n\n"
          "'sitepolicy COMMAND --help' gives a command's options and exit codes, and\n"
          "'sitepolicy --version' the version.\n",
          out);
}

int main(int argc, char **argv)
{
    command_start("sitepolicy");
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    const char *word = argv[1];
    if (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help")) {
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (!strcmp(word, "--version")) {
        print_version();
        return EXIT_SUCCESS;
    }
    if (*word == '-')
        return fail_usage("the command comes first, before '%s'", word);

    const char *names[G_N_ELEMENTS(subcommands)] = {0};
    for (size_t i = 0; subcommands[i].name; i++) {
        if (!strcmp(word, subcommands[i].name))
            return subcommands[i].run(argc - 1, argv + 1);
        names[i] = subcommands[i].name;
    }
    const char *similar = similar_name(word, names);
    if (similar)
        return fail_usage("there is no command '%s'. Did you mean '%s'?", word, similar);
    return fail_usage("there is no command '%s'.", word);
}
