/* Reads the lines of sacctmgr's dump, which look like this:
 *
 *   Account - 'physics':Description='labs: #1 and #2':GrpTRES=cpu=64,gres/gpu:a100=4:GrpJobs=10
 *
 * sacctmgr escapes nothing that it writes. So a colon or a # in quotes is text, a description may
 * have line breaks, and the colon in a type of GPU ends no setting. */
#include <string.h>

#include "lib/policy/allocation.h"
#include "lib/util/text.h"
#include "tools/formats/sacctmgr_reader.h"

#define BLANKS " \t"
#define WORD_LETTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"
#define QUOTED_LINES_MAX 100

enum line_kind {
    LINE_UNKNOWN,
    LINE_CLUSTER,
    LINE_PARENT,
    LINE_ACCOUNT,
    LINE_USER,
    LINE_QOS,
};

struct dump_parser {
    struct dump_reader reader;
    const char *at;
    struct dump_record *parent; /* the account that the last Parent line named */
    bool parent_unknown;        /* that line had a mistake, so those under it cannot be placed */
};

/* Reads the start of a line, up to the dash. */
static enum line_kind read_kind(const char **text)
{
    static const struct {
        const char *word;
        enum line_kind kind;
    } words[] = {{"Cluster", LINE_CLUSTER}, {"Machine", LINE_CLUSTER}, {"Parent", LINE_PARENT},
                 {"Account", LINE_ACCOUNT}, {"Project", LINE_ACCOUNT}, {"User", LINE_USER},
                 {"QOS", LINE_QOS}};
    const char *word = *text + strspn(*text, BLANKS);
    size_t length = strspn(word, WORD_LETTERS);
    const char *dash = word + length + strspn(word + length, BLANKS);
    for (size_t i = 0; *dash == '-' && i < G_N_ELEMENTS(words); i++) {
        if (length == strlen(words[i].word) && !g_ascii_strncasecmp(word, words[i].word, length)) {
            *text = dash + 1;
            return words[i].kind;
        }
    }
    return LINE_UNKNOWN;
}

/* If a backslash at `text` continues its line, returns the start of the next; or else NULL. */
static const char *after_continuation(const char *text)
{
    if (*text != '\\')
        return NULL;
    text += 1 + strspn(text + 1, BLANKS);
    if (*text == '\n')
        return text + 1;
    return NULL;
}

static const char *after_blanks(const char *text)
{
    text += strspn(text, BLANKS);
    for (const char *next; (next = after_continuation(text));)
        text = next + strspn(next, BLANKS);
    return text;
}

static bool ends_line(char letter)
{
    return letter == '\0' || letter == '\n' || letter == '#';
}

static bool ends_value(char letter)
{
    return letter == ':' || ends_line(letter);
}

/* Whether free text may go on at the line that starts at `next`. */
static bool may_continue(const char *next, int lines)
{
    return lines < QUOTED_LINES_MAX && read_kind(&next) == LINE_UNKNOWN;
}

/* A quote that is not followed by the end of the value is an apostrophe. But one that follows an
 * equals sign opens another value, so this one lacks its closing quote. */
static char *read_quoted(struct dump_parser *parser, bool free_text)
{
    const char *start = parser->at + 1;
    char quote = *parser->at;
    int lines = 1;
    for (const char *at = start; *at; at++) {
        if (*at == '\n' && (!free_text || !may_continue(at + 1, lines++)))
            break;
        if (*at != quote)
            continue;
        if (ends_value(*after_blanks(at + 1))) {
            parser->at = after_blanks(at + 1);
            return g_strndup(start, (size_t)(at - start));
        }
        if (at[-1] == '=' || !free_text)
            break;
    }
    dump_refuse(&parser->reader,
                "the quote that begins %.*s is not closed, or its end is not followed by a colon.",
                (int)MIN(strcspn(parser->at, "\n"), 40), parser->at);
    return NULL;
}

/* A colon belongs to the value in a TRES such as gres/gpu:a100, and in a time such as 4:00:00. */
static char *read_bare(struct dump_parser *parser)
{
    GString *value = g_string_new(NULL);
    bool in_tres_name = false;
    for (const char *at = parser->at;; at++) {
        if (after_continuation(at))
            at = after_blanks(at);
        bool in_time = *at == ':' && g_ascii_isdigit(at[-1]) && g_ascii_isdigit(at[1]);
        if (ends_line(*at) || (*at == ':' && !in_tres_name && !in_time)) {
            parser->at = at;
            return g_strchomp(g_string_free(value, FALSE));
        }
        g_string_append_c(value, *at);
        if (value->len >= 5 && !g_ascii_strcasecmp(value->str + value->len - 5, "gres/"))
            in_tres_name = true;
        else if (strchr("=,:", *at))
            in_tres_name = false;
    }
}

static char *read_value(struct dump_parser *parser, bool free_text)
{
    parser->at = after_blanks(parser->at);
    if (*parser->at == '\'' || *parser->at == '"')
        return read_quoted(parser, free_text);
    return read_bare(parser);
}

static bool read_setting(struct dump_parser *parser, struct dump_record *record)
{
    const char *start = parser->at;
    size_t length = strspn(start, WORD_LETTERS);
    if (length && (start[length] == '+' || start[length] == '-'))
        length++;
    const char *equals = after_blanks(start + length);
    if (!length || *equals != '=')
        return dump_refuse(&parser->reader,
                           "expected Key=Value, not \"%.*s\". Put a value that has a colon in "
                           "quotes.",
                           (int)MIN(strcspn(start, ":\n"), 40), start);
    g_autofree char *name = g_strndup(start, length);
    enum setting_key key = setting_key_named(name);
    parser->at = equals + 1;
    g_autofree char *value =
        read_value(parser, key == SETTING_DESCRIPTION || key == SETTING_ORGANIZATION ||
                               key == SETTING_COMMENT);
    return value && dump_add_setting(&parser->reader, record, name, value);
}

