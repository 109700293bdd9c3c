/* Looks users up in the system's directory, and tells its errors from "there is no such entry". */
#include "plugins/controller/runtime/directory.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>

#include "plugins/controller/runtime/lock_check.h"

#define ENTRY_SIZE_FIRST 16384
#define ENTRY_SIZE_MAX (16 << 20) /* a group's entry lists all its members */
#define GROUPS_MAX 65536

/* Finds a group by `name`, or else by `gid`. Returns its name, or NULL. */
static const char *find_group(const char *name, gid_t gid, int *failure)
{
    struct group group;
    struct group *found = NULL;
    g_autofree char *buffer = NULL;
    int code = ERANGE;
    for (size_t size = ENTRY_SIZE_FIRST; code == ERANGE && size <= ENTRY_SIZE_MAX; size *= 4) {
        buffer = g_realloc(buffer, size);
        if (name)
            code = getgrnam_r(name, &group, buffer, size, &found);
        else
            code = getgrgid_r(gid, &group, buffer, size, &found);
    }
    if (code)
        *failure = code;
    if (!found)
        return NULL;
    return g_intern_string(found->gr_name);
}

struct directory_answer directory_look_up(uint32_t uid, const char *const *old_groups)
{
    NEEDS_NO_LOCK();
    struct directory_answer answer = {.groups = g_ptr_array_new()};
    struct passwd user;
    struct passwd *found = NULL;
    char buffer[ENTRY_SIZE_FIRST];
    answer.failure = getpwuid_r(uid, &user, buffer, sizeof buffer, &found);
    if (!found)
        return answer;
    answer.name = g_intern_string(user.pw_name);

    int count = GROUPS_MAX;
    g_autofree gid_t *gids = g_new(gid_t, GROUPS_MAX);
    if (getgrouplist(user.pw_name, user.pw_gid, gids, &count) < 0)
        count = GROUPS_MAX;
    for (int i = 0; i < count; i++) {
        const char *name = find_group(NULL, gids[i], &answer.failure);
        if (name)
            g_ptr_array_add(answer.groups, (char *)name);
    }

    /* getgrouplist reports no error: it leaves out the groups of a source that fails. Asking for a
     * group that has gone missing brings the error out. */
    for (const char *const *old = old_groups; old && *old && !answer.failure; old++)
        if (!g_ptr_array_find(answer.groups, *old, NULL))
            find_group(*old, 0, &answer.failure);
    return answer;
}
