/* Converts the limits on what is running or queued at once into caps. */
#include <string.h>

#include "lib/policy/parse.h"
#include "tools/sitepolicy/convert/parts.h"

/* Some jobs, and whose of them are added up. Its limits share a cap where they can. */
struct scope {
    char *name;
    const char *per;
    json_t *when, *unless; /* lists of conditions, which may be empty */
    json_t *caps;          /* by what tells them apart: see cap_for */
};

/* Takes `name` and the lists, either of which may be NULL. */
static struct scope *scope_create(char *name, const char *per, json_t *when, json_t *unless)
{
    struct scope *scope = g_new(struct scope, 1);
    *scope = (struct scope){name, per, when, unless, json_object()};
    return scope;
}

static void scope_destroy(void *data)
{
    struct scope *scope = data;
    g_free(scope->name);
    json_decref(scope->when);
    json_decref(scope->unless);
    json_decref(scope->caps);
    g_free(scope);
}

typedef struct scope scope_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scope_t, scope_destroy)

/* The key under a cap's `max`, or NULL if there is none for this TRES. */
static const char *resource_of(const struct dump_setting *limit)
{
    static const char *const resources[][2] = {
        {"cpu", "cpus"}, {"mem", "memory"}, {"node", "nodes"}, {"gres/gpu", "gpus"}};
    if (limit->key == SETTING_GRP_SUBMIT_JOBS || limit->key == SETTING_MAX_SUBMIT_JOBS ||
        limit->key == SETTING_MAX_SUBMIT_JOBS_PER_ACCOUNT)
        return "queued";
    if (!limit->tres)
        return "jobs";
    if (tres_gpu_type(limit->tres))
        return "gpus";
    for (size_t i = 0; i < G_N_ELEMENTS(resources); i++)
        if (!strcmp(limit->tres, resources[i][0]))
            return resources[i][1];
    return NULL;
}

/* NULL if the policy has no room for another. */
static json_t *cap_for(struct conversion *conversion, struct scope *scope, const char *gpu_type,
                       json_t *overridden)
{
    g_autofree char *exemptions = json_dumps(overridden, JSON_COMPACT);
    g_autofree char *key = g_strconcat(or_empty(gpu_type), exemptions, NULL);
    json_t *cap = json_object_get(scope->caps, key);
    json_t *caps = open_list(conversion->policy, "caps");
    if (cap || json_array_size(caps) == CAPS_MAX)
        return cap;

    g_autofree char *name = g_strjoin("-", scope->name, gpu_type, NULL);
    cap = json_pack("{s:o, s:s}", "name", unique_name(conversion, name), "per", scope->per);
    g_autoptr(json_t) unless = json_copy(overridden);
    json_array_extend(unless, scope->unless);
    if (scope->when)
        json_object_set_new(cap, "when", json_conditions(scope->when));
    if (json_array_size(unless))
        json_object_set_new(cap, "unless", json_conditions(unless));
    if (gpu_type)
        json_object_set_new(cap, "gpu_type", json_pack("[s]", gpu_type));
    json_object_set(scope->caps, key, cap);
    json_array_append_new(caps, cap);
    return cap;
}

/* `holder` is NULL for a limit on each holder of the scope. */
static void add_limit(struct conversion *conversion, struct scope *scope,
                      const struct dump_setting *limit, const char *holder)
{
    if (is_for_lost_partition(conversion, limit))
        return;
    const char *resource = resource_of(limit);
    if (!resource) {
        mark_left_out(conversion, limit,
                      "a cap counts only CPUs, memory, nodes, GPUs and jobs. Keep it in Slurm.");
        return;
    }
    if (limit->number > COUNT_MAX) {
        mark_left_out(conversion, limit, "it is too large to limit anything.");
        return;
    }
    if (!strcmp(resource, "memory") && !counts_memory(conversion->conf))
        mark_changed(conversion, limit,
                     "the cap adds up the memory that jobs ask for. Slurm does not, as "
                     "SelectTypeParameters does not have memory handed out.");
    if (!strcmp(resource, "gpus") && !can_limit_gpus(conversion, limit))
        return;
    g_autoptr(json_t) overridden = overriding_conditions(conversion, limit);
    json_t *cap = cap_for(conversion, scope, tres_gpu_type(limit->tres), overridden);
    if (!cap) {
        mark_left_out(conversion, limit,
                      "it needs more caps than the " G_STRINGIFY(
                          CAPS_MAX) " that a policy may "
                                    "have, so it does not bind everyone. Keep it in Slurm.");
        return;
    }
    mark_converted(conversion, limit);
    if (json_array_size(overridden))
        mark_changed(conversion, limit,
                     "jobs whose QOS overrides it do not count toward it. In Slurm they count, "
                     "though they do not wait for it.");
    json_t *max;
    if (holder)
        max = open_object(open_object(cap, "max_for"), holder);
    else
        max = open_object(cap, "max");
    if (!strcmp(resource, "memory"))
        json_object_set_new(max, resource, json_string(show_size((int64_t)limit->number).text));
    else
        json_object_set_new(max, resource, json_figure(limit->number));
}

