/* The grants of the ledger, found by account. */
#include "lib/accounting/grants.h"

#include <string.h>

struct grant {
    struct amounts amounts;
    time_t moment; /* in the period that it is for */
    char allocation[];
};

struct grants {
    GHashTable *by_account; /* name -> GPtrArray of struct grant, the earliest period first */
};

static void add(struct grants *grants, const struct ledger_grant *stored)
{
    GPtrArray *own = g_hash_table_lookup(grants->by_account, stored->account);
    if (!own) {
        own = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(grants->by_account, g_strdup(stored->account), own);
    }
    size_t size = strlen(stored->allocation) + 1;
    struct grant *grant = g_malloc(sizeof *grant + size);
    grant->amounts = stored->hours;
    grant->moment = ledger_grant_moment(stored);
    memcpy(grant->allocation, stored->allocation, size);
    guint index = own->len;
    while (index > 0 && ((struct grant *)own->pdata[index - 1])->moment > grant->moment)
        index--;
    g_ptr_array_insert(own, (int)index, grant);
}

struct grants *grants_create(const GPtrArray *list)
{
    struct grants *grants = g_new(struct grants, 1);
    grants->by_account =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; list && i < list->len; i++)
        add(grants, list->pdata[i]);
    return grants;
}

struct grants *grants_read(struct ledger *ledger, const struct units *units, GError **error)
{
    ledger_use_units(ledger, units);
    g_autoptr(GPtrArray) list = ledger_grants(ledger, error);
    if (!list)
        return NULL;
    return grants_create(list);
}

GList *grants_accounts(const struct grants *grants)
{
    return g_hash_table_get_keys(grants->by_account);
}

void grants_destroy(struct grants *grants)
{
    g_hash_table_unref(grants->by_account);
    g_free(grants);
}

struct amounts grants_sum(const struct grants *grants, const struct allocation *allocation,
                          const char *account, struct period period)
{
    struct amounts sum = {0};
    if (!account || !g_hash_table_size(grants->by_account))
        return sum;
    const GPtrArray *own = g_hash_table_lookup(grants->by_account, account);
    if (!own)
        return sum;
    /* The search stops short of past periods, of which there are ever more. */
    for (guint i = own->len; i-- > 0;) {
        const struct grant *grant = own->pdata[i];
        if (grant->moment < period.start)
            break;
        if (grant->moment < period.end && allocation_is_called(allocation, grant->allocation))
            amounts_add(&sum, &grant->amounts, 1);
    }
    return sum;
}
