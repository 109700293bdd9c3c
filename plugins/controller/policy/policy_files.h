/* The policy's files as they were on disk at one moment, or why they could not be read. */
#ifndef PLUGINS_CONTROLLER_POLICY_POLICY_FILES_H
#define PLUGINS_CONTROLLER_POLICY_POLICY_FILES_H

#include "lib/policy/sources.h"

struct policy_files {
    struct sources *sources;
    GPtrArray *errors;
};

/* Reads the disk, so hold no lock. */
struct policy_files policy_files_read(const char *policy_path);
void policy_files_clear(struct policy_files *files);
bool policy_files_equal(const struct policy_files *a, const struct policy_files *b);

/* Writes the lines (char *) to the controller's log. */
void log_errors(const GPtrArray *errors);

#endif