/* Adds each of the record's limits whose key is from `first` to `last`. */
static void add_limits(struct conversion *conversion, struct scope *scope,
                       const struct dump_record *record, enum setting_key first,
                       enum setting_key last, const char *holder)
{
    for (guint i = 0; i < record->settings->len; i++) {
        const struct dump_setting *limit = record->settings->pdata[i];
        if (limit->key >= first && limit->key <= last && !limit->replaced)
            add_limit(conversion, scope, limit, holder);
    }
}

static void convert_qos(struct conversion *conversion, const struct dump_record *qos)
{
    static const struct {
        const char *per, *ending;
        enum setting_key first, last;
    } kinds[] = {
        {"all", "", SETTING_GRP_TRES, SETTING_GRP_SUBMIT_JOBS},
        {"user", "-per-user", SETTING_MAX_JOBS, SETTING_MAX_TRES_PER_USER},
        {"account", "-per-account", SETTING_MAX_JOBS_PER_ACCOUNT, SETTING_MAX_TRES_PER_ACCOUNT},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autoptr(scope_t) scope =
            scope_create(g_strconcat("qos-", qos->name, kinds[i].ending, NULL), kinds[i].per,
                         qos_conditions(conversion, qos), NULL);
        add_limits(conversion, scope, qos, kinds[i].first, kinds[i].last, NULL);
    }
}

/* A limit on an account with others under it binds their sum. */
static void convert_parent(struct conversion *conversion, const struct dump_record *account)
{
    g_autoptr(scope_t) scope = NULL;
    if (account->parent)
        scope = scope_create(g_strconcat("all-of-", account->name, NULL), "all",
                             json_pack("[{s:[s]}]", "account_under", account->name), NULL);
    else
        scope = scope_create(g_strdup("whole-cluster"), "all", NULL, NULL);
    add_limits(conversion, scope, account, SETTING_GRP_TRES, SETTING_GRP_SUBMIT_JOBS, NULL);
}

static void convert_accounts_totals(struct conversion *conversion)
{
    g_autoptr(scope_t) leaves = scope_create(g_strdup("account-limit"), "account", NULL, NULL);
    const GPtrArray *records = conversion->dump->records;
    for (guint i = 0; i < records->len; i++) {
        const struct dump_record *account = records->pdata[i];
        if (account->kind == RECORD_ACCOUNT && account->parent && !account->has_subaccounts)
            add_limits(conversion, leaves, account, SETTING_GRP_TRES, SETTING_GRP_SUBMIT_JOBS,
                       account->name);
    }
    for (guint i = 0; i < records->len; i++) {
        const struct dump_record *account = records->pdata[i];
        if (account->kind == RECORD_ACCOUNT && (!account->parent || account->has_subaccounts))
            convert_parent(conversion, account);
    }
}

/* The caps on the users of one set of accounts, while they are being made. */
struct set_caps {
    struct conversion *conversion;
    const struct user_set *set;
    GHashTable *scopes; /* see open_scope */
};

