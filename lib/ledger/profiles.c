/* Reads each profile once. */
#include "lib/ledger/profiles.h"

struct profiles {
    struct ledger *ledger;
    GHashTable *by_id;
    GStringChunk *texts;
};

static void profile_destroy(void *data)
{
    struct profile *profile = data;
    g_strfreev(profile->groups);
    g_free(profile);
}

struct profiles *profiles_create(struct ledger *ledger)
{
    struct profiles *profiles = g_new(struct profiles, 1);
    *profiles = (struct profiles){.ledger = ledger,
                                  .by_id = g_hash_table_new_full(NULL, NULL, NULL, profile_destroy),
                                  .texts = g_string_chunk_new(4096)};
    return profiles;
}

void profiles_destroy(struct profiles *profiles)
{
    g_hash_table_unref(profiles->by_id);
    g_string_chunk_free(profiles->texts);
    g_free(profiles);
}

static const char *keep(struct profiles *profiles, const char *text)
{
    if (!text)
        return NULL;
    return g_string_chunk_insert_const(profiles->texts, text);
}

struct profile *profile_with_id(struct profiles *profiles, int64_t id)
{
    struct profile *profile = g_hash_table_lookup(profiles->by_id, GINT_TO_POINTER(id));
    if (profile)
        return profile;
    sqlite3_stmt *row =
        db_query(profiles->ledger,
                 "SELECT user, account, partition_name, qos, reservation, gpu_types,"
                 " (SELECT text FROM texts WHERE id = group_list) FROM profiles WHERE id = ?",
                 "i", id);
    if (!db_next(profiles->ledger, row)) {
        db_fail_damaged(profiles->ledger, "a run's user and account are missing");
        return NULL;
    }
    profile = g_new(struct profile, 1);
    *profile = (struct profile){
        .user = keep(profiles, db_text(row, 0)),
        .account = keep(profiles, db_text(row, 1)),
        .partition = keep(profiles, db_text_or_null(row, 2)),
        .qos = keep(profiles, db_text_or_null(row, 3)),
        .reservation = keep(profiles, db_text_or_null(row, 4)),
        .gpu_types = keep(profiles, db_text(row, 5)),
        .groups = g_strsplit(db_text(row, 6), GROUP_SEPARATOR, -1),
    };
    g_hash_table_insert(profiles->by_id, GINT_TO_POINTER(id), profile);
    return profile;
}

void profile_describe(const struct profile *profile, struct job_facts *facts)
{
    facts->user = profile->user;
    facts->groups = (const char *const *)profile->groups;
    facts->account = profile->account;
    facts->partition = profile->partition;
    facts->qos = profile->qos;
    facts->reservation = profile->reservation;
    g_strlcpy(facts->gpu_types, profile->gpu_types, sizeof facts->gpu_types);
}

static void clear_note(G_GNUC_UNUSED void *id, void *profile, G_GNUC_UNUSED void *user_data)
{
    ((struct profile *)profile)->note = NULL;
}

void profiles_clear_notes(struct profiles *profiles)
{
    g_hash_table_foreach(profiles->by_id, clear_note, NULL);
}
