/* Writes the page that tells a site's users what is enforced. */
#include "tools/sitepolicy/describe/describe.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "lib/accounting/load.h"
#include "lib/lua/hooks.h"
#include "lib/util/text.h"

static const char *period_name(enum period_kind period)
{
    return period == PERIOD_MONTH ? "month" : "quarter";
}

static void append_hardware(GString *page, const struct node_group *group)
{
    const struct node_kind *kind = group->kind;
    g_string_append_printf(page, "%" PRId64 " with %" PRId64 " cores, %s GB", group->count,
                           kind->cores, show_number(round((double)kind->memory / 102.4) / 10).text);
    for (size_t i = 0; i < kind->gpus.length; i++) {
        g_string_append_printf(page, ", %" PRId64 " ", kind->gpus.of[i].count);
        markdown_text(page, *kind->gpus.of[i].type ? kind->gpus.of[i].type : "GPUs");
    }
}

static void append_partitions(GString *page, const struct slurm_conf *conf)
{
    g_string_append(page,
                    "\n## Partitions\n\n| Partition | Longest job | Nodes |\n|---|---|---|\n");
    for (guint i = 0; i < conf->listed->len; i++) {
        const struct partition *partition = conf->listed->pdata[i];
        g_string_append(page, "| ");
        markdown_code(page, partition->name);
        g_string_append_printf(
            page, "%s | %s | ", partition == conf->cluster->default_partition ? " (default)" : "",
            partition->max_time == UNSET ? "no limit" : show_time(partition->max_time).text);
        for (guint j = 0; j < partition->groups->len; j++) {
            g_string_append(page, j ? "; " : "");
            append_hardware(page, &g_array_index(partition->groups, struct node_group, j));
        }
        g_string_append(page, partition->exclusive ? "; whole nodes only |\n" : " |\n");
    }
}

static void append_gpus(GString *page, const struct policy *policy)
{
    g_string_append(page,
                    "\n## GPUs\n\nChoose a type with `--gpu-type`, or let `--gpu-mem` pick the "
                    "smallest with enough memory.\n\n"
                    "| Type | Memory | Counts toward caps as | GPU-hours for each hour |\n"
                    "|---|---|--:|--:|\n");
    for (guint i = 0; i < policy->gpu_types->len; i++) {
        const struct gpu_type *type = policy->gpu_types->pdata[i];
        g_string_append(page, "| ");
        markdown_code(page, type->name);
        for (GStrv alias = type->aliases; *alias; alias++) {
            g_string_append(page, " or ");
            markdown_code(page, *alias);
        }
        if (type->slice_of) {
            g_string_append(page, ", a MIG slice of ");
            markdown_text(page, type->slice_of);
        }
        g_string_append_printf(page, " | %s | %s | %s |\n",
                               type->memory == UNSET ? "" : show_size(type->memory).text,
                               show_number(type->weight).text, show_number(type->charge).text);
    }
}

static void append_hooks(GString *page, const struct site *site, bool priority)
{
    const GPtrArray *names = site->hooks ? hooks_names(site->hooks, priority) : NULL;
    if (!names || !names->len)
        return;
    g_string_append_printf(page, "\nThe site's own scripts also %s: ",
                           priority ? "add points" : "check jobs, and may change them");
    for (guint i = 0; i < names->len; i++) {
        markdown_code(page, names->pdata[i]);
        g_string_append(page, i + 1 < names->len ? ", " : ".\n");
    }
}

static void append_rules(GString *page, const struct site *site)
{
    const GPtrArray *rules = site->policy->rules;
    bool enforced = !rules->len && !site->policy->audit;
    for (guint i = 0; i < rules->len; i++)
        enforced |= !((const struct rule *)rules->pdata[i])->audit;
    g_string_append(page, "\n## Rules\n\n");
    if (enforced)
        g_string_append(page, "A job that breaks a rule is refused, and the message says how to "
                              "fix it.");
    else
        g_string_append(page, "None of these is enforced yet.");
    g_string_append(page,
                    " `sbatch --test-only --explain-policy` shows what would happen to a job.\n");
    g_string_append(page, rules->len ? "\n" : "");
    for (guint i = 0; i < rules->len; i++)
        describe_rule(page, site->policy, rules->pdata[i]);
    append_hooks(page, site, false);
}

