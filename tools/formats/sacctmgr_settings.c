/* The keys of sacctmgr's associations and QOSs, and how their values are spelled. */
#include <math.h>
#include <string.h>

#include "lib/util/text.h"
#include "tools/formats/sacctmgr_reader.h"

#define DIGITS "0123456789"
#define DIGITS_MAX 20 /* of 64 bits */

enum value_type {
    VALUE_TEXT,
    VALUE_NAME,
    VALUE_COUNT,
    VALUE_FACTOR,
    VALUE_TRES, /* a list, or one figure if the key names the TRES */
};

/* A shortened key means the first row that it begins. */
static const struct key_info {
    const char *name;
    size_t shortest;
    enum setting_key key;
    enum value_type type;
    const char *tres;
} keys[] = {
    {"AdminLevel", 2, SETTING_OF_SLURM, VALUE_TEXT, NULL},
    {"Coordinator", 2, SETTING_COORDINATOR, VALUE_TEXT, NULL},
    {"Classification", 2, SETTING_OF_SLURM, VALUE_TEXT, NULL},
    {"Comment", 3, SETTING_COMMENT, VALUE_TEXT, NULL},
    {"DefaultAccount", 8, SETTING_DEFAULT_ACCOUNT, VALUE_TEXT, NULL},
    {"DefaultQOS", 8, SETTING_OF_QOS_ACCESS, VALUE_TEXT, NULL},
    {"DefaultWCKey", 8, SETTING_OF_SLURM, VALUE_TEXT, NULL},
    {"Description", 3, SETTING_DESCRIPTION, VALUE_TEXT, NULL},
    {"Organization", 1, SETTING_ORGANIZATION, VALUE_TEXT, NULL},
    {"Partition", 1, SETTING_PARTITION, VALUE_NAME, NULL},
    {"WCKeys", 2, SETTING_OF_SLURM, VALUE_TEXT, NULL},
    {"Fairshare", 1, SETTING_FAIRSHARE, VALUE_COUNT, NULL},
    {"Shares", 1, SETTING_FAIRSHARE, VALUE_COUNT, NULL},
    {"GrpCPUMins", 7, SETTING_GRP_TRES_MINS, VALUE_TRES, "cpu"},
    {"GrpCPURunMins", 7, SETTING_OF_TIME, VALUE_TEXT, NULL},
    {"GrpCPUs", 7, SETTING_GRP_TRES, VALUE_TRES, "cpu"},
    {"GrpJobs", 4, SETTING_GRP_JOBS, VALUE_COUNT, NULL},
    {"GrpJobsAccrue", 8, SETTING_OF_PRIORITY, VALUE_TEXT, NULL},
    {"GrpMemory", 4, SETTING_GRP_TRES, VALUE_TRES, "mem"},
    {"GrpNodes", 4, SETTING_GRP_TRES, VALUE_TRES, "node"},
    {"GrpSubmitJobs", 4, SETTING_GRP_SUBMIT_JOBS, VALUE_COUNT, NULL},
    {"GrpTRES", 7, SETTING_GRP_TRES, VALUE_TRES, NULL},
    {"GrpTRESMins", 8, SETTING_GRP_TRES_MINS, VALUE_TRES, NULL},
    {"GrpTRESRunMins", 8, SETTING_OF_TIME, VALUE_TEXT, NULL},
    {"GrpWall", 4, SETTING_OF_TIME, VALUE_TEXT, NULL},
    {"MaxCPUMinsPerJob", 7, SETTING_OF_ONE_JOB, VALUE_TEXT, NULL},
    {"MaxCPURunMins", 7, SETTING_OF_TIME, VALUE_TEXT, NULL},
    {"MaxCPUsPerJob", 7, SETTING_OF_ONE_JOB, VALUE_TEXT, NULL},
    {"MaxJobs", 4, SETTING_MAX_JOBS, VALUE_COUNT, NULL},
    {"MaxJobsAccrue", 8, SETTING_OF_PRIORITY, VALUE_TEXT, NULL},
    {"MaxNodesPerJob", 4, SETTING_OF_ONE_JOB, VALUE_TEXT, NULL},
    {"MaxSubmitJobs", 4, SETTING_MAX_SUBMIT_JOBS, VALUE_COUNT, NULL},
    {"MaxTRESPerJob", 7, SETTING_OF_ONE_JOB, VALUE_TEXT, NULL},
    {"MaxTRESPerNode", 11, SETTING_OF_ONE_JOB, VALUE_TEXT, NULL},
    {"MaxTRESMinsPerJob", 8, SETTING_OF_ONE_JOB, VALUE_TEXT, NULL},
    {"MaxTRESRunMins", 8, SETTING_OF_TIME, VALUE_TEXT, NULL},
    {"MaxWallDurationPerJob", 4, SETTING_OF_ONE_JOB, VALUE_TEXT, NULL},
    {"MinPrioThreshold", 4, SETTING_OF_PRIORITY, VALUE_TEXT, NULL},
    {"Priority", 2, SETTING_OF_PRIORITY, VALUE_TEXT, NULL},
    {"QOSLevel", 1, SETTING_OF_QOS_LIST, VALUE_TEXT, NULL},

    /* Only a QOS has these. */
    {"Flags", 2, SETTING_OF_QOS_FLAGS, VALUE_TEXT, NULL},
    {"GraceTime", 3, SETTING_OF_SLURM, VALUE_TEXT, NULL},
    {"LimitFactor", 6, SETTING_OF_QOS_LIMITS, VALUE_TEXT, NULL},
    {"MaxJobsAccruePA", 15, SETTING_OF_PRIORITY, VALUE_TEXT, NULL},
    {"MaxJobsAccruePU", 15, SETTING_OF_PRIORITY, VALUE_TEXT, NULL},
    {"MaxJobsPA", 9, SETTING_MAX_JOBS_PER_ACCOUNT, VALUE_COUNT, NULL},
    {"MaxJobsPU", 9, SETTING_MAX_JOBS, VALUE_COUNT, NULL},
    {"MaxJobsPerAccount", 11, SETTING_MAX_JOBS_PER_ACCOUNT, VALUE_COUNT, NULL},
    {"MaxJobsPerUser", 11, SETTING_MAX_JOBS, VALUE_COUNT, NULL},
    {"MaxSubmitPA", 11, SETTING_MAX_SUBMIT_JOBS_PER_ACCOUNT, VALUE_COUNT, NULL},
    {"MaxSubmitPU", 11, SETTING_MAX_SUBMIT_JOBS, VALUE_COUNT, NULL},
    {"MaxSubmitJobsPA", 15, SETTING_MAX_SUBMIT_JOBS_PER_ACCOUNT, VALUE_COUNT, NULL},
    {"MaxSubmitJobsPU", 15, SETTING_MAX_SUBMIT_JOBS, VALUE_COUNT, NULL},
    {"MaxSubmitJobsPerAccount", 17, SETTING_MAX_SUBMIT_JOBS_PER_ACCOUNT, VALUE_COUNT, NULL},
    {"MaxSubmitJobsPerUser", 17, SETTING_MAX_SUBMIT_JOBS, VALUE_COUNT, NULL},
    {"MaxTRESPA", 9, SETTING_MAX_TRES_PER_ACCOUNT, VALUE_TRES, NULL},
    {"MaxTRESPU", 9, SETTING_MAX_TRES_PER_USER, VALUE_TRES, NULL},
    {"MaxTRESPerAccount", 11, SETTING_MAX_TRES_PER_ACCOUNT, VALUE_TRES, NULL},
    {"MaxTRESPerUser", 11, SETTING_MAX_TRES_PER_USER, VALUE_TRES, NULL},
    {"MaxTRESRunMinsPA", 16, SETTING_OF_TIME, VALUE_TEXT, NULL},
    {"MaxTRESRunMinsPU", 16, SETTING_OF_TIME, VALUE_TEXT, NULL},
    {"MaxTRESRunMinsPerAccount", 18, SETTING_OF_TIME, VALUE_TEXT, NULL},
    {"MaxTRESRunMinsPerUser", 18, SETTING_OF_TIME, VALUE_TEXT, NULL},
    {"MinTRESPerJob", 4, SETTING_OF_ONE_JOB, VALUE_TEXT, NULL},
    {"Preempt", 7, SETTING_OF_SLURM, VALUE_TEXT, NULL},
    {"PreemptExemptTime", 8, SETTING_OF_SLURM, VALUE_TEXT, NULL},
    {"PreemptMode", 8, SETTING_OF_SLURM, VALUE_TEXT, NULL},
    {"UsageFactor", 6, SETTING_USAGE_FACTOR, VALUE_FACTOR, NULL},
    {"UsageThreshold", 6, SETTING_OF_PRIORITY, VALUE_TEXT, NULL},

    {NULL, 0, SETTING_UNKNOWN, VALUE_TEXT, NULL},
};

