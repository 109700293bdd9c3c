/* The arithmetic of one cluster's slice of one figure. All amounts are in hours.
 *
 * A slice has three parts. The *draw* is what the cluster has used and committed. The *reserve* is
 * for its waiting jobs that the free hours can pay for. The *spare* lets new jobs start without a
 * sync, and keeps a job that waits for nodes from losing its hours. It is given up as soon as
 * another cluster lacks hours. A cluster reserves nothing for a job
 * that it cannot pay for in full, so no two clusters wait for each other's halves. */
#ifndef LIB_CENTRE_PORTION_H
#define LIB_CENTRE_PORTION_H

#include <stdbool.h>
#include <stdint.h>

/* Sums over the other clusters. */
struct others {
    double held; /* the most that they may spend, as the centre has it */
    double drawn, wanted;
    double lacking; /* what they want, and do not hold */
    int takers;     /* how many of them keep a spare */
};

struct portion {
    double granted; /* the centre's figure, with grants; or INFINITY */
    double size;    /* of the slice, as it is now */
    double drawn;
    double wanted, reserved; /* for the jobs that wait for hours */
    double queued;           /* the need of the largest job that waits for something else */
    bool takes;              /* this cluster keeps a spare */
    struct others others;
};

/* Adds one cluster to the sums. */
void others_add(struct others *others, double held, double drawn, double wanted, bool takes);

/* How many more jobs that need so many hours the centre could pay for, if no cluster held idle
 * hours; and how many of them from the hours that are free now. Neither is above `most`. */
int64_t portion_could_pay(const struct portion *portion, double hours, int64_t most);
int64_t portion_can_reserve(const struct portion *portion, double hours, int64_t most);

/* The slice's next size. With what the others hold, it is within the figure, unless it is 0. */
double portion_next_size(const struct portion *portion);

/* Whether so many hours that it gives back are better freed now than in its next round. */
bool portion_is_missed(const struct portion *portion, double hours);

#endif
