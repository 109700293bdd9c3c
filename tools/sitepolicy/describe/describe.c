/* Writes the sections of the document that tells a site's users what is enforced. */
#include "tools/sitepolicy/describe/describe.h"

#include <inttypes.h>
#include <math.h>

#include "lib/lua/hooks.h"
#include "lib/util/text.h"
#include "tools/sitepolicy/describe/limits.h"
#include "tools/sitepolicy/describe/markdown.h"
#include "tools/sitepolicy/describe/rules.h"
#include "tools/sitepolicy/describe/units.h"

static void append_hardware(GString *out, const struct node_group *group)
{
    const struct node_kind *kind = group->kind;
    g_string_append_printf(out, "%" PRId64 " with %" PRId64 " cores, %s GB", group->count,
                           kind->cores, show_number(round((double)kind->memory / 102.4) / 10).text);
    for (size_t i = 0; i < kind->gpus.length; i++) {
        g_string_append_printf(out, ", %" PRId64 " ", kind->gpus.of[i].count);
        if (*kind->gpus.of[i].type)
            markdown_text(out, kind->gpus.of[i].type);
        else
            g_string_append(out, "GPUs");
    }
}

static void append_partitions(GString *out, const struct slurm_conf *conf)
{
    g_string_append(out, "\n## Partitions\n\n| Partition | Longest job | Nodes |\n|---|---|---|\n");
    for (guint i = 0; i < conf->listed->len; i++) {
        const struct partition *partition = conf->listed->pdata[i];
        g_string_append(out, "| ");
        markdown_code(out, partition->name);
        if (partition == conf->cluster->default_partition)
            g_string_append(out, " (default)");
        if (partition->max_time == UNSET)
            g_string_append(out, " | no limit | ");
        else
            g_string_append_printf(out, " | %s | ", show_time(partition->max_time).text);
        for (guint j = 0; j < partition->groups->len; j++) {
            if (j)
                g_string_append(out, "; ");
            append_hardware(out, &g_array_index(partition->groups, struct node_group, j));
        }
        if (partition->exclusive)
            g_string_append(out, "; whole nodes only");
        g_string_append(out, " |\n");
    }
}

static void append_gpus(GString *out, const struct policy *policy)
{
    g_string_append(out,
                    "\n## GPUs\n\nChoose a type with `--gpu-type`, or let `--gpu-mem` pick the "
                    "smallest with enough memory.\n\n"
                    "| Type | Memory | Counts toward caps as | GPU-hours for each hour |\n"
                    "|---|---|--:|--:|\n");
    for (guint i = 0; i < policy->gpu_types->len; i++) {
        const struct gpu_type *type = policy->gpu_types->pdata[i];
        g_string_append(out, "| ");
        markdown_code(out, type->name);
        for (GStrv alias = type->aliases; *alias; alias++) {
            g_string_append(out, " or ");
            markdown_code(out, *alias);
        }
        if (type->slice_of) {
            g_string_append(out, ", a MIG slice of ");
            markdown_text(out, type->slice_of);
        }
        g_string_append(out, " | ");
        if (type->memory != UNSET)
            g_string_append(out, show_size(type->memory).text);
        g_string_append_printf(out, " | %s | %s |\n", show_number(type->weight).text,
                               show_number(type->charge).text);
    }
}

static bool has_hooks(const struct site *site, bool priority)
{
    return site->hooks && hooks_names(site->hooks, priority)->len;
}

static void append_hooks(GString *out, const GPtrArray *names, const char *what_they_do)
{
    g_string_append_printf(out, "\nThe site's own scripts also %s: ", what_they_do);
    for (guint i = 0; i < names->len; i++) {
        if (i)
            g_string_append(out, ", ");
        markdown_code(out, names->pdata[i]);
    }
    g_string_append(out, ".\n");
}

static void append_rules(GString *out, const struct site *site)
{
    const GPtrArray *rules = site->policy->rules;
    bool enforced = !rules->len && !site->policy->audit;
    for (guint i = 0; i < rules->len; i++)
        if (!((const struct rule *)rules->pdata[i])->audit)
            enforced = true;
    g_string_append(out, "\n## Rules\n\n");
    if (enforced)
        g_string_append(out, "A job that breaks a rule is refused, and the message says how to "
                             "fix it.");
    else
        g_string_append(out, "None of these is enforced yet.");
    g_string_append(out,
                    " `sbatch --test-only --explain-policy` shows what would happen to a job.\n");
    if (rules->len)
        g_string_append_c(out, '\n');
    for (guint i = 0; i < rules->len; i++)
        describe_rule(out, site->policy, rules->pdata[i]);
    if (has_hooks(site, false))
        append_hooks(out, hooks_names(site->hooks, false), "check jobs, and may change them");
}

static void append_caps(GString *out, const struct policy *policy)
{
    bool enforced = false;
    for (guint i = 0; i < policy->caps->len; i++)
        if (!((const struct cap *)policy->caps->pdata[i])->audit)
            enforced = true;
    g_string_append(out, "\n## Limits on running jobs\n\n");
    if (enforced)
        g_string_append(out, "A job that would pass a limit waits, and starts by itself when "
                             "there is room.\n\n");
    else
        g_string_append(out, "None of these is enforced yet.\n\n");
    for (guint i = 0; i < policy->caps->len; i++)
        describe_cap(out, policy, policy->caps->pdata[i]);
}

