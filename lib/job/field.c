/* Reading and setting a job's fields by name. */
#include "lib/job/field.h"

#include <math.h>
#include <string.h>

#define TEXT_MAX 1024 /* Slurm's own limit on most of a job's strings */

static bool within(int64_t number, int64_t low, int64_t high)
{
    return number >= low && number <= high;
}

static const char *check_text(enum field field, const char *text)
{
    int64_t length = (int64_t)strlen(text);
    bool plain = true;
    for (int64_t i = 0; i < length; i++)
        plain = plain && !g_ascii_iscntrl(text[i]);
    if (field == FIELD_GPU_TYPE &&
        (!plain || !within(length, 1, GPU_TYPE_SIZE - 1) || strpbrk(text, ",:= ")))
        return "the name of one GPU type, of at most 63 characters";
    if (!plain || !within(length, 1, TEXT_MAX))
        return "one line of 1 to 1024 characters";
    return NULL;
}

/* Returns `wanted` if the number is out of the range, and otherwise NULL. */
static const char *check_range(int64_t number, int64_t low, int64_t high, const char *wanted)
{
    if (within(number, low, high))
        return NULL;
    return wanted;
}

const char *field_check(const struct field_value *value)
{
    int64_t number = value->number;
    switch (fields[value->field].type) {
    case TYPE_TEXT:
        if (!value->text)
            return NULL;
        return check_text(value->field, value->text);
    case TYPE_FLAG:
        return check_range(number, 0, 1, "true or false");
    case TYPE_TIME:
        if (number == UNLIMITED)
            return NULL;
        return check_range(number, 1, 0xfffffff0, "a time of a minute or more");
    case TYPE_SIZE:
        if (value->field == FIELD_MEMORY)
            return check_range(number, 0, INT64_C(1) << 40, "a size, or 0 for all of a node's");
        return check_range(number, 1, INT64_C(1) << 40, "a size of 1M or more");
    case TYPE_COUNT:
        break;
    }
    if (value->field == FIELD_NICE)
        return check_range(number, 0, 2147483645, "a whole number from 0 to 2147483645");
    if (value->field == FIELD_GPUS)
        return check_range(number, 0, 65533, "a whole number from 0 to 65533");
    return check_range(number, 1, 65533, "a whole number from 1 to 65533");
}

char **field_in_job(const struct job *job, enum field field)
{
    if (!fields[field].in_job)
        return NULL;
    return G_STRUCT_MEMBER_P(job, fields[field].in_job);
}

const char **field_in_facts(struct job_facts *facts, enum field field)
{
    if (!fields[field].in_job || !(fields[field].uses & USE_WHEN))
        return NULL;
    return G_STRUCT_MEMBER_P(facts, fields[field].fact);
}

enum field field_named(const char *name)
{
    enum field field = 0;
    while (field < FIELD_COUNT && strcmp(fields[field].name, name) != 0)
        field++;
    return field;
}

bool field_given(const struct job *job, enum field field)
{
    if (fields[field].given)
        return fields[field].given(job);
    char **text = field_in_job(job, field);
    return text && *text;
}

bool field_stated(const struct estimate *estimate, enum field field)
{
    if (fields[field].stated)
        return fields[field].stated(estimate);
    return field_given(estimate->job, field);
}

double field_measure(const struct estimate *estimate, const struct job_size *size, enum field field)
{
    if (!fields[field].measure)
        return NAN;
    return fields[field].measure(estimate, size);
}

static int64_t get_number(const struct estimate *estimate, enum field field)
{
    if (fields[field].number)
        return fields[field].number(estimate);
    if (fields[field].type == TYPE_FLAG)
        return field_stated(estimate, field);
    if (fields[field].type == TYPE_SIZE && !field_given(estimate->job, field))
        return UNSET;
    double figure = field_measure(estimate, &estimate->most, field);
    if (isnan(figure))
        return UNSET;
    return (int64_t)ceil(figure);
}

struct field_value field_get(const struct estimate *estimate, enum field field)
{
    struct field_value value = {field, NULL, UNSET};
    if (fields[field].type != TYPE_TEXT)
        value.number = get_number(estimate, field);
    else if (fields[field].text)
        value.text = (char *)fields[field].text(estimate);
    else
        value.text = *field_in_job(estimate->job, field);
    return value;
}

void field_set(struct job *job, const struct field_value *value)
{
    char **text = field_in_job(job, value->field);
    if (fields[value->field].set) {
        fields[value->field].set(job, value);
    } else if (text) {
        char *copy = g_strdup(value->text); /* it may be the job's own */
        g_free(*text);
        *text = copy;
    }
}

bool field_holds(const struct job *job, const struct field_value *value)
{
    if (value->field == FIELD_ACCOUNT && job->account && value->text)
        return !g_ascii_strcasecmp(job->account, value->text);
    if (fields[value->field].type == TYPE_TEXT && value->field != FIELD_GPU_TYPE) {
        char **text = field_in_job(job, value->field);
        return !text || !g_strcmp0(*text, value->text);
    }
    struct job probe = *job; /* shares the strings, which this field does not touch */
    field_set(&probe, value);
    return job_equal(job, &probe);
}
