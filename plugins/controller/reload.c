/* Keeps the policy on disk in force, or the last good one. The files are small, so a change is
 * found by reading them: timestamps can miss one. */
#include "plugins/controller/reload.h"

#include <string.h>

#include "lib/util/text.h"
#include "plugins/controller/names.h"
#include "plugins/controller/scribe.h"
#include "plugins/controller/state.h"
#include "plugins/controller/sweep.h"

#define LAST_GOOD_FILE "sitepolicy.last-good" /* in StateSaveLocation */
#define WATCH_MS 1000
#define SETTLE_MS 250 /* a change must stand this long, so that a file being saved is not read */

/* What one look at the disk found: the files, or why they could not be read. */
struct look {
    struct sources *sources;
    GPtrArray *errors;
};

static char *policy_path, *last_good_path;
static struct look tried, settling;
static struct loaded_plugins plugins; /* guarded by the state */

static struct look look_at_disk(void)
{
    GPtrArray *errors = g_ptr_array_new_with_free_func(g_free);
    return (struct look){sources_read(policy_path, errors), errors};
}

static void look_clear(struct look *look)
{
    g_clear_pointer(&look->sources, sources_destroy);
    g_clear_pointer(&look->errors, g_ptr_array_unref);
}

static bool looks_alike(const struct look *a, const struct look *b)
{
    if (a->sources || b->sources)
        return sources_equal(a->sources, b->sources);
    return a->errors && b->errors && !strcmp(a->errors->pdata[0], b->errors->pdata[0]);
}

static void log_errors(const GPtrArray *errors)
{
    for (guint i = 0; i < errors->len; i++) {
        g_auto(GStrv) lines = g_strsplit(errors->pdata[i], "\n", 0);
        for (char **line = lines; *line; line++) {
            g_autofree char *text = printable(g_strdelimit(*line, "\t", ' '));
            error("sitepolicy: %s", text);
        }
    }
}

static void log_missing_plugins(void)
{
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    state_lock(TASK_UPKEEP, NULL);
    if (state.site)
        site_missing_plugins(state.site, plugins, errors);
    state_leave();
    log_errors(errors);
}

static void put_in_force(struct site *site, time_t loaded)
{
    state_lock(TASK_UPKEEP, NULL);
    struct site *old = state.site;
    state.site = site;
    state.policy_loaded = loaded;
    state.generation++;
    state.stir.everyone = true;
    if (state.meter)
        meter_follow(state.meter, site->policy);
    state_leave();
    g_clear_pointer(&old, site_destroy);
    log_missing_plugins();
    names_refresh();
    worker_wake(&scribe);
    worker_wake(&sweeper);
}

static void set_fault(const char *fault)
{
    state_lock(TASK_UPKEEP, NULL);
    g_free(state.policy_fault);
    state.policy_fault = g_strdup(fault);
    state_leave();
}

static void restore_last_good(void)
{
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    struct sources *sources = sources_restore(last_good_path, errors);
    struct site *site = sources ? site_create(sources, errors) : NULL;
    g_clear_pointer(&sources, sources_destroy);
    if (site) {
        put_in_force(site, time(NULL));
        return;
    }
    if (g_file_test(last_good_path, G_FILE_TEST_EXISTS))
        log_errors(errors);
    static const char empty[] = "{\"version\": 1}";
    site = g_new0(struct site, 1);
    site->policy = policy_parse("", empty, strlen(empty), errors);
    put_in_force(site, 0);
}

/* Only this thread replaces state.site, so it may read it without the mutex. */
static void try_to_load(struct look look)
{
    look_clear(&tried);
    tried = look;
    struct site *site = look.sources ? site_create(look.sources, look.errors) : NULL;
    set_fault(site ? NULL : look.errors->pdata[0]);
    if (!site) {
        log_errors(look.errors);
        if (!state.site)
            restore_last_good();
        error("sitepolicy: policy not loaded from %s: %s", policy_path,
              state.policy_loaded ? "the last good one stays in force."
                                  : "there is no good one, so submissions are refused until the "
                                    "file is mended.");
        return;
    }
    if (!sources_save(look.sources, last_good_path, look.errors))
        log_errors(look.errors);
    put_in_force(site, time(NULL));
    const struct policy *policy = site->policy;
    info("sitepolicy: policy loaded from %s%s: %u rules, %u caps, %u allocations, %u Lua files",
         policy_path, policy->audit ? " in audit mode" : "", policy->rules->len, policy->caps->len,
         policy->allocations->len, look.sources->lua->len);
}

static int watch(bool last)
{
    if (last)
        return 0;
    struct look look = look_at_disk();
    bool settled = looks_alike(&look, &settling);
    look_clear(&settling);
    if (looks_alike(&look, &tried)) {
        look_clear(&look);
    } else if (settled) {
        try_to_load(look);
    } else {
        settling = look;
        return SETTLE_MS;
    }
    return WATCH_MS;
}

static struct worker watcher = {.name = "sp-policy", .turn = watch};

void reload_note_plugins(void)
{
    state_lock(TASK_UPKEEP, NULL);
    struct loaded_plugins before = plugins;
    plugins = (struct loaded_plugins){
        .job_submit = xstrstr(slurm_conf.job_submit_plugins, "sitepolicy") != NULL,
        .priority = xstrstr(slurm_conf.priority_type, "sitepolicy") != NULL,
        .gate = xstrstr(slurm_conf.bb_type, "sitepolicy") != NULL,
    };
    bool changed = before.job_submit != plugins.job_submit;
    state_leave();
    if (changed)
        log_missing_plugins();
}

struct loaded_plugins reload_plugins(void)
{
    return plugins;
}

void reload_start(void)
{
    if (!policy_path) {
        g_autofree char *folder = g_path_get_dirname(slurm_conf.slurm_conf);
        policy_path = g_build_filename(folder, POLICY_FILE, NULL);
        last_good_path = g_build_filename(slurm_conf.state_save_location, LAST_GOOD_FILE, NULL);
        state.cluster = cluster_create(slurm_conf.cluster_name);
        reload_note_plugins();
        try_to_load(look_at_disk());
    }
    worker_start(&watcher);
}

void reload_stop(void)
{
    worker_stop(&watcher);
}
