/* The jobs that are in the queue, for caps with `max.queued`. */
#include "lib/gate/census.h"

#include "lib/accounting/meter.h"

/* A holder with more jobs than this is not recounted at a submission, which would take too long. */
#define RECOUNT_MAX 4096

/* One holder's jobs under one cap. */
struct tally {
    guint cap;
    char *holder;
    int64_t tasks;
    GHashTable *jobs; /* a set of ids */
};

struct entry {
    int64_t tasks;
    unsigned seen;
    guint count;
    struct tally *tallies[];
};

struct census {
    const struct policy *policy;
    census_recount *recount;
    unsigned pass;
    GHashTable *entries;   /* job id -> struct entry */
    GHashTable *tallies[]; /* for each cap: holder -> struct tally */
};

static bool counts_queued(const struct policy *policy, guint cap)
{
    return cap < policy->caps->len && ((struct cap *)policy->caps->pdata[cap])->limits[CAP_QUEUED];
}

bool census_is_needed(const struct policy *policy)
{
    for (guint i = 0; i < policy->caps->len; i++)
        if (counts_queued(policy, i))
            return true;
    return false;
}

static void tally_destroy(void *data)
{
    struct tally *tally = data;
    g_free(tally->holder);
    g_hash_table_unref(tally->jobs);
    g_free(tally);
}

struct census *census_create(const struct policy *policy, census_recount *recount)
{
    struct census *census = g_malloc0(sizeof *census + policy->caps->len * sizeof(GHashTable *));
    census->policy = policy;
    census->recount = recount;
    census->entries = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < policy->caps->len; i++)
        census->tallies[i] = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, tally_destroy);
    return census;
}

void census_destroy(struct census *census)
{
    if (!census)
        return;
    g_hash_table_unref(census->entries);
    for (guint i = 0; i < census->policy->caps->len; i++)
        g_hash_table_unref(census->tallies[i]);
    g_free(census);
}

static bool has_number(const GArray *numbers, guint number)
{
    for (guint i = 0; i < numbers->len; i++)
        if (g_array_index(numbers, guint, i) == number)
            return true;
    return false;
}

GArray *census_caps_of(const struct context *context, const struct job *job)
{
    const struct policy *policy = context->policy;
    GArray *caps = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GPtrArray) partitions = job_partitions(job, context->cluster);
    for (guint p = 0; p < partitions->len; p++) {
        struct estimate estimate;
        context_estimate(context, job, partitions->pdata[p], &estimate);
        for (guint i = 0; i < policy->caps->len; i++)
            if (counts_queued(policy, i) && !has_number(caps, i) &&
                cap_holder(policy->caps->pdata[i], &estimate.facts))
                g_array_append_val(caps, i);
    }
    return caps;
}

const char *census_holder(const struct cap *cap, const char *user, const char *account)
{
    return cap_holder(&(struct cap){.per = cap->per},
                      &(struct job_facts){.user = user, .account = account});
}

static struct tally *tally_for(struct census *census, guint cap, const char *holder)
{
    struct tally *tally = g_hash_table_lookup(census->tallies[cap], holder);
    if (tally)
        return tally;
    tally = g_new(struct tally, 1);
    *tally = (struct tally){cap, g_strdup(holder), 0, g_hash_table_new(NULL, NULL)};
    g_hash_table_insert(census->tallies[cap], tally->holder, tally);
    return tally;
}

/* Counts a job against those caps, as well as what it counts for already. */
static void add_to_caps(struct census *census, uint32_t job_id, const GArray *caps,
                        const char *user, const char *account, int64_t tasks)
{
    struct entry *entry = g_hash_table_lookup(census->entries, GUINT_TO_POINTER(job_id));
    g_hash_table_steal(census->entries, GUINT_TO_POINTER(job_id));
    if (!entry)
        entry = g_new0(struct entry, 1);
    entry = g_realloc(entry, sizeof *entry + (entry->count + caps->len) * sizeof(struct tally *));
    for (guint i = 0; i < caps->len; i++) {
        guint cap = g_array_index(caps, guint, i);
        if (!counts_queued(census->policy, cap))
            continue;
        const char *holder = census_holder(census->policy->caps->pdata[cap], user, account);
        struct tally *tally = tally_for(census, cap, holder);
        if (!g_hash_table_add(tally->jobs, GUINT_TO_POINTER(job_id)))
            continue;
        entry->tallies[entry->count++] = tally;
        tally->tasks += entry->tasks;
    }
    g_hash_table_insert(census->entries, GUINT_TO_POINTER(job_id), entry);
    census_update(census, job_id, tasks);
}

void census_enter(struct census *census, uint32_t job_id, const GArray *caps, const char *user,
                  const char *account, int64_t tasks)
{
    census_update(census, job_id, 0);
    add_to_caps(census, job_id, caps, user, account, tasks);
}

