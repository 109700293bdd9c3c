/* Fuzzes the formula of a site's unit. */
#include "test/fuzz/fuzz.h"

#include <string.h>

#include "lib/policy/formula.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_autofree char *mistake = NULL;
    struct formula *formula = formula_parse(text, &mistake);
    if (!formula) {
        EXPECT(g_utf8_validate(mistake, -1, NULL));
        EXPECT(g_str_has_prefix(mistake, "column ") || strlen(text) > FORMULA_LENGTH_MAX);
        return 0;
    }
    double totals[JOB_TOTALS] = {0};
    double cost = 0;
    for (int step = 0; step < 8 * JOB_TOTALS; step++) {
        double larger = formula_value(formula, totals);
        EXPECT(larger >= cost && larger <= FORMULA_VALUE_MAX);
        cost = larger;
        totals[step % JOB_TOTALS] = totals[step % JOB_TOTALS] * 9 + 0.5;
    }
    formula_destroy(formula);
    return 0;
}
