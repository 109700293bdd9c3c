/* Fuzzes the reader of sacct's output. */
#include "test/fuzz/fuzz.h"

#include "tools/formats/sacct.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *file = fmemopen((void *)data, size, "r");
    if (!file)
        return 0;
    struct offline_judge judge = fuzz_trial();
    g_autoptr(GError) error = NULL;
    struct sacct_reader *reader =
        sacct_reader_create(file, "jobs.txt", judge.context.policy->zone, &error);
    EXPECT(!reader != !error);
    for (const struct sacct_row *row; reader && (row = sacct_next(reader, &error));) {
        EXPECT(!error && row->id && row->line > 0);
        EXPECT(row->seconds >= UNSET && row->start >= 0 && row->time_limit >= UNSET);
        EXPECT(row->allocated.cpus >= UNSET && gpu_list_total(&row->allocated.gpus) >= 0);
    }
    g_clear_pointer(&reader, sacct_reader_destroy);
    offline_judge_end(&judge);
    fclose(file);
    return 0;
}
