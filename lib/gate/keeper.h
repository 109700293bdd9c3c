/* When a keeper will have room. Private to the order. */
#ifndef LIB_GATE_KEEPER_H
#define LIB_GATE_KEEPER_H

#include "lib/gate/lines.h"

/* The first moment from now on at which it will have its hours, and room under all its caps, going
 * by time limits; or UNLIMITED. */
time_t keeper_room_at(const struct context *context, const struct waiter *keeper);

#endif