static void append_hours(GString *out, const struct policy *policy)
{
    g_string_append(out, "\n## Hours\n\nJobs are charged as they run, for ");
    if (policy->units.count == UNITS_BUILT_IN)
        g_string_append(out, "the physical cores and the GPUs that they hold.");
    else
        g_string_append(out, "what they hold, in the units above.");
    g_string_append(out, " `myusage` shows what you have used and what is left.\n");
    describe_refunds(out, policy);
    for (guint i = 0; i < policy->allocations->len; i++)
        describe_allocation(out, policy, policy->allocations->pdata[i]);
    if (policy->rates->len)
        g_string_append(out, "\nThe first of these rates that fits a job scales its charge:\n\n");
    for (guint i = 0; i < policy->rates->len; i++)
        describe_rate(out, policy, policy->rates->pdata[i]);
}

static char *describe_counting(const struct policy *policy)
{
    double cores_per_gpu = policy->priority.worth.of[UNIT_GPU_HOURS];
    if (policy->priority.unit == UNIT_CORE_HOURS)
        return g_strdup_printf("A GPU-hour counts as %s core-hour%s",
                               show_number(cores_per_gpu).text, plural(cores_per_gpu));
    GString *text = g_string_new("Usage is counted in ");
    markdown_text(text, policy->units.of[policy->priority.unit].label);
    return g_string_free(text, FALSE);
}

static void append_priority(GString *out, const struct site *site)
{
    const struct priority_policy *priority = &site->policy->priority;
    const char *period = period_kind_name(priority->period);
    const char *shares = "";
    if (g_hash_table_size(priority->shares))
        shares = ", and some users have larger or smaller shares";
    g_autofree char *counting = describe_counting(site->policy);
    g_autofree char *used =
        g_strdup_printf("the less you have used this %s. %s%s", period, counting, shares);
    g_autofree char *account_used = g_strdup_printf(
        "the less its account has used this %s, for the account's shares. %s", period, counting);
    g_autofree char *jobs = g_strdup_printf("the fewer jobs you have started this %s", period);
    g_autofree char *age =
        g_strdup_printf("the longer it has waited, up to %s", show_time(priority->max_age).text);
    const char *const meanings[FACTORS] = {
        [FACTOR_FAIRSHARE] = used,
        [FACTOR_JOB_COUNT] = jobs,
        [FACTOR_ALLOCATION] = "the more of its account's hours are left",
        [FACTOR_AGE] = age,
        [FACTOR_SIZE] = priority->favour_large ? "the larger it is" : "the smaller it is",
        [FACTOR_TIME] = "the shorter its time limit is",
        [FACTOR_ACCOUNT_FAIRSHARE] = account_used,
        [FACTOR_PACE] = "the less its account is ahead of spending its hours at an even pace",
    };
    g_string_append(out, "\n## Who goes first\n\n");
    if (site->policy->audit)
        g_string_append(out, "This order is not in use yet.\n\n");
    const char *heading = "Jobs with more points go first; with equal points, the older job.\n\n"
                          "| Up to | A job gets more points |\n|--:|---|\n";
    for (enum factor factor = 0; factor < FACTORS; factor++) {
        if (priority->weights[factor] <= 0)
            continue;
        g_string_append_printf(out, "%s| %s | %s |\n", heading,
                               show_number(priority->weights[factor]).text, meanings[factor]);
        heading = "";
    }
    if (*heading)
        g_string_append(out, "Jobs start in the order in which they were submitted, except that a "
                             "later one may fill a gap.\n");
    if (has_hooks(site, true))
        append_hooks(out, hooks_names(site->hooks, true), "add points");
    g_string_append(out, "\n`sitepolicy why JOBID` says why a job is waiting.\n");
}

static void append_heading(GString *out, const struct policy *policy, const struct slurm_conf *conf)
{
    g_string_append(out, "# Running jobs on ");
    if (conf && *conf->cluster->name)
        markdown_text(out, conf->cluster->name);
    else
        g_string_append(out, "this cluster");
    g_string_append(out, "\n\nThis page is generated from the policy that the scheduler enforces.");
    if (policy->audit)
        g_string_append(out,
                        " The policy is in audit mode: nothing in it refuses or delays a job yet.");
    if (policy->zone_name && (policy->allocations->len || policy->priority.present)) {
        g_string_append(out, " Periods begin at midnight in the time zone ");
        markdown_text(out, policy->zone_name);
        g_string_append_c(out, '.');
    }
    if (policy->help) {
        bool link = g_regex_match_simple("^https?://[^ <>]+$", policy->help, 0, 0);
        g_string_append(out, " For more, see ");
        if (link)
            g_string_append_printf(out, "<%s>", policy->help);
        else
            markdown_text(out, policy->help);
        g_string_append_c(out, '.');
    }
    g_string_append_c(out, '\n');
}

char *describe_policy(const struct site *site, const struct slurm_conf *conf)
{
    const struct policy *policy = site->policy;
    GString *out = g_string_new(NULL);
    append_heading(out, policy, conf);
    if (conf && conf->listed->len)
        append_partitions(out, conf);
    if (policy->gpu_types->len)
        append_gpus(out, policy);
    if (policy->rules->len || has_hooks(site, false))
        append_rules(out, site);
    if (policy->caps->len)
        append_caps(out, policy);
    if ((policy->has_accounts || policy->accounts_from_slurm) && !(conf && conf->associations))
        g_string_append(out, "\n## Accounts\n\nEach job runs on one of your accounts. If you have "
                             "several and no default, choose one with `--account`.\n");
    describe_units(out, policy);
    if (policy->allocations->len || policy->rates->len || policy->units.count > UNITS_BUILT_IN)
        append_hours(out, policy);
    else
        describe_refunds(out, policy);
    if (policy->priority.present || has_hooks(site, true))
        append_priority(out, site);
    return g_string_free(out, FALSE);
}
