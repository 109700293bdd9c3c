/* What the parts of a conversion share. Private to this folder. */
#ifndef TOOLS_SITEPOLICY_CONVERT_PARTS_H
#define TOOLS_SITEPOLICY_CONVERT_PARTS_H

#include "lib/util/text.h"
#include "tools/sitepolicy/convert/convert.h"

struct conversion {
    const struct convert_request *request;
    const struct dump *dump;
    const struct slurm_conf *conf; /* may be NULL */
    GPtrArray *qoses;              /* their records */
    GPtrArray *leading_qoses;      /* the few of those for which qos_can_lead holds */
    GHashTable *associations;      /* user -> GPtrArray of the user's records */
    json_t *policy;
    GHashTable *names;     /* those given to caps and allocations so far */
    bool limits_gpu_hours; /* an allocation has a figure in them */
    struct outcomes *outcomes;
    GPtrArray *errors;
};

/* Each adds its sections to the policy. Allocations come before billing, as they add units. */
void convert_accounts(struct conversion *conversion);
void convert_allocations(struct conversion *conversion);
void convert_billing(struct conversion *conversion);
void convert_rates(struct conversion *conversion);
void convert_caps(struct conversion *conversion);

/* In convert.c. */

/* The object's member, which is added if it is missing. */
json_t *open_object(json_t *object, const char *key);
json_t *open_list(json_t *object, const char *key);

/* A whole number is written with no fraction. */
json_t *json_figure(double figure);

/* A list of conditions as a policy has it: one alone needs no brackets. */
json_t *json_conditions(json_t *list);

/* A name for a cap or an allocation that is like `wanted`, and that no other has. */
json_t *unique_name(struct conversion *conversion, const char *wanted);

/* The partition's name as slurm.conf spells it, as sacctmgr ignores letter case. NULL if `name` is,
 * or if slurm.conf has only other partitions. */
const char *partition_named(const struct conversion *conversion, const char *name);

/* Whether the setting's association is for a partition that is gone. If so, reports it. */
bool is_for_lost_partition(struct conversion *conversion, const struct dump_setting *setting);

/* The type in a TRES such as gres/gpu:a100, or NULL. */
const char *tres_gpu_type(const char *tres);

/* Whether a policy can limit this TRES, which is gres/gpu or a type of it. If not, reports why. */
bool can_limit_gpus(struct conversion *conversion, const struct dump_setting *setting);

/* Slurm gives a job no memory, and so bills none, unless it hands memory out. */
bool counts_memory(const struct slurm_conf *conf);
#define MEMORY_IS_NOT_COUNTED                                                                      \
    "Slurm counts no memory either, as SelectTypeParameters does not have it handed out."

/* Whether a list in slurm.conf, such as PriorityFlags, has the word. `key` is in lower case. */
bool conf_lists(const struct slurm_conf *conf, const char *key, const char *word);
bool list_has(const char *list, const char *word);

/* In report.c. A setting for which none of these is called is reported as left out. Of several
 * calls for one setting, the gravest holds. The texts must outlive the conversion. */
struct outcomes *outcomes_create(void);
void outcomes_destroy(struct outcomes *outcomes);
void mark_converted(struct conversion *conversion, const struct dump_setting *setting);
void mark_changed(struct conversion *conversion, const struct dump_setting *setting,
                  const char *how);
void mark_left_out(struct conversion *conversion, const struct dump_setting *setting,
                   const char *why);

/* The same for a partition's setting in slurm.conf. */
void weight_changed(struct conversion *conversion, const char *partition, const char *weight,
                    const char *how);
void weight_left_out(struct conversion *conversion, const char *partition, const char *weight,
                     const char *why);

/* A remark on the whole. One that is repeated is shown once. */
void add_note(struct conversion *conversion, const char *format, ...) G_GNUC_PRINTF(2, 3);
void write_report(struct conversion *conversion, GPtrArray *report);

/* In qos.c. */

/* The conditions for the jobs that have the QOS, as their own or as their partition's. */
json_t *qos_conditions(const struct conversion *conversion, const struct dump_record *qos);

/* Whether its limits can come before those of a job's other QOS. */
bool qos_can_lead(const struct conversion *conversion, const struct dump_record *qos);

/* The conditions for the jobs to which Slurm applies some QOS's limit in place of this one. */
json_t *overriding_conditions(const struct conversion *conversion,
                              const struct dump_setting *limit);

/* The name of a QOS -> the account whose jobs all have it, where no other jobs do. */
GHashTable *find_qos_owners(const struct conversion *conversion);

/* In user_sets.c: accounts of which no two share a user, so that a limit on each user's jobs in
 * all of them is a limit on each association. */
struct user_set {
    GPtrArray *accounts; /* their records, which have the same limits for each user */
    GHashTable *users;   /* names */
};

/* The sets of the accounts whose users have any limit on what they hold. */
GPtrArray *find_user_sets(const struct conversion *conversion);

/* The account's own setting, or else that of the nearest account above it; or NULL. */
const struct dump_setting *inherited_setting(const struct dump_record *account,
                                             enum setting_key key);

/* The conditions for the jobs that these accounts' associations with a partition take. */
json_t *partition_conditions(const struct conversion *conversion,
                             const struct dump_record *const *accounts, guint count);

/* In layout.c: JSON with each short object or list on one line. */
char *lay_out_json(const json_t *value);

#endif
