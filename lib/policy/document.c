/* Reading a JSON file that a person wrote, and saying where its mistakes are. */
#include "lib/policy/document.h"

#include <math.h>
#include <string.h>

#include "lib/util/quantity.h"
#include "lib/util/suggest.h"

#define QUOTED_MAX 60
#define BOM "\xEF\xBB\xBF"

G_GNUC_PRINTF(2, 3) static void report(struct document *document, const char *format, ...)
{
    if (++document->mistakes > MISTAKES_SHOWN) {
        if (document->mistakes == MISTAKES_SHOWN + 1)
            add_line(document->errors, "%s: there are more mistakes.", document->file);
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    add_line(document->errors, "%s%s", document->file, text);
}

static const char *syntax_advice(const json_error_t *error)
{
    if (json_error_code(error) == json_error_duplicate_key)
        return " Keep one of the two.";
    if (json_error_code(error) == json_error_invalid_utf8)
        return " Save the file as UTF-8.";
    if (json_error_code(error) == json_error_null_character ||
        json_error_code(error) == json_error_null_byte_in_key)
        return " Remove the \\u0000: no text can hold one.";
    if (strstr(error->text, "near '/'") || strstr(error->text, "near '#'"))
        return " JSON has no comments: use a \"comment\" key.";
    if (strstr(error->text, "'}' expected near '}'") || strstr(error->text, "token near ']'"))
        return " Remove the comma before it.";
    if (strstr(error->text, "expected near '\"") || strstr(error->text, "expected near '{'"))
        return " Is a comma or a colon missing before it?";
    if (strstr(error->text, "near '''") || strstr(error->text, "near '\xE2\x80"))
        return " Use plain double quotes.";
    if (strstr(error->text, "end of file"))
        return " Is the file complete?";
    return "";
}

json_t *document_parse(struct document *document, const char *text, size_t length)
{
    if (length > DOCUMENT_SIZE_MAX) {
        report(document, ": the file is larger than %d MB.", DOCUMENT_SIZE_MAX >> 20);
        return NULL;
    }
    if (length >= strlen(BOM) && !memcmp(text, BOM, strlen(BOM))) {
        text += strlen(BOM);
        length -= strlen(BOM);
    }
    if (memchr(text, '\0', length)) {
        report(document, ": the file holds NUL bytes, as UTF-16 does. Save it as UTF-8.");
        return NULL;
    }
    json_error_t error;
    json_t *root = json_loadb(text, length, JSON_REJECT_DUPLICATES, &error);
    if (root)
        return root;
    report(document, ":%d:%d: %s.%s", error.line, error.column, error.text, syntax_advice(&error));
    return json_error_code(&error) == json_error_duplicate_key ? json_loadb(text, length, 0, NULL)
                                                               : NULL;
}

void place_error(struct place place, const char *format, ...)
{
    g_autoptr(GString) path = g_string_new(NULL);
    for (const struct place *at = &place; at->parent; at = at->parent) {
        g_autofree char *step =
            at->key ? g_strdup_printf("%s%.*s", at->parent->parent ? "." : "", QUOTED_MAX, at->key)
                    : g_strdup_printf("[%zu]", at->index);
        g_string_prepend(path, step);
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    report(place.document, ": %s%s%s", path->str, path->len ? ": " : "", text);
}

void place_wrong(struct place place, const char *wanted)
{
    char found[QUOTED_MAX + 1] = "";
    if (json_is_object(place.value))
        g_strlcpy(found, "an object", sizeof found);
    else if (json_is_array(place.value))
        g_strlcpy(found, json_array_size(place.value) ? "a list" : "an empty list", sizeof found);
    else if (json_is_string(place.value))
        g_snprintf(found, sizeof found, "\"%.*s\"", QUOTED_MAX - 2, json_string_value(place.value));
    else
        json_dumpb(place.value, found, QUOTED_MAX, JSON_ENCODE_ANY | JSON_REAL_PRECISION(12));
    place_error(place, "must be %s, not %s.", wanted, found);
}

struct place place_member(const struct place *object, const char *key)
{
    return (struct place){object->document, json_object_get(object->value, key), object, key, 0};
}

struct place place_required(const struct place *object, const char *key)
{
    struct place member = place_member(object, key);
    if (!member.value)
        place_error(*object, "needs the key \"%s\".", key);
    return member;
}

static void check_comment(struct place comment)
{
    for (struct place line = {0}; place_next_item(&comment, &line);)
        if (!json_is_string(line.value))
            place_wrong(line, "text, as \"comment\" is always a remark");
}

bool place_object(struct place place, const char *const *keys)
{
    if (!json_is_object(place.value)) {
        if (place.value)
            place_wrong(place, "an object, in { }");
        return false;
    }
    check_comment(place_member(&place, "comment"));
    for (struct place entry = {0}; keys && place_next_entry(&place, &entry);) {
        if (g_strv_contains(keys, entry.key))
            continue;
        g_autoptr(GString) known = g_string_new(NULL);
        for (const char *const *key = keys; *key; key++)
            if (strcmp(*key, "comment") != 0)
                g_string_append_printf(known, "%s%s", known->len ? ", " : "", *key);
        const char *similar = similar_name(entry.key, keys);
        g_autofree char *advice = did_you_mean(entry.key, NAMES(similar ? similar : "comment"));
        place_error(entry, "unknown key.%s The keys here are: %s.", advice, known->str);
    }
    return true;
}

bool place_list(struct place place, size_t limit)
{
    if (!json_is_array(place.value)) {
        if (place.value)
            place_wrong(place, "a list, in [ ]");
        return false;
    }
    if (json_array_size(place.value) <= limit)
        return true;
    place_error(place, "has %zu entries, and the limit is %zu.", json_array_size(place.value),
                limit);
    return false;
}

bool place_next_entry(const struct place *object, struct place *entry)
{
    void *at = entry->key
                   ? json_object_iter_next(object->value, json_object_key_to_iter(entry->key))
                   : json_object_iter(object->value);
    if (at && !strcmp(json_object_iter_key(at), "comment"))
        at = json_object_iter_next(object->value, at);
    if (!at)
        return false;
    *entry = place_member(object, json_object_iter_key(at));
    return true;
}

bool place_next_item(const struct place *list, struct place *item)
{
    if (!json_is_array(list->value)) {
        bool first = !item->value;
        *item = *list;
        return first && list->value;
    }
    size_t index = item->value ? item->index + 1 : 0;
    *item = (struct place){list->document, json_array_get(list->value, index), list, NULL, index};
    return item->value != NULL;
}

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
    return text && check_line(place, text, limit) ? text : NULL;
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
    return name && check_ends(place, name) ? name : NULL;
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
    return isnan(number) ? fallback : (int64_t)number;
}

/* sbatch reads a bare number as minutes or megabytes, and so it may go without quotes. */
static int64_t read_amount(struct place place, bool (*parse)(const char *, int64_t *),
                           const char *wanted, int64_t fallback)
{
    if (!place.value)
        return fallback;
    g_autofree char *text =
        json_is_integer(place.value)
            ? g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(place.value))
            : g_strdup(json_string_value(place.value));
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
