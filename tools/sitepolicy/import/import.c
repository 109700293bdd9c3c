/* Checks, prices and writes the rows of sacct's output, in batches. */
#include "tools/sitepolicy/import/import.h"

#include <inttypes.h>

#include "lib/ledger/figures.h"
#include "lib/ledger/past.h"
#include "lib/util/text.h"
#include "tools/common/command.h"
#include "tools/common/progress.h"
#include "tools/formats/sacct_doubts.h"

#define BATCH_SIZE 5000
#define PAUSE 5000      /* microseconds between batches, in which the controller may write */
#define CLOCK_SLACK 300 /* seconds by which a run may end after the present */

struct import {
    const struct import_request *request;
    time_t now;
    struct sacct_pricer *pricer;
    struct sacct_doubts *doubts;
    struct ledger *ledger;
    GHashTable *seen; /* the records so far, each as its record_key */

    bool checking; /* this is the first pass, which writes nothing */
    GArray *batch; /* of struct ledger_past */
    GStringChunk *texts;
    struct ledger_likeness likeness;
    struct import_outcome outcome;
};

static bool refuse(GError **error, const struct import *import, int64_t line, const char *fault)
{
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s:%" PRId64 ": %s.",
                import->request->name, line, fault);
    return false;
}

static bool check_columns(const struct import *import, const struct sacct_reader *reader,
                          GError **error)
{
    static const enum sacct_column needed[] = {SACCT_USER, SACCT_START, SACCT_END,
                                               SACCT_ALLOC_TRES};
    for (size_t i = 0; i < G_N_ELEMENTS(needed); i++) {
        if (sacct_has(reader, needed[i]) ||
            (needed[i] == SACCT_ALLOC_TRES && sacct_has(reader, SACCT_ALLOC_CPUS)))
            continue;
        g_autofree char *fault =
            g_strdup_printf("there is no column %s. Run sacct with --format=%s",
                            sacct_column_name(needed[i]), SACCT_FORMAT);
        return refuse(error, import, 1, fault);
    }
    return true;
}

/* A job that is resized in its first second has two records with one start, so the length is a
 * part of the key. It is a hash, as there may be millions; only the counts depend on it. */
static void *record_key(const struct ledger_entry *entry)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t run = (uint64_t)entry->start << 32 | entry->job_id;
    return GSIZE_TO_POINTER((run ^ run >> 32) * odd + (uint64_t)entry->seconds);
}

static bool added_anything(const struct ledger_past *past)
{
    for (int unit = 0; unit < UNITS_MAX; unit++)
        if (past->cost.of[unit] != 0)
            return true;
    return !past->known || past->added > 0;
}

static void count_record(struct import *import, const struct ledger_past *past)
{
    struct import_outcome *outcome = &import->outcome;
    if (!g_hash_table_add(import->seen, record_key(&past->entry))) {
        outcome->counts[RECORDS_REPEATED]++;
    } else if (!added_anything(past)) {
        outcome->counts[RECORDS_KNOWN]++;
    } else {
        outcome->counts[RECORDS_ADDED]++;
        if (past->entry.refunded)
            outcome->refunded++;
        amounts_add(&outcome->added, &past->cost, 1);
    }
}

static bool flush(struct import *import, GError **error)
{
    struct ledger_past *pasts = &g_array_index(import->batch, struct ledger_past, 0);
    guint count = import->batch->len;
    bool done;
    if (import->checking)
        done = ledger_compare(import->ledger, pasts, count, &import->likeness, error);
    else
        done = ledger_import(import->ledger, pasts, count, import->request->dry_run, error);
    for (guint i = 0; done && !import->checking && i < count; i++)
        count_record(import, &pasts[i]);
    if (!import->checking)
        g_usleep(PAUSE);
    g_array_set_size(import->batch, 0);
    g_string_chunk_clear(import->texts);
    return done;
}

static void add_to_batch(struct import *import, const struct sacct_row *row,
                         const struct sacct_run *run)
{
    struct ledger_past past = {
        .entry = {.job_id = row->job_id,
                  .start = row->start,
                  .array_job_id = row->array_job_id,
                  .array_task_id = row->array_task_id,
                  .facts = run->facts,
                  .size = run->size,
                  .units = &import->request->policy->units,
                  .price = run->price,
                  .seconds = row->seconds,
                  .until = MAX(row->start, row->end),
                  .ended = sacct_ended(row),
                  .state = run->state,
                  .refunded = import->request->policy->refunds[run->state]},
        .other_start = row->other_start,
    };
    struct job_facts *facts = &past.entry.facts;
    facts->user = g_string_chunk_insert(import->texts, facts->user);
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const char **text = field_in_facts(facts, field);
        if (text && *text)
            *text = g_string_chunk_insert(import->texts, *text);
    }
    g_array_append_val(import->batch, past);
}

/* The reason to pass over a row; RECORDS_ADDED if there is none. */
static enum record_kind kind_of(const struct import *import, const struct sacct_row *row)
{
    const char *cluster = row->text[SACCT_CLUSTER];
    if (cluster && g_ascii_strcasecmp(cluster, import->request->cluster_name) != 0)
        return RECORDS_ELSEWHERE;
    if (!sacct_ran(row))
        return RECORDS_NOT_STARTED;
    if (!row->end)
        return RECORDS_RUNNING;
    return RECORDS_ADDED;
}

