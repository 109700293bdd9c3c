/* sitepolicy sync: shares allocations with the centre's other clusters. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "tools/common/answer.h"
#include "tools/common/command.h"
#include "tools/common/installation.h"
#include "tools/sitepolicy/centre/clusters.h"
#include "tools/sitepolicy/centre/round.h"
#include "tools/sitepolicy/inputs.h"
#include "tools/sitepolicy/ledger_file.h"
#include "tools/sitepolicy/subcommands.h"

#define LOCK_FILE "sitepolicy.sync.lock" /* in StateSaveLocation */
#define EVERY_MAX 86400
#define LISTED_MAX 20 /* disagreements, unless the output is JSON */

static const struct command command = {
    .name = "sitepolicy sync",
    .summary =
        "Tells the centre's database what this cluster has used, and takes or gives back "
        "slices of the\nshared allocations. Run it on each controller, as root or SlurmUser.",
    .example = "sitepolicy sync\nsitepolicy sync --every 30\nsitepolicy sync --retire old-cluster",
    .failure = "the database, the ledger or the controller failed",
};

static struct {
    char *every, *retire;
    gboolean recover, force, json;
} given;

static const GOptionEntry options[] = {
    {"every", 0, 0, G_OPTION_ARG_STRING, &given.every,
     "Go on until stopped, with so long between rounds", "SECONDS"},
    {"recover", 0, 0, G_OPTION_ARG_NONE, &given.recover,
     "Take part again, after the ledger was restored or the cluster retired", NULL},
    {"force", 0, 0, G_OPTION_ARG_NONE, &given.force,
     "Recover even if the ledger lacks usage or grants that the centre has", NULL},
    {"retire", 0, 0, G_OPTION_ARG_STRING, &given.retire,
     "Free the slices of a cluster that runs no more jobs", "CLUSTER"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &given.json, "Print the outcome as JSON", NULL},
    {0},
};

/* What a round has to say. */
struct outcome {
    GPtrArray *warnings; /* lines (char *) */
    json_t *summary;     /* NULL if it has failed */
};

static json_t *instant_json(const struct policy *policy, time_t at)
{
    if (!at)
        return json_null();
    return json_string(show_instant(policy->zone, at).text);
}

static json_t *summary_of(const struct round *round, const struct round_result *result)
{
    const struct plan *plan = &result->move.plan;
    const GArray *clusters = result->move.clusters;
    json_t *others = json_array();
    for (guint i = 0; i < clusters->len; i++) {
        const struct centre_cluster *other = &g_array_index(clusters, struct centre_cluster, i);
        if (other != cluster_named(clusters, round->cluster))
            json_array_append_new(others,
                                  json_pack("{s:o, s:o, s:b}", "cluster", json_text(other->name),
                                            "synced", instant_json(round->policy, other->synced),
                                            "retired", other->retired));
    }
    return json_pack("{s:o, s:I, s:I, s:I, s:o, s:o}", "cluster", json_text(round->cluster),
                     "slices", (json_int_t)plan->slices->len, "jobs_served",
                     (json_int_t)plan->jobs_served, "jobs_waiting", (json_int_t)plan->jobs_waiting,
                     "others", others, "disagreements", lines_to_json(plan->disagreements));
}

static void add_warnings(const struct round *round, const struct move_result *move,
                         GPtrArray *warnings)
{
    const GPtrArray *disagreements = move->plan.disagreements;
    for (guint i = 0; i < MIN(disagreements->len, LISTED_MAX); i++)
        add_line(warnings, "warning: %s", (const char *)disagreements->pdata[i]);
    if (disagreements->len > LISTED_MAX)
        add_line(warnings, "warning: the policies disagree in %u more places. --json lists all.",
                 disagreements->len - LISTED_MAX);
    for (guint i = 0; i < move->clusters->len; i++) {
        const struct centre_cluster *other =
            &g_array_index(move->clusters, struct centre_cluster, i);
        if (other->unheard && other != cluster_named(move->clusters, round->cluster))
            add_line(warnings,
                     "warning: the centre's database has lost data, so no slice grows until %s has "
                     "synced again, or is retired.",
                     other->name);
    }
}

