/* Turns a job into a row of `spans`, and back. */
#include "lib/ledger/span_row.h"

#include "lib/ledger/profiles.h"
#include "lib/util/text.h"

int64_t text_id(struct ledger *ledger, const char *text)
{
    if (!text)
        return 0;
    int64_t id = db_run(ledger, "SELECT id FROM texts WHERE text = ?", "t", text);
    if (id)
        return id;
    db_run(ledger, "INSERT INTO texts (text) VALUES (?)", "t", text);
    return db_inserted_id(ledger);
}

const char *text_with_id(struct ledger *ledger, int64_t id)
{
    if (!id)
        return NULL;
    sqlite3_stmt *row = db_query(ledger, "SELECT text FROM texts WHERE id = ?", "i", id);
    if (db_next(ledger, row))
        return db_text(row, 0);
    db_fail_damaged(ledger, "a text that a run refers to is missing");
    return NULL;
}

static int64_t run_with_profile(struct ledger *ledger, const char *sql,
                                const struct job_facts *facts, int64_t groups)
{
    return db_run(ledger, sql, "tttttti", facts->user, facts->account, facts->partition, facts->qos,
                  facts->reservation, facts->gpu_types, groups);
}

int64_t profile_id(struct ledger *ledger, const struct job_facts *facts)
{
    g_autofree char *list = NULL;
    if (facts->groups)
        list = g_strjoinv(GROUP_SEPARATOR, (char **)facts->groups);
    int64_t groups = text_id(ledger, list);
    int64_t id = run_with_profile(ledger,
                                  "SELECT id FROM profiles WHERE user = ? AND account = ?"
                                  " AND partition_name = ? AND qos = ? AND reservation = ?"
                                  " AND gpu_types = ? AND group_list = ?",
                                  facts, groups);
    if (id)
        return id;
    run_with_profile(ledger, "INSERT INTO profiles VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", facts,
                     groups);
    return db_inserted_id(ledger);
}

static int64_t span_flags(const struct job_facts *facts)
{
    int64_t flags = 0;
    if (facts->mig)
        flags |= SPAN_MIG;
    if (facts->interactive)
        flags |= SPAN_INTERACTIVE;
    if (facts->exclusive)
        flags |= SPAN_EXCLUSIVE;
    if (facts->array)
        flags |= SPAN_ARRAY;
    return flags;
}

/* Stores [[type, whole GPUs, parts of GPUs], ...]. */
static int64_t gpu_list_id(struct ledger *ledger, const struct gpu_list *gpus)
{
    if (!gpus->length)
        return 0;
    g_autoptr(json_t) list = json_array();
    for (size_t i = 0; i < gpus->length; i++)
        json_array_append_new(list, json_pack("[oIf]", json_text(gpus->of[i].type),
                                              (json_int_t)gpus->of[i].count, gpus->of[i].part));
    g_autofree char *text = json_dumps(list, JSON_COMPACT);
    return text_id(ledger, text);
}

static void read_gpu_list(struct ledger *ledger, int64_t id, struct gpu_list *gpus)
{
    const char *text = text_with_id(ledger, id);
    if (!text)
        return;
    g_autoptr(json_t) list = json_loads(text, 0, NULL);
    if (!json_is_array(list))
        db_fail_damaged(ledger, "a run's GPUs cannot be read");
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *entry = json_array_get(list, i);
        const char *type = json_string_value(json_array_get(entry, 0));
        gpu_list_add(gpus, type, json_integer_value(json_array_get(entry, 1)));
        gpu_list_add_part(gpus, type, json_number_value(json_array_get(entry, 2)));
    }
}

struct span_row span_row_of(struct ledger *ledger, const struct ledger_entry *entry)
{
    const struct job_facts *facts = &entry->facts;
    struct span_row row = {
        .job_id = entry->job_id,
        .start = entry->start,
        .array_job_id = entry->array_job_id,
        .array_task_id = entry->array_task_id,
        .flags = span_flags(facts),
        .time_limit = facts->time,
        .memory = facts->memory,
        .nodes = facts->nodes,
        .cpus = facts->cpus,
        .gpus = facts->gpus,
        .cores = entry->size.cores,
        .total_memory = MAX(entry->size.total_memory, 0),
    };
    row.profile = profile_id(ledger, facts);
    row.name = text_id(ledger, facts->name);
    row.work_dir = text_id(ledger, facts->work_dir);
    row.gpu_list = gpu_list_id(ledger, &entry->size.gpus);
    return row;
}

