/* Reads a site's files. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/policy/document.h"
#include "lib/policy/sources.h"

#define LUA_FILES_MAX 256
#define LUA_SIZE_MAX (4 << 20) /* of all files together */
#define TABLE_SIZE_MAX (16 << 20)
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

void source_destroy(void *source)
{
    source_clear(source);
    g_free(source);
}

static bool read_open_file(int file, const char *path, size_t limit, GString *text,
                           GPtrArray *errors)
{
    struct stat status;
    if (fstat(file, &status) == 0 && !S_ISREG(status.st_mode))
        return fail(errors, path, "it is not a regular file");
    char block[16384];
    for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(file, block, sizeof block)));) {
        if (got < 0)
            return fail(errors, path, "cannot read it: %s", g_strerror(errno));
        if (g_string_append_len(text, block, got)->len > limit)
            return fail(errors, path, "the file is larger than %zu MB", limit >> 20);
    }
    return true;
}

static bool read_file(const char *path, size_t limit, struct source *source, GPtrArray *errors)
{
    /* Without O_NONBLOCK, opening a named pipe would wait for ever. */
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return fail(errors, path, "cannot read it: %s", g_strerror(errno));
    g_autoptr(GString) text = g_string_new(NULL);
    bool whole = read_open_file(file, path, limit, text, errors);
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

bool source_read(const char *path, struct source *source, GPtrArray *errors)
{
    return read_file(path, DOCUMENT_SIZE_MAX, source, errors);
}

/* A name that is no good is left for the parser to report. */
static bool read_table(const char *folder, const char *name, GPtrArray *tables, GPtrArray *errors)
{
    if (!name || !*name || strchr(name, '/'))
        return true;
    struct source *source = g_new0(struct source, 1);
    g_ptr_array_add(tables, source);
    source->name = g_strdup(name);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return read_file(path, TABLE_SIZE_MAX, source, errors);
}

static bool read_tables(const char *folder, struct sources *sources, GPtrArray *errors)
{
    /* The controller does this each second, so a policy with no tables is spared the parsing. */
    if (!strstr(or_empty(sources->policy.text), "\"tables\""))
        return true;
    g_autoptr(json_t) root = json_loadb(sources->policy.text, sources->policy.length, 0, NULL);
    const json_t *names = json_object_get(root, "tables");
    return read_table(folder, json_string_value(json_object_get(names, "accounts")),
                      sources->tables, errors) &&
           read_table(folder, json_string_value(json_object_get(names, "budgets")), sources->tables,
                      errors);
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

struct sources *sources_create(void)
{
    struct sources *sources = g_new0(struct sources, 1);
    sources->lua = g_ptr_array_new_with_free_func(source_destroy);
    sources->tables = g_ptr_array_new_with_free_func(source_destroy);
    return sources;
}

struct sources *sources_read(const char *policy_path, GPtrArray *errors)
{
    struct sources *sources = sources_create();
    g_autofree char *beside = g_path_get_dirname(policy_path);
    g_autofree char *folder = g_build_filename(beside, POLICY_FOLDER, NULL);
    struct folder_walk walk = {folder, sources->lua, errors, 0, 0};
    if (!source_read(policy_path, &sources->policy, errors) || !read_folder(&walk, folder, 0) ||
        !read_tables(folder, sources, errors)) {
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

static bool lists_equal(const GPtrArray *a, const GPtrArray *b)
{
    bool equal = a->len == b->len;
    for (guint i = 0; equal && i < a->len; i++)
        equal = source_equal(a->pdata[i], b->pdata[i]);
    return equal;
}

bool sources_equal(const struct sources *a, const struct sources *b)
{
    if (!a || !b)
        return a == b;
    return source_equal(&a->policy, &b->policy) && lists_equal(a->lua, b->lua) &&
           lists_equal(a->tables, b->tables);
}

void sources_destroy(struct sources *sources)
{
    if (!sources)
        return;
    source_clear(&sources->policy);
    g_ptr_array_unref(sources->lua);
    g_ptr_array_unref(sources->tables);
    json_decref(sources->slurm_tree);
    g_free(sources);
}
