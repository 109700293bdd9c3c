/* Prints the caller's caps, with what is held against each, and how many jobs wait for hours. */
#include "tools/myusage/caps.h"

#include "lib/accounting/load.h"
#include "tools/common/answer.h"
#include "tools/common/table.h"

/* "6 of 8 GPUs, 3 of 100 jobs queued or running" */
static char *describe_held(const json_t *resources)
{
    GString *text = g_string_new(NULL);
    for (enum cap_resource r = 0; r < CAP_RESOURCES; r++) {
        const json_t *figures = json_object_get(resources, cap_resources[r].key);
        if (!figures)
            continue;
        append_separated(text, ", ", show_amount(r, number_at(figures, "held")).text);
        g_string_append_printf(text, " of %s", show_load(r, number_at(figures, "max")).text);
        if (r == CAP_QUEUED)
            g_string_append(text, " queued or running");
    }
    return g_string_free(text, FALSE);
}

void print_caps(const json_t *caps)
{
    if (!json_array_size(caps))
        return;
    static const char *const headings[] = {"CAP", "HOLDER", "HOLDS", "YOUR JOBS WAITING"};
    struct table *table = table_create("llll");
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        table_add(table, "%s", headings[i]);
    for (size_t i = 0; i < json_array_size(caps); i++) {
        const json_t *cap = json_array_get(caps, i);
        table_add(table, "%s", text_at(cap, "name"));
        if (!g_strcmp0(text_at(cap, "per"), "all"))
            table_add(table, "all users");
        else
            table_add(table, "%s %s", text_at(cap, "per"), text_at(cap, "holder"));
        g_autofree char *held = describe_held(json_object_get(cap, "resources"));
        table_add(table, "%s", held);
        if (flag_at(cap, "enforced"))
            table_add(table, "%.0f", number_at(cap, "waiting_jobs"));
        else
            table_add(table, "(not enforced yet)");
    }
    putchar('\n');
    table_print(table, "", stdout);
    table_destroy(table);
}

int64_t balance_waiting_jobs(const json_t *balance)
{
    return json_integer_value(json_object_get(balance, "waiting_jobs"));
}

void print_waiting_jobs(const json_t *balance)
{
    double count = (double)balance_waiting_jobs(balance);
    if (count > 0)
        printf("  Waiting:        %.0f job%s, for hours. `sitepolicy why` says more.\n", count,
               plural(count));
}
