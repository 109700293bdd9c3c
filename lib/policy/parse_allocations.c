/* Parses the section allocations, and ties its budgets to the tree of accounts. */
#include <math.h>
#include <string.h>

#include "lib/policy/parse.h"

#define THRESHOLDS_MAX 20
#define PERCENT_MAX 1000
#define DAYS_LEFT_MAX 3660

static void parse_cycle(const struct place *item, struct allocation *allocation)
{
    static const enum period_kind kinds[] = {PERIOD_MONTH, PERIOD_QUARTER, PERIOD_YEAR,
                                             PERIOD_AWARD};
    struct cycle *cycle = &allocation->cycle;
    cycle->kind = kinds[place_choice(place_member(item, "period"),
                                     NAMES("month", "quarter", "year", "award"), 0)];
    struct place starts = place_member(item, "year_starts");
    const char *text = place_text(starts, NAME_SIZE_MAX);
    if (text && cycle->kind != PERIOD_YEAR)
        place_error(starts, "means nothing without \"period\": \"year\".");
    else if (text && !parse_year_start(text, cycle))
        place_wrong(starts, "a month and a day that every year has, such as \"09-01\"");
}

static void parse_carry(const struct place *item, struct allocation *allocation)
{
    struct place carry_over = place_member(item, "carry_over");
    struct place borrow = place_member(item, "borrow");
    allocation->carry_over = (int)place_whole(carry_over, 0, CARRY_OVER_MAX, 0);
    if (borrow.value)
        allocation->borrow = parse_percent(borrow, PERCENT_MAX);
    if (allocation->cycle.kind == PERIOD_AWARD && allocation_carries(allocation))
        place_error(borrow.value ? borrow : carry_over,
                    "needs a period of \"month\", \"quarter\" or \"year\". Move hours between "
                    "awards with sitepolicy grant.");
}

static void parse_shared(const struct place *item, const struct policy *policy,
                         struct allocation *allocation)
{
    struct place shared = place_member(item, "shared");
    allocation->shared = place_flag(shared, false);
    if (allocation->shared && !policy->centre)
        place_error(shared, "needs the centre's database. Add \"centre\": {\"database\": "
                            "\"/etc/slurm/centre.cnf\"} to the policy.");
    if (allocation->shared && allocation_carries(allocation))
        place_error(shared, "cannot go with \"carry_over\" or \"borrow\". Use a longer period, or "
                            "move hours between periods with sitepolicy grant.");
}

static int by_share(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

static int by_days(const void *a, const void *b)
{
    return COMPARE(*(const int *)a, *(const int *)b);
}

static void parse_notify(struct place place, struct notify *notify)
{
    notify->used = g_array_new(FALSE, FALSE, sizeof(double));
    notify->days_left = g_array_new(FALSE, FALSE, sizeof(int));
    if (!place_object(place, NAMES("used", "days_left")))
        return;
    struct place used = place_member(&place, "used");
    for (struct place item = {0}; place_next_item(&used, &item);) {
        double share = parse_percent(item, PERCENT_MAX);
        if (share == 0)
            place_wrong(item, "above \"0%\"");
        g_array_append_val(notify->used, share);
    }
    struct place days_left = place_member(&place, "days_left");
    for (struct place item = {0}; place_next_item(&days_left, &item);) {
        int days = (int)place_whole(item, 1, DAYS_LEFT_MAX, 1);
        g_array_append_val(notify->days_left, days);
    }
    if (!notify->used->len && !notify->days_left->len)
        place_error(place, "needs a threshold, under \"used\" or \"days_left\".");
    if (notify->used->len + notify->days_left->len > THRESHOLDS_MAX)
        place_error(place, "may have %d thresholds at most.", THRESHOLDS_MAX);
    g_array_sort(notify->used, by_share);
    g_array_sort(notify->days_left, by_days);
}

static void parse_budgets(const struct place *item, struct allocation *allocation)
{
    struct place fallback = place_member(item, "default");
    struct place accounts = place_member(item, "accounts");
    if (!fallback.value && !accounts.value)
        place_error(*item, "needs the key \"default\" or \"accounts\".");
    if (fallback.value)
        allocation->fallback = parse_budget(fallback, allocation, NULL);
    allocation->accounts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, budget_destroy);
    place_object(accounts, NULL);
    for (struct place entry = {0}; place_next_entry(&accounts, &entry);) {
        char *name = parse_account_name(entry, allocation->accounts);
        if (name)
            g_hash_table_insert(allocation->accounts, name, parse_budget(entry, allocation, name));
    }
}

static void parse_exhausted(const struct place *item, struct allocation *allocation)
{
    int exhausted =
        place_choice(place_member(item, "exhausted"), NAMES("hold", "reject", "demote"), -1);
    allocation->exhausted = MAX(exhausted, EXHAUSTED_HOLD);
    allocation->ordered = parse_order(item);
    allocation->demote_to = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct place moves;
    if (exhausted == EXHAUSTED_DEMOTE)
        moves = place_required(item, "demote_to");
    else
        moves = place_member(item, "demote_to");
    if (!place_object(moves, NULL))
        return;
    if (exhausted != EXHAUSTED_DEMOTE)
        place_error(moves, "means nothing without \"exhausted\": \"demote\".");
    for (struct place entry = {0}; place_next_entry(&moves, &entry);) {
        const char *lower = place_name(entry, NAME_SIZE_MAX);
        if (!lower || !place_key_is_name(entry, NAME_SIZE_MAX))
            continue;
        if (json_object_get(moves.value, lower))
            place_error(entry, "\"%s\" is itself demoted. Name the partition where jobs end up.",
                        lower);
        g_hash_table_insert(allocation->demote_to, g_strdup(entry.key), g_strdup(lower));
    }
}

