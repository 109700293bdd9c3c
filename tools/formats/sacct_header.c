/* The names of sacct's columns, and the header in which they are found. */
#include "tools/formats/sacct_header.h"

#include <string.h>

#include "tools/formats/sacct_input.h"

#define LINES_ABOVE_HEADER_MAX 50

/* Each column's name, and another that it may have. */
static const char *const column_names[SACCT_COLUMNS][2] = {
    [SACCT_JOB_ID] = {"JobID"},
    [SACCT_JOB_ID_RAW] = {"JobIDRaw"},
    [SACCT_CLUSTER] = {"Cluster"},
    [SACCT_USER] = {"User"},
    [SACCT_GROUP] = {"Group"},
    [SACCT_ACCOUNT] = {"Account"},
    [SACCT_PARTITION] = {"Partition"},
    [SACCT_QOS] = {"QOS"},
    [SACCT_RESERVATION] = {"Reservation"},
    [SACCT_JOB_NAME] = {"JobName"},
    [SACCT_WORK_DIR] = {"WorkDir"},
    [SACCT_CONSTRAINTS] = {"Constraints"},
    [SACCT_NODE_LIST] = {"NodeList"},
    [SACCT_STATE] = {"State"},
    [SACCT_SUBMIT] = {"Submit"},
    [SACCT_ELIGIBLE] = {"Eligible"},
    [SACCT_START] = {"Start"},
    [SACCT_END] = {"End"},
    [SACCT_ELAPSED] = {"Elapsed", "ElapsedRaw"},
    [SACCT_SUSPENDED] = {"Suspended"},
    [SACCT_TIME_LIMIT] = {"Timelimit"},
    [SACCT_TIME_LIMIT_RAW] = {"TimelimitRaw"},
    [SACCT_REQ_TRES] = {"ReqTRES"},
    [SACCT_REQ_CPUS] = {"ReqCPUS"},
    [SACCT_REQ_NODES] = {"ReqNodes"},
    [SACCT_ALLOC_TRES] = {"AllocTRES"},
    [SACCT_ALLOC_CPUS] = {"AllocCPUS", "NCPUS"},
    [SACCT_ALLOC_NODES] = {"AllocNodes", "NNodes"},
};

/* The columns in which people write what they like, the likeliest to hold a '|' first. */
static const char *const free_texts[] = {"Constraints",  "JobName",       "SubmitLine", "Comment",
                                         "AdminComment", "SystemComment", "Extra",      "StdOut",
                                         "StdErr",       "StdIn",         "WorkDir"};

static int place_of(GStrv names, const char *name)
{
    for (int i = 0; name && names[i]; i++)
        if (!g_ascii_strcasecmp(names[i], name))
            return i;
    return NO_COLUMN;
}

static int place_of_column(GStrv names, enum sacct_column column)
{
    int place = place_of(names, column_names[column][0]);
    if (place == NO_COLUMN)
        place = place_of(names, column_names[column][1]);
    return place;
}

static int count_known_columns(GStrv names)
{
    int count = 0;
    for (int i = 0; i < SACCT_COLUMNS; i++)
        if (place_of_column(names, i) != NO_COLUMN)
            count++;
    return count;
}

/* Takes the line as the header, if it is one. sacct's --delimiter may be any text. */
static bool take_header(struct sacct_reader *reader)
{
    const char *line = reader->text + strspn(reader->text, " ");
    const char *after_name = line;
    while (g_ascii_isalnum(*after_name))
        after_name++;
    size_t length = 0;
    while (after_name[length] && !g_ascii_isalnum(after_name[length]))
        length++;
    g_autofree char *delimiter = g_strndup(after_name, length);
    if (!strchr(delimiter, '\t'))
        g_strstrip(delimiter);
    else if (strspn(delimiter, " \t") == length)
        g_strlcpy(delimiter, "\t", length + 1);
    if (!g_ascii_isalpha(*line) || !*delimiter)
        return false;
    g_auto(GStrv) names = g_strsplit(line, delimiter, SACCT_COLUMNS_MAX);
    for (char **name = names; *name; name++)
        g_strstrip(*name);
    if (place_of(names, "JobID") == NO_COLUMN && place_of(names, "JobIDRaw") == NO_COLUMN) {
        if (!reader->header_without_id && count_known_columns(names) >= 2)
            reader->header_without_id = reader->line;
        return false;
    }

    for (int i = 0; i < SACCT_COLUMNS; i++)
        reader->place[i] = place_of_column(names, i);
    reader->free_count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(free_texts); i++) {
        int place = place_of(names, free_texts[i]);
        if (place != NO_COLUMN)
            reader->free_place[reader->free_count++] = place;
    }
    reader->columns = (int)g_strv_length(names);
    g_free(reader->delimiter);
    reader->delimiter = g_steal_pointer(&delimiter);
    return true;
}

bool sacct_find_header(struct sacct_reader *reader, GError **error)
{
    GError *failure = NULL;
    while (reader->line < LINES_ABOVE_HEADER_MAX && sacct_read_line(reader, 0, &failure)) {
        if (strchr(reader->text, '\r'))
            return sacct_refuse(reader, error,
                                "the lines end in CR alone. Convert them to LF or CRLF");
        if (reader->line == 1 && *reader->text == '{')
            return sacct_refuse(reader, error, "this is JSON. %s", SACCT_NOT_JSON);
        if (strcasestr(reader->text, "\"JobID"))
            return sacct_refuse(
                reader, error,
                "the fields are quoted, as by a spreadsheet. Give sacct's own output");
        if (!take_header(reader))
            continue;
        if (reader->columns < SACCT_COLUMNS_MAX)
            return true;
        return sacct_refuse(reader, error, "the header is over the limit of %d columns",
                            SACCT_COLUMNS_MAX - 1);
    }
    if (failure) {
        g_propagate_error(error, failure);
        return false;
    }
    reader->row.line = reader->header_without_id;
    if (reader->header_without_id)
        return sacct_refuse(reader, error,
                            "the header has no column JobID. Run sacct with --format=%s",
                            SACCT_FORMAT);
    const char *fault = "it is empty";
    if (reader->offset)
        fault = "there is no header such as JobID|User|...";
    return sacct_refuse(reader, error,
                        "%s. Run sacct with --parsable2, without --noheader, and with --format=%s",
                        fault, SACCT_FORMAT);
}

bool sacct_take_later_header(struct sacct_reader *reader, GError **error)
{
    if (!g_ascii_isalpha(*reader->text) || !strcasestr(reader->text, "JobID"))
        return false;
    bool had[SACCT_COLUMNS];
    for (int i = 0; i < SACCT_COLUMNS; i++)
        had[i] = sacct_has(reader, i);
    if (!take_header(reader))
        return false;
    for (int i = 0; i < SACCT_COLUMNS && !*error; i++)
        if (had[i] != sacct_has(reader, i))
            sacct_refuse(reader, error,
                         "only one of this header and the first has %s. Split the file",
                         sacct_column_name(i));
    if (*error)
        reader->broken = true;
    return true;
}

bool sacct_has(const struct sacct_reader *reader, enum sacct_column column)
{
    return reader->place[column] != NO_COLUMN;
}

const char *sacct_column_name(enum sacct_column column)
{
    return column_names[column][0];
}
