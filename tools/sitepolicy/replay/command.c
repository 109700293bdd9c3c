/* sitepolicy replay: what a candidate policy would have done to past jobs. */
#include <errno.h>
#include <string.h>

#include "lib/util/text.h"
#include "tools/common/answer.h"
#include "tools/common/command.h"
#include "tools/common/progress.h"
#include "tools/common/table.h"
#include "tools/sitepolicy/inputs.h"
#include "tools/sitepolicy/replay/replay.h"
#include "tools/sitepolicy/subcommands.h"

#define USERS_SHOWN 5

static const struct command command = {
    .name = "sitepolicy replay",
    .arguments = "FILE",
    .least = 1,
    .most = 1,
    .summary =
        "Reports what a policy, by default the cluster's, would have done to past jobs. FILE,\n"
        "or - for standard input, is a decision log or the output of sacct --parsable2.",
    .example = SACCT_COMMAND
    " \\\n  --starttime=2027-01-01 --format=" SACCT_FORMAT " > jobs.txt\n"
    "sitepolicy replay --policy new/sitepolicy.json --against /etc/slurm/sitepolicy.json jobs.txt",
    .failure = "a file cannot be read, or has a mistake",
};

static long long count_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

/* A job in a decision log has no id, so it is known by its line. */
static char *example_label(const json_t *example)
{
    if (text_at(example, "job"))
        return g_strconcat("Job ", text_at(example, "job"), NULL);
    return g_strdup_printf("Line %lld", count_at(example, "line"));
}

static void print_effect(const json_t *effect)
{
    const char *rule = text_at(effect, "rule");
    if (!rule)
        rule = "(built in)";
    const char *change = text_at(effect, "change");
    const json_t *users = json_object_get(effect, "users");
    long long jobs = count_at(effect, "jobs");
    long long people = (long long)json_array_size(users);
    const char *what = text_at(effect, "effect");
    bool audit = flag_at(effect, "audit");
    g_autoptr(GString) outcome = g_string_new(what);
    /* A hook in audit mode really does fail. */
    bool hypothetical = audit && strcmp(what, "failed") != 0;
    if (hypothetical)
        g_string_prepend(outcome, "be ");
    if (change)
        g_string_prepend(g_string_prepend_c(outcome, ' '), change);
    if (hypothetical)
        g_string_prepend(outcome, "would ");
    putchar('\n');
    print_line("%s%s: %lld job%s of %lld user%s %s", rule, audit ? " (audit)" : "", jobs,
               plural((double)jobs), people, plural((double)people), outcome->str);
    g_autoptr(GString) names = g_string_new(NULL);
    for (long long i = 0; i < MIN(people, USERS_SHOWN); i++) {
        const json_t *user = json_array_get(users, i);
        if (names->len)
            g_string_append(names, ", ");
        g_string_append_printf(names, "%s (%lld)", text_at(user, "user"), count_at(user, "jobs"));
    }
    if (people > USERS_SHOWN)
        g_string_append_printf(names, " and %lld more, whom --json lists", people - USERS_SHOWN);
    print_line("  Users: %s", names->str);
    const json_t *examples = json_object_get(effect, "examples");
    for (size_t i = 0; i < json_array_size(examples); i++) {
        const json_t *example = json_array_get(examples, i);
        g_autofree char *which = example_label(example);
        const char *text = text_at(example, "text");
        print_line("  %s, of %s: %.*s", which, text_at(example, "user"), (int)strcspn(text, "\n"),
                   text);
    }
}

static void add_moment(struct table *table, const char *instant)
{
    if (instant)
        table_add(table, "%s", show_minute(instant).text);
    else
        table_add(table, "never");
}

static void print_exhausted(const json_t *list, bool against)
{
    static const char *const headings[] = {"Account", "Allocation", "Of",
                                           "Granted", "Used",       "Runs out"};
    const char *alignment = "lllrrl";
    if (against) {
        puts("\nAccounts that would have run out at another time:");
        alignment = "lllrrll";
    } else {
        puts("\nAccounts that would have run out:");
    }
    struct table *table = table_create(alignment);
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        table_add(table, "%s", headings[i]);
    if (against)
        table_add(table, "Under the old policy");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *each = json_array_get(list, i);
        if (text_at(each, "member"))
            table_add(table, "%s in %s", text_at(each, "member"), text_at(each, "account"));
        else
            table_add(table, "%s", text_at(each, "account"));
        table_add(table, "%s", text_at(each, "allocation"));
        table_add(table, "%s", text_at(each, "label"));
        table_add(table, "%s",
                  show_hours(json_number_value(json_object_get(each, "granted"))).text);
        table_add(table, "%s", show_hours(json_number_value(json_object_get(each, "used"))).text);
        add_moment(table, text_at(each, "runs_out"));
        if (against)
            add_moment(table, text_at(each, "ran_out_before"));
    }
    table_print(table, "  ", stdout);
    table_destroy(table);
}

