/* A parked job's reason, as squeue shows it. */
#include "lib/gate/reason.h"

#include <string.h>

#include "lib/util/text.h"

#define WAITS_FOR_SYNC "WaitsForSync"
#define ALSO_LACKS "; it also lacks hours in "
#define BARRED_CODE "NotAllowed"

static const char *code_of(const struct obstacle *obstacle)
{
    if (obstacle->kept)
        return "RoomIsKept";
    if (obstacle->never)
        return "OverTheCap";
    if (obstacle->kind == OBSTACLE_CAP)
        return "CapIsFull";
    if (obstacle_is_lack_of_slice(obstacle))
        return WAITS_FOR_SYNC;
    if (obstacle->kind == OBSTACLE_ALLOCATION)
        return "CannotPayYet";
    return BARRED_CODE;
}

/* What the character at `at`, which is number `place` of a name, is in a reason. */
static gunichar name_character(const char *at, int place)
{
    gunichar character = g_utf8_get_char(at);
    if (place < REASON_WORD_WIDTH && g_unichar_isspace(character))
        return '_';
    return character;
}

char *reason_format(const struct obstacle *obstacle, const struct policy *policy, bool is_private)
{
    g_autofree char *words = NULL;
    if (is_private)
        words = obstacle_describe_privately(obstacle, policy);
    else
        words = obstacle_describe(obstacle, policy);
    g_autoptr(GString) reason = g_string_sized_new(strlen(words) + REASON_WORD_WIDTH);
    int place = 0;
    for (const char *at = obstacle->name; *at; at = g_utf8_next_char(at))
        g_string_append_unichar(reason, name_character(at, place++));
    g_string_append_c(reason, ':');
    g_string_append(reason, code_of(obstacle));
    for (glong width = g_utf8_strlen(reason->str, -1); width < REASON_WORD_WIDTH; width++)
        g_string_append_c(reason, '.');
    g_string_append(reason, words + strlen(obstacle->name) + strlen(":"));
    if (obstacle->also)
        g_string_append_printf(reason, ALSO_LACKS "%s", obstacle->also->name);
    return printable(reason->str);
}

static bool starts_with_name(const char *reason, const char *name)
{
    for (int place = 0; *name; place++) {
        if (g_utf8_get_char_validated(reason, -1) != name_character(name, place))
            return false;
        name = g_utf8_next_char(name);
        reason = g_utf8_next_char(reason);
    }
    return *reason == ':';
}

const struct cap *reason_cap(const char *reason, const struct policy *policy)
{
    for (guint i = 0; reason && i < policy->caps->len; i++) {
        const struct cap *cap = policy->caps->pdata[i];
        if (starts_with_name(reason, cap->name))
            return cap;
    }
    return NULL;
}

const char *reason_name_in(const char *reason, const struct policy *policy)
{
    const struct cap *cap = reason_cap(reason, policy);
    if (cap)
        return cap->name;
    for (guint i = 0; reason && i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        if (starts_with_name(reason, allocation->name))
            return allocation->name;
    }
    return NULL;
}

const char *reason_second_name_in(const char *reason, const struct policy *policy)
{
    const char *words = strstr(or_empty(reason), ALSO_LACKS);
    if (!words)
        return NULL;
    const struct allocation *allocation = policy_allocation(policy, words + strlen(ALSO_LACKS));
    if (!allocation)
        return NULL;
    return allocation->name;
}

bool reason_is_for_sync(const char *reason, const char *name)
{
    return g_str_has_prefix(g_utf8_offset_to_pointer(reason, g_utf8_strlen(name, -1)),
                            ":" WAITS_FOR_SYNC);
}

bool reason_is_bar(const char *reason)
{
    return strstr(or_empty(reason), ":" BARRED_CODE) != NULL;
}

bool reason_changes_name(const char *name)
{
    g_autofree char *reason = g_strconcat(name, ":", NULL);
    return !starts_with_name(reason, name);
}
