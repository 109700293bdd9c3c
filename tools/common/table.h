/* A table of text, printed with its columns aligned. */
#ifndef TOOLS_COMMON_TABLE_H
#define TOOLS_COMMON_TABLE_H

#include <glib.h>
#include <stdio.h>

/* `alignment` has a letter for each column, 'l' or 'r'. Headings are just the first row. */
struct table *table_create(const char *alignment);
void table_destroy(struct table *table);

/* Adds the next cell, starting a new row when the last is full. The text is made printable. */
void table_add(struct table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Each line starts with `indent`, and ends without spaces. */
void table_print(const struct table *table, const char *indent, FILE *out);

#endif
