/* What `sitepolicy sync` and the controller tell each other through the ledger.
 *
 * Each write by sync is a question, and has a new serial number. The controller puts the
 * slices in force, and only then answers, with what it has drawn on each figure and what its
 * waiting jobs need. So once the latest question is answered, and for as long as no slice grows,
 * the cluster can spend no more of a figure than the larger of its slice and that draw.
 * docs/centre.md has the rest of the protocol.
 *
 * A slice is good only in the file that it was written to. In a copy, such as a backup that has
 * been put in the ledger's place, every slice reads as empty. */
#ifndef LIB_LEDGER_SLICES_H
#define LIB_LEDGER_SLICES_H

#include "lib/ledger/ledger.h"

/* One unit of what an account, or one of its members, has in a period. The texts are interned. */
struct figure_id {
    const char *allocation, *account;
    const char *member; /* "" for the whole account */
    const char *unit;
    struct period period;
};

/* For a hash table of them. The end of the period is no part of the key. */
guint figure_id_hash(const void *data);
gboolean figure_id_equal(const void *one, const void *other);

/* What the other clusters add to a balance, in hours. */
struct elsewhere {
    double figure; /* the smallest that one of their policies gives, or INFINITY */
    double granted, used, committed;
    bool limits_members; /* one of their policies does, in this account */
};

struct ledger_slice {
    struct figure_id id;
    double size; /* the most that this cluster may have used and committed */
    struct elsewhere elsewhere;
};

struct ledger_draw {
    struct figure_id id;
    double used, committed;
};

/* What a job that waits for hours would take from one figure. A job's needs follow each other in a
 * list. One with no job and no tasks is the largest among the jobs that wait for something else. */
struct ledger_need {
    struct figure_id id;
    double hours;
    uint32_t job_id;
    int64_t tasks; /* how many jobs of that size it stands for */
};

/* Another cluster of the centre. */
struct ledger_peer {
    const char *name; /* interned */
    time_t synced;    /* when its figures last reached the centre; 0 if never */
    bool retired;
};

/* All 0 in a ledger that has never been synced. */
struct ledger_sync {
    const char *id; /* interned; tells this ledger from any other */
    bool copied;    /* this is not the file that was synced, so its slices are empty */
    int64_t serial, answered;
    bool wants_draws;  /* if not, the answer only says that the slices are in force */
    int64_t agreed;    /* the last serial number that the centre is known to have taken in */
    time_t synced;     /* when that was */
    int disagreements; /* between the clusters' policies, at that time */
    GArray *peers;     /* of struct ledger_peer */
    GArray *slices;    /* of struct ledger_slice; NULL after ledger_peek_sync */
};

struct ledger_answer {
    const char *scope; /* interned; see shared_scope */
    GArray *draws;     /* of struct ledger_draw; a figure that has none is untouched */
    GArray *needs;     /* of struct ledger_need, the most urgent job first */
};

void ledger_sync_clear(struct ledger_sync *sync);
typedef struct ledger_sync ledger_sync_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ledger_sync_t, ledger_sync_clear)

/* One with empty lists. */
struct ledger_answer ledger_answer_create(const char *scope);
void ledger_answer_clear(struct ledger_answer *answer);
typedef struct ledger_answer ledger_answer_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ledger_answer_t, ledger_answer_clear)

/* After each of the next three, `sync` must be cleared, also if it has failed. */
bool ledger_read_sync(struct ledger *ledger, struct ledger_sync *sync, GError **error);

/* The same without the slices. Cheap enough to poll. */
bool ledger_peek_sync(struct ledger *ledger, struct ledger_sync *sync, GError **error);

/* For sync: asks a question, and reads the slices that it is about. A copy stays one. */
bool ledger_ask(struct ledger *ledger, struct ledger_sync *sync, GError **error);

/* For sync: from now on this file is the one that is synced, with empty slices, and its questions
 * have numbers above `serial`. */
bool ledger_adopt(struct ledger *ledger, int64_t serial, GError **error);

/* For sync: replaces `old` by `next`, as the next question, and sets its number.
 * Fails with LEDGER_ERROR_BUSY if another has been asked since `old` was read. */
bool ledger_put_slices(struct ledger *ledger, const struct ledger_sync *old,
                       struct ledger_sync *next, GError **error);

/* For sync: makes the file count as a copy, until it is adopted. */
bool ledger_disown(struct ledger *ledger, GError **error);

/* For sync: fills `answer` if question `serial` has one. Otherwise its lists stay NULL. */
bool ledger_read_answer(struct ledger *ledger, int64_t serial, struct ledger_answer *answer,
                        GError **error);

/* For the controller. Does nothing if `serial` is no longer the latest question. */
bool ledger_write_answer(struct ledger *ledger, int64_t serial, const struct ledger_answer *answer,
                         GError **error);

#endif
