/* Asks the running cluster for what its files do not say. libslurm exits on a slurm.conf that it
 * does not like, and waits long for a controller that is down. So a child process asks, and writes
 * the answer as JSON. */
#include "tools/sitepolicy/check/live.h"

#include <fcntl.h>
#include <slurm/slurm.h>
#include <slurm/slurmdb.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/util/text.h"
#include "tools/common/installation.h"
#include "tools/sitepolicy/ledger_file.h"

#define FIRST_ANSWER_SECONDS 3
#define ALL_ANSWERS_SECONDS 60

/* Bits of accounting_storage_enforce, which the public header does not name. */
#define ENFORCES_ASSOCIATIONS 0x1
#define ENFORCES_QOS 0x8

/* The child ends as soon as it has answered, so the ask_ functions free nothing of Slurm's. */

static void ask_accounting(json_t *answer, bool with_accounts)
{
    assoc_mgr_info_request_msg_t request = {.flags = ASSOC_MGR_INFO_FLAG_QOS};
    if (with_accounts)
        request.flags |= ASSOC_MGR_INFO_FLAG_ASSOC;
    assoc_mgr_info_msg_t *info;
    if (slurm_load_assoc_mgr_info(&request, &info) != SLURM_SUCCESS)
        return;
    json_t *names = json_array();
    for (slurmdb_qos_rec_t *qos; info->qos_list && (qos = slurm_list_pop(info->qos_list));)
        json_array_append_new(names, json_text(qos->name));
    json_object_set_new(answer, "qos", names);

    /* Under PrivateData a user is shown only a part of the tree, without its root. */
    bool has_root = false;
    g_autoptr(json_t) all = json_array();
    for (slurmdb_assoc_rec_t *each;
         info->assoc_list && (each = slurm_list_pop(info->assoc_list));) {
        has_root |= !each->user && !g_strcmp0(each->acct, "root");
        json_array_append_new(all, json_pack("[o, o, b]", json_text(each->acct),
                                             json_text(each->parent_acct), each->user != NULL));
    }
    if (has_root)
        json_object_set(answer, "associations", all);
}

static void ask_reservations(json_t *answer)
{
    reserve_info_msg_t *info;
    if (slurm_load_reservations(0, &info) != SLURM_SUCCESS)
        return;
    json_t *names = json_array();
    for (uint32_t i = 0; i < info->record_count; i++)
        json_array_append_new(names, json_text(info->reservation_array[i].name));
    json_object_set_new(answer, "reservations", names);
}

/* A node's GRES reads as gpu:t4:8(S:0-1),shard:32. */
static void ask_gpu_types(json_t *answer)
{
    node_info_msg_t *info;
    if (slurm_load_node(0, &info, SHOW_ALL | SHOW_FUTURE) != SLURM_SUCCESS)
        return;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_t *types = json_array();
    for (uint32_t i = 0; i < info->record_count; i++) {
        const char *gres = info->node_array[i].gres;
        g_auto(GStrv) entries = g_strsplit_set(or_empty(gres), ",(", -1);
        for (GStrv entry = entries; *entry; entry++) {
            g_auto(GStrv) parts = g_strsplit(*entry, ":", -1);
            if (g_strv_length(parts) > 2 && !strcmp(parts[0], "gpu") &&
                g_hash_table_add(seen, g_strdup(parts[1])))
                json_array_append_new(types, json_text(parts[1]));
        }
    }
    json_object_set_new(answer, "gpu_types", types);
}

static json_t *ask_controller(const struct policy *policy, bool dynamic_nodes)
{
    alarm(FIRST_ANSWER_SECONDS);
    installation_require();
    slurm_conf_t *conf;
    if (slurm_load_ctl_conf(0, &conf) != SLURM_SUCCESS)
        return NULL;
    alarm(ALL_ANSWERS_SECONDS);
    bool slurmdbd =
        conf->accounting_storage_type && strstr(conf->accounting_storage_type, "slurmdbd");
    json_t *answer =
        json_pack("{s:b, s:i}", "slurmdbd", slurmdbd, "enforce", conf->accounting_storage_enforce);
    if (slurmdbd)
        ask_accounting(answer, policy_uses_accounts(policy));
    if (!(conf->private_data & PRIVATE_DATA_RESERVATIONS) || getuid() == 0 ||
        getuid() == conf->slurm_user_id)
        ask_reservations(answer);
    if (dynamic_nodes)
        ask_gpu_types(answer);
    return answer;
}

static json_t *ask_ledger(void)
{
    alarm(ALL_ANSWERS_SECONDS);
    struct ledger *ledger = NULL;
    if (!ledger_file_open(NULL, MISSING_IS_NULL, &ledger))
        return NULL;
    json_t *list = json_array();
    json_t *answer = json_pack("{s:o}", "grants", list);
    if (!ledger)
        return answer;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) grants = ledger_grants(ledger, &error);
    if (!grants)
        return NULL;
    if (!grants->len)
        return answer;
    for (guint i = 0; i < grants->len; i++) {
        const struct ledger_grant *grant = grants->pdata[i];
        json_array_append_new(list, json_pack("[o, o, I]", json_text(grant->account),
                                              json_text(grant->allocation),
                                              (json_int_t)grant->period_start));
    }
    g_autofree char *path =
        g_build_filename(installation_require()->state_path, LAST_GOOD_FILE, NULL);
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    struct sources *in_force = sources_restore(path, errors);
    if (in_force)
        json_object_set_new(answer, "in_force", json_string(in_force->policy.text));
    return answer;
}

