/* Has a charge count once, although it was made with the same id on several clusters. */
#include "tools/sitepolicy/centre/charges.h"

#include "lib/ledger/named_charges.h"
#include "tools/sitepolicy/centre/clusters.h"

/* The clusters' policies may have their units in different orders. */
static struct shown digest_of_charge(const struct units *units, const struct named_charge *charge)
{
    g_autoptr(GList) amounts = NULL;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (int unit = 0; unit < units->count; unit++) {
        if (charge->hours.of[unit] == 0)
            continue;
        char *text = g_strdup_printf("%s=%.12g ", units->of[unit].key, charge->hours.of[unit]);
        g_ptr_array_add(texts, text);
        amounts = g_list_insert_sorted(amounts, text, (GCompareFunc)g_strcmp0);
    }
    g_autoptr(GString) all = g_string_new(NULL);
    for (const GList *amount = amounts; amount; amount = amount->next)
        g_string_append(all, amount->data);
    return digest_of(charge->id, charge->account, all->str, NULL);
}

/* Returns a table from the digest of each of the other clusters' charges to that cluster's name. */
static GHashTable *claim(struct centre *centre, const char *cluster, const struct units *units,
                         const GArray *charges)
{
    struct centre_cluster own = cluster_read(centre, cluster);
    struct centre_list list = {centre, .head = "INSERT IGNORE INTO sitepolicy_charges VALUES "};
    for (guint i = 0; i < charges->len; i++)
        centre_list_add(
            &list, "(?, ?)", "ti",
            digest_of_charge(units, &g_array_index(charges, struct named_charge, i)).text, own.id);
    centre_list_finish(&list);

    GHashTable *owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    centre_run(
        centre,
        "SELECT digest, name FROM sitepolicy_charges JOIN sitepolicy_clusters ON cluster = id"
        " WHERE id <> ?",
        "i", own.id);
    for (char **row; (row = centre_next(centre));)
        g_hash_table_insert(owners, g_strdup(row[0]), g_strdup(row[1]));
    return owners;
}

bool charges_send(struct centre *centre, const char *cluster, struct ledger *ledger,
                  const struct policy *policy, GError **error)
{
    ledger_use_units(ledger, &policy->units);
    g_autoptr(GArray) charges = ledger_named_charges(ledger, error);
    if (!charges || !charges->len)
        return charges != NULL;
    centre_begin(centre, CENTRE_WRITE);
    g_autoptr(GHashTable) owners = claim(centre, cluster, &policy->units, charges);
    if (!centre_end(centre, error))
        return false;
    for (guint i = 0; i < charges->len; i++) {
        const struct named_charge *charge = &g_array_index(charges, struct named_charge, i);
        const char *owner =
            g_hash_table_lookup(owners, digest_of_charge(&policy->units, charge).text);
        if (!owner)
            continue;
        g_autofree char *reason = g_strdup_printf("The same charge was made on %s", owner);
        if (!ledger_take_charge_back(ledger, charge, reason, time(NULL), error))
            return false;
    }
    return true;
}
