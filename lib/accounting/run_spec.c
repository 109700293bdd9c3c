/* Whose a run is, what it holds and at what price. */
#include "lib/accounting/run_spec.h"

#include "lib/accounting/price.h"

struct run_spec *run_spec_create(const struct policy *policy, const struct run_spec *model)
{
    struct run_spec *spec = g_new(struct run_spec, 1);
    *spec = *model;
    spec->references = 1;
    struct job_facts *facts = &spec->facts;
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const char **text = field_in_facts(facts, field);
        if (text)
            *text = g_strdup(*text);
    }
    spec->policy = policy_ref(policy);
    spec->price = job_price(policy, facts, NULL, &spec->size);
    return spec;
}

struct run_spec *run_spec_reprice(const struct run_spec *spec, const struct policy *policy)
{
    struct run_spec model = *spec;
    model.nodes = g_strdupv(spec->nodes);
    return run_spec_create(policy, &model);
}

void run_spec_unref(struct run_spec *spec)
{
    if (!spec || !g_atomic_int_dec_and_test(&spec->references))
        return;
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const char **text = field_in_facts(&spec->facts, field);
        if (text)
            g_free((char *)*text);
    }
    g_strfreev(spec->nodes);
    policy_unref(spec->policy);
    g_free(spec);
}

struct claim run_spec_claim(const struct run_spec *spec)
{
    return (struct claim){.facts = &spec->facts, .size = &spec->size, .nodes = spec->nodes};
}
