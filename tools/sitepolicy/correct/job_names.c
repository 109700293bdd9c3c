/* Reads the ids of jobs, and finds the runs that they stand for. */
#include "tools/sitepolicy/correct/job_names.h"

#include <string.h>

#include "lib/util/text.h"
#include "tools/common/command.h"

/* Longer than the controller takes to write down a job that has just ended. */
#define ENDING_US (3 * G_USEC_PER_SEC / 2)

static bool read_id(const char *text, guint64 least, guint64 *id)
{
    return g_ascii_string_to_unsigned(text, 10, least, UINT32_MAX - 1, id, NULL);
}

static int read_name(const char *text, GArray *names)
{
    g_auto(GStrv) parts = g_strsplit_set(text, "_+", 2);
    guint64 id = 0;
    guint64 task = 0;
    if (!read_id(parts[0], 1, &id) || (parts[1] && !read_id(parts[1], 0, &task)))
        return fail_usage("'%s' is not a job's id. Write it as 123, or 123_4 for an array's task.",
                          text);
    if (strchr(text, '+'))
        return fail_usage("the ledger knows a component by its own id, which for %s is usually "
                          "%" G_GUINT64_FORMAT ". sacct shows it as JobIDRaw.",
                          text, id + task);
    struct job_name name = {(uint32_t)id, UNSET};
    if (parts[1])
        name.task = (int64_t)task;
    g_array_append_val(names, name);
    return EXIT_SUCCESS;
}

int job_names_read(char **words, GArray *names)
{
    for (; *words; words++) {
        g_auto(GStrv) list = g_strsplit_set(*words, ", \t\r\n", -1);
        for (GStrv text = list; *text; text++)
            if (**text && read_name(*text, names))
                return EXIT_USAGE;
    }
    if (!names->len)
        return fail_usage("name a job, as 123, or 123_4 for an array's task.");
    return EXIT_SUCCESS;
}

struct shown job_name_show(const struct job_name *name)
{
    struct shown shown;
    if (name->task == UNSET)
        g_snprintf(shown.text, sizeof shown.text, "%u", name->id);
    else
        g_snprintf(shown.text, sizeof shown.text, "%u_%u", name->id, (unsigned)name->task);
    return shown;
}

char *job_names_text(const GArray *names)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++)
        append_separated(text, " ", job_name_show(&g_array_index(names, struct job_name, i)).text);
    return g_string_free(text, FALSE);
}

static void file_under(GHashTable *by_id, uint32_t id, struct ledger_target *run)
{
    GPtrArray *runs = g_hash_table_lookup(by_id, GUINT_TO_POINTER(id));
    if (!runs) {
        runs = g_ptr_array_new();
        g_hash_table_insert(by_id, GUINT_TO_POINTER(id), runs);
    }
    g_ptr_array_add(runs, run);
}

/* An id -> the runs that have it, as their own or as their array's. */
static GHashTable *runs_by_id(GArray *found)
{
    GHashTable *by_id = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < found->len; i++) {
        struct ledger_target *run = &g_array_index(found, struct ledger_target, i);
        file_under(by_id, run->job_id, run);
        if (run->array_job_id && run->array_job_id != run->job_id)
            file_under(by_id, run->array_job_id, run);
    }
    return by_id;
}

static bool is_named(const struct ledger_target *run, const struct job_name *name)
{
    return name->task == UNSET ||
           (run->array_job_id == name->id && run->array_task_id == name->task);
}

/* Sets `one` and `other` to runs of two different jobs, if there are such. A job's runs have one
 * user and one array, and each task of it has only one first run. */
static bool find_two_jobs(const GPtrArray *runs, const struct ledger_target **one,
                          const struct ledger_target **other)
{
    g_autoptr(GHashTable) by_task = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < runs->len; i++) {
        const struct ledger_target *run = runs->pdata[i];
        *other = run;
        *one = runs->pdata[0];
        if (strcmp(run->user, (*one)->user) != 0 || run->array_job_id != (*one)->array_job_id)
            return true;
        *one = g_hash_table_lookup(by_task, GUINT_TO_POINTER(run->array_task_id));
        if (*one && !run->restart)
            return true;
        g_hash_table_insert(by_task, GUINT_TO_POINTER(run->array_task_id), (void *)run);
    }
    return false;
}