static bool take_row(struct import *import, const struct sacct_row *row, GError **error)
{
    enum record_kind kind = kind_of(import, row);
    if (kind != RECORDS_ADDED) {
        if (import->checking)
            import->outcome.counts[kind]++;
        return true;
    }
    if (!row->job_id)
        return refuse(error, import, row->line,
                      "an array's task or a component is known by its JobIDRaw. Add that to "
                      "sacct's --format");
    if (!row->text[SACCT_USER])
        return refuse(error, import, row->line, "the job has no User. Fix or remove the row");
    if (row->end > import->now + CLOCK_SLACK)
        return refuse(error, import, row->line,
                      "the job ends in the future. If sacct ran in another zone, give --timezone");
    struct sacct_run run;
    sacct_price(import->pricer, row, &run);
    if (!run.facts.account)
        return refuse(error, import, row->line,
                      "the job has no Account, and the policy gives its user none or several. Add "
                      "Account to sacct's --format, or the user to \"default_accounts\"");
    if (import->checking)
        sacct_doubts_note(import->doubts, row, &run);
    add_to_batch(import, row, &run);
    if (import->batch->len < BATCH_SIZE)
        return true;
    return flush(import, error);
}

static bool read_file(struct import *import, bool checking, GError **error)
{
    import->checking = checking;
    rewind(import->request->file);
    struct sacct_reader *reader = sacct_reader_create(import->request->file, import->request->name,
                                                      import->request->zone, error);
    if (!reader)
        return false;
    if (checking)
        import->doubts = sacct_doubts_create(import->request->policy, reader);
    static const enum sacct_column unused[] = {SACCT_SUBMIT, SACCT_REQ_TRES, SACCT_REQ_CPUS,
                                               SACCT_REQ_NODES};
    for (size_t i = 0; i < G_N_ELEMENTS(unused); i++)
        sacct_ignore(reader, unused[i]);
    struct progress_bar progress = progress_start(checking ? "Checking" : "Importing");
    bool sound = check_columns(import, reader, error);
    for (const struct sacct_row *row; sound && (row = sacct_next(reader, error));) {
        sound = take_row(import, row, error);
        progress_show(&progress, sacct_progress(reader));
    }
    progress_clear(&progress);
    sacct_reader_destroy(reader);
    return !*error && flush(import, error);
}

static void keep_earliest(const struct ledger_figure *figure, void *earliest)
{
    *(time_t *)earliest = MIN(*(time_t *)earliest, figure->period.start);
}

/* The policy does not say what accounts were given before the ledger recorded it. */
static bool warn_of_carry_over(struct import *import, GError **error)
{
    const struct policy *policy = import->request->policy;
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        time_t first_run = sacct_doubts_first_start(import->doubts, i);
        if (!first_run || !allocation_carries(allocation))
            continue;
        time_t from = cycle_at(policy->zone, allocation->cycle, import->now).start;
        if (!ledger_figures(import->ledger, allocation, (struct period){0, from}, keep_earliest,
                            &from, error))
            return false;
        if (first_run < from)
            add_line(import->outcome.warnings,
                     "the allocation '%s' carries hours and debts over only from %s, as the ledger "
                     "has no earlier figures. Bring an earlier balance in with 'sitepolicy grant'.",
                     allocation->name, show_date(policy->zone, from).text);
    }
    return true;
}

static int run_import(struct import *import)
{
    g_autoptr(GError) error = NULL;
    if (!read_file(import, true, &error) || !warn_of_carry_over(import, &error))
        return fail("%s Nothing was imported.", error->message);
    sacct_doubts_list(import->doubts, import->outcome.warnings);
    const struct ledger_likeness *likeness = &import->likeness;
    if (likeness->shifted > likeness->same)
        return fail("job %" PRIu32 " starts %s hours %s in %s than in the ledger, so sacct seems "
                    "to have run in another time zone. Give that zone with --timezone, or run "
                    "sacct with SLURM_TIME_FORMAT=%%s. Nothing was imported.",
                    likeness->job_id, show_number((double)ABS(likeness->shift) / 3600).text,
                    likeness->shift > 0 ? "later" : "earlier", import->request->name);
    if (!read_file(import, false, &error))
        return fail("%s Import the file again: what is already in will not count twice.",
                    error->message);
    return EXIT_SUCCESS;
}

int import_file(const struct import_request *request, struct ledger *ledger,
                struct import_outcome *outcome)
{
    struct import import = {
        .request = request,
        .now = time(NULL),
        .pricer = sacct_pricer_create(request->policy, request->cluster),
        .ledger = ledger,
        .seen = g_hash_table_new(NULL, NULL),
        .batch = g_array_sized_new(FALSE, FALSE, sizeof(struct ledger_past), BATCH_SIZE),
        .texts = g_string_chunk_new(65536),
        .outcome.warnings = g_ptr_array_new_with_free_func(g_free),
    };
    ledger_use_units(ledger, &request->policy->units);
    int status = run_import(&import);
    *outcome = import.outcome;
    sacct_pricer_destroy(import.pricer);
    sacct_doubts_destroy(import.doubts);
    g_hash_table_unref(import.seen);
    g_array_unref(import.batch);
    g_string_chunk_free(import.texts);
    return status;
}