/* The jobs of the set's associations for a partition, or for none if that is NULL. */
static struct scope *set_scope(const struct set_caps *caps, const char *partition,
                               const char *ending)
{
    const struct user_set *set = caps->set;
    const struct dump_record *const *accounts = (const void *)set->accounts->pdata;
    json_t *when = json_object();
    for (guint i = 0; i < set->accounts->len; i++)
        json_array_append_new(open_list(when, "account"), json_string(accounts[i]->name));
    json_t *unless = NULL;
    GString *name = g_string_new(set->accounts->len == 1 ? accounts[0]->name : "accounts");
    if (partition) {
        json_object_set_new(when, "partition",
                            json_pack("[s?]", partition_named(caps->conversion, partition)));
        append_separated(name, "-", partition);
    } else {
        unless = partition_conditions(caps->conversion, accounts, set->accounts->len);
    }
    append_separated(name, "-", ending);
    return scope_create(g_string_free(name, FALSE), "user", json_pack("[o]", when), unless);
}

static struct scope *open_scope(const struct set_caps *caps, const char *partition,
                                const char *ending)
{
    g_autofree char *key = g_strjoin(",", ending, partition, NULL);
    struct scope *scope = g_hash_table_lookup(caps->scopes, key);
    if (!scope) {
        scope = set_scope(caps, partition, ending);
        g_hash_table_insert(caps->scopes, g_steal_pointer(&key), scope);
    }
    return scope;
}

/* An account's MaxJobs or MaxSubmitJobs is for each association under it that sets no other. */
static void convert_inherited(const struct set_caps *caps, const struct dump_record *account,
                              enum setting_key key)
{
    const struct dump_setting *inherited = inherited_setting(account, key);
    if (inherited)
        add_limit(caps->conversion, open_scope(caps, NULL, "per-user"), inherited, NULL);
    for (guint i = 0; i < account->users->len; i++) {
        const struct dump_record *user = account->users->pdata[i];
        const struct dump_setting *limit = dump_setting(user, key, NULL);
        if (!limit && partition_named(caps->conversion, user->partition))
            limit = inherited;
        if (limit)
            add_limit(caps->conversion, open_scope(caps, user->partition, "per-user"), limit,
                      user->name);
    }
}

/* A user's Grp limits hold beside the Max ones, so they have caps of their own. */
static void convert_members(const struct set_caps *caps, const struct dump_record *account)
{
    convert_inherited(caps, account, SETTING_MAX_JOBS);
    convert_inherited(caps, account, SETTING_MAX_SUBMIT_JOBS);
    for (guint i = 0; i < account->users->len; i++) {
        const struct dump_record *user = account->users->pdata[i];
        add_limits(caps->conversion, open_scope(caps, user->partition, "members"), user,
                   SETTING_GRP_TRES, SETTING_GRP_SUBMIT_JOBS, user->name);
    }
}

static void convert_set(struct conversion *conversion, const struct user_set *set)
{
    g_autoptr(GHashTable) scopes =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, scope_destroy);
    const struct set_caps caps = {conversion, set, scopes};
    for (guint i = 0; i < set->accounts->len; i++)
        convert_members(&caps, set->accounts->pdata[i]);
    if (set->accounts->len > 1)
        add_note(conversion, "accounts with no user in common share their caps on each user. A "
                             "user who later joins two of them has one limit for both.");
}

/* Those that every association below overrides, and that therefore no cap has. */
static void mark_inherited_limits(struct conversion *conversion)
{
    for (guint i = 0; i < conversion->dump->records->len; i++) {
        const struct dump_record *record = conversion->dump->records->pdata[i];
        for (guint j = 0; record->kind == RECORD_ACCOUNT && j < record->settings->len; j++) {
            const struct dump_setting *limit = record->settings->pdata[j];
            if (!limit->replaced &&
                (limit->key == SETTING_MAX_JOBS || limit->key == SETTING_MAX_SUBMIT_JOBS))
                mark_converted(conversion, limit);
        }
    }
}

void convert_caps(struct conversion *conversion)
{
    convert_accounts_totals(conversion);
    for (guint i = 0; i < conversion->qoses->len; i++)
        convert_qos(conversion, conversion->qoses->pdata[i]);
    g_autoptr(GPtrArray) sets = find_user_sets(conversion);
    for (guint i = 0; i < sets->len; i++)
        convert_set(conversion, sets->pdata[i]);
    mark_inherited_limits(conversion);
}
