/* Appends text so that Markdown shows it as it is, whatever characters it holds. */
#ifndef TOOLS_SITEPOLICY_DESCRIBE_MARKDOWN_H
#define TOOLS_SITEPOLICY_DESCRIBE_MARKDOWN_H

#include <glib.h>

/* As plain text, or as code. Both may stand in a table's cell. */
void markdown_text(GString *out, const char *text);
void markdown_code(GString *out, const char *text);

/* As plain text at the very start of a list's item, where more characters have a meaning. */
void markdown_item_text(GString *out, const char *text);

#endif