/* Adds the name's runs to the set `chosen`. `runs` may be NULL. */
static int choose_runs(const struct job_name *name, const GPtrArray *runs,
                       const struct run_filter *filter, GTimeZone *zone, GHashTable *chosen)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    bool known = false;
    for (guint i = 0; runs && i < runs->len; i++) {
        const struct ledger_target *run = runs->pdata[i];
        if (!is_named(run, name))
            continue;
        known = true;
        if (period_holds(filter->started, run->start))
            g_ptr_array_add(own, (void *)run);
    }
    struct shown job = job_name_show(name);
    if (!known)
        return fail("the ledger has no run of job %s. One that has just started shows within a "
                    "minute, and one that never started has cost nothing. Load one from before "
                    "the ledger with 'sitepolicy import'.",
                    job.text);
    if (!own->len)
        return fail("job %s has no run that started between --start and --end.", job.text);
    const struct ledger_target *one, *other;
    if (find_two_jobs(own, &one, &other))
        return fail("Slurm has given the id %s to more than one job: one of %s that started at %s, "
                    "and one of %s that started at %s. Choose with --start or --end.",
                    job.text, one->user, show_instant(zone, one->start).text, other->user,
                    show_instant(zone, other->start).text);

    bool any_ended = false;
    bool any_chosen = false;
    for (guint i = 0; i < own->len; i++) {
        const struct ledger_target *run = own->pdata[i];
        any_ended = any_ended || !run->running;
        if (filter->state == END_UNKNOWN || run->state == filter->state) {
            g_hash_table_add(chosen, (void *)run);
            any_chosen = true;
        }
    }
    if (!any_ended)
        return fail("job %s is still running, so its cost is not known yet. Repeat this once it "
                    "has ended.",
                    job.text);
    if (!any_chosen)
        notice("no run of job %s ended in %s.", job.text, end_state_names[filter->state]);
    return EXIT_SUCCESS;
}

/* Whether a run is in progress, or a job has none yet. */
static bool may_be_ending(const GArray *names, GArray *found)
{
    for (guint i = 0; i < found->len; i++)
        if (g_array_index(found, struct ledger_target, i).running)
            return true;
    g_autoptr(GHashTable) by_id = runs_by_id(found);
    for (guint i = 0; i < names->len; i++) {
        const struct job_name *name = &g_array_index(names, struct job_name, i);
        if (!g_hash_table_contains(by_id, GUINT_TO_POINTER(name->id)))
            return true;
    }
    return false;
}

static GArray *find_runs(const GArray *names, struct ledger *ledger, GError **error)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < names->len; i++)
        g_array_append_val(ids, g_array_index(names, struct job_name, i).id);
    GArray *found = ledger_find_runs(ledger, ids, error);
    if (!found || !may_be_ending(names, found))
        return found;
    /* An admin may cancel a job, and refund it at once. */
    g_array_unref(found);
    g_usleep(ENDING_US);
    return ledger_find_runs(ledger, ids, error);
}

int job_names_find(const GArray *names, const struct run_filter *filter, GTimeZone *zone,
                   struct ledger *ledger, GArray **targets)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) found = find_runs(names, ledger, &error);
    if (!found)
        return fail("%s", error->message);
    g_autoptr(GHashTable) by_id = runs_by_id(found);
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
    bool sound = true;
    for (guint i = 0; i < names->len; i++) {
        const struct job_name *name = &g_array_index(names, struct job_name, i);
        const GPtrArray *runs = g_hash_table_lookup(by_id, GUINT_TO_POINTER(name->id));
        if (choose_runs(name, runs, filter, zone, chosen))
            sound = false;
    }
    if (!sound)
        return fail("nothing was changed.");
    *targets = g_array_new(FALSE, FALSE, sizeof(struct ledger_target));
    for (guint i = 0; i < found->len; i++)
        if (g_hash_table_contains(chosen, &g_array_index(found, struct ledger_target, i)))
            g_array_append_val(*targets, g_array_index(found, struct ledger_target, i));
    return EXIT_SUCCESS;
}
