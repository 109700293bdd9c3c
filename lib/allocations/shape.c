/* Whose a run is, what it holds and at what price. */
#include "lib/allocations/shape.h"

#include "lib/allocations/allocations.h"

struct shape *shape_create(const struct policy *policy, const struct shape *model)
{
    struct shape *shape = g_new(struct shape, 1);
    *shape = *model;
    shape->references = 1;
    struct job_facts *facts = &shape->facts;
    facts->account = g_strdup(facts->account);
    facts->partition = g_strdup(facts->partition);
    facts->qos = g_strdup(facts->qos);
    facts->reservation = g_strdup(facts->reservation);
    facts->name = g_strdup(facts->name);
    facts->work_dir = g_strdup(facts->work_dir);
    shape->price = job_price(policy, facts, NULL, &shape->size);
    return shape;
}

void shape_unref(struct shape *shape)
{
    if (!shape || !g_atomic_int_dec_and_test(&shape->references))
        return;
    const struct job_facts *facts = &shape->facts;
    const char *owned[] = {facts->account,     facts->partition, facts->qos,
                           facts->reservation, facts->name,      facts->work_dir};
    for (size_t i = 0; i < G_N_ELEMENTS(owned); i++)
        g_free((char *)owned[i]);
    g_strfreev(shape->nodes);
    g_free(shape);
}

struct claim shape_claim(const struct shape *shape)
{
    return (struct claim){.facts = &shape->facts, .size = &shape->size, .nodes = shape->nodes};
}