static const struct key_info *key_named(const char *name)
{
    size_t length = strcspn(name, "+-");
    const struct key_info *info = keys;
    while (info->name &&
           (length < info->shortest || g_ascii_strncasecmp(info->name, name, length) != 0))
        info++;
    return info;
}

enum setting_key setting_key_named(const char *name)
{
    return key_named(name)->key;
}

double tres_suffix_scale(const char *tres, const char *suffix)
{
    static const char letters[] = "KMGTP";
    if (!*suffix)
        return 1;
    const char *letter = strchr(letters, g_ascii_toupper(*suffix));
    if (!letter || (suffix[1] && g_ascii_strcasecmp(suffix + 1, "b") != 0))
        return 0;
    int power = (int)(letter - letters) + 1;
    /* These are counted in megabytes, and Slurm does not scale down. */
    if (!strcmp(tres, "mem") || g_str_has_prefix(tres, "bb/"))
        power = MAX(power - 2, 0);
    return pow(1024, power);
}

static bool means_no_limit(const char *value)
{
    return !strcmp(value, "-1") || !g_ascii_strcasecmp(value, "none") ||
           !g_ascii_strcasecmp(value, "unlimited") || !g_ascii_strcasecmp(value, "infinite");
}

/* Reads digits, which may have a fraction. Returns what follows them, or NULL. */
static const char *read_decimal(const char *text, double *number)
{
    size_t length = strspn(text, DIGITS);
    if (length > DIGITS_MAX)
        return NULL;
    if (text[length] == '.' && g_ascii_isdigit(text[length + 1]))
        length += 1 + strspn(text + length + 1, DIGITS);
    if (!length)
        return NULL;
    g_autofree char *digits = g_strndup(text, length);
    *number = g_ascii_strtod(digits, NULL);
    return text + length;
}

