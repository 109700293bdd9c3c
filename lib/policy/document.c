/* Reading a JSON file that a person wrote, and saying where its mistakes are. */
#include "lib/policy/document.h"

#include <string.h>

#include "lib/util/suggest.h"

#define QUOTED_MAX 60
#define WARNINGS_SHOWN 20

/* Counts a mistake, and returns whether it is to be shown. */
static bool count_mistake(struct document *document, const char *file)
{
    if (++document->mistakes == MISTAKES_SHOWN + 1)
        add_line(document->errors, "%s: there are more mistakes.", file);
    return document->mistakes <= MISTAKES_SHOWN;
}

G_GNUC_PRINTF(3, 0)
static void add_at_origin(GPtrArray *lines, const struct origin *origin, const char *format,
                          va_list arguments)
{
    g_autoptr(GString) line = g_string_new(origin->file);
    if (origin->line)
        g_string_append_printf(line, ":%u", origin->line);
    if (origin->line && origin->column)
        g_string_append_printf(line, ":%u", origin->column);
    if (origin->heading && *origin->heading)
        g_string_append_printf(line, ": %.*s", QUOTED_MAX, origin->heading);
    g_string_append(line, ": ");
    g_string_append_vprintf(line, format, arguments);
    add_line(lines, "%s", line->str);
}

void origin_error(struct document *document, const struct origin *origin, const char *format, ...)
{
    if (!count_mistake(document, origin->file))
        return;
    va_list arguments;
    va_start(arguments, format);
    add_at_origin(document->errors, origin, format, arguments);
    va_end(arguments);
}

void origin_warn(GPtrArray *warnings, const struct origin *origin, const char *format, ...)
{
    if (warnings->len == WARNINGS_SHOWN)
        add_line(warnings, "%s: there are more warnings.", origin->file);
    if (warnings->len > WARNINGS_SHOWN)
        return;
    va_list arguments;
    va_start(arguments, format);
    add_at_origin(warnings, origin, format, arguments);
    va_end(arguments);
}

G_GNUC_PRINTF(2, 3) static void report(struct document *document, const char *format, ...)
{
    if (!count_mistake(document, document->file))
        return;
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
    if (length >= strlen(UTF8_BOM) && !memcmp(text, UTF8_BOM, strlen(UTF8_BOM))) {
        text += strlen(UTF8_BOM);
        length -= strlen(UTF8_BOM);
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
    /* A repeated key does not keep the rest from being read, and checked for other mistakes. */
    if (json_error_code(&error) == json_error_duplicate_key)
        return json_loadb(text, length, 0, NULL);
    return NULL;
}

/* The last step of the way to a place, as in ".name" or "[2]". */
static char *path_step(const struct place *place)
{
    if (!place->key)
        return g_strdup_printf("[%zu]", place->index);
    if (!place->parent->parent)
        return g_strndup(place->key, QUOTED_MAX);
    return g_strdup_printf(".%.*s", QUOTED_MAX, place->key);
}

/* The cell that gave the value, or the nearest one around it; NULL if it is from the file. */
static const struct origin *place_origin(const struct place *place)
{
    GHashTable *origins = place->document->origins;
    const struct origin *origin = NULL;
    for (; origins && place && !origin; place = place->parent)
        origin = g_hash_table_lookup(origins, place->value);
    return origin;
}

void place_error(struct place place, const char *format, ...)
{
    g_autoptr(GString) path = g_string_new(NULL);
    for (const struct place *at = &place; at->parent; at = at->parent) {
        g_autofree char *step = path_step(at);
        g_string_prepend(path, step);
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (path->len)
        g_string_append(path, ": ");
    const struct origin *origin = place_origin(&place);
    if (origin)
        origin_error(place.document, origin, "%s", text);
    else
        report(place.document, ": %s%s", path->str, text);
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
                append_separated(known, ", ", *key);
        const char *similar = similar_name(entry.key, keys);
        if (!similar)
            similar = "comment";
        g_autofree char *advice = did_you_mean(entry.key, NAMES(similar));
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
    void *at;
    if (entry->key)
        at = json_object_iter_next(object->value, json_object_key_to_iter(entry->key));
    else
        at = json_object_iter(object->value);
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
    size_t index = 0;
    if (item->value)
        index = item->index + 1;
    *item = (struct place){list->document, json_array_get(list->value, index), list, NULL, index};
    return item->value != NULL;
}
