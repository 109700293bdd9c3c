/* Adds up what all clusters have and say of one figure, and finds where they disagree. */
#include <math.h>

#include "lib/centre/tallies.h"
#include "lib/util/text.h"

static struct shown show_day(int day)
{
    struct shown shown;
    g_snprintf(shown.text, sizeof shown.text, "%04d-%02d-%02d", day / 10000, day / 100 % 100,
               day % 100);
    return shown;
}

char *tally_name(const struct tally *tally)
{
    const struct figure_id *id = &tally->own.id;
    g_autoptr(GString) holder = g_string_new(id->member);
    append_separated(holder, " in ", id->account);
    return g_strdup_printf("the %s of %s in '%s' from %s", id->unit, holder->str, id->allocation,
                           show_day(tally->own.first_day).text);
}

static struct shown show_terms(const struct terms *terms)
{
    struct shown shown = {"no limit"};
    if (terms->is_share)
        g_snprintf(shown.text, sizeof shown.text, "%g%%", terms->figure * 100);
    else if (isfinite(terms->figure))
        shown = show_number(terms->figure);
    return shown;
}

static const char *parent_name(const struct terms *terms)
{
    if (!*terms->above)
        return "no account with a figure";
    return terms->above;
}

static void compare_terms(const struct tally *tally, const struct stake *other, GPtrArray *found)
{
    const struct stake *own = &tally->own;
    bool same_dates = own->first_day == other->first_day && own->last_day == other->last_day;
    bool same_figure =
        own->terms.figure == other->terms.figure && own->terms.is_share == other->terms.is_share;
    bool same_parent = own->terms.above == other->terms.above || *own->id.member;
    bool same_members = own->terms.limits_members == other->terms.limits_members;
    if (!own->terms.stated || !other->terms.stated ||
        (same_dates && same_figure && same_parent && same_members))
        return;
    g_autofree char *name = tally_name(tally);
    if (!same_dates)
        add_line(found,
                 "%s: the period ends on %s here, and %s has one from %s to %s. All of that one's "
                 "use counts here.",
                 name, show_day(own->last_day).text, other->cluster,
                 show_day(other->first_day).text, show_day(other->last_day).text);
    if (!same_figure)
        add_line(found, "%s: the policy here has %s, and that of %s has %s. The smaller holds.",
                 name, show_terms(&own->terms).text, other->cluster,
                 show_terms(&other->terms).text);
    if (!same_members)
        add_line(found, "%s: members have limits %s %s. They hold on both.", name,
                 own->terms.limits_members ? "here, and none on" : "not here, but on",
                 other->cluster);
    if (!same_parent)
        add_line(found,
                 "%s: the account is under %s here, and under %s on %s. Each cluster charges its "
                 "jobs by its own tree.",
                 name, parent_name(&own->terms), parent_name(&other->terms), other->cluster);
}

void tallies_find_unknown_units(const struct tallies *tallies, GPtrArray *disagreements)
{
    const struct plan_input *input = tallies->input;
    g_autoptr(GHashTable) told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < input->stakes->len; i++) {
        const struct stake *other = &g_array_index(input->stakes, struct stake, i);
        if (other->cluster == input->cluster || !other->terms.stated ||
            isinf(other->terms.figure) || other->id.period.end <= input->now ||
            unit_with_key(&input->policy->units, other->id.unit) >= 0)
            continue;
        char *line = g_strdup_printf("%s limits '%s' in %s, and the policy here has no such unit. "
                                     "This cluster's jobs do not count against those figures.",
                                     other->cluster, other->id.allocation, other->id.unit);
        if (g_hash_table_add(told, line))
            add_line(disagreements, "%s", line);
    }
}

/* `whole` is what the account is granted. */
static double hours_of(const struct terms *terms, double whole)
{
    if (!terms->stated)
        return INFINITY;
    if (terms->is_share && terms->figure > 0)
        return terms->figure * fmax(whole, 0);
    return terms->figure;
}

static bool is_repeat(const GPtrArray *grants, guint index)
{
    const struct shared_grant *grant = grants->pdata[index];
    for (guint i = 0; *grant->id && i < index; i++) {
        const struct shared_grant *earlier = grants->pdata[i];
        if (earlier->id == grant->id && earlier->day == grant->day &&
            earlier->hours == grant->hours)
            return true;
    }
    return false;
}

/* Returns the sum of the grants. The controller adds those of its own ledger to `elsewhere`, so one
 * of them that repeats another cluster's is taken off there. */
static double add_grants(const struct tallies *tallies, struct tally *tally)
{
    const GPtrArray *grants = tallies_related(tallies->grants, &tally->own.id);
    double all = 0;
    double own = 0;
    for (guint i = 0; grants && i < grants->len; i++) {
        const struct shared_grant *grant = grants->pdata[i];
        if (grant->day < tally->own.first_day || grant->day > tally->own.last_day)
            continue;
        if (grant->cluster == tally->own.cluster)
            own += grant->hours;
        if (!is_repeat(grants, i))
            all += grant->hours;
    }
    tally->elsewhere.granted = all - own;
    return all;
}

static double granted_to_account(const struct tallies *tallies, const struct tally *tally)
{
    struct figure_id id = tally->own.id;
    id.member = tallies->nobody;
    return ((const struct tally *)g_hash_table_lookup(tallies->by_id, &id))->portion.granted;
}

void tally_pool(const struct tallies *tallies, struct tally *tally, GPtrArray *disagreements)
{
    double whole = granted_to_account(tallies, tally);
    struct elsewhere *elsewhere = &tally->elsewhere;
    elsewhere->figure = INFINITY;
    const GPtrArray *stakes = tallies_related(tallies->stakes, &tally->own.id);
    for (guint i = 0; stakes && i < stakes->len; i++) {
        const struct stake *other = stakes->pdata[i];
        if (other->last_day < tally->own.first_day || other->first_day > tally->own.last_day)
            continue;
        compare_terms(tally, other, disagreements);
        elsewhere->figure = fmin(elsewhere->figure, hours_of(&other->terms, whole));
        elsewhere->limits_members |= other->terms.limits_members;
        elsewhere->used += other->used;
        elsewhere->committed += other->committed;
        others_add(&tally->portion.others, other->held, other->used + other->committed,
                   other->wanted, other->terms.takes);
    }
    tally->portion.granted =
        fmin(hours_of(&tally->own.terms, whole), elsewhere->figure) + add_grants(tallies, tally);
    tally->portion.drawn = tally->own.used + tally->own.committed;
    tally->portion.takes = tally->own.terms.takes;
}
