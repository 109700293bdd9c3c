/* Parses the policy's `rules`. */
#include <string.h>

#include "lib/policy/parse.h"

#define RULES_MAX 1000

#define ACTIONS "default", "set", "append", "route", "require", "forbid", "min", "max", "warn"

/* Steps through the entries of `object` that are fields with `use`; the first step reports the
 * others. */
static bool next_field(const struct place *object, enum field_use use, struct place *entry,
                       enum field *field)
{
    if (!entry->key) {
        const char *names[FIELD_COUNT + 1];
        field_names(use, names);
        if (!place_object(*object, names))
            return false;
    }
    while (place_next_entry(object, entry)) {
        *field = field_named(entry->key);
        if (*field != FIELD_COUNT && fields[*field].uses & use)
            return true;
    }
    return false;
}

static char *parse_comma_list(struct place place)
{
    if (json_is_array(place.value) && !json_array_size(place.value))
        place_wrong(place, "one name or more");
    GString *list = g_string_new(NULL);
    for (struct place item = {0}; place_next_item(&place, &item);) {
        const char *name = place_name(item, TEXT_SIZE_MAX);
        if (name && strchr(name, ' '))
            place_error(item, "\"%s\" holds a space. Write a list, as in [\"a\", \"b\"].", name);
        append_separated(list, ",", or_empty(name));
    }
    return g_string_free(list, FALSE);
}

static struct field_value parse_value(struct place place, enum field field)
{
    unsigned mistakes = place.document->mistakes;
    struct field_value value = {field, NULL, UNSET};
    if (field == FIELD_PARTITION || field == FIELD_LICENSES)
        value.text = parse_comma_list(place);
    else if (fields[field].type == TYPE_TEXT)
        value.text = g_strdup(place_name(place, TEXT_SIZE_MAX));
    else
        value.number = parse_figure(place, field);

    if (place.document->mistakes != mistakes)
        return value;
    const char *wanted = field_check(&value);
    if (wanted)
        place_wrong(place, wanted);
    return value;
}

static void value_clear(void *value)
{
    g_free(((struct field_value *)value)->text);
}

static GArray *parse_values(struct place object, enum field_use use)
{
    GArray *values = g_array_new(FALSE, FALSE, sizeof(struct field_value));
    g_array_set_clear_func(values, value_clear);
    enum field field;
    for (struct place entry = {0}; next_field(&object, use, &entry, &field);) {
        struct field_value value = parse_value(entry, field);
        g_array_append_val(values, value);
    }
    return values;
}

static GArray *parse_bounds(struct place object, bool lower)
{
    GArray *bounds = g_array_new(FALSE, FALSE, sizeof(struct bound));
    enum field field;
    for (struct place entry = {0}; next_field(&object, USE_BOUND, &entry, &field);) {
        struct bound bound = {.field = field};
        if (field == FIELD_CPUS_PER_GPU)
            bound.limit = place_number(entry, 0, COUNT_MAX, 0);
        else
            bound.limit = (double)parse_amount(entry, field, lower, 0);
        g_array_append_val(bounds, bound);
    }
    return bounds;
}

static GArray *parse_fields(struct place list, enum field_use use)
{
    GArray *listed = g_array_new(FALSE, FALSE, sizeof(enum field));
    const char *names[FIELD_COUNT + 1];
    field_names(use, names);
    bool seen[FIELD_COUNT] = {false};
    for (struct place item = {0}; place_next_item(&list, &item);) {
        int index = place_choice(item, names, -1);
        if (index < 0 || seen[index])
            continue;
        seen[index] = true;
        enum field field = field_named(names[index]);
        g_array_append_val(listed, field);
    }
    return listed;
}

static bool has_action(const struct rule *rule)
{
    return rule->defaults->len || rule->sets->len || rule->appends->len || rule->route ||
           rule->required->len || rule->forbidden->len || rule->forbid_all || rule->minima->len ||
           rule->maxima->len || rule->warn;
}

static void parse_rule(const struct place *place, const struct policy *policy, struct rule *rule)
{
    rule->name = parse_name(place);
    parse_selector(place, policy, &rule->selector);
    rule->audit = parse_audit(place, policy);
    rule->message = g_strdup(place_text(place_member(place, "message"), TEXT_SIZE_MAX));

    rule->defaults = parse_values(place_member(place, "default"), USE_SET);
    rule->sets = parse_values(place_member(place, "set"), USE_SET);
    rule->appends = parse_values(place_member(place, "append"), USE_APPEND);
    struct place route = place_member(place, "route");
    if (route.value)
        rule->route = parse_value(route, FIELD_PARTITION).text;
    rule->override = place_flag(place_member(place, "override"), false);
    if (rule->override && !route.value)
        place_error(place_member(place, "override"), "means nothing without \"route\".");

    rule->required = parse_fields(place_member(place, "require"), USE_REQUIRE);
    struct place forbid = place_member(place, "forbid");
    rule->forbid_all = json_is_true(forbid.value);
    if (json_is_false(forbid.value))
        place_wrong(forbid, "true, or a list");
    if (json_is_boolean(forbid.value))
        forbid.value = NULL;
    rule->forbidden = parse_fields(forbid, USE_FORBID);
    rule->minima = parse_bounds(place_member(place, "min"), true);
    rule->maxima = parse_bounds(place_member(place, "max"), false);
    rule->warn = g_strdup(place_text(place_member(place, "warn"), TEXT_SIZE_MAX));
}

void parse_rules(struct place list, struct policy *policy)
{
    if (!place_list(list, RULES_MAX))
        return;
    for (struct place item = {0}; place_next_item(&list, &item);) {
        unsigned mistakes = list.document->mistakes;
        if (!place_object(item,
                          NAMES("name", "when", "unless", "mode", "message", ACTIONS, "override")))
            continue;
        struct rule *rule = g_new0(struct rule, 1);
        g_ptr_array_add(policy->rules, rule);
        parse_rule(&item, policy, rule);
        if (list.document->mistakes == mistakes && !has_action(rule)) {
            g_autofree char *actions = g_strjoinv(", ", (GStrv)NAMES(ACTIONS));
            place_error(item, "does nothing. Give it one of: %s.", actions);
        }
    }
}
