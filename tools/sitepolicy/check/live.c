/* Asks the running cluster for what its files do not say, in a child process. */
#include "tools/sitepolicy/check/live.h"

#include <slurm/slurm.h>
#include <slurm/slurmdb.h>
#include <string.h>
#include <unistd.h>

#include "lib/util/text.h"
#include "tools/common/installation.h"
#include "tools/sitepolicy/child.h"
#include "tools/sitepolicy/ledger_file.h"

/* Bits of accounting_storage_enforce, which the public header does not name. */
#define ENFORCES_ASSOCIATIONS 0x1
#define ENFORCES_QOS 0x8

/* The child ends as soon as it has answered, so the ask_ functions free nothing of Slurm's. */

static void ask_qos(json_t *answer)
{
    assoc_mgr_info_request_msg_t request = {.flags = ASSOC_MGR_INFO_FLAG_QOS};
    assoc_mgr_info_msg_t *info;
    if (slurm_load_assoc_mgr_info(&request, &info) != SLURM_SUCCESS)
        return;
    json_t *names = json_array();
    for (slurmdb_qos_rec_t *qos; info->qos_list && (qos = slurm_list_pop(info->qos_list));)
        json_array_append_new(names, json_text(qos->name));
    json_object_set_new(answer, "qos", names);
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

static json_t *ask_controller(const slurm_conf_t *conf, const void *dynamic_nodes)
{
    bool slurmdbd =
        conf->accounting_storage_type && strstr(conf->accounting_storage_type, "slurmdbd");
    json_t *answer =
        json_pack("{s:b, s:i}", "slurmdbd", slurmdbd, "enforce", conf->accounting_storage_enforce);
    if (slurmdbd)
        ask_qos(answer);
    if (!(conf->private_data & PRIVATE_DATA_RESERVATIONS) || getuid() == 0 ||
        getuid() == conf->slurm_user_id)
        ask_reservations(answer);
    if (*(const bool *)dynamic_nodes)
        ask_gpu_types(answer);
    return answer;
}

static json_t *ask_ledger(const void *units)
{
    struct ledger *ledger = NULL;
    if (!ledger_file_open(NULL, MISSING_IS_NULL, &ledger))
        return NULL;
    json_t *list = json_array();
    json_t *answer = json_pack("{s:o}", "grants", list);
    if (!ledger)
        return answer;
    g_autoptr(GError) error = NULL;
    ledger_use_units(ledger, units);
    g_autoptr(GPtrArray) grants = ledger_grants(ledger, &error);
    if (!grants)
        return NULL;
    for (guint i = 0; i < grants->len; i++) {
        const struct ledger_grant *grant = grants->pdata[i];
        json_array_append_new(
            list, json_pack("[o, o, I, I, o]", json_text(grant->account),
                            json_text(grant->allocation), (json_int_t)grant->period_start,
                            (json_int_t)grant->period_end, json_text(grant->other_unit)));
    }
    g_autofree char *path =
        g_build_filename(installation_require()->state_path, LAST_GOOD_FILE, NULL);
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    struct sources *in_force = sources_restore(path, errors);
    if (in_force)
        json_object_set_new(answer, "in_force", json_string(in_force->policy.text));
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
        grant->period_end = (time_t)json_integer_value(json_array_get(each, 3));
        grant->other_unit = g_intern_string(json_string_value(json_array_get(each, 4)));
        g_ptr_array_add(facts->grants, grant);
    }
    char *text = (char *)json_string_value(json_object_get(answer, "in_force"));
    if (text)
        facts_read_earlier_policy(facts, &(struct source){.text = text, .length = strlen(text)});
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
    g_autoptr(json_t) controller = ask_controller_in_child(ask_controller, &facts->dynamic_nodes);
    if (controller)
        read_controller(controller, facts, findings);
    else
        add_line(findings->notes, "%s: the controller did not answer within %d seconds.",
                 conf->path, FIRST_ANSWER_SECONDS);
    g_autoptr(json_t) ledger = ask_in_child(ask_ledger, &policy->units);
    if (ledger)
        read_ledger(ledger, facts);
    else if (policy->allocations->len)
        add_line(findings->notes, "not checked: the grants in the ledger, which only root and "
                                  "SlurmUser can read, on the controller.");
}
