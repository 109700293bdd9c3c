/* Prints why a pending job waits, until when, and what its owner can do. */
#include "tools/sitepolicy/why/waiting.h"

#include <math.h>
#include <string.h>

#include "lib/accounting/load.h"
#include "tools/common/answer.h"
#include "tools/common/centre.h"
#include "tools/common/table.h"

/* Of a cap. One that this release does not know is shown as a plain count. */
static enum cap_resource resource_of(const json_t *wait)
{
    for (enum cap_resource resource = 0; resource < CAP_RESOURCES; resource++)
        if (!g_strcmp0(text_at(wait, "resource"), cap_resources[resource].key))
            return resource;
    return CAP_JOBS;
}

static void add_end(struct table *table, const json_t *job)
{
    if (text_at(job, "ends_by"))
        table_add(table, "%s", show_minute(text_at(job, "ends_by")).text);
    else if (flag_at(job, "suspended"))
        table_add(table, "(suspended)");
    else
        table_add(table, "(no time limit)");
}

static void print_jobs_in_the_way(const json_t *wait, bool cap)
{
    const json_t *jobs = json_object_get(wait, "jobs");
    double unlisted = number_at(wait, "job_count") - (double)json_array_size(jobs);
    if (number_at(wait, "job_count") == 0)
        return;
    if (cap)
        puts("In its way:");
    else
        puts("Running jobs have committed hours, and give back what they leave:");
    struct table *table = table_create("llrl");
    table_add(table, "JOB");
    table_add(table, "USER");
    const char *label = text_at(wait, "label");
    if (!label)
        label = text_at(wait, "resource");
    g_autofree char *heading = g_ascii_strup(label, -1);
    table_add(table, "%s", g_strdelimit(heading, "_", '-'));
    table_add(table, "ENDS BY");
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        table_add(table, "%s", text_at(job, "job"));
        table_add(table, "%s", text_at(job, "user"));
        if (cap)
            table_add(table, "%s", show_amount(resource_of(wait), number_at(job, "amount")).text);
        else
            table_add(table, "%s", show_hours(number_at(job, "amount")).text);
        add_end(table, job);
    }
    table_print(table, "  ", stdout);
    table_destroy(table);
    if (unlisted > 0)
        printf("  and %.0f more\n", unlisted);
}

static void print_cause(const char *start, const json_t *wait)
{
    print_line("%s the %s %s: %s.", start, text_at(wait, "kind"), text_at(wait, "name"),
               text_at(wait, "text"));
}

static void print_whole_nodes(const json_t *wait)
{
    const json_t *whole = json_object_get(wait, "whole_nodes");
    if (!whole)
        return;
    enum cap_resource resource = resource_of(wait);
    printf("It asks for %s and counts as %s, because ",
           show_load(resource, number_at(whole, "asked")).text,
           show_amount(resource, number_at(wait, "needed")).text);
    if (flag_at(whole, "by_partition"))
        puts("its partition gives every job whole nodes.");
    else
        puts("--exclusive gives it whole nodes. Submit it without that, if it can share them.");
}

/* Under a limit that is not ordered, any job that comes later may take the room. */
static bool is_ordered_everywhere(const json_t *wait)
{
    const json_t *also = json_object_get(wait, "also");
    for (size_t i = 0; i < json_array_size(also); i++)
        if (!flag_at(json_array_get(also, i), "ordered"))
            return false;
    return flag_at(wait, "ordered");
}

static void print_promise(const json_t *wait)
{
    struct shown by = show_minute(text_at(wait, "room_by"));
    if (is_ordered_everywhere(wait))
        printf("It is first in line. There will be room by %s at the latest, unless a job that "
               "outranks it arrives.\n",
               by.text);
    else
        printf("There will be room by %s at the latest, unless other jobs take it first.\n",
               by.text);
}

