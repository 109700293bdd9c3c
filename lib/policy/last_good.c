/* Keeps the last good policy, and whatever else the controller saves as JSON. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "lib/policy/sources.h"

/* Closes `file`. On failure, errno has the cause. */
static bool write_and_close(int file, const json_t *value)
{
    FILE *out = fdopen(file, "w");
    if (!out) {
        close(file);
        return false;
    }
    errno = EILSEQ; /* jansson sets none for a text that is not UTF-8 */
    bool written =
        json_dumpf(value, out, JSON_INDENT(1)) == 0 && fflush(out) == 0 && fsync(file) == 0;
    int cause = errno;
    if (fclose(out) != 0)
        return false;
    errno = cause;
    return written;
}

bool state_file_write(const char *path, const json_t *value, GPtrArray *errors)
{
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    int file = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0600);
    if (file >= 0 && write_and_close(file, value) && rename(draft, path) == 0)
        return true;
    add_line(errors, "%s: cannot write it: %s.", path, g_strerror(errno));
    if (file >= 0)
        unlink(draft);
    return false;
}

json_t *state_file_read(const char *path, GPtrArray *errors)
{
    json_error_t error;
    json_t *value = json_load_file(path, 0, &error);
    if (!value)
        add_line(errors, "%s: cannot read it: %s.", path, error.text);
    return value;
}

/* A Lua file need not be UTF-8, as a JSON string must. */
static json_t *source_to_json(const struct source *source)
{
    g_autofree char *encoded = g_base64_encode((const guchar *)source->text, source->length);
    return json_pack("{s:o, s:o, s:s}", "path", json_text(source->path), "name",
                     json_text(source->name), "base64", encoded);
}

static bool source_from_json(json_t *saved, struct source *source)
{
    const char *path;
    const char *encoded;
    if (json_unpack(saved, "{s:s, s:s}", "path", &path, "base64", &encoded) != 0)
        return false;
    source->path = g_strdup(path);
    source->name = g_strdup(json_string_value(json_object_get(saved, "name")));
    guchar *bytes = g_base64_decode(encoded, &source->length);
    source->text = g_realloc(bytes, source->length + 1);
    source->text[source->length] = '\0';
    return true;
}

static json_t *list_to_json(const GPtrArray *files)
{
    json_t *list = json_array();
    for (guint i = 0; i < files->len; i++)
        json_array_append_new(list, source_to_json(files->pdata[i]));
    return list;
}

static bool list_from_json(const json_t *list, GPtrArray *files)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        struct source *source = g_new0(struct source, 1);
        g_ptr_array_add(files, source);
        if (!source_from_json(json_array_get(list, i), source) || !source->name)
            return false;
    }
    return true;
}

bool sources_save(const struct sources *sources, const char *path, GPtrArray *errors)
{
    g_autoptr(json_t) saved =
        json_pack("{s:o, s:o, s:o}", "policy", source_to_json(&sources->policy), "lua",
                  list_to_json(sources->lua), "tables", list_to_json(sources->tables));
    return state_file_write(path, saved, errors);
}

struct sources *sources_restore(const char *path, GPtrArray *errors)
{
    g_autoptr(json_t) saved = state_file_read(path, errors);
    if (!saved)
        return NULL;
    struct sources *sources = sources_create();
    /* What an earlier release saved has no "tables". */
    const json_t *lua = json_object_get(saved, "lua");
    if (json_is_array(lua) &&
        source_from_json(json_object_get(saved, "policy"), &sources->policy) &&
        list_from_json(lua, sources->lua) &&
        list_from_json(json_object_get(saved, "tables"), sources->tables))
        return sources;
    add_line(errors, "%s: it is not a saved policy.", path);
    sources_destroy(sources);
    return NULL;
}
