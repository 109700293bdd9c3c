/* How the values of a job's fields are shown to the people who submit jobs. */
#include "lib/job/wording.h"

#include <inttypes.h>
#include <math.h>

struct shown show_figure(enum field field, double figure)
{
    if (fields[field].type == TYPE_SIZE)
        return show_size((int64_t)ceil(figure));
    if (fields[field].type != TYPE_TIME)
        return show_number(figure);
    if (figure < (double)UNLIMITED)
        return show_time((int64_t)figure);
    return show_time(UNLIMITED);
}

char *describe_rewrite(const struct field_value *value)
{
    const char *noun = fields[value->field].noun;
    if (fields[value->field].type == TYPE_FLAG)
        return g_strdup_printf("Turned %s %s%s.", value->number ? "on" : "off",
                               value->field == FIELD_REQUEUE ? "" : "the ", noun);
    if (value->field == FIELD_MEMORY && !value->number)
        return g_strdup_printf("Set the %s to all of it.", noun);
    if (fields[value->field].type == TYPE_TEXT)
        return g_strdup_printf("Set the %s to %s.", noun, value->text);
    return g_strdup_printf("Set the %s to %s.", noun,
                           show_figure(value->field, (double)value->number).text);
}

static void append_range(GString *text, const struct estimate *estimate, enum field field)
{
    double least = field_measure(estimate, &estimate->least, field);
    double most = field_measure(estimate, &estimate->most, field);
    g_string_append_printf(text, " %s=", fields[field].name);
    if (least < most)
        g_string_append_printf(text, "%s-", show_figure(field, least).text);
    g_string_append(text, show_figure(field, most).text);
}

char *describe_estimate(const struct estimate *estimate)
{
    static const enum field shown[] = {FIELD_NODES,  FIELD_TASKS, FIELD_CPUS,
                                       FIELD_MEMORY, FIELD_GPUS,  FIELD_TIME};
    GString *text = g_string_new(NULL);
    g_string_printf(text, "In partition %s it counts as", estimate->partition->name);
    for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
        append_range(text, estimate, shown[i]);
    if (!estimate->bounded)
        g_string_append(text, ", or more if Slurm spreads it");
    g_string_append_c(text, '.');
    return g_string_free(text, FALSE);
}
