/* Reads the options that grants and corrections share. */
#include "tools/sitepolicy/correct/request.h"

#include <math.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "lib/util/suggest.h"
#include "lib/util/text.h"
#include "tools/common/command.h"
#include "tools/common/progress.h"
#include "tools/sitepolicy/granted.h"

#define AMOUNT_MAX 1e12
#define REASON_MAX 1000 /* bytes */
#define ID_MAX 200      /* bytes */

static struct progress_bar progress;

static char *own_user_name(void)
{
    const struct passwd *entry = getpwuid(getuid());
    if (entry)
        return g_strdup(entry->pw_name);
    return g_strdup_printf("%u", (unsigned)getuid());
}

static char *who_runs_this(void)
{
    g_autofree char *user = own_user_name();
    const char *person = g_getenv("SUDO_USER");
    if (person && *person && strcmp(person, user) != 0)
        return g_strdup_printf("%s (as %s)", person, user);
    return g_steal_pointer(&user);
}

int request_read(const struct request_options *given, struct ledger_request *request)
{
    if (!given->reason || !*g_strstrip(given->reason))
        return fail_usage("say why, with --reason. It is kept on record.");
    if (strlen(given->reason) > REASON_MAX)
        return fail_usage("the reason is over the limit of %d bytes.", REASON_MAX);
    if (given->id && (!*g_strstrip(given->id) || strlen(given->id) > ID_MAX))
        return fail_usage("--id takes a name of 1 to %d bytes, such as a ticket's.", ID_MAX);
    g_autofree char *by = who_runs_this();
    *request = (struct ledger_request){.made = time(NULL),
                                       .by = g_intern_string(by),
                                       .reason = given->reason,
                                       .id = given->id,
                                       .dry_run = given->dry_run};
    return EXIT_SUCCESS;
}

static void show_progress(double fraction, void *bar)
{
    progress_show(bar, fraction);
}

void request_show_progress(struct ledger_request *request, const char *label)
{
    progress = progress_start(label);
    request->progress = show_progress;
    request->user_data = &progress;
}

void request_hide_progress(void)
{
    progress_clear(&progress);
}

int read_amount(const struct units *units, int unit, const char *text, struct amounts *amounts)
{
    const char *label = units->of[unit].label;
    if (!isnan(amounts->of[unit]))
        return fail_usage("the amount of %s is given twice. Give it once.", label);
    char *end;
    amounts->of[unit] = g_ascii_strtod(text, &end);
    if (end == text || *end || !(fabs(amounts->of[unit]) <= AMOUNT_MAX))
        return fail_usage("'%s' is not a number of %s. Write it as 5000, 12.5 or -200, and under "
                          "10^12.",
                          text, label);
    return EXIT_SUCCESS;
}

static int read_keyed_amount(const struct units *units, const char *text, struct amounts *amounts)
{
    const char *keys[UNITS_MAX + 1];
    unit_keys(units, keys);
    const char *equals = strchr(text, '=');
    if (!equals)
        return fail_usage("'%s' names no unit. Write it as --amount %s=500.", text,
                          keys[units->count > UNITS_BUILT_IN ? UNITS_BUILT_IN : UNIT_CORE_HOURS]);
    g_autofree char *key = g_strndup(text, (size_t)(equals - text));
    for (int unit = 0; unit < units->count; unit++)
        if (!g_ascii_strcasecmp(keys[unit], key))
            return read_amount(units, unit, equals + 1, amounts);
    g_autofree char *list = g_strjoinv(", ", (char **)keys);
    return fail_usage("the policy has no unit '%s'. It has: %s.", key, list);
}

int read_amounts(const struct units *units, GStrv texts, struct amounts *amounts)
{
    for (; texts && *texts; texts++)
        if (read_keyed_amount(units, *texts, amounts))
            return EXIT_USAGE;
    for (int unit = 0; unit < UNITS_MAX; unit++)
        if (isnan(amounts->of[unit]))
            amounts->of[unit] = 0;
    return EXIT_SUCCESS;
}

bool amounts_are_alike(const struct amounts *a, const struct amounts *b)
{
    for (int unit = 0; unit < UNITS_MAX; unit++)
        if (fabs(a->of[unit] - b->of[unit]) > 1e-12 * fabs(a->of[unit]))
            return false;
    return true;
}

bool amounts_are_zero(const struct amounts *amounts)
{
    return amounts_are_alike(&(struct amounts){0}, amounts);
}

int read_instant_option(const struct policy *policy, const char *option, const char *text,
                        time_t *at)
{
    if (text && !parse_instant(policy->zone, text, at))
        return fail_usage("%s '%s' is not a time. Write it as 2027-01-10 or 2027-01-10T12:00.",
                          option, text);
    return EXIT_SUCCESS;
}

int read_window(const struct policy *policy, const char *start, const char *end,
                struct period *window)
{
    *window = (struct period){0, INSTANT_MAX};
    if (read_instant_option(policy, "--start", start, &window->start) ||
        read_instant_option(policy, "--end", end, &window->end))
        return EXIT_USAGE;
    if (window->end <= window->start)
        return fail_usage("--end must be after --start.");
    return EXIT_SUCCESS;
}

int fail_account(const struct policy *policy, const char *account, const char *fault)
{
    g_autoptr(GPtrArray) names = policy_account_names(policy);
    g_ptr_array_add(names, NULL);
    const char *nearest = similar_name(account, (const char *const *)names->pdata);
    if (nearest && strcmp(nearest, account) != 0)
        return fail("the account '%s' %s. Did you mean '%s'?", account, fault, nearest);
    return fail("the account '%s' %s. Add it in the policy first.", account, fault);
}

int check_account(const struct policy *policy, struct ledger *ledger, const char *account,
                  const char *undo)
{
    if (!*account)
        return fail_usage("the account's name is empty.");
    g_autoptr(GPtrArray) names = policy_account_names(policy);
    g_autoptr(GError) error = NULL;
    bool known = g_ptr_array_find_with_equal_func(names, account, g_str_equal, NULL);
    if (!known && !ledger_knows_account(ledger, account, &known, &error))
        return fail("%s", error->message);
    if (!known && policy->has_accounts)
        return fail_account(policy, account, "is not in the policy");
    if (!known)
        notice("no job has been charged to '%s' yet. If that is a mistake, %s.", account, undo);
    return EXIT_SUCCESS;
}
