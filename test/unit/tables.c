/* Each row of the tables of fields and of units has all that its uses need. */
#include "lib/policy/unit.h"
#include "test/unit/judging_fixture.h"

#define assert_row(field, condition) assert_row_has(field, condition, #condition)

static void assert_row_has(const struct field_info *field, bool holds, const char *condition)
{
    if (!holds)
        fail_msg("the row of %s in fields.def needs: %s", field->name, condition);
}

static void
each_field_has_the_functions_and_the_words_that_its_uses_need(void **state G_GNUC_UNUSED)
{
    for (enum field id = 0; id < FIELD_COUNT; id++) {
        const struct field_info *field = &fields[id];
        assert_int_equal(field_named(field->name), id);
        if (field->type == TYPE_TEXT)
            assert_row(field, field->in_job || field->text);
        else if (field->type != TYPE_FLAG)
            assert_row(field, field->number || field->measure);
        if (field->uses & USE_WHEN)
            assert_row(field, (field->fact || id == FIELD_USER) && field->phrase);
        if (field->uses & USE_WHEN && field->type == TYPE_FLAG)
            assert_row(field, field->opposite);
        if (field->uses & USE_SET)
            assert_row(field, (field->in_job || field->set) && field->noun);
        if (field->uses & USE_REQUIRE)
            assert_row(field, field->missing && field->noun && field->option);
        if (field->uses & USE_FORBID)
            assert_row(field, field->present && field->forbidden);
        if (field->uses & USE_BOUND)
            assert_row(field, field->measure && field->noun && field->option);
        if (field->in_job)
            assert_row(field, field->option);
    }
}

static void
each_text_field_is_set_copied_compared_and_seen_by_conditions(void **state G_GNUC_UNUSED)
{
    struct cluster *cluster = example_cluster();
    struct policy *policy = example_policy("");
    g_autoptr(job_t) plain = example_job("");
    for (enum field id = 0; id < FIELD_COUNT; id++) {
        if (!fields[id].in_job)
            continue;
        g_autoptr(job_t) job = job_copy(plain);
        field_set(job, &(struct field_value){id, "cpu", UNSET});
        g_autoptr(job_t) copy = job_copy(job);
        assert_true(field_given(copy, id) && job_equal(copy, job) && !job_equal(copy, plain));
        assert_ptr_not_equal(*field_in_job(copy, id), *field_in_job(job, id));
        struct estimate estimate;
        job_estimate(copy, cluster, cluster->default_partition, policy->gpu_types, &estimate);
        assert_string_equal(field_get(&estimate, id).text, "cpu");
        if (fields[id].uses & USE_WHEN)
            assert_string_equal(*field_in_facts(&estimate.facts, id), "cpu");
    }
    policy_unref(policy);
    cluster_destroy(cluster);
}

static void each_unit_has_its_names(void **state G_GNUC_UNUSED)
{
    for (int id = 0; id < built_in_units.count; id++) {
        const struct unit *unit = &built_in_units.of[id];
        assert_int_equal(unit_with_key(&built_in_units, unit->key), id);
        assert_true(unit->label && unit->heading && unit->resource && unit->device);
    }
    assert_int_equal(unit_with_key(&built_in_units, "jobs"), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_field_has_the_functions_and_the_words_that_its_uses_need),
        cmocka_unit_test(each_text_field_is_set_copied_compared_and_seen_by_conditions),
        cmocka_unit_test(each_unit_has_its_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
