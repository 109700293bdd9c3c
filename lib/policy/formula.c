/* Parses a unit's formula into steps for a stack, and works it out. */
#include "lib/policy/formula.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "lib/util/suggest.h"

/* Each level of brackets can leave an argument, a sum and a product unfinished. */
#define STACK_SIZE (3 * (FORMULA_DEPTH_MAX + 1) + 1)

/* So that ceil(0.1 * 30) is 3, although the product is a little over that. */
#define ROUNDING_SLACK 1e-9

#define DIGITS "0123456789"
#define NAME_SHOWN_MAX 40

/* The totals come first, in the order of enum job_total, and all but the last four have names. */
enum operation {
    DO_MAX = JOB_TOTALS,
    DO_MIN,
    DO_CEIL,
    DO_FLOOR,
    DO_NUMBER,
    DO_ADD,
    DO_MULTIPLY,
    DO_DIVIDE,
};

static const char *const names[] = {"nodes", "cores", "cpus", "memory_gb", "gpus",
                                    "max",   "min",   "ceil", "floor",     NULL};

struct formula_step {
    int operation; /* an enum operation, or an enum job_total to push */
    double number; /* to push, or to divide by */
};

struct formula {
    char *text;
    GArray *steps;
};

struct formula_parser {
    const char *text, *at;
    GArray *steps;
    int depth;
    char *mistake;
};

G_GNUC_PRINTF(2, 3) static bool fail(struct formula_parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    parser->mistake = g_strdup_printf("column %d: %s", (int)(parser->at - parser->text) + 1, text);
    return false;
}

static bool emit(struct formula_parser *parser, int operation, double number)
{
    g_array_append_vals(parser->steps, &(struct formula_step){operation, number}, 1);
    return true;
}

/* The next character that is no space. */
static char peek(struct formula_parser *parser)
{
    while (g_ascii_isspace(*parser->at))
        parser->at++;
    return *parser->at;
}

static bool take(struct formula_parser *parser, char wanted)
{
    if (peek(parser) != wanted)
        return false;
    parser->at++;
    return true;
}

static bool fail_expecting(struct formula_parser *parser, const char *wanted)
{
    if (peek(parser) == '-')
        return fail(parser, "a formula cannot subtract, as a larger job must never cost less.");
    if (!*parser->at)
        return fail(parser, "the formula ends where %s should follow.", wanted);
    return fail(parser, "%s should stand here.", wanted);
}

static bool read_number(struct formula_parser *parser, double *number)
{
    peek(parser);
    size_t length = strspn(parser->at, DIGITS);
    if (parser->at[length] == '.' && g_ascii_isdigit(parser->at[length + 1]))
        length += 1 + strspn(parser->at + length + 1, DIGITS);
    if (!length)
        return false;
    g_autofree char *digits = g_strndup(parser->at, length);
    *number = fmin(g_ascii_strtod(digits, NULL), FORMULA_VALUE_MAX);
    parser->at += length;
    return true;
}

static bool parse_sum(struct formula_parser *parser);

/* What follows an opening bracket. `function` is DO_NUMBER if the brackets only group. */
static bool parse_brackets(struct formula_parser *parser, int function)
{
    if (++parser->depth > FORMULA_DEPTH_MAX)
        return fail(parser, "brackets may be nested %d deep at most.", FORMULA_DEPTH_MAX);
    if (!parse_sum(parser))
        return false;
    if (function == DO_MAX || function == DO_MIN) {
        if (peek(parser) != ',')
            return fail_expecting(parser, "a comma and a second value");
        while (take(parser, ','))
            if (!parse_sum(parser) || !emit(parser, function, 0))
                return false;
    } else if (function != DO_NUMBER) {
        emit(parser, function, 0);
    }
    parser->depth--;
    return take(parser, ')') || fail_expecting(parser, "+, *, / or a closing bracket");
}

static bool parse_name(struct formula_parser *parser)
{
    size_t length = 0;
    while (g_ascii_isalnum(parser->at[length]) || parser->at[length] == '_')
        length++;
    g_autofree char *word = g_strndup(parser->at, MIN(length, NAME_SHOWN_MAX));
    int found = 0;
    while (names[found] && g_ascii_strcasecmp(names[found], word) != 0)
        found++;
    if (!names[found]) {
        g_autofree char *advice = did_you_mean(word, names);
        g_autofree char *known = g_strjoinv(", ", (GStrv)names);
        return fail(parser, "\"%s\" is not a name in a formula.%s The names are: %s.", word, advice,
                    known);
    }
    parser->at += length;
    if (found < JOB_TOTALS)
        return emit(parser, found, 0);
    if (!take(parser, '('))
        return fail_expecting(parser, "an opening bracket");
    return parse_brackets(parser, found);
}

