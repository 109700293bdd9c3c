/* What the commands' HTML pages share. A page is one file, which has no script and fetches
 * nothing. */
#ifndef TOOLS_COMMON_HTML_H
#define TOOLS_COMMON_HTML_H

/* A printable copy, in which no character is markup. */
char *html_escape(const char *text);

/* Prints a page up to its first heading. `style` is CSS to go after the common rules. */
void html_begin(const char *title, const char *style);

/* The distance between a chart's grid lines: rounds up to 1, 2 or 5 times a power of ten. */
double chart_round_step(double rough);

#endif
