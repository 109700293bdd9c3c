/* sitepolicy import: loads past runs from sacct's output into the ledger. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/util/text.h"
#include "tools/common/command.h"
#include "tools/common/installation.h"
#include "tools/sitepolicy/import/import.h"
#include "tools/sitepolicy/import/outcome.h"
#include "tools/sitepolicy/inputs.h"
#include "tools/sitepolicy/ledger_file.h"
#include "tools/sitepolicy/subcommands.h"

static const struct command command = {
    .name = "sitepolicy import",
    .arguments = "FILE",
    .least = 1,
    .most = 1,
    .summary = "Loads past usage from sacct's output, or with FILE as - from standard input, and "
               "prices it by\nthe policy. No run is counted twice. Run it on the controller, as "
               "root or SlurmUser.",
    .example = SACCT_COMMAND " \\\n  --starttime=2027-01-01 --format=" SACCT_FORMAT " > past.txt\n"
                             "sitepolicy import past.txt",
    .failure = "the file has a mistake and nothing was imported, or the ledger failed",
};

static struct {
    char *timezone;
    gboolean dry_run, json;
} given;

static const GOptionEntry options[] = {
    {"timezone", 0, 0, G_OPTION_ARG_STRING, &given.timezone,
     "The zone in which sacct ran, if it is not this machine's", "ZONE"},
    {"dry-run", 'n', 0, G_OPTION_ARG_NONE, &given.dry_run, "Say what would be added; add nothing",
     NULL},
    {"json", 0, 0, G_OPTION_ARG_NONE, &given.json, "Print the outcome as JSON", NULL},
    {0},
};

/* A pipe is copied to a temporary file, as it cannot be read twice. */
static FILE *open_rereadable(const char *path)
{
    FILE *file = open_input(path);
    if (!file || ftell(file) == 0)
        return file;
    FILE *copy = tmpfile();
    char buffer[65536];
    for (size_t size; copy && (size = fread(buffer, 1, sizeof buffer, file)) > 0;)
        if (fwrite(buffer, 1, size, copy) != size)
            break;
    bool whole = copy && !ferror(file) && !ferror(copy) && fflush(copy) == 0;
    int cause = errno;
    if (copy && !whole)
        fclose(copy);
    fclose(file);
    errno = cause;
    if (!whole)
        return NULL;
    return copy;
}

/* For NULL, returns the zone that sacct would use on this machine. GLib would take a name that it
 * does not know for UTC, so the policy's parser checks the name first. */
static GTimeZone *zone_named(const char *name)
{
    if (!name)
        return g_time_zone_new_local();
    g_autoptr(json_t) document = json_pack("{si so}", "version", 1, "timezone", json_text(name));
    g_autofree char *text = json_dumps(document, 0);
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    struct policy *policy = policy_parse("--timezone", text, strlen(text), errors);
    if (policy)
        policy_unref(policy);
    if (errors->len)
        return NULL;
    return g_time_zone_new(name);
}

static int import_into(const struct import_request *request, struct ledger *ledger)
{
    struct import_outcome outcome;
    int status = import_file(request, ledger, &outcome);
    if (status == EXIT_SUCCESS)
        outcome_print(&outcome, request->policy, request->dry_run, given.json);
    g_ptr_array_unref(outcome.warnings);
    return status;
}

/* Only a ledger can say what the runs would cost, with their minimum charges and refunds. */
static int try_on_empty_ledger(const struct import_request *request)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_dir_make_tmp("sitepolicy-XXXXXX", &error);
    if (!folder)
        return fail("%s", error->message);
    g_autofree char *path = g_build_filename(folder, LEDGER_FILE, NULL);
    struct ledger *ledger = ledger_open(path, true, &error);
    int status;
    if (ledger)
        status = import_into(request, ledger);
    else
        status = fail("%s", error->message);
    ledger_close(ledger);
    unlink(path);
    rmdir(folder);
    return status;
}

static int import_and_report(const struct import_request *request)
{
    enum if_missing if_missing = MISSING_IS_MADE;
    if (request->dry_run)
        if_missing = MISSING_IS_NULL;
    g_autoptr(ledger_t) ledger = NULL;
    if (!ledger_file_open_to_write(request->dry_run, if_missing, &ledger))
        return EXIT_FAILURE;
    if (!ledger)
        return try_on_empty_ledger(request);
    return import_into(request, ledger);
}

int import_main(int argc, char **argv)
{
    const char *path = command_parse(&command, options, argc, argv)[0];
    g_autoptr(GTimeZone) zone = zone_named(given.timezone);
    if (!zone)
        return fail_usage("there is no time zone '%s'. Name one such as Europe/London or UTC.",
                          given.timezone);
    const struct installation *cluster = installation_require();
    g_autoptr(site_t) site = site_in_force();
    if (!site)
        return EXIT_FAILURE;
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(conf_t) conf = slurm_conf_load(cluster->conf_path, errors);
    if (!conf)
        return fail_lines(errors);
    FILE *file = open_rereadable(path);
    if (!file)
        return fail("cannot read %s: %s", path, g_strerror(errno));

    const struct import_request request = {
        .file = file,
        .name = input_name(path),
        .zone = zone,
        .cluster_name = cluster->cluster_name,
        .cluster = conf->cluster,
        .policy = site->policy,
        .dry_run = given.dry_run,
    };
    int status = import_and_report(&request);
    fclose(file);
    return status;
}
