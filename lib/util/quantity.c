/* Times, sizes and amounts of hours, read and written as people and sbatch spell them. */
#include "lib/util/quantity.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#define DIGITS_MAX 12
#define MINUTES_PER_DAY INT64_C(1440)
#define MINUTES_MAX INT64_C(0xfffffff0) /* Slurm has 32 bits, with marks at the top */
#define MEGABYTES_MAX (INT64_C(1) << 40)

static bool take_number(const char **text, int64_t *number)
{
    size_t digits = strspn(*text, "0123456789");
    if (digits == 0 || digits > DIGITS_MAX)
        return false;
    *number = g_ascii_strtoll(*text, NULL, 10);
    *text += digits;
    return true;
}

static bool take_char(const char **text, char wanted)
{
    if (**text != wanted)
        return false;
    (*text)++;
    return true;
}

bool parse_time(const char *text, int64_t *minutes)
{
    if (!g_ascii_strcasecmp(text, "unlimited") || !g_ascii_strcasecmp(text, "infinite")) {
        *minutes = UNLIMITED;
        return true;
    }
    int64_t days = 0;
    bool has_days = strchr(text, '-') != NULL;
    if (has_days && !(take_number(&text, &days) && take_char(&text, '-')))
        return false;

    int64_t part[3] = {0};
    int parts = 0;
    do {
        if (parts == 3 || !take_number(&text, &part[parts++]))
            return false;
    } while (take_char(&text, ':'));
    if (*text)
        return false;

    int64_t seconds = part[0] * 60 + part[1];
    if (has_days || parts == 3)
        seconds = part[0] * 3600 + part[1] * 60 + part[2];
    int64_t total = days * MINUTES_PER_DAY + (seconds + 59) / 60;
    if (total > MINUTES_MAX)
        return false;
    if (total == 0)
        total = UNLIMITED;
    *minutes = total;
    return true;
}

bool parse_size(const char *text, int64_t *megabytes)
{
    static const char units[] = "KMGT";
    int64_t number;
    if (!take_number(&text, &number))
        return false;
    if (!*text)
        text = "M";
    const char *unit = strchr(units, g_ascii_toupper(*text));
    if (!unit || (text[1] && g_ascii_strcasecmp(text + 1, "B") != 0))
        return false;
    if (*unit == 'K')
        number = (number + 1023) / 1024;
    else
        number <<= 10 * (unit - units - 1);
    if (number > MEGABYTES_MAX)
        return false;
    *megabytes = number;
    return true;
}

struct shown show_time(int64_t minutes)
{
    struct shown shown = {"UNLIMITED"};
    if (minutes < MINUTES_PER_DAY)
        g_snprintf(shown.text, sizeof shown.text, "%d:%02d:00", (int)(minutes / 60),
                   (int)(minutes % 60));
    else if (minutes != UNLIMITED)
        g_snprintf(shown.text, sizeof shown.text, "%" PRId64 "-%02d:%02d:00",
                   minutes / MINUTES_PER_DAY, (int)(minutes / 60 % 24), (int)(minutes % 60));
    return shown;
}

struct shown show_size(int64_t megabytes)
{
    const char *unit = "MGT";
    for (; unit[1] && megabytes && megabytes % 1024 == 0; unit++)
        megabytes /= 1024;
    struct shown shown;
    g_snprintf(shown.text, sizeof shown.text, "%" PRId64 "%c", megabytes, *unit);
    return shown;
}

struct shown show_hours(double hours)
{
    long long tenths = llround(fmin(fabs(hours), 1e17) * 10);
    char digits[24];
    int length = g_snprintf(digits, sizeof digits, "%lld", tenths / 10);

    struct shown shown = {""};
    char *out = shown.text;
    if (hours < 0 && tenths)
        *out++ = '-';
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    *out++ = '.';
    *out = (char)('0' + tenths % 10);
    return shown;
}

struct shown show_number(double number)
{
    struct shown shown;
    g_ascii_formatd(shown.text, sizeof shown.text, "%.12g", round(number * 1000) / 1000);
    return shown;
}