/* Notes for each account the nearest one above it that has an entry. One that has the default's
 * awards is passed over, as neither their figures nor their dates bind the accounts under it. */
static void link_budgets(const struct policy *policy, struct allocation *allocation)
{
    allocation->above = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; g_hash_table_size(allocation->accounts) && i < policy->accounts->len; i++) {
        const struct account *account = policy->accounts->pdata[i];
        const struct account *parent = account->parent;
        struct budget *above = NULL;
        for (int depth = 1; parent && !above && depth < TREE_DEPTH_MAX; depth++) {
            struct budget *entry = g_hash_table_lookup(allocation->accounts, parent->name);
            if (entry)
                entry->is_parent = true;
            if (entry && !entry->awards_from_default)
                above = entry;
            parent = parent->parent;
        }
        if (!above)
            continue;
        g_hash_table_insert(allocation->above, account->name, above);
        struct budget *own = g_hash_table_lookup(allocation->accounts, account->name);
        if (own)
            own->above = above;
    }
}

/* Adds a line with all that bears on how the budget's usage is added up, if anything does. */
static void describe_layout(const struct budget *budget, GPtrArray *lines)
{
    if (!budget || (!budget->awards && !budget->is_parent))
        return;
    GString *line = g_string_new(budget->account);
    for (int unit = 0; unit < UNITS_MAX; unit++)
        g_string_append_printf(line, "\t%d", budget->from_default[unit]);
    for (guint i = 0; budget->awards && i < budget->awards->len; i++) {
        struct period period = g_array_index(budget->awards, struct award, i).period;
        g_string_append_printf(line, "\t%lld\t%lld", (long long)period.start,
                               (long long)period.end);
    }
    g_ptr_array_add(lines, g_string_free(line, FALSE));
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* It leaves out the figures, so that the usage in memory outlasts an edit of those. It is "" for
 * an allocation that needs nothing but each account's own usage in each calendar period. */
static char *layout_of(const struct allocation *allocation)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    if (allocation_carries(allocation) || allocation->cycle.kind == PERIOD_AWARD) {
        g_autofree char *was = g_strjoinv("\t", allocation->was);
        g_ptr_array_add(lines, g_strdup_printf("\t%s\t%s\t%d\t%a", or_empty(allocation->name), was,
                                               allocation->carry_over, allocation->borrow));
    }
    describe_layout(allocation->fallback, lines);
    GHashTableIter each;
    const char *account;
    const struct budget *budget;
    g_hash_table_iter_init(&each, allocation->accounts);
    while (g_hash_table_iter_next(&each, NULL, (void **)&budget))
        describe_layout(budget, lines);
    g_hash_table_iter_init(&each, allocation->above);
    while (g_hash_table_iter_next(&each, (void **)&account, (void **)&budget))
        g_ptr_array_add(lines, g_strdup_printf("%s\t\t%s", account, budget->account));
    if (!lines->len)
        return g_strdup("");
    g_ptr_array_sort(lines, by_text);
    g_ptr_array_add(lines, NULL);
    g_autofree char *text = g_strjoinv("\n", (char **)lines->pdata);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, -1);
}

/* Were two allocations to answer to one name, its grants would count twice. */
static void check_earlier_names(const struct place *item, const struct policy *policy,
                                const struct allocation *allocation)
{
    for (guint i = 0; allocation->name && i + 1 < policy->allocations->len; i++) {
        const struct allocation *other = policy->allocations->pdata[i];
        const char *shared = NULL;
        if (g_strv_contains((const char *const *)other->was, allocation->name))
            shared = allocation->name;
        for (GStrv name = allocation->was; other->name && *name; name++)
            if (allocation_is_called(other, *name))
                shared = *name;
        if (shared)
            place_error(*item,
                        "the name \"%s\" belongs to the allocation \"%s\" too. Remove it "
                        "from \"was\", or its grants would count twice.",
                        shared, or_empty(other->name));
    }
}

static void parse_allocation(const struct place *item, struct policy *policy)
{
    struct allocation *allocation = g_new0(struct allocation, 1);
    g_ptr_array_add(policy->allocations, allocation);
    allocation->zone = policy->zone;
    allocation->units = &policy->units;
    allocation->name = parse_name(item);
    allocation->was = place_texts(place_member(item, "was"), NAME_SIZE_MAX);
    if (!allocation->was)
        allocation->was = g_new0(char *, 1);
    check_earlier_names(item, policy, allocation);
    parse_selector(item, policy, &allocation->selector);
    allocation->audit = parse_audit(item, policy);
    allocation->message = g_strdup(place_text(place_member(item, "message"), TEXT_SIZE_MAX));
    parse_cycle(item, allocation);
    parse_carry(item, allocation);
    parse_shared(item, policy, allocation);
    parse_notify(place_member(item, "notify"), &allocation->notify);
    parse_exhausted(item, allocation);
    parse_budgets(item, allocation);
    link_budgets(policy, allocation);
    allocation->layout = layout_of(allocation);
}

void parse_allocations(struct place list, struct policy *policy)
{
    if (!place_list(list, ALLOCATIONS_MAX))
        return;
    for (struct place item = {0}; place_next_item(&list, &item);)
        if (place_object(item, NAMES("name", "was", "when", "unless", "mode", "message", "period",
                                     "year_starts", "carry_over", "borrow", "notify", "exhausted",
                                     "order", "demote_to", "default", "accounts", "shared")))
            parse_allocation(&item, policy);
}
