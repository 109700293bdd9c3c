/* Keeps the JSON Schema in step with the parser. It walks policies that have every key between
 * them beside the schema, and at each value compares what the two accept. */
#include <math.h>
#include <string.h>

#include "test/unit/policy_fixture.h"

struct walk {
    json_t *schema, *policy;
    GHashTable *unseen; /* each schema of a property that the policy has not used yet -> its key */
};

static json_t *resolve(const struct walk *walk, json_t *schema)
{
    json_t *wrapped = json_array_get(json_object_get(schema, "allOf"), 0);
    const char *target = json_string_value(json_object_get(wrapped ? wrapped : schema, "$ref"));
    if (!target)
        return schema;
    json_t *definitions = json_object_get(walk->schema, "definitions");
    json_t *found = json_object_get(definitions, target + strlen("#/definitions/"));
    assert_non_null(found);
    return resolve(walk, found);
}

static bool type_fits(const json_t *type, const json_t *value)
{
    for (size_t i = 0; i < json_array_size(type); i++)
        if (type_fits(json_array_get(type, i), value))
            return true;
    const char *name = json_is_string(type) ? json_string_value(type) : "";
    return (!strcmp(name, "object") && json_is_object(value)) ||
           (!strcmp(name, "array") && json_is_array(value)) ||
           (!strcmp(name, "string") && json_is_string(value)) ||
           (!strcmp(name, "boolean") && json_is_boolean(value)) ||
           (!strcmp(name, "integer") && json_is_integer(value)) ||
           (!strcmp(name, "number") && json_is_number(value));
}

/* The form of `schema` that takes a value of this type, or NULL. */
static json_t *form_for(const struct walk *walk, json_t *schema, const json_t *value)
{
    schema = resolve(walk, schema);
    if (json_object_get(schema, "type"))
        return type_fits(json_object_get(schema, "type"), value) ? schema : NULL;
    if (json_object_get(schema, "enum"))
        return json_is_string(value) ? schema : NULL;
    json_t *forms = json_object_get(schema, "anyOf");
    for (size_t i = 0; i < json_array_size(forms); i++) {
        json_t *form = form_for(walk, json_array_get(forms, i), value);
        if (form)
            return form;
    }
    return json_equal(json_object_get(schema, "const"), value) ? schema : NULL;
}

/* Where a value is: under a key of an object, or at an index in a list. */
struct slot {
    json_t *parent;
    const char *key;
    size_t index;
};

static void put(struct slot slot, json_t *value)
{
    if (!slot.key)
        json_array_set(slot.parent, slot.index, value);
    else if (value)
        json_object_set(slot.parent, slot.key, value);
    else
        json_object_del(slot.parent, slot.key);
}

static char *mistakes_beside_tables(char *text)
{
    struct source accounts = {"accounts.csv", "accounts.csv", "account", strlen("account")};
    struct source budgets = {"budgets.csv", "budgets.csv", "allocation,account",
                             strlen("allocation,account")};
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    g_ptr_array_add(tables, &accounts);
    g_ptr_array_add(tables, &budgets);
    g_autoptr(GPtrArray) errors = new_lines();
    struct sources sources = {.policy = {"p.json", NULL, text, strlen(text)}, .tables = tables};
    policy_unref(policy_from_sources(&sources, errors));
    return join_lines(errors);
}

/* The parser's complaints while `probe`, which is taken, stands in the slot. */
static char *mistakes_with(const struct walk *walk, struct slot slot, json_t *probe)
{
    g_autoptr(json_t) old = json_incref(slot.key ? json_object_get(slot.parent, slot.key)
                                                 : json_array_get(slot.parent, slot.index));
    put(slot, probe);
    json_decref(probe);
    g_autofree char *text = json_dumps(walk->policy, 0);
    put(slot, old);
    return mistakes_beside_tables(text);
}

static void assert_accepts(const struct walk *walk, struct slot slot, json_t *probe, bool expected)
{
    g_autofree char *shown = json_dumps(probe, JSON_ENCODE_ANY);
    g_autofree char *mistakes = mistakes_with(walk, slot, probe);
    if (expected != !*mistakes)
        fail_msg("the schema %s %s for %s, and the parser does not. %s",
                 expected ? "accepts" : "refuses", shown, slot.key, mistakes);
}

/* The parser lists the valid names when it meets a wrong one. */
static void assert_lists(const char *mistakes, GPtrArray *names)
{
    const char *list = strstr(mistakes, " are: ");
    assert_non_null(list);
    list += strlen(" are: ");
    g_autofree char *joined = g_strndup(list, strcspn(list, "."));
    g_auto(GStrv) known = g_strsplit(joined, ", ", -1);
    for (GStrv name = known; *name; name++)
        if (!g_ptr_array_find_with_equal_func(names, *name, g_str_equal, NULL))
            fail_msg("the schema lacks \"%s\": %s", *name, mistakes);
    for (guint i = 0; i < names->len; i++)
        if (!g_strv_contains((const char *const *)known, names->pdata[i]))
            fail_msg("the parser lacks \"%s\": %s", (char *)names->pdata[i], mistakes);
}

