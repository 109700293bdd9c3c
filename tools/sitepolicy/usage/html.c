/* Prints a report as one HTML file, which has no script and fetches nothing. Every text that
 * comes from the ledger or the policy is escaped, as users choose the names of their jobs. */
#include "tools/common/html.h"

#include <stdio.h>
#include <string.h>

#include "lib/util/text.h"
#include "tools/sitepolicy/granted.h"
#include "tools/sitepolicy/usage/chart.h"
#include "tools/sitepolicy/usage/sheet.h"

static const char style[] =
    ".awards { font-size: .85rem } .awards th, .awards td { padding-right: .6rem }\n"
    ".awards td:last-child:not(.number) { min-width: 0; white-space: nowrap }\n"
    ".awards td { position: relative }\n"
    ".bar { position: absolute; left: 0; bottom: 0; height: 3px; background: currentColor }\n";

/* What the page has on one account. The lists only borrow. */
struct section {
    GPtrArray *periods, *corrections, *grants;
    GArray *users;
    GPtrArray *children; /* their names */
};

struct page {
    const struct report *report;
    GTree *sections; /* account -> struct section */
};

static void section_destroy(void *data)
{
    struct section *section = data;
    g_ptr_array_unref(section->periods);
    g_ptr_array_unref(section->corrections);
    g_ptr_array_unref(section->grants);
    g_array_unref(section->users);
    g_ptr_array_unref(section->children);
    g_free(section);
}

static struct section *section_open(struct page *page, const char *account)
{
    struct section *section = g_tree_lookup(page->sections, account);
    if (section)
        return section;
    section = g_new(struct section, 1);
    *section =
        (struct section){g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new(),
                         g_array_new(FALSE, FALSE, sizeof(struct usage_row)), g_ptr_array_new()};
    g_tree_insert(page->sections, (char *)account, section);
    return section;
}

static gboolean add_to_parent(void *account, G_GNUC_UNUSED void *section, void *user_data)
{
    struct page *page = user_data;
    const char *name = query_parent_of(&page->report->query, account);
    struct section *parent = g_tree_lookup(page->sections, or_empty(name));
    if (parent)
        g_ptr_array_add(parent->children, account);
    return FALSE;
}

/* Those with usage; and unless the report is of one user or of some jobs, all that might have. */
static void fill_sections(struct page *page, const GPtrArray *corrections)
{
    const struct report *report = page->report;
    const struct report_query *query = &report->query;
    bool all = !query->user && !query->jobs;
    if (query->account)
        section_open(page, query->account);
    g_autoptr(GPtrArray) names = policy_account_names(query->policy);
    for (guint i = 0; all && i < names->len; i++)
        if (query_has_account(query, names->pdata[i]) &&
            (!query->allocation || allocation_covers(query->allocation, names->pdata[i])))
            section_open(page, names->pdata[i]);
    for (guint i = 0; i < report->members->len; i++) {
        const struct usage_row *row = &g_array_index(report->members, struct usage_row, i);
        g_array_append_vals(section_open(page, row->key->of[BY_ACCOUNT])->users, row, 1);
    }
    for (guint i = 0; i < corrections->len; i++) {
        struct correction_row *row = corrections->pdata[i];
        g_ptr_array_add(section_open(page, row->account)->corrections, row);
    }
    for (guint i = 0; i < report->awards->periods->len; i++) {
        struct account_period *period = report->awards->periods->pdata[i];
        if ((period->book->name && period->source != FIGURE_NONE) ||
            g_tree_lookup(page->sections, period->account))
            g_ptr_array_add(section_open(page, period->account)->periods, period);
    }
    for (guint i = 0; i < report->grants->len; i++) {
        struct ledger_grant *grant = report->grants->pdata[i];
        if (all || g_tree_lookup(page->sections, grant->account))
            g_ptr_array_add(section_open(page, grant->account)->grants, grant);
    }
    g_tree_foreach(page->sections, add_to_parent, page);
}

static char *anchor_of(const char *account)
{
    g_autofree char *line = printable(account);
    return g_uri_escape_string(line, NULL, FALSE);
}

/* As a link, if the page has a section for it. */
static void print_account_name(const struct page *page, const char *account)
{
    g_autofree char *html = html_escape(account);
    g_autofree char *anchor = anchor_of(account);
    if (g_tree_lookup(page->sections, account))
        printf("<a href=\"#account-%s\">%s</a>", anchor, html);
    else
        fputs(html, stdout);
}

static const char *class_of(const struct column *column)
{
    if (column_is_numeric(column))
        return " class=\"number\"";
    return "";
}

static void print_bar(double percent)
{
    printf("<span class=\"bar %s\" style=\"width: %.0f%%\"></span>",
           percent > 100 ? "over" : "within", CLAMP(percent, 0, 100));
}

