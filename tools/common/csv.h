/* Writes users' text as CSV. */
#ifndef TOOLS_COMMON_CSV_H
#define TOOLS_COMMON_CSV_H

#include <stdio.h>

/* Writes one field, made printable, which no spreadsheet will take for a formula. */
void csv_write_text(FILE *out, const char *text);

#endif