static void print_no_promise(const json_t *wait, bool cap)
{
    struct shown until = show_minute(text_at(wait, "blocked_until"));
    if (cap)
        printf("The jobs in its way may run until %s. That is no start time", until.text);
    else
        printf("There will be enough hours on %s. That is no start time", until.text);
    double rivals = number_at(wait, "rivals");
    if (rivals == 0)
        puts(": other jobs may take the room first.");
    else if (flag_at(wait, "ordered"))
        printf(": it is in line behind at least %.0f other job%s.\n", rivals, plural(rivals));
    else
        printf(": the room goes to whichever job fits, and it competes with %.0f other%s.\n",
               rivals, plural(rivals));
}

static void print_outlook(const json_t *wait, bool cap)
{
    const char *until = text_at(wait, "blocked_until");
    if (flag_at(wait, "never"))
        puts("Make it smaller with scontrol update, or cancel it.");
    else if (text_at(wait, "room_by"))
        print_promise(wait);
    else if (flag_at(wait, "kept"))
        puts("It is in line behind that job, so nothing says when it will start.");
    else if (until)
        print_no_promise(wait, cap);
    else if (cap)
        puts("Nothing says when there will be room: a job in its way has no known end.");
    else if (flag_at(wait, "no_award"))
        puts("No later award can pay for it. Give it another Account with scontrol update, or ask "
             "for an award.");
    else if (text_at(wait, "member"))
        puts("A new period will not be enough. Make it smaller, or ask for a higher limit as a "
             "member.");
    else if (text_at(wait, "resource"))
        puts("A new period will not be enough. Make it smaller, or ask an admin for a grant.");
}

static void print_advice(const char *job, const json_t *wait)
{
    const char *limit = text_at(wait, "time_limit_that_fits");
    if (limit)
        print_line("With a time limit of %s it would have room now: scontrol update job=%s "
                   "TimeLimit=%s",
                   limit, job, limit);
    double array = number_at(wait, "array_to_hold");
    if (isfinite(array))
        printf("The tasks of array %.0f take the room as it comes free. To let this job go first: "
               "scontrol hold %.0f, and scontrol release %.0f once it runs.\n",
               array, array, array);
}

static void print_wait(const char *job, const json_t *wait)
{
    bool cap = !g_strcmp0(text_at(wait, "kind"), "cap");
    print_cause("It waits for", wait);
    print_whole_nodes(wait);
    if (text_at(wait, "message"))
        print_line("%s", text_at(wait, "message"));
    const json_t *also = json_object_get(wait, "also");
    print_jobs_in_the_way(wait, cap);
    for (size_t i = 0; i < json_array_size(also); i++)
        print_cause("It also waits for", json_array_get(also, i));
    if (json_object_get(wait, "centre"))
        centre_print_wait(wait);
    if (!flag_at(wait, "for_sync"))
        print_outlook(wait, cap);
    print_advice(job, wait);
}

static const char *full_reason(const json_t *answer)
{
    if (text_at(answer, "reason_text"))
        return text_at(answer, "reason_text");
    return text_at(answer, "reason");
}

void print_pending(const char *job, const json_t *answer)
{
    const json_t *wait = json_object_get(answer, "waiting_for");
    const json_t *later = json_object_get(answer, "would_wait_for");
    bool parked = g_str_has_prefix(text_at(answer, "reason"), "BurstBuffer");
    if (wait)
        print_wait(job, wait);
    else if (text_at(answer, "barred"))
        print_line("The site's policy does not let it start (%s).", text_at(answer, "barred"));
    else if (parked && text_at(answer, "reason_text"))
        print_line("When it was last tried, it had to wait (%s). It will be tried again.",
                   text_at(answer, "reason_text"));
    else
        print_line("%s (Slurm's reason is %s.)", text_at(answer, "explanation"),
                   full_reason(answer));
    if (later)
        print_cause("As things stand, it would then wait for", later);
    else if (!wait && text_at(answer, "expected_start"))
        printf("Slurm expects it to start by %s.\n",
               show_minute(text_at(answer, "expected_start")).text);
}
