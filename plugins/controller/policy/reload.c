/* Keeps the policy on disk in force, or the last good one. The files are small, so a change is
 * found by reading them: timestamps can miss one. */
#include "plugins/controller/policy/reload.h"

#include <string.h>

#include "lib/ledger/ledger.h"
#include "lib/util/text.h"
#include "plugins/controller/gate/ledger_writer.h"
#include "plugins/controller/gate/metering.h"
#include "plugins/controller/gate/sweep.h"
#include "plugins/controller/policy/check_thread.h"
#include "plugins/controller/runtime/invalidate.h"
#include "plugins/controller/runtime/names.h"
#include "plugins/controller/runtime/state.h"
#include "plugins/controller/runtime/worker.h"
#include "plugins/controller/slurm/slurm.h"

#define WATCH_MS 1000
#define SETTLE_MS 250 /* a change must stand this long, so that a file being saved is not read */

/* The policy's files as they were on disk at one moment, or why they could not be read. */
struct policy_files {
    struct sources *sources;
    GPtrArray *errors;
};

static struct {
    /* Set by the first reload_start, and never changed. */
    char *policy_path, *last_good_path, *ledger_path;

    /* Only the watcher's thread uses these, once the first reload_start has loaded the policy. */
    struct policy_files good;     /* the last that were loaded */
    struct policy_files bad;      /* the last that could not be, unless good ones have come since */
    struct policy_files settling; /* a change that has been seen once */
    struct sources *restored;     /* the last good policy, until there is a good one on disk */
    bool saved;                   /* `good` has been written to `last_good_path` */
    bool saving_failed;           /* the last try failed, and the log has said so */

    /* Guarded by the state. Only the watcher replaces the site, so it may read that unlocked. */
    struct policy_in_force in_force;
    bool submit_when_logged; /* job_submit was loaded when missing plugins were last looked for */
} reload;

static struct policy_files read_policy_files(void)
{
    NEEDS_NO_LOCK();
    GPtrArray *errors = g_ptr_array_new_with_free_func(g_free);
    return (struct policy_files){sources_read(reload.policy_path, errors), errors};
}

static void policy_files_clear(struct policy_files *files)
{
    g_clear_pointer(&files->sources, sources_destroy);
    g_clear_pointer(&files->errors, g_ptr_array_unref);
}

static bool policy_files_equal(const struct policy_files *a, const struct policy_files *b)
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

static void log_missing_plugins(bool only_if_changed)
{
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    state_lock(TASK_UPKEEP, NULL);
    if (!only_if_changed || reload.submit_when_logged != reload.in_force.plugins.job_submit)
        site_missing_plugins(reload.in_force.site, reload.in_force.plugins, errors);
    reload.submit_when_logged = reload.in_force.plugins.job_submit;
    state_unlock();
    log_errors(errors);
}

static void put_in_force(struct site *site, time_t loaded)
{
    state_lock(TASK_UPKEEP, NULL);
    struct site *old = reload.in_force.site;
    reload.in_force.site = site;
    reload.in_force.loaded = loaded;
    invalidate((struct state_change){.kind = CHANGE_CONFIGURATION});
    metering_follow(site->policy);
    state_unlock();
    g_clear_pointer(&old, site_destroy);
    log_missing_plugins(false);
    names_refresh();
    worker_wake(&ledger_writer);
    worker_wake(&sweeper);
}

static void set_fault(const char *fault)
{
    state_lock(TASK_UPKEEP, NULL);
    g_free(reload.in_force.fault);
    reload.in_force.fault = g_strdup(fault);
    state_unlock();
}

/* A backup controller in standby leaves the file to the one whose policy is in force. */
static void save_last_good(void)
{
    if (reload.saved || !(slurmctld_primary || sweeper.running))
        return;
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    reload.saved = sources_save(reload.good.sources, reload.last_good_path, errors);
    if (!reload.saving_failed)
        log_errors(errors);
    reload.saving_failed = !reload.saved;
}

/* Takes up the saved policy if it has changed, as it does under a backup controller that has no
 * good one of its own. */
static bool restore_last_good(GPtrArray *errors)
{
    struct sources *sources = sources_restore(reload.last_good_path, errors);
    if (!sources || sources_equal(sources, reload.restored)) {
        sources_destroy(sources);
        return false;
    }
    sources_destroy(reload.restored);
    reload.restored = sources;
    struct site *site = site_create(sources, errors);
    if (site)
        put_in_force(site, time(NULL));
    return site != NULL;
}

