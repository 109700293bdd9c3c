/* What the readers of sacctmgr's dump and of its table of QOSs share. Private to them. */
#ifndef TOOLS_FORMATS_SACCTMGR_READER_H
#define TOOLS_FORMATS_SACCTMGR_READER_H

#include "tools/formats/sacctmgr.h"

struct dump_reader {
    struct dump *dump;
    const char *file;
    unsigned line;
    unsigned mistakes;
    GPtrArray *errors;
};

struct dump *dump_create(void);

/* Starts on a file. Returns a copy of its text, with no byte order mark and with LF for each line
 * ending; or NULL if it is too large, or is no text. */
char *dump_reader_start(struct dump_reader *reader, const char *file, const char *text,
                        size_t length);

/* Reports a mistake on the line in hand, and returns false. */
bool dump_refuse(struct dump_reader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether so many mistakes have been reported that reading should stop. */
bool dump_reader_gave_up(const struct dump_reader *reader);

/* A copy that lives as long as the dump. Equal texts get the same address. */
const char *dump_keep(struct dump *dump, const char *text);
const char *dump_keep_lower(struct dump *dump, const char *text);

/* Reports a name that a policy could not hold. `what` is "user", say. */
bool dump_check_name(struct dump_reader *reader, const char *what, const char *name);

/* Adds a record with no settings for the line in hand. */
struct dump_record *dump_add_record(struct dump_reader *reader, enum record_kind kind,
                                    const char *name, struct dump_record *parent);

/* Call once the record has its settings. Reports it if an earlier one is for the same thing. */
bool dump_finish_record(struct dump_reader *reader, struct dump_record *record);

/* In sacctmgr_settings.c. A key may be shortened as sacctmgr allows, and may end in + or -. */
enum setting_key setting_key_named(const char *name);
bool dump_add_setting(struct dump_reader *reader, struct dump_record *record, const char *name,
                      const char *value);

#endif
