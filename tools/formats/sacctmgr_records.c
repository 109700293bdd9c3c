/* Keeps the records that the readers of sacctmgr's files find, and reports their mistakes. */
#include <string.h>

#include "lib/policy/condition.h"
#include "lib/policy/document.h"
#include "tools/formats/sacctmgr_reader.h"

const char *const record_kind_names[] = {"account", "user", "QOS"};

static void record_destroy(void *data)
{
    struct dump_record *record = data;
    g_ptr_array_unref(record->settings);
    g_clear_pointer(&record->users, g_ptr_array_unref);
    g_free(record);
}

struct dump *dump_create(void)
{
    struct dump *dump = g_new0(struct dump, 1);
    dump->records = g_ptr_array_new_with_free_func(record_destroy);
    dump->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    dump->texts = g_string_chunk_new(1 << 16);
    return dump;
}

void dump_destroy(struct dump *dump)
{
    if (!dump)
        return;
    g_ptr_array_unref(dump->records);
    g_hash_table_unref(dump->by_name);
    g_string_chunk_free(dump->texts);
    g_free(dump);
}

const char *dump_keep(struct dump *dump, const char *text)
{
    return g_string_chunk_insert_const(dump->texts, text);
}

const char *dump_keep_lower(struct dump *dump, const char *text)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    return dump_keep(dump, lower);
}

bool dump_reader_gave_up(const struct dump_reader *reader)
{
    return reader->mistakes >= MISTAKES_SHOWN;
}

bool dump_refuse(struct dump_reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    add_line(reader->errors, "%s:%u: %s", reader->file, reader->line, text);
    if (++reader->mistakes == MISTAKES_SHOWN)
        add_line(reader->errors, "%s: stopped after %d mistakes.", reader->file, MISTAKES_SHOWN);
    return false;
}

char *dump_reader_start(struct dump_reader *reader, const char *file, const char *text,
                        size_t length)
{
    reader->file = dump_keep(reader->dump, file);
    reader->line = 1;
    if (length > DUMP_SIZE_MAX) {
        add_line(reader->errors, "%s: the file is over the limit of %d MB.", file,
                 DUMP_SIZE_MAX >> 20);
        return NULL;
    }
    if (memchr(text, '\0', length)) {
        add_line(reader->errors,
                 "%s: this is not plain text: it may be UTF-16, or compressed. Save it as UTF-8.",
                 file);
        return NULL;
    }
    char *copy = g_strndup(text, length);
    const char *from = copy;
    if (g_str_has_prefix(from, UTF8_BOM))
        from += strlen(UTF8_BOM);
    char *to = copy;
    while (*from) {
        size_t returns = strspn(from, "\r");
        if (!returns) {
            *to++ = *from++;
            continue;
        }
        from += returns;
        if (*from != '\n')
            *to++ = '\n';
    }
    *to = '\0';
    return copy;
}

bool dump_check_name(struct dump_reader *reader, const char *what, const char *name)
{
    if (!*name)
        return dump_refuse(reader, "the %s has no name.", what);
    if (strlen(name) > NAME_SIZE_MAX)
        return dump_refuse(reader, "the name of the %s is longer than %d bytes.", what,
                           NAME_SIZE_MAX);
    g_autofree char *shown = printable(name);
    if (strcmp(shown, name) != 0)
        return dump_refuse(reader,
                           "the name of the %s \"%s\" is not UTF-8, or has an invisible "
                           "character. Type it again.",
                           what, shown);
    if (g_unichar_isspace(g_utf8_get_char(name)) ||
        g_unichar_isspace(g_utf8_get_char(g_utf8_prev_char(name + strlen(name)))))
        return dump_refuse(reader, "the name of the %s \"%s\" has a space at one end. Remove it.",
                           what, name);
    if (!glob_is_literal(name) || strpbrk(name, ",='\"") || !g_ascii_strcasecmp(name, "comment"))
        return dump_refuse(reader,
                           "a policy cannot name the %s \"%s\". A name may not be \"comment\", or "
                           "hold a quote or any of * ? [ \\ , =. Rename it, or remove the line.",
                           what, name);
    return true;
}

struct dump_record *dump_add_record(struct dump_reader *reader, enum record_kind kind,
                                    const char *name, struct dump_record *parent)
{
    struct dump_record *record = g_new(struct dump_record, 1);
    *record = (struct dump_record){.kind = kind,
                                   .file = reader->file,
                                   .line = reader->line,
                                   .parent = parent,
                                   .settings = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(reader->dump->records, record);
    if (kind == RECORD_USER) {
        record->name = dump_keep(reader->dump, name);
        g_ptr_array_add(parent->users, record);
    } else {
        record->name = dump_keep_lower(reader->dump, name);
    }
    if (kind == RECORD_ACCOUNT)
        record->users = g_ptr_array_new();
    if (kind == RECORD_ACCOUNT && parent)
        parent->has_subaccounts = true;
    return record;
}

/* The key of `by_name`. An account's is its name, and no name holds a comma. */
static char *identity_of(const struct dump_record *record)
{
    if (record->kind == RECORD_ACCOUNT)
        return g_strdup(record->name);
    if (record->kind == RECORD_QOS)
        return g_strconcat(record->name, ",", NULL);
    return g_strjoin(",", record->name, record->parent->name, or_empty(record->partition), NULL);
}

bool dump_finish_record(struct dump_reader *reader, struct dump_record *record)
{
    const struct dump_setting *partition = dump_setting(record, SETTING_PARTITION, NULL);
    if (partition && record->kind == RECORD_USER)
        record->partition = dump_keep_lower(reader->dump, partition->value);
    g_autofree char *identity = identity_of(record);
    const struct dump_record *earlier = g_hash_table_lookup(reader->dump->by_name, identity);
    if (earlier)
        return dump_refuse(reader, "the %s \"%s\" is listed already, at %s:%u. Remove one of them.",
                           record_kind_names[record->kind], record->name, earlier->file,
                           earlier->line);
    g_hash_table_insert(reader->dump->by_name, g_steal_pointer(&identity), record);
    return true;
}

struct dump_record *dump_account(const struct dump *dump, const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    struct dump_record *record = g_hash_table_lookup(dump->by_name, lower);
    if (record && record->kind == RECORD_ACCOUNT)
        return record;
    return NULL;
}

const struct dump_setting *dump_setting(const struct dump_record *record, enum setting_key key,
                                        const char *tres)
{
    for (guint i = 0; i < record->settings->len; i++) {
        const struct dump_setting *setting = record->settings->pdata[i];
        if (setting->key == key && !setting->replaced && !g_strcmp0(setting->tres, tres))
            return setting;
    }
    return NULL;
}
