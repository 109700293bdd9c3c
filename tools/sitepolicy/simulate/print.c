/* Writes the outcome of a simulation. */
#include "tools/sitepolicy/simulate/print.h"

#include <inttypes.h>

#include "lib/simulate/statistics.h"
#include "tools/common/csv.h"
#include "tools/common/html.h"
#include "tools/common/table.h"
#include "tools/sitepolicy/simulate/charts.h"
#include "tools/sitepolicy/simulate/sections.h"

static const struct layout terminal_layout = {.rows = 12, .arrow = "->"};
static const struct layout page_layout = {.rows = 1000, .arrow = "→"};

static void print_section(const struct section *section)
{
    printf("\n%s\n", section->title);
    if (section->cells->len) {
        struct table *table = table_create(section->alignment->str);
        for (guint i = 0; i < section->cells->len; i++)
            table_add(table, "%s", (char *)section->cells->pdata[i]);
        table_print(table, "  ", stdout);
        table_destroy(table);
    }
    const char *bullet = section->cells->len ? "" : "- ";
    for (guint i = 0; i < section->notes->len; i++)
        printf("  %s%s\n", bullet, (char *)section->notes->pdata[i]);
}

void print_study_table(const json_t *report)
{
    g_autofree char *summary = report_summary(report);
    g_autoptr(GPtrArray) sections = sections_of(report, &terminal_layout);
    puts(summary);
    for (guint i = 0; i < sections->len; i++)
        print_section(sections->pdata[i]);
}

static void print_element(const char *tag, const char *attributes, const char *text)
{
    g_autofree char *html = html_escape(text);
    printf("<%s%s>%s</%s>", tag, attributes, html, tag);
}

static void print_html_table(const struct section *section)
{
    size_t width = section->alignment->len;
    puts("<div class=\"sheet\"><table>");
    for (guint i = 0; i < section->cells->len; i++) {
        if (i % width == 0)
            fputs("<tr>", stdout);
        print_element(i < width ? "th" : "td",
                      section->alignment->str[i % width] == 'r' ? " class=\"number\"" : "",
                      section->cells->pdata[i]);
        if (i % width == width - 1)
            puts("</tr>");
    }
    puts("</table></div>");
}

static void print_html_section(const struct section *section)
{
    fputs("<section>", stdout);
    print_element("h2", "", section->title);
    if (section->cells->len)
        print_html_table(section);
    for (guint i = 0; i < section->notes->len; i++)
        print_element("p", section->cells->len ? " class=\"note\"" : "", section->notes->pdata[i]);
    puts("</section>");
}

void print_study_page(const struct study *study, const json_t *report)
{
    g_autofree char *summary = report_summary(report);
    g_autoptr(GPtrArray) sections = sections_of(report, &page_layout);
    html_begin("Simulated waits", study_chart_style);
    print_element("p", " class=\"note\"", summary);
    print_html_section(sections->pdata[0]);
    print_study_charts(study, report);
    for (guint i = 1; i < sections->len; i++)
        print_html_section(sections->pdata[i]);
    puts("</body>\n</html>");
}

void print_study_jobs(const struct study *study, FILE *out)
{
    const struct workload *workload = study->trace->workload;
    const struct results *results = study->results[VIEW_CANDIDATE];
    fputs("job,user,submit,start,end,wait\n", out);
    for (guint i = 0; i < workload->jobs->len; i++) {
        const struct workload_job *job = workload_job(workload, i);
        const struct job_result *result = &results->jobs[i];
        csv_write_text(out, job->id);
        putc(',', out);
        csv_write_text(out, job->request->owner->name);
        fprintf(out, ",%" PRId64 ",", (int64_t)job->submit);
        if (result->fate == FATE_STARTED)
            fprintf(out, "%" PRId64 ",%" PRId64 ",%" PRId64 "\n", (int64_t)result->start,
                    (int64_t)result->start + result->seconds, result_wait(workload, results, i));
        else
            fputs(",,\n", out);
    }
}
