/* Reads the plain values in a document: text, flags, numbers, times, sizes and choices. */
#include <math.h>
#include <string.h>

#include "lib/policy/document.h"
#include "lib/util/quantity.h"
#include "lib/util/suggest.h"

static bool has_control_character(const char *text)
{
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        if (g_unichar_iscntrl(g_utf8_get_char(at)))
            return true;
    return false;
}

static bool check_line(struct place place, const char *text, size_t limit)
{
    if (strlen(text) > limit) {
        place_error(place, "is longer than %zu bytes.", limit);
        return false;
    }
    if (!*text)
        place_error(place, "is empty.");
    else if (has_control_character(text))
        place_error(place, "must be one line, with no tab or other control character.");
    else
        return true;
    return false;
}

const char *place_text(struct place place, size_t limit)
{
    const char *text = json_string_value(place.value);
    if (!text && place.value)
        place_wrong(place, "text, in quotes");
    if (!text || !check_line(place, text, limit))
        return NULL;
    return text;
}

static bool check_ends(struct place place, const char *name)
{
    const char *last = g_utf8_prev_char(name + strlen(name));
    if (!g_unichar_isspace(g_utf8_get_char(name)) && !g_unichar_isspace(g_utf8_get_char(last)))
        return true;
    place_error(place, "\"%s\" has a space at one end. Remove it.", name);
    return false;
}

const char *place_name(struct place place, size_t limit)
{
    const char *name = place_text(place, limit);
    if (!name || !check_ends(place, name))
        return NULL;
    return name;
}

bool place_key_is_name(struct place entry, size_t limit)
{
    return check_line(entry, entry.key, limit) && check_ends(entry, entry.key);
}

GStrv place_texts(struct place place, size_t limit)
{
    if (!place.value)
        return NULL;
    GPtrArray *texts = g_ptr_array_new();
    for (struct place item = {0}; place_next_item(&place, &item);) {
        const char *text = place_text(item, limit);
        if (text)
            g_ptr_array_add(texts, g_strdup(text));
    }
    g_ptr_array_add(texts, NULL);
    return (GStrv)g_ptr_array_free(texts, FALSE);
}

bool place_flag(struct place place, bool fallback)
{
    if (json_is_boolean(place.value))
        return json_is_true(place.value);
    if (place.value)
        place_wrong(place, "true or false");
    return fallback;
}

static double read_number(struct place place, bool whole, double least, double most,
                          double fallback)
{
    if (!place.value)
        return fallback;
    double number = json_number_value(place.value);
    if (json_is_number(place.value) && number >= least && number <= most &&
        (!whole || number == floor(number)))
        return number;
    g_autofree char *wanted =
        g_strdup_printf("a %snumber from %.15g to %.15g%s", whole ? "whole " : "", least, most,
                        json_is_string(place.value) ? ", without quotes" : "");
    place_wrong(place, wanted);
    return fallback;
}

double place_number(struct place place, double least, double most, double fallback)
{
    return read_number(place, false, least, most, fallback);
}

int64_t place_whole(struct place place, int64_t least, int64_t most, int64_t fallback)
{
    double number = read_number(place, true, least, most, NAN);
    if (isnan(number))
        return fallback;
    return (int64_t)number;
}

/* sbatch reads a bare number as minutes or megabytes, and so it may go without quotes. */
static int64_t read_amount(struct place place, bool (*parse)(const char *, int64_t *),
                           const char *wanted, int64_t fallback)
{
    if (!place.value)
        return fallback;
    g_autofree char *text = NULL;
    if (json_is_integer(place.value))
        text = g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(place.value));
    else
        text = g_strdup(json_string_value(place.value));
    int64_t amount;
    if (text && parse(g_strstrip(text), &amount))
        return amount;
    place_wrong(place, wanted);
    return fallback;
}

int64_t place_time(struct place place, int64_t fallback)
{
    return read_amount(place, parse_time,
                       "a time as sbatch spells it, such as \"4:00:00\" or \"3-00:00:00\"",
                       fallback);
}

int64_t place_size(struct place place, int64_t fallback)
{
    return read_amount(place, parse_size,
                       "a whole size as sbatch spells it, such as \"500M\" or \"64G\"", fallback);
}

int place_choice(struct place place, const char *const *names, int fallback)
{
    const char *text = place_text(place, NAME_SIZE_MAX);
    if (!text)
        return fallback;
    for (int i = 0; names[i]; i++)
        if (!g_ascii_strcasecmp(names[i], text))
            return i;
    g_autofree char *known = g_strjoinv(", ", (GStrv)names);
    g_autofree char *advice = did_you_mean(text, names);
    place_error(place, "\"%s\" is not valid here.%s The choices are: %s.", text, advice, known);
    return fallback;
}
