/* Copies Slurm's accounts from its associations. */
#include "plugins/controller/slurm/accounts.h"

#include <string.h>

#include "plugins/controller/runtime/lock_check.h"
#include "plugins/controller/slurm/slurm.h"

/* A record in a copy is one of these bytes, an account and another name, each with a NUL. */
enum record_kind {
    RECORD_PARENT = 'p',
    RECORD_MEMBER = 'm',
    RECORD_DEFAULT = 'd',
    RECORD_COORDINATOR = 'c',
};

struct accounts_walk {
    GString *buffer;
    bool with_members;
    const char *user; /* whose coordinated accounts are being walked */
};

bool associations_are_enforced(void)
{
    return accounting_enforce & ACCOUNTING_ENFORCE_ASSOCS;
}

static void append_record(GString *buffer, enum record_kind kind, const char *account,
                          const char *other)
{
    if (!account)
        return;
    other = or_empty(other);
    g_string_append_c(buffer, (char)kind);
    g_string_append_len(buffer, account, (gssize)strlen(account) + 1);
    g_string_append_len(buffer, other, (gssize)strlen(other) + 1);
}

static int copy_association(void *item, void *user_data)
{
    const slurmdb_assoc_rec_t *association = item;
    const struct accounts_walk *walk = user_data;
    if (!layout_fits_association(item))
        return -1; /* which ends the walk */
    if (!association->user) {
        const char *parent = association->parent_acct;
        if (association->usage && association->usage->parent_assoc_ptr)
            parent = association->usage->parent_assoc_ptr->acct;
        append_record(walk->buffer, RECORD_PARENT, association->acct, parent);
    } else if (walk->with_members) {
        append_record(walk->buffer, RECORD_MEMBER, association->acct, association->user);
    }
    return 0;
}

/* Slurm also lists the accounts under those that the user was named for. */
static int copy_coordinated(void *item, void *user_data)
{
    const slurmdb_coord_rec_t *account = item;
    const struct accounts_walk *walk = user_data;
    if (account->direct)
        append_record(walk->buffer, RECORD_COORDINATOR, account->name, walk->user);
    return 0;
}

static int copy_user(void *item, void *user_data)
{
    const slurmdb_user_rec_t *user = item;
    struct accounts_walk *walk = user_data;
    walk->user = user->name;
    if (walk->with_members)
        append_record(walk->buffer, RECORD_DEFAULT, user->default_acct, user->name);
    if (user->coord_accts)
        list_for_each_ro(user->coord_accts, copy_coordinated, walk);
    return 0;
}

GBytes *accounts_copy(bool with_members)
{
    NEEDS_NO_LOCK();
    struct accounts_walk walk = {.buffer = g_string_new(NULL), .with_members = with_members};
    assoc_mgr_lock_t locks = {.assoc = READ_LOCK, .user = READ_LOCK};
    assoc_mgr_lock(&locks);
    if (assoc_mgr_assoc_list)
        list_for_each_ro(assoc_mgr_assoc_list, copy_association, &walk);
    if (walk.buffer->len && assoc_mgr_user_list)
        list_for_each_ro(assoc_mgr_user_list, copy_user, &walk);
    assoc_mgr_unlock(&locks);
    /* A cluster that is in the database has the account root at least. */
    if (walk.buffer->len)
        return g_string_free_to_bytes(walk.buffer);
    g_string_free(walk.buffer, TRUE);
    return NULL;
}

json_t *accounts_as_tree(GBytes *copy)
{
    json_t *tree = slurm_tree_create(associations_are_enforced());
    gsize size;
    const char *at = g_bytes_get_data(copy, &size);
    for (const char *end = at + size; at < end;) {
        const char *account = at + 1;
        const char *other = account + strlen(account) + 1;
        if (*at == RECORD_PARENT)
            slurm_tree_add_account(tree, account, other);
        else if (*at == RECORD_MEMBER)
            slurm_tree_add_member(tree, account, other);
        else if (*at == RECORD_DEFAULT)
            slurm_tree_set_default(tree, account, other);
        else
            slurm_tree_add_coordinator(tree, account, other);
        at = other + strlen(other) + 1;
    }
    return tree;
}