static bool read_figure(struct dump_reader *reader, enum value_type type,
                        struct dump_setting *setting)
{
    if (setting->key == SETTING_FAIRSHARE && !g_ascii_strcasecmp(setting->value, "parent")) {
        setting->number = FAIRSHARE_PARENT;
        return true;
    }
    const char *suffix = read_decimal(setting->value, &setting->number);
    if (type == VALUE_FACTOR) {
        if (suffix && !*suffix)
            return true;
        return dump_refuse(reader, "cannot read %.80s. Give a number, such as 0.5.", setting->text);
    }
    double scale = 0;
    if (suffix && (setting->tres || !*suffix))
        scale = tres_suffix_scale(or_empty(setting->tres), suffix);
    /* Slurm writes 1536M as 1.50G. But 1.500 could be meant as 1500. */
    if (scale == 0 || (scale == 1 && strchr(setting->value, '.')))
        return dump_refuse(reader, "cannot read %.80s. Give a whole number, with no separators.",
                           setting->text);
    setting->number = floor(setting->number * scale);
    return true;
}

/* As in sacctmgr, the last of several holds. ColdFront repeats a key if an account has several
 * allocations. */
static void mark_replaced(const struct dump_record *record, const struct dump_setting *later)
{
    if (later->key == SETTING_UNKNOWN || later->key == SETTING_COORDINATOR ||
        later->key >= SETTING_OF_ONE_JOB)
        return;
    struct dump_setting *earlier =
        (struct dump_setting *)dump_setting(record, later->key, later->tres);
    if (earlier)
        earlier->replaced = true;
}

/* `name` is what stands before the value in messages. */
static bool add_value(struct dump_reader *reader, struct dump_record *record,
                      const struct key_info *info, const char *name, const char *value)
{
    if (record->settings->len == DUMP_SETTINGS_MAX)
        return dump_refuse(reader, "the line has more than %d settings.", DUMP_SETTINGS_MAX);
    g_autofree char *text = g_strdup_printf("%s=%s", name, value);
    struct dump_setting setting = {.record = record,
                                   .key = info->key,
                                   .text = dump_keep(reader->dump, text),
                                   .value = dump_keep(reader->dump, value),
                                   .tres = info->tres};
    bool is_figure = info->type != VALUE_TEXT && info->type != VALUE_NAME;
    bool is_unset = is_figure && means_no_limit(value);
    if (is_figure && !is_unset && !read_figure(reader, info->type, &setting))
        return false;
    if (info->type == VALUE_NAME && !dump_check_name(reader, "partition", value))
        return false;
    mark_replaced(record, &setting);
    if (is_unset)
        return true;
    struct dump_setting *kept = g_new(struct dump_setting, 1);
    *kept = setting;
    g_ptr_array_add(record->settings, kept);
    return true;
}

static bool add_tres_list(struct dump_reader *reader, struct dump_record *record,
                          const struct key_info *info, const char *name, const char *list)
{
    for (list += strspn(list, ", "); *list; list += strspn(list, ", ")) {
        g_autofree char *item = g_strndup(list, strcspn(list, ","));
        list += strlen(item);
        char *equals = strchr(item, '=');
        if (!equals || !g_ascii_isalpha(*item))
            return dump_refuse(reader,
                               "cannot read \"%.40s\" in %s. Give each TRES a name and a whole "
                               "number, as in %s=cpu=1000,gres/gpu=8.",
                               item, name, name);
        *equals = '\0';
        if (!dump_check_name(reader, "TRES", g_strchomp(item)))
            return false;
        struct key_info one = *info;
        one.tres = dump_keep_lower(reader->dump, item);
        g_autofree char *with_tres = g_strdup_printf("%s=%s", name, item);
        if (!add_value(reader, record, &one, with_tres, g_strstrip(equals + 1)))
            return false;
    }
    return true;
}

bool dump_add_setting(struct dump_reader *reader, struct dump_record *record, const char *name,
                      const char *value)
{
    /* sacctmgr prints a text that it lacks as (null). */
    if (!*value || !strcmp(value, "(null)"))
        return true;
    const struct key_info *info = key_named(name);
    if (info->type != VALUE_TEXT && strpbrk(name, "+-"))
        return dump_refuse(reader,
                           "%.40s= changes a value that only Slurm's database has. Give "
                           "the whole value, with a plain =.",
                           name);
    if (info->type == VALUE_TRES && !info->tres)
        return add_tres_list(reader, record, info, name, value);
    return add_value(reader, record, info, name, value);
}