bool census_update(struct census *census, uint32_t job_id, int64_t tasks)
{
    struct entry *entry = g_hash_table_lookup(census->entries, GUINT_TO_POINTER(job_id));
    if (!entry)
        return false;
    entry->seen = census->pass;
    for (guint i = 0; i < entry->count; i++) {
        struct tally *tally = entry->tallies[i];
        tally->tasks += tasks - entry->tasks;
        if (!tasks)
            g_hash_table_remove(tally->jobs, GUINT_TO_POINTER(job_id));
        if (!g_hash_table_size(tally->jobs))
            g_hash_table_remove(census->tallies[tally->cap], tally->holder);
    }
    entry->tasks = tasks;
    if (!tasks)
        g_hash_table_remove(census->entries, GUINT_TO_POINTER(job_id));
    return true;
}

void census_drop_unseen(struct census *census)
{
    g_autoptr(GPtrArray) unseen = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, census->entries);
    for (void *id, *entry; g_hash_table_iter_next(&each, &id, &entry);)
        if (((struct entry *)entry)->seen != census->pass)
            g_ptr_array_add(unseen, id);
    for (guint i = 0; i < unseen->len; i++)
        census_update(census, GPOINTER_TO_UINT(unseen->pdata[i]), 0);
    census->pass++;
}

bool census_counts(const struct census *census, uint32_t job_id, guint cap, const char *holder)
{
    const struct tally *tally = g_hash_table_lookup(census->tallies[cap], holder);
    return tally && g_hash_table_contains(tally->jobs, GUINT_TO_POINTER(job_id));
}

int64_t census_total(const struct context *context, guint cap, const char *holder)
{
    if (!context->census)
        return 0;
    int64_t total = (int64_t)holdings_held(context->meter->holdings, cap, holder).of[CAP_JOBS];
    const struct tally *tally = g_hash_table_lookup(context->census->tallies[cap], holder);
    if (tally)
        total += tally->tasks;
    return total;
}

static void recount(struct census *census, guint cap, const char *holder)
{
    const struct tally *tally = g_hash_table_lookup(census->tallies[cap], holder);
    if (!tally || !census->recount || g_hash_table_size(tally->jobs) > RECOUNT_MAX)
        return;
    g_autoptr(GList) ids = g_hash_table_get_keys(tally->jobs);
    for (const GList *id = ids; id; id = id->next)
        census_update(census, GPOINTER_TO_UINT(id->data),
                      census->recount(GPOINTER_TO_UINT(id->data)));
}

bool census_is_full(const struct context *context, guint cap, const char *holder, int64_t more)
{
    double most = cap_max(context->policy->caps->pdata[cap], holder)[CAP_QUEUED];
    if ((double)(census_total(context, cap, holder) + more) <= most)
        return false;
    if (context->census)
        recount(context->census, cap, holder);
    return (double)(census_total(context, cap, holder) + more) > most;
}

char *census_describe_full(const struct context *context, guint cap, const char *holder,
                           int64_t more)
{
    const struct cap *limits = context->policy->caps->pdata[cap];
    g_autofree char *who = NULL;
    if (limits->per == PER_ALL)
        who = g_strdup("This cap");
    else if (limits->per == PER_ACCOUNT)
        who = g_strconcat("Account ", holder, NULL);
    else
        who = g_strconcat("User ", holder, NULL);
    return g_strdup_printf(
        "%s has %s queued or running, of at most %s, and this would add %s.", who,
        show_load(CAP_QUEUED, (double)census_total(context, cap, holder)).text,
        show_number(cap_max(limits, holder)[CAP_QUEUED]).text, show_number((double)more).text);
}

/* The numbers of the caps under which `after` has a holder that `before` has not. */
static GArray *caps_moved_under(const struct context *context, const struct job *before,
                                const struct job *after)
{
    g_autoptr(GArray) earlier = census_caps_of(context, before);
    GArray *caps = census_caps_of(context, after);
    for (guint i = caps->len; i-- > 0;) {
        guint number = g_array_index(caps, guint, i);
        const struct cap *cap = context->policy->caps->pdata[number];
        if (has_number(earlier, number) &&
            g_str_equal(census_holder(cap, before->user, before->account),
                        census_holder(cap, after->user, after->account)))
            g_array_remove_index(caps, i);
    }
    return caps;
}

struct verdict *census_admit_update(const struct context *context, uint32_t job_id, int64_t tasks,
                                    const struct job *before, const struct job *after)
{
    g_autoptr(GArray) caps = caps_moved_under(context, before, after);
    for (guint i = 0; i < caps->len; i++) {
        guint number = g_array_index(caps, guint, i);
        const struct cap *cap = context->policy->caps->pdata[number];
        const char *holder = census_holder(cap, after->user, after->account);
        /* There is no recount, as one request may name thousands of jobs. */
        double total = (double)(census_total(context, number, holder) + tasks);
        if (cap->audit || census_counts(context->census, job_id, number, holder) ||
            total <= cap_max(cap, holder)[CAP_QUEUED])
            continue;
        g_autofree char *text = census_describe_full(context, number, holder, tasks);
        struct verdict *verdict = verdict_create();
        verdict_add(verdict, FINDING_FAULT, cap->name, false, "%s", text)->over_limit = true;
        return verdict;
    }
    if (caps->len)
        add_to_caps(context->census, job_id, caps, after->user, after->account, tasks);
    return NULL;
}
