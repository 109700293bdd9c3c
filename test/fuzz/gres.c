/* Fuzzes the strings that reach the controller unchecked: GRES and --array. */
#include "test/fuzz/fuzz.h"

#include <string.h>

#include "lib/job/array.h"
#include "lib/job/gres.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    int64_t figure = 1, tasks;
    if (!gres_read_figure(text, &figure))
        EXPECT(figure >= 0);
    if (array_count_tasks(text, &tasks))
        EXPECT(tasks > 0);

    struct gpu_list gpus = {0}, again = {0};
    if (gres_read(text, &gpus))
        return 0;
    EXPECT(gpu_list_total(&gpus) >= 0 && gpu_list_total(&gpus) <= GPU_TYPES_MAX * GRES_COUNT_MAX);
    g_autofree char *written = gres_write(text, &gpus, "gres/gpu:");
    if (!written || strlen(written) <= GRES_TEXT_MAX)
        EXPECT(!gres_read(written, &again) && gpu_list_equal(&gpus, &again));
    return 0;
}
