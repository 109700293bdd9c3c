/* Follows Slurm's tree of accounts for the policy, and saves it. */
#include "plugins/controller/policy/tree_watch.h"

#include <stdatomic.h>
#include <unistd.h>

#include "lib/policy/sources.h"
#include "plugins/controller/slurm/accounts.h"
#include "plugins/controller/slurm/slurm.h"

static struct {
    GBytes *copy; /* that `tree` was made from; NULL if that is not live */
    json_t *tree;
    atomic_bool live;
    json_t *saved; /* what the file has, if `saved_is_known` */
    bool saved_is_known;
    bool saving_failed; /* the last try failed, and the log has said so */
} watch;

static char *saved_path(void)
{
    static char *path;
    if (!path)
        path = g_build_filename(slurm_conf.state_save_location, SLURM_TREE_FILE, NULL);
    return path;
}

void tree_watch_refresh(void)
{
    if (!slurm_with_slurmdbd())
        return;
    g_autoptr(GBytes) copy = accounts_copy(!associations_are_enforced());
    if (!copy || (watch.copy && g_bytes_equal(copy, watch.copy) &&
                  slurm_tree_is_enforced(watch.tree) == associations_are_enforced()))
        return;
    g_clear_pointer(&watch.copy, g_bytes_unref);
    watch.copy = g_steal_pointer(&copy);
    watch.live = true;
    json_t *tree = accounts_as_tree(watch.copy);
    /* The same tree in another order stays the same object, which is quick to compare. */
    if (json_equal(tree, watch.tree)) {
        json_decref(tree);
        return;
    }
    json_decref(watch.tree);
    watch.tree = tree;
}

json_t *tree_watch_current(void)
{
    const char *path = saved_path(); /* while slurm.conf cannot be read again */
    if (!slurm_with_slurmdbd())
        return NULL;
    if (watch.tree)
        return watch.tree;
    g_autoptr(GPtrArray) ignored = g_ptr_array_new_with_free_func(g_free);
    watch.tree = slurm_tree_restore(path, associations_are_enforced(), ignored);
    if (!watch.tree)
        watch.tree = slurm_tree_create(associations_are_enforced());
    return watch.tree;
}

bool tree_watch_is_live(void)
{
    return watch.live;
}

void tree_watch_save(json_t *in_force)
{
    if ((watch.saved_is_known && watch.saved == in_force) || (in_force && !watch.live))
        return;
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    if (in_force)
        state_file_write(saved_path(), in_force, errors);
    else
        unlink(saved_path());
    if (errors->len && !watch.saving_failed)
        error("sitepolicy: %s", (const char *)errors->pdata[0]);
    watch.saving_failed = errors->len > 0;
    watch.saved_is_known = !watch.saving_failed;
    json_decref(watch.saved);
    watch.saved = json_incref(in_force);
}
