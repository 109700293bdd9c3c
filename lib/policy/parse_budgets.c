/* Parses what an allocation gives one account: its figures or awards, and its members' limits. */
#include <math.h>
#include <string.h>

#include "lib/policy/parse.h"

#define AWARDS_MAX 1000
#define GLOB_MEMBERS_MAX 100

double parse_percent(struct place place, double most)
{
    const char *text = json_string_value(place.value);
    char *end = NULL;
    double percent = NAN;
    if (text && (g_ascii_isdigit(*text) || *text == '.'))
        percent = g_ascii_strtod(text, &end);
    if (end && percent <= most && !strcmp(end + strspn(end, " "), "%"))
        return percent / 100;
    g_autofree char *wanted =
        g_strdup_printf("a share from \"0%%\" to \"%.0f%%\", in quotes", most);
    place_wrong(place, wanted);
    return NAN;
}

/* Whether it is an object with no keys but the units' and those two, which may be NULL. */
static bool has_figures(struct place place, const struct units *units, const char *first,
                        const char *second)
{
    const char *keys[UNITS_MAX + 3] = {NULL};
    unit_keys(units, keys);
    keys[units->count] = first;
    keys[units->count + 1] = second;
    return place_object(place, keys);
}

static double parse_hours(struct place figure)
{
    const char *word = json_string_value(figure.value);
    if (word && !g_ascii_strcasecmp(word, "unlimited"))
        return INFINITY;
    return place_number(figure, 0, HOURS_MAX, INFINITY);
}

static struct amounts parse_figures(const struct place *object, const struct units *units)
{
    struct amounts figures = amounts_all(INFINITY);
    for (int unit = 0; unit < units->count; unit++)
        figures.of[unit] = parse_hours(place_member(object, units->of[unit].key));
    return figures;
}

static bool parse_date(struct place place, GTimeZone *zone, struct period *day)
{
    const char *text = json_string_value(place.value);
    if (text && zone && parse_day(zone, text, day))
        return true;
    if (place.value && zone)
        place_wrong(place, "a date such as \"2027-01-21\"");
    return false;
}

static void add_award(struct place item, const struct allocation *allocation, GArray *awards)
{
    if (!has_figures(item, allocation->units, "start", "end"))
        return;
    struct award award = {.figures = parse_figures(&item, allocation->units)};
    struct period first;
    struct period last;
    bool has_first = parse_date(place_required(&item, "start"), allocation->zone, &first);
    if (!parse_date(place_required(&item, "end"), allocation->zone, &last) || !has_first)
        return;
    award.period = (struct period){first.start, last.end};
    if (last.start < first.start) {
        place_error(place_member(&item, "end"), "is before the award's start, %s.",
                    show_date(allocation->zone, first.start).text);
        return;
    }
    guint index = 0;
    for (; index < awards->len; index++) {
        struct period other = g_array_index(awards, struct award, index).period;
        if (periods_overlap(other, award.period)) {
            place_error(place_member(&item, "start"),
                        "this award overlaps the one from %s to %s. Change its dates, or add a "
                        "supplement with sitepolicy grant.",
                        show_date(allocation->zone, other.start).text,
                        show_date(allocation->zone, other.end - 1).text);
            return;
        }
        if (other.start > award.period.start)
            break;
    }
    g_array_insert_val(awards, index, award);
}

static void parse_awards(const struct place *object, const struct allocation *allocation,
                         struct budget *budget)
{
    const struct units *units = allocation->units;
    for (int unit = 0; unit < units->count; unit++) {
        struct place figure = place_member(object, units->of[unit].key);
        if (figure.value)
            place_error(figure, "needs dates, as the period is \"award\". Put it in an award with "
                                "a \"start\" and an \"end\".");
    }
    if (!place_member(object, "awards").value && budget->account && allocation->fallback) {
        budget->awards = g_array_ref(allocation->fallback->awards);
        budget->awards_from_default = true;
        memset(budget->from_default, true, sizeof budget->from_default);
        return;
    }
    budget->awards = g_array_new(FALSE, FALSE, sizeof(struct award));
    struct place list = place_required(object, "awards");
    if (!place_list(list, AWARDS_MAX))
        return;
    for (struct place item = {0}; place_next_item(&list, &item);)
        add_award(item, allocation, budget->awards);
}

