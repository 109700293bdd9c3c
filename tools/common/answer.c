/* Reads and prints what is in a JSON answer or report. */
#include "tools/common/answer.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "lib/util/text.h"

const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

bool flag_at(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

double number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (!json_is_number(value))
        return INFINITY;
    return json_number_value(value);
}

struct amounts amounts_from_json(const struct units *units, const json_t *object)
{
    struct amounts amounts = {0};
    for (int unit = 0; unit < units->count; unit++)
        amounts.of[unit] = number_at(object, units->of[unit].key);
    return amounts;
}

struct units units_from_answer(const json_t *answer)
{
    struct units units = built_in_units;
    const char *key;
    const json_t *value;
    json_object_foreach(json_object_get(answer, "labels"), key, value)
    {
        const char *label = json_string_value(value);
        if (label && units.count < UNITS_MAX)
            units.of[units.count++] =
                (struct unit){.key = key, .label = label, .heading = label, .resource = key};
    }
    return units;
}

struct shown show_minute(const char *instant)
{
    struct shown shown;
    g_strlcpy(shown.text, or_empty(instant), sizeof "2027-01-31T22:00");
    g_strdelimit(shown.text, "T", ' ');
    return shown;
}

struct shown show_seconds(double seconds)
{
    int64_t whole = (int64_t)fmin(seconds, UINT32_MAX);
    struct shown shown = show_time(whole / 60);
    g_snprintf(shown.text + strlen(shown.text) - 2, 3, "%02d", (int)(whole % 60));
    return shown;
}

void print_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = printable(raw);
    puts(g_strchomp(line));
}
