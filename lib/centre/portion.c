/* The arithmetic of one cluster's slice of one figure. */
#include "lib/centre/portion.h"

#include <math.h>

/* Below the gate's own tolerance, so a job for which hours are reserved does start. */
#define ROUNDING_HOURS 5e-8

/* The clusters' spares come to this part of what is left. The rest is free, so that most waiting
 * jobs need only their own cluster's next round. */
#define SPARE_PART 0.5

/* A spare that is within this factor of its aim is left alone. */
#define SPARE_SLACK 2

void others_add(struct others *others, double held, double drawn, double wanted, bool takes)
{
    others->held += fmax(held, drawn);
    others->drawn += drawn;
    others->wanted += wanted;
    others->lacking += fmax(0, wanted - fmax(0, held - drawn));
    others->takers += takes;
}

static int64_t times_into(double room, double hours, int64_t most)
{
    return (int64_t)fmin(floor(fmax(0, room + ROUNDING_HOURS) / hours), (double)most);
}

int64_t portion_could_pay(const struct portion *portion, double hours, int64_t most)
{
    return times_into(portion->granted - portion->others.drawn - portion->drawn, hours, most);
}

static double free_hours(const struct portion *portion)
{
    return portion->granted - portion->others.held - portion->drawn - portion->reserved;
}

int64_t portion_can_reserve(const struct portion *portion, double hours, int64_t most)
{
    return times_into(free_hours(portion), hours, most);
}

/* Half of all spares is shared out evenly, and half by what each cluster has drawn and wants. */
static double spare_aim(const struct portion *portion)
{
    const struct others *others = &portion->others;
    double own = portion->drawn + portion->wanted;
    double all = own + others->drawn + others->wanted;
    double even = 1.0 / (others->takers + 1);
    double by_demand = even;
    if (all > 0)
        by_demand = own / all;
    return fmax(0, portion->granted - all) * SPARE_PART * (even + by_demand) / 2;
}

double portion_next_size(const struct portion *portion)
{
    if (isinf(portion->granted) || !portion->takes)
        return 0;
    double ceiling = fmax(0, portion->granted - portion->others.held);
    double bound = portion->drawn + portion->reserved;
    double most = fmax(0, free_hours(portion) - portion->others.lacking);
    if (portion->queued <= most + ROUNDING_HOURS) {
        bound += portion->queued;
        most = fmax(0, most - portion->queued);
    }
    double aim = spare_aim(portion);
    double spare = portion->size - bound;
    if (spare >= aim / SPARE_SLACK && spare <= fmin(aim * SPARE_SLACK, most))
        return fmin(portion->size, ceiling);
    return fmin(bound + fmin(aim, most), ceiling);
}

bool portion_is_missed(const struct portion *portion, double hours)
{
    double left = portion->granted - portion->others.drawn - portion->drawn;
    return hours > 0 && (portion->others.lacking > 0 || hours > left * SPARE_PART / 2);
}