/* ColdFront writes a colon even where no setting follows. */
static void read_settings(struct dump_parser *parser, struct dump_record *record)
{
    bool sound = true;
    while (sound && *parser->at == ':') {
        parser->at = after_blanks(parser->at + 1);
        if (!ends_value(*parser->at))
            sound = read_setting(parser, record);
    }
    /* An account with a bad setting still exists, or each line under it would be reported too. */
    if (sound || record->kind == RECORD_ACCOUNT)
        dump_finish_record(&parser->reader, record);
}

static void read_cluster(struct dump_parser *parser, const char *name)
{
    struct dump *dump = parser->reader.dump;
    if (dump->root) {
        dump_refuse(&parser->reader,
                    "this is a second Cluster line, after line %u. A policy is "
                    "for one cluster, so convert each from a dump of its own.",
                    dump->root->line);
        parser->parent_unknown = true;
        return;
    }
    dump->cluster = dump_keep_lower(dump, name);
    dump->root = dump_add_record(&parser->reader, RECORD_ACCOUNT, "root", NULL);
    parser->parent = dump->root;
    read_settings(parser, dump->root);
}

static void read_parent(struct dump_parser *parser, const char *name)
{
    parser->parent = dump_account(parser->reader.dump, name);
    parser->parent_unknown = !parser->parent;
    if (!parser->parent)
        dump_refuse(&parser->reader,
                    "the parent \"%s\" has no Account line before this one. Add "
                    "one, or correct the name.",
                    name);
    else if (!ends_line(parser->at[strspn(parser->at, ":" BLANKS)]))
        dump_refuse(&parser->reader,
                    "a Parent line takes no settings. Put them on the Account "
                    "line of \"%s\".",
                    name);
}

static void read_account(struct dump_parser *parser, const char *name)
{
    int depth = 1;
    for (const struct dump_record *above = parser->parent; above; above = above->parent)
        depth++;
    struct dump_record *parent = parser->parent;
    if (depth > TREE_DEPTH_MAX)
        dump_refuse(&parser->reader,
                    "the account \"%s\" is more than %d levels deep. Flatten the "
                    "tree.",
                    name, TREE_DEPTH_MAX);
    if (depth > TREE_DEPTH_MAX || parser->parent_unknown)
        parent = parser->reader.dump->root;
    read_settings(parser, dump_add_record(&parser->reader, RECORD_ACCOUNT, name, parent));
}

static void read_line(struct dump_parser *parser)
{
    static const char *const nouns[] = {NULL, "cluster", "parent", "account", "user", "QOS"};
    struct dump_reader *reader = &parser->reader;
    enum line_kind kind = read_kind(&parser->at);
    if (kind == LINE_UNKNOWN) {
        dump_refuse(reader,
                    "expected a line such as Account - 'name', not \"%.*s\". A line begins with "
                    "Cluster, Parent, Account, User or QOS, or with # for a comment.",
                    (int)MIN(strcspn(parser->at, "\n"), 40), parser->at);
        return;
    }
    if (!reader->dump->root && kind != LINE_CLUSTER && kind != LINE_QOS) {
        dump_refuse(reader, "a line such as Cluster - 'name' must come before this one.");
        parser->at += strlen(parser->at);
        return;
    }
    g_autofree char *name = read_value(parser, false);
    if (!name || !dump_check_name(reader, nouns[kind], name))
        parser->parent_unknown |= kind == LINE_PARENT;
    else if (kind == LINE_CLUSTER)
        read_cluster(parser, name);
    else if (kind == LINE_PARENT)
        read_parent(parser, name);
    else if (kind == LINE_ACCOUNT)
        read_account(parser, name);
    else if (kind == LINE_QOS)
        read_settings(parser, dump_add_record(reader, RECORD_QOS, name, NULL));
    else if (!parser->parent_unknown)
        read_settings(parser, dump_add_record(reader, RECORD_USER, name, parser->parent));
}

static unsigned count_line_breaks(const char *from, const char *to)
{
    unsigned count = 0;
    for (; from < to; from++)
        count += *from == '\n';
    return count;
}

struct dump *dump_parse(const char *file, const char *text, size_t length, GPtrArray *errors)
{
    g_autoptr(dump_t) dump = dump_create();
    struct dump_parser parser = {.reader = {.dump = dump, .errors = errors}};
    g_autofree char *lines = dump_reader_start(&parser.reader, file, text, length);
    if (!lines)
        return NULL;
    for (parser.at = lines; *parser.at && !dump_reader_gave_up(&parser.reader);) {
        const char *start = parser.at;
        parser.at += strspn(parser.at, BLANKS);
        if (!ends_line(*parser.at))
            read_line(&parser);
        parser.at += strcspn(parser.at, "\n");
        if (*parser.at)
            parser.at++;
        parser.reader.line += count_line_breaks(start, parser.at);
    }
    if (!dump->root && !parser.reader.mistakes)
        add_line(errors, "%s: there is no Cluster line. Give the file that sacctmgr dump writes.",
                 file);
    if (!dump->root || parser.reader.mistakes)
        return NULL;
    return g_steal_pointer(&dump);
}
