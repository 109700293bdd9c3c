/* Reads the table that `sacctmgr --parsable2 show qos` prints. The dumps of Slurm 22.05 and 24.11
 * do not have the QOSs' own settings. */
#include <string.h>

#include "tools/formats/sacctmgr_reader.h"

/* The table shows these for a QOS that does not set them. */
static bool is_default(const char *column, const char *value)
{
    static const char *const defaults[][2] = {
        {"Priority", "0"}, {"GraceTime", "00:00:00"}, {"PreemptMode", "cluster"}};
    for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++)
        if (!g_ascii_strcasecmp(column, defaults[i][0]) && !strcmp(value, defaults[i][1]))
            return true;
    return false;
}

static GStrv split_row(const char *line)
{
    GStrv cells = g_strsplit(line, "|", DUMP_SETTINGS_MAX);
    for (GStrv cell = cells; *cell; cell++)
        g_strstrip(*cell);
    return cells;
}

/* The place of the column Name, or -1. */
static int name_column(GStrv header)
{
    for (int i = 0; header[i]; i++)
        if (!g_ascii_strcasecmp(header[i], "Name"))
            return i;
    return -1;
}

static void read_row(struct dump_reader *reader, GStrv header, GStrv cells)
{
    if (g_strv_length(cells) != g_strv_length(header)) {
        dump_refuse(reader, "the row has %u columns, and the header has %u.", g_strv_length(cells),
                    g_strv_length(header));
        return;
    }
    int name = name_column(header);
    if (!dump_check_name(reader, "QOS", cells[name]))
        return;
    struct dump_record *qos = dump_add_record(reader, RECORD_QOS, cells[name], NULL);
    for (int i = 0; header[i]; i++)
        if (i != name && !is_default(header[i], cells[i]) &&
            !dump_add_setting(reader, qos, header[i], cells[i]))
            return;
    dump_finish_record(reader, qos);
}

bool dump_add_qos_table(struct dump *dump, const char *file, const char *text, size_t length,
                        GPtrArray *errors)
{
    struct dump_reader reader = {.dump = dump, .errors = errors};
    g_autofree char *lines = dump_reader_start(&reader, file, text, length);
    if (!lines)
        return false;
    g_auto(GStrv) header = NULL;
    for (char *rest = lines; rest && !dump_reader_gave_up(&reader); reader.line++) {
        char *line = g_strstrip(strsep(&rest, "\n"));
        if (!*line || *line == '#')
            continue;
        g_auto(GStrv) cells = split_row(line);
        if (!header && name_column(cells) < 0)
            break;
        if (header)
            read_row(&reader, header, cells);
        else
            header = g_steal_pointer(&cells);
    }
    if (!header)
        return dump_refuse(&reader, "expected a header such as Name|Priority|GraceTime. Give the "
                                    "output of sacctmgr --parsable2 show qos.");
    return !reader.mistakes;
}
