/* What Slurm's associations say of a user and an account. */
#ifndef PLUGINS_CONTROLLER_SLURM_ASSOCIATION_H
#define PLUGINS_CONTROLLER_SLURM_ASSOCIATION_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char *account, *qos; /* what a job gets that names none; NULL without slurmdbd */
    bool exists;
    bool refused; /* associations are enforced, and there is no such one */
} association_t;

/* Takes a lock of Slurm's, so do not hold the state. `account` is NULL for the user's default. */
association_t association_find(uint32_t uid, char *account, char *partition);
void association_clear(association_t *association);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(association_t, association_clear)

#endif
