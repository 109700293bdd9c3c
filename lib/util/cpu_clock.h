/* The calling thread's CPU time. */
#ifndef LIB_UTIL_CPU_CLOCK_H
#define LIB_UTIL_CPU_CLOCK_H

#include <stdint.h>

#define CPU_CLOCK_SLACK_US 200

/* In microseconds. It may be ahead by up to CPU_CLOCK_SLACK_US, and so may step back that far. */
int64_t cpu_clock(void);

#endif
