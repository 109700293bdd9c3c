/* Times, sizes and amounts of hours, read and written as people and sbatch spell them. */
#ifndef LIB_UTIL_QUANTITY_H
#define LIB_UTIL_QUANTITY_H

#include <stdbool.h>
#include <stdint.h>

#define UNSET INT64_C(-1)
#define UNLIMITED INT64_MAX

/* -1, 0 or 1, as a function for sorting returns it. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Returned by value, so that a call can stand in a format's arguments: show_time(90).text */
struct shown {
    char text[40];
};

/* Reads minutes, m:s, h:m:s, d-h, d-h:m or d-h:m:s, rounding seconds up as Slurm does.
 * Zero, "UNLIMITED" and "INFINITE" give UNLIMITED. */
bool parse_time(const char *text, int64_t *minutes);

/* Reads a whole number of megabytes, or one ending in K, M, G or T (and B), in any letter case. */
bool parse_size(const char *text, int64_t *megabytes);

struct shown show_time(int64_t minutes);   /* 4:00:00, 3-00:00:00, UNLIMITED */
struct shown show_size(int64_t megabytes); /* 500M, 64G, 1T: exact, and valid for --mem */
struct shown show_hours(double hours);     /* 10,000.0, whatever the locale */
struct shown show_number(double number);   /* 8, 0.25 */

#endif
