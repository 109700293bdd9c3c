/* Whose a run is, what it holds and at what price. */
#include "lib/accounting/run_spec.h"

#include "lib/accounting/balance.h"

struct run_spec *run_spec_create(const struct policy *policy, const struct run_spec *model)
{
    struct run_spec *spec = g_new(struct run_spec, 1);
    *spec = *model;
    spec->references = 1;
    struct job_facts *facts = &spec->facts;
    facts->account = g_strdup(facts->account);
    facts->partition = g_strdup(facts->partition);
    facts->qos = g_strdup(facts->qos);
    facts->reservation = g_strdup(facts->reservation);
    facts->name = g_strdup(facts->name);
    facts->work_dir = g_strdup(facts->work_dir);
    spec->price = job_price(policy, facts, NULL, &spec->size);
    return spec;
}

void run_spec_unref(struct run_spec *spec)
{
    if (!spec || !g_atomic_int_dec_and_test(&spec->references))
        return;
    const struct job_facts *facts = &spec->facts;
    const char *owned[] = {facts->account,     facts->partition, facts->qos,
                           facts->reservation, facts->name,      facts->work_dir};
    for (size_t i = 0; i < G_N_ELEMENTS(owned); i++)
        g_free((char *)owned[i]);
    g_strfreev(spec->nodes);
    g_free(spec);
}

struct claim run_spec_claim(const struct run_spec *spec)
{
    return (struct claim){.facts = &spec->facts, .size = &spec->size, .nodes = spec->nodes};
}
