/* Reads a site's files, and keeps the last good ones. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/policy/document.h"
#include "lib/policy/sources.h"

#define LUA_FILES_MAX 256
#define LUA_SIZE_MAX (4 << 20) /* of all files together */
#define ENTRIES_MAX 4096
#define DEPTH_MAX 8

G_GNUC_PRINTF(3, 4) static bool fail(GPtrArray *errors, const char *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    add_line(errors, "%s: %s.", path, text);
    return false;
}

void source_clear(struct source *source)
{
    g_free(source->path);
    g_free(source->name);
    g_free(source->text);
}

static void source_destroy(void *source)
{
    source_clear(source);
    g_free(source);
}

static bool read_open_file(int file, const char *path, GString *text, GPtrArray *errors)
{
    struct stat status;
    if (fstat(file, &status) == 0 && !S_ISREG(status.st_mode))
        return fail(errors, path, "it is not a regular file");
    char block[16384];
    for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(file, block, sizeof block)));) {
        if (got < 0)
            return fail(errors, path, "cannot read it: %s", g_strerror(errno));
        if (g_string_append_len(text, block, got)->len > DOCUMENT_SIZE_MAX)
            return fail(errors, path, "the file is larger than %d MB", DOCUMENT_SIZE_MAX >> 20);
    }
    return true;
}

bool source_read(const char *path, struct source *source, GPtrArray *errors)
{
    /* Without O_NONBLOCK, opening a named pipe would wait for ever. */
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return fail(errors, path, "cannot read it: %s", g_strerror(errno));
    g_autoptr(GString) text = g_string_new(NULL);
    bool whole = read_open_file(file, path, text, errors);
    close(file);
    if (!whole)
        return false;
    if (g_str_has_prefix(text->str, UTF8_BOM))
        g_string_erase(text, 0, strlen(UTF8_BOM));
    source->path = g_strdup(path);
    source->length = text->len;
    source->text = g_string_free(g_steal_pointer(&text), FALSE);
    return true;
}

struct folder_walk {
    const char *top;
    GPtrArray *files, *errors;
    size_t entries, size;
};

static bool is_lua_name(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return suffix && !g_ascii_strcasecmp(suffix, ".lua");
}

static bool read_lua_file(struct folder_walk *walk, const char *path)
{
    if (walk->files->len == LUA_FILES_MAX)
        return fail(walk->errors, walk->top, "it holds more than %d Lua files", LUA_FILES_MAX);
    struct source *source = g_new0(struct source, 1);
    g_ptr_array_add(walk->files, source);
    source->name = g_strdup(path + strlen(walk->top) + 1);
    if (!source_read(path, source, walk->errors))
        return false;
    walk->size += source->length;
    if (walk->size > LUA_SIZE_MAX)
        return fail(walk->errors, walk->top, "its Lua files are larger than %d MB in all",
                    LUA_SIZE_MAX >> 20);
    return true;
}

static bool read_folder(struct folder_walk *walk, const char *folder, int depth)
{
    if (depth > DEPTH_MAX)
        return fail(walk->errors, folder, "folders may be nested %d deep at most", DEPTH_MAX);
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, &error);
    if (!listing && g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
        return true;
    if (!listing)
        return fail(walk->errors, folder, "%s", error->message);
    for (const char *name; (name = g_dir_read_name(listing));) {
        if (++walk->entries > ENTRIES_MAX)
            return fail(walk->errors, walk->top, "it holds more than %d files", ENTRIES_MAX);
        if (strchr(".#", *name) || g_str_has_suffix(name, "~"))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (!read_folder(walk, path, depth + 1))
                return false;
        } else if (is_lua_name(name) && !read_lua_file(walk, path)) {
            return false;
        }
    }
    return true;
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(struct source *const *)a)->name, (*(struct source *const *)b)->name);
}

static struct sources *sources_create(void)
{
    struct sources *sources = g_new0(struct sources, 1);
    sources->lua = g_ptr_array_new_with_free_func(source_destroy);
    return sources;
}

struct sources *sources_read(const char *policy_path, GPtrArray *errors)
{
    struct sources *sources = sources_create();
    g_autofree char *beside = g_path_get_dirname(policy_path);
    g_autofree char *folder = g_build_filename(beside, LUA_FOLDER, NULL);
    struct folder_walk walk = {folder, sources->lua, errors, 0, 0};
    if (!source_read(policy_path, &sources->policy, errors) || !read_folder(&walk, folder, 0)) {
        sources_destroy(sources);
        return NULL;
    }
    g_ptr_array_sort(sources->lua, by_name);
    return sources;
}

static bool source_equal(const struct source *a, const struct source *b)
{
    return !g_strcmp0(a->name, b->name) && a->length == b->length &&
           !memcmp(a->text, b->text, a->length);
}

bool sources_equal(const struct sources *a, const struct sources *b)
{
    if (!a || !b)
        return a == b;
    bool equal = source_equal(&a->policy, &b->policy) && a->lua->len == b->lua->len;
    for (guint i = 0; equal && i < a->lua->len; i++)
        equal = source_equal(a->lua->pdata[i], b->lua->pdata[i]);
    return equal;
}

void sources_destroy(struct sources *sources)
{
    if (!sources)
        return;
    source_clear(&sources->policy);
    g_ptr_array_unref(sources->lua);
    g_free(sources);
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

bool sources_save(const struct sources *sources, const char *path, GPtrArray *errors)
{
    json_t *lua = json_array();
    for (guint i = 0; i < sources->lua->len; i++)
        json_array_append_new(lua, source_to_json(sources->lua->pdata[i]));
    g_autoptr(json_t) saved =
        json_pack("{s:o, s:o}", "policy", source_to_json(&sources->policy), "lua", lua);
    g_autofree char *text = json_dumps(saved, JSON_INDENT(1));
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents(path, text, -1, &error))
        return fail(errors, path, "cannot write it: %s", error->message);
    return true;
}

struct sources *sources_restore(const char *path, GPtrArray *errors)
{
    json_error_t error;
    g_autoptr(json_t) saved = json_load_file(path, 0, &error);
    if (!saved) {
        fail(errors, path, "cannot read it: %s", error.text);
        return NULL;
    }
    struct sources *sources = sources_create();
    json_t *lua = json_object_get(saved, "lua");
    bool whole =
        json_is_array(lua) && source_from_json(json_object_get(saved, "policy"), &sources->policy);
    for (size_t i = 0; whole && i < json_array_size(lua); i++) {
        struct source *source = g_new0(struct source, 1);
        g_ptr_array_add(sources->lua, source);
        whole = source_from_json(json_array_get(lua, i), source) && source->name;
    }
    if (whole)
        return sources;
    fail(errors, path, "it is not a saved policy");
    sources_destroy(sources);
    return NULL;
}