static bool parse_value(struct formula_parser *parser)
{
    double number;
    if (read_number(parser, &number))
        return emit(parser, DO_NUMBER, number);
    if (take(parser, '('))
        return parse_brackets(parser, DO_NUMBER);
    if (g_ascii_isalpha(peek(parser)))
        return parse_name(parser);
    return fail_expecting(parser, "a number, a name or an opening bracket");
}

static bool parse_divisor(struct formula_parser *parser)
{
    peek(parser);
    const char *start = parser->at;
    double divisor;
    if (read_number(parser, &divisor) && divisor > 0)
        return emit(parser, DO_DIVIDE, divisor);
    parser->at = start;
    return fail(parser, "a formula can divide only by a number above 0, as in cores / 8.");
}

static bool parse_product(struct formula_parser *parser)
{
    bool sound = parse_value(parser);
    while (sound) {
        if (take(parser, '*'))
            sound = parse_value(parser) && emit(parser, DO_MULTIPLY, 0);
        else if (take(parser, '/'))
            sound = parse_divisor(parser);
        else
            break;
    }
    return sound;
}

static bool parse_sum(struct formula_parser *parser)
{
    bool sound = parse_product(parser);
    while (sound && take(parser, '+'))
        sound = parse_product(parser) && emit(parser, DO_ADD, 0);
    return sound;
}

struct formula *formula_parse(const char *text, char **mistake)
{
    if (strlen(text) > FORMULA_LENGTH_MAX) {
        *mistake = g_strdup_printf("a formula may have %d bytes at most.", FORMULA_LENGTH_MAX);
        return NULL;
    }
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct formula_step));
    struct formula_parser parser = {.text = text, .at = text, .steps = steps};
    if (parse_sum(&parser) && peek(&parser))
        fail_expecting(&parser, "+, * or /");
    *mistake = parser.mistake;
    if (parser.mistake)
        return NULL;
    struct formula *formula = g_new(struct formula, 1);
    *formula = (struct formula){g_strdup(text), g_steal_pointer(&steps)};
    return formula;
}

void formula_destroy(struct formula *formula)
{
    if (!formula)
        return;
    g_free(formula->text);
    g_array_unref(formula->steps);
    g_free(formula);
}

const char *formula_text(const struct formula *formula)
{
    return formula->text;
}

bool formula_uses(const struct formula *formula, enum job_total total)
{
    for (guint i = 0; i < formula->steps->len; i++)
        if (g_array_index(formula->steps, struct formula_step, i).operation == (int)total)
            return true;
    return false;
}

static double combine(int operation, double left, double right)
{
    if (operation == DO_MAX)
        return fmax(left, right);
    if (operation == DO_MIN)
        return fmin(left, right);
    if (operation == DO_ADD)
        return left + right;
    return left * right;
}

double formula_value(const struct formula *formula, const double totals[JOB_TOTALS])
{
    double stack[STACK_SIZE] = {0};
    int below = 0; /* how many values lie under `top` */
    double top = 0;
    for (guint i = 0; i < formula->steps->len; i++) {
        const struct formula_step *step = &g_array_index(formula->steps, struct formula_step, i);
        if (step->operation < JOB_TOTALS || step->operation == DO_NUMBER) {
            stack[below++] = top;
            top = step->number;
            if (step->operation < JOB_TOTALS)
                top = totals[step->operation];
        } else if (step->operation == DO_DIVIDE) {
            top /= step->number;
        } else if (step->operation == DO_CEIL) {
            top = ceil(top - ROUNDING_SLACK);
        } else if (step->operation == DO_FLOOR) {
            top = floor(top + ROUNDING_SLACK);
        } else if (below > 0) {
            top = combine(step->operation, stack[--below], top);
        }
        top = CLAMP(top + 0.0, 0, FORMULA_VALUE_MAX); /* adding 0.0 turns -0.0 into 0.0 */
    }
    return top;
}
