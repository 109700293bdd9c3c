/* Prices past runs again, from the facts and the size that each span keeps. */
#include <math.h>
#include <string.h>

#include "lib/ledger/walk.h"

#define GPU_ROUNDING 1e-9

/* What was assumed of the run in hand. */
struct assumed {
    bool memory, gpus;
};

/* Format 1 kept a run's GPUs only as a number, rounded up, and a list of their types. But its two
 * prices tell what the GPUs counted for: the price of a core was the rate. Where that is not what
 * so many whole GPUs count for today, the run may have had shards, or several types. It is then
 * given as much GPU as counts for the same. Returns whether that was needed. */
static bool recover_gpus(const struct policy *policy, const struct span_row *row,
                         const struct job_facts *facts, struct gpu_list *gpus)
{
    g_autofree char *type = g_strndup(facts->gpu_types, strcspn(facts->gpu_types, ","));
    double charge = gpu_type_charge(policy->gpu_types, type);
    double amount = (double)row->gpus;
    if (row->core_price > 0 && row->cores > 0 && charge > 0)
        amount = row->gpu_price * (double)row->cores / row->core_price / charge;
    if (fabs(amount - (double)row->gpus) < GPU_ROUNDING) {
        gpu_list_add(gpus, type, row->gpus);
        return false;
    }
    if (fabs(amount - round(amount)) < GPU_ROUNDING)
        amount = round(amount);
    gpu_list_add_part(gpus, type, amount);
    return true;
}

/* False if the span is not of the account that was asked for. */
static bool price_span(struct amendment *amendment, const struct ledger_repricing *repricing,
                       const struct span_row *row, struct price *price, struct assumed *assumed)
{
    struct ledger *ledger = amendment->ledger;
    const struct profile *profile = profile_with_id(amendment->profiles, row->profile);
    if (!profile || (repricing->account && strcmp(repricing->account, profile->account) != 0))
        return false;
    g_autofree char *name = g_strdup(text_with_id(ledger, row->name));
    g_autofree char *work_dir = g_strdup(text_with_id(ledger, row->work_dir));
    struct job_facts facts = {.name = name, .work_dir = work_dir};
    struct job_size size;
    profile_describe(profile, &facts);
    span_row_measure(ledger, row, &facts, &size);
    if (row->total_memory == SIZE_NOT_KEPT) {
        if (row->nodes > 1)
            assumed->memory = true;
        if (row->gpus > 0 && recover_gpus(repricing->policy, row, &facts, &size.gpus))
            assumed->gpus = true;
    }
    *price = repricing->price(repricing->policy, &facts, &size);
    return true;
}

/* `old`, but with `amounts` in each unit that the policy has. */
static struct keyed repriced(struct ledger *ledger, const struct keyed *old,
                             const struct amounts *amounts)
{
    struct keyed price = keyed_from(amounts, &ledger->units);
    struct keyed others = {0};
    for (int i = 0; i < old->count; i++) {
        if (unit_with_key(&ledger->units, old->keys[i]) < 0) {
            others.keys[others.count] = old->keys[i];
            others.of[others.count++] = old->of[i];
        }
    }
    keyed_add(ledger, &price, &others, 1);
    return price;
}

static void set_price(struct amendment *amendment, struct item *item, const struct amounts *amounts)
{
    struct keyed price = repriced(amendment->ledger, &item->price, amounts);
    amendment_set_price(amendment, item, &price);
    amendment_set_refund(amendment, item, amendment->run.refunded);
}

/* As when the run ended, its last span sets the minimum. */
static void reprice_minimum(struct amendment *amendment, const struct ledger_repricing *repricing,
                            struct assumed *assumed)
{
    const struct run_in_hand *run = &amendment->run;
    const struct item *last = NULL;
    struct item *minimum = NULL;
    for (guint i = 0; i < amendment->items->len; i++) {
        struct item *item = &g_array_index(amendment->items, struct item, i);
        if (item->row.kind != SPAN_RUN)
            minimum = item;
        else if (!last || item->row.id > last->row.id)
            last = item;
    }
    struct price price;
    if (!last || !price_span(amendment, repricing, &last->row, &price, assumed))
        return;
    struct item added = {.row = last->row};
    if (!minimum) {
        added.row.id = 0;
        added.row.since = run->key.start;
        added.row.until = run->key.start + 1;
        minimum = &added;
    }
    struct amounts top_up = price_top_up(&price, run->seconds);
    set_price(amendment, minimum, &top_up);
}

static void reprice_run(struct amendment *amendment, void *user_data)
{
    struct ledger_repricing *repricing = user_data;
    const struct run_in_hand *run = &amendment->run;
    struct assumed assumed = {0};
    amendment_split(amendment, 0, repricing->period.start);
    amendment_split(amendment, 0, repricing->period.end);
    for (guint i = 0; i < amendment->items->len; i++) {
        struct item *item = &g_array_index(amendment->items, struct item, i);
        struct price price;
        if (item->row.kind == SPAN_RUN && period_holds(repricing->period, item->row.since) &&
            price_span(amendment, repricing, &item->row, &price, &assumed))
            set_price(amendment, item, &price.per_hour);
    }
    if (run->state == RUN_ENDED && end_state_ran(run->end_state, run->seconds) &&
        period_holds(repricing->period, run->key.start))
        reprice_minimum(amendment, repricing, &assumed);
    if (assumed.memory)
        repricing->memory_assumed++;
    if (assumed.gpus)
        repricing->gpus_as_charged++;
}

/* Of a run that started in the period, all spans are wanted, as the last sets its minimum. */
static bool is_within(struct run_key run, time_t until, void *user_data)
{
    struct period period = ((const struct ledger_repricing *)user_data)->period;
    return run.start < period.end && (run.start >= period.start || until > period.start);
}

/* An open span cannot be corrected, as it still grows. The controller closes it soon after the
 * policy gives its job another price. */
static bool count_still_running(struct ledger *ledger, const struct ledger_request *request,
                                struct ledger_repricing *repricing, GError **error)
{
    struct amendment amendment;
    amendment_for(&amendment, ledger, request, SPAN_REPRICE, NULL);
    db_begin(ledger, DB_READ);
    sqlite3_stmt *rows = db_query(
        ledger, "SELECT " SPAN_COLUMNS " FROM open_spans WHERE until > max(since, ?) AND since < ?",
        "ii", (int64_t)repricing->period.start, (int64_t)repricing->period.end);
    while (db_next(ledger, rows)) {
        struct span_row row = span_row_from(rows);
        struct price price;
        if (!price_span(&amendment, repricing, &row, &price, &(struct assumed){0}))
            continue;
        struct keyed old = span_row_price(ledger, &row);
        struct keyed difference = repriced(ledger, &old, &price.per_hour);
        keyed_add(ledger, &difference, &old, -1);
        if (!keyed_is_zero(&difference))
            repricing->still_running++;
    }
    amendment_clear(&amendment);
    return db_end(ledger, error);
}

bool ledger_reprice(struct ledger *ledger, const struct ledger_request *request,
                    struct ledger_repricing *repricing, struct ledger_result *result,
                    GError **error)
{
    struct walk walk = {{repricing->period.start, INT64_MAX}, is_within, reprice_run, repricing};
    return count_still_running(ledger, request, repricing, error) &&
           walk_runs(ledger, request, SPAN_REPRICE, NULL, &walk, result, error);
}