static void end_sentence(GString *page, const char *message)
{
    g_string_append(page, message ? ". " : ".");
    markdown_text(page, message ? message : "");
    g_string_append_c(page, '\n');
}

static void append_caps(GString *page, const struct policy *policy)
{
    bool enforced = false;
    for (guint i = 0; i < policy->caps->len; i++)
        enforced |= !((const struct cap *)policy->caps->pdata[i])->audit;
    g_string_append(page, "\n## Limits on running jobs\n\n");
    if (enforced)
        g_string_append(page, "A job that would pass a limit waits, and starts by itself when "
                              "there is room.\n\n");
    else
        g_string_append(page, "None of these is enforced yet.\n\n");
    for (guint i = 0; i < policy->caps->len; i++) {
        const struct cap *cap = policy->caps->pdata[i];
        describe_item(page, cap->name, cap->audit);
        g_string_append_printf(page, "each %s may hold", cap->per_account ? "account" : "user");
        const char *before = " ";
        for (enum cap_resource resource = 0; resource < CAP_RESOURCES; resource++) {
            if (isinf(cap->max[resource]))
                continue;
            g_string_append_printf(page, "%s%s", before,
                                   show_load(resource, cap->max[resource]).text);
            before = " and ";
            if (resource == CAP_GPUS && cap->gpu_types) {
                g_string_append(page, " of the type ");
                describe_globs(page, policy, FIELD_GPU_TYPE, cap->gpu_types);
            }
        }
        g_string_append(page, " at once, in ");
        describe_selector(page, policy, &cap->selector);
        end_sentence(page, cap->message);
    }
}

static GList *sorted_keys(GHashTable *table)
{
    return g_list_sort(g_hash_table_get_keys(table), (GCompareFunc)strcmp);
}

static void append_figures_heading(GString *page)
{
    g_string_append(page, "\n| Account |");
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        g_string_append_printf(page, " %s |", units[unit].heading);
    g_string_append(page, "\n|---|");
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        g_string_append(page, "--:|");
    g_string_append_c(page, '\n');
}

static void append_figures(GString *page, const struct amounts *hours)
{
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        g_string_append_printf(
            page, " | %s", isinf(hours->of[unit]) ? "no limit" : show_hours(hours->of[unit]).text);
    g_string_append(page, " |\n");
}

static void append_outcome(GString *page, const struct allocation *allocation)
{
    static const char *const outcomes[] = {
        [EXHAUSTED_HOLD] = "A job waits until the account has the hours to cover its time limit",
        [EXHAUSTED_REJECT] =
            "A job is refused unless the account has the hours to cover its time limit",
        [EXHAUSTED_DEMOTE] = "When the hours are used up, jobs move",
    };
    if (allocation->audit) {
        g_string_append(page, "The hours are counted, but jobs still run when they are used up.\n");
        return;
    }
    g_string_append(page, outcomes[allocation->exhausted]);
    g_autoptr(GList) moved = sorted_keys(allocation->demote_to);
    for (const GList *from = moved; from; from = from->next) {
        g_string_append(page, from == moved ? " from " : ", and from ");
        markdown_code(page, from->data);
        g_string_append(page, " to ");
        markdown_code(page, g_hash_table_lookup(allocation->demote_to, from->data));
    }
    end_sentence(page, allocation->message);
}

static void append_allocation(GString *page, const struct policy *policy,
                              const struct allocation *allocation)
{
    g_string_append_c(page, '\n');
    describe_item(page, allocation->name, allocation->audit);
    g_string_append_printf(page, "hours each %s, for ", period_name(allocation->period));
    describe_selector(page, policy, &allocation->selector);
    g_string_append(page, ". ");
    append_outcome(page, allocation);

    append_figures_heading(page);
    g_autoptr(GList) accounts = sorted_keys(allocation->accounts);
    for (const GList *account = accounts; account; account = account->next) {
        g_string_append(page, "| ");
        markdown_code(page, account->data);
        append_figures(page, g_hash_table_lookup(allocation->accounts, account->data));
    }
    g_string_append(page, accounts ? "| any other" : "| each");
    append_figures(page, allocation->fallback ? allocation->fallback : &(struct amounts){{0}});
}

