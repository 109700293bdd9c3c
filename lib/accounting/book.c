/* The figures that are enforced: the grants, and a view for each allocation and for priority. */
#include "lib/accounting/book.h"

#include <string.h>

struct adjustment {
    struct amounts hours;
    time_t moment;
    char allocation[];
};

/* What a view is of. A policy has one for each allocation, and a last one for priority. */
struct subject {
    const struct selector *selector;
    enum period_kind kind;
};

static struct subject subject_at(const struct policy *policy, guint index)
{
    if (index == policy->allocations->len)
        return (struct subject){NULL, policy->priority.period};
    const struct allocation *allocation = policy->allocations->pdata[index];
    return (struct subject){&allocation->selector, allocation->period};
}

static struct view *find(const GPtrArray *views, const struct policy *policy, guint index)
{
    struct subject subject = subject_at(policy, index);
    for (guint i = 0; i < views->len; i++)
        if (view_is(views->pdata[i], policy->zone, subject.selector, subject.kind))
            return views->pdata[i];
    return NULL;
}

/* Gives each subject the first view that fits it, and drops the rest. */
static void assign(struct book *book)
{
    guint count = book->policy->allocations->len;
    book->of_allocation = g_renew(struct view *, book->of_allocation, count + 1);
    for (guint i = 0; i <= count; i++)
        book->of_allocation[i] = find(book->views, book->policy, i);
    book->overall = book->of_allocation[count];

    for (guint v = book->views->len; v-- > 0;) {
        guint i = 0;
        while (i <= count && book->of_allocation[i] != book->views->pdata[v])
            i++;
        if (i > count)
            g_ptr_array_remove_index(book->views, v);
    }
}

struct book *book_create(void)
{
    struct book *book = g_new0(struct book, 1);
    book->views = g_ptr_array_new_with_free_func((GDestroyNotify)view_destroy);
    book->grants =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    return book;
}

void book_destroy(struct book *book)
{
    if (!book)
        return;
    g_ptr_array_unref(book->views);
    g_hash_table_unref(book->grants);
    g_free(book->of_allocation);
    g_clear_pointer(&book->policy, policy_unref);
    g_free(book);
}

void book_follow(struct book *book, const struct policy *policy)
{
    struct policy *old = book->policy;
    book->policy = policy_ref(policy);
    g_clear_pointer(&old, policy_unref);
    assign(book);
}

GPtrArray *book_wanted(const struct book *book, time_t now, bool all)
{
    GPtrArray *wanted = g_ptr_array_new_with_free_func((GDestroyNotify)view_destroy);
    for (guint i = 0; i <= book->policy->allocations->len; i++) {
        const struct view *held = book->of_allocation[i];
        if ((held && !all && view_is_current(held, now)) || find(wanted, book->policy, i))
            continue;
        struct subject subject = subject_at(book->policy, i);
        g_ptr_array_add(wanted, view_create(book->policy, subject.selector, subject.kind, now));
    }
    return wanted;
}

void book_install(struct book *book, GPtrArray *views)
{
    for (guint i = 0; i < views->len; i++)
        g_ptr_array_insert(book->views, 0, g_steal_pointer(&views->pdata[i]));
    assign(book);
}

void book_set_grants(struct book *book, const GPtrArray *grants)
{
    g_hash_table_remove_all(book->grants);
    for (guint i = 0; i < grants->len; i++) {
        const struct ledger_grant *grant = grants->pdata[i];
        GPtrArray *own = g_hash_table_lookup(book->grants, grant->account);
        if (!own) {
            own = g_ptr_array_new_with_free_func(g_free);
            g_hash_table_insert(book->grants, g_strdup(grant->account), own);
        }
        size_t size = strlen(grant->allocation) + 1;
        struct adjustment *adjustment = g_malloc(sizeof *adjustment + size);
        adjustment->hours = grant->hours;
        adjustment->moment = ledger_grant_moment(grant);
        memcpy(adjustment->allocation, grant->allocation, size);
        g_ptr_array_add(own, adjustment);
    }
}

const struct view *book_view(const struct book *book, const struct allocation *allocation)
{
    guint index;
    return g_ptr_array_find(book->policy->allocations, allocation, &index)
               ? book->of_allocation[index]
               : NULL;
}

bool book_tally(const struct book *book, const struct view *view,
                const struct allocation *allocation, const char *account, time_t at,
                struct account_totals *account_totals)
{
    if (!view || !view_tally(view, account, at, account_totals))
        return false;
    const GPtrArray *own = account ? g_hash_table_lookup(book->grants, account) : NULL;
    for (guint i = 0; own && i < own->len; i++) {
        const struct adjustment *adjustment = own->pdata[i];
        if (adjustment->moment < account_totals->period.start ||
            adjustment->moment >= account_totals->period.end ||
            strcmp(adjustment->allocation, allocation->name) != 0)
            continue;
        for (enum unit c = 0; c < UNIT_COUNT; c++)
            account_totals->adjusted.of[c] += adjustment->hours.of[c];
    }
    return true;
}
