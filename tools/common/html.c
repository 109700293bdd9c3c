/* What the commands' HTML pages share. */
#include "tools/common/html.h"

#include <math.h>
#include <stdio.h>

#include "lib/util/text.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n<style>\n"
    ":root { color-scheme: light dark; --ink: #1c2430; --faint: #5b6675; --rule: #d9dee5;\n"
    "  --paper: #fff; --within: #1f66c1; --over: #c0392b }\n"
    "@media (prefers-color-scheme: dark) { :root { --ink: #e4e8ee; --faint: #9aa5b4;\n"
    "  --rule: #353d49; --paper: #161a20; --within: #6cabf7; --over: #f48779 } }\n"
    "body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper);\n"
    "  max-width: 68rem; margin: 2rem auto; padding: 0 1rem }\n"
    "h1 { font-size: 1.5rem; margin: 0 } h2 { font-size: 1.2rem; overflow-wrap: anywhere }\n"
    "section { border-top: 2px solid var(--rule); margin-top: 2rem }\n"
    "a { color: var(--within) } .note, th, caption { color: var(--faint) }\n"
    ".sheet { overflow-x: auto; margin: 1rem 0 } caption { text-align: left; font-weight: 600 }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
    "th, td { text-align: left; padding: .25rem 1rem .25rem 0; white-space: nowrap;\n"
    "  border-bottom: 1px solid var(--rule) } th:last-child, td:last-child { padding-right: 0 }\n"
    "td:last-child:not(.number) { white-space: normal; min-width: 12rem }\n"
    ".number { text-align: right } tfoot { font-weight: 600 }\n"
    ".charts { display: grid; gap: 1rem 2rem;\n"
    "  grid-template-columns: repeat(auto-fill, minmax(min(26rem, 100%), 1fr)) }\n"
    "figure { margin: 0; break-inside: avoid } figcaption { font-size: .9rem }\n"
    "svg text { font-size: 11px; fill: var(--faint); text-anchor: end }\n"
    "svg .date { text-anchor: middle } path { fill: none }\n"
    ".grid { stroke: var(--rule) } .axis, .pace { stroke: var(--faint) }\n"
    ".pace { stroke-dasharray: 4 4 } .within { color: var(--within) } .over { color: var(--over) "
    "}\n"
    ".line { stroke: currentColor; stroke-width: 2; stroke-linejoin: round }\n"
    ".area { fill: currentColor; opacity: .12 }\n";

char *html_escape(const char *text)
{
    g_autofree char *line = printable(text);
    return g_markup_escape_text(line, -1);
}

void html_begin(const char *title, const char *style)
{
    g_autofree char *html = html_escape(title);
    printf("%s%s</style>\n<title>%s</title>\n</head>\n<body>\n<h1>%s</h1>\n", head, style, html,
           html);
}

double chart_round_step(double rough)
{
    double power = pow(10, floor(log10(rough)));
    if (rough <= power)
        return power;
    if (rough <= 2 * power)
        return 2 * power;
    if (rough <= 5 * power)
        return 5 * power;
    return 10 * power;
}
