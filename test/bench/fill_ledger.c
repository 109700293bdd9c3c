/* Makes a ledger of generated runs, for the benchmarks, and times a controller's start on it. The
 * runs are the same for the same arguments; they end at an even rate over the days up to now. */
#include <math.h>
#include <stdio.h>

#include "lib/ledger/ledger.h"
#include "tools/common/command.h"

#define BATCH_SIZE 50000
#define PERIODS_AT_START 14

static const struct command command = {
    .name = "fill_ledger",
    .arguments = "FILE",
    .least = 1,
    .most = 1,
    .summary = "Adds generated runs to a ledger, of users user0, user1... in accounts account0, "
               "account1...\nThen prints how long the reads of a controller's start take.",
    .example = "fill_ledger --runs 10000000 sitepolicy.db",
    .failure = "the ledger could not be written or read",
};

static int runs = 1000000, users = 2000, accounts = 400, days = 365;

static const GOptionEntry options[] = {
    {"runs", 0, 0, G_OPTION_ARG_INT, &runs, "How many to add (1000000); 0 only times it", "N"},
    {"users", 0, 0, G_OPTION_ARG_INT, &users, "Among this many users (2000)", "N"},
    {"accounts", 0, 0, G_OPTION_ARG_INT, &accounts, "In this many accounts (400)", "N"},
    {"days", 0, 0, G_OPTION_ARG_INT, &days, "Over this many days (365)", "N"},
    {0},
};

static const char *numbered(GStringChunk *texts, const char *stem, int number)
{
    g_autofree char *text = g_strdup_printf("%s%d", stem, number);
    return g_string_chunk_insert_const(texts, text);
}

/* Lengths are spread evenly over the orders of magnitude from a second to three days. */
static struct ledger_entry *generate(GRand *random, GStringChunk *texts, int index, time_t now)
{
    static const char *const groups[] = {"users", "research", NULL};
    int user = (int)(users * pow(g_rand_double(random), 2));
    int64_t cores = INT64_C(1) << g_rand_int_range(random, 0, 6);
    int64_t gpus = g_rand_int_range(random, 0, 5) ? 0 : g_rand_int_range(random, 1, 5);
    int64_t seconds = (int64_t)pow(3 * 86400, g_rand_double(random));
    time_t end = now - (time_t)((double)days * 86400 * (runs - index) / runs);
    struct ledger_entry *entry = g_new(struct ledger_entry, 1);
    *entry = (struct ledger_entry){
        .job_id = 30000000 + (uint32_t)index, /* clear of a fresh cluster's own */
        .start = end - seconds,
        .facts = {.user = numbered(texts, "user", user),
                  .groups = groups,
                  .account = numbered(texts, "account", user % accounts),
                  .partition = gpus ? "gpu" : "cpu",
                  .qos = "normal",
                  .name = numbered(texts, "job", g_rand_int_range(random, 0, 5000)),
                  .work_dir = numbered(texts, "/home/user", user),
                  .time = seconds / 60 + 60,
                  .memory = cores * 4096,
                  .nodes = 1,
                  .cpus = cores,
                  .gpus = gpus},
        .size = {.nodes = 1, .cpus = cores, .cores = cores, .total_memory = cores * 4096},
        .price = {.per_hour = {{(double)cores, (double)gpus}}},
        .seconds = seconds,
        .until = end,
        .ended = true,
        .state = END_COMPLETED,
    };
    if (gpus)
        gpu_list_add(&entry->size.gpus, NULL, gpus);
    return entry;
}

static bool fill(const char *path, time_t now, GError **error)
{
    struct ledger *ledger = ledger_open(path, true, error);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    g_autoptr(GPtrArray) batch = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < runs && !*error; i++) {
        g_ptr_array_add(batch, generate(random, texts, i, now));
        if (batch->len == BATCH_SIZE || i + 1 == runs) {
            ledger_write(ledger, batch, NULL, error);
            g_ptr_array_set_size(batch, 0);
        }
    }
    ledger_close(ledger);
    return !*error;
}

static void print_since(const char *label, int64_t began)
{
    printf("%s\t%.1f ms\n", label, (double)(g_get_monotonic_time() - began) / 1000);
}

static void count_run(G_GNUC_UNUSED const struct ledger_run *run, void *count)
{
    ++*(int *)count;
}

/* As for one monthly allocation of all jobs. */
static bool time_start(const char *label, const char *path, time_t now, GError **error)
{
    static const struct selector all = {.key = ""};
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    int64_t began = g_get_monotonic_time();
    struct ledger *ledger = ledger_open(path, false, error);
    for (int i = 0; i < PERIODS_AT_START && !*error; i++) {
        struct period period = period_at(zone, PERIOD_MONTH, now);
        g_autoptr(GPtrArray) totals = ledger_totals(ledger, &all, period, error);
        now = period.end;
    }
    print_since(label, began);
    began = g_get_monotonic_time();
    int count = 0;
    if (!*error && ledger_recent(ledger, "user0", 50, count_run, &count, error))
        print_since("the busiest user's last 50 runs", began);
    ledger_close(ledger);
    return !*error;
}

int main(int argc, char **argv)
{
    command_start(command.name);
    const char *path = command_parse(&command, options, argc, argv)[0];
    if (runs < 0 || users < 1 || accounts < 1 || days < 1)
        return fail_usage("each number must be positive.");
    time_t now = time(NULL);
    g_autoptr(GError) error = NULL;
    if (!fill(path, now, &error) || !time_start("first start", path, now, &error) ||
        !time_start("next start", path, now, &error))
        return fail("%s", error->message);
    return EXIT_SUCCESS;
}
