/* Reads numbers and dates as spreadsheets write them. What could mean two things is a mistake. */
#include <math.h>
#include <string.h>

#include "lib/policy/sheet.h"

#define DIGITS "0123456789"
#define VALUE_SIZE_MAX 40

/* Drops each space or apostrophe that stands between thousands. */
static void drop_grouping(char *text)
{
    char *out = text;
    for (const char *at = text; *at;) {
        gunichar letter = g_utf8_get_char(at);
        const char *next = g_utf8_next_char(at);
        bool groups = g_unichar_isspace(letter) || letter == '\'' || letter == 0x2019;
        if (groups && out > text && g_ascii_isdigit(out[-1]) && strspn(next, DIGITS) == 3)
            at = next;
        else
            while (at < next)
                *out++ = *at++;
    }
    *out = '\0';
}

/* 100,000 and 100.000 are a hundred thousand in one country, and a hundred in another. */
static bool may_have_thousands(const char *text)
{
    size_t whole = strspn(text, DIGITS);
    if (whole < 1 || whole > 3 || *text == '0' || (text[whole] != '.' && text[whole] != ','))
        return false;
    return strspn(text + whole + 1, DIGITS) == 3 && !strpbrk(text, "eE");
}

/* NAN after a mistake. `text` is the cell's, or a part of it. */
static double read_number(struct document *document, const struct cell *cell, char *text,
                          const char *wanted)
{
    if (may_have_thousands(text)) {
        origin_error(document, &cell->origin,
                     "in \"%.*s\", a comma or a point may be a thousands separator or a decimal "
                     "mark. Format the column without thousands separators, as in 100000, and "
                     "write a fraction with fewer or more than three decimals.",
                     VALUE_SIZE_MAX, cell->text);
        return NAN;
    }
    drop_grouping(text);
    g_strdelimit(text, ",", '.');
    char *end;
    double number = g_ascii_strtod(text, &end);
    if (*text && !*end && !text[strspn(text, DIGITS ".eE+-")] && isfinite(number))
        return number;
    origin_error(document, &cell->origin, "must be %s, not \"%.*s\".", wanted, VALUE_SIZE_MAX,
                 cell->text);
    return NAN;
}

json_t *cell_number(struct document *document, const struct cell *cell)
{
    g_autofree char *text = g_strdup(cell->text);
    double number = read_number(document, cell, text, "a plain number");
    if (isnan(number))
        return NULL;
    return json_real(number);
}

json_t *cell_figure(struct document *document, const struct cell *cell)
{
    if (!g_ascii_strcasecmp(cell->text, "unlimited"))
        return json_string("unlimited");
    g_autofree char *text = g_strdup(cell->text);
    bool is_share = g_str_has_suffix(text, "%");
    if (is_share)
        text[strlen(text) - 1] = '\0';
    double number = read_number(document, cell, g_strchomp(text),
                                "a plain number such as 100000, or \"unlimited\"");
    if (isnan(number))
        return NULL;
    if (!is_share)
        return json_real(number);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *share =
        g_strconcat(g_ascii_formatd(digits, sizeof digits, "%.12g", number), "%", NULL);
    return json_string(share);
}

struct date_parts {
    unsigned number[3];
    size_t digits[3];
    char separator;
};

/* Three numbers with one kind of separator. A date that a database exports may end in midnight. */
static bool split_date(const char *text, struct date_parts *parts)
{
    parts->separator = text[strspn(text, DIGITS)];
    if (!parts->separator || !strchr("-/.", parts->separator))
        return false;
    for (int i = 0; i < 3; i++) {
        if (i > 0 && *text++ != parts->separator)
            return false;
        parts->digits[i] = strspn(text, DIGITS);
        if (parts->digits[i] < 1 || parts->digits[i] > 4)
            return false;
        parts->number[i] = (unsigned)g_ascii_strtoull(text, NULL, 10);
        text += parts->digits[i];
    }
    return !*text || (strchr(" T", *text) && !text[1 + strspn(text + 1, "0:.")]);
}

static json_t *iso_date(unsigned year, unsigned month, unsigned day)
{
    char text[VALUE_SIZE_MAX];
    g_snprintf(text, sizeof text, "%04u-%02u-%02u", year, month, day);
    return json_string(text);
}

json_t *cell_date(struct document *document, const struct cell *cell)
{
    struct date_parts parts;
    const char *cause = "is not a date that can be read";
    if (split_date(cell->text, &parts)) {
        if (parts.digits[0] == 4)
            return iso_date(parts.number[0], parts.number[1], parts.number[2]);
        /* Wherever dates are written with points, the day comes first. */
        if (parts.separator == '.' && parts.digits[2] == 4)
            return iso_date(parts.number[2], parts.number[1], parts.number[0]);
        cause = "is in a form that has the day first in some countries, and the month in others";
    }
    origin_error(document, &cell->origin,
                 "\"%.*s\" %s. Format the column as YYYY-MM-DD, as in 2027-01-21.", VALUE_SIZE_MAX,
                 cell->text, cause);
    return NULL;
}
