/* sitepolicy test: runs example jobs through a policy, and reports in TAP. */
#include <stdio.h>
#include <string.h>

#include "lib/util/text.h"
#include "tools/common/command.h"
#include "tools/sitepolicy/inputs.h"
#include "tools/sitepolicy/subcommands.h"
#include "tools/sitepolicy/test/cases.h"

static const struct command command = {
    .name = "sitepolicy test",
    .arguments = "CASES",
    .least = 1,
    .most = 1,
    .summary =
        "Runs the jobs in the file CASES through the policy beside it, and compares each\n"
        "verdict with what is expected. Prints TAP. Needs no running cluster. CASES reads:\n\n"
        "  {\"cases\": [{\"name\": \"a job needs a time limit\", \"options\": \"-n 4 --mem=8G\",\n"
        "              \"expect\": {\"verdict\": \"refused\", \"message\": \"Add --time\"}}]}",
    .example = "sitepolicy test --policy new/sitepolicy.json cases.json",
    .failure = "a case failed, or a file has a mistake",
};

static void print_tap(guint number, const struct test_case *test, const struct case_result *result)
{
    /* Unescaped, a # would start one of TAP's directives, such as SKIP. */
    g_autoptr(GString) name = g_string_new(NULL);
    for (const char *letter = test->name; *letter; letter++) {
        if (strchr("#\\", *letter))
            g_string_append_c(name, '\\');
        g_string_append_c(name, *letter);
    }
    const GPtrArray *differences = result->differences;
    printf("%s %u - %s\n", differences->len ? "not ok" : "ok", number, name->str);
    for (guint i = 0; i < differences->len; i++)
        printf("#   %s\n", (const char *)differences->pdata[i]);
    if (result->not_judged)
        printf("#   not judged: %s\n", result->not_judged);
    if (!differences->len || !result->message)
        return;
    g_auto(GStrv) told = g_strsplit(result->message, "\n", -1);
    for (GStrv line = told; *line; line++)
        printf("#   the user is told: %s\n", *line);
}

static json_t *result_to_json(const struct test_case *test, const struct case_result *result)
{
    const struct job *job = test->components->pdata[0];
    return json_pack("{s:s, s:b, s:s, s:s, s:b, s:s, s:o, s:o, s:o}", "name", test->name, "ok",
                     !result->differences->len, "user", job->user, "options", test->options,
                     "interactive", job->interactive, "verdict", outcome_names[result->outcome],
                     "message", json_text(result->message), "differences",
                     lines_to_json(result->differences), "not_judged",
                     json_text(result->not_judged));
}

static int run_cases(const GPtrArray *list, struct offline_judge *judge, bool json)
{
    if (!json)
        printf("1..%u\n", list->len);
    if (!json && judge->stand_in)
        puts("# With no slurm.conf to give the nodes, jobs are read as they ask.");
    g_autoptr(json_t) results = json_array();
    guint failed = 0;
    for (guint i = 0; i < list->len; i++) {
        struct case_result result = case_run(list->pdata[i], judge);
        if (result.differences->len)
            failed++;
        if (json)
            json_array_append_new(results, result_to_json(list->pdata[i], &result));
        else
            print_tap(i + 1, list->pdata[i], &result);
        case_result_clear(&result);
    }
    if (json) {
        g_autoptr(json_t) report = json_pack("{s:i, s:i, s:O}", "passed", list->len - failed,
                                             "failed", failed, "cases", results);
        print_json(report);
    } else {
        printf("# %u passed, %u failed\n", list->len - failed, failed);
    }
    if (failed)
        return EXIT_FAILURE;
    return EXIT_SUCCESS;
}

int test_main(int argc, char **argv)
{
    g_autofree char *policy_option = NULL;
    g_autofree char *conf_option = NULL;
    gboolean json = FALSE;
    const GOptionEntry options[] = {
        {"policy", 0, 0, G_OPTION_ARG_FILENAME, &policy_option, "Test this policy", "FILE"},
        SLURM_CONF_OPTION(&conf_option),
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print the results as JSON", NULL},
        {0},
    };
    const char *cases_path = command_parse(&command, options, argc, argv)[0];
    if (!policy_option)
        policy_option = g_path_get_dirname(cases_path);
    g_autofree char *path = choose_policy(policy_option, NULL);
    g_autofree char *conf_path = choose_slurm_conf(conf_option, cases_path);

    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(conf_t) conf = load_slurm_conf(conf_path, errors);
    struct source file = {0};
    g_autoptr(site_t) site = NULL;
    if (source_read(cases_path, &file, errors))
        site = load_site_on(conf, path, errors);
    struct cases *cases = NULL;
    if (site)
        cases = cases_parse(&file, site->policy, errors);
    source_clear(&file);
    if (errors->len || !cases) {
        cases_destroy(cases);
        return fail_lines(errors);
    }
    struct offline_judge judge = offline_judge_begin(site, conf);
    int status = run_cases(cases->list, &judge, json);
    offline_judge_end(&judge);
    cases_destroy(cases);
    return status;
}