static void parse_calendar_figures(const struct place *object, const struct allocation *allocation,
                                   struct budget *budget)
{
    struct place awards = place_member(object, "awards");
    if (awards.value)
        place_error(awards, "dates need \"period\": \"award\" in the allocation.");
    budget->figures = parse_figures(object, allocation->units);
    for (int unit = 0; budget->account && allocation->fallback && unit < UNITS_MAX; unit++) {
        double inherited = allocation->fallback->figures.of[unit];
        if (isfinite(inherited) && !place_member(object, allocation->units->of[unit].key).value) {
            budget->figures.of[unit] = inherited;
            budget->from_default[unit] = true;
        }
    }
}

static void member_destroy(void *member)
{
    g_free(((struct member_limit *)member)->name);
    g_free(member);
}

static struct member_limit *parse_member(struct place entry, const struct units *units,
                                         const struct budget *budget)
{
    struct member_limit *member = g_new0(struct member_limit, 1);
    member->name = g_strdup(entry.key);
    member->figures = amounts_all(INFINITY);
    has_figures(entry, units, NULL, NULL);
    for (int unit = 0; unit < units->count; unit++) {
        struct place figure = place_member(&entry, units->of[unit].key);
        member->is_share[unit] = strchr(or_empty(json_string_value(figure.value)), '%') != NULL;
        if (!member->is_share[unit]) {
            member->figures.of[unit] = parse_hours(figure);
            continue;
        }
        member->figures.of[unit] = parse_percent(figure, 100);
        bool has_periods = !budget->awards || budget->awards->len;
        if (budget->account && has_periods && !budget_limits(budget, unit))
            place_error(figure, "is a share, and the account has no limit on %s. Give a number.",
                        units->of[unit].label);
    }
    return member;
}

static void parse_members(struct place members, const struct allocation *allocation,
                          struct budget *budget)
{
    const struct budget *fallback = allocation->fallback;
    if (!members.value && budget->account && fallback && fallback->members) {
        budget->members_from_default = true;
        budget->members = g_ptr_array_ref(fallback->members);
        budget->named_members = g_hash_table_ref(fallback->named_members);
        budget->glob_members = g_ptr_array_ref(fallback->glob_members);
    }
    if (!place_object(members, NULL))
        return;
    budget->members = g_ptr_array_new_with_free_func(member_destroy);
    budget->named_members = g_hash_table_new(g_str_hash, g_str_equal);
    budget->glob_members = g_ptr_array_new();
    for (struct place entry = {0}; place_next_entry(&members, &entry);) {
        if (!place_key_is_name(entry, NAME_SIZE_MAX))
            continue;
        struct member_limit *member = parse_member(entry, allocation->units, budget);
        g_ptr_array_add(budget->members, member);
        if (glob_is_literal(member->name))
            g_hash_table_insert(budget->named_members, member->name, member);
        else
            g_ptr_array_add(budget->glob_members, member);
    }
    if (budget->glob_members->len > GLOB_MEMBERS_MAX)
        place_error(members, "may have %d globs at most.", GLOB_MEMBERS_MAX);
}

struct budget *parse_budget(struct place place, const struct allocation *allocation, char *account)
{
    struct budget *budget = g_new0(struct budget, 1);
    budget->account = account;
    budget->figures = amounts_all(INFINITY);
    has_figures(place, allocation->units, "awards", "members");
    if (allocation->cycle.kind == PERIOD_AWARD)
        parse_awards(&place, allocation, budget);
    else
        parse_calendar_figures(&place, allocation, budget);
    parse_members(place_member(&place, "members"), allocation, budget);
    return budget;
}