void span_row_measure(struct ledger *ledger, const struct span_row *row, struct job_facts *facts,
                      struct job_size *size)
{
    facts->mig = row->flags & SPAN_MIG;
    facts->interactive = row->flags & SPAN_INTERACTIVE;
    facts->exclusive = row->flags & SPAN_EXCLUSIVE;
    facts->array = row->flags & SPAN_ARRAY;
    facts->time = row->time_limit;
    facts->memory = row->memory;
    facts->nodes = row->nodes;
    facts->cpus = row->cpus;
    facts->gpus = row->gpus;
    *size = (struct job_size){.nodes = row->nodes,
                              .cpus = row->cpus,
                              .cores = row->cores,
                              .memory = row->memory,
                              .total_memory = row->total_memory};
    if (row->total_memory == SIZE_NOT_KEPT &&
        __builtin_mul_overflow(MAX(row->memory, 0), row->nodes, &size->total_memory))
        size->total_memory = 0;
    read_gpu_list(ledger, row->gpu_list, &size->gpus);
}

void span_row_set_price(struct ledger *ledger, struct span_row *row, const struct keyed *price)
{
    g_autofree char *json = keyed_json(price);
    row->core_price = price->core;
    row->gpu_price = price->gpu;
    row->prices = text_id(ledger, json);
}

struct keyed span_row_price(struct ledger *ledger, const struct span_row *row)
{
    struct keyed price = {.core = row->core_price, .gpu = row->gpu_price};
    keyed_parse(ledger, or_empty(text_with_id(ledger, row->prices)), &price);
    return price;
}

void span_row_run(struct ledger *ledger, const char *sql, const struct span_row *row)
{
    db_run(ledger, sql, "iiiiiiddiiiiiiiiiiiiiiiii", row->job_id, row->start, row->since,
           row->until, row->counted, row->profile, row->core_price, row->gpu_price,
           row->array_job_id, row->array_task_id, row->flags, row->time_limit, row->memory,
           row->nodes, row->cpus, row->gpus, row->cores, row->name, row->work_dir, row->prices,
           row->kind, row->total_memory, row->gpu_list, row->correction, row->corrects);
}

void span_row_append(struct ledger *ledger, struct span_row *row)
{
    span_row_run(ledger, "INSERT INTO spans (" SPAN_COLUMNS ") VALUES (" SPAN_PARAMETERS ")", row);
    row->id = db_inserted_id(ledger);
}

struct span_row span_row_from(sqlite3_stmt *found)
{
    return (struct span_row){
        .job_id = sqlite3_column_int64(found, 0),
        .start = sqlite3_column_int64(found, 1),
        .since = sqlite3_column_int64(found, 2),
        .until = sqlite3_column_int64(found, 3),
        .counted = sqlite3_column_int64(found, 4),
        .profile = sqlite3_column_int64(found, 5),
        .core_price = sqlite3_column_double(found, 6),
        .gpu_price = sqlite3_column_double(found, 7),
        .array_job_id = sqlite3_column_int64(found, 8),
        .array_task_id = sqlite3_column_int64(found, 9),
        .flags = sqlite3_column_int64(found, 10),
        .time_limit = sqlite3_column_int64(found, 11),
        .memory = sqlite3_column_int64(found, 12),
        .nodes = sqlite3_column_int64(found, 13),
        .cpus = sqlite3_column_int64(found, 14),
        .gpus = sqlite3_column_int64(found, 15),
        .cores = sqlite3_column_int64(found, 16),
        .name = sqlite3_column_int64(found, 17),
        .work_dir = sqlite3_column_int64(found, 18),
        .prices = sqlite3_column_int64(found, 19),
        .kind = sqlite3_column_int64(found, 20),
        .total_memory = sqlite3_column_int64(found, 21),
        .gpu_list = sqlite3_column_int64(found, 22),
        .correction = sqlite3_column_int64(found, 23),
        .corrects = sqlite3_column_int64(found, 24),
    };
}

bool span_row_read(struct ledger *ledger, int64_t id, struct span_row *row)
{
    sqlite3_stmt *found =
        db_query(ledger, "SELECT " SPAN_COLUMNS " FROM spans WHERE id = ?", "i", id);
    if (!db_next(ledger, found)) {
        db_fail_damaged(ledger, "a part of a run is missing");
        return false;
    }
    *row = span_row_from(found);
    row->id = id;
    return true;
}
