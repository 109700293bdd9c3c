/* Reads the lines of slurm.conf or gres.conf. */
#include "tools/formats/conf_file.h"

#include <slurm/slurm.h>
#include <stdlib.h>
#include <string.h>

#include "lib/rules/site.h"
#include "lib/util/text.h"

#define INCLUDES_MAX 1000
#define HOSTS_MAX 1000000
#define BLANKS " \t\r"

struct conf_reader {
    char *folder; /* of the first file: each relative Include starts there */
    const char *cluster;
    int includes;
    GPtrArray *lines, *errors;
};

static bool read_file(struct conf_reader *reader, const char *path);

static void line_destroy(void *data)
{
    struct conf_line *line = data;
    g_free(line->place);
    g_hash_table_unref(line->values);
    g_free(line);
}

/* Replaces each %c with the cluster's name, if that is known yet. */
static char *expand_cluster_name(const char *name, const char *cluster)
{
    if (!cluster)
        return g_strdup(name);
    g_auto(GStrv) parts = g_strsplit(name, "%c", -1);
    g_autofree char *lower = g_ascii_strdown(cluster, -1);
    return g_strjoinv(lower, parts);
}

/* Returns a copy of the value at `text`, without its quotes, and moves `text` past it. */
static char *take_value(const char **text)
{
    const char *value = *text;
    if (*value == '"' && strchr(value + 1, '"')) {
        size_t length = strcspn(value + 1, "\"");
        *text = value + length + 2;
        return g_strndup(value + 1, length);
    }
    size_t length = strcspn(value, BLANKS);
    *text = value + length;
    return g_strndup(value, length);
}

static bool read_include(struct conf_reader *reader, const char *place, const char *name)
{
    if (++reader->includes > INCLUDES_MAX) {
        add_line(reader->errors, "%s: more than %d files are included. Does one include itself?",
                 place, INCLUDES_MAX);
        return false;
    }
    g_autofree char *file = expand_cluster_name(name, reader->cluster);
    if (g_path_is_absolute(file))
        return read_file(reader, file);
    g_autofree char *path = g_build_filename(reader->folder, file, NULL);
    return read_file(reader, path);
}

static bool read_pairs(struct conf_reader *reader, const char *place, const char *text)
{
    if (strstr(text, "\xC2\xA0")) {
        add_line(reader->errors, "%s: replace the no-break space, which Slurm takes for a letter.",
                 place);
        return false;
    }
    struct conf_line *line = g_new0(struct conf_line, 1);
    line->place = g_strdup(place);
    line->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_ptr_array_add(reader->lines, line);
    for (; *text; text += strspn(text, BLANKS)) {
        size_t length = strcspn(text, BLANKS "=");
        const char *value = text + length + strspn(text + length, BLANKS);
        if (!length || *value != '=') {
            add_line(reader->errors, "%s: expected Key=Value, not \"%.40s\".", place, text);
            return false;
        }
        char *key = g_ascii_strdown(text, (gssize)length);
        text = value + 1 + strspn(value + 1, BLANKS);
        g_hash_table_insert(line->values, key, take_value(&text));
        if (!line->first)
            line->first = key;
    }
    const char *cluster = g_hash_table_lookup(line->values, "clustername");
    if (cluster)
        reader->cluster = cluster;
    return true;
}

/* Appends a line without its comment. Returns whether the next line continues it. */
static bool append_line(GString *whole, const char *line)
{
    for (; *line && *line != '#'; line++) {
        if (*line == '\\' && (line[1] == '#' || line[1] == '\\'))
            line++;
        else if (*line == '\\' && strchr("#", line[1 + strspn(line + 1, BLANKS)]))
            return true;
        g_string_append_c(whole, *line);
    }
    return false;
}

static bool read_line(struct conf_reader *reader, const char *place, char *text)
{
    size_t word = strlen("include");
    if (!g_ascii_strncasecmp(text, "include", word) && g_ascii_isspace(text[word]))
        return read_include(reader, place, g_strchug(text + word));
    return read_pairs(reader, place, text);
}

static bool read_text(struct conf_reader *reader, const struct source *source)
{
    if (strlen(source->text) != source->length ||
        (strchr(source->text, '\r') && !strchr(source->text, '\n'))) {
        add_line(reader->errors, "%s: save this file as UTF-8, with lines that end in LF.",
                 source->path);
        return false;
    }
    g_auto(GStrv) lines = g_strsplit(source->text, "\n", -1);
    for (size_t i = 0; lines[i]; i++) {
        g_autofree char *place = g_strdup_printf("%s:%zu", source->path, i + 1);
        g_autoptr(GString) whole = g_string_new(NULL);
        while (append_line(whole, lines[i]) && lines[i + 1])
            i++;
        char *text = g_strstrip(whole->str);
        if (*text && !read_line(reader, place, text))
            return false;
    }
    return true;
}

static bool read_file(struct conf_reader *reader, const char *path)
{
    struct source source = {0};
    bool whole = source_read(path, &source, reader->errors) && read_text(reader, &source);
    source_clear(&source);
    return whole;
}

GPtrArray *conf_file_read(const char *path, GPtrArray *errors)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(line_destroy);
    struct conf_reader reader = {.folder = folder, .lines = lines, .errors = errors};
    if (!read_file(&reader, path))
        return NULL;
    return g_steal_pointer(&lines);
}

GPtrArray *expand_hosts(const char *list)
{
    void *hosts = slurm_hostlist_create(list); /* its type differs between releases */
    if (!hosts)
        return NULL;
    GPtrArray *names = NULL;
    if (slurm_hostlist_count(hosts) <= HOSTS_MAX) {
        names = g_ptr_array_new_with_free_func(free);
        for (char *name; (name = slurm_hostlist_shift(hosts));)
            g_ptr_array_add(names, name);
    }
    slurm_hostlist_destroy(hosts);
    return names;
}