static bool sync_cluster(const struct round *round, struct outcome *outcome, GError **error)
{
    if (given.recover && !round_recover(round, given.force, outcome->warnings, error))
        return false;
    struct round_result result;
    bool done = round_run(round, &result, error);
    if (done)
        add_warnings(round, &result.move, outcome->warnings);
    if (done && result.answered)
        outcome->summary = summary_of(round, &result);
    else if (done)
        add_line(outcome->warnings,
                 "slurmctld did not answer within %d seconds, so this cluster keeps its slices as "
                 "they are. Check that it runs with the gate, and has loaded this policy.",
                 ANSWER_SECONDS_MAX);
    move_result_clear(&result.move);
    return done;
}

/* So that a round by hand and one of the service take turns. Without the lock one of them may fail,
 * but no harm is done. Returns the descriptor to close, or -1. */
static int wait_for_turn(const struct installation *cluster)
{
    g_autofree char *path = g_build_filename(cluster->state_path, LOCK_FILE, NULL);
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock >= 0)
        flock(lock, LOCK_EX);
    return lock;
}

/* NULL after a message on stderr. */
static struct site *site_with_centre(void)
{
    g_autoptr(site_t) site = site_in_force();
    if (site && !site->policy->centre) {
        notice("the policy has no centre. To share an allocation among clusters, add "
               "\"centre\": {\"database\": \"/etc/slurm/centre.cnf\"}.");
        return NULL;
    }
    return g_steal_pointer(&site);
}

/* The policy, the database and the ledger are opened anew for each round, as any may have changed.
 */
static void take_round(const struct policy *policy, struct outcome *outcome)
{
    const struct installation *cluster = installation_require();
    g_autoptr(GError) error = NULL;
    g_autoptr(centre_t) centre = centre_open(policy->centre, &error);
    g_autoptr(ledger_t) ledger = NULL;
    if (centre && ledger_file_open_to_write(false, MISSING_FAILS, &ledger)) {
        int lock = wait_for_turn(cluster);
        struct round round = {centre, ledger, policy, g_intern_string(cluster->cluster_name)};
        sync_cluster(&round, outcome, &error);
        if (lock >= 0)
            close(lock);
    }
    if (error)
        add_line(outcome->warnings, "%s", error->message);
}

static void print_summary(const json_t *summary)
{
    double slices = number_at(summary, "slices");
    print_line("%s is synced, and has %.0f slice%s.", text_at(summary, "cluster"), slices,
               plural(slices));
    double served = number_at(summary, "jobs_served");
    double waiting = number_at(summary, "jobs_waiting");
    if (served + waiting > 0)
        printf("Jobs that waited: %.0f got hours, and %.0f must wait for another cluster to give "
               "some back.\n",
               served, waiting);
    const json_t *others = json_object_get(summary, "others");
    for (size_t i = 0; i < json_array_size(others); i++) {
        const json_t *other = json_array_get(others, i);
        const char *name = text_at(other, "cluster");
        if (flag_at(other, "retired"))
            print_line("%s is retired.", name);
        else if (text_at(other, "synced"))
            print_line("%s last synced at %s.", name, show_minute(text_at(other, "synced")).text);
        else
            print_line("%s has yet to sync.", name);
    }
}

static int sync_once(const struct policy *policy)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    struct outcome outcome = {.warnings = warnings};
    take_round(policy, &outcome);
    g_autoptr(json_t) summary = outcome.summary;
    fail_lines(warnings);
    if (!summary)
        return EXIT_FAILURE;
    if (given.json)
        print_json(summary);
    else
        print_summary(summary);
    return EXIT_SUCCESS;
}

