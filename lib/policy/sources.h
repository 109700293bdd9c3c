/* The files that make up a site's policy: sitepolicy.json, its tables and its Lua rules.
 * Everything here reads or writes the disk: never call it under Slurm's locks. */
#ifndef LIB_POLICY_SOURCES_H
#define LIB_POLICY_SOURCES_H

#include "lib/policy/policy.h"
#include "lib/util/text.h"

#define POLICY_FILE "sitepolicy.json" /* beside slurm.conf */
#define POLICY_FOLDER "sitepolicy.d"  /* beside the policy */

#define LAST_GOOD_FILE "sitepolicy.last-good" /* in StateSaveLocation */

struct source {
    char *path;
    char *name; /* of a table or a Lua file: its path below sitepolicy.d */
    char *text; /* NUL-terminated, without a BOM */
    size_t length;
};

/* The files as they were at one moment. */
struct sources {
    struct source policy;
    GPtrArray *lua;    /* of struct source, in name order */
    GPtrArray *tables; /* of struct source: those that the policy names */
    /* Slurm's accounts, or NULL: see slurm_tree.h. They are no file of the site's, so whoever
     * knows them sets this, and it is freed with the rest but neither compared nor saved. */
    json_t *slurm_tree;
};

/* Each function that takes `errors` returns NULL or false on failure, and adds lines (char *). */

/* Reads a regular file of limited size into a zeroed source. */
bool source_read(const char *path, struct source *source, GPtrArray *errors);
void source_clear(struct source *source);
void source_destroy(void *source);

/* With no files yet. */
struct sources *sources_create(void);

/* Reads `policy_path`, and the tables and the Lua files in POLICY_FOLDER. Lua files in its
 * subfolders, whose names hold a slash, are there only for `require`. */
struct sources *sources_read(const char *policy_path, GPtrArray *errors);
bool sources_equal(const struct sources *a, const struct sources *b); /* either may be NULL */
void sources_destroy(struct sources *sources);

/* As policy_parse, with the tables and Slurm's tree. */
struct policy *policy_from_sources(const struct sources *sources, GPtrArray *errors);

/* A JSON file in StateSaveLocation. It is replaced atomically, and only its owner can read it. */
bool state_file_write(const char *path, const json_t *value, GPtrArray *errors);
json_t *state_file_read(const char *path, GPtrArray *errors);

/* Keeps them in one file, replaced atomically: the last good policy. */
bool sources_save(const struct sources *sources, const char *path, GPtrArray *errors);
struct sources *sources_restore(const char *path, GPtrArray *errors);

#endif
