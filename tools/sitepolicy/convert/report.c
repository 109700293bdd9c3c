/* Keeps what became of each setting, and writes the report. It goes through all the settings that
 * were read, so one that no part of the conversion took cannot go unmentioned. */
#include "tools/sitepolicy/convert/parts.h"

enum outcome_kind {
    CONVERTED,
    CHANGED,
    LEFT_OUT,
    OUTCOME_KINDS,
};

struct outcome {
    enum outcome_kind kind;
    const char *reason; /* NULL for CONVERTED */
};

struct outcomes {
    GHashTable *of_settings; /* struct dump_setting -> struct outcome */
    GPtrArray *notes;
    GPtrArray *lists;      /* of GString: a reason, and then a line for each setting */
    GHashTable *by_reason; /* the same */
    unsigned counts[OUTCOME_KINDS];
};

static void list_destroy(void *list)
{
    g_string_free(list, TRUE);
}

struct outcomes *outcomes_create(void)
{
    struct outcomes *outcomes = g_new0(struct outcomes, 1);
    outcomes->of_settings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    outcomes->notes = g_ptr_array_new_with_free_func(g_free);
    outcomes->lists = g_ptr_array_new_with_free_func(list_destroy);
    outcomes->by_reason = g_hash_table_new(g_str_hash, g_str_equal);
    return outcomes;
}

void outcomes_destroy(struct outcomes *outcomes)
{
    g_hash_table_unref(outcomes->of_settings);
    g_ptr_array_unref(outcomes->notes);
    g_ptr_array_unref(outcomes->lists);
    g_hash_table_unref(outcomes->by_reason);
    g_free(outcomes);
}

static void mark(struct outcomes *outcomes, const struct dump_setting *setting,
                 struct outcome outcome)
{
    struct outcome *known = g_hash_table_lookup(outcomes->of_settings, setting);
    if (!known) {
        known = g_new0(struct outcome, 1);
        g_hash_table_insert(outcomes->of_settings, (void *)setting, known);
    }
    if (outcome.kind > known->kind)
        *known = outcome;
}

void mark_converted(struct conversion *conversion, const struct dump_setting *setting)
{
    mark(conversion->outcomes, setting, (struct outcome){CONVERTED, NULL});
}

void mark_changed(struct conversion *conversion, const struct dump_setting *setting,
                  const char *how)
{
    mark(conversion->outcomes, setting, (struct outcome){CHANGED, how});
}

void mark_left_out(struct conversion *conversion, const struct dump_setting *setting,
                   const char *why)
{
    mark(conversion->outcomes, setting, (struct outcome){LEFT_OUT, why});
}

static void list_under(struct outcomes *outcomes, struct outcome outcome, const char *line)
{
    GString *list = g_hash_table_lookup(outcomes->by_reason, outcome.reason);
    if (!list) {
        list = g_string_new(outcome.kind == CHANGED ? "changed: " : "left out: ");
        g_string_append(list, outcome.reason);
        g_ptr_array_add(outcomes->lists, list);
        g_hash_table_insert(outcomes->by_reason, (void *)outcome.reason, list);
    }
    g_autofree char *shown = printable(line);
    g_string_append_printf(list, "\n  %s", shown);
    outcomes->counts[outcome.kind]++;
}

static void list_weight(struct conversion *conversion, const char *partition, const char *weight,
                        struct outcome outcome)
{
    g_autofree char *line = g_strdup_printf("%s: partition %s: TRESBillingWeights=%s",
                                            conversion->conf->path, partition, weight);
    list_under(conversion->outcomes, outcome, line);
}

void weight_changed(struct conversion *conversion, const char *partition, const char *weight,
                    const char *how)
{
    list_weight(conversion, partition, weight, (struct outcome){CHANGED, how});
}

void weight_left_out(struct conversion *conversion, const char *partition, const char *weight,
                     const char *why)
{
    list_weight(conversion, partition, weight, (struct outcome){LEFT_OUT, why});
}

void add_note(struct conversion *conversion, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    GPtrArray *notes = conversion->outcomes->notes;
    if (!g_ptr_array_find_with_equal_func(notes, text, g_str_equal, NULL))
        g_ptr_array_add(notes, g_steal_pointer(&text));
}

static const char *why_unused(const struct dump_setting *setting)
{
    if (setting->replaced)
        return "the line gives it again, and the last one holds.";
    switch (setting->key) {
    case SETTING_UNKNOWN:
        return "convert does not know this key. Check its spelling, or keep it in Slurm.";
    case SETTING_OF_ONE_JOB:
        return "it limits a single job. Keep it in Slurm, or write a rule with \"max\" or \"min\".";
    case SETTING_OF_TIME:
        return "a policy cannot limit wall time in all, or what running jobs have yet to use. Keep "
               "it in Slurm.";
    case SETTING_OF_PRIORITY:
        return "it acts on Slurm's own priority, which goes on working. Keep it in Slurm.";
    case SETTING_OF_QOS_ACCESS:
    case SETTING_OF_QOS_LIST:
        return "Slurm goes on deciding who may use which QOS. Keep it in Slurm.";
    case SETTING_OF_QOS_FLAGS:
    case SETTING_OF_QOS_LIMITS:
        return "it changes how Slurm applies its own limits, and not how the policy's apply.";
    case SETTING_OF_SLURM:
        return "a policy has nothing like it. Keep it in Slurm.";
    default:
        return "Slurm does not take it on this kind of line.";
    }
}

static void report_setting(struct outcomes *outcomes, const struct dump_setting *setting)
{
    const struct outcome *known = g_hash_table_lookup(outcomes->of_settings, setting);
    struct outcome outcome = {LEFT_OUT, why_unused(setting)};
    if (known)
        outcome = *known;
    if (outcome.kind == CONVERTED)
        return;
    const struct dump_record *record = setting->record;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s:%u: %s %s", record->file, record->line,
                    record_kind_names[record->kind], record->name);
    if (record->kind == RECORD_USER)
        g_string_append_printf(line, " in %s", record->parent->name);
    g_string_append_printf(line, ": %s", setting->text);
    list_under(outcomes, outcome, line->str);
}

void write_report(struct conversion *conversion, GPtrArray *report)
{
    struct outcomes *outcomes = conversion->outcomes;
    for (guint i = 0; i < conversion->dump->records->len; i++) {
        const struct dump_record *record = conversion->dump->records->pdata[i];
        for (guint j = 0; j < record->settings->len; j++)
            report_setting(outcomes, record->settings->pdata[j]);
    }
    for (guint i = 0; i < outcomes->lists->len; i++)
        g_ptr_array_add(report, g_strdup(((const GString *)outcomes->lists->pdata[i])->str));
    for (guint i = 0; i < outcomes->notes->len; i++)
        add_line(report, "note: %s", (const char *)outcomes->notes->pdata[i]);

    size_t allocations = json_array_size(json_object_get(conversion->policy, "allocations"));
    size_t caps = json_array_size(json_object_get(conversion->policy, "caps"));
    add_line(report, "wrote %zu allocation%s and %zu cap%s; left out %u setting%s, and changed %u.",
             allocations, plural((double)allocations), caps, plural((double)caps),
             outcomes->counts[LEFT_OUT], plural(outcomes->counts[LEFT_OUT]),
             outcomes->counts[CHANGED]);
}
