/* What each member of an account has used and committed, and their own limits. */
#include "lib/query/members.h"

#include <string.h>

#include "lib/accounting/slices.h"
#include "lib/accounting/usage_table.h"
#include "lib/query/statement.h"
#include "lib/util/text.h"

struct member {
    const char *name;
    struct member_usage seconds;
};

struct members {
    struct members_request request;
    json_t *balance;
    GArray *lines; /* of struct member */
    GStringChunk *names;
};

static void add_member(struct members *members, const char *name,
                       const struct member_usage *seconds)
{
    struct member member = {.name = g_string_chunk_insert(members->names, name)};
    if (seconds)
        member.seconds = *seconds;
    g_array_append_val(members->lines, member);
}

struct members *members_copy(const struct members_request *request, GHashTable *users,
                             json_t *balance)
{
    struct members *members = g_new(struct members, 1);
    *members = (struct members){*request, json_incref(balance),
                                g_array_new(FALSE, FALSE, sizeof(struct member)),
                                g_string_chunk_new(1024)};
    if (slices_ref(request->slices))
        members->request.account = g_string_chunk_insert(members->names, request->account);
    if (!users)
        return members;
    if (request->only_user) {
        const struct member_usage *own = g_hash_table_lookup(users, request->only_user);
        if (own)
            add_member(members, request->only_user, own);
        return members;
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, users);
    for (void *name, *seconds; g_hash_table_iter_next(&each, &name, &seconds);) {
        /* A charge that is no job's may have no user. */
        if (*(const char *)name)
            add_member(members, name, seconds);
    }
    return members;
}

void members_destroy(void *data)
{
    struct members *members = data;
    json_decref(members->balance);
    slices_unref(members->request.slices);
    g_array_unref(members->lines);
    g_string_chunk_free(members->names);
    g_free(members);
}

static void add_idle_members(struct members *members)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < members->lines->len; i++)
        g_hash_table_add(listed, (char *)g_array_index(members->lines, struct member, i).name);
    for (GStrv user = members->request.roster->users; *user; user++)
        if (glob_is_literal(*user) && g_hash_table_add(listed, *user))
            add_member(members, *user, NULL);
}

static const struct member_limit *limit_of(const struct members *members, const char *user)
{
    if (!members->request.limits)
        return NULL;
    return budget_member(members->request.limits, user);
}

static json_t *member_to_json(const struct members *members, const struct member *member)
{
    const struct units *units = members->request.units;
    struct account_totals totals = {0};
    for (int unit = 0; unit < units->count; unit++) {
        totals.used.of[unit] = MAX(0, member->seconds.used.of[unit]) / 3600;
        totals.committed.of[unit] = MAX(0, member->seconds.committed.of[unit]) / 3600;
    }
    struct amounts figures =
        member_figures(units, limit_of(members, member->name), &members->request.whole);
    const struct members_request *request = &members->request;
    if (request->slices)
        totals.slice = slices_find(request->slices, request->allocation, request->account,
                                   member->name, request->whole.period.start);
    struct balance own;
    balance_set(&own, request->allocation, &figures, &totals, NULL);

    json_t *object = json_pack("{s:o}", "user", json_text(member->name));
    json_t *by_key = json_object();
    for (int unit = 0; unit < units->count; unit++) {
        const char *key = units->of[unit].key;
        json_object_set_new(object, key, hours_to_json(own.used.of[unit]));
        json_object_set_new(by_key, key, balance_figures_to_json(&own, unit));
    }
    json_object_set_new(object, "units", by_key);
    return object;
}

static json_t *caller_to_json(const struct members *members)
{
    const char *caller = members->request.caller;
    if (!caller || !limit_of(members, caller))
        return json_null();
    for (guint i = 0; i < members->lines->len; i++) {
        const struct member *member = &g_array_index(members->lines, struct member, i);
        if (!strcmp(member->name, caller))
            return member_to_json(members, member);
    }
    return member_to_json(members, &(struct member){.name = caller});
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct member *)a)->name, ((const struct member *)b)->name);
}

void members_write(struct members *members)
{
    if (members->request.roster)
        add_idle_members(members);
    g_array_sort(members->lines, by_name);
    json_t *list = json_array();
    for (guint i = 0; i < members->lines->len; i++)
        json_array_append_new(
            list, member_to_json(members, &g_array_index(members->lines, struct member, i)));
    json_object_set_new(members->balance, "users", list);
    json_object_set_new(members->balance, "member", caller_to_json(members));
}
