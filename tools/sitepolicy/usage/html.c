/* Prints a report as one HTML file, which has no script and fetches nothing. Every text that
 * comes from the ledger or the policy is escaped, as users choose the names of their jobs. */
#include <stdio.h>
#include <string.h>

#include "lib/accounting/balance.h"
#include "lib/util/text.h"
#include "tools/sitepolicy/granted.h"
#include "tools/sitepolicy/usage/burn.h"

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
    ".area { fill: currentColor; opacity: .12 }\n"
    "</style>\n";

static char *escaped(const char *text)
{
    g_autofree char *line = printable(text);
    return g_markup_escape_text(line, -1);
}

static char *anchor_of(const char *account)
{
    g_autofree char *line = printable(account);
    return g_uri_escape_string(line, NULL, FALSE);
}

static const char *class_of(const struct column *column)
{
    if (column->numeric)
        return " class=\"number\"";
    return "";
}

static void print_row(const struct column *columns, const json_t *row, bool linked)
{
    fputs("<tr>", stdout);
    for (; columns->key; columns++) {
        g_autofree char *text = cell_text(row, columns);
        g_autofree char *html = escaped(text);
        if (linked && !strcmp(columns->key, "account")) {
            g_autofree char *anchor = anchor_of(text);
            printf("<td><a href=\"#account-%s\">%s</a></td>", anchor, html);
        } else {
            printf("<td%s>%s</td>", class_of(columns), html);
        }
    }
    puts("</tr>");
}

/* With a `total`, it is the summary at the top, and links to the accounts. */
static void print_sheet(struct sheet sheet, const char *caption, json_t *total)
{
    if (!sheet.length)
        return;
    printf("<div class=\"sheet\"><table><caption>%s</caption>\n<thead><tr>", caption);
    for (const struct column *column = sheet.columns; column->key; column++)
        printf("<th%s>%s</th>", class_of(column), column->heading);
    puts("</tr></thead>\n<tbody>");
    for (guint i = 0; i < sheet.length; i++) {
        g_autoptr(json_t) row = sheet.row(&sheet, i);
        print_row(sheet.columns, row, total != NULL);
    }
    puts("</tbody>");
    if (total) {
        json_object_set_new(total, sheet.columns[0].key, json_string("Total"));
        fputs("<tfoot>", stdout);
        print_row(sheet.columns, total, false);
        puts("</tfoot>");
    }
    puts("</table></div>");
}

static void print_account(const struct report *report, const GPtrArray *timelines,
                          const char *account)
{
    g_autofree char *anchor = anchor_of(account);
    g_autofree char *name = escaped(account);
    printf("<section id=\"account-%s\">\n<h2>%s</h2>\n<div class=\"charts\">\n", anchor, name);
    for (guint i = 0; i < timelines->len; i++)
        for (int unit = 0; unit < report->query.policy->units.count; unit++)
            print_burn_down(report, timelines->pdata[i], account, unit);
    puts("</div>");

    g_autoptr(GArray) users = report_users_of(report, account);
    print_sheet(sheet_of_rows(&report->query, BY_USER, users), "Users", NULL);
    if (!users->len)
        puts("<p class=\"note\">No job ran.</p>");
    g_autoptr(GPtrArray) grants = g_ptr_array_new();
    for (guint i = 0; i < report->grants->len; i++) {
        struct ledger_grant *grant = report->grants->pdata[i];
        if (!strcmp(grant->account, account))
            g_ptr_array_add(grants, grant);
    }
    print_sheet(sheet_of_grants(&report->query, grants), "Grants", NULL);
    puts("</section>");
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Those that ran jobs; and unless the report is of one user, those with hours to use. */
static GPtrArray *accounts_to_show(const struct report *report)
{
    const struct report_query *query = &report->query;
    bool all = !query->account && !query->user;
    GPtrArray *names;
    if (all)
        names = policy_account_names(query->policy);
    else
        names = g_ptr_array_new();
    for (guint i = names->len; query->allocation && i-- > 0;)
        if (!allocation_covers(query->allocation, names->pdata[i]))
            g_ptr_array_remove_index_fast(names, i);
    for (guint i = 0; all && i < report->grants->len; i++)
        g_ptr_array_add(names, ((struct ledger_grant *)report->grants->pdata[i])->account);
    if (query->account)
        g_ptr_array_add(names, (char *)query->account);
    GHashTableIter each;
    g_hash_table_iter_init(&each, report->cells);
    for (void *name; g_hash_table_iter_next(&each, &name, NULL);)
        g_ptr_array_add(names, name);
    g_ptr_array_sort(names, by_name);
    return names;
}

bool print_usage_html(const struct report *report, struct ledger *ledger, GError **error)
{
    const struct report_query *query = &report->query;
    g_autoptr(GPtrArray) timelines = timelines_read(report, ledger, error);
    if (!timelines)
        return false;
    g_autofree char *plain_title = report_title(report);
    g_autofree char *title = escaped(plain_title);
    printf("%s<title>%s</title>\n</head>\n<body>\n<h1>%s</h1>\n"
           "<p class=\"note\">As of %s. The charts show whole periods, and all of an account's "
           "users.",
           head, title, title, show_instant(query->policy->zone, query->now).text);
    if (query->policy->allocations->len)
        fputs(" A dashed line is an even pace.", stdout);
    puts("</p>");

    g_autofree char *caption = g_strconcat("By ", grouping_names[query->by], NULL);
    g_autoptr(json_t) total = total_json(report);
    print_sheet(sheet_of_rows(query, query->by, report->rows), caption, total);
    g_autoptr(GPtrArray) accounts = accounts_to_show(report);
    for (guint i = 0; i < accounts->len; i++)
        if (i == 0 || by_name(&accounts->pdata[i - 1], &accounts->pdata[i]) != 0)
            print_account(report, timelines, accounts->pdata[i]);
    if (!accounts->len)
        puts("<p>No job ran.</p>");
    puts("</body>\n</html>");
    return true;
}