static void compare_choices(const struct walk *walk, struct slot slot, const json_t *choices)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(choices); i++)
        g_ptr_array_add(names, (char *)json_string_value(json_array_get(choices, i)));
    g_autofree char *mistakes = mistakes_with(walk, slot, json_string("zzz"));
    assert_lists(mistakes, names);
}

static void compare_range(const struct walk *walk, struct slot slot, const json_t *form)
{
    double least = json_number_value(json_object_get(form, "minimum"));
    double most = json_number_value(json_object_get(form, "maximum"));
    bool whole = !strcmp(json_string_value(json_object_get(form, "type")), "integer");
    assert_accepts(walk, slot, json_real(least), true);
    assert_accepts(walk, slot, json_real(most), true);
    assert_accepts(walk, slot, json_real(least - (whole ? 1 : 0.0001)), false);
    assert_accepts(walk, slot, json_real(most + 1), false);
    assert_accepts(walk, slot, json_real(ceil(least) + 0.5), !whole);
}

static void compare_value(struct walk *walk, json_t *schema, struct slot slot, json_t *value);

static void compare_object(struct walk *walk, json_t *form, json_t *object)
{
    json_t *properties = json_object_get(form, "properties");
    json_t *others = json_object_get(form, "additionalProperties");
    assert_non_null(json_object_get(properties, "comment"));
    assert_accepts(walk, (struct slot){object, "comment", 0}, json_string("a remark"), true);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const char *key;
    json_t *value;
    json_object_foreach(properties, key, value)
    {
        if (strcmp(key, "comment") != 0)
            g_ptr_array_add(names, (char *)key);
    }
    /* Wherever the built-in units stand, so do the site's. */
    bool takes_units = json_object_get(properties, "core_hours");
    json_object_foreach(takes_units ? json_object_get(walk->policy, "units") : NULL, key, value)
    {
        g_ptr_array_add(names, (char *)key);
    }
    if (json_is_false(others) || takes_units) {
        g_autofree char *mistakes =
            mistakes_with(walk, (struct slot){object, "zzz", 0}, json_true());
        assert_lists(mistakes, names);
    }
    json_object_foreach(object, key, value)
    {
        json_t *property = json_object_get(properties, key);
        g_hash_table_remove(walk->unseen, property);
        compare_value(walk, property ? property : others, (struct slot){object, key, 0}, value);
    }
    const json_t *required = json_object_get(form, "required");
    for (size_t i = 0; i < json_array_size(required); i++) {
        struct slot slot = {object, json_string_value(json_array_get(required, i)), 0};
        g_autofree char *mistakes = mistakes_with(walk, slot, NULL);
        assert_has(mistakes, "needs the key");
    }
}

static void compare_value(struct walk *walk, json_t *schema, struct slot slot, json_t *value)
{
    json_t *form = form_for(walk, schema, value);
    if (!form)
        fail_msg("the schema refuses the value of %s", slot.key);
    g_autoptr(json_t) probes = json_pack("[n, b, i, s, [[]], {}]", 1, 7, "zzz");
    for (size_t i = 0; i < json_array_size(probes); i++)
        if (!form_for(walk, schema, json_array_get(probes, i)))
            assert_accepts(walk, slot, json_incref(json_array_get(probes, i)), false);

    if (json_is_object(value))
        compare_object(walk, form, value);
    else if (json_is_array(value))
        for (size_t i = 0; i < json_array_size(value); i++)
            compare_value(walk, json_object_get(form, "items"), (struct slot){value, NULL, i},
                          json_array_get(value, i));
    else if (json_object_get(form, "enum"))
        compare_choices(walk, slot, json_object_get(form, "enum"));
    else if (json_object_get(form, "maximum"))
        compare_range(walk, slot, form);
}

static void collect_properties(json_t *schema, GHashTable *all)
{
    const char *key;
    json_t *value;
    json_object_foreach(json_object_get(schema, "properties"), key, value)
    {
        if (strcmp(key, "comment") != 0)
            g_hash_table_insert(all, value, (char *)key);
    }
    json_object_foreach(schema, key, value)
    {
        collect_properties(value, all);
    }
    for (size_t i = 0; i < json_array_size(schema); i++)
        collect_properties(json_array_get(schema, i), all);
}

static void the_schema_and_the_parser_accept_the_same(void **state G_GNUC_UNUSED)
{
    g_autofree char *schema_text = read_source("lib/policy/sitepolicy.schema.json");
    g_autoptr(json_t) schema = json_loads(schema_text, JSON_REJECT_DUPLICATES, NULL);
    g_autoptr(GHashTable) unseen = g_hash_table_new(NULL, NULL);
    collect_properties(schema, unseen);
    assert_true(g_hash_table_size(unseen) > 100);

    const char *paths[] = {"test/unit/policy_full.json", "test/unit/policy_books.json"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *policy_text = read_source(paths[i]);
        g_autoptr(json_t) policy = json_loads(policy_text, 0, NULL);
        compare_object(&(struct walk){schema, policy, unseen}, schema, policy);
    }
    g_autoptr(GList) left = g_hash_table_get_values(unseen);
    if (left)
        fail_msg("neither policy uses the key \"%s\"", (char *)left->data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_schema_and_the_parser_accept_the_same)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