static void print_row(const struct page *page, const struct column *columns, const json_t *row)
{
    fputs("<tr>", stdout);
    for (; columns->key; columns++) {
        g_autofree char *text = cell_text(row, columns);
        g_autofree char *html = html_escape(text);
        printf("<td%s>", class_of(columns));
        if (!strcmp(columns->key, "account") || !strcmp(columns->key, "parent"))
            print_account_name(page, text);
        else
            fputs(html, stdout);
        if (columns->kind == CELL_PERCENT)
            print_bar(json_number_value(cell_value(row, columns)));
        fputs("</td>", stdout);
    }
    puts("</tr>");
}

/* `total` may be NULL. */
static void print_sheet(const struct page *page, struct sheet whole, const char *caption,
                        json_t *total)
{
    struct sheet sheet = sheet_for_people(whole);
    if (!sheet.length)
        return;
    printf("<div class=\"sheet\"><table><caption>%s</caption>\n<thead><tr>", caption);
    for (const struct column *column = sheet.columns; column->key; column++) {
        g_autofree char *heading = html_escape(column->heading);
        printf("<th%s>%s</th>", class_of(column), heading);
    }
    puts("</tr></thead>\n<tbody>");
    for (guint i = 0; i < sheet.length; i++) {
        g_autoptr(json_t) row = sheet.row(&sheet, i);
        print_row(page, sheet.columns, row);
    }
    puts("</tbody>");
    if (total) {
        json_object_set_new(total, sheet.columns[0].key, json_string("Total"));
        fputs("<tfoot>", stdout);
        print_row(page, sheet.columns, total);
        puts("</tfoot>");
    }
    puts("</table></div>");
}

static void print_awards(const struct page *page, struct sheet sheet)
{
    if (!sheet.length)
        return;
    puts("<div class=\"awards\">");
    print_sheet(page, sheet, "Awarded and used", NULL);
    puts("</div>");
}

static void print_family(const struct page *page, const char *account, const GPtrArray *children)
{
    const char *parent = query_parent_of(&page->report->query, account);
    if (parent && g_tree_lookup(page->sections, parent)) {
        fputs("<p class=\"note\">Part of ", stdout);
        print_account_name(page, parent);
        puts(".</p>");
    }
    for (guint i = 0; i < children->len; i++) {
        fputs(i ? ", " : "<p class=\"note\">Sub-accounts: ", stdout);
        print_account_name(page, children->pdata[i]);
    }
    if (children->len)
        puts(".</p>");
}

static gboolean print_section(void *account, void *data, void *user_data)
{
    static const struct groupings by_user = {1, {BY_USER}};
    const struct section *section = data;
    const struct page *page = user_data;
    const struct report *report = page->report;
    g_autofree char *anchor = anchor_of(account);
    g_autofree char *name = html_escape(account);
    printf("<section id=\"account-%s\">\n<h2>%s</h2>\n", anchor, name);
    print_family(page, account, section->children);
    puts("<div class=\"charts\">");
    print_charts(report, section->periods);
    puts("</div>");

    g_autoptr(GArray) lines = award_lines(report, section->periods, false);
    print_awards(page,
                 sheet_without(sheet_without(sheet_of_awards(report, lines), "account"), "parent"));
    print_sheet(page, sheet_of_rows(report, &by_user, section->users), "Users", NULL);
    if (!section->users->len)
        puts("<p class=\"note\">No job was charged to this account itself.</p>");
    print_sheet(page, sheet_without(sheet_of_corrections(report, section->corrections), "account"),
                "Corrections", NULL);
    print_sheet(page, sheet_without(sheet_of_grants(report, section->grants), "account"), "Grants",
                NULL);
    puts("</section>");
    return FALSE;
}

static int by_name(const void *a, const void *b, G_GNUC_UNUSED void *user_data)
{
    return strcmp(a, b);
}

void print_usage_html(const struct report *report)
{
    const struct report_query *query = &report->query;
    g_autoptr(GPtrArray) corrections = corrections_folded(report->corrections);
    g_autoptr(GTree) sections = g_tree_new_full(by_name, NULL, NULL, section_destroy);
    struct page page = {report, sections};
    fill_sections(&page, corrections);

    g_autofree char *title = query_title(query);
    html_begin(title, style);
    printf("<p class=\"note\">As of %s. Awards cover whole periods. They and the charts count all "
           "of an account's users.",
           show_instant(query->policy->zone, query->now).text);
    if (query->policy->allocations->len)
        fputs(" A dashed line is an even pace.", stdout);
    puts("</p>");

    g_autofree char *by = groupings_text(&query->by, " and ");
    g_autofree char *caption = g_strconcat("By ", by, NULL);
    g_autoptr(json_t) total = total_json(report);
    print_sheet(&page, sheet_of_rows(report, &query->by, report->rows), caption, total);
    if (g_tree_nnodes(sections) > 1) {
        g_autoptr(GArray) lines = award_lines(report, report->awards->periods, true);
        print_awards(&page, sheet_of_awards(report, lines));
    }
    g_tree_foreach(sections, print_section, &page);
    if (!g_tree_nnodes(sections))
        puts("<p>No job ran.</p>");
    puts("</body>\n</html>");
}
