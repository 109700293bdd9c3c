/* How fresh the centre's figures are. */
#include "lib/query/centre.h"

#include "lib/accounting/meter.h"
#include "lib/accounting/slices.h"
#include "lib/util/text.h"

static json_t *sync_to_json(const struct context *context, time_t synced)
{
    if (!synced)
        return json_pack("{s:n, s:n}", "synced", "age_seconds");
    return json_pack("{s:s, s:I}", "synced", show_instant(context->policy->zone, synced).text,
                     "age_seconds", (json_int_t)MAX(context->now - synced, 0));
}

json_t *centre_to_json(const struct context *context)
{
    const struct ledger_sync *sync = slices_source(context->meter->totals->slices);
    json_t *object = sync_to_json(context, sync ? sync->synced : 0);
    json_t *others = json_array();
    for (guint i = 0; sync && i < sync->peers->len; i++) {
        const struct ledger_peer *peer = &g_array_index(sync->peers, struct ledger_peer, i);
        if (peer->retired)
            continue;
        json_t *other = sync_to_json(context, peer->synced);
        json_object_set_new(other, "cluster", json_text(peer->name));
        json_array_append_new(others, other);
    }
    json_object_set_new(object, "others", others);
    json_object_set_new(object, "needs_recovery", json_boolean(sync && sync->copied));
    return object;
}
