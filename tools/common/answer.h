/* Reads and prints what is in a JSON answer or report. */
#ifndef TOOLS_COMMON_ANSWER_H
#define TOOLS_COMMON_ANSWER_H

#include "lib/policy/unit.h"
#include "lib/util/quantity.h"
#include "lib/util/text.h"

/* A member of an answer: NULL if it is missing or null. */
const char *text_at(const json_t *object, const char *key);

/* False if it is missing or null. */
bool flag_at(const json_t *object, const char *key);

/* INFINITY if it is missing or null. */
double number_at(const json_t *object, const char *key);

/* The figure that the object has under each unit's key, as number_at reads it. */
struct amounts amounts_from_json(const struct units *units, const json_t *object);

/* The built-in units, and those of the answer's `labels`. They borrow from the answer. */
struct units units_from_answer(const json_t *answer);

/* An instant, as people read it: 2027-01-31 22:00, in the policy's time zone. */
struct shown show_minute(const char *instant);

/* 1:02:03, or 2-01:02:03 */
struct shown show_seconds(double seconds);

/* Prints a line that holds users' text, with control characters made harmless. */
void print_line(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