/* Says only what is other than in the last round, which `said` has. */
static void sync_quietly(char **said)
{
    g_autoptr(site_t) site = site_with_centre();
    if (!site)
        return;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    struct outcome outcome = {.warnings = lines};
    take_round(site->policy, &outcome);
    if (outcome.summary)
        add_line(lines, "%s is synced.", text_at(outcome.summary, "cluster"));
    json_decref(outcome.summary);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++)
        append_separated(text, "\n", lines->pdata[i]);
    if (g_strcmp0(text->str, *said) != 0)
        fail_lines(lines);
    g_free(*said);
    *said = g_strdup(text->str);
}

/* A signal to stop lets the present round end. */
static int sync_until_stopped(time_t seconds)
{
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    sigaddset(&stop, SIGINT);
    sigprocmask(SIG_BLOCK, &stop, NULL);
    g_autofree char *said = NULL;
    do
        sync_quietly(&said);
    while (sigtimedwait(&stop, NULL, &(struct timespec){.tv_sec = seconds}) < 0);
    return EXIT_SUCCESS;
}

static void fail_for_name(struct centre *centre, const GArray *clusters, const char *name)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < clusters->len; i++)
        append_separated(list, ", ", g_array_index(clusters, struct centre_cluster, i).name);
    centre_fail(centre, "the centre has no cluster '%s'. It has: %s.", name,
                list->len ? list->str : "none");
}

/* Before the centre frees this cluster's own slices, its controller must stop counting on them. */
static bool give_up_slices(void)
{
    g_autoptr(ledger_t) ledger = NULL;
    g_autoptr(GError) error = NULL;
    if (ledger_file_open_to_write(false, MISSING_IS_NULL, &ledger) &&
        (!ledger || ledger_disown(ledger, &error)))
        return true;
    if (error)
        notice("%s", error->message);
    return false;
}

static int retire(const struct policy *policy, const char *name)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(centre_t) centre = centre_open(policy->centre, &error);
    if (!centre)
        return fail("%s", error->message);
    if (!g_ascii_strcasecmp(name, installation_require()->cluster_name) && !give_up_slices())
        return EXIT_FAILURE;
    centre_begin(centre, CENTRE_WRITE);
    g_autoptr(GArray) clusters = clusters_read(centre);
    const struct centre_cluster *cluster = cluster_named(clusters, name);
    if (cluster)
        cluster_retire(centre, cluster);
    else
        fail_for_name(centre, clusters, name);
    if (!centre_end(centre, &error) || !cluster)
        return fail("%s", error->message);
    g_autoptr(json_t) summary =
        json_pack("{s:o, s:o, s:b}", "cluster", json_text(cluster->name), "synced",
                  instant_json(policy, cluster->synced), "retired", true);
    if (given.json)
        print_json(summary);
    else
        print_line("%s is retired. What it had used and committed at its last sync still counts, "
                   "and the rest of its slices is free.",
                   cluster->name);
    return EXIT_SUCCESS;
}

int sync_main(int argc, char **argv)
{
    command_parse(&command, options, argc, argv);
    guint64 seconds = 0;
    if (given.every && !g_ascii_string_to_unsigned(given.every, 10, 1, EVERY_MAX, &seconds, NULL))
        return fail_usage("--every takes a whole number of seconds from 1 to %d, not '%s'.",
                          EVERY_MAX, given.every);
    if ((given.every != NULL) + (given.retire != NULL) + given.recover > 1)
        return fail_usage("give only one of --every, --recover and --retire.");
    if (given.force && !given.recover)
        return fail_usage("--force goes only with --recover.");
    if (given.every && given.json)
        return fail_usage("--json is for one round. Leave out --every.");

    g_autoptr(site_t) site = site_with_centre();
    g_autoptr(GError) error = NULL;
    if (!site)
        return EXIT_FAILURE;
    if (!mariadb_is_usable(&error) || !centre_check_option_file(site->policy->centre, &error))
        return fail("%s", error->message);
    /* A connection that has broken is an error of the round, and no reason to stop. */
    signal(SIGPIPE, SIG_IGN);
    if (given.retire)
        return retire(site->policy, given.retire);
    if (!given.every)
        return sync_once(site->policy);
    g_clear_pointer(&site, site_destroy);
    return sync_until_stopped((time_t)seconds);
}