static void append_hours(GString *page, const struct policy *policy)
{
    g_string_append(page, "\n## Hours\n\nJobs are charged as they run, for the physical cores and "
                          "the GPUs that they hold. `myusage` shows what you have used and what is "
                          "left. Unused hours do not roll over.\n");
    for (guint i = 0; i < policy->allocations->len; i++)
        append_allocation(page, policy, policy->allocations->pdata[i]);
    if (policy->rates->len)
        g_string_append(page, "\nThe first of these rates that fits a job scales its charge:\n\n");
    for (guint i = 0; i < policy->rates->len; i++) {
        const struct rate *rate = policy->rates->pdata[i];
        g_string_append_printf(page, "- %s%% for ", show_number(rate->factor * 100).text);
        describe_selector(page, policy, &rate->selector);
        end_sentence(page, NULL);
    }
}

static void append_priority(GString *page, const struct site *site)
{
    const struct priority_policy *priority = &site->policy->priority;
    const char *period = period_name(priority->period);
    g_autofree char *used = g_strdup_printf(
        "the less you have used this %s. A GPU-hour counts as %s core-hour%s%s", period,
        show_number(priority->worth.of[UNIT_GPU_HOURS]).text,
        plural(priority->worth.of[UNIT_GPU_HOURS]),
        g_hash_table_size(priority->shares) ? ", and some users have larger or smaller shares"
                                            : "");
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
    };
    g_string_append(page, "\n## Who goes first\n\n");
    if (site->policy->audit)
        g_string_append(page, "This order is not in use yet.\n\n");
    const char *heading = "Jobs with more points go first; with equal points, the older job.\n\n"
                          "| Up to | A job gets more points |\n|--:|---|\n";
    for (enum factor factor = 0; factor < FACTORS; factor++) {
        if (priority->weights[factor] <= 0)
            continue;
        g_string_append_printf(page, "%s| %s | %s |\n", heading,
                               show_number(priority->weights[factor]).text, meanings[factor]);
        heading = "";
    }
    if (*heading)
        g_string_append(page, "Jobs start in the order in which they were submitted, except that a "
                              "later one may fill a gap.\n");
    append_hooks(page, site, true);
    g_string_append(page, "\n`sitepolicy why JOBID` says why a job is waiting.\n");
}

static void append_heading(GString *page, const struct policy *policy, const char *cluster)
{
    g_string_append(page, "# Running jobs on ");
    markdown_text(page, *cluster ? cluster : "this cluster");
    g_string_append(page,
                    "\n\nThis page is generated from the policy that the scheduler enforces.");
    if (policy->audit)
        g_string_append(page,
                        " The policy is on trial: nothing in it refuses or delays a job yet.");
    if (policy->zone_name && (policy->allocations->len || policy->priority.present)) {
        g_string_append(page, " Months and quarters begin at midnight in the time zone ");
        markdown_text(page, policy->zone_name);
        g_string_append_c(page, '.');
    }
    if (policy->help) {
        bool link = g_regex_match_simple("^https?://[^ <>]+$", policy->help, 0, 0);
        g_string_append(page, " For more, see ");
        if (link)
            g_string_append_printf(page, "<%s>", policy->help);
        else
            markdown_text(page, policy->help);
        g_string_append_c(page, '.');
    }
    g_string_append_c(page, '\n');
}

char *describe_policy(const struct site *site, const struct slurm_conf *conf)
{
    const struct policy *policy = site->policy;
    GString *page = g_string_new(NULL);
    append_heading(page, policy, conf ? conf->cluster->name : "");
    if (conf && conf->listed->len)
        append_partitions(page, conf);
    if (policy->gpu_types->len)
        append_gpus(page, policy);
    if (policy->rules->len || (site->hooks && hooks_names(site->hooks, false)->len))
        append_rules(page, site);
    if (policy->caps->len)
        append_caps(page, policy);
    if (policy->has_accounts && !(conf && conf->associations))
        g_string_append(page, "\n## Accounts\n\nEach job runs on one of your accounts. If you have "
                              "several and no default, choose one with `--account`.\n");
    if (policy->allocations->len || policy->rates->len)
        append_hours(page, policy);
    if (policy->priority.present || (site->hooks && hooks_names(site->hooks, true)->len))
        append_priority(page, site);
    return g_string_free(page, FALSE);
}