static void print_audit_counts(const json_t *audit, bool against)
{
    long long refused = count_at(audit, "refused");
    long long no_longer = count_at(audit, "no_longer_refused");
    long long rewritten = count_at(audit, "rewritten");
    if (!refused && !no_longer && !rewritten)
        return;
    if (against)
        printf("In audit mode, which only logs: %lld would newly be refused, %lld would no longer "
               "be refused, %lld would be rewritten otherwise.\n",
               refused, no_longer, rewritten);
    else
        printf("In audit mode, which only logs: %lld would be refused, %lld would be rewritten.\n",
               refused, rewritten);
}

static void print_report(const json_t *report, bool against)
{
    long long jobs = count_at(report, "jobs");
    printf("Replayed %lld job%s", jobs, plural((double)jobs));
    if (text_at(report, "first"))
        printf(", submitted from %.10s to %.10s", text_at(report, "first"),
               text_at(report, "last"));
    if (against)
        printf(": %lld newly refused, %lld no longer refused, %lld rewritten otherwise.\n",
               count_at(report, "refused"), count_at(report, "no_longer_refused"),
               count_at(report, "rewritten"));
    else
        printf(": %lld refused, %lld rewritten.\n", count_at(report, "refused"),
               count_at(report, "rewritten"));
    print_audit_counts(json_object_get(report, "audit"), against);
    const json_t *effects = json_object_get(report, "rules");
    for (size_t i = 0; i < json_array_size(effects); i++)
        print_effect(json_array_get(effects, i));
    if (json_array_size(json_object_get(report, "exhausted")))
        print_exhausted(json_object_get(report, "exhausted"), against);
    puts("\nWhat this cannot tell:");
    const json_t *caveats = json_object_get(report, "caveats");
    for (size_t i = 0; i < json_array_size(caveats); i++)
        printf("  - %s\n", json_string_value(json_array_get(caveats, i)));
}

/* NULL, with `error` set, if the file has a mistake. */
static json_t *replay_file(struct replay *replay, FILE *file, const char *name, GTimeZone *zone,
                           GError **error)
{
    struct history *history = history_open(file, name, zone, replay_cluster(replay), error);
    if (!history)
        return NULL;
    replay_begin(replay, history);
    struct progress_bar progress = progress_start("Replaying");
    for (const struct past_job *job; (job = history_next(history, error));) {
        replay_job(replay, job);
        progress_show(&progress, history_progress(history));
    }
    progress_clear(&progress);
    json_t *report = NULL;
    if (!*error)
        report = replay_report(replay, history);
    history_close(history);
    return report;
}

int replay_main(int argc, char **argv)
{
    g_autofree char *policy_option = NULL;
    g_autofree char *against = NULL;
    g_autofree char *conf_option = NULL;
    gboolean json = FALSE;
    const GOptionEntry options[] = {
        {"policy", 0, 0, G_OPTION_ARG_FILENAME, &policy_option, "The candidate policy", "FILE"},
        {"against", 0, 0, G_OPTION_ARG_FILENAME, &against,
         "Show only what differs from this policy", "OLD"},
        SLURM_CONF_OPTION(&conf_option),
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print the report as JSON", NULL},
        {0},
    };
    const char *name = command_parse(&command, options, argc, argv)[0];
    g_autofree char *path = choose_policy(policy_option, conf_option);
    g_autofree char *old_path = NULL;
    if (against)
        old_path = choose_policy(against, NULL);
    g_autofree char *conf_path = choose_slurm_conf(conf_option, path);

    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(conf_t) conf = load_slurm_conf(conf_path, errors);
    g_autoptr(site_t) site = load_site_on(conf, path, errors);
    g_autoptr(site_t) old = NULL;
    if (old_path)
        old = load_site_on(conf, old_path, errors);
    if (errors->len)
        return fail_lines(errors);
    FILE *file = open_input(name);
    if (!file)
        return fail("cannot read %s: %s", name, g_strerror(errno));

    g_autoptr(GError) error = NULL;
    struct replay *replay = replay_create(site, old, conf);
    g_autoptr(json_t) report =
        replay_file(replay, file, input_name(name), site->policy->zone, &error);
    replay_destroy(replay);
    fclose(file);
    if (!report)
        return fail("%s", error->message);
    if (json)
        print_json(report);
    else
        print_report(report, old != NULL);
    return EXIT_SUCCESS;
}