static void start_without_files(void)
{
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    if (restore_last_good(errors))
        return;
    if (g_file_test(reload.last_good_path, G_FILE_TEST_EXISTS))
        log_errors(errors);
    static const char empty[] = "{\"version\": 1}";
    struct site *site = g_new0(struct site, 1);
    site->policy = policy_parse("", empty, strlen(empty), errors);
    put_in_force(site, 0);
}

static void log_loaded(const struct policy *policy, guint lua_files)
{
    guint rules = policy->rules->len;
    guint caps = policy->caps->len;
    guint allocations = policy->allocations->len;
    info("sitepolicy: policy loaded from %s%s: %u rule%s, %u cap%s, %u allocation%s, %u Lua file%s",
         reload.policy_path, policy->audit ? " in audit mode" : "", rules, plural(rules), caps,
         plural(caps), allocations, plural(allocations), lua_files, plural(lua_files));
}

static void log_not_loaded(void)
{
    const char *outcome = "the last good one stays in force.";
    if (!reload.in_force.loaded)
        outcome = "there is no good one, so submissions are refused until the file is fixed.";
    error("sitepolicy: policy not loaded from %s: %s", reload.policy_path, outcome);
}

static void try_to_load(struct policy_files files)
{
    policy_files_clear(&reload.bad);
    struct site *site = NULL;
    if (files.sources)
        site = site_create(files.sources, files.errors);
    if (!site) {
        set_fault(files.errors->pdata[0]);
        reload.bad = files;
        log_errors(files.errors);
        if (!reload.in_force.site)
            start_without_files();
        log_not_loaded();
        return;
    }
    set_fault(NULL);
    policy_files_clear(&reload.good);
    reload.good = files;
    g_clear_pointer(&reload.restored, sources_destroy);
    put_in_force(site, time(NULL));
    g_autoptr(GPtrArray) ignored = g_ptr_array_new_with_free_func(g_free);
    struct sources *earlier = sources_restore(reload.last_good_path, ignored);
    reload.saved = false;
    save_last_good();
    log_loaded(site->policy, files.sources->lua->len);
    check_thread_ask(reload.policy_path, reload.ledger_path, site->policy, earlier);
}

static void save_or_restore_last_good(void)
{
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    if (reload.good.sources)
        save_last_good();
    else if (restore_last_good(errors))
        info("sitepolicy: took up the last good policy from %s", reload.last_good_path);
}

static const struct policy_files *last_tried(void)
{
    if (reload.bad.errors)
        return &reload.bad;
    return &reload.good;
}

static int watch(bool last)
{
    if (last || layout_refused())
        return WATCH_MS;
    log_missing_plugins(true);
    save_or_restore_last_good();
    struct policy_files files = read_policy_files();
    bool settled = policy_files_equal(&files, &reload.settling);
    policy_files_clear(&reload.settling);
    if (policy_files_equal(&files, last_tried())) {
        policy_files_clear(&files);
    } else if (settled) {
        try_to_load(files);
    } else {
        reload.settling = files;
        return SETTLE_MS;
    }
    return WATCH_MS;
}

static struct worker watcher = {.name = "sp-policy", .turn = watch};

void reload_note_submit(bool loaded)
{
    state_lock(TASK_UPKEEP, NULL);
    reload.in_force.plugins.job_submit = loaded;
    /* If job_submit is unloaded, that must be logged, even if the watcher never saw it loaded. */
    if (loaded)
        reload.submit_when_logged = true;
    state_unlock();
}

const struct policy_in_force *reload_in_force(void)
{
    NEEDS_STATE();
    return &reload.in_force;
}

void reload_start(void)
{
    if (!reload.policy_path) {
        g_autofree char *folder = g_path_get_dirname(slurm_conf.slurm_conf);
        reload.policy_path = g_build_filename(folder, POLICY_FILE, NULL);
        reload.last_good_path =
            g_build_filename(slurm_conf.state_save_location, LAST_GOOD_FILE, NULL);
        reload.ledger_path = g_build_filename(slurm_conf.state_save_location, LEDGER_FILE, NULL);

        /* Only job_submit can come or go without a restart, whatever slurm.conf says later. */
        reload.in_force.plugins = (struct loaded_plugins){
            .job_submit = xstrstr(slurm_conf.job_submit_plugins, "sitepolicy") != NULL,
            .priority = xstrstr(slurm_conf.priority_type, "sitepolicy") != NULL,
            .gate = xstrstr(slurm_conf.bb_type, "sitepolicy") != NULL,
        };
        try_to_load(read_policy_files());
    }
    worker_start(&watcher);
}

void reload_stop(void)
{
    worker_stop(&watcher);
}
