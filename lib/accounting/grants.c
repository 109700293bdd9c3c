/* The grants of the ledger, found by account. */
#include "lib/accounting/grants.h"

#include <string.h>

struct grant {
    struct amounts amounts;
    time_t moment; /* in the period that it is for */
    char allocation[];
};

struct grants {
    GHashTable *by_account; /* name -> GPtrArray of struct grant */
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
    g_ptr_array_add(own, grant);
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
    for (guint i = 0; own && i < own->len; i++) {
        const struct grant *grant = own->pdata[i];
        if (period_holds(period, grant->moment) && !strcmp(grant->allocation, allocation->name))
            amounts_add(&sum, &grant->amounts, 1);
    }
    return sum;
}
