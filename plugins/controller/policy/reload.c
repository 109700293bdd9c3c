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
#include "plugins/controller/policy/policy_files.h"
#include "plugins/controller/policy/tree_wait.h"
#include "plugins/controller/policy/tree_watch.h"
#include "plugins/controller/runtime/invalidate.h"
#include "plugins/controller/runtime/names.h"
#include "plugins/controller/runtime/state.h"
#include "plugins/controller/runtime/worker.h"
#include "plugins/controller/slurm/slurm.h"

#define WATCH_MS 1000
#define SETTLE_MS 250 /* a change must stand this long, so that a file being saved is not read */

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
    gint64 settling_since;
    bool tree_failed;        /* a policy could not be made with a new tree, and the log says so */
    bool check_due;          /* the policy in force has yet to be checked */
    struct sources *earlier; /* the policy that it replaced, for that check */

    /* Guarded by the state. Only the watcher replaces the site, so it may read that unlocked. */
    struct policy_in_force in_force;
    bool submit_when_logged; /* job_submit was loaded when missing plugins were last looked for */
} reload;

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

static void replace_site(struct site *site, time_t loaded)
{
    state_lock(TASK_UPKEEP, NULL);
    struct site *old = reload.in_force.site;
    reload.in_force.site = site;
    reload.in_force.loaded = loaded;
    invalidate((struct state_change){.kind = CHANGE_CONFIGURATION});
    metering_follow(site->policy);
    state_unlock();
    g_clear_pointer(&old, site_destroy);
    worker_wake(&ledger_writer);
    worker_wake(&sweeper);
}

static void put_in_force(struct site *site, time_t loaded)
{
    replace_site(site, loaded);
    log_missing_plugins(false);
    names_refresh();
}

/* Afterwards the sources have Slurm's tree only if the site has taken it. */
static struct site *create_site(struct sources *sources, GPtrArray *errors)
{
    json_decref(sources->slurm_tree);
    sources->slurm_tree = json_incref(tree_watch_current());
    struct site *site = site_create(sources, errors);
    if (!site || policy_takes_tree(site->policy, slurm_tree_is_enforced(sources->slurm_tree)))
        return site;
    g_clear_pointer(&sources->slurm_tree, json_decref);
    if (!site->policy->has_slurms_tree)
        return site;
    site_destroy(site);
    return site_create(sources, errors);
}

/* NULL if no policy is in force. */
static struct sources *sources_in_force(void)
{
    if (reload.good.sources)
        return reload.good.sources;
    if (reload.in_force.loaded)
        return reload.restored;
    return NULL;
}

/* Makes the policy in force again if Slurm's tree has changed. That is routine, so it is quiet. */
static void follow_tree(void)
{
    struct sources *sources = sources_in_force();
    if (!sources || !sources->slurm_tree)
        return;
    tree_watch_refresh();
    if (tree_watch_current() == sources->slurm_tree && !reload.tree_failed)
        return;
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    struct site *site = create_site(sources, errors);
    if (!site && !reload.tree_failed) {
        log_errors(errors);
        error("sitepolicy: cannot take up a change in Slurm's accounts. Trying again each second.");
    }
    reload.tree_failed = !site;
    if (!site)
        return;
    if (site->policy->warnings->len > reload.in_force.site->policy->warnings->len)
        log_errors(site->policy->warnings);
    debug("sitepolicy: took up a change in Slurm's accounts");
    replace_site(site, reload.in_force.loaded);
}

static void set_fault(const char *fault)
{
    state_lock(TASK_UPKEEP, NULL);
    g_free(reload.in_force.fault);
    reload.in_force.fault = g_strdup(fault);
    state_unlock();
}

/* A backup controller in standby leaves the files to the one whose policy is in force. */
static bool may_save(void)
{
    return slurmctld_primary || sweeper.running;
}

static void save_last_good(void)
{
    if (reload.saved || !may_save())
        return;
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    reload.saved = sources_save(reload.good.sources, reload.last_good_path, errors);
    if (!reload.saving_failed)
        log_errors(errors);
    reload.saving_failed = !reload.saved;
}

static void save_tree(void)
{
    const struct sources *sources = sources_in_force();
    if (sources && may_save() && !reload.tree_failed)
        tree_watch_save(sources->slurm_tree);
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
    struct site *site = create_site(sources, errors);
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

/* A check by the saved tree, or by none, would find mistakes that are not there. */
static void check_if_due(void)
{
    const struct policy *policy = reload.in_force.site->policy;
    bool lacks_tree = policy->has_slurms_tree && !tree_watch_is_live();
    if (!reload.check_due || (lacks_tree && !sweeper.running))
        return;
    if (lacks_tree)
        error("sitepolicy: Slurm has no associations, so accounts are as they were last saved, if "
              "ever. Start slurmdbd.");
    reload.check_due = false;
    check_thread_ask(reload.policy_path, reload.ledger_path, policy,
                     g_steal_pointer(&reload.earlier));
}

static void try_to_load(struct policy_files files)
{
    policy_files_clear(&reload.bad);
    struct site *site = NULL;
    if (files.sources)
        site = create_site(files.sources, files.errors);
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
    sources_destroy(reload.earlier);
    reload.earlier = sources_restore(reload.last_good_path, ignored);
    reload.saved = false;
    save_last_good();
    save_tree();
    log_loaded(site->policy, files.sources->lua->len);
    reload.check_due = true;
    check_if_due();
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

static int watch_files(void)
{
    gint64 settled_ms = (g_get_monotonic_time() - reload.settling_since) / G_TIME_SPAN_MILLISECOND;
    if (reload.settling.errors && settled_ms < SETTLE_MS)
        return SETTLE_MS - (int)settled_ms;
    struct policy_files files = policy_files_read(reload.policy_path);
    bool settled = policy_files_equal(&files, &reload.settling);
    policy_files_clear(&reload.settling);
    if (policy_files_equal(&files, last_tried())) {
        policy_files_clear(&files);
    } else if (settled) {
        tree_watch_refresh();
        try_to_load(files);
    } else {
        reload.settling = files;
        reload.settling_since = g_get_monotonic_time();
        return SETTLE_MS;
    }
    return WATCH_MS;
}

static int watch(bool last)
{
    if (last || layout_refused())
        return WATCH_MS;
    unsigned waiting = tree_wait_last_ticket();
    follow_tree();
    tree_wait_release(waiting);
    save_tree();
    check_if_due();
    log_missing_plugins(true);
    save_or_restore_last_good();
    return watch_files();
}

static struct worker watcher = {.name = "sp-policy", .turn = watch};

void reload_hurry(void)
{
    worker_wake(&watcher);
}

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
        try_to_load(policy_files_read(reload.policy_path));
    }
    worker_start(&watcher);
}

void reload_stop(void)
{
    worker_stop(&watcher);
}
