/* Follows a machine's outages and reservations through time. */
#include "lib/simulate/closures.h"

static struct closure *closure_at(const struct machine *machine, guint index)
{
    return &g_array_index(machine->closures, struct closure, index);
}

struct closures *closures_create(const struct machine *machine)
{
    struct closures *closures = g_new0(struct closures, 1);
    closures->machine = machine;
    closures->present = g_ptr_array_new();
    closures->announced = g_ptr_array_new();
    closures->up = node_set_create(machine->words);
    for (guint i = 0; i < machine->closures->len; i++)
        if (closure_at(machine, i)->reservation)
            g_ptr_array_add(closures->announced, closure_at(machine, i));
    return closures;
}

void closures_destroy(struct closures *closures)
{
    g_ptr_array_unref(closures->present);
    g_ptr_array_unref(closures->announced);
    g_free(closures->up);
    g_free(closures);
}

void closures_advance(struct closures *closures, time_t now)
{
    const struct machine *machine = closures->machine;
    closures->next_change = NEVER;
    for (; closures->begun < machine->closures->len; closures->begun++) {
        struct closure *closure = closure_at(machine, closures->begun);
        if (closure->start > now) {
            closures->next_change = closure->start;
            break;
        }
        g_ptr_array_add(closures->present, closure);
    }
    node_set_copy(closures->up, machine->all_nodes, machine->words);
    for (guint i = closures->present->len; i-- > 0;) {
        struct closure *closure = closures->present->pdata[i];
        if (closure->end <= now) {
            g_ptr_array_remove_index_fast(closures->present, i);
            if (closure->reservation)
                g_ptr_array_remove(closures->announced, closure);
            continue;
        }
        closures->next_change = MIN(closures->next_change, closure->end);
        if (!closure->reservation)
            node_set_subtract(closures->up, closure->nodes, machine->words);
    }
}

/* A job in a reservation has only its nodes, and only while it lasts. */
static void allow_reserved(const struct closures *closures, const char *name, time_t start,
                           node_word *nodes)
{
    size_t words = closures->machine->words;
    for (guint i = 0; i < closures->present->len; i++) {
        const struct closure *closure = closures->present->pdata[i];
        if (!g_strcmp0(closure->reservation, name) && start < closure->end) {
            node_set_intersect(nodes, closure->nodes, words);
            return;
        }
    }
    node_set_empty(nodes, words);
}

time_t closures_allow(const struct closures *closures, const struct shape *shape, time_t start,
                      node_word *nodes)
{
    size_t words = closures->machine->words;
    node_set_copy(nodes, shape->suitable, words);
    node_set_intersect(nodes, closures->up, words);
    if (shape->reservation) {
        allow_reserved(closures, shape->reservation, start, nodes);
        return NEVER;
    }
    time_t later = NEVER;
    for (guint i = 0; i < closures->announced->len; i++) {
        const struct closure *closure = closures->announced->pdata[i];
        if (closure->start >= start + shape->limit)
            break;
        if (closure->end <= start)
            continue;
        node_set_subtract(nodes, closure->nodes, words);
        later = MIN(later, closure->end);
    }
    return later;
}
