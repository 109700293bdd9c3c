/* Counts what each rule did in a replay: to how many jobs, to whom, and a few examples. */
#ifndef TOOLS_SITEPOLICY_REPLAY_EFFECTS_H
#define TOOLS_SITEPOLICY_REPLAY_EFFECTS_H

#include <jansson.h>

#include "tools/formats/history.h"

/* How a finding compares with the old policy's. */
enum change {
    CHANGE_NONE, /* there is no old policy */
    CHANGE_NEWLY,
    CHANGE_NO_LONGER,
};

/* "refused", "rewritten", "warned" or "failed"; NULL for a kind that is not counted. */
const char *effect_name(enum finding_kind kind);

GHashTable *effects_create(void);

/* Counts a job once for each effect, however many findings it has of it. */
void effects_add(GHashTable *effects, const struct finding *finding, enum change change,
                 const struct past_job *job);

/* JSON's null for 0. */
json_t *time_to_json(GTimeZone *zone, time_t at);

/* Refusals first, and among them the most frequent. */
json_t *effects_to_json(GHashTable *effects, GTimeZone *zone);

#endif
