/* A cluster's associations and QOSs, as `sacctmgr dump` and `sacctmgr --parsable2 show qos` give
 * them. ColdFront's slurm_dump writes the first format too.
 *
 * Every setting of the file is kept, known or not, so that a caller can say what it did not use.
 * Only a setting that says "not set", such as an empty one or a limit of -1, is not. */
#ifndef TOOLS_FORMATS_SACCTMGR_H
#define TOOLS_FORMATS_SACCTMGR_H

#include <glib.h>
#include <stdbool.h>

#define DUMP_SIZE_MAX (32 << 20) /* bytes */
#define DUMP_SETTINGS_MAX 256    /* on one line, where each TRES counts as one */

#define FAIRSHARE_PARENT 0x7fffffff /* how Slurm writes Fairshare=parent */

enum setting_key {
    SETTING_UNKNOWN,
    SETTING_DESCRIPTION,
    SETTING_ORGANIZATION,
    SETTING_COMMENT,
    SETTING_PARTITION,
    SETTING_DEFAULT_ACCOUNT,
    SETTING_COORDINATOR,
    SETTING_FAIRSHARE,
    SETTING_USAGE_FACTOR,
    SETTING_GRP_TRES_MINS,

    /* Limits on what is held at once. Callers take ranges of these, so keep their order. */
    SETTING_GRP_TRES,
    SETTING_GRP_JOBS,
    SETTING_GRP_SUBMIT_JOBS,
    SETTING_MAX_JOBS, /* for each user, as are the next two */
    SETTING_MAX_SUBMIT_JOBS,
    SETTING_MAX_TRES_PER_USER,
    SETTING_MAX_JOBS_PER_ACCOUNT,
    SETTING_MAX_SUBMIT_JOBS_PER_ACCOUNT,
    SETTING_MAX_TRES_PER_ACCOUNT,

    /* The values of these are kept only as text. Most stand for several of Slurm's keys. */
    SETTING_OF_ONE_JOB,    /* MaxWall, MaxTRESPerJob */
    SETTING_OF_TIME,       /* GrpWall, GrpTRESRunMins */
    SETTING_OF_PRIORITY,   /* Priority, MaxJobsAccrue */
    SETTING_OF_QOS_LIST,   /* QOS, QOS+, QOS- */
    SETTING_OF_QOS_ACCESS, /* DefaultQOS */
    SETTING_OF_QOS_FLAGS,  /* Flags */
    SETTING_OF_QOS_LIMITS, /* LimitFactor */
    SETTING_OF_SLURM,      /* AdminLevel, WCKeys, Preempt */
};

struct dump_setting {
    const struct dump_record *record;
    enum setting_key key;
    const char *text;  /* for messages: GrpTRES=cpu=8 */
    const char *value; /* without quotes */
    const char *tres;  /* in lower case: each item of a list of TRES is a setting; or NULL */
    double number;     /* of a figure; memory is in megabytes */
    bool replaced;     /* by a later one on its line */
};

enum record_kind {
    RECORD_ACCOUNT, /* the Cluster line is the account root */
    RECORD_USER,    /* one association of a user */
    RECORD_QOS,
};

extern const char *const record_kind_names[]; /* "account" */

struct dump_record {
    enum record_kind kind;
    const char *name; /* in lower case, except for a user */
    const char *file;
    unsigned line;
    struct dump_record *parent; /* the account that it is in; NULL for root and for a QOS */
    const char *partition;      /* the only one for which a user's association holds; or NULL */
    GPtrArray *settings;        /* of struct dump_setting */
    GPtrArray *users;           /* of an account: its users' records */
    bool has_subaccounts;
};

struct dump {
    const char *cluster;
    struct dump_record *root;
    GPtrArray *records;  /* in the order of the files, so each comes after its parent */
    GHashTable *by_name; /* private: see dump_account */
    GStringChunk *texts;
};

/* `text` need not end in a NUL, and `file` is its name in messages. On failure these return NULL
 * or false, and add a line (char *) to `errors` for each bad line. */
struct dump *dump_parse(const char *file, const char *text, size_t length, GPtrArray *errors);
bool dump_add_qos_table(struct dump *dump, const char *file, const char *text, size_t length,
                        GPtrArray *errors);
void dump_destroy(struct dump *dump);

typedef struct dump dump_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dump_t, dump_destroy)

/* The account of that name, in any letter case; or NULL. */
struct dump_record *dump_account(const struct dump *dump, const char *name);

/* The record's own setting that is in force, or NULL. `tres` is NULL for a key that has none. */
const struct dump_setting *dump_setting(const struct dump_record *record, enum setting_key key,
                                        const char *tres);

/* How many of a TRES the suffix of a figure stands for: 1024 for the G of mem=4G, as Slurm counts
 * memory in megabytes, and for the K of cpu=4K. 0 if it is no suffix. */
double tres_suffix_scale(const char *tres, const char *suffix);

#endif
