/* Which of sacct's columns tells each field of a job. Replay, import and their caveats all go
 * by this one mapping, so they agree on what a file can tell. */
#ifndef TOOLS_FORMATS_SACCT_FIELDS_H
#define TOOLS_FORMATS_SACCT_FIELDS_H

#include "lib/job/field.h"
#include "tools/formats/sacct.h"

enum sacct_source_kind {
    SOURCE_COLUMN,  /* the field is unknown if the file has neither of its two columns */
    SOURCE_DERIVED, /* it is worked out from what every usable file has */
    SOURCE_NONE,    /* sacct never tells it */
};

struct sacct_source {
    enum sacct_source_kind kind;
    /* Only for SOURCE_COLUMN. The two are the same unless a second column also tells the field. */
    enum sacct_column column, alternative;
};

struct sacct_source sacct_source_of(enum field field);

/* The text in the field's column of the row; NULL if it is empty or the field has no column. */
const char *sacct_field_text(const struct sacct_row *row, enum field field);

#endif
