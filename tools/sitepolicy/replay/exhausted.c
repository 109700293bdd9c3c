/* Compares when accounts run out of hours under two policies. */
#include "tools/sitepolicy/replay/exhausted.h"

#include <math.h>
#include <string.h>

#include "lib/accounting/exhaustion.h"
#include "lib/util/text.h"
#include "tools/sitepolicy/replay/effects.h"

static const struct exhaustion *find_like(const GArray *list, const struct exhaustion *wanted)
{
    for (guint i = 0; list && i < list->len; i++) {
        const struct exhaustion *other = &g_array_index(list, struct exhaustion, i);
        if (other->period.start == wanted->period.start &&
            !strcmp(other->account, wanted->account) && !g_strcmp0(other->member, wanted->member) &&
            !strcmp(other->allocation, wanted->allocation))
            return other;
    }
    return NULL;
}

static json_t *moment_to_json(GTimeZone *zone, const struct exhaustion *exhaustion)
{
    if (!exhaustion)
        return json_null();
    return time_to_json(zone, exhaustion->at);
}

/* `now` or `before` may be NULL. `either` is the one whose figures are shown. */
static json_t *exhaustion_to_json(GTimeZone *zone, const struct exhaustion *either,
                                  const struct exhaustion *now, const struct exhaustion *before)
{
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:s, s:o, s:f, s:f, s:o, s:o}", "account",
                     json_text(either->account), "member", json_text(either->member), "allocation",
                     json_text(either->allocation), "start",
                     time_to_json(zone, either->period.start), "end",
                     time_to_json(zone, either->period.end), "resource", either->unit->key, "label",
                     json_text(either->unit->label), "granted", either->granted, "used",
                     round(either->used * 1000) / 1000, "runs_out", moment_to_json(zone, now),
                     "ran_out_before", moment_to_json(zone, before));
}

json_t *exhausted_to_json(const struct meter *meter, const struct meter *old_meter, GTimeZone *zone)
{
    g_autoptr(GArray) now = exhaustions_find(meter);
    g_autoptr(GArray) before = NULL;
    if (old_meter)
        before = exhaustions_find(old_meter);
    json_t *list = json_array();
    for (guint i = 0; i < now->len; i++) {
        const struct exhaustion *each = &g_array_index(now, struct exhaustion, i);
        const struct exhaustion *old = find_like(before, each);
        if (!old || old->at != each->at)
            json_array_append_new(list, exhaustion_to_json(zone, each, each, old));
    }
    for (guint i = 0; before && i < before->len; i++) {
        const struct exhaustion *old = &g_array_index(before, struct exhaustion, i);
        if (!find_like(now, old))
            json_array_append_new(list, exhaustion_to_json(zone, old, NULL, old));
    }
    return list;
}
