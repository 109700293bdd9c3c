/* Reads past outages and reservations. */
#include "tools/formats/closure_list.h"

#include <string.h>
#include <sys/stat.h>

#include "lib/simulate/nodes.h"
#include "lib/util/text.h"
#include "tools/formats/conf_file.h"
#include "tools/formats/sacct_times.h"

#define NO_COLUMN (-1)

enum column {
    COLUMN_NODES,
    COLUMN_START,
    COLUMN_END,
    COLUMN_NAME, /* only reservations have one */
    COLUMNS,
};

/* Each column's heading as sacctmgr prints it, and another that people may write. */
static const char *const headings[COLUMNS][2] = {
    [COLUMN_NODES] = {"NodeName", "Nodes"},
    [COLUMN_START] = {"TimeStart", "Start"},
    [COLUMN_END] = {"TimeEnd", "End"},
    [COLUMN_NAME] = {"Name", "Reservation"},
};

struct list_reader {
    const char *path;
    enum closure_kind kind;
    GTimeZone *zone;
    struct machine *machine;
    GPtrArray *errors;
    guint line;
    int place[COLUMNS];
    char *unknown_node; /* the first */
};

static const char *command_for(const struct list_reader *reader)
{
    if (reader->kind == CLOSURE_RESERVATION)
        return RESERVATIONS_COMMAND;
    return OUTAGES_COMMAND;
}

static int columns_needed(const struct list_reader *reader)
{
    if (reader->kind == CLOSURE_RESERVATION)
        return COLUMNS;
    return COLUMN_NAME;
}

static bool read_header(struct list_reader *reader, GStrv fields)
{
    if (!fields[1]) {
        add_line(
            reader->errors,
            "%s:%u: expected a header whose columns are separated by |. Make the file with: %s",
            reader->path, reader->line, command_for(reader));
        return false;
    }
    for (int column = 0; column < columns_needed(reader); column++) {
        reader->place[column] = NO_COLUMN;
        for (int i = 0; fields[i]; i++)
            if (!g_ascii_strcasecmp(fields[i], headings[column][0]) ||
                !g_ascii_strcasecmp(fields[i], headings[column][1]))
                reader->place[column] = i;
        if (reader->place[column] == NO_COLUMN) {
            add_line(reader->errors, "%s:%u: the header has no column %s. Make the file with: %s",
                     reader->path, reader->line, headings[column][0], command_for(reader));
            return false;
        }
    }
    return true;
}

static bool refuse(const struct list_reader *reader, enum column column, const char *value,
                   const char *fault)
{
    add_line(reader->errors, "%s:%u: %s '%.60s' %s.", reader->path, reader->line,
             headings[column][0], value, fault);
    return false;
}

/* NULL if `list` is no list of hosts. */
static node_word *read_nodes(struct list_reader *reader, const char *list)
{
    const struct machine *machine = reader->machine;
    g_autoptr(GPtrArray) names = expand_hosts(list);
    if (!names)
        return NULL;
    node_word *nodes = node_set_create(machine->words);
    for (guint i = 0; i < names->len; i++) {
        size_t node;
        if (machine_find_node(machine, names->pdata[i], &node))
            node_set_add(nodes, node);
        else if (!g_ascii_strcasecmp(names->pdata[i], "all"))
            node_set_copy(nodes, machine->all_nodes, machine->words);
        else if (!reader->unknown_node)
            reader->unknown_node = g_strdup(names->pdata[i]);
    }
    return nodes;
}

static bool read_row(struct list_reader *reader, GStrv fields)
{
    const char *text[COLUMNS] = {NULL};
    for (int column = 0; column < columns_needed(reader); column++) {
        if (reader->place[column] >= (int)g_strv_length(fields))
            return refuse(reader, column, "", "is missing from the row");
        text[column] = fields[reader->place[column]];
    }
    time_t times[COLUMNS];
    for (enum column column = COLUMN_START; column <= COLUMN_END; column++) {
        const char *fault = sacct_read_time(text[column], reader->zone, &times[column]);
        if (fault)
            return refuse(reader, column, text[column], fault);
    }
    if (!times[COLUMN_START])
        return refuse(reader, COLUMN_START, text[COLUMN_START], "is not a time");
    if (!times[COLUMN_END]) /* it has yet to end */
        times[COLUMN_END] = NEVER;
    if (times[COLUMN_END] < times[COLUMN_START])
        return refuse(reader, COLUMN_END, text[COLUMN_END], "is before the start");
    /* An event of the whole cluster, or a reservation of licences, closes no node. */
    if (!*text[COLUMN_NODES])
        return true;
    node_word *nodes = read_nodes(reader, text[COLUMN_NODES]);
    if (!nodes)
        return refuse(reader, COLUMN_NODES, text[COLUMN_NODES], "is not a list of nodes");
    machine_close(reader->machine, text[COLUMN_NAME], times[COLUMN_START], times[COLUMN_END],
                  nodes);
    return true;
}

static bool read_lines(struct list_reader *reader, char *text)
{
    bool has_header = false;
    if (g_str_has_prefix(text, UTF8_BOM))
        text += strlen(UTF8_BOM);
    for (char *line; (line = strsep(&text, "\n"));) {
        reader->line++;
        if (!line[strspn(line, " \t\r|")])
            continue;
        if (strchr(g_strchomp(line), '\r')) {
            add_line(reader->errors, "%s: the lines end in CR alone. Convert them to LF or CRLF.",
                     reader->path);
            return false;
        }
        g_auto(GStrv) fields = g_strsplit(line, "|", -1);
        for (GStrv field = fields; *field; field++)
            g_strstrip(*field);
        if (has_header && !read_row(reader, fields))
            return false;
        if (!has_header && !read_header(reader, fields))
            return false;
        has_header = true;
    }
    if (!has_header)
        add_line(reader->errors, "%s is empty. Make it with: %s", reader->path,
                 command_for(reader));
    return has_header;
}

bool closure_list_read(const char *path, enum closure_kind kind, GTimeZone *zone,
                       struct machine *machine, GPtrArray *unmodelled, GPtrArray *errors)
{
    struct stat status;
    if (stat(path, &status) == 0 &&
        (!S_ISREG(status.st_mode) || status.st_size > CLOSURE_LIST_MAX)) {
        add_line(errors, "%s is not a regular file of at most %d MB.", path,
                 CLOSURE_LIST_MAX >> 20);
        return false;
    }
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    size_t length;
    if (!g_file_get_contents(path, &text, &length, &error)) {
        add_line(errors, "%s", error->message);
        return false;
    }
    if (strlen(text) != length) {
        add_line(errors, "%s is not plain text. Give sacctmgr's output as UTF-8.", path);
        return false;
    }
    struct list_reader reader = {
        .path = path, .kind = kind, .zone = zone, .machine = machine, .errors = errors};
    bool read = read_lines(&reader, text);
    if (reader.unknown_node)
        add_line(unmodelled, "%s names nodes that slurm.conf lacks, such as %.60s.", path,
                 reader.unknown_node);
    g_free(reader.unknown_node);
    return read;
}
