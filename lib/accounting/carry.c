/* Carry-over and borrowing. */
#include "lib/accounting/carry.h"

#include <math.h>

size_t carry_size(const struct allocation *allocation)
{
    return offsetof(struct carry, given) + (size_t)allocation->carry_over * sizeof(struct amounts);
}

double carry_borrowable(const struct allocation *allocation, double figure)
{
    if (isinf(figure))
        return 0;
    return allocation->borrow * figure;
}

void carry_close(struct carry *carry, const struct allocation *allocation,
                 const struct amounts *figures, const struct account_totals *totals)
{
    for (int unit = 0; unit < allocation->units->count; unit++) {
        double figure = figures->of[unit];
        double given = figure + totals->adjusted.of[unit];
        double left =
            given + carry->carried.of[unit] - totals->used.of[unit] - totals->committed.of[unit];
        /* A period with no limit leaves neither hours nor debts. */
        if (isinf(figure))
            given = left = 0;
        double newer = fmax(given, 0);
        double most = 0;
        for (int i = 0; i < allocation->carry_over; i++) {
            double older = carry->given[i].of[unit];
            carry->given[i].of[unit] = newer;
            most += newer;
            newer = older;
        }
        carry->carried.of[unit] = CLAMP(left, -carry_borrowable(allocation, figure), most);
    }
}
