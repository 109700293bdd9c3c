/* Prints a report as one HTML file, which has no script and fetches nothing. Every text that
 * comes from the ledger or the policy is escaped, as users choose the names of their jobs. */
#include <stdio.h>
#include <string.h>

#include "lib/accounting/balance.h"
#include "lib/util/text.h"
#include "tools/common/html.h"
#include "tools/sitepolicy/granted.h"
#include "tools/sitepolicy/usage/burn.h"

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
        g_autofree char *html = html_escape(text);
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
    g_autofree char *name = html_escape(account);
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
    g_autofree char *title = report_title(report);
    html_begin(title, "");
    printf("<p class=\"note\">As of %s. The charts show whole periods, and all of an account's "
           "users.",
           show_instant(query->policy->zone, query->now).text);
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
