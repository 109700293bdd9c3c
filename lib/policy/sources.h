/* The files that make up a site's policy: sitepolicy.json and its Lua rules. Everything here reads
 * or writes the disk: never call it under Slurm's locks. */
#ifndef LIB_POLICY_SOURCES_H
#define LIB_POLICY_SOURCES_H

#include "lib/policy/policy.h"

#define POLICY_FILE "sitepolicy.json" /* beside slurm.conf */
#define LUA_FOLDER "sitepolicy.d"     /* beside the policy */

#define LAST_GOOD_FILE "sitepolicy.last-good" /* in StateSaveLocation */

struct source {
    char *path;
    char *name; /* of a Lua file: its path below sitepolicy.d */
    char *text; /* NUL-terminated, without a BOM */
    size_t length;
};

/* The files as they were at one moment. */
struct sources {
    struct source policy;
    GPtrArray *lua; /* of struct source, in name order */
};

/* Each function that takes `errors` returns NULL or false on failure, and adds lines (char *). */

/* Reads a regular file of limited size into a zeroed source. */
bool source_read(const char *path, struct source *source, GPtrArray *errors);
void source_clear(struct source *source);

/* Reads `policy_path`, and the Lua files in LUA_FOLDER. Those in its subfolders, whose names hold a
 * slash, are there only for `require`. */
struct sources *sources_read(const char *policy_path, GPtrArray *errors);
bool sources_equal(const struct sources *a, const struct sources *b); /* either may be NULL */
void sources_destroy(struct sources *sources);

/* Keeps them in one file, replaced atomically: the last good policy. */
bool sources_save(const struct sources *sources, const char *path, GPtrArray *errors);
struct sources *sources_restore(const char *path, GPtrArray *errors);

#endif