/* Asks the controller, or with no policy the ledger. NULL if there is no answer. */
static json_t *ask_in_child(const struct policy *policy, bool dynamic_nodes)
{
    int ends[2];
    if (pipe(ends) != 0)
        return NULL;
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
        json_t *answer;
        if (policy)
            answer = ask_controller(policy, dynamic_nodes);
        else
            answer = ask_ledger();
        FILE *out = fdopen(ends[1], "w");
        if (!answer || !out || json_dumpf(answer, out, JSON_COMPACT) != 0 || fflush(out) != 0)
            _exit(EXIT_FAILURE);
        _exit(EXIT_SUCCESS);
    }
    close(ends[1]);
    FILE *in = fdopen(ends[0], "r");
    json_t *answer = NULL;
    if (in) {
        answer = json_loadf(in, 0, NULL);
        fclose(in);
    }
    if (child > 0)
        waitpid(child, NULL, 0);
    return answer;
}

static GPtrArray *read_names(const json_t *list)
{
    if (!list)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_is_string(json_array_get(list, i)))
            g_ptr_array_add(names, g_strdup(json_string_value(json_array_get(list, i))));
    return names;
}

static void read_controller(const json_t *answer, struct cluster_facts *facts,
                            struct check_findings *findings)
{
    json_int_t enforce = json_integer_value(json_object_get(answer, "enforce"));
    bool associations = enforce & ENFORCES_ASSOCIATIONS;
    if (!facts->accounting_known) {
        facts->accounting_known = true;
        facts->slurmdbd = json_is_true(json_object_get(answer, "slurmdbd"));
        facts->associations = associations;
        facts->qos_enforced = enforce & ENFORCES_QOS;
    } else if (facts->associations != associations) {
        add_line(findings->warnings,
                 "%s: the running controller %s associations, unlike this file. Accounts were "
                 "checked by the file: restart slurmctld to make it so.",
                 facts->conf_path, associations ? "enforces" : "does not enforce");
    }
    facts->qos = read_names(json_object_get(answer, "qos"));
    facts->reservations = read_names(json_object_get(answer, "reservations"));
    facts->live_gpu_types = read_names(json_object_get(answer, "gpu_types"));
    const json_t *all = json_object_get(answer, "associations");
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *each = json_array_get(all, i);
        const char *account = json_string_value(json_array_get(each, 0));
        if (account)
            facts_add_association(facts, account, json_string_value(json_array_get(each, 1)),
                                  json_is_true(json_array_get(each, 2)));
    }
}

static void grant_destroy(void *data)
{
    struct ledger_grant *grant = data;
    g_free(grant->account);
    g_free(grant->allocation);
    g_free(grant);
}

static void read_ledger(const json_t *answer, struct cluster_facts *facts)
{
    facts->grants = g_ptr_array_new_with_free_func(grant_destroy);
    const json_t *list = json_object_get(answer, "grants");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *each = json_array_get(list, i);
        struct ledger_grant *grant = g_new0(struct ledger_grant, 1);
        grant->account = g_strdup(json_string_value(json_array_get(each, 0)));
        grant->allocation = g_strdup(json_string_value(json_array_get(each, 1)));
        grant->period_start = (time_t)json_integer_value(json_array_get(each, 2));
        g_ptr_array_add(facts->grants, grant);
    }
    char *text = (char *)json_string_value(json_object_get(answer, "in_force"));
    if (text)
        facts_read_earlier_policy(facts, &(struct source){.text = text, .length = strlen(text)});
}

/* Only this machine's own cluster is ever asked, whatever hosts another slurm.conf names. */
static bool is_local_cluster(const struct slurm_conf *conf)
{
    const char *path = installation_local_conf();
    if (!path)
        return false;
    if (!strcmp(path, conf->path))
        return conf->whole;
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(conf_t) local = slurm_conf_load(path, errors);
    return local && local->whole && !strcmp(local->cluster->name, conf->cluster->name);
}

void check_ask_cluster(const struct slurm_conf *conf, const struct policy *policy,
                       struct cluster_facts *facts, struct check_findings *findings)
{
    if (!is_local_cluster(conf)) {
        if (conf->whole)
            add_line(findings->notes,
                     "%s: this is not this machine's cluster, so its controller and "
                     "its ledger were not asked.",
                     conf->path);
        return;
    }
    g_autoptr(json_t) controller = ask_in_child(policy, facts->dynamic_nodes);
    if (controller)
        read_controller(controller, facts, findings);
    else
        add_line(findings->notes, "%s: the controller did not answer within %d seconds.",
                 conf->path, FIRST_ANSWER_SECONDS);
    g_autoptr(json_t) ledger = ask_in_child(NULL, false);
    if (ledger)
        read_ledger(ledger, facts);
    else if (policy->allocations->len)
        add_line(findings->notes, "not checked: the grants in the ledger, which only root and "
                                  "SlurmUser can read, on the controller.");
}
