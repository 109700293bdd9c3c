/* A node's GPUs, and the shards and MPS shares on them, from Slurm's record of the node. */
#include "plugins/controller/slurm/node_gres.h"

#include "lib/job/gres.h"

enum sharing sharing_named(const char *name)
{
    enum sharing sharing = 0;
    while (sharing < SHARINGS && g_strcmp0(name, sharing_names[sharing]) != 0)
        sharing++;
    return sharing;
}

static int has_name(void *entry, void *name)
{
    return !xstrcmp(((const gres_state_t *)entry)->gres_name, name);
}

static const gres_state_t *find_gres(const node_record_t *node, const char *name)
{
    if (!node->gres_list)
        return NULL;
    return list_find_first(node->gres_list, has_name, (void *)name);
}

static const gres_node_state_t *find_state(const node_record_t *node, const char *name)
{
    const gres_state_t *entry = find_gres(node, name);
    if (!entry)
        return NULL;
    return entry->gres_data;
}

/* Until the node registers, only the configured count may be known. */
static int64_t count_of(const gres_node_state_t *state)
{
    if (state->gres_cnt_config == NO_VAL64)
        return (int64_t)state->gres_cnt_avail;
    return (int64_t)MAX(state->gres_cnt_avail, state->gres_cnt_config);
}

static void read_gpus(const gres_node_state_t *state, struct gpu_list *gpus)
{
    int64_t untyped = count_of(state);
    for (uint16_t i = 0; i < state->type_cnt; i++) {
        int64_t count = (int64_t)state->type_cnt_avail[i];
        if (count && gpu_list_add(gpus, state->type_name[i], count))
            untyped -= count;
    }
    if (untyped > 0)
        gpu_list_add(gpus, NULL, untyped);
}

/* The entry of the node's topology that has the device; -1 if there is none. */
static int find_topology(const gres_node_state_t *state, int index)
{
    for (int i = 0; state && state->topo_gres_bitmap && i < state->topo_cnt; i++) {
        bitstr_t *devices = state->topo_gres_bitmap[i];
        if (devices && index >= 0 && index < bit_size(devices) && bit_test(devices, index))
            return i;
    }
    return -1;
}

struct gpu_device node_gres_device(const node_record_t *node, enum sharing sharing, int index)
{
    struct gpu_device device = {NULL, 0};
    const gres_node_state_t *gpus = find_state(node, "gpu");
    int place = find_topology(gpus, index);
    if (place >= 0 && gpus->topo_type_name)
        device.type = gpus->topo_type_name[place];
    const gres_node_state_t *shares = find_state(node, sharing_names[sharing]);
    place = find_topology(shares, index);
    if (place >= 0)
        device.shares = (int64_t)shares->topo_gres_cnt_avail[place];
    return device;
}

static void read_shares(const node_record_t *node, enum sharing sharing, struct node_kind *kind)
{
    const gres_node_state_t *state = find_state(node, sharing_names[sharing]);
    if (!state || !count_of(state))
        return;
    bool located = false;
    for (int i = 0; i < gpu_list_total(&kind->gpus); i++) {
        struct gpu_device device = node_gres_device(node, sharing, i);
        node_kind_add_shares(kind, sharing, device.type, 1, device.shares);
        if (device.shares > 0)
            located = true;
    }
    if (located)
        return;
    struct gpu_list by_type = {0};
    read_gpus(state, &by_type);
    for (size_t i = 0; i < by_type.length; i++)
        node_kind_spread_shares(kind, sharing, by_type.of[i].type, by_type.of[i].count);
}

void node_gres_read(const node_record_t *node, struct node_kind *kind)
{
    const gres_state_t *entry = find_gres(node, "gpu");
    if (!entry)
        return;
    const gres_node_state_t *state = entry->gres_data;
    if (!state || state->no_consume)
        return;
    read_gpus(state, &kind->gpus);
    kind->explicit_gpus = kind->gpus.length && (entry->config_flags & GRES_CONF_EXPLICIT);
    for (enum sharing sharing = 0; sharing < SHARINGS; sharing++)
        read_shares(node, sharing, kind);
}
